"""Starts a new keeper when the last one has died."""

import math
import os
import sys
import time
from collections.abc import Callable

import trio

from muxd.base.log import log
from muxd.base.peer import Peer
from muxd.process.keeper_link import KeeperLink

# A keeper starts in a twentieth of a second, unless the machine is in trouble.
_START_SECONDS = 20.0
# The whole server stands still while a keeper is filled, so one that is stuck is soon given up.
_HAND_OVER_SECONDS = 5.0
# What stops a keeper from starting, such as a lack of memory, may pass.
_RETRY_SECONDS = 10.0
# Keepers that die at once are started no more often than this.
_LEAST_APART_SECONDS = 0.2


class KeeperStarter:
    """Gives the link a keeper again. Such a keeper is this server's child."""

    def __init__(self, link: KeeperLink) -> None:
        self._link = link
        self._child: Peer | None = None
        self._started_at = -math.inf

    async def replace(self, failed: Callable[[str], None]) -> bool:
        """Tries until a keeper runs, and tells `failed` why one did not.

        Returns False if the server is to stop instead.
        """
        link = self._link
        self._end_child()
        await trio.sleep_until(self._started_at + _LEAST_APART_SECONDS)
        while not link.is_stopping:
            reason = await self._start(os.fsencode(sys.executable))
            # An upgrade may name a Python that works, when ours no longer does.
            other = link.python_of_upgrade
            if not reason or (other and not await self._start(other)):
                return True
            problem = (
                f"the keeper has died, and a new one does not start ({reason}). Panes still work, "
                "but no program can be started, and a crash would end them all. "
                "If muxd's installation is gone, install it again and run 'muxctl upgrade'"
            )
            failed(problem)
            link.give_up(problem)
            with trio.move_on_after(0 if link.is_stopping else _RETRY_SECONDS) as link.wanted:
                await trio.sleep_forever()
        link.give_up("the server is shutting down")
        return False

    async def _start(self, python: bytes) -> str:
        """Returns why it could not, if so."""
        self._started_at = trio.current_time()
        try:
            self._child = child = Peer(python, b"muxd.keeper.replacement")
        except OSError as error:
            return f"cannot run {os.fsdecode(python)}: {error.strerror}"
        try:
            with trio.fail_after(_START_SECONDS):
                await trio.lowlevel.wait_readable(child.channel.socket)  # for its hello
            self._link.hand_over(child, time.monotonic() + _HAND_OVER_SECONDS)
        except (EOFError, OSError, trio.TooSlowError):
            self._link.disconnect()
            return self._end_child() or "it ended, or did not answer"
        log(f"a new keeper has taken over, with pid {child.pid}")
        return ""

    def _end_child(self) -> str:
        child = self._child
        self._child = None
        return child.end() if child else ""

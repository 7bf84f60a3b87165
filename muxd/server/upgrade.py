"""The old server's side of an upgrade: it hands everything to a new one, or changes nothing."""

import os
import time
from collections.abc import Callable
from typing import NoReturn

import trio

from muxd import log
from muxd.pane.gently import gently
from muxd.server.clients.attachments import Attachments
from muxd.server.clients.connections import Connections
from muxd.server.consoles import Consoles
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.format import put_file, write_file
from muxd.server.state.handover import Handover
from muxd.server.state.screens import Screens
from muxproto.errors import Refused

# Requests that cannot be sent again get this long to finish.
_LULL_SECONDS = 2.0


class Upgrader:
    """Takes the server through an upgrade. `creating` is held while a pane is being made."""

    def __init__(
        self,
        keeper: KeeperLink,
        screens: Screens,
        handover: Handover,
        connections: Connections,
        attachments: Attachments,
        consoles: Consoles,
        creating: trio.Lock,
        before_exit: Callable[[], None],
    ) -> None:
        self._keeper, self._screens, self._handover = keeper, screens, handover
        self._connections, self._attachments, self._consoles = connections, attachments, consoles
        self._creating, self._before_exit = creating, before_exit

    async def upgrade(self, python: bytes) -> NoReturn:
        """Raises MuxError, or ends this process."""
        screens = self._screens
        if screens.paused:
            raise Refused("an upgrade is already under way: wait for it")
        screens.paused = True
        try:
            for portable in (False, True):
                for pane in screens.panes():
                    await gently(screens.save(pane, portable))
                    await trio.lowlevel.checkpoint()
                staged = await self._keeper.ask("staged", "stage", python=python)
                if not staged.get("portable"):
                    break
            if not (error := staged["error"]):
                await self._lull()
                error = self._hand_over(portable)
        except OSError as failure:
            error = f"the state cannot be saved: {failure.strerror}"
        except MemoryError:
            error = "the state cannot be saved: out of memory"
        finally:
            screens.paused = False
            self._keeper.send("abandon")
        log.log(f"upgrade refused: {error}")
        raise Refused(f"the new server was refused, and the old one carries on: {error}")

    async def _lull(self) -> None:
        with trio.move_on_after(_LULL_SECONDS):
            while (
                self._creating.locked()
                or self._attachments.is_mid_step()
                or any(connection.is_mid_step for connection in self._connections.open)
            ):
                await trio.sleep(0.002)

    def _hand_over(self, portable: bool) -> str:
        """Nothing else runs from here on, so the state stays as told. Returns only a refusal."""
        keeper, started = self._keeper, time.monotonic()
        self._screens.complete(portable)
        self._consoles.end_exclusive_use()
        in_flight = self._handover.gather() | {"entrusted": keeper.entrusted}
        put_file(keeper, "handover", write_file(in_flight))
        keeper.send("hand_over")
        try:
            error: str = keeper.block_for("verdict")["error"]
        except EOFError:
            error = "the keeper has died"
        if error:
            keeper.drop("handover")
            return error
        for connection in self._connections.open:
            connection.restarting()
        log.log(f"handed over to a new server in {time.monotonic() - started:.3f} s")
        self._before_exit()
        os._exit(0)  # tidying up would take away what the new server now uses

"""Starts programs through the keeper, and runs a task for each pane."""

import errno
import os
import pwd
from collections.abc import Callable
from dataclasses import dataclass

import trio

from muxd.config import Config
from muxd.keeper.channel import close_all
from muxd.log import log, log_failure
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring, new_ring_file
from muxd.screen.screen import Screen
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.screens import Screens
from muxd.session.model import Size
from muxd.system import has_spare_descriptors
from muxproto.errors import LimitExceeded

# Panes may not take the last descriptors, or nobody could connect to end one.
_SPARE_DESCRIPTORS = 8
# Of arguments and variables together. More might not fit in a note to the keeper.
_MOST_WORDS = 1 << 17


@dataclass
class Launch:
    argv: list[bytes] | None
    env: dict[bytes, bytes]
    cwd: bytes
    umask: int


class Programs:
    """`ended` is told of each pane whose program has exited and whose output is all in."""

    def __init__(
        self,
        keeper: KeeperLink,
        nursery: trio.Nursery,
        socket: str,
        instance: str,
        screens: Screens,
        may_read: trio.Event,
        ended: Callable[[Pane], None],
    ) -> None:
        self._keeper, self._nursery, self._socket, self._ended = keeper, nursery, socket, ended
        self._instance, self._screens, self._may_read = instance, screens, may_read
        self._panes: dict[str, Pane] = {}
        self._early_exits: dict[str, int] = {}
        self.next_number = 0

    async def start(self, launch: Launch, session: str, size: Size, config: Config) -> Pane:
        """The pane is not read until the caller next waits, so it can be placed first."""
        number, self.next_number = self.next_number, self.next_number + 1
        if not has_spare_descriptors(_SPARE_DESCRIPTORS):
            raise _out_of_descriptors()
        env = launch.env | {
            b"TERM": b"xterm-256color",
            b"COLORTERM": b"truecolor",
            b"PWD": launch.cwd,
            b"MUXD_SOCKET": os.fsencode(self._socket),
            b"MUXD_SESSION": session.encode(),
            b"MUXD_PANE": b"%%%d" % number,
            b"MUXD_INSTANCE": self._instance.encode(),
        }
        argv = launch.argv or [env.get(b"SHELL") or _account_shell()]
        if len(argv) + len(env) > _MOST_WORDS:
            raise LimitExceeded(f"over {_MOST_WORDS} arguments and variables: give fewer")
        key = f"pty/{number}"
        with trio.CancelScope(shield=True):
            started = await self._keeper.ask(
                "spawned",
                "spawn",
                key=key,
                argv=argv,
                env=env,
                cwd=launch.cwd,
                umask=launch.umask,
                cols=size[0],
                rows=size[1],
            )
        try:
            (master,) = started["fds"]
            ring = self.new_ring(number, config.ring)
        except (OSError, ValueError) as error:
            close_all(started["fds"])
            self._keeper.drop(key)
            too_large = isinstance(error, OSError) and error.errno == errno.EFBIG
            raise (_ring_too_large() if too_large else _out_of_descriptors()) from error
        data = started["data"]
        program = Program(data["pid"], data["tty"], master, self._early_exits.pop(key, None))
        pane = Pane(number, program, ring, Screen.blank(*size, config.history))
        self._screens.watch(pane)
        return self.adopt(pane)

    def new_ring(self, number: int, size: int) -> Ring:
        fd = new_ring_file(size)
        try:
            self._keeper.put(f"ring/{number}", None, [fd])
            return Ring(fd)
        finally:
            os.close(fd)

    def adopt(self, pane: Pane) -> Pane:
        self._panes[f"pty/{pane.number}"] = pane
        self.next_number = max(self.next_number, pane.number + 1)
        self._nursery.start_soon(self._run, pane)
        return pane

    def exited(self, key: str, status: int) -> None:
        if key in self._panes:
            self._panes[key].reaped(status)
        else:
            self._early_exits[key] = status

    def release(self, pane: Pane) -> None:
        """End the program if it still runs, and free all that was kept for it."""
        del self._panes[f"pty/{pane.number}"]
        pane.stop()
        pane.finish()
        self._screens.forget(pane)
        self.drop(pane.number)

    def drop(self, number: int) -> None:
        for kind in ("pty", "ring", "screen", "pane"):
            self._keeper.drop(f"{kind}/{number}")

    async def _run(self, pane: Pane) -> None:
        try:
            await self._may_read.wait()
            await pane.run()
        except Exception as error:
            log_failure(f"pane {pane.id}", error)
            pane.program.status = 1
        if not pane.ended.is_set():
            log(f"pane {pane.id} exited with status {pane.program.status}")
            pane.finish()
            self._ended(pane)
        self._keeper.drop(f"pty/{pane.number}")


def _account_shell() -> bytes:
    try:
        return os.fsencode(pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh")
    except KeyError:
        return b"/bin/sh"


def _ring_too_large() -> LimitExceeded:
    return LimitExceeded(
        "a pane's ring, a file in memory, is over the server's limit on file size: "
        "raise ulimit -f and start the server again"
    )


def _out_of_descriptors() -> LimitExceeded:
    return LimitExceeded(
        "the server is out of file descriptors: end some panes or raise ulimit -Hn"
    )

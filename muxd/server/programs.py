"""Starts programs through the keeper, and runs a task for each pane."""

import errno
import os
import pwd
from functools import partial
from typing import NamedTuple

import trio

from muxd.keeper.channel import close_all
from muxd.log import log, log_failure
from muxd.pane.input_journal import InputJournal
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.screen.screen import Screen
from muxd.server.facts import Facts
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.pane_entries import drop_entries, entrust_input, new_ring
from muxd.server.state.screens import Screens
from muxd.server.tasks import Tasks
from muxd.session.events import PaneReleased
from muxd.session.model import Size
from muxd.session.registry import Registry
from muxd.system import has_spare_descriptors
from muxproto.errors import LimitExceeded

# Panes may not take the last descriptors, or nobody could connect to end one.
_SPARE_DESCRIPTORS = 8
# Of arguments and variables together. More might not fit in a note to the keeper.
_MOST_WORDS = 1 << 17


class Launch(NamedTuple):
    """A program to start. With no `argv`, it is the user's shell."""

    argv: list[bytes] | None
    env: dict[bytes, bytes]
    cwd: bytes
    umask: int


class Programs:
    """Makes each pane, runs its task, and frees it when the model lets go of it.

    `creating` is held while a pane is being made, so that two callers cannot make one session.
    """

    def __init__(
        self,
        registry: Registry,
        keeper: KeeperLink,
        tasks: Tasks,
        facts: Facts,
        screens: Screens,
        may_read: trio.Event,
    ) -> None:
        self._registry, self._keeper, self._tasks, self._facts = registry, keeper, tasks, facts
        self._screens, self._may_read = screens, may_read
        self._panes: dict[str, Pane] = {}
        self._early_exits: dict[str, int] = {}
        self.creating = trio.Lock()
        registry.events.subscribe(PaneReleased, lambda event: self.release(event.pane))

    async def start(self, launch: Launch, session: str, size: Size) -> Pane:
        """The pane is not read until the caller next waits, so it can be placed first."""
        number = self._registry.new_pane_number()
        if not has_spare_descriptors(_SPARE_DESCRIPTORS):
            raise _out_of_descriptors()
        env = launch.env | {
            b"TERM": b"xterm-256color",
            b"COLORTERM": b"truecolor",
            b"PWD": launch.cwd,
            b"MUXD_SOCKET": os.fsencode(self._facts.socket),
            b"MUXD_SESSION": session.encode(),
            b"MUXD_PANE": b"%%%d" % number,
            b"MUXD_INSTANCE": self._facts.instance.encode(),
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
            ring = new_ring(self._keeper, number, self._registry.config.ring)
        except (OSError, ValueError) as error:
            close_all(started["fds"])
            self._keeper.drop(key)
            too_large = isinstance(error, OSError) and error.errno == errno.EFBIG
            raise (_ring_too_large() if too_large else _out_of_descriptors()) from error
        data = started["data"]
        program = Program(data["pid"], data["tty"], master, self._early_exits.pop(key, None))
        screen = Screen.blank(*size, self._registry.config.history)
        pane = Pane(number, program, ring, screen, self._registry.events)
        self._screens.watch(pane)
        return self.adopt(pane)

    def adopt(self, pane: Pane) -> Pane:
        self._panes[f"pty/{pane.number}"] = pane
        pane.input.journal = InputJournal(partial(entrust_input, self._keeper, pane.number))
        self._tasks.start_vital(f"pane {pane.id}", partial(self._run, pane))
        return pane

    def exited(self, key: str, status: int) -> None:
        if key in self._panes:
            self._panes[key].reaped(status)
        else:
            self._early_exits[key] = status

    def release(self, pane: Pane) -> None:
        """End the program if it still runs, and free all that was kept for it."""
        del self._panes[f"pty/{pane.number}"]
        pane.close()
        self._screens.forget(pane)
        drop_entries(self._keeper, pane.number)

    async def _run(self, pane: Pane) -> None:
        try:
            await self._may_read.wait()
            await pane.run()
        except Exception as error:
            log_failure(f"pane {pane.id}", error)
            pane.program.status = 1
        if not pane.has_ended:
            log(f"pane {pane.id} exited with status {pane.program.status}")
            pane.finish()
            self._registry.pane_ended(pane)
        self._keeper.drop(f"pty/{pane.number}")
        entrust_input(self._keeper, pane.number, None)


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

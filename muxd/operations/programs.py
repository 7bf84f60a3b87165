"""Starts programs through the keeper, and runs a task for each pane."""

import errno
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import trio

from muxd.base.log import log, log_failure
from muxd.base.system import UNKNOWN_STATUS, has_spare_descriptors
from muxd.base.tasks import Tasks
from muxd.model.events import PaneFreed, PaneReleased, ProgramStarted
from muxd.model.objects import Size
from muxd.operations import exits, permissions
from muxd.pane.commands.unmarked import TOKEN_VARIABLE
from muxd.pane.events import NameAsked
from muxd.pane.input_journal import InputJournal
from muxd.pane.pane import Pane
from muxd.pane.program import Program, in_words
from muxd.process import hook_depth
from muxd.process.entry_copies import program_key
from muxd.process.integration.loading import with_integration
from muxd.process.keeper_link import KeeperLink
from muxd.process.launching import Launch
from muxd.process.pane_entries import drop_entries, entrust_input, new_ring
from muxd.screen.screen import Screen
from muxd.view.format_context import World
from muxproto.text import quoted
from muxproto.wire.errors import LimitExceeded, MuxError, NotFound, SpawnFailed

# Panes may not take the last descriptors, or nobody could connect to end one.
_SPARE_DESCRIPTORS = 8
# The most arguments and variables together. More might not fit in a note to the keeper.
_MOST_WORDS = 1 << 17
_RING_TOO_LARGE = (
    "a pane's ring, a file in memory, is over the server's limit on file size: "
    "raise ulimit -f and start the server again"
)
# With no program, it has no cursor, and no PTY to add a carriage return to each line feed.
_OF_AN_EMPTY_PANE = b"\x1b[?25l\x1b[20h"
_OUT_OF_DESCRIPTORS = "the server is out of file descriptors: end some panes or raise ulimit -Hn"


class Programs:
    """Makes each pane, runs its task, and frees it when the model lets go of it.

    `creating` is held while a pane is being made, so that two callers cannot make one session.
    """

    def __init__(self, world: World, keeper: KeeperLink, tasks: Tasks) -> None:
        self._world = world
        self._registry = registry = world.registry
        self._keeper = keeper
        self._tasks = tasks
        # No pane is read until this is set. See muxd/recovery/head_start.py.
        self.may_read = trio.Event()
        self._panes: dict[str, Pane] = {}
        # Set when a pane's task has let go of its program.
        self._over: dict[Pane, trio.Event] = {}
        # The programs that have started and have no pane yet, and how they have ended, if so.
        self._early_exits: dict[str, tuple[int | None, int]] = {}
        self.creating = trio.Lock()
        registry.events.subscribe(PaneReleased, lambda event: self.release(event.pane))
        registry.events.subscribe(NameAsked, partial(permissions.name_window, registry))

    @asynccontextmanager
    async def opening(self, launch: Launch, session: str, size: Size) -> AsyncIterator[Pane]:
        """Start a program in a new pane, which the block then places, as one change of the model.

        Other commands run while the program starts, so the block must check that its place is
        still there. If it raises before it has placed the pane, the program is ended.
        """
        pane = self.adopt(await self.prepare(launch, session, size))
        with self._registry.changing():
            try:
                yield pane
            finally:
                if pane.id not in self._registry.panes:
                    self.release(pane)

    async def prepare(self, launch: Launch, session: str, size: Size) -> Pane:
        """Starts a program in a pane that is not read yet. The caller must `adopt` or `release`."""
        number = self._registry.new_pane_number()
        program = Program(0, "", None, UNKNOWN_STATUS)
        if launch.argv:
            launch = _integrated(launch)
            program = await self._spawn(launch, session, number, size)
        try:
            ring = new_ring(self._keeper, number, self._registry.option("ring"))
        except OSError as error:
            program.hang_up()
            self._keeper.drop(program_key(number))
            too_large = error.errno == errno.EFBIG
            raise LimitExceeded(_RING_TOO_LARGE if too_large else _OUT_OF_DESCRIPTORS) from error
        screen = Screen.blank(*size, self._registry.option("history"))
        pane = Pane(number, program, ring, screen, self._registry.events)
        self._started(pane, launch)
        self._panes[program_key(number)] = pane
        if not launch.argv:
            pane.inject(_OF_AN_EMPTY_PANE)
            pane.finish()
        return pane

    async def restart(self, pane: Pane, launch: Launch) -> None:
        """End the pane's program if it still runs, and give the pane another."""
        check_can_start(launch)
        launch = _integrated(launch)
        await pane.until_current()
        if pane.id not in self._registry.panes:
            raise NotFound(f"{pane.id} was closed meanwhile")
        registry = self._registry
        key = program_key(pane.number)
        session = registry.session_of(pane).name
        with trio.CancelScope(shield=True):
            if was_running := not pane.has_ended:
                pane.stop()
            await self._over[pane].wait()
            try:
                program = await self._spawn(launch, session, pane.number, pane.size)
            except MuxError:
                if was_running and pane.id in registry.panes:
                    exits.pane_ended(self._world, pane)
                raise
        if self._panes.get(key) is not pane:
            program.hang_up()
            self._keeper.drop(key)
            raise NotFound(f"{pane.id} was closed meanwhile")
        pane.restart(program)
        self._started(pane, launch)
        self.adopt(pane)
        exits.pane_restarted(registry, pane)

    async def _spawn(self, launch: Launch, session: str, number: int, size: Size) -> Program:
        if not has_spare_descriptors(_SPARE_DESCRIPTORS):
            raise LimitExceeded(_OUT_OF_DESCRIPTORS)
        env = launch.env | {
            b"TERM": self._registry.option("terminal_type").encode(),
            b"COLORTERM": b"truecolor",
            b"MUXD_SESSION": session.encode(),
            b"MUXD_PANE": b"%%%d" % number,
        }
        if b"TMUX" in env and not launch.is_popup:
            env[b"TMUX_PANE"] = env[b"MUXD_PANE"]
        if len(launch.argv) + len(env) > _MOST_WORDS:
            raise LimitExceeded(f"over {_MOST_WORDS} arguments and variables: give fewer")
        key = program_key(number)
        try:
            with trio.CancelScope(shield=True):
                started = await self._keeper.ask(
                    "spawned",
                    "spawn",
                    # An exit that is reported before the answer is that of the pane's last program.
                    partial(self._early_exits.__setitem__, key, (None, 0)),
                    key=key,
                    argv=launch.argv,
                    env=env,
                    cwd=launch.cwd,
                    umask=launch.umask,
                    cols=size[0],
                    rows=size[1],
                    cell=launch.cell,
                )
        finally:
            status, signal = self._early_exits.pop(key, (None, 0))
        if not started["fds"]:
            self._keeper.drop(key)
            raise LimitExceeded(_OUT_OF_DESCRIPTORS)
        data = started["data"]
        return Program(data["pid"], data["tty"], started["fds"][0], status, signal=signal)

    def _started(self, pane: Pane, launch: Launch) -> None:
        pane.set_cell(launch.cell)  # a keeper of an earlier release has left the pixels out
        pane.log.shell.token = launch.env.get(TOKEN_VARIABLE, b"").decode(errors="replace")
        self._registry.events.announce(ProgramStarted(pane))
        pane.origin = launch.origin._replace(terminal_type=self._registry.option("terminal_type"))
        self._keeper.put(f"origin/{pane.number}", pane.origin)

    def adopt(self, pane: Pane) -> Pane:
        self._panes[program_key(pane.number)] = pane
        pane.input.journal = InputJournal(partial(entrust_input, self._keeper, pane.number))
        pane.output.option = partial(permissions.option_of, self._registry, pane.id)
        pane.output.allows = partial(permissions.allows, self._registry, pane.id)
        pane.output.corner = partial(permissions.corner_of, self._registry, pane.id)
        pane.output.is_for_screen = pane.origin.terminal_type.startswith("screen")
        self._over[pane] = over = trio.Event()
        self._tasks.start_vital(f"pane {pane.id}", partial(self._run, pane, over))
        return pane

    def exited(self, key: str, status: int, signal: int) -> None:
        if key in self._early_exits:
            self._early_exits[key] = (status, signal)
        elif key in self._panes:
            self._panes[key].program.signal = signal
            self._panes[key].reaped(status)

    def release(self, pane: Pane) -> None:
        """End the program if it still runs, and free all that was kept for it."""
        del self._panes[program_key(pane.number)]
        self._over.pop(pane, None)
        pane.close()
        self._registry.events.announce(PaneFreed(pane))
        drop_entries(self._keeper, pane.number)

    async def _run(self, pane: Pane, over: trio.Event) -> None:
        hook_depth.let_fade()
        try:
            await self.may_read.wait()
            await pane.run()
        except Exception as error:
            log_failure(f"pane {pane.id}", error)
            pane.program.status = 1
        if not pane.has_ended:
            log(f"pane {pane.id} exited with {in_words(pane.program.status)}")
            pane.finish()
            exits.pane_ended(self._world, pane)
        self._keeper.drop(program_key(pane.number))
        self._keeper.drop(f"input/{pane.number}")
        over.set()


def _integrated(launch: Launch) -> Launch:
    if not launch.integrates:
        return launch
    argv, env = with_integration(launch.argv, launch.env)
    return launch._replace(argv=argv, env=env)


def check_can_start(launch: Launch) -> None:
    """The likely mistakes, caught before a program that works is ended for nothing."""
    if not os.path.isdir(launch.cwd):
        raise SpawnFailed(f"there is no directory {quoted(launch.cwd)}: choose another with --cwd")
    name = launch.argv[0]
    path = os.path.join(launch.cwd, name) if b"/" in name else name
    if shutil.which(path, path=os.fsdecode(launch.env.get(b"PATH", os.defpath))) is None:
        raise SpawnFailed(f"cannot start {quoted(name)}: check the program's name and PATH")

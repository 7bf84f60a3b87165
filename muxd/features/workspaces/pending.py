"""Holds a pane's command back until its shell is ready, another pane has printed, or Enter comes.

Meanwhile the pane runs a shell, and the command is only shown there. It is not typed ahead, because
whatever the user or a script typed next would then be added to it and run.
"""

import os
import re
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import trio

from muxd.base import system
from muxd.base.pattern import Pattern
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.workspaces.plans.commands import can_be_typed, shown
from muxd.features.workspaces.plans.plan import Command
from muxd.model.events import AwaitsEnter, PaneReleased, PaneRespawned
from muxd.model.registry import Registry
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.pane.waiting import for_text
from muxd.process.launching import Launch
from muxd.process.shells import echo_ending, shell_of, type_line, until_prompt
from muxd.recovery.store import StateStore
from muxproto.text import printable, quoted
from muxproto.wire.errors import MuxError

_ENTER = (b"\r", b"\n", b"\r\n", b"\x1b[13u")
_UP = (b"\x1b[A", b"\x1bOA", b"\x1b[1;1A")
_HINT = "any other key drops it"


class Awaited(NamedTuple):
    """Text in the pane with this id, from this offset in its ring, once that is known."""

    pane: str
    text: str
    offset: int | None = None


class PendingCommand(NamedTuple):
    """The entry `held/N`. A command that has a `launch` replaces the shell, and any other is typed.

    It starts once it `is_due`: after Enter, or after the text in `after` has been printed. If it
    `is_guess`, as in a plan, Enter does not run it, and the up arrow types it without an Enter.
    """

    command: Command
    launch: Launch | None
    is_due: bool = False
    after: Awaited | None = None
    is_guess: bool = False


class _Beginning(NamedTuple):
    """Where a command's output starts: at this offset, or past the first `end_of_echo` after it."""

    offset: int
    end_of_echo: re.Pattern[bytes] | None = None


@dataclass(eq=False)
class _Wait:
    """One pane's wait. `shown_up_to` is where muxd's own lines end in its ring."""

    pending: PendingCommand
    shown_up_to: int
    has_prompted: bool = False
    # Input that was taken for an answer to a question may be on the shell's line instead.
    is_mid_line: bool = False
    due: trio.Event = field(default_factory=trio.Event)
    over: trio.Event = field(default_factory=trio.Event)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)


class PendingCommands(Service):
    """Every command that has yet to start. The keeper has a copy, so they outlive this server."""

    def __init__(
        self, registry: Registry, store: StateStore, programs: Programs, tasks: Tasks
    ) -> None:
        self._registry = registry
        self._programs = programs
        self._tasks = tasks
        self._entries = store.entries("held", PendingCommand)
        self._waits: dict[Pane, _Wait] = {}
        self._beginnings: WeakKeyDictionary[Pane, _Beginning] = WeakKeyDictionary()
        registry.events.subscribe(PaneReleased, lambda event: self._end_wait(event.pane))
        registry.events.subscribe(PaneRespawned, lambda e: self._end_wait(registry.panes[e.pane]))

    def of(self, pane: Pane) -> PendingCommand | None:
        return self._waits[pane].pending if pane in self._waits else None

    def start(self) -> None:
        panes = self._registry.panes
        self._entries.restore(lambda number, pending, _: self._begin(panes[f"%{number}"], pending))

    def add(self, pane: Pane, pending: PendingCommand | None) -> None:
        """Call for each new pane before it is read, with None if it has no command to wait."""
        if pending and not pending.is_due:
            self._show(pane, pending)
        self._beginnings[pane] = _Beginning(pane.ring.end)
        if pending:
            self._entries.save(pane.number, pending)
            self._begin(pane, pending)

    def _show(self, pane: Pane, pending: PendingCommand) -> None:
        lines = map(printable, shown(pending.command).expandtabs().split("\n"))
        pane.notice("[muxd] to run: " + "\r\n".join(lines))
        if pending.is_guess:
            pane.notice("[muxd] that is only its words: any variables and redirections are unknown")
            pane.notice(f"[muxd] Up types it, for you to check; {_HINT}")
            return
        if after := pending.after:
            pane.notice(f"[muxd] it starts once {after.pane} has printed {quoted(after.text)}")
        pane.notice(f"[muxd] Enter runs it{' now' if after else ''}; {_HINT}")

    def _begin(self, pane: Pane, pending: PendingCommand) -> None:
        self._waits[pane] = wait = _Wait(pending, pane.ring.end)
        if pending.is_due:
            wait.due.set()
        self._registry.events.announce(AwaitsEnter(pane, not (pending.is_due or pending.after)))
        pane.input.gate = partial(self._admits, pane, wait)
        source = self._registry.panes.get(pending.after.pane) if pending.after else None
        self._tasks.start("a waiting command", partial(self._run_when_due, pane, wait, source))

    def _update(self, pane: Pane, wait: _Wait, pending: PendingCommand) -> None:
        wait.pending = pending
        self._entries.save(pane.number, pending)
        if pending.is_due:
            wait.due.set()

    def _end_wait(self, pane: Pane, end_of_echo: re.Pattern[bytes] | None = None) -> None:
        if wait := self._waits.pop(pane, None):
            pane.input.gate = None
            self._registry.events.announce(AwaitsEnter(pane, False))
            self._entries.drop(pane.number)
            self._beginnings[pane] = _Beginning(pane.ring.end, end_of_echo)
            wait.scope.cancel()
            wait.over.set()

    def _admits(self, pane: Pane, wait: _Wait, data: bytes) -> bool:
        """The gate on the pane's input. Returns whether `data` goes on to the program."""
        if _may_be_an_answer(pane, wait):
            wait.is_mid_line = data[-1] not in b"\r\n\x03" and not pane.program.reads_keys()
            return True
        if wait.pending.is_due:
            if wait.pending.launch is None:
                self._type(pane, wait)  # so that it comes first
        elif wait.pending.is_guess and data in _UP:
            self._end_wait(pane)
            if can_be_typed(line := shown(wait.pending.command)):
                pane.input.put(f"{_cd_back(pane)}{line}".encode())
            return False
        elif data not in _ENTER or wait.is_mid_line or wait.pending.is_guess:
            self._end_wait(pane)
        elif not self._gets_keys_unseen(pane):
            self._update(pane, wait, wait.pending._replace(is_due=True))
            return False
        return True

    def _gets_keys_unseen(self, pane: Pane) -> bool:
        is_covered = self._registry.windows[pane].zoomed not in (None, pane)
        return is_covered and self._registry.option("synchronize_panes", pane)

    def _type(self, pane: Pane, wait: _Wait) -> None:
        self._end_wait(pane, echo_ending(pane))
        pane.input.put(b"\x15" * wait.is_mid_line)
        line = _cd_back(pane) + shown(wait.pending.command)
        type_line(pane, line, is_exact=not wait.pending.is_guess)

    async def _run_when_due(self, pane: Pane, wait: _Wait, source: Pane | None) -> None:
        with wait.scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_in_view, pane, wait)
                if source:
                    nursery.start_soon(self._await_text, pane, wait, source)
                await wait.due.wait()
                nursery.cancel_scope.cancel()
            if (launch := wait.pending.launch) is None:
                await until_prompt(pane)
                self._type(pane, wait)
                return
            try:
                async with self._programs.creating:
                    await self._programs.restart(pane, launch)
            except MuxError as error:
                if pane in self._waits:
                    self._end_wait(pane)
                    pane.notice(f"[muxd] {printable(str(error))}")

    async def _keep_in_view(self, pane: Pane, wait: _Wait) -> None:
        """Enter must not run what cannot be seen, as after a `clear` in a start-up file."""
        await until_prompt(pane)
        wait.has_prompted = True
        if not (wait.pending.is_due or _HINT in pane.screen.text(join=True)):
            self._show(pane, wait.pending)
            gate = pane.input.gate
            pane.input.gate = None
            pane.input.put(b"\r")  # for a prompt below it
            pane.input.gate = gate

    async def _await_text(self, pane: Pane, wait: _Wait, source: Pane) -> None:
        after = wait.pending.after
        assert after

        def searched_up_to(offset: int) -> None:
            self._update(pane, wait, wait.pending._replace(after=after._replace(offset=offset)))

        offset = await self._output_start(source) if after.offset is None else after.offset
        pattern = Pattern(re.escape(after.text))
        try:
            await for_text(source, pattern, max(offset, source.ring.start), True, searched_up_to)
        except MuxError:
            pane.notice(f"[muxd] {source.id} did not print {quoted(after.text)}: Enter runs it")
            self._registry.events.announce(AwaitsEnter(pane, True))
        else:
            self._update(pane, wait, wait.pending._replace(is_due=True))

    async def _output_start(self, source: Pane) -> int:
        """The command itself may hold the awaited text, so its echo must not be searched."""
        if wait := self._waits.get(source):
            await wait.over.wait()
        offset, ending = self._beginnings.get(source, _Beginning(0))
        while ending and offset >= source.ring.start and not source.has_ended:
            # From the same offset each time, since the ending may come in several pieces.
            if found := ending.search(source.ring.read(offset, source.ring.end)):
                return offset + found.end()
            await source.more_output()
        return offset


def _may_be_an_answer(pane: Pane, wait: _Wait) -> bool:
    """Whether the shell's start-up files seem to be asking something, such as a passphrase."""
    if wait.has_prompted or pane.ring.end == wait.shown_up_to:
        return False
    program = pane.program
    if (shell := shell_of(program.foreground_pid())) is None:
        return program.foreground_pid() != program.pid or program.reads_unechoed_line()
    return not program.edits_line() if shell.edits_lines else program.reads_unechoed_line()


def _cd_back(pane: Pane) -> str:
    """A `cd` to put before the command, if the shell's start-up files have changed directory."""
    actual = system.process_directory(pane.program.shell_pid())
    is_away = actual not in (b"", os.path.realpath(pane.origin.cwd))
    line = f"cd {shown((pane.origin.cwd,))} && "
    return line if is_away and can_be_typed(line) else ""

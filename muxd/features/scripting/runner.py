"""Lets runs take turns in each pane, and streams each one's output to its caller."""

import os
import re
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import trio

from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.scripting.run import RunState, ShellRun
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxd.pane.plain import plain
from muxd.process.shells import fresh_prompt
from muxd.recovery.store import StateStore
from muxproto.wire.errors import Disconnected, LimitExceeded, Refused
from muxproto.wire.messages import HELD_SECONDS

_BATCH = 128 << 10

# Takes some output, and the offset in the spool at which that ends.
Emit = Callable[[bytes, int], Awaitable[None]]


class ShellRunner(Service):
    """All runs. Each holds its turn in a task of its own, so a slow caller delays nobody."""

    def __init__(
        self, registry: Registry, info: ServerInfo, tasks: Tasks, store: StateStore
    ) -> None:
        self._registry = registry
        self._socket = info.socket
        self._start = tasks.start
        self._handed_over = store.in_flight("runs", list[RunState], self._state, [])
        self._runs: dict[str, ShellRun] = {}
        self._overseen: set[ShellRun] = set()
        self._unclaimed: dict[str, ShellRun] = {}
        self._turns: WeakKeyDictionary[Pane, trio.Semaphore] = WeakKeyDictionary()

    async def begin(
        self, pane: Pane, command: bytes | list[bytes], resume_point: Callable[[object], None]
    ) -> ShellRun:
        """`resume_point` is told the run's token before anything is typed."""
        turn = self._turn(pane)
        await turn.acquire()
        try:
            shell = await fresh_prompt(pane)
        except BaseException:
            turn.release()
            raise
        if isinstance(command, bytes):
            line, shown = command, command.decode(errors="replace")
        else:
            line = b" ".join(map(shell.quote, command))
            shown = shlex.join(word.decode(errors="replace") for word in command)
        token = os.urandom(6).hex()
        script = os.fsencode(f"{self._socket}.{token}")
        run = ShellRun(pane, token, script, shown, pane.program.foreground_pid())
        self._start("a run", partial(self._oversee, run))
        resume_point([token, 0])
        run.type(shell, line)
        self._runs[token] = run
        return run

    async def stream(self, run: ShellRun, emit: Emit) -> int:
        """Returns the status. If the caller leaves first, the command is interrupted."""
        try:
            while True:
                spool = run.spool
                if spool and (data := spool.peek(_BATCH)):
                    await emit(plain(data), spool.offset + len(data))
                    spool.consume(len(data))
                elif spool and spool.missed:
                    raise LimitExceeded(
                        f"this caller fell over 64 MiB behind, and missed {spool.missed} bytes"
                        f"{'' if run.over else ' so far'}: read faster, or redirect to a file"
                    )
                elif run.over:
                    break
                else:
                    await run.changed.park()
        except trio.Cancelled:
            run.interrupt()
            raise
        finally:
            del self._runs[run.token]
        if run.status is None:
            cause = "was killed" if run.pane.has_ended else "did not take the command"
            raise Refused(f"the shell in {run.pane.id} {cause}: look at it with 'capture'")
        return run.status

    def interrupt(self, token: str) -> None:
        if run := self._runs.get(token):
            run.interrupt()

    def command_id(self, token: str) -> int | None:
        run = self._runs.get(token)
        return run.command_id if run else None

    def leave(self, token: str) -> None:
        """The caller has stopped waiting. Later runs no longer queue, but find the pane busy."""
        if run := self._runs.get(token):
            self._end_turn(run)

    def _state(self) -> list[RunState]:
        return [run.state() for run in {*self._runs.values(), *self._overseen}]

    def start(self) -> None:
        for state in self._handed_over():
            if pane := self._registry.panes.get(f"%{state['pane']}"):
                run = ShellRun.of(state, pane)
                self._runs[run.token] = self._unclaimed[run.token] = run
                if not run.over:
                    if run.has_turn:
                        self._turn(pane).acquire_nowait()
                    self._start("a run", partial(self._oversee, run))
                self._start("a run", partial(self._await_caller, run))

    def claim(self, token: str, offset: int) -> ShellRun:
        """For a caller that had the output up to `offset` from the last server."""
        if (run := self._unclaimed.pop(token, None)) is None:
            if re.fullmatch("[0-9a-f]{12}", token):
                with suppress(OSError):
                    os.unlink(f"{self._socket}.{token}")
            raise Disconnected(
                "the server restarted during the command, whose output and status are lost: "
                "it may still be running; look with 'capture'"
            )
        if run.spool:
            run.spool.consume(min(max(offset - run.spool.offset, 0), run.spool.size))
        return run

    async def _await_caller(self, run: ShellRun) -> None:
        """After an upgrade, a caller may be slow to read, or on a link that is down."""
        await trio.sleep(HELD_SECONDS)
        if self._unclaimed.pop(run.token, None):
            del self._runs[run.token]
            run.interrupt()

    def _turn(self, pane: Pane) -> trio.Semaphore:
        return self._turns.setdefault(pane, trio.Semaphore(1))

    def _end_turn(self, run: ShellRun) -> None:
        if run.has_turn:
            run.has_turn = False
            self._turn(run.pane).release()

    async def _oversee(self, run: ShellRun) -> None:
        self._overseen.add(run)
        try:
            await run.oversee()
        finally:
            self._overseen.remove(run)
            self._end_turn(run)

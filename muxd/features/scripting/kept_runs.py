"""Runs whose output the server keeps, so that a caller can leave one and come back to it by id."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.scripting.asking import what_it_awaits
from muxd.features.scripting.run import ShellRun
from muxd.features.scripting.runner import ShellRunner
from muxd.model.registry import Registry
from muxd.recovery.store import StateStore
from muxproto.text import quoted
from muxproto.wire.errors import MuxError, NotFound, Refused, UsageError

# The most output that is kept of one run. The oldest bytes go first.
MAX_OUTPUT = 16 << 20
# The most finished runs that are kept, and the most output that they may have between them.
MAX_OVER = 64
MAX_TOTAL = 32 << 20
_BATCH = 128 << 10
# Nothing tells when a program begins to wait for input, so one that is quiet is checked this often.
_CHECK_SECONDS = 0.1


class Until(Enum):
    """What a caller of a kept run waits for."""

    ENDED = "the command's end alone"
    ASKED = "also its waiting for any input"
    ASKED_AGAIN = "also its printing more, and then waiting for a password or for keys"


@dataclass
class Transcript:
    """One kept run: its plain output from offset `start` on, and how it ended.

    `taken` is how far it has read the run's spool. `problem` says why there will be no status.
    """

    token: str
    pane: str
    output: bytearray
    start: int = 0
    taken: int = 0
    status: int | None = None
    problem: str = ""
    command_id: int | None = None

    @property
    def id(self) -> str:
        return f"{self.pane}-{self.token}"

    @property
    def end(self) -> int:
        return self.start + len(self.output)

    @property
    def is_over(self) -> bool:
        return self.status is not None or bool(self.problem)


class KeptRuns(Service):
    """Reads each kept run's output into a transcript, from which any caller can follow it."""

    def __init__(
        self, registry: Registry, runner: ShellRunner, tasks: Tasks, store: StateStore
    ) -> None:
        self._registry = registry
        self._runner = runner
        self._start = tasks.start
        self._handed_over = store.in_flight("kept_runs", list[Transcript], self._state, [])
        self._by_token: dict[str, Transcript] = {}
        self._changed = trio.lowlevel.ParkingLot()

    def keep(self, run: ShellRun) -> Transcript:
        transcript = self._by_token[run.token] = Transcript(run.token, run.pane.id, bytearray())
        self._start("a kept run", partial(self._record, run, transcript))
        return transcript

    def find(self, id: str) -> Transcript:
        """By its whole id, or by its token alone."""
        transcript = self._by_token.get(id.rpartition("-")[2])
        if transcript is None or id not in (transcript.id, transcript.token):
            raise NotFound(
                f"no kept run {quoted(id)}: only the latest {MAX_OVER} are kept, and none through "
                "a crash of the server; look with 'capture'"
            )
        return transcript

    async def follow(
        self,
        transcript: Transcript,
        offset: int,
        deadline: float,
        emit: Callable[[bytes, object, str], Awaitable[None]],
        until: Until = Until.ENDED,
    ) -> dict[str, object]:
        """Sends the output from `offset` on: all of it, or all that has come by the deadline.

        `until` may bring that forward.
        """
        if not 0 <= offset <= transcript.end:
            raise UsageError(f"this run has printed {transcript.end} bytes: skip no more than that")
        last, awaited, first = None, "", offset
        while True:
            if last is None and (transcript.is_over or awaited or trio.current_time() >= deadline):
                last, status, problem = transcript.end, transcript.status, transcript.problem
            if offset < (transcript.end if last is None else last):
                lost = max(transcript.start - offset, 0)
                at = offset + lost - transcript.start
                data = bytes(transcript.output[at : at + _BATCH])
                offset += lost + len(data)
                notice = f"skipped {lost} bytes that are no longer kept" if lost else ""
                await emit(data, [transcript.token, offset], notice)
            elif last is None:
                checks = until is Until.ASKED or (until is Until.ASKED_AGAIN and offset > first)
                check_at = trio.current_time() + _CHECK_SECONDS if checks else deadline
                with trio.move_on_at(min(deadline, check_at)) as quiet:
                    await self._changed.park()
                if checks and quiet.cancelled_caught:
                    awaited = self._awaited_by(transcript, until is Until.ASKED)
            elif problem:
                raise Refused(problem)
            else:
                result: dict[str, object] = {"id": transcript.id, "status": status, "end": offset}
                result |= {"command_id": self._command_id(transcript), "pane": transcript.pane}
                return result | ({"awaits": awaited} if awaited and status is None else {})

    def _awaited_by(self, transcript: Transcript, counts_lines: bool) -> str:
        pane = self._registry.panes.get(transcript.pane)
        is_running = pane and any(each.token == transcript.token for each in pane.log.running)
        return what_it_awaits(pane, counts_lines) if pane and is_running else ""

    def _command_id(self, transcript: Transcript) -> int | None:
        return transcript.command_id or self._runner.command_id(transcript.token)

    def _state(self) -> list[dict[str, object]]:
        return list(map(vars, self._by_token.values()))

    def start(self) -> None:
        for transcript in self._handed_over():
            self._by_token[transcript.token] = transcript
            if not transcript.is_over:
                run = self._runner.claim(transcript.token, transcript.taken)
                self._start("a kept run", partial(self._record, run, transcript))

    async def _record(self, run: ShellRun, transcript: Transcript) -> None:
        async def add(data: bytes, taken: int) -> None:
            transcript.output += data
            excess = max(len(transcript.output) - MAX_OUTPUT, 0)
            del transcript.output[:excess]
            transcript.start += excess
            transcript.taken = taken
            self._changed.unpark_all()
            await trio.lowlevel.checkpoint()

        try:
            transcript.status = await self._runner.stream(run, add)
        except MuxError as error:
            transcript.problem = str(error)
        transcript.command_id = run.command_id
        self._by_token[run.token] = self._by_token.pop(run.token)  # it is now the latest
        self._changed.unpark_all()
        over = [each for each in self._by_token.values() if each.is_over]
        while len(over) > MAX_OVER or sum(len(each.output) for each in over) > MAX_TOTAL:
            del self._by_token[over.pop(0).token]

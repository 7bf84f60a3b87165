"""Runs whose output the server keeps, so that a caller can leave one and come back to it by id."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.scripting.run import ShellRun
from muxd.features.scripting.runner import ShellRunner
from muxd.recovery.store import StateStore
from muxproto.text import quoted
from muxproto.wire.errors import MuxError, NotFound, Refused, UsageError

# The most output that is kept of one run. The oldest bytes go first.
MAX_OUTPUT = 16 << 20
# The most finished runs that are kept, and the most output that they may have between them.
MAX_OVER = 64
MAX_TOTAL = 32 << 20
_BATCH = 128 << 10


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

    def __init__(self, runner: ShellRunner, tasks: Tasks, store: StateStore) -> None:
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
    ) -> dict[str, object]:
        """Sends the output from `offset` on: all of it, or all that has come by the deadline."""
        if not 0 <= offset <= transcript.end:
            raise UsageError(f"this run has printed {transcript.end} bytes: skip no more than that")
        last = None
        while True:
            if last is None and (transcript.is_over or trio.current_time() >= deadline):
                last, status, problem = transcript.end, transcript.status, transcript.problem
            if offset < (transcript.end if last is None else last):
                lost = max(transcript.start - offset, 0)
                at = offset + lost - transcript.start
                data = bytes(transcript.output[at : at + _BATCH])
                offset += lost + len(data)
                notice = f"skipped {lost} bytes that are no longer kept" if lost else ""
                await emit(data, [transcript.token, offset], notice)
            elif last is None:
                with trio.move_on_at(deadline):
                    await self._changed.park()
            elif problem:
                raise Refused(problem)
            else:
                return {"id": transcript.id, "status": status, "end": offset}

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
        self._by_token[run.token] = self._by_token.pop(run.token)  # it is now the latest
        self._changed.unpark_all()
        over = [each for each in self._by_token.values() if each.is_over]
        while len(over) > MAX_OVER or sum(len(each.output) for each in over) > MAX_TOTAL:
            del self._by_token[over.pop(0).token]

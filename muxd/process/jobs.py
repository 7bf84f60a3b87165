"""Runs the `#(jobs)` in formats. A display gets the last result at once, and a command waits."""

import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import trio

from muxd.base.log import log
from muxd.base.tasks import Tasks
from muxd.formats.inert import inert, plain
from muxd.formats.shell import shell_line
from muxd.model.grants import Grant
from muxd.process.launching import Initiator, Launch, Launcher, in_shell
from muxd.process.subprocesses import QUICK_SECONDS, Subprocesses
from muxd.view.expansion import FormatExpansion, Formats, JobFinished
from muxd.view.format_context import FormatContext, World
from muxproto.commands.rights import OWN
from muxproto.text import quoted
from muxproto.wire.errors import LimitExceeded, MuxError

T = TypeVar("T")
MAX_AT_ONCE = 32
_MAX_KNOWN = 1024
_MAX_FOR_A_COMMAND = 256
# A program can change what a job is given, such as its title, far faster than the job can be run.
_LEAST_SECONDS_APART = 0.5
_MAX_LINE = 4096
_STYLE = re.compile(r"(#\[[\w#=,| -]*\])")


@dataclass(eq=False)
class _Job:
    """One `#(…)` of a display's formats, as it last ran."""

    command: str = ""
    output: str = ""
    failure: str = ""
    started: float = -math.inf
    is_running: bool = False
    # When a display last asked for it, and the command that it then had in mind.
    asked_at: float = 0.0
    wanted: str = ""


class Jobs:
    """Holds the last result of each job. One runs only when a display asks for it."""

    def __init__(
        self, world: World, launcher: Launcher, subprocesses: Subprocesses, tasks: Tasks
    ) -> None:
        self.world = world
        self._launcher = launcher
        self._subprocesses = subprocesses
        self._tasks = tasks
        self._jobs: dict[Hashable, _Job] = {}
        self._turns = trio.CapacityLimiter(MAX_AT_ONCE)

    def output(self, source: str, command: str, place: FormatContext | None) -> tuple[str, float]:
        assert place
        # A job has its session's environment. With variables, it differs by pane and client too.
        key = (source, place.session.id) if command == source else (source, *_ids(place))
        job = self._jobs[key] = self._jobs.pop(key, _Job())  # which makes it the last to be dropped
        if len(self._jobs) > _MAX_KNOWN:
            del self._jobs[next(iter(self._jobs))]
        job.asked_at = time.monotonic()
        job.wanted = command
        interval = place.option("status_interval") or math.inf
        due = job.started + (interval if command == job.command else _LEAST_SECONDS_APART)
        if not job.is_running and (now := time.monotonic()) >= due:
            job.command = command
            job.started = now
            job.is_running = True
            self._tasks.start("a job", partial(self._refresh, job, self._launch(command, place)))
        return job.output, math.inf if job.is_running else due

    def run_again_soon(self) -> None:
        for job in self._jobs.values():
            job.command = ""

    async def expanded(self, grant: Grant, make: Callable[[FormatExpansion], T]) -> T:
        """Calls `make` and runs the jobs that it asked for, until it asks for no new ones."""
        results = _Results()
        while True:
            results.asked.clear()
            try:
                made = make(FormatExpansion(Formats(self.world, results)))
                if not results.wanted:
                    return made
            except MuxError:
                if not results.wanted:
                    raise
            grant.require(OWN, "a #(job)")
            if len(results.known) > _MAX_FOR_A_COMMAND:
                raise LimitExceeded(f"the format has over {_MAX_FOR_A_COMMAND} jobs")
            wanted = results.wanted
            results.wanted = []
            async with trio.open_nursery() as nursery:
                for job, place in wanted:
                    launch = self._launch(job.command, place)
                    nursery.start_soon(self._run, job, launch, bytearray(), None)

    def _launch(self, command: str, place: FormatContext | None) -> Launch:
        directory = place.session.directory if place else b""
        cwd = directory if os.path.isdir(directory) else None
        argv = in_shell(os.fsencode(shell_line(command)))
        return self._launcher.outside(Initiator(), place.pane if place else None, argv, cwd)

    async def _refresh(self, job: _Job, launch: Launch) -> None:
        printed, patience = bytearray(), trio.CancelScope()
        await self._turns.acquire_on_behalf_of(job)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._follow, job, launch, printed, patience)
                await self._run(job, launch, printed, patience)
                nursery.cancel_scope.cancel()
        finally:
            self._end_turn(job)
        job.is_running = False
        self.world.registry.events.announce(JobFinished())

    async def _follow(
        self, job: _Job, launch: Launch, printed: bytearray, patience: trio.CancelScope
    ) -> None:
        """Show each line of a job that goes on printing. It may run for as long as it is shown."""
        while job.wanted == job.command:
            await trio.sleep(_LEAST_SECONDS_APART)
            if not (end := printed.rfind(b"\n") + 1):
                continue
            line = _last_line(printed[:end], job.command, launch.cwd)
            del printed[: printed.rfind(b"\n", 0, end - 1) + 1]
            patience.deadline = math.inf
            self._end_turn(job)
            # A display that still shows the job asks for it again when it hears of it.
            if (unasked := time.monotonic() - job.asked_at) > QUICK_SECONDS:
                break
            if line != job.output or unasked > QUICK_SECONDS / 2:
                job.output = line
                self.world.registry.events.announce(JobFinished())
        if patience.deadline == math.inf:
            patience.cancel()

    def _end_turn(self, job: _Job) -> None:
        if job in self._turns.statistics().borrowers:
            self._turns.release_on_behalf_of(job)

    async def _run(
        self, job: _Job, launch: Launch, printed: bytearray, patience: trio.CancelScope | None
    ) -> None:
        failure = ""
        try:
            await self._subprocesses.ask(launch, printed, patience)
        except MuxError as error:
            failure = f"the job {quoted(plain(job.command))} was stopped: {error}"
            del printed[printed.rfind(b"\n") + 1 :]
        if failure and failure != job.failure:
            log(failure)
        job.failure = failure
        if printed or not failure:
            job.output = _last_line(printed, job.command, launch.cwd)


class _Results:
    """The jobs of one command's formats, and those of them that have yet to run.

    A job is keyed by its position, since a command that contains the time would keep changing.
    """

    def __init__(self) -> None:
        self.known: dict[Hashable, _Job] = {}
        self.wanted: list[tuple[_Job, FormatContext | None]] = []
        self.asked: Counter[Hashable] = Counter()

    def output(self, source: str, command: str, place: FormatContext | None) -> tuple[str, float]:
        where = (source, *_ids(place)) if place else source
        self.asked[where] += 1
        if (key := (where, self.asked[where])) not in self.known:
            self.known[key] = _Job(command)
            self.wanted.append((self.known[key], place))
        return self.known[key].output, math.inf


def _ids(place: FormatContext) -> tuple[str, str]:
    return place.pane.id, place.client.id if place.client else ""


def _last_line(printed: bytearray, command: str, directory: bytes) -> str:
    """A job may set styles, as themes' scripts do, unless it could be echoing a program's text."""
    line = printed.decode(errors="replace").rstrip("\r\n").rpartition("\n")[2][:_MAX_LINE]
    if inert("[") in command or b"#[" in directory:
        return inert(line)
    return "".join(part if at % 2 else inert(part) for at, part in enumerate(_STYLE.split(line)))

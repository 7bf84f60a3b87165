"""Commands that wait for a pane's program, or run a command in its shell."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import trio

from muxd.pane.pane import Pane
from muxd.pattern import Pattern
from muxd.scripting import waiting
from muxd.scripting.runner import Runner
from muxd.server.call import Call
from muxd.server.dispatch import handles
from muxd.server.recordings import Recordings
from muxproto.errors import Refused, TimedOut, UsageError


class DrivingCommands:
    """The handlers of `wait` and `run`."""

    def __init__(self, runner: Runner, recordings: Recordings) -> None:
        self._runner, self._recordings = runner, recordings

    @handles("wait")
    async def wait(
        self,
        call: Call,
        target: str | None,
        text: str | None,
        idle: float | None,
        exit: bool,
        after: int | None,
        timeout: float | None,
    ) -> dict[str, Any]:
        pattern = None if text is None else Pattern(text)
        if after is not None and pattern is None:
            raise UsageError("wait takes --after only with --text: see 'wait --help'")
        target, place = call.resumed(target)
        if exit and (status := call.registry.departed(target or "")) is not None:
            return {"status": status}
        pane = call.followed(target) if exit else call.readable(target)
        if after is not None and not 0 <= after <= pane.ring.end:
            raise UsageError(f"{after} is no mark of {pane.id}: take one from 'send --mark'")
        if pattern:
            start = next(at for at in (place, after, pane.ring.end) if at is not None)
            with _within(timeout, pane, f"waiting for {pattern.shown}"):
                found = await waiting.for_text(
                    pane,
                    pattern,
                    start,
                    after is not None,
                    lambda at: call.set_resume_point([pane.id, at]),
                )
            return {"text": found[0], "groups": list(found.groups())}
        call.set_resume_point([pane.id, 0])
        with _within(timeout, pane, f"waiting for {'its exit' if exit else 'quiet'}"):
            if idle is not None:
                await waiting.for_quiet(pane, idle)
                return {}
            await pane.end_of_output()
        await self._recordings.settled(pane)
        if pane.program.status is None:
            raise Refused(f"{pane.id} was killed, so it has no exit status")
        return {"status": pane.program.status}

    @handles("run")
    async def run(
        self,
        call: Call,
        target: str,
        timeout: float | None,
        line: bytes | None,
        argv: list[bytes] | None,
    ) -> dict[str, Any]:
        runner = self._runner
        token, place = call.resumed(None)
        started = None if token is None else runner.claim(token, place or 0)
        pane = started.pane if started else call.running_pane(target)
        try:
            with _within(timeout, pane, "running the command"):
                started = started or await runner.begin(
                    pane, argv or line or b"", call.set_resume_point
                )
                return {"status": await runner.stream(started, call.emit)}
        except TimedOut:
            while started and not started.over:
                await started.changed.park()
            raise


@contextmanager
def _within(seconds: float | None, pane: Pane, doing: str) -> Iterator[None]:
    try:
        with trio.fail_after(math.inf if seconds is None else seconds):
            yield
    except trio.TooSlowError:
        problem = f"timed out after {seconds:g} s in {pane.id}, {doing}"
        raise TimedOut(problem).with_detail(waiting.screen_text(pane)) from None

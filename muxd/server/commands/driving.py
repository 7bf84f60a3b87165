"""Commands that type into a pane, and wait for what comes of it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import trio

from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.scripting import waiting
from muxd.scripting.pattern import Pattern
from muxd.scripting.typing import Typing
from muxd.server.call import Call, handles
from muxproto.errors import Refused, TimedOut, UsageError


@handles("send")
async def send(
    call: Call,
    target: str,
    text: bytes | None,
    enter: bool,
    paste: bool,
    continued: bool,
    continues: bool,
) -> dict[str, Any]:
    pane = call.running_pane(call.resumed(target)[0])
    modes = pane.screen.modes
    ending = modes.encode_key("Enter") if enter else b""
    if not paste:
        return await _typed(call, pane, (text or b"") + ending)
    pasted = Paste(text or b"", modes, opens=not continued, closes=not continues)
    return await _typed(call, pane, pasted.data + ending, pasted)


@handles("keys")
async def press(call: Call, target: str, keys: list[str]) -> dict[str, Any]:
    pane = call.running_pane(call.resumed(target)[0])
    return await _typed(call, pane, b"".join(map(pane.screen.modes.encode_key, keys)))


@handles("wait")
async def wait(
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
                pane, pattern, start, after is not None, lambda at: call.mark([pane.id, at])
            )
        return {"text": found[0], "groups": list(found.groups())}
    call.mark([pane.id, 0])
    with _within(timeout, pane, f"waiting for {'its exit' if exit else 'quiet'}"):
        if idle is not None:
            await waiting.for_quiet(pane, idle)
            return {}
        while not pane.ended.is_set():
            await pane.changed.park()
    await call.server.recordings.settled(pane)
    if pane.program.status is None:
        raise Refused(f"{pane.id} was killed, so it has no exit status")
    return {"status": pane.program.status}


@handles("run")
async def run(
    call: Call, target: str, timeout: float | None, line: bytes | None, argv: list[bytes] | None
) -> dict[str, Any]:
    runner = call.server.runner
    token, place = call.resumed(None)
    started = None if token is None else runner.claim(token, place or 0)
    pane = started.pane if started else call.running_pane(target)
    try:
        with _within(timeout, pane, "running the command"):
            started = started or await runner.begin(pane, argv or line or b"", call.mark)
            return {"status": await runner.stream(started, call.emit)}
    except TimedOut:
        while started and not started.over:
            await pane.changed.park()
        raise


async def _typed(call: Call, pane: Pane, data: bytes, paste: Paste | None = None) -> dict[str, Any]:
    mark = waiting.mark(pane)
    if pane.input.is_full:
        await call.emit(b"", notice=f"{pane.id} has {FULL}: waiting for its program to read")
    typing = Typing(pane, call.resumed(None)[1] or 0, lambda at: call.mark([pane.id, at]))
    try:
        await typing.type(data)
    except trio.Cancelled:
        if paste:
            pane.input.put(paste.ending_after(typing.done))
        raise
    return {"pane": pane.id, "mark": mark}


@contextmanager
def _within(seconds: float | None, pane: Pane, doing: str) -> Iterator[None]:
    try:
        with trio.fail_after(math.inf if seconds is None else seconds):
            yield
    except trio.TooSlowError:
        error = TimedOut(f"timed out after {seconds:g} s in {pane.id}, {doing}")
        error.detail = waiting.screen_text(pane)
        raise error from None

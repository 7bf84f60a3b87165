"""Commands that type, click or scroll in a pane."""

import os
import re
import termios
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import trio

from muxd.base.pattern import Pattern
from muxd.base.records import BadState, decode
from muxd.base.system import MAX_CANON
from muxd.features.scripting.answers import answer
from muxd.features.scripting.deadlines import within
from muxd.features.scripting.guards import Guards, NamedInputs
from muxd.features.scripting.pastes import OpenPastes
from muxd.input import mouse
from muxd.input.mouse import Mouse
from muxd.operations.call import BAD_RESUME, Call
from muxd.operations.dispatch import handles
from muxd.pane import waiting
from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxproto.wire.errors import Refused, UsageError

# Two pieces, from one request and the next, fit the kernel's line with some room to spare.
_PIECE = MAX_CANON // 2 - 48
# The characters of an answer that are sure to fit in one message.
_MAX_ANSWER = 1_000_000
_LONG_LINE = re.compile(rb"(?<![^\r\n])[^\r\n]{%d}" % (_PIECE + 1))


class Progress(NamedTuple):
    """The resume point of `send` and `keys`.

    `queued` counts bytes as they were first encoded, and the program may have changed its modes
    since. So the point also holds what depended on those: the brackets, and the named keys' bytes.
    """

    pane: str
    queued: int = 0
    token: str = ""
    bracketed: bool = False
    keys: bytes = b""
    # Whether this part of a paste has the opening bracket, once that has been decided.
    opens: bool | None = None
    mark: int | None = None
    is_echoed: bool = True


@handles("send")
async def send(
    call: Call,
    target: str,
    text: bytes | None,
    enter: bool,
    paste: bool,
    continued: bool,
    continues: bool,
    wait: str | None,
    timeout: float | None,
    *,
    pastes: OpenPastes,
    named: NamedInputs,
    **given: Any,
) -> dict[str, Any]:
    guards = Guards(**given)
    keys = ["Enter"] if enter else []
    pattern = _awaited(wait, timeout)
    if (found := await _guarded_progress(call, target, keys, guards, named)) is None:
        return {}
    pane, progress = found
    if progress.opens is None:
        # The earlier parts may have been closed meanwhile, if their connection ended.
        goes_on = continued and (pastes.is_open(pane) or progress.queued > 0)
        bracketed = paste and (goes_on or progress.bracketed)
        progress = progress._replace(bracketed=bracketed, opens=not goes_on)
    part = Paste(text or b"", progress.bracketed, bool(progress.opens), not continues)
    echo = ((text or b"") + b"\n" * enter) * progress.is_echoed
    if progress.bracketed:
        pastes.opened(pane, call)
    stays_open = False
    try:
        with named.typing(guards.once):
            typed = await _type(call, pane, progress, part, bool(pattern))
        stays_open = continues
    finally:
        if progress.bracketed and not stays_open:
            pastes.closed(pane)
    return await _with_answer(call, pane, typed, echo, pattern, timeout)


@handles("keys")
async def press(
    call: Call,
    target: str,
    keys: list[str],
    wait: str | None,
    timeout: float | None,
    *,
    named: NamedInputs,
    **given: Any,
) -> dict[str, Any]:
    guards, pattern = Guards(**given), _awaited(wait, timeout)
    if (found := await _guarded_progress(call, target, keys, guards, named)) is None:
        return {}
    pane, progress = found
    with named.typing(guards.once):
        typed = await _type(call, pane, progress, Paste(b"", bracketed=False), bool(pattern))
    return await _with_answer(call, pane, typed, b"", pattern, timeout)


@handles("click")
async def click(
    call: Call, target: str, at: list[int], button: str | None, to: list[int] | None, double: bool
) -> dict[str, Any]:
    code = mouse.BUTTONS[button or "left"]
    end = to or at
    moves = [Mouse(code | mouse.MOTION, end[0], end[1], False)] if to else []
    reports = [Mouse(code, at[0], at[1], False), *moves, Mouse(code, end[0], end[1], True)]
    return await _type_keys(call, target, partial(_reported, reports * (2 if double else 1)))


@handles("scroll")
async def scroll(
    call: Call, target: str, up: int | None, down: int | None, at: list[int] | None
) -> dict[str, Any]:
    x, y = at or (0, 0)
    notches, is_up = up or down or 0, up is not None

    def encode(pane: Pane) -> bytes:
        modes = pane.screen.modes
        if pane.screen.alternate and not modes.mouse.tracking:  # as a terminal does for a pager
            return modes.arrow(is_up) * mouse.WHEEL_ROWS * notches
        notch = Mouse(mouse.WHEEL_UP if is_up else mouse.WHEEL_DOWN, x, y, False)
        return _reported([notch] * notches, pane)

    return await _type_keys(call, target, encode)


def _awaited(wait: str | None, timeout: float | None) -> Pattern | None:
    """Before anything is typed."""
    if wait is None and timeout is not None:
        raise UsageError("--timeout is for the answer, and so needs --wait")
    return None if wait is None else Pattern(wait)


async def _with_answer(
    call: Call,
    pane: Pane,
    typed: dict[str, Any],
    echo: bytes,
    pattern: Pattern | None,
    timeout: float | None,
) -> dict[str, Any]:
    if pattern is None:
        return typed
    with within(timeout, pane, f"waiting for {pattern.shown}"):
        found = await answer(pane, typed["mark"], echo.decode(errors="replace"), pattern)
    kept = found.text[-_MAX_ANSWER:]
    if not found.is_whole or kept != found.text:
        await call.emit(b"", notice="this is only the end of the answer")
    return typed | {"text": kept, "next_mark": waiting.mark(pane)}


def _reported(reports: list[Mouse], pane: Pane) -> bytes:
    asked = pane.screen.modes.mouse
    cols, rows = pane.size
    if not asked.tracking:
        raise Refused(f"the program in {pane.id} has not asked for the mouse: wait until it has")
    if any(each.x >= cols or each.y >= rows for each in reports):
        raise UsageError(f"that is outside {pane.id}, whose last cell is {cols - 1},{rows - 1}")
    return b"".join(mouse.encode(each, asked) for each in reports)


def _pressed(keys: list[str], pane: Pane) -> bytes:
    return b"".join(map(pane.encode_key, keys))


async def _progress(
    call: Call, target: str, ending: Callable[[Pane], bytes]
) -> tuple[Pane, Progress]:
    """The pane, and how far the request has got. `ending` gives the keys after its text."""
    try:
        progress = Progress(target) if call.resume is None else decode(Progress, call.resume)
    except BadState:
        raise UsageError(BAD_RESUME) from None
    if progress.queued < 0:
        raise UsageError(BAD_RESUME)
    await call.running_pane(progress.pane).until_current()
    pane = call.running_pane(progress.pane)
    if not progress.token:
        token = os.urandom(6).hex()
        brackets, is_echoed = pane.screen.modes.brackets_pastes, pane.program.may_echo()
        progress = Progress(pane.id, 0, token, brackets, ending(pane), is_echoed=is_echoed)
    return pane, progress


async def _guarded_progress(
    call: Call, target: str, keys: list[str], guards: Guards, named: NamedInputs
) -> tuple[Pane, Progress] | None:
    """None if this input has been typed already. A resumed request has passed its guards."""
    if call.resume is None and named.was_typed(guards.once):
        return None
    pane, progress = await _progress(call, target, partial(_pressed, keys))
    if call.resume is None:
        guards.check(pane)
    return pane, progress


async def _type_keys(call: Call, target: str, encode: Callable[[Pane], bytes]) -> dict[str, Any]:
    pane, progress = await _progress(call, target, encode)
    return await _type(call, pane, progress, Paste(b"", bracketed=False))


async def _type(
    call: Call, pane: Pane, progress: Progress, text: Paste, will_wait: bool = False
) -> dict[str, Any]:
    """Types the rest of the text and keys, and returns once all has been written.

    A terminal in line mode cuts long lines, so those are handed over in pieces, by Ctrl-D.
    """
    token, queued = progress.token, progress.queued
    data = text.data + progress.keys
    size = _PIECE if _LONG_LINE.search(data) else len(data) or 1
    mark = waiting.mark(pane) if progress.mark is None else progress.mark
    progress = progress._replace(mark=mark)

    async def until_written() -> None:
        if pane.input.holds(token):
            call.set_resume_point(progress._replace(queued=queued))
            await pane.input.written(token)

    try:
        if pane.input.is_full:
            await call.emit(b"", notice=f"{pane.id} has {FULL}: waiting for its program to read")
        discarded = pane.input.pump.discarded
        await until_written()  # what an earlier server had queued
        for at in range(progress.queued, len(data), size):
            piece, following = data[at : at + size], data[at + size : at + size + 1]
            queued = at + len(piece)
            mid_line = following and piece[-1] not in b"\r\n" and following not in b"\r\n"
            settings = pane.program.terminal_settings() if mid_line else None
            if settings and settings[3] & termios.ICANON:
                piece += settings[6][termios.VEOF].strip(b"\0")  # a NUL means that there is none
            pane.input.offer(token, piece)
            await until_written()
    except trio.Cancelled:
        written = max(queued - pane.input.withdraw(token), 0)
        pane.input.put(text.ending_after(written))
        raise
    if pane.input.pump.discarded > discarded:
        raise Refused(f"the program in {pane.id} exited before it had read everything")
    if will_wait:
        call.set_resume_point(progress._replace(queued=len(data)))
    return {"pane": pane.id, "mark": mark}

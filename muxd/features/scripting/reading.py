"""Commands that read a pane: `capture` its screen, and `tail` its output."""

from collections.abc import Iterable, Iterator
from itertools import chain

import trio

from muxd.features.scripting.answers import since
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane import waiting
from muxd.pane.pane import Pane
from muxd.pane.plain import plain as as_plain
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxd.screen import capturing
from muxd.screen.capturing import Form
from muxd.screen.export import without_padding
from muxd.screen.frozen import ALL
from muxd.screen.line import Line
from muxd.screen.style import sgr
from muxproto.wire.errors import UsageError

_CHUNK = 64 << 10
_LARGEST_CHUNK = 256 << 10
_STYLED = Form(Line.painted, lambda _, new: sgr(new))


@handles("capture")
async def capture(
    call: Call,
    target: str | None,
    history: bool,
    format: str | None,
    start: int | None,
    end: int | None,
    join: bool,
    tabs: bool,
    after: int | None,
) -> dict[str, int] | None:
    if after is not None:
        if history or start is not None or end is not None or format not in (None, "text"):
            raise UsageError("--after gives plain text, and takes no --history, --start or --end")
        return await _capture_after(call, call.readable(target), after)
    screen = call.readable(target).screen
    await until_free(screen)
    first = start if start is not None else -ALL if history else 0
    stop = screen.rows if end is None else min(end + 1, screen.rows)
    if end is not None and end < first:
        raise UsageError(f"--end {end} is before the first row, {first}: give a lower --start")
    if (format or "text", first, stop, join or tabs) == ("text", 0, screen.rows, False):
        text = without_padding(screen.text())  # what scripts ask for over and over
        parts: Iterable[bytes] = [(text + "\n" * (screen.rows - text.count("\n"))).encode()]
    elif first < 0 and format in (None, "text", "ansi") and not screen.alternate:
        form = (_STYLED if format == "ansi" else Form())._replace(joins=join, has_tabs=tabs)
        old, shown = await run_in_slices(capturing.capture(screen, first, min(stop, 0), form))
        rest = shown.document(format or "text", 0, stop, join, tabs) if stop > 0 else ()
        parts = _ending_a_line(chain(old, map(str.encode, rest)))
    else:
        # History takes long to read, and the program prints on meanwhile.
        grid = await run_in_slices(screen.copy(-first)) if first < 0 else screen
        parts = map(str.encode, grid.document(format or "text", first, stop, join, tabs))
    output = b""
    for part in parts:
        output += part
        while len(output) > _CHUNK:
            await call.emit(output[:_LARGEST_CHUNK])
            output = output[_LARGEST_CHUNK:]
        if first < 0:
            await trio.lowlevel.checkpoint()
    call.last_output = output
    return None


def _ending_a_line(parts: Iterable[bytes]) -> Iterator[bytes]:
    """The last row may be one that wraps."""
    last = b"\n"
    for last in filter(None, parts):
        yield last
    yield b"" if last.endswith(b"\n") else b"\n"


async def _capture_after(call: Call, pane: Pane, mark: int) -> dict[str, int]:
    await pane.until_current()
    next_mark = waiting.mark(pane)
    text, is_whole = await since(pane, mark)
    if not is_whole:
        await call.emit(b"", notice="the history has dropped the start of what came after the mark")
    await call.emit_in_parts(text.encode())
    return {"next_mark": next_mark}


@handles("tail")
async def tail(call: Call, target: str | None, follow: bool, plain: bool) -> None:
    id, place = call.resumed(target)
    pane = call.followed(id)
    ring, output = pane.ring, pane.output
    end = ring.end
    offset = output.cut_from(ring.start) if place is None else min(place, end)
    call.set_resume_point([pane.id, offset])
    last_return = b""
    while offset < (ring.end if follow else end) or (follow and not pane.has_ended):
        if offset == ring.end:
            await pane.more_output()
            continue
        start = offset if offset >= ring.start else output.cut_from(ring.start)
        gap = f"skipped {start - offset} bytes that came too fast" if start > offset else ""
        offset = output.cut_after(start, _CHUNK).offset
        data = ring.read(start, offset)
        if plain:  # a last CR waits to see whether LF follows
            whole = as_plain(last_return + data)
            data = whole.rstrip(b"\r")
            last_return = whole[len(data) :][:1]
        await call.emit(data, [pane.id, offset], gap)

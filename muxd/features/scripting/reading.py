"""Commands that read a pane: `capture` its screen, and `tail` its output."""

from collections.abc import Iterable

import trio

from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.plain import plain as as_plain
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxd.screen.export import without_padding
from muxd.screen.frozen import ALL
from muxproto.wire.errors import UsageError

_CHUNK = 64 << 10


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
) -> None:
    screen = call.readable(target).screen
    await until_free(screen)
    first = start if start is not None else -ALL if history else 0
    stop = screen.rows if end is None else min(end + 1, screen.rows)
    if end is not None and end < first:
        raise UsageError(f"--end {end} is before the first row, {first}: give a lower --start")
    if (format or "text", first, stop, join or tabs) == ("text", 0, screen.rows, False):
        text = without_padding(screen.text())  # what scripts ask for over and over
        parts: Iterable[str] = [text + "\n" * (screen.rows - text.count("\n"))]
    else:
        # History takes long to read, and the program prints on meanwhile.
        grid = await run_in_slices(screen.copy(-first)) if first < 0 else screen
        parts = grid.document(format or "text", first, stop, join, tabs)
    output = b""
    for part in parts:
        output += part.encode()
        while len(output) > _CHUNK:
            await call.emit(output[:_CHUNK])
            output = output[_CHUNK:]
        if first < 0:
            await trio.lowlevel.checkpoint()
    call.last_output = output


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

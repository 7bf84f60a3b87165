"""The `tail` command."""

from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.plain import plain as as_plain

_BATCH = 64 << 10


@handles("tail")
async def tail(call: Call, target: str | None, follow: bool, plain: bool) -> None:
    id, place = call.resumed(target)
    pane = call.followed(id)
    ring, output = pane.ring, pane.output
    end = ring.end
    offset = output.cut_from(ring.start) if place is None else min(place, end)
    call.set_resume_point([pane.id, offset])
    held = b""
    while offset < (ring.end if follow else end) or (follow and not pane.has_ended):
        if offset == ring.end:
            await pane.more_output()
            continue
        start = offset if offset >= ring.start else output.cut_from(ring.start)
        gap = f"skipped {start - offset} bytes that came too fast" if start > offset else ""
        offset = output.cut_after(start, _BATCH).offset
        data = ring.read(start, offset)
        if plain:  # a last CR waits to see whether LF follows
            whole = as_plain(held + data)
            data = whole.rstrip(b"\r")
            held = whole[len(data) :][:1]
        await call.emit(data, [pane.id, offset], gap)

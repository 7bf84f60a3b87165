"""Commands that follow a pane's output, or the server's doings, as they happen."""

import json

from muxd.features.events.event_log import Entry, EventLog, stamped
from muxd.features.recording.recordings import Recordings
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.plain import plain as as_plain

_BATCH = 64 << 10
_EVENTS_A_BATCH = 128


class FollowingCommands:
    """The handlers of `tail`, `events` and `record`."""

    def __init__(self, event_log: EventLog, recordings: Recordings) -> None:
        self._event_log, self._recordings = event_log, recordings

    @handles("tail")
    async def tail(self, call: Call, target: str | None, follow: bool, plain: bool) -> None:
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

    @handles("events")
    async def events(self, call: Call) -> None:
        log = self._event_log
        epoch, place = call.resumed(None)
        batch, number = [stamped("subscribed")], log.end
        if place is not None:
            batch, number = (
                ([], place) if epoch == log.epoch else ([stamped("gap", missed=None)], 0)
            )
        while True:
            await call.emit(_lines(batch), [log.epoch, number])
            batch, number = await log.since(number, _EVENTS_A_BATCH)

    @handles("record")
    async def record(
        self, call: Call, target: str, file: bytes | None, stop: bool, force: bool
    ) -> None:
        if file:
            await self._recordings.start(call.running_pane(target), call.path(file), force)
        else:
            await self._recordings.stop(call.pane(target))


def _lines(batch: list[Entry]) -> bytes:
    return "".join(f"{json.dumps(event)}\n" for event in batch).encode()

"""The `events` command."""

import json

from muxd.features.events.event_log import EventLog, stamped
from muxd.operations.call import Call, refuse_other_hosts
from muxd.operations.dispatch import handles

_EVENTS_A_BATCH = 128


@handles("events")
async def events(call: Call, all: bool, *, log: EventLog) -> None:
    refuse_other_hosts(all, "events")
    epoch, place = call.resumed(None)
    batch, number = [stamped("subscribed")], log.end
    if place is not None:
        batch, number = ([], place) if epoch == log.epoch else ([stamped("gap", missed=None)], 0)
    while True:
        lines = "".join(f"{json.dumps(event)}\n" for event in batch)
        await call.emit(lines.encode(), [log.epoch, number])
        batch, number = await log.since(number, _EVENTS_A_BATCH)
        batch = [
            each
            for each in batch
            if each["event"] == "gap" or call.grant.covers(each.get("session"))
        ]

"""The events that `muxctl events` prints, numbered so that a reader can tell what it missed."""

import time
from collections import deque
from itertools import islice
from typing import Any, NamedTuple

import trio

from muxd.base.events import EventStream
from muxd.model.public_events import PublicEvent
from muxd.recovery.store import StateStore

MAX_EVENTS = 4096


Entry = dict[str, Any]


class EventLogState(NamedTuple):
    """The log as an upgrade hands it over."""

    epoch: str
    end: int
    latest: list[Entry]


class EventLog:
    """Keeps the latest public events, so that a slow reader holds up nobody.

    `end` is the number of the next one. A crash starts the count again, with a new `epoch`.
    """

    def __init__(self, events: EventStream, store: StateStore) -> None:
        fresh = EventLogState(str(time.time()), 0, [])
        handed_over = store.in_flight("events", EventLogState, self._state, fresh)
        self.epoch, self.end, latest = handed_over()
        self._latest = deque(latest, maxlen=MAX_EVENTS)
        self._arrived = trio.lowlevel.ParkingLot()
        events.subscribe(PublicEvent, self._add)

    async def since(self, number: int, most: int) -> tuple[list[Entry], int]:
        """Waits for events from `number` on. Returns them, and the number to ask for next."""
        while number >= self.end:
            await self._arrived.park()
        first = self.end - len(self._latest)
        if number < first:
            return [stamped("gap", missed=first - number)], first
        entries = list(islice(self._latest, number - first, number - first + most))
        return entries, number + len(entries)

    def _state(self) -> EventLogState:
        return EventLogState(self.epoch, self.end, list(self._latest))

    def _add(self, event: PublicEvent) -> None:
        self._latest.append(stamped(event.name, **event.fields))
        self.end += 1
        self._arrived.unpark_all()


def stamped(event: str, **fields: Any) -> Entry:
    return {"event": event, "time": round(time.time(), 3), **fields}

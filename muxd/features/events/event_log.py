"""The events that `muxctl events` prints, numbered so that a reader can tell what it missed."""

import time
from collections import deque
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import trio

from muxd.features.recording.recordings import RecordingStarted, RecordingStopped
from muxd.model import events as of_sessions
from muxd.model.registry import Registry
from muxd.pane import events as of_panes

MAX_EVENTS = 4096

# The public name of each. Its fields are its keys, and one about a pane also gets `session`.
PUBLIC_NAMES: dict[type[NamedTuple], str] = {
    of_sessions.SessionCreated: "session_created",
    of_sessions.SessionRenamed: "session_renamed",
    of_sessions.SessionClosed: "session_closed",
    of_sessions.WindowCreated: "window_created",
    of_sessions.WindowRenamed: "window_renamed",
    of_sessions.WindowMoved: "window_moved",
    of_sessions.WindowClosed: "window_closed",
    of_sessions.WindowActive: "activity",
    of_sessions.WindowSilent: "silence",
    of_sessions.PaneCreated: "pane_created",
    of_sessions.PaneFocused: "pane_focused",
    of_sessions.PaneRespawned: "pane_respawned",
    of_sessions.PaneMoved: "pane_moved",
    of_sessions.PaneExited: "pane_exited",
    of_sessions.PaneClosed: "pane_closed",
    of_sessions.ClientAttached: "client_attached",
    of_sessions.ClientDetached: "client_detached",
    of_sessions.ClientSwitched: "client_switched",
    of_panes.TitleChanged: "title",
    of_panes.BellRang: "bell",
    of_panes.PaneResized: "resize",
    of_panes.StateChanged: "program_state",
    of_sessions.NotificationRaised: "notification",
    RecordingStarted: "recording_started",
    RecordingStopped: "recording_stopped",
}

Entry = dict[str, Any]


class PublicEvent(NamedTuple):
    """An event as it is logged, announced again for hooks. `context` is a window's id, or empty."""

    name: str
    fields: Entry
    context: str


class EventLogState(NamedTuple):
    """The log as an upgrade hands it over."""

    epoch: str
    end: int
    latest: list[Entry]


class EventLog:
    """Keeps the latest public events, so that a slow reader holds up nobody.

    `end` is the number of the next one. A crash starts the count again, with a new `epoch`.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._latest: deque[Entry] = deque(maxlen=MAX_EVENTS)
        self.epoch, self.end = str(time.time()), 0
        self._arrived = trio.lowlevel.ParkingLot()
        for kind, name in PUBLIC_NAMES.items():
            registry.events.subscribe(kind, partial(self._add, name))

    async def since(self, number: int, most: int) -> tuple[list[Entry], int]:
        """Waits for some, and returns them with the number to go on from."""
        while number >= self.end:
            await self._arrived.park()
        first = self.end - len(self._latest)
        if number < first:
            return [stamped("gap", missed=first - number)], first
        entries = list(islice(self._latest, number - first, number - first + most))
        return entries, number + len(entries)

    def state(self) -> EventLogState:
        return EventLogState(self.epoch, self.end, list(self._latest))

    def inherit(self, state: EventLogState) -> None:
        self.epoch, self.end = state.epoch, state.end
        self._latest = deque(state.latest, maxlen=MAX_EVENTS)

    def _add(self, name: str, event: NamedTuple) -> None:
        fields = event._asdict()
        context = fields.pop("context", "")
        if self._registry.panes.get(fields.get("pane", "")) in self._registry.popups:
            return
        if "pane" in fields and "session" not in fields:
            window = self._registry.window_of(fields["pane"])
            fields = {"session": window.session.name if window else None} | fields
        self._latest.append(stamped(name, **fields))
        self.end += 1
        self._arrived.unpark_all()
        self._registry.events.announce(PublicEvent(name, fields, context))


def stamped(event: str, **fields: Any) -> Entry:
    return {"event": event, "time": round(time.time(), 3), **fields}

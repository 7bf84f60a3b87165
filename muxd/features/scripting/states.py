"""Waits for any of some panes to come to a state."""

from collections.abc import Callable, Collection

import trio

from muxd.base.events import EventStream
from muxd.model.events import SessionChanged
from muxd.pane.events import StateChanged
from muxd.pane.pane import Pane, most_urgent
from muxd.pane.status import Status


async def for_state(
    events: EventStream, panes: Callable[[], list[Pane]], states: Collection[str]
) -> tuple[str, Status] | None:
    """The pane's id and its status then, or None once no program is left that could get there.

    `panes` is asked again at each change, since a session's come and go.
    """
    caught: list[tuple[str, Status]] = []
    changed = trio.lowlevel.ParkingLot()

    def state_changed(event: StateChanged) -> None:
        """The state may be over by the time that the waiting task runs, so it is noted here."""
        id, state, message, progress, _ = event
        if caught or state not in states:
            return
        if pane := next((each for each in panes() if each.id == id), None):
            caught.append((id, Status(state, message, progress, pane.status.since)))
            changed.unpark_all()

    def session_changed(_: SessionChanged) -> None:
        changed.unpark_all()

    with (
        events.subscribed(StateChanged, state_changed),
        events.subscribed(SessionChanged, session_changed),
    ):
        while not caught:
            if matching := [pane for pane in panes() if pane.status.state in states]:
                first = most_urgent(matching)
                return first.id, first.status
            if all(pane.evidence.has_exited for pane in panes()):
                return None
            await changed.park()
    return caught[0]

"""Commands that move a client between panes, windows and sessions."""

from muxd.model.objects import WindowLink
from muxd.operations import floating, viewing
from muxd.operations.arranging import neighbour, shown_panes, step
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.pane import Pane
from muxproto.wire.errors import NotFound


@handles("focus")
async def focus(call: Call, target: str | None, window: bool, **ways: bool) -> None:
    here, pane, _, named = call.target(target)
    session = here.session
    client = call.client or call.client_of(session)
    history = (client or session).focus_history
    way = next((way for way, chosen in ways.items() if chosen), None)

    def focus_in(other: WindowLink) -> Pane:
        return client.focus_in(other) if client else other.focus

    if way == "last":
        last = history.latest(
            lambda p: p in session and p not in here if window else p in here and p is not pane
        )
        if last is None:
            raise NotFound(f"there is no last {'window' if window else 'pane'} to go back to")
        pane = last
    elif way in ("next", "previous"):
        by = 1 if way == "next" else -1
        panes = shown_panes(here, pane)
        pane = focus_in(step(session.windows, here, by)) if window else step(panes, pane, by)
    elif way:
        pane = neighbour(here, pane, way, history)
    is_for_a_window = window if way else named == "window"
    with floating.changing_windows(call.registry, client if is_for_a_window else None):
        viewing.move_to(call.registry, client, pane, session)


@handles("switch")
async def switch(call: Call, target: str | None, next: bool, previous: bool, last: bool) -> None:
    client = call.attached_client()
    session = None
    is_for_a_window = False
    if target is not None:
        found = call.placed(target)
        session, pane = found.session, found.pane
        is_for_a_window = found.named == "window"
    elif not last:
        running = [each for each in call.sessions() if each.exit_status is None]
        session = step(running, client.session, 1 if next else -1)
        pane = client.focus_in(session.current)
    elif left := client.focus_history.latest(lambda p: p not in client.session and not p.has_ended):
        pane = left
    else:
        raise NotFound("there is no last session to go back to")
    with floating.changing_windows(call.registry, client if is_for_a_window else None):
        viewing.move_to(call.registry, client, pane, session)

"""Operations that end sessions and panes, and that take a pane out of its window."""

from muxd.model import cells
from muxd.model.events import Farewell, SessionKilled, WindowClosed
from muxd.model.objects import Session
from muxd.model.registry import Registry
from muxd.operations import ordering
from muxd.pane.pane import Pane
from muxproto.text import printable


def kill(registry: Registry, session: Session) -> None:
    farewell = Farewell("killed", f"session {printable(session.name)} was killed", 1)
    with registry.changing(session):
        registry.events.announce(SessionKilled(session.number))
        registry.shelter_clients(session)
        for client in session.all_clients.copy():
            registry.dismiss(client, farewell)
        registry.remove(session)


def close(registry: Registry, pane: Pane) -> None:
    """End a pane, and with the last one its window and its session."""
    session = registry.session_of(pane)
    with registry.changing(session):
        if pane in registry.popups:
            registry.release(pane)
            return
        for each in registry.sessions_of_only(pane):
            kill(registry, each)
        if pane in registry.windows:
            registry.windows[pane] = registry.window_seen_from(None, pane)
            lift(registry, pane)
            registry.release(pane)


def lift(registry: Registry, pane: Pane) -> None:
    """Take the pane out of its window, within a change that also places or releases it."""
    window = registry.windows[pane]
    history, panes, links = window.shared_history, window.panes, window.links
    with registry.changing(*(link.session for link in links)):
        del window.members[pane.number]
        window.pane_order = tuple(each for each in window.pane_order if each != pane.number)
        window.zoomed = None
        window.slots = window.rects = {}
        history.forget(pane)
        if window.members:
            window.tree = cells.without(window.tree, window.size, pane.number)
            if not history.panes:
                history.visit(panes[at - 1 if (at := panes.index(pane)) else 1])
        for link in [] if window.members else links.copy():
            link.session.unlist(link)
            registry.events.announce(WindowClosed(link.session.name, link.index, link.id))
            ordering.close_gaps(registry, link.session)

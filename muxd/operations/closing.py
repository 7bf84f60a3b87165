"""Operations that end sessions and panes, and that take a pane out of its window."""

from muxd.model import cells
from muxd.model.events import Farewell, SessionKilled, WindowClosed
from muxd.model.floating import Floating
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import ordering
from muxd.pane.pane import Pane
from muxproto.commands.table.floating import SCRATCH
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
    """Take the pane out of its window, within a change that also places or releases it.

    If it was the last tiled one, a floating pane takes its place, so that no program ends unseen.
    """
    window = registry.windows[pane]
    history, panes, links = window.shared_history, window.panes, window.links
    with registry.changing(*(link.session for link in links)):
        del window.members[pane.number]
        window.pane_order = tuple(each for each in window.pane_order if each != pane.number)
        window.slots = window.rects = {}
        history.forget(pane)
        if window.zoomed is pane or pane not in window.floats:
            window.zoomed = None
        if end_floating(window, pane):
            return
        if window.is_split:
            window.tree = cells.without(window.tree, window.size, pane.number)
            if not history.panes:
                history.visit(panes[at - 1 if (at := panes.index(pane)) else 1])
        elif staying := floats_staying_in(window):
            _fill_window(registry, window, max(reversed(staying), key=window.shows))
        else:
            for link in links.copy():
                link.session.unlist(link)
                registry.events.announce(WindowClosed(link.session.name, link.index, link.id))
                ordering.close_gaps(registry, link.session)


def floats_staying_in(window: WindowLink) -> list[Pane]:
    """Its floating panes, but for those that could follow the user to another window."""
    owners = (link.session for link in window.links)
    with_others = {
        s.number for s in owners if any(w.contents is not window.contents for w in s.windows)
    }
    return [
        pane
        for pane, floating in window.floats.items()
        if not (floating.follows and floating.session in with_others)
    ]


def own_panes(window: WindowLink) -> list[Pane]:
    """Those that end with it. The floating ones come first, or they would be tiled meanwhile."""
    return floats_staying_in(window) + window.tiled


def end_floating(window: WindowLink, pane: Pane) -> Floating | None:
    """How it floated, if it did. A scratch pane gives up that name, which the next one takes."""
    if (floating := window.floats.pop(pane, None)) and pane.options.get("pane_name") == SCRATCH:
        del pane.options["pane_name"]
    return floating


def _fill_window(registry: Registry, window: WindowLink, pane: Pane) -> None:
    if not window.shows(pane):
        registry.tell(window.session, "this floating pane was hidden, and is still running")
    end_floating(window, pane)
    window.tree = pane.number

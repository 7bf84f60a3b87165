"""The model's operations on the order of windows, within a session and between two."""

from operator import attrgetter

from muxd.model.events import WindowMoved
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane


def window_at(session: Session, index: int | None) -> WindowLink | None:
    return next((window for window in session.windows if window.index == index), None)


def make_way(session: Session, index: int) -> None:
    """Free an index, by moving the windows from there up to the next gap one place on."""
    for window in session.windows:
        if window.index == index:
            window.index = index = index + 1


def move(registry: Registry, window: WindowLink, session: Session, index: int | None) -> None:
    """Give a window this index, or the first free one. The windows in its way make room."""
    source = window.session
    with registry.changing(source, session):
        if session is not source:
            source.leave(window)
            index = registry.free_index(session) if index is None else index
            make_way(session, index)
            _put(registry, window, session, index)
            close_gaps(registry, source)
            end_if_empty(registry, source, window.focus)
        elif occupant := window_at(session, index):
            # The same numbers stay in use, and are dealt out again in the new order.
            indexes = [each.index for each in source.windows]
            place = source.windows.index(occupant)
            source.windows.remove(window)
            source.windows.insert(place, window)
            for each, number in zip(source.windows, indexes, strict=True):
                each.index = number
            registry.events.announce(WindowMoved(session.name, window.index, window.id))
        else:
            source.windows.remove(window)
            index = registry.free_index(session) if index is None else index
            _put(registry, window, session, index)


def swap(registry: Registry, one: WindowLink, other: WindowLink) -> None:
    if one is not other:
        places = [(one, other.session, other.index), (other, one.session, one.index)]
        with registry.changing(one.session, other.session):
            for window in (one, other):
                if one.session is other.session:
                    window.session.windows.remove(window)
                else:
                    window.session.leave(window)
            for window, session, index in places:
                _put(registry, window, session, index)


def end_if_empty(registry: Registry, session: Session, pane: Pane) -> None:
    """A session whose last window has moved out ends, and its clients follow to this pane."""
    if not session.windows:
        followers = session.all_clients
        session.all_clients = []
        registry.remove(session)
        for client in followers:
            client.window = registry.window_seen_from(None, pane)
            client.pane = pane
            client.session.all_clients.append(client)
            if not client.grant.covers(client.session.name):
                registry.dismiss(client, None)


def _put(registry: Registry, window: WindowLink, session: Session, index: int) -> None:
    focus = window.focus
    window.session = session
    window.index = index
    if focus not in session.focus_history.panes:  # as the oldest, so that nobody's focus moves
        session.focus_history.put_after(focus, None)
    session.windows = sorted([*session.windows, window], key=attrgetter("index"))
    registry.events.announce(WindowMoved(session.name, index, window.id))


def renumber(registry: Registry, session: Session) -> None:
    with registry.changing(session):
        for index, window in enumerate(session.windows, registry.option("base_index", session)):
            window.index = index


def close_gaps(registry: Registry, session: Session) -> None:
    if registry.option("renumber_windows", session):
        renumber(registry, session)

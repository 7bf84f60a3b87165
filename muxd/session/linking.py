"""The model's operations on windows that more than one session lists."""

from muxd.session.events import WindowClosed, WindowCreated, WindowMoved
from muxd.session.model import Session, Window
from muxd.session.registry import Registry
from muxproto.errors import Refused


def link(registry: Registry, window: Window, session: Session, index: int) -> Window:
    """List the window in a session too, at an index that is free there."""
    with registry.changing(window.session, session):
        registry.events.announce(WindowCreated(session.name, index, window.id))
        return session.list_window(window.contents, index)


def unlink(registry: Registry, window: Window) -> None:
    """Take the window off its session's list. If no other lists it, its programs end."""
    session = window.session
    with registry.changing():
        registry.unlist(window)
        registry.events.announce(WindowClosed(session.name, window.index, window.id))


def relink(registry: Registry, window: Window, session: Session, index: int) -> Window:
    """Move the window to a free index. Whoever was on it goes back to the window before."""
    with registry.changing(window.session, session):
        moved = session.list_window(window.contents, index)
        registry.unlist(window)
        registry.events.announce(WindowMoved(session.name, index, window.id))
        return moved


def exchange(registry: Registry, one: Window, other: Window) -> None:
    """Two windows change places. Whoever was on an index stays on that index."""
    with registry.changing(one.session, other.session):
        for window, contents in ((one, other.contents), (other, one.contents)):
            window.hold(contents)
            registry.events.announce(WindowMoved(window.session.name, window.index, window.id))


def close(registry: Registry, window: Window) -> None:
    """End the window's programs, and so take it off every list."""
    with registry.changing():
        for pane in window.panes:
            registry.close(pane)


def is_linked(window: Window) -> bool:
    """Whether it is listed anywhere but at this place in its own session's group."""
    return any(
        each.index != window.index or not each.session.is_grouped_with(window.session)
        for each in window.contents.links
        if each is not window
    )


def check_apart(one: Session, other: Session, problem: str = "sessions are grouped") -> None:
    if one is not other and one.is_grouped_with(other):
        raise Refused(problem)

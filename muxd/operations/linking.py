"""The model's operations on windows that more than one session lists."""

from muxd.model.events import WindowClosed, WindowCreated, WindowMoved
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import closing
from muxproto.wire.errors import Refused


def link(registry: Registry, window: WindowLink, session: Session, index: int) -> WindowLink:
    """List the window in a session too, at an index that is free there."""
    with registry.changing(window.session, session):
        registry.events.announce(WindowCreated(session.name, index, window.id))
        linked = session.list_window(window.contents, index)
        _pass_mark(registry, window, linked)
        return linked


def unlink(registry: Registry, window: WindowLink) -> None:
    """Take the window off its session's list. If no other lists it, its programs end."""
    session = window.session
    with registry.changing():
        _unlist(registry, window)
        registry.events.announce(WindowClosed(session.name, window.index, window.id))


def relink(registry: Registry, window: WindowLink, session: Session, index: int) -> WindowLink:
    """Move the window to a free index. Whoever was on it goes back to the window before."""
    with registry.changing(window.session, session):
        moved = session.list_window(window.contents, index)
        _pass_mark(registry, window, moved)
        _unlist(registry, window)
        registry.events.announce(WindowMoved(session.name, index, window.id))
        return moved


def exchange(registry: Registry, one: WindowLink, other: WindowLink) -> None:
    """Two windows change places. Whoever was on an index stays on that index."""
    with registry.changing(one.session, other.session):
        _pass_mark(registry, one, other)
        for window, contents in ((one, other.contents), (other, one.contents)):
            window.hold(contents)
            registry.events.announce(WindowMoved(window.session.name, window.index, window.id))


def close_window(registry: Registry, window: WindowLink) -> None:
    """End the window's programs, and so take it off every list."""
    with registry.changing():
        for pane in closing.own_panes(window):
            closing.close(registry, pane)


def check_apart(one: Session, other: Session, problem: str = "sessions are grouped") -> None:
    if one is not other and one.is_grouped_with(other):
        raise Refused(problem)


def _pass_mark(registry: Registry, old: WindowLink, new: WindowLink) -> None:
    """As in tmux, the mark follows its window within a session, and is lost outside it."""
    if registry.marked_link is old and new.session is old.session:
        registry.marked_link = new
    elif registry.marked_link is old:
        registry.unmark()


def _unlist(registry: Registry, window: WindowLink) -> None:
    """If no session lists the window by the end of the change, its programs end."""
    with registry.changing(window.session):
        window.session.unlist(window)
        registry.relinked = True

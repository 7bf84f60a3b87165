"""Announces what follows from a change, whatever made it: a new focus, layout or list."""

from collections import Counter
from typing import NamedTuple

from muxd.model.events import SessionChanged
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt


class WindowLinked(NamedTuple):
    """The session with this id lists the window, and did not before."""

    session: str
    window: str


class WindowUnlinked(NamedTuple):
    """The session with this id no longer lists the window, which had this `name`."""

    session: str
    window: str
    name: str


class WindowSelected(NamedTuple):
    """The session with this id has another current window."""

    session: str
    window: str


class PaneSelected(NamedTuple):
    """Another pane has the window's focus."""

    window: str
    pane: str


class LayoutChanged(NamedTuple):
    """The window's panes have moved, or it has been zoomed or `resized`."""

    window: str
    resized: bool


class _Seen(NamedTuple):
    """A window as it last was. Panes go by number, so that none is kept alive."""

    name: str
    focus: str
    size: tuple[int, int]
    layout: object


class Differences:
    """Compares each session that has changed with how it last saw it."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._sessions: dict[str, tuple[Counter[str], str]] = {}
        self._windows: dict[str, _Seen] = {}
        registry.events.subscribe(SessionChanged, lambda event: self._compare(event.session))
        registry.events.subscribe(ModelRebuilt, self._take_as_known)

    def _take_as_known(self, _: ModelRebuilt) -> None:
        """Record an earlier server's sessions without announcing them."""
        for session in self._registry.sessions.values():
            self._sessions[session.id] = _listing(session)
            self._windows |= {window.id: _seen(window) for window in session.windows}

    def _compare(self, session: Session) -> None:
        announce, id = self._registry.events.announce, session.id
        listed, current = _listing(session)
        was_listed, was_current = self._sessions.pop(id, (Counter(), ""))
        if listed:
            self._sessions[id] = listed, current
        if was_current and current and current != was_current:
            announce(WindowSelected(id, current))
        for window_id in listed - was_listed:
            announce(WindowLinked(id, window_id))
        for window_id in was_listed - listed:
            announce(WindowUnlinked(id, window_id, self._windows[window_id].name))
            if not any(window_id in other for other, _ in self._sessions.values()):
                del self._windows[window_id]
        for window in session.windows:
            now = _seen(window)
            was = self._windows.get(window.id, now)
            self._windows[window.id] = now
            if now.focus != was.focus:
                announce(PaneSelected(window.id, now.focus))
            if (now.size, now.layout) != (was.size, was.layout):
                announce(LayoutChanged(window.id, now.size != was.size))


def _listing(session: Session) -> tuple[Counter[str], str]:
    """The ids of its windows, and that of the current one."""
    current = session.current.id if session.windows else ""
    return Counter(each.id for each in session.windows), current


def _seen(window: WindowLink) -> _Seen:
    layout = window.tree, window.zoomed and window.zoomed.number
    return _Seen(window.name or "", window.focus.id, window.size, layout)

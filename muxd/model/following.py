"""Takes the floating panes that follow the user along to the window that they have gone to.

Such a pane is always a member of one window, so that all else can treat it as any other pane.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muxd.model.objects import Session, Window, WindowLink
from muxd.pane.pane import Pane


class Move(NamedTuple):
    """With no `destination`, no session is left for the pane."""

    pane: Pane
    source: Window
    destination: WindowLink | None


class Followers:
    """Remembers the windows that have such panes, since a change may take one off every list."""

    def __init__(self) -> None:
        self._windows: list[Window] = []

    def moves(self, changed: Iterable[Session]) -> Iterator[Move]:
        """The caller makes each move as it comes."""
        sessions = {session.number: session for session in changed}
        listed = (window.contents for each in sessions.values() for window in each.windows)
        windows = dict.fromkeys((*self._windows, *(each for each in listed if each.floats)))
        for source in list(windows):
            for pane, floating in list(source.floats.items()):
                if not floating.follows or (session := sessions.get(floating.session)) is None:
                    continue
                if session.windows:
                    if destination := _destination(pane, session):
                        windows[destination.contents] = None
                        yield Move(pane, source, destination)
                elif source.links:  # it outlives its session, and becomes another's
                    source.floats[pane] = floating._replace(session=source.links[0].session.number)
                else:
                    del source.floats[pane]
                    yield Move(pane, source, None)
        self._windows = [
            window for window in windows if any(each.follows for each in window.floats.values())
        ]


def _destination(pane: Pane, session: Session) -> WindowLink | None:
    """Where it should be, unless it can stay. It stays while it is hidden, or is being viewed."""
    if (home := session.window_of(pane)) is None:
        return session.current
    typists = (each for each in session.clients if each.may_type and not session.shares_focus)
    is_viewed = pane in session.current or any(pane in each.window for each in typists)
    return None if is_viewed or not home.shows(pane) else session.current

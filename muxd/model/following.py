"""Takes a session's own floating panes along to the window that its user has gone to.

Such a pane is always a member of one window, so that all else can treat it as any other pane.
"""

from muxd.model.objects import Session, WindowLink
from muxd.pane.pane import Pane


def destination(pane: Pane, session: Session) -> WindowLink | None:
    """Where it should be, unless it can stay. It stays while it is hidden, or is being viewed."""
    if (home := session.window_of(pane)) is None:
        return session.current
    typists = (each for each in session.clients if each.may_type and not session.shares_focus)
    is_viewed = pane in session.current or any(pane in each.window for each in typists)
    return None if is_viewed or not home.shows(pane) else session.current


def carry(pane: Pane, source: WindowLink, window: WindowLink) -> None:
    """Within a change to the sessions of both windows."""
    window.floats[pane] = source.floats.pop(pane)
    window.members[pane.number] = source.members.pop(pane.number)
    source.shared_history.forget(pane)
    source.slots = source.rects = {}
    if source.zoomed is pane:
        source.zoomed = None

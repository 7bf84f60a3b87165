"""Finds what a hook is about, for muxd's hooks and for tmux's."""

from muxd.model.grants import OWNER
from muxd.model.objects import Client, Session
from muxd.model.registry import Registry
from muxd.model.targets import Target, of_pane


def hook_client(registry: Registry, id: str) -> Client | None:
    """Never a guest, whose grant would limit a hook that belongs to the owner."""
    client = registry.client_by_id(id)
    return client if client and client.is_connected and client.grant == OWNER else None


def hook_target(
    registry: Registry, session: Session | None, window_id: str, pane_id: str, client: Client | None
) -> Target | None:
    """The narrowest of an event's pane, window and session that is still there."""
    pane = registry.panes.get(pane_id)
    window = registry.window_of(pane_id) or registry.window_by_id(window_id)
    if window:
        latest_link = of_pane(registry, window.focus)
        own_link = session.window_of(window.focus) if session else None
        window = own_link or (latest_link.window if latest_link else window)
    elif client:
        window = client.window
    elif session and session.windows:
        window = session.current
    else:
        return None
    if pane is None or pane not in window:
        pane = client.focus_in(window) if client else window.focus
    return Target(window, pane, window.index)

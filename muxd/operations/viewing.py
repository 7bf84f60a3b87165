"""The model's operations on clients: coming and going, moving about, and their terminals."""

import time

from muxd.model.events import ClientAttached, ClientDetached, ClientResized, Farewell
from muxd.model.objects import Client, Session, Size, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxd.screen.screen import Appearance
from muxproto.text import printable

# So many clients may wait without a connection. One more, and the oldest is forgotten.
MAX_DISCONNECTED = 64


def join(registry: Registry, client: Client) -> None:
    """Add a new client to the session of the window that it was made with."""
    with registry.changing(client.session):
        client.session.all_clients.append(client)
        client.session.used_at = time.time()
        client.session.attached_at = client.created = int(time.time())
        client.focus_history.visit(client.pane)
        registry.events.announce(ClientAttached(client.session.name, client.id))


def take_over_popup(registry: Registry, client: Client) -> None:
    """A new client gets the popup of one that has no connection, by preference in its session."""
    absent = [each for each in registry.popups.values() if not each.is_connected]
    if absent and not client.read_only:
        owner = max(absent, key=lambda each: (each.session is client.session, each.disconnected_at))
        with registry.changing(owner.session):
            popup, owner.popup = owner.popup, None
            assert popup
            registry.open_popup(client, popup)


def detach(registry: Registry, client: Client, detail: str = "") -> None:
    message = f"detached from {printable(client.session.name)}{detail}"
    registry.dismiss(client, Farewell("detached", message, 0))


def detach_others(registry: Registry, session: Session, but: Client | None = None) -> None:
    with registry.changing():
        for client in session.all_clients.copy():
            if client is not but:
                detach(registry, client, " by another client")


def disconnect(registry: Registry, client: Client) -> None:
    """The client has lost its connection. It keeps its place, and otherwise counts for nothing."""
    with registry.changing(client.session):
        client.disconnected_at = time.time()
        registry.events.announce(ClientDetached(client.session.name, client.id))
        waiting = [each for each in registry.all_clients() if not each.is_connected]
        waiting.sort(key=lambda each: each.disconnected_at or 0)
        for oldest in waiting[:-MAX_DISCONNECTED]:
            registry.dismiss(oldest, None)


def connect(registry: Registry, client: Client, size: Size) -> None:
    """The client has a connection, to a terminal of this size. That does not make it active."""
    with registry.changing(client.session):
        if not client.is_connected:
            registry.events.announce(ClientAttached(client.session.name, client.id))
        client.disconnected_at, client.size, client.suspended = None, size, False


def activate(registry: Registry, client: Client) -> None:
    """The client has attached, typed or resized, so the windows that it views take its size."""
    client.session.used_at = time.time()
    if client.read_only or 0 < client.active_at == registry.last_activity:
        return
    with registry.changing(client.session):
        registry.last_activity += 1
        client.active_at = registry.last_activity
        if not client.session.shares_focus:
            client.session.visit(client.window, client.pane)


def focus(
    registry: Registry, client: Client | None, pane: Pane, window: WindowLink | None = None
) -> None:
    """Move a client, to another session if need be. With none, move where the next one starts.

    `window` says through which of its links, if the pane's window has several.
    """
    window = window or registry.window_seen_from(client.session if client else None, pane)
    session, before = window.session, client.session if client else window.session
    with registry.changing(before, session):
        if client is None or not client.read_only:
            if window.zoomed is not pane and (client is None or client.pane is window.zoomed):
                window.zoomed = None
            session.visit(window, pane)
        if client and client in before.all_clients:
            registry.move_client(client, window)
            client.pane = pane
            client.focus_history.visit(pane)


def select(registry: Registry, window: WindowLink, pane: Pane, keep_zoom: bool = False) -> None:
    """Give a pane its window's focus, for every client, without making the window current."""
    with registry.changing(window.session):
        if window.zoomed:
            window.zoomed = pane if keep_zoom or window.zoomed is pane else None
        window.shared_history.visit(pane)
        for session in (link.session for link in window.links):
            session.focus_history.put_after(pane, session.focus_history.latest(window.__contains__))
        for client in window.viewers:
            client.pane = pane
            client.focus_history.visit(pane)


def show(registry: Registry, window: WindowLink) -> None:
    """Make a window its session's current one, for every client."""
    with registry.changing(window.session):
        window.session.visit(window)
        window.clear_alerts()
        for client in window.session.all_clients:
            client.window, client.pane = window, window.focus
            client.focus_history.visit(client.pane)


def resize(registry: Registry, client: Client, size: Size) -> None:
    with registry.changing(client.session):
        client.size = size
        registry.events.announce(ClientResized(client.session.name, client.id))
        activate(registry, client)


def suspend(registry: Registry, client: Client, suspended: bool) -> None:
    with registry.changing(client.session):
        client.suspended = suspended


def describe_terminal(registry: Registry, client: Client, appearance: Appearance) -> None:
    with registry.changing(client.session):
        client.appearance = appearance

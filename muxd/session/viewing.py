"""The model's operations on clients: coming and going, moving about, and their terminals."""

import time

from muxd.pane.pane import Pane
from muxd.screen.screen import Appearance
from muxd.session.events import ClientAttached, ClientDetached, ClientSwitched, Farewell
from muxd.session.model import Client, Size
from muxd.session.registry import Registry
from muxproto.text import printable

# So many clients may wait without a connection. One more, and the oldest is forgotten.
MAX_DISCONNECTED = 64


def join(registry: Registry, client: Client) -> None:
    """Add a new client to the session of the window that it was made with."""
    with registry.changing(client.session):
        client.session.all_clients.append(client)
        client.focus_history.visit(client.pane)
        registry.events.announce(ClientAttached(client.session.name, client.id))


def detach(registry: Registry, client: Client, detail: str = "") -> None:
    message = f"detached from {printable(client.session.name)}{detail}"
    registry.dismiss(client, Farewell("detached", message, 0))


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
    if client.read_only or 0 < client.active_at == registry.last_activity:
        return
    with registry.changing(client.session):
        registry.last_activity += 1
        client.active_at = registry.last_activity
        client.session.focus_history.visit(client.pane)


def focus(registry: Registry, client: Client | None, pane: Pane) -> None:
    """Move a client, to another session if need be. With none, move where the next one starts."""
    window = registry.windows[pane]
    session, before = window.session, client.session if client else window.session
    with registry.changing(before, session):
        if client is None or not client.read_only:
            if window.zoomed is not pane and (client is None or client.pane is window.zoomed):
                window.zoomed = None
            session.focus_history.visit(pane)
        if client and client in before.all_clients:
            client.window, client.pane = window, pane
            client.focus_history.visit(pane)
            if before is not session:
                before.all_clients.remove(client)
                session.all_clients.append(client)
                registry.events.announce(ClientSwitched(session.name, client.id))


def resize(registry: Registry, client: Client, size: Size) -> None:
    with registry.changing(client.session):
        client.size = size
        activate(registry, client)


def suspend(registry: Registry, client: Client, suspended: bool) -> None:
    with registry.changing(client.session):
        client.suspended = suspended


def describe_terminal(registry: Registry, client: Client, appearance: Appearance) -> None:
    with registry.changing(client.session):
        client.appearance = appearance

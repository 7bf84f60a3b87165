"""The model's operations on clients: coming and going, moving about, and their terminals."""

import time

from muxd.model.events import ClientAttached, ClientChanged, ClientDetached, ClientResized, Farewell
from muxd.model.grants import OWNER, READ_ONLY, Grant
from muxd.model.nesting import check_nesting, nested_clients
from muxd.model.objects import Client, Session, Size, WindowLink
from muxd.model.registry import Registry
from muxd.model.targets import check_scope
from muxd.operations import creating
from muxd.pane.pane import Pane
from muxd.screen.answers import Appearance
from muxproto.commands.rights import RIGHTS
from muxproto.text import printable

# So many clients may wait without a connection. One more, and the oldest is forgotten.
MAX_DISCONNECTED = 64


def join(registry: Registry, client: Client) -> None:
    """Add a new client to the session of the window that it was made with."""
    with registry.changing(client.session):
        client.session.all_clients.append(client)
        registry.clients_by_id[client.id] = client
        client.created = int(time.time())
        client.focus_history.visit(client.pane)
        if client.only_watches:
            return
        if client.may_type and not client.grant.is_scoped:
            registry.keys.note()
        client.session.used_at = time.time()
        client.session.attached_at = client.created
        client.has_sidebar = client.session.had_sidebar
        registry.events.announce(ClientAttached(client.session.name, client.id))


def take_over_popup(registry: Registry, client: Client) -> None:
    """A new client gets the popup of one that has no connection, by preference in its session."""
    absent = [each for each in registry.popups.values() if not each.is_connected]
    if absent and client.grant == OWNER:
        owner = max(absent, key=lambda each: (each.session is client.session, each.disconnected_at))
        with registry.changing(owner.session):
            popup = owner.popup
            owner.popup = None
            assert popup
            creating.open_popup(registry, client, popup)


def detach(
    registry: Registry,
    client: Client,
    detail: str = "",
    hang_up: bool = False,
    then: tuple[bytes, ...] = (),
) -> None:
    """The client may be asked to `hang_up` its parent, or to become the program `then`."""
    name = printable(client.session.name)
    message = (
        f"detached (from session {name})" if registry.option("tmux") else f"detached from {name}"
    )
    message += detail
    registry.dismiss(client, Farewell("detached", "" if then else message, 0, "", hang_up, then))


def detach_others(
    registry: Registry, session: Session, but: Client | None = None, hang_up: bool = False
) -> None:
    with registry.changing():
        for client in session.all_clients.copy():
            if client is not but:
                detach(registry, client, " by another client", hang_up)


def detach_nested(registry: Registry) -> None:
    for client in nested_clients(registry):
        detach(registry, client, ", since its terminal is now inside that session")


def disconnect(registry: Registry, client: Client) -> None:
    """The client has lost its connection. It keeps its place, and otherwise counts for nothing."""
    if client.only_watches:  # it has no place to keep, and must not crowd out those that have
        registry.dismiss(client, None)
        return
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
        if not (client.is_connected or client.only_watches):
            registry.events.announce(ClientAttached(client.session.name, client.id))
        client.disconnected_at = None
        client.size = size
        client.suspended = False


def activate(registry: Registry, client: Client) -> None:
    """The client has attached, typed or resized, so the windows that it views take its size."""
    if client.only_watches:
        return
    client.session.used_at = time.time()
    if not client.may_type or 0 < client.active_at == registry.last_activity:
        return
    with registry.changing(client.session):
        if client.active_at and client is not client.session.active_client():
            registry.events.announce(ClientChanged(client.id, "active"))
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
    session = window.session
    before = client.session if client else window.session
    with registry.changing(before, session):
        if client is None or client.may_type:
            is_in_zoom = client is None or window.zoomed_for(client.pane) is not None
            if is_in_zoom and not window.zoomed_for(pane):
                window.zoomed = None
            session.visit(window, pane)
        if client and client in before.all_clients:
            registry.move_client(client, window)
            client.pane = pane
            client.focus_history.visit(pane)


def move_to(registry: Registry, client: Client | None, pane: Pane, session: Session | None) -> None:
    """Like `focus`, but it refuses a session that the client may not show."""
    window = registry.window_seen_from(session, pane)
    if client and window.session is not client.session:
        check_scope(client.grant, window.session.name, pane.id)
        check_nesting(registry, client.terminal_id, window.session)
    focus(registry, client, pane, window)


def select(registry: Registry, window: WindowLink, pane: Pane, keep_zoom: bool = False) -> None:
    """Give a pane its window's focus, for every client, without making the window current."""
    with registry.changing(window.session):
        if window.zoomed and not window.zoomed_for(pane):
            window.zoomed = pane if keep_zoom else None
        window.bring_forward(pane)
        window.shared_history.visit(pane)
        for session in (link.session for link in window.links):
            session.focus_history.put_after(pane, session.focus_history.latest(window.__contains__))
        for client in (each for each in window.viewers if not each.has_own_pane):
            client.pane = pane
            client.focus_history.visit(pane)


def show(registry: Registry, window: WindowLink) -> None:
    """Make a window its session's current one, for every client."""
    with registry.changing(window.session):
        window.session.visit(window)
        window.clear_alerts()
        for client in window.session.all_clients:
            client.window = window
            client.pane = client.focus_in(window) if client.has_own_pane else window.focus
            client.focus_history.visit(client.pane)


def resize(registry: Registry, client: Client, size: Size) -> None:
    with registry.changing(client.session):
        if client.only_watches:
            return
        client.size = size
        registry.events.announce(ClientResized(client.session.name, client.id))
        if not client.takes_rows:  # a phone is turned, and a window dragged, with no wish to type
            activate(registry, client)


def suspend(registry: Registry, client: Client, suspended: bool) -> None:
    with registry.changing(client.session):
        client.suspended = suspended
        if not (suspended or client.only_watches):
            client.session.used_at = time.time()


def describe_terminal(registry: Registry, client: Client, appearance: Appearance) -> None:
    with registry.changing(client.session):
        is_new = appearance.theme not in ("", client.appearance and client.appearance.theme)
        if is_new and not client.only_watches:
            registry.events.announce(ClientChanged(client.id, f"{appearance.theme}-theme"))
        client.appearance = appearance


def report_focus(registry: Registry, client: Client, has_focus: bool) -> None:
    """The client's terminal has gained or lost the focus."""
    with registry.changing(client.session):
        client.has_focus = has_focus
        registry.events.announce(ClientChanged(client.id, "focus-in" if has_focus else "focus-out"))


def select_own(registry: Registry, client: Client, pane: Pane) -> None:
    """For a client that `has_own_pane`, and a pane of its window."""
    with registry.changing(client.session):
        client.window.bring_forward(pane)
        client.pane = pane
        client.focus_history.visit(pane)


def size_window(registry: Registry, client: Client, window: WindowLink, size: Size | None) -> None:
    """Say how large a control client shows one window. With None, it is as large as the client."""
    with registry.changing(client.session, window.session):
        sizes = client.window_sizes | {window.id: size}
        is_listed = registry.window_by_id
        client.window_sizes = {id: each for id, each in sizes.items() if each and is_listed(id)}


def set_read_only(registry: Registry, client: Client, is_read_only: bool) -> None:
    with registry.changing(client.session):
        scope = Grant(RIGHTS, client.grant.sessions)
        client.grant = (READ_ONLY if is_read_only else OWNER).narrowed(scope)


def set_flag(registry: Registry, client: Client, name: str, is_on: bool) -> None:
    """`name` is "ignores_size", "has_own_pane" or "outlives_session"."""
    with registry.changing(client.session):
        setattr(client, name, is_on)


def set_sidebar(registry: Registry, client: Client, is_open: bool) -> None:
    with registry.changing(client.session):
        client.has_sidebar = is_open
        if client.may_type:
            client.session.had_sidebar = is_open


def clear_alerts(registry: Registry, session: Session) -> None:
    with registry.changing(session):
        for window in session.windows:
            window.clear_alerts()


def forget_visit(registry: Registry, window: WindowLink, pane: Pane) -> None:
    """The pane is no longer the window's last one, to go back to."""
    with registry.changing(window.session):
        window.focus_history.forget(pane)

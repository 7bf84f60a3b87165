"""The rules that hold in every session. The registry applies them at the end of each change."""

from muxd.config import Config
from muxd.session.model import Client, Session, Size, Window

DEFAULT_SIZE = (80, 24)


def reconcile(session: Session, config: Config) -> None:
    """Give each client a pane, each window its size, and each pane the terminal's colours."""
    for client in session.all_clients:
        _keep_in_sight(client)
    for client in session.clients:
        client.window.activity = client.window.bell = False
    for window in session.windows:
        window.resize(size_for(window, session.active_client(window), config, session.is_simple))
    if (active := session.active_client()) and active.appearance:
        for pane in session.panes():
            pane.screen.look_like(active.appearance)


def has_status(config: Config, simple: bool) -> bool:
    """Whether a session shows a status line. A `simple` one has one window with one pane."""
    return {"on": True, "off": False}.get(config.status, not simple)


def area(terminal: Size, config: Config, simple: bool) -> Size:
    """What is left of a terminal for a window."""
    return terminal[0], max(terminal[1] - has_status(config, simple), 1)


def size_for(window: Window, viewer: Client | None, config: Config, simple: bool) -> Size:
    """The size that a window takes while this is the most active of the clients that view it."""
    if window.pinned or viewer is None or not all(viewer.size):
        return window.pinned or window.size
    return area(viewer.size, config, simple)


def _keep_in_sight(client: Client) -> None:
    """A client whose pane has gone falls back on the one that it had before."""
    session = client.session
    if client.pane not in client.window:
        if not client.window.members:
            back = client.focus_history.latest(session.__contains__)
            client.window = session.window_of(back) or session.current
        client.pane = client.focus_in(client.window)
        client.focus_history.visit(client.pane)

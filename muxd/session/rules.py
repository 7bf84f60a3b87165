"""The rules that hold in every session. The registry applies them at the end of each change."""

from muxd.session.model import Client, Session, Size, Window
from muxd.settings import Config, Options

DEFAULT_SIZE = (80, 24)


def reconcile(session: Session, config: Config) -> None:
    """Give each client a pane, each window its size, and each pane the terminal's colours."""
    for client in session.all_clients:
        _keep_in_sight(client, session)
    for client in session.clients:
        client.window.activity = client.window.bell = client.window.silence = False
    for window in session.windows:
        window.title_row = config.option("pane_border_status", *window.scopes)
        window.resize(size_for(window, session.active_client(window), config, session.is_simple))
    if (active := session.active_client()) and active.appearance:
        for pane in session.panes():
            pane.screen.look_like(active.appearance)
    for client in session.clients:
        if client.popup:
            client.popup.pane.resize(*client.popup.shape.inner(client.screen_size).size)
            if client.appearance:
                client.popup.pane.screen.look_like(client.appearance)


def has_status(config: Config, own: Options, simple: bool) -> bool:
    """Whether a session with these options shows a status line. A `simple` one has one pane."""
    return {"on": True, "off": False}.get(config.option("status", own), not simple)


def area(terminal: Size, config: Config, own: Options, simple: bool) -> Size:
    """What is left of a terminal for a window."""
    return terminal[0], max(terminal[1] - has_status(config, own, simple), 1)


def size_for(window: Window, viewer: Client | None, config: Config, simple: bool) -> Size:
    """The size that a window takes while this is the most active of the clients that view it."""
    if window.pinned or viewer is None or not all(viewer.size):
        return window.pinned or window.size
    return area(viewer.size, config, window.session.options, simple)


def _keep_in_sight(client: Client, session: Session) -> None:
    """A client whose pane or window has left falls back on the one that it had before."""
    if client.window not in session.windows:
        back = client.focus_history.latest(session.__contains__)
        client.window = session.window_of(back) or session.current
    if client.pane not in client.window:
        client.pane = client.focus_in(client.window)
        client.focus_history.visit(client.pane)

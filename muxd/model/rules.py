"""The rules that hold in every session. The registry applies them at the end of each change."""

from functools import partial

from muxd.formats.styles import style_words
from muxd.model.objects import Client, Session, Size, WindowLink, most_active
from muxd.pane.pane import Pane
from muxd.settings import Config, Options

DEFAULT_SIZE = (80, 24)


def reconcile(sessions: list[Session], config: Config) -> None:
    """Give each client a pane, each window its size, and each pane the terminal's colours."""
    for session in sessions:
        session.shares_focus = config.option("shared_focus", session.options)
        for client in session.all_clients:
            _keep_in_sight(client, session)
        for client in session.clients:
            client.window.clear_alerts()
    for session in sessions:
        _fit_panes(session, config)


def _fit_panes(session: Session, config: Config) -> None:
    for window in session.windows:
        title_row = config.option("pane_border_status", *window.scopes)
        scrollbar_of = partial(_scrollbar_columns, config, window)
        window.resize(_size_now(window, config), title_row, config.option("tmux"), scrollbar_of)
    if (active := session.active_client()) and active.appearance:
        for pane in session.panes():
            pane.screen.look_like(active.appearance)
    for client in session.clients:
        if client.popup:
            client.popup.pane.resize(*client.popup.shape.inner(client.screen_size).size)
            if client.appearance:
                client.popup.pane.screen.look_like(client.appearance)


def _scrollbar_columns(config: Config, window: WindowLink, pane: Pane) -> int:
    """Negative for the left side. A program on the alternate screen has no history to scroll."""
    when = config.option("pane_scrollbars", *window.scopes)
    if when == "off" or not (pane.is_covered or (when == "on" and not pane.is_on_alternate)):
        return 0
    columns = sum(
        scrollbar_widths(config.option("pane_scrollbars_style", pane.options, *window.scopes))
    )
    is_left = config.option("pane_scrollbars_position", *window.scopes) == "left"
    return -columns if is_left else columns


def scrollbar_widths(style: str) -> tuple[int, int]:
    """The columns of a scrollbar, and of the gap between it and its pane."""
    given = {name: int(value[:4]) for name, value in style_words(style) if value.isdecimal()}
    return max(given.get("width", 1), 1), given.get("pad", 0)


def _size_now(window: WindowLink, config: Config) -> Size:
    """Where the focus is shared, a window that is out of view follows its sessions' clients."""
    sessions = [link.session for link in window.links if link.session.shares_focus]
    clients = window.viewers or [client for session in sessions for client in session.clients]
    sized = [each for each in clients if each.may_type and (all(each.size) or not each.is_control)]
    sized = [each for each in sized if not each.ignores_size] or sized
    rule = config.option("window_size", *window.scopes)
    if rule == "manual" or (active := most_active(sized)) is None:
        return window.pinned or window.size
    counted = [active] if rule == "latest" else sized
    sizes = (size_for(window, each, config, each.session.is_simple) for each in counted)
    cols, rows = zip(*sizes, strict=True)
    return (min(cols), min(rows)) if rule == "smallest" else (max(cols), max(rows))


def status_rows(config: Config, own: Options, simple: bool) -> int:
    """The status line's height in a session with these options. A `simple` one has one pane."""
    is_shown = {"on": True, "off": False}.get(config.option("status", own), not simple)
    return int(config.option("status_rows", own)) if is_shown else 0


def area(terminal: Size, config: Config, own: Options, simple: bool) -> Size:
    """What is left of a terminal for a window."""
    return terminal[0], max(terminal[1] - status_rows(config, own, simple), 1)


def size_for(window: WindowLink, viewer: Client | None, config: Config, simple: bool) -> Size:
    """The size that a window takes while this is the most active of the clients that view it."""
    if window.pinned or viewer is None or not all(viewer.size):
        return window.pinned or window.size
    if viewer.is_control:
        return viewer.size
    return area(viewer.size, config, viewer.session.options, simple)


def _keep_in_sight(client: Client, session: Session) -> None:
    """A client whose pane or window has left falls back on the one that it had before."""
    if session.shares_focus and session.windows:
        client.window = session.current
        client.pane = session.current.focus
        client.focus_history.visit(client.pane)
    if client.window not in session.windows:
        back = client.focus_history.latest(session.__contains__)
        client.window = session.window_of(back) or session.current
    if client.pane not in client.window:
        client.pane = client.focus_in(client.window)
        client.focus_history.visit(client.pane)


def refuge(session: Session, others: list[Session], config: Config) -> Session | None:
    """Where the clients of a session go when it ends. `others` are in the order of their names."""
    rule = config.option("detach_on_destroy", session.options)
    others = [each for each in others if rule != "no-detached" or not each.clients]
    if rule == "on" or not others:
        return None
    earlier = sum(each.name < session.name for each in others)
    by_name = {"previous": others[earlier - 1], "next": others[earlier % len(others)]}
    return by_name.get(rule) or max(others, key=lambda each: each.used_at)

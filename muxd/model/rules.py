"""The rules that hold in every session. The registry applies them at the end of each change."""

from muxd.formats.styles import style_words
from muxd.model import cells, layout
from muxd.model.layout import Rect
from muxd.model.objects import Client, Session, Size, WindowLink, most_active
from muxd.pane.pane import Pane
from muxd.settings import Config, Options
from muxproto.commands.rights import INSPECT

DEFAULT_SIZE = (80, 24)
# The sidebar takes a third at most. So this leaves 40 columns, and gives it enough for a name.
LEAST_FOR_A_SIDEBAR = 60


def reconcile(sessions: list[Session], config: Config) -> None:
    """Give each client a pane, each window its size, and each pane the terminal's look."""
    for session in sessions:
        session.shares_focus = config.option("shared_focus", session.options)
        for client in session.all_clients:
            _keep_in_sight(client, session)
        for client in session.clients:
            client.window.clear_alerts()
    for session in sessions:
        _fit_panes(session, config)
        for client in session.all_clients:
            if client.only_watches:  # it is shown the whole window, however small its screen is
                cols, rows = client.window.size
                client.size = cols, rows + status_rows(config, session.options, session.is_simple)


def _fit_panes(session: Session, config: Config) -> None:
    for window in session.windows:
        _resize(window, _size_now(window, config), config)
    if (active := session.active_client()) and active.sets_size and active.appearance:
        for pane in session.panes():
            pane.look_like(active.appearance)
    for client in session.clients:
        if client.popup:
            client.popup.pane.resize(*client.popup.floating.inner(client.screen_size).size)
            if client.appearance:
                client.popup.pane.look_like(client.appearance)


def _resize(window: WindowLink, size: Size, config: Config) -> None:
    """The panes keep their proportions. In tmux, they take turns to gain or lose a cell."""
    as_in_tmux = config.option("tmux")
    if as_in_tmux and size != window.size:
        window.tree = cells.resized(window.tree, window.size, size)
    window.size = size
    window.title_row = _title_row(window, config)
    tree = window.tree
    slots, window.dividers = layout.arrange(tree, size)
    for leaf, slot in slots.items():
        if slot.rows == 1 and window.has_title_row(slot, size[1]):
            tree = cells.with_length(tree, size, leaf, cells.DOWN, 2)
            slots, window.dividers = layout.arrange(tree, size)
    if as_in_tmux:  # otherwise the room for a title is only lent, and the proportions stay
        window.tree = tree

    def beside_scrollbar(rect: Rect, pane: Pane) -> Rect:
        bar = _scrollbar_columns(config, window, pane)
        kept = max(rect.cols - abs(bar), 1)
        return rect._replace(x=rect.x + rect.cols - kept if bar < 0 else rect.x, cols=kept)

    tiled = {window.members[leaf]: slot for leaf, slot in slots.items()}
    framed = {pane: floating.inner(size) for pane, floating in window.floats.items()}
    window.slots = tiled | framed
    inside = {pane: window.below_title(slot) for pane, slot in tiled.items()} | framed
    window.rects = {pane: beside_scrollbar(rect, pane) for pane, rect in inside.items()}
    if window.zoomed:
        window.zoomed_rect = beside_scrollbar(window.below_title(Rect(0, 0, *size)), window.zoomed)
    for pane in window.rects:
        pane.resize(*window.rect_of(pane).size, as_in_tmux)


def _title_row(window: WindowLink, config: Config) -> str:
    """Like a window's size, `auto` waits for a terminal, so that a script's panes keep theirs."""
    chosen: str = config.option("pane_border_status", *window.scopes)
    if chosen != "auto":
        return chosen
    is_seen = any(each.sets_size and not each.is_control for each in window.viewers)
    return "top" if window.is_split and (is_seen or window.title_row == "top") else "off"


def _scrollbar_columns(config: Config, window: WindowLink, pane: Pane) -> int:
    """Negative for the left side. A program on the alternate screen has no history to scroll."""
    when = config.option("pane_scrollbars", *window.scopes)
    if when == "off" or not (pane.is_browsed or (when == "on" and not pane.is_on_alternate)):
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
    rule = config.option("window_size", *window.scopes)
    clients = window.viewers
    if not (config.option("aggressive_resize", *window.scopes) or (clients and rule == "latest")):
        clients += (client for session in sessions for client in session.clients)
    sized = [each for each in clients if each.sets_size and _tells_size(each, window)]
    sized = [each for each in sized if not each.ignores_size] or sized
    if rule == "manual" or (active := most_active(sized)) is None:
        return window.pinned or window.size
    counted = [active] if rule == "latest" else sized
    sizes = (size_for(window, each, config, each.session.is_simple) for each in counted)
    cols, rows = map(min if rule == "smallest" else max, zip(*sizes, strict=True))
    if window.pinned:
        return cols, rows
    # A control client cannot show a part of a window, so no window is larger than it has said.
    for client in sized:
        if own := client.window_sizes.get(window.id):
            cols, rows = min(cols, own[0]), min(rows, own[1])
    return cols, rows


def _tells_size(client: Client, window: WindowLink) -> bool:
    return all(client.size) or not client.is_control or window.id in client.window_sizes


def status_rows(config: Config, own: Options, simple: bool) -> int:
    """The status line's height in a session with these options. A `simple` one has one pane."""
    is_shown = {"on": True, "off": False}.get(config.option("status", own), not simple)
    return int(config.option("status_rows", own)) if is_shown else 0


def area(terminal: Size, config: Config, own: Options, simple: bool) -> Size:
    """What is left of a terminal for a window."""
    return terminal[0], max(terminal[1] - status_rows(config, own, simple), 1)


def sidebar_columns(client: Client, config: Config) -> int:
    """0 while it is closed, or the terminal is too narrow. It shows every session."""
    own, cols = client.session.options, client.size[0]
    is_open = config.option("sidebar", own) if client.has_sidebar is None else client.has_sidebar
    if not is_open or cols < LEAST_FOR_A_SIDEBAR or INSPECT not in client.grant.rights:
        return 0
    return min(int(config.option("sidebar_width", own)), cols // 3)


def room_in(client: Client, config: Config, simple: bool) -> Size:
    """What the status line and the sidebar leave of a client's terminal."""
    cols, rows = area(client.size, config, client.session.options, simple)
    return cols - sidebar_columns(client, config), rows


def size_for(window: WindowLink, viewer: Client | None, config: Config, simple: bool) -> Size:
    """The size that a window takes while this is the most active of the clients that view it."""
    if viewer and window.id in viewer.window_sizes and not window.pinned:
        return viewer.window_sizes[window.id]
    if window.pinned or viewer is None or not all(viewer.size):
        return window.pinned or window.size
    if viewer.is_control:
        return viewer.size
    return room_in(viewer, config, simple)


def _keep_in_sight(client: Client, session: Session) -> None:
    """A client whose pane or window has left falls back on the one that it had before."""
    if client.only_watches and session.windows:
        client.window = session.current
        client.pane = session.current.focus
    elif session.shares_focus and session.windows:
        client.window = session.current
        client.pane = client.focus_in(session.current)
        client.focus_history.visit(client.pane)
    if client.window not in session.windows:
        back = client.focus_history.latest(session.__contains__)
        client.window = session.window_of(back) or session.current
    if not client.window.shows(client.pane):
        client.pane = client.focus_in(client.window)
        client.focus_history.visit(client.pane)


def refuge(session: Session, others: list[Session], rule: str) -> Session | None:
    """Where a session's clients go when it ends, by a `rule` of `detach_on_destroy`.

    `others` are in the order of their names.
    """
    others = [each for each in others if rule != "no-detached" or not each.clients]
    if rule == "on" or not others:
        return None
    earlier = sum(each.name < session.name for each in others)
    by_name = {"previous": others[earlier - 1], "next": others[earlier % len(others)]}
    return by_name.get(rule) or max(others, key=lambda each: each.used_at)

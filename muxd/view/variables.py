"""The variables of formats, under tmux's names. Each is worked out only when a format asks."""

import getpass
import operator
import os
import shlex
import time
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple

from muxd.formats.escaping import escaped
from muxd.formats.styles import color_name, restyled
from muxd.model import layout_strings
from muxd.model.alerts import most_urgent
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.rules import room_in
from muxd.pane.pane import Pane
from muxd.pane.program import known
from muxd.screen.style import PLAIN, Style, with_colors_of
from muxd.settings import ROOT_TABLE
from muxd.view.attention import summary, waiting_elsewhere
from muxd.view.client_variables import OF_THE_CLIENT
from muxd.view.format_context import FormatContext, World
from muxd.view.log_variables import OF_THE_LOG
from muxd.view.scene import Covers, Scene
from muxd.view.terminal_kinds import features_of
from muxd.view.terminal_variables import OF_THE_TERMINAL
from muxd.view.web_variables import OF_THE_PAGE
from muxproto import TMUX_VERSION, __version__
from muxproto.commands.table import formats

_OF_COPY_MODE = """
    copy_cursor_hyperlink copy_cursor_line copy_cursor_word copy_cursor_x copy_cursor_y
    copy_position_limit rectangle_toggle scroll_position search_count search_count_partial
    search_match search_present search_timed_out selection_active selection_end_x selection_end_y
    selection_present selection_start_x selection_start_y top_line_time
"""


class Changes(Enum):
    """How a variable can change, which says how to find out that it has."""

    WITH_THE_MODEL = "the model announces it"
    AT_ANY_TIME = "it has to be read again, which is quick"
    WITH_A_PROCESS = "it has to be read again, from the system"


class Getter(NamedTuple):
    """How to work one variable out. `needs` is "world", "place" or "client"."""

    needs: str
    changes: Changes
    get: Callable[[Any], object]


def _unix_time(monotonic: float, otherwise: int) -> int:
    return int(time.time() - time.monotonic() + monotonic) if monotonic else otherwise


def _last_output(panes: Iterable[Pane], session: Session) -> int:
    return _unix_time(max(pane.output.printed_at for pane in panes), session.created)


def _dead_status(pane: Pane) -> int | str:
    status = known(pane.program.status) if pane.has_ended else None
    return "" if status is None else status


def _own_colors(place: FormatContext) -> Style:
    is_active = place.pane is place.focus_in(place.window)
    names = ("window_style", "window_active_style")[: 1 + is_active]
    usual, *active = (restyled(PLAIN, place.option(name)) for name in names)
    return with_colors_of(active[0], usual) if active else usual


def _is_marked(place: FormatContext) -> bool:
    return place.window is place.world.registry.marked_window()


def _alerts(window: WindowLink) -> str:
    raised = (("#", window.activity), ("!", window.bell), ("~", window.silence))
    return "".join(flag for flag, is_raised in raised if is_raised)


def _flags(place: FormatContext) -> str:
    window = place.window
    others = (
        ("*", window is place.current_window),
        ("-", window is place.last_window),
        ("M", _is_marked(place)),
        ("Z", window.zoomed),
    )
    return _alerts(window) + "".join(flag for flag, is_raised in others if is_raised)


def _pane_flags(place: FormatContext) -> str:
    window, pane = place.window, place.pane
    flags = (
        ("*", pane is place.focus_in(window)),
        ("-", pane is _last_pane(place)),
        ("Z", pane is window.zoomed),
        ("F", pane in window.floats),
    )
    return "".join(flag for flag, is_raised in flags if is_raised)


def _depth(place: FormatContext) -> int:
    """0 for the top floating pane. As in tmux, a number is skipped before the tiled ones."""
    floats = list(reversed(place.window.floats))
    return floats.index(place.pane) if place.pane in floats else len(floats) + 1


def _names(clients: list[Client]) -> str:
    return ",".join(client.name for client in clients)


def _last_pane(place: FormatContext) -> Pane | None:
    own = None if place.session.shares_focus else place.client
    focus, history = place.focus_in(place.window), (own or place.window).focus_history
    return history.latest(lambda pane: pane in place.window and pane is not focus)


def _covers(place: FormatContext) -> Covers:
    """The client's modes. With no client, those of anyone in the session who has one open here."""
    world = place.world
    clients = [place.client] if place.client else place.session.clients
    scenes = (world.scenes[each.id] for each in clients if each.id in world.scenes)
    return next((each.covers for each in scenes if place.pane in each.covers), world.covers)


def _of_mode(name: str) -> Callable[[FormatContext], object]:
    return lambda place: mode.fact(name) if (mode := _covers(place).get(place.pane)) else ""


def _scene(place: FormatContext) -> Scene | None:
    return place.world.scenes.get(place.client.id) if place.client else None


def _terminal_features(place: FormatContext) -> str:
    if not (place.client and (scene := _scene(place)) and scene.colors):
        return ""
    return ",".join(features_of(place.client, scene.colors, place.world.registry.config))


def _window_offset(axis: int) -> Callable[[FormatContext], object]:
    return lambda p: scene.viewport[axis] if _is_bigger(p) and (scene := _scene(p)) else ""


def _last_search(place: FormatContext) -> str:
    covers = scene.covers if (scene := _scene(place)) else _covers(place)
    return covers.searches.get(place.pane, ("", ""))[0]


def _key_table(place: FormatContext) -> str:
    scene = _scene(place)
    chosen = scene and (scene.awaited_table or scene.repeating)
    return str(chosen or place.option("key_table"))


def _last_session(place: FormatContext) -> str:
    last = place.client and place.world.registry.session_by_id(place.client.last_session)
    return last.name if last else ""


def _of_group(
    get: Callable[[list[Session], list[Client]], object],
) -> Callable[[FormatContext], object]:
    def of(place: FormatContext) -> object:
        group = place.world.registry.group_of(place.session)
        return get(group, [client for each in group for client in each.clients]) if group else ""

    return of


def _linked_sessions(window: WindowLink) -> int:
    """A group counts as one."""
    return len({link.session.group or link.session for link in window.links})


def _showing(window: WindowLink) -> list[str]:
    return [link.session.name for link in window.links if link is link.session.current]


def _stack(session: Session) -> list[WindowLink]:
    return session.visited[::-1] or [session.current]


def _layout(window: WindowLink, as_shown: bool = False) -> str:
    tree = window.zoomed.number if as_shown and window.zoomed else window.tree
    return layout_strings.written(tree, window.size)


def _is_bigger(place: FormatContext) -> object:
    if not (client := place.client) or not all(client.size):
        return ""
    session, config = client.session, place.world.registry.config
    room = client.size if client.is_control else room_in(client, config, session.is_simple)
    return any(map(operator.gt, place.window.size, room))


def _start_command(place: FormatContext) -> str:
    """As tmux prints it: without the shell that a line was given to, and in its own quotes."""
    words = list(map(os.fsdecode, place.pane.origin.argv))
    words = words or list(filter(None, [place.option("default_command")]))
    return " ".join(map(escaped, words[2:] if len(words) == 3 and words[1] == "-c" else words))


_SERVER: dict[str, Callable[[World], object]] = {
    "buffer_mode_format": lambda _: formats.BUFFER_ROW,
    "client_mode_format": lambda _: formats.CLIENT_ROW,
    "tree_mode_format": lambda _: formats.TREE_ROW,
    "host": lambda _: os.uname().nodename,
    "host_short": lambda _: os.uname().nodename.partition(".")[0],
    "next_session_id": lambda world: f"${world.registry.next_session}",
    "pane_marked_set": lambda world: bool(world.registry.marked),
    "pid": lambda _: os.getpid(),
    "server_sessions": lambda world: len(world.registry.sessions),
    "sixel_support": lambda _: True,
    "socket_path": lambda world: world.info.socket,
    "start_time": lambda world: int(world.info.started),
    "uid": lambda _: os.getuid(),
    "user": lambda _: getpass.getuser(),
    "version": lambda _: __version__,
    "web_url": lambda world: world.web_url,
}
_OF_THE_MODEL: dict[str, Callable[[FormatContext], object]] = {
    "session_active": lambda p: bool(p.client and p.client.session is p.session),
    "session_activity_flag": lambda p: any(each.activity for each in p.session.windows),
    "session_alert": lambda p: "".join(
        sorted(set("".join(map(_alerts, p.session.windows))), key="#!~".index)
    ),
    "session_alerts": lambda p: ",".join(
        f"{each.index}{_alerts(each)}" for each in p.session.windows if _alerts(each)
    ),
    "session_attached": lambda p: len(p.session.clients),
    "session_attached_list": lambda p: _names(p.session.clients),
    "session_bell_flag": lambda p: any(each.bell for each in p.session.windows),
    "session_created": lambda p: p.session.created,
    "session_group": lambda p: p.session.group,
    "session_group_attached": _of_group(lambda _, clients: len(clients)),
    "session_group_attached_list": _of_group(lambda _, clients: _names(clients)),
    "session_group_list": _of_group(lambda group, _: ",".join(each.name for each in group)),
    "session_group_many_attached": _of_group(lambda _, clients: len(clients) > 1),
    "session_group_size": _of_group(lambda group, _: len(group)),
    "session_grouped": lambda p: bool(p.session.group),
    "session_last_attached": lambda p: p.session.attached_at,
    "session_stack": lambda p: ",".join(str(each.index) for each in _stack(p.session)),
    "session_id": lambda p: p.session.id,
    "session_many_attached": lambda p: len(p.session.clients) > 1,
    "session_marked": lambda p: p.world.registry.marked_window() in p.session.windows,
    "session_name": lambda p: p.session.name,
    "session_path": lambda p: p.session.directory,
    "session_silence_flag": lambda p: any(each.silence for each in p.session.windows),
    "session_windows": lambda p: len(p.session.windows),
    "active_window_index": lambda p: p.current_window.index,
    "last_window_index": lambda p: p.session.windows[-1].index,
    "window_active": lambda p: p.window is p.current_window,
    "window_active_clients": lambda p: len(p.window.viewers),
    "window_active_clients_list": lambda p: _names(p.window.viewers),
    "window_active_sessions": lambda p: len(_showing(p.window)),
    "window_active_sessions_list": lambda p: ",".join(_showing(p.window)),
    "window_bigger": _is_bigger,
    "window_layout": lambda p: _layout(p.window),
    "window_linked": lambda p: p.window.is_linked,
    "window_linked_sessions": lambda p: _linked_sessions(p.window),
    "window_linked_sessions_list": lambda p: ",".join(link.session.name for link in p.window.links),
    "window_stack_index": lambda p: (
        [*_stack(p.session), p.window].index(p.window) % len(_stack(p.session))
    ),
    "window_visible_layout": lambda p: _layout(p.window, as_shown=True),
    "window_activity_flag": lambda p: p.window.activity,
    "window_bell_flag": lambda p: p.window.bell,
    "window_cell_height": lambda p: p.pane.screen.cell[1],
    "window_cell_width": lambda p: p.pane.screen.cell[0],
    "window_end_flag": lambda p: p.window is p.session.windows[-1],
    "window_flags": _flags,
    "window_height": lambda p: p.window.size[1],
    "window_id": lambda p: p.window.id,
    "window_index": lambda p: p.window.index,
    "window_last_flag": lambda p: p.window is p.last_window,
    "window_marked_flag": _is_marked,
    "window_panes": lambda p: len(p.window.members),
    "window_raw_flags": _flags,
    "window_silence_flag": lambda p: p.window.silence,
    "window_start_flag": lambda p: p.window is p.session.windows[0],
    "window_width": lambda p: p.window.size[0],
    "window_zoomed_flag": lambda p: p.window.zoomed is not None,
    "pane_active": lambda p: p.pane is p.focus_in(p.window),
    "pane_at_bottom": lambda p: p.slot.y + p.slot.rows >= p.window.size[1],
    "pane_at_left": lambda p: p.rect.x == 0,
    "pane_at_right": lambda p: p.rect.x + p.rect.cols >= p.window.size[0],
    "pane_at_top": lambda p: p.slot.y == 0,
    "pane_bottom": lambda p: p.rect.y + p.rect.rows - 1,
    "pane_dead": lambda p: p.pane.has_ended,
    "pane_dead_status": lambda p: _dead_status(p.pane),
    "pane_dead_signal": lambda p: p.pane.program.signal or "",
    # A loop or a list says otherwise, by variables of its own with these names.
    "pane_format": lambda _: True,
    "session_format": lambda _: False,
    "window_format": lambda _: False,
    "pane_flags": _pane_flags,
    "pane_floating_flag": lambda p: p.pane in p.window.floats,
    "pane_hidden_flag": lambda p: not p.window.shows(p.pane),
    "pane_x": lambda p: p.rect.x,
    "pane_y": lambda p: p.rect.y,
    "pane_z": _depth,
    "pane_zoomed_flag": lambda p: p.pane is p.window.zoomed,
    "pane_height": lambda p: p.pane.size[1],
    "pane_id": lambda p: p.pane.id,
    "pane_index": lambda p: p.world.registry.pane_index(p.window, p.pane),
    "pane_input_off": lambda p: p.option("input_off"),
    "pane_dead_time": lambda p: _last_output([p.pane], p.session) if p.pane.has_ended else "",
    "pane_bg": lambda p: color_name(_own_colors(p).bg),
    "pane_fg": lambda p: color_name(_own_colors(p).fg),
    "pane_last": lambda p: p.pane is _last_pane(p),
    "pane_left": lambda p: p.rect.x,
    "pane_marked": lambda p: p.pane.id == p.world.registry.marked,
    "pane_pid": lambda p: p.pane.program.pid,
    "pane_right": lambda p: p.rect.x + p.rect.cols - 1,
    "pane_start_command": lambda p: shlex.join(map(os.fsdecode, p.pane.origin.argv)),
    "pane_start_path": lambda p: p.pane.origin.cwd,
    "pane_synchronized": lambda p: p.option("synchronize_panes"),
    "pane_top": lambda p: p.rect.y,
    "pane_tty": lambda p: p.pane.program.tty,
    "pane_width": lambda p: p.pane.size[0],
    "program_state": lambda p: p.pane.status.state,
    "program_since": lambda p: int(p.pane.status.since),
    "session_program_state": lambda p: most_urgent(p.session.panes()).status.state,
    "window_program_state": lambda p: most_urgent(p.window.panes).status.state,
    "attention": summary,
    "attention_elsewhere": waiting_elsewhere,
    "client_last_session": _last_session,
    "client_help_keys": lambda p: p.keys_for("palette"),
    "history_limit": lambda p: p.pane.screen.history_limit,
}
_OF_SCREENS: dict[str, Callable[[FormatContext], object]] = {
    "session_activity": lambda p: max(
        _last_output(p.session.panes(), p.session), int(p.session.used_at)
    ),
    "pane_pipe": lambda p: "pipe" in p.pane.uses,
    **{name: _of_mode(name) for name in _OF_COPY_MODE.split()},
    "window_activity": lambda p: _last_output(p.window.panes, p.session),
    "pane_in_mode": lambda p: _covers(p).depth(p.pane),
    "pane_mode": lambda p: mode.name if (mode := _covers(p).get(p.pane)) else "",
    "pane_search_string": _last_search,
    "pane_unseen_changes": lambda p: bool(_of_mode("pane_unseen_changes")(p)),
    "window_offset_x": _window_offset(0),
    "window_offset_y": _window_offset(1),
    "pane_path": lambda p: p.pane.screen.reported_directory,
    "pane_title": lambda p: p.pane.screen.title,
    "program_message": lambda p: p.pane.status.message,
    "program_progress": lambda p: "" if p.pane.status.progress is None else p.pane.status.progress,
    "session_program_message": lambda p: most_urgent(p.session.panes()).status.message,
    "window_program_message": lambda p: most_urgent(p.window.panes).status.message,
    **OF_THE_TERMINAL,
    **OF_THE_LOG,
    **OF_THE_PAGE,
    "client_termfeatures": _terminal_features,
    "client_written": lambda p: scene.written() if (scene := _scene(p)) else "",
    "client_key_table": _key_table,
    "client_prefix": lambda p: _key_table(p) != p.option("key_table"),
    "client_table_shown": lambda p: "" if _key_table(p) == ROOT_TABLE else _key_table(p).upper(),
}
_OF_PROCESSES: dict[str, Callable[[FormatContext], object]] = {
    "window_name": lambda p: p.window.label,
    "pane_current_command": lambda p: p.pane.command,
    "pane_current_path": lambda p: p.pane.directory.current(),
}
_TABLES: list[tuple[str, Changes, dict[str, Any]]] = [
    ("world", Changes.WITH_THE_MODEL, _SERVER),
    ("place", Changes.WITH_THE_MODEL, _OF_THE_MODEL),
    ("place", Changes.AT_ANY_TIME, _OF_SCREENS),
    ("place", Changes.WITH_A_PROCESS, _OF_PROCESSES),
    ("client", Changes.WITH_THE_MODEL, OF_THE_CLIENT),
]
VARIABLES = {
    name: Getter(needs, changes, get)
    for needs, changes, table in _TABLES
    for name, get in table.items()
}
# Where tmux's tools expect something else than muxd's own users do.
AS_IN_TMUX = {
    name: VARIABLES[name]._replace(get=get)
    for name, get in {
        "version": lambda _: TMUX_VERSION,
        "pane_dead_status": lambda p: "" if p.pane.program.signal else _dead_status(p.pane),
        "window_linked": lambda p: len(p.window.links) > 1,
        "pane_start_command": _start_command,
        "pane_title": lambda p: p.pane.screen.title or os.uname().nodename,
        "session_activity": lambda p: int(p.session.used_at),
    }.items()
}

"""The variables of formats that describe a pane's terminal: its cursor, modes and history."""

from collections.abc import Callable

from muxd.pane.pane import Pane
from muxd.view.format_context import FormatContext
from muxproto.commands.table.looks import CURSOR_SHAPES

Variable = Callable[[FormatContext], object]

_BYTES_A_CELL = 8  # for the estimates of the history's size
# What tmux gives for the saved cursor of a pane that has never been on the alternate screen.
_NEVER_SAVED = (1 << 32) - 1
_KEY_MODES = ("VT10x", "Ext 1", "Ext 2")


def _mode(number: int, ansi: bool = False) -> Variable:
    return lambda p: p.pane.screen.modes.is_set(number, ansi=ansi)


def _saved_cursor(axis: int) -> Variable:
    return lambda p: (p.pane.screen.cursor_on_primary or (_NEVER_SAVED, _NEVER_SAVED))[axis]


def _cursor_character(pane: Pane) -> str:
    x, y = pane.screen.cursor
    return pane.screen.visible_lines()[y].text(x, x + 1) or " "


def _cursor_style(pane: Pane) -> str:
    """The program's choice, as the option of that name would give it."""
    number = pane.screen.settings.get("shape")[2:3]
    return dict(enumerate(CURSOR_SHAPES)).get(int(number) if number.isdigit() else 0, "default")


def _cursor_colour(place: FormatContext) -> str:
    chosen = place.pane.screen.modes.to_mirror().cursor_color.removeprefix(b"\x1b]12;")
    return chosen.rstrip(b"\a\x1b\\").decode(errors="replace") or str(place.option("cursor_colour"))


def _all_bytes(pane: Pane) -> str:
    """The number and the bytes of rows, of cells, and of a kind of cell that only tmux has."""
    rows = pane.screen.primary_history + pane.size[1]
    cells = rows * pane.size[0]
    return f"{rows},{rows * _BYTES_A_CELL},{cells},{cells * _BYTES_A_CELL},0,0"


OF_THE_TERMINAL: dict[str, Variable] = {
    "alternate_on": lambda p: p.pane.screen.alternate,
    "alternate_saved_x": _saved_cursor(0),
    "alternate_saved_y": _saved_cursor(1),
    "bracket_paste_flag": lambda p: p.pane.screen.modes.brackets_pastes,
    "cursor_blinking": lambda p: "blinking" in _cursor_style(p.pane) or _mode(12)(p),
    "cursor_character": lambda p: _cursor_character(p.pane),
    "cursor_colour": _cursor_colour,
    "cursor_flag": lambda p: not p.pane.screen.cursor_hidden,
    "cursor_shape": lambda p: _cursor_style(p.pane).removeprefix("blinking-"),
    "cursor_very_visible": lambda _: False,  # no program can ask for that here
    "cursor_x": lambda p: p.pane.screen.cursor[0],
    "cursor_y": lambda p: p.pane.screen.cursor[1],
    "history_all_bytes": lambda p: _all_bytes(p.pane),
    "history_bytes": lambda p: p.pane.screen.primary_history * p.pane.size[0] * _BYTES_A_CELL,
    "history_size": lambda p: p.pane.screen.primary_history,
    "insert_flag": _mode(4, ansi=True),
    "keypad_cursor_flag": _mode(1),
    "keypad_flag": _mode(66),
    "mouse_all_flag": _mode(1003),
    "mouse_any_flag": lambda p: bool(p.pane.screen.modes.mouse.tracking),
    "mouse_button_flag": _mode(1002),
    "mouse_sgr_flag": _mode(1006),
    "mouse_standard_flag": _mode(1000),
    "mouse_utf8_flag": _mode(1005),
    "origin_flag": _mode(6),
    "pane_key_mode": lambda p: _KEY_MODES[p.pane.screen.modes.other_keys_level(p.pane.key_style)],
    "pane_tabs": lambda p: ",".join(map(str, p.pane.screen.tab_stops)),
    "scroll_region_lower": lambda p: p.pane.screen.margins[1],
    "scroll_region_upper": lambda p: p.pane.screen.margins[0],
    "wrap_flag": _mode(7),
}

"""The panel that says what each key of a table does, for a user who has paused before one."""

import re
from itertools import zip_longest
from typing import NamedTuple

from muxd.formats.inert import inert
from muxd.input.describing import describe
from muxd.model.layout import Rect, Size
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import BOLD, PLAIN, Style
from muxd.settings import Binding, is_mouse_key
from muxd.view.boxes import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.commands.descriptions import DESCRIPTIONS, GROUPS, YOURS
from muxproto.text import shortened, width
from muxproto.ui.keynames import spelled_out

_ARROWS = {"Left": "←", "Up": "↑", "Down": "↓", "Right": "→"}
# Three such columns fit in 80, and hold any of the default rows.
_LEAST_COLUMN = 25
_WIDEST_COLUMN = 38
# Shorter keys are padded to this, so that most texts line up.
_KEY_WIDTH = 3
_PLACE_IN_TABLE = {each.line: at for at, each in enumerate(DESCRIPTIONS)}


class _Hint(NamedTuple):
    """One row. With no `keys`, it is the heading of its group."""

    keys: str
    text: str
    group: str
    is_basic: bool = False


class KeyHints:
    """Shows a table's `bindings`, and takes no keys. Where room is short, the rarer ones go."""

    def __init__(self, title: str, bindings: dict[str, Binding]) -> None:
        self._title = title
        self._hints = _hints_for(bindings)
        self._palette_key = next((k for k, each in bindings.items() if each.is_only("palette")), "")
        self._drawn: tuple[object, list[Sheet]] = (None, [])

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        status = look.status_rows
        bottom = size[1] - status * (look.option("status_position") == "bottom")
        border, accent = look.style("popup_border_style"), Style(look.color("accent"), flags=BOLD)
        facts = (
            size[0],
            size[1] - status,
            bottom,
            border,
            accent,
            look.option("menu_border_lines"),
        )
        if self._drawn[0] != facts:
            self._drawn = facts, self._draw(*facts)
        return self._drawn[1]

    def _draw(
        self, cols: int, rows: int, bottom: int, border: Style, accent: Style, lines: str
    ) -> list[Sheet]:
        room = cols - 3  # the frame, and a blank before the first column
        if rows < 3 or room < 1:
            return []
        # A few hints can have wide columns, and still leave most of the screen in sight.
        count = max(room // _WIDEST_COLUMN, 1)
        if len(self._hints) > count * rows // 3:
            count = max(room // _LEAST_COLUMN, 1)
        columns = _columns(self._hints, count, rows - 2)
        each = min(room // len(columns), _WIDEST_COLUMN)
        inside = [
            joined([line_of(" "), *(_cell(hint, each, accent) for hint in row)])
            for row in zip_longest(*columns)
        ]
        left_out = len(self._hints) - sum(bool(hint.keys) for column in columns for hint in column)
        more = f"{left_out} more" if left_out else ""
        if self._palette_key:
            more = f"{spelled_out(self._palette_key)} finds {more or 'anything'}"
        footer = " · ".join(filter(None, (more, "Esc cancels")))
        title, footer = (f"#[fg=terminal] {inert(text)} " for text in (self._title, footer))
        box = framed(Picture(inside), cols - 2, title, border, lines, f"#[align=right]{footer}")
        return [Sheet(box, Rect(0, bottom - len(box.lines), cols, len(box.lines)))]


def _hints_for(bindings: dict[str, Binding]) -> list[_Hint]:
    """In the order of the table of descriptions. Keys that do much the same share a row."""
    keys = [key for key, binding in bindings.items() if binding and not is_mouse_key(key)]
    described = {key: describe(bindings[key]) for key in keys}
    keys.sort(key=lambda key: _PLACE_IN_TABLE.get(described[key].line, len(_PLACE_IN_TABLE)))
    rows: dict[tuple[str, str], list[str]] = {}
    for key in keys:
        found = described[key]
        rows.setdefault((found.group, found.summary or found.text), []).append(key)
    hints = []
    for (group, text), shared in rows.items():
        is_basic = group == YOURS or described[shared[0]].basic
        if len(run := _as_run(shared)) <= _LEAST_COLUMN // 2 and len(shared) > 1:
            hints.append(_Hint(run, text, group, is_basic))
        else:
            own = ((spelled_out(key), described[key].text or text) for key in shared)
            hints += (_Hint(*each, group, is_basic) for each in own)
    return sorted(hints, key=lambda hint: GROUPS.index(hint.group))


def _as_run(keys: list[str]) -> str:
    """Several keys in few columns, such as `Alt-←↑↓→`, `0-9` or `n p`."""
    parts = (re.fullmatch(r"((?:[CMS]-)*)(.+)", key) for key in keys)
    modifiers, bases = zip(*(each.groups() for each in parts if each), strict=True)
    start = spelled_out(f"{modifiers[0]}x")[:-1]
    if len(set(modifiers)) == 1 and set(bases) <= _ARROWS.keys():
        return start + "".join(arrow for name, arrow in _ARROWS.items() if name in bases)
    if len(set(modifiers)) == 1 and len(keys) > 2 and "".join(sorted(bases)) in "0123456789":
        return f"{start}{min(bases)}…{max(bases)}"
    return " ".join(_ARROWS.get(key) or spelled_out(key) for key in keys)


def _columns(hints: list[_Hint], count: int, most_rows: int) -> list[list[_Hint]]:
    """As many hints as fit, in the fewest rows. Each group keeps its first ones longest."""
    places, seen = [], dict.fromkeys(GROUPS, 0)
    for at, hint in enumerate(hints):
        seen[hint.group] += 1
        places.append((not hint.is_basic, seen[hint.group], at))
    ranked = [at for *_, at in sorted(places)][: count * most_rows]
    has_headings = len({hint.group for hint in hints}) > 1 and most_rows > len(GROUPS)
    for kept in range(len(ranked), 0, -1):
        shown = [hints[at] for at in sorted(ranked[:kept])]
        for rows in range(max(kept // count, 1), most_rows + 1):
            if len(columns := _flowed(shown, rows, has_headings)) <= count:
                return columns
    return [[_Hint("", "No key is bound here", "")]]


def _flowed(hints: list[_Hint], rows: int, has_headings: bool) -> list[list[_Hint]]:
    """A group starts a new column rather than be split, unless it is too long for any."""
    columns: list[list[_Hint]] = [[]]
    for group in GROUPS:
        if not (block := [hint for hint in hints if hint.group == group]):
            continue
        block = [_Hint("", group, group)] * has_headings + block
        if columns[-1] and len(columns[-1]) + min(len(block), rows) > rows:
            columns.append([])
        for hint in block:
            if len(columns[-1]) == rows:
                columns.append([])
            columns[-1].append(hint)
    return columns


def _cell(hint: _Hint | None, cols: int, accent: Style) -> Line:
    if hint is None:
        return BLANK.padded(cols)
    if not hint.keys:
        return line_of(hint.text, Style(flags=BOLD, underline=1)).cut(0, cols).padded(cols)
    keys = hint.keys + " " * (max(_KEY_WIDTH - width(hint.keys), 0) + 1)
    text = line_of(shortened(hint.text, cols - width(keys) - 1), PLAIN)
    return line_of(keys, accent).then(text).cut(0, cols).padded(cols)

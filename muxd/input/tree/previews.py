"""Parts of panes' screens, alone or side by side with labels, for the box below a list."""

from collections.abc import Sequence
from typing import NamedTuple

from muxd.model.layout import Size
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import INVERSE, UNTINTED, Style
from muxd.view.boxes import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look

_LEAST_COLUMNS = 24
# An arrow that says that there is more, a blank, and a line.
_ARROW_COLUMNS = 3


class Panel(NamedTuple):
    """The pane to show, and labels for it from the longest down."""

    pane: str
    labels: tuple[str, ...]
    is_current: bool


class Strip(NamedTuple):
    """Which of some panels show, from which column, and how wide each is with its line."""

    shown: range
    x: int
    each: int
    end: int


BOX_STYLE = Style(flags=UNTINTED)


def around_cursor(picture: Picture, size: Size) -> list[Line]:
    """The part of a screen that has its cursor a third of the way in. The cursor is in reverse."""
    lines, cursor, is_hidden, _ = picture
    cols, rows = size
    left = top = 0
    if cursor and not is_hidden:
        x, y = cursor
        lines = lines.copy()
        cell = lines[y].padded(x + 1).cut(x, x + 1)
        style = next(cell.spans())[2]
        lines[y] = lines[y].overlaid(
            x, cell._replace(runs=((1, style._replace(flags=style.flags | INVERSE)),))
        )
        whole = max(len(line.cells) for line in lines)
        left = max(min(x - cols // 3, whole - cols), 0)
        top = max(min(y - rows // 3, len(lines) - rows), 0)
    return [line.cut(left, left + cols) for line in (lines[top:] + [BLANK] * rows)[:rows]]


def strip_of(panels: Sequence[Panel], cols: int, offset: int) -> tuple[Strip, int]:
    """It is around the current panel, and then `offset` along. Also gives what is left of that."""
    total = len(panels)
    count = total if cols // total >= _LEAST_COLUMNS else max(cols // _LEAST_COLUMNS, 1)
    current = next((at for at, panel in enumerate(panels) if panel.is_current), 0)
    start = (
        0
        if current < count
        else total - count
        if current >= total - count
        else current - count // 2
    )
    offset = min(max(offset, -start), total - count - start)
    shown = range(start + offset, start + offset + count)
    left, right = _ARROW_COLUMNS * (shown.start > 0), _ARROW_COLUMNS * (shown.stop < total)
    left, right = (left, right) if cols > left + right else (0, 0)
    return Strip(shown, left, (cols - left - right) // count, cols - right), offset


def side_by_side(panels: Sequence[Panel], strip: Strip, size: Size, look: Look) -> list[Line]:
    cols, rows = size
    lines = [BLANK] * rows

    def put(x: int, y: int, parts: list[Line]) -> None:
        for at, part in enumerate(parts[: rows - y], y):
            lines[at] = lines[at].overlaid(x, part)

    upright = [line_of("│")] * rows
    if strip.x:
        put(strip.x - 1, 0, upright)
        put(0, rows // 2, [line_of("<")])
    if strip.end < cols:
        put(strip.end, 0, upright)
        put(cols - 1, rows // 2, [line_of(">")])
    for place, at in enumerate(strip.shown):
        panel, x = panels[at], strip.x + place * strip.each
        is_last = at == strip.shown[-1]
        width = strip.end - x if is_last else strip.each - 1
        put(x, 0, around_cursor(look.screen_of(panel.pane), (width, rows)))
        # tmux centres a pane's label in its share, and a window's in what it really has.
        room = width if len(panel.labels) > 1 else strip.each
        if label := next((each for each in panel.labels if len(each) <= room), ""):
            color = look.color(f"display_panes{'_active' * panel.is_current}_colour")
            text = line_of(label, Style(color))
            left, y = (room - len(label) + 1) // 2, (rows + 1) // 2
            if left > 1 and left + len(label) < room - 1:
                put(
                    x + left - 1,
                    y - 1,
                    framed(Picture([text]), len(text.cells), "", BOX_STYLE).lines,
                )
            put(x + left, y, [text])
        if not is_last:
            put(x + width, 0, upright)
    return lines

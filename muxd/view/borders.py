"""The lines between panes, joined where they meet, and the box around a popup or a menu."""

from functools import lru_cache
from itertools import groupby

from muxd.model.layout import Divider, Rect
from muxd.screen.line import Line, line_of
from muxd.screen.style import INVERSE, Style
from muxd.view.frame import Patch, Picture

# By which neighbours are borders too: 1 left, 2 right, 4 up, 8 down.
_GLYPHS = {
    "single": " ───│┘└┴│┐┌┬│┤├┼",
    "double": " ═══║╝╚╩║╗╔╦║╣╠╬",
    "heavy": " ━━━┃┛┗┻┃┓┏┳┃┫┣╋",
    "simple": " ---|+++|+++|+++",
    "spaces": " " * 16,
}
# The `path` of the line that holds the titles along a window's edge, which divides nothing.
TITLE_ROW = (-1,)


@lru_cache(maxsize=32)
def border_patches(
    dividers: tuple[Divider, ...],
    focus: Rect,
    marked: Rect | None,
    plain: Style,
    active: Style,
    lines: str,
) -> dict[int, list[Patch]]:
    """The borders' patches, by row. The border of the `marked` pane is in reverse video."""
    upright = {
        (x, y): divider.across
        for divider in dividers
        for x in range(divider.rect.x, divider.rect.x + divider.rect.cols)
        for y in range(divider.rect.y, divider.rect.y + divider.rect.rows)
    }

    def glyph(x: int, y: int) -> str:
        sides = ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
        joins = sum(1 << bit for bit, cell in enumerate(sides) if cell in upright)
        return _GLYPHS[lines][joins | (12 if upright[x, y] else 3)]

    def touches(pane: Rect, x: int, y: int) -> bool:
        if len(dividers) == 1 and dividers[0].path != TITLE_ROW:
            # Both panes touch all of it, so each gets a half.
            first_half = y < pane.rows / 2 if dividers[0].across else x < pane.cols / 2
            return first_half == (pane.x + pane.y == 0)
        return pane.x - 1 <= x <= pane.x + pane.cols and pane.y - 1 <= y <= pane.y + pane.rows

    def style_at(x: int, y: int) -> Style:
        style = active if touches(focus, x, y) else plain
        is_marked = marked and touches(marked, x, y)
        return style._replace(flags=style.flags ^ INVERSE) if is_marked else style

    rows: dict[int, list[Patch]] = {}
    cells = enumerate(sorted(upright, key=lambda cell: cell[::-1]))
    for (y, _, style), run in groupby(
        cells, lambda item: (item[1][1], item[1][0] - item[0], style_at(*item[1]))
    ):
        columns = [x for _, (x, _) in run]
        text = "".join(glyph(x, y) for x in columns)
        line = Line(text, ((len(text), style),))
        rows.setdefault(y, []).append(Patch(columns[0], len(text), line))
    return rows


def framed(inside: Picture, cols: int, title: str, style: Style) -> Picture:
    """The picture, which is `cols` wide, with a box around it."""
    label = line_of(f"─ {title[: 4 * cols]} " if title else "", style).cut(0, cols)
    top = label.then(_repeated("─", cols - len(label.cells), style))
    rows = [
        ("╭", top, "╮"),
        *(("│", line.cut(0, cols).padded(cols), "│") for line in inside.lines),
        ("╰", _repeated("─", cols, style), "╯"),
    ]
    lines = [_repeated(a, 1, style).then(line).then(_repeated(b, 1, style)) for a, line, b in rows]
    cursor = (inside.cursor[0] + 1, inside.cursor[1] + 1) if inside.cursor else None
    return Picture(lines, cursor, inside.cursor_hidden)


def _repeated(glyph: str, count: int, style: Style) -> Line:
    return Line(glyph * count, ((count, style),))

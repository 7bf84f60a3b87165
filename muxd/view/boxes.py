"""The lines of borders, and the box around a floating pane, a menu or a preview."""

from functools import lru_cache

from muxd.formats.drawing import drawn_over
from muxd.model.layout import Rect
from muxd.screen.line import Line, joined
from muxd.screen.style import Style
from muxd.view.frame import Picture, moved

LEFT = 1
RIGHT = 2
UP = 4
DOWN = 8
# By the sum of the ways in which a line leaves the cell. The first is for outside the window.
GLYPHS = {
    "single": "·───│┘└┴│┐┌┬│┤├┼",
    "rounded": "·───│╯╰┴│╮╭┬│┤├┼",
    "double": "·═══║╝╚╩║╗╔╦║╣╠╬",
    "heavy": "·━━━┃┛┗┻┃┓┏┳┃┫┣╋",
    "simple": ".---|+++|+++|+++",
    **dict.fromkeys(("spaces", "padded", "none"), " " * 16),
}


def styled(text: str, style: Style) -> Line:
    """For characters that are known to take one column each."""
    return Line(text, ((len(text), style),))


def rule(cols: int, lines: str, style: Style, ends: int = UP | DOWN) -> Line:
    """A line across a box, whose sides it meets in these ways."""
    glyphs = GLYPHS[lines]
    return styled(glyphs[ends | RIGHT] + glyphs[LEFT] * (cols - 2) + glyphs[ends | LEFT], style)


def framed(
    inside: Picture, cols: int, title: str, style: Style, lines: str = "single", footer: str = ""
) -> Picture:
    """The picture, which is `cols` wide, with a box around it. Title and footer may have styles."""
    side = styled(GLYPHS[lines][UP], style)
    top = _edge(cols + 2, title, style, lines, DOWN)
    rows = [joined((side, line.cut(0, cols).padded(cols), side)) for line in inside.lines]
    cursor = (inside.cursor[0] + 1, inside.cursor[1] + 1) if inside.cursor else None
    images = moved((each.cropped(cols, len(rows)) for each in inside.images), 1, 1)
    bottom = _edge(cols + 2, footer, style, lines, UP)
    return Picture([top, *rows, bottom], cursor, inside.cursor_hidden, images)


@lru_cache(maxsize=32)
def box_sides(
    outer: Rect, title: str, footer: str, style: Style, lines: str
) -> list[tuple[Rect, Picture]]:
    """A box with nothing in it. The title and the footer may have styles."""
    x, y, cols, rows = outer
    side = Picture([styled(GLYPHS[lines][UP], style)] * (rows - 2))
    top, bottom = _edge(cols, title, style, lines, DOWN), _edge(cols, footer, style, lines, UP)
    return [
        (Rect(x, y + rows - 1, cols, 1), Picture([bottom.cut(0, cols)])),
        (Rect(x, y, cols, 1), Picture([top.cut(0, cols)])),
        *((Rect(at, y + 1, 1, rows - 2), side) for at in (x, x + cols - 1)),
    ]


def _edge(cols: int, text: str, style: Style, lines: str, ends: int) -> Line:
    return drawn_over(rule(cols, lines, style, ends), text, style, max(cols - 4, 0), 2).line

"""The lines between panes, joined where they meet, and what lies outside a small window."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from muxd.model.layout import Rect, Size
from muxd.screen.line import Line
from muxd.screen.style import INVERSE, Style
from muxd.view.boxes import DOWN, GLYPHS, LEFT, RIGHT, UP, styled
from muxd.view.frame import Patch

# Each points into the pane from the side that it is on.
_ARROWS = {LEFT: "→", RIGHT: "←", UP: "↓", DOWN: "↑"}
_OPPOSITE = {LEFT: RIGHT, RIGHT: LEFT, UP: DOWN, DOWN: UP}


class Bordered(NamedTuple):
    """A pane with its scrollbar, and its number in the window."""

    rect: Rect
    number: int
    style: Style
    has_scrollbar: bool


class BorderPlan(NamedTuple):
    """All that a window's borders depend on. A cell goes to the first of the `panes` beside it.

    The first of them has the focus. `visible` reaches as far into the window's coordinates as the
    terminal does. The last five are options, and the style of what is beside no pane.
    """

    size: Size
    visible: Size
    panes: tuple[Bordered, ...]
    marked: Bordered | None
    dividers: tuple[Rect, ...]
    title_row: str
    lines: str
    indicators: str
    fill: str
    outer_style: Style


class Borders:
    """The `patches` of a plan's borders, by row."""

    def __init__(self, plan: BorderPlan) -> None:
        self._plan = plan
        cols, rows = plan.size
        bottom = rows - (plan.title_row == "bottom")
        edges = [Rect(cols, 0, 1, bottom + 1), Rect(0, bottom, cols, 1)]
        edges += [Rect(0, 0, cols, 1)] * (plan.title_row == "top")
        self._cells = {
            (x, y)
            for rect in (*plan.dividers, *edges)
            for x in range(rect.x, rect.x + rect.cols)
            for y in range(rect.y, rect.y + rect.rows)
        }
        self.patches: dict[int, list[Patch]] = {}
        self._along: dict[tuple[int, int, int, Bordered], Line] = {}
        self._add_lines()
        self._add_filling(cols, bottom)

    def along(self, x: int, y: int, cols: int, pane: Bordered) -> Line:
        """Part of a row of border, all in one pane's style, for its title to be drawn on."""
        if (key := (x, y, cols, pane)) not in self._along:
            glyphs = (self._glyph(at, y, pane) for at in range(x, x + cols))
            self._along[key] = styled("".join(glyphs), pane.style)
        return self._along[key]

    def _add_lines(self) -> None:
        most_x, most_y = self._plan.visible
        shown = sorted((y, x) for x, y in self._cells if x < most_x and y < most_y)
        looks = ((y, x - at, *self._look(x, y), x) for at, (y, x) in enumerate(shown))
        for (y, _, style), run in groupby(looks, lambda look: look[:3]):
            *_, glyphs, columns = zip(*run, strict=True)
            patch = Patch(columns[0], len(columns), styled("".join(glyphs), style))
            self.patches.setdefault(y, []).append(patch)

    def _add_filling(self, cols: int, bottom: int) -> None:
        plan = self._plan
        glyph = plan.fill or GLYPHS.get(plan.lines, GLYPHS["single"])[0]
        for y in range(plan.visible[1]):
            x = cols + 1 if y <= bottom else 0
            if (width := plan.visible[0] - x) > 0:
                patch = Patch(x, width, styled(glyph * width, plan.outer_style))
                self.patches.setdefault(y, []).append(patch)

    def _look(self, x: int, y: int) -> tuple[Style, str]:
        plan = self._plan
        if x >= plan.size[0] or y >= plan.size[1]:
            return plan.outer_style, self._glyph(x, y, None)
        focus = plan.panes[0]
        owner = next((each for each in plan.panes if self._side(each, x, y)), plan.panes[-1])
        style = owner.style
        if plan.marked and self._side(plan.marked, x, y):
            style = style._replace(flags=style.flags ^ INVERSE)
        if plan.indicators in ("arrows", "both") and (side := self._side(focus, x, y)):
            is_upright = side in (LEFT, RIGHT)
            is_second = y == focus.rect.y + 1 if is_upright else x == focus.rect.x + 1
            if is_second and not self._joins(x, y) & _OPPOSITE[side]:
                return style, _ARROWS[side]
        return style, self._glyph(x, y, owner)

    def _side(self, pane: Bordered, x: int, y: int) -> int:
        """Which side of the pane a cell is on, if any. Two panes each get half of their border."""
        plan = self._plan
        left, top, cols, rows = pane.rect
        right, bottom = left + cols, top + rows
        are_halved = len(plan.panes) == 2 and plan.indicators in ("colour", "both")
        are_stacked = are_halved and not any(each.rect.x for each in plan.panes)
        if top - 1 <= y <= bottom and x in (left - 1, right):
            is_own_half = (y <= rows // 2) == (x == right and not left) or (left and x == right)
            if are_stacked or not are_halved or is_own_half:
                return RIGHT if x == right else LEFT
        if left <= x <= right and y in (top - 1, bottom):
            is_own_half = (x <= cols // 2) == (y == bottom)
            if not are_stacked or plan.title_row != "off" or pane.has_scrollbar or is_own_half:
                return DOWN if y == bottom else UP
        return 0

    def _joins(self, x: int, y: int) -> int:
        sides = {LEFT: (x - 1, y), RIGHT: (x + 1, y), UP: (x, y - 1), DOWN: (x, y + 1)}
        joins = sum(way for way, cell in sides.items() if cell in self._cells)
        return joins | (LEFT if x == 0 else 0)

    def _glyph(self, x: int, y: int, owner: Bordered | None) -> str:
        if self._plan.lines == "number":
            return str(owner.number % 10) if owner else "*"
        return GLYPHS[self._plan.lines][self._joins(x, y) or UP]


borders_for = lru_cache(maxsize=32)(Borders)

"""Keeps a history's plain text beside it, so that it can be searched without being expanded.

The engine takes a microsecond to expand and format a row, and as long again to compress it. Kept
text is compressed too, but a thousand rows at a time, and is searched over ten times quicker.
"""

from typing import NamedTuple

from muxd.base import compression
from muxd.screen.cells import TAB_MARK
from muxd.screen.export import without_padding
from muxd.screen.grid import Grid

# The engine formats so many in about a millisecond.
CELLS_A_STEP = 200_000


class Passage(NamedTuple):
    """Whole lines, in UTF-8, without blanks at their ends. `wraps` is as `Grid.row_wraps` gives.

    `row` is the first of their rows, counted from the screen's first ever. `line` is the number
    of the first line, or None on the alternate screen.
    """

    compressed: bytes
    wraps: bytes
    row: int
    line: int | None
    has_tabs: bool = False

    @property
    def data(self) -> bytes:
        return compression.decompress(self.compressed)

    @property
    def end(self) -> int:
        return self.row + len(self.wraps)


def _compressed(data: bytes) -> bytes:
    return compression.compress(data, level=1)


def passage_of(grid: Grid, start: int, stop: int, line: int | None) -> Passage:
    """Of these rows, counted from the oldest."""
    text = grid.marked_text_of_rows(start, stop)
    if has_tabs := TAB_MARK in text:
        text = text.replace(TAB_MARK, " ")
    data = (without_padding(text) if " \n" in text else text).encode()
    row = grid.scrolled - grid.history + start
    return Passage(_compressed(data), grid.row_wraps(start, stop), row, line, has_tabs)


class HistoryText:
    """The `passages` of one screen's history, oldest first. Until it is filled, it has gaps."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []

    def keep_between(self, first: int, end: int) -> None:
        """Forget all that has other rows than these, which count as a passage's do."""
        self.passages = [each for each in self.passages if first <= each.row and each.end <= end]

    def fill_a_gap(self, grid: Grid, until: int) -> bool:
        """Reads a passage, from the newest rows that are missing before `until`, if there are any.

        `grid` shows its primary screen. A program can still change the newest row of its history.
        """
        first, passages = grid.scrolled - grid.history, self.passages
        at, line = len(passages), 0
        stop = max(min(until, grid.scrolled - 1) - first, 0)
        if stop > (passages[-1].end - first if passages else 0):
            numbers = grid.line_numbers()
            stop = numbers.row_of(line := numbers.line_at(stop))
        while at and passages[at - 1].end - first >= stop:
            at -= 1
            stop, line = passages[at].row - first, passages[at].line or 0
        if stop <= (floor := max(passages[at - 1].end - first if at else 0, 0)):
            return False
        start = _start_of_passage(grid, floor, stop)
        new = passage_of(grid, start, stop, line - grid.row_wraps(start, stop).count(0))
        old = passages[at - 1] if at and start == floor else None
        if old and old.end == new.row and len(old.wraps + new.wraps) * grid.cols <= CELLS_A_STEP:
            has_tabs = old.has_tabs or new.has_tabs
            both = _compressed(old.data + new.data)
            passages[at - 1] = Passage(both, old.wraps + new.wraps, old.row, old.line, has_tabs)
        else:
            passages.insert(at, new)
        return True


def _start_of_passage(grid: Grid, floor: int, stop: int) -> int:
    """The start of a line about a step before `stop`, or else the `floor`."""
    span = max(CELLS_A_STEP // grid.cols, 2)
    while stop - span > floor:
        if after_an_end := grid.row_wraps(stop - span, stop - 1).find(0) + 1:
            return stop - span + after_an_end
        span *= 2
    return floor

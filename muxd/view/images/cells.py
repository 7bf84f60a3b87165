"""Sets of a terminal's cells, each as one integer with a bit for every cell, row after row."""

import re
from collections.abc import Iterator

from muxd.model.layout import Rect
from muxd.screen.line import Line
from muxd.view.frame import Frame

_NOT_BLANK = re.compile("[^ ]+")


def cells_in(rect: Rect, cols: int) -> int:
    row = (1 << rect.cols) - 1 << rect.x
    return sum(row << y * cols for y in range(rect.y, rect.y + rect.rows))


def rows_of(cells: int, cols: int) -> Iterator[tuple[int, int]]:
    """The number and the bits of each row that has any."""
    while cells:
        y = ((cells & -cells).bit_length() - 1) // cols
        bits = cells >> y * cols & (1 << cols) - 1
        cells ^= bits << y * cols
        yield y, bits


def runs_of(bits: int) -> Iterator[tuple[int, int]]:
    """The first column and the width of each run of set bits."""
    while bits:
        lowest = bits & -bits
        run = bits & ~(bits + lowest)
        bits ^= run
        yield lowest.bit_length() - 1, run.bit_count()


def rectangles(cells: int, cols: int) -> list[Rect]:
    """Few rectangles that make up the set, from the top down."""
    found: list[Rect] = []
    # By its columns and the row below it, the index of each rectangle that may go on.
    open_at: dict[tuple[int, int, int], int] = {}
    for y, bits in rows_of(cells, cols):
        for x, width in runs_of(bits):
            index = open_at.pop((x, width, y), len(found))
            if index == len(found):
                found.append(Rect(x, y, width, 0))
            found[index] = found[index]._replace(rows=found[index].rows + 1)
            open_at[x, width, y + 1] = index
    return found


def with_text(frame: Frame, among: int) -> int:
    """Those of these cells that are not blank."""
    found = 0
    for y, _ in rows_of(among, frame.cols):
        for x, _, line in frame.rows[y]:
            for word in _NOT_BLANK.finditer(line.cells if isinstance(line, Line) else ""):
                found |= cells_in(Rect(x + word.start(), y, len(word[0]), 1), frame.cols)
    return found & among

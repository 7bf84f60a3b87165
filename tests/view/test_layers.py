"""Whatever is laid over whatever, each cell shows the topmost picture."""

import random

import pytest

from muxd.model.layout import Rect
from muxd.screen.line import TAIL, line_of
from muxd.view.frame import Picture
from muxd.view.stack import Stack

COLS, ROWS = 14, 5


def shown(frame):
    return ["".join(p.line.cells.ljust(p.width) for p in row) for row in frame.rows]


@pytest.mark.parametrize("seed", range(20))
def test_each_cell_is_that_of_the_topmost_picture(seed):
    rng, stack = random.Random(seed), Stack(COLS, ROWS)
    expected = [[" "] * COLS for _ in range(ROWS)]
    for letter in "abcdef":
        rect = Rect(rng.randint(-4, COLS), rng.randint(-2, ROWS), rng.randint(1, 18), 3)
        texts = [letter * rng.randint(0, rect.cols) for _ in range(rect.rows)]
        stack.lay(rect, Picture(list(map(line_of, texts))))
        for x, y in ((x, y) for x in range(COLS) for y in range(ROWS) if rect.holds(x, y)):
            expected[y][x] = texts[y - rect.y].ljust(rect.cols)[x - rect.x]
        assert shown(stack.flattened()) == list(map("".join, expected))


def test_a_wide_character_that_is_half_covered_becomes_a_blank():
    stack = Stack(8, 1)
    stack.lay(Rect(0, 0, 8, 1), Picture([line_of("日本語字")]))
    stack.lay(Rect(3, 0, 2, 1), Picture([line_of("ab")]))
    assert shown(stack.flattened()) == [f"日{TAIL} ab 字{TAIL}"]


def test_a_picture_hides_the_cursor_and_ends_the_wraps_beneath_it():
    stack, whole = Stack(3, 4), Rect(0, 0, 3, 4)
    picture = Picture([line_of("abc")._replace(wrapped=True)] * 4, cursor=(1, 1))
    stack.lay(whole, picture)
    stack.note_wraps(whole, picture)
    before = stack.flattened()
    assert (before.wraps, before.cursor, before.cursor_hidden) == ({0, 1, 2}, (1, 1), False)
    stack.lay(Rect(1, 1, 1, 1), Picture([line_of("x")]))
    after = stack.flattened()
    assert (after.wraps, after.cursor_hidden) == ({2}, True)

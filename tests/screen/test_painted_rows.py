"""A row that the engine's formatter paints looks like the same row read from its cells."""

import random

import pytest
from harness import streams
from harness.offline import OfflinePane

from muxd.screen.line import Line
from muxd.screen.style import BLINK, BOLD, FAINT, INVISIBLE, ITALIC, PLAIN

COLS, ROWS = 30, 8
UNSEEN_ON_A_BLANK = BOLD | FAINT | ITALIC | BLINK | INVISIBLE


def looks(line):
    line = line.padded(COLS)
    cells = [
        (line.cells[x], style) for start, end, style in line.spans() for x in range(start, end)
    ]
    return [(cell, PLAIN if is_bare(cell, style) else style) for cell, style in cells]


def is_bare(cell, style):
    return cell == " " and style._replace(fg=-1, flags=style.flags & ~UNSEEN_ON_A_BLANK) == PLAIN


def shown(row):
    if isinstance(row, Line):
        return row
    return OfflinePane(COLS, 2).print(row).screen.visible_lines()[0]


@pytest.mark.parametrize("piece", [streams.common, streams.exotic])
@pytest.mark.parametrize("seed", range(4))
def test_any_output(piece, seed):
    rng, pane, painted = random.Random(seed), OfflinePane(COLS, ROWS), 0
    for step in range(150):
        pane.print(streams.stream(rng, piece, COLS, ROWS, 3))
        if rng.random() < 0.2:
            pane.screen.visible_lines()  # the engine tells of a change only once
        rows = pane.screen.painted_rows()
        painted += sum(isinstance(row, str) and "\x1b" in row for row in rows)
        if rng.random() < 0.3:
            exact = pane.screen.visible_lines()
            assert [looks(shown(row)) for row in rows] == list(map(looks, exact)), f"step {step}"
    assert painted


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[41ma\x1b[3Cb",
        "\x1b[7ma\x1b[3C\x1b[mb",
        "\x1b[44m\x1b[K",
        "\x1b[4;58;5;3ma",
        "\x1b]8;;http://a.test\aa\x1b]8;;\a",
        "e\u0301",
        "x" * (COLS + 1),
    ],
)
def test_what_the_formatter_gets_wrong_is_read_from_the_cells(output):
    screen = OfflinePane(COLS, ROWS).print(output).screen
    assert screen.painted_rows()[0] == screen.visible_lines()[0]


def test_the_basic_colours_keep_their_short_form_and_text_is_left_alone():
    screen = OfflinePane(COLS, ROWS).print("\x1b[31m38;5;1m\x1b[0;104mb\x1b[0;38;5;16mc").screen
    assert screen.painted_rows()[0] == "\x1b[0;31m38;5;1m\x1b[0;104mb\x1b[0;38;5;16mc\x1b[0m"

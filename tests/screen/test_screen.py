"""Counting lines, keeping history and following the active terminal's colours."""

import random

import pytest
from harness import streams
from harness.offline import OfflinePane

from muxd.screen.answers import Appearance
from muxd.screen.export import without_padding


def numbered(start, stop):
    return "".join(f"{n}\r\n" for n in range(start, stop))


def line(pane, number):
    row = number - pane.screen.scrolled + pane.terminal.history
    return pane.terminal.lines(row, row + 1)[0].text()


@pytest.mark.parametrize("cols", [20, 80, 200, 1000])
def test_lines_keep_their_numbers_when_history_is_pruned(cols):
    pane = OfflinePane(cols, 5, history=1000).print(numbered(0, 20_000))
    assert pane.screen.scrolled == 20_000 - 4
    assert 1000 <= pane.terminal.history < 6000
    assert line(pane, 19_000) == "19000"


def test_lines_are_counted_around_the_alternate_screen_and_a_cleared_history():
    pane = OfflinePane(20, 5).print(numbered(0, 10) + "\x1b[?1049h" + numbered(0, 50))
    assert pane.screen.scrolled == 6
    pane.print("\x1b[?1049l" + numbered(10, 20)).print("\x1b[3J" + numbered(20, 30))
    assert (pane.screen.scrolled, line(pane, 22)) == (26, "22")


def test_a_bookmark_follows_its_line_through_reflow():
    pane = OfflinePane(40, 5).print("".join(f"{n:-<30}\r\n" for n in range(50)))
    bookmark = pane.screen.bookmark(48)
    for size in [(10, 5), (80, 30), (7, 3)]:
        pane.screen.resize(*size)
        assert line(pane, bookmark.line).startswith("48-")


def test_answers_follow_the_active_terminal():
    pane = OfflinePane().print("\x1b[?2031h")
    pane.screen.look_like(Appearance(0x000000, 0xFFFFEE, kitty_keyboard=False))
    pane.print("\x1b]11;?\a\x1b[?u")
    assert pane.replies == [b"\x1b[?997;2n", b"\x1b]11;rgb:ffff/ffff/eeee\a"]


def test_lines_are_counted_after_a_full_reset():
    pane = OfflinePane(20, 5).print(numbered(0, 10)).print("\x1bc" + numbered(10, 30))
    assert (pane.screen.scrolled, line(pane, 22), line(pane, 3)) == (26, "22", "3")


@pytest.mark.parametrize(
    ("output", "reply"),
    [
        ("\x1b[2;9r\x1b[?6h\x1b[3;4H\x1b[?6n", b"\x1b[?3;4R"),
        ("\x1b[>4;2m\x1b[?4m", b"\x1b[>4;2m"),
        ("\x1b[>4;2m\x1b[>m\x1b[?4m", b"\x1b[>4;0m"),
        ("\x1bP+q436f\x1b\\", b"\x1bP1+r436F=323536\x1b\\"),
    ],
)
def test_answers_follow_the_state(output, reply):
    assert OfflinePane().print(output).replies == [reply]


def test_the_engines_text_equals_that_of_the_rows():
    for seed in range(150):
        rng = random.Random(seed)
        pane = OfflinePane(20, 6)
        for _ in range(40):
            pane.print(streams.exotic(rng, 20, 6))
        rows = "\n".join(line.text().rstrip(" ") for line in pane.terminal.screen())
        assert without_padding(pane.terminal.text()).rstrip("\n") == rows.rstrip("\n"), seed
        assert pane.terminal.text().count("\n") < 6

"""The history holds as many lines as its limit says, whatever is in them."""

import pytest
from harness.offline import OfflinePane

from muxd.screen.frozen import whole_copy
from muxd.screen.memory import bytes_of_pages
from muxd.screen.steps import at_once

LINES, PAGE_ROWS = 4000, 600
KINDS = {
    "plain": lambda n: "plain text",
    "hindi": lambda n: "नमस्ते दुनिया, यह हिन्दी में लिखी गई पंक्ति है " * 2,
    "links": lambda n: f"\x1b]8;;https://example.test/{'path/' * 8}{n}\aa link\x1b]8;;\a",
    "colours": lambda n: "".join(f"\x1b[38;2;{n % 256};{n >> 8};{x}m#" for x in range(60)),
}


def lines_of(kind, count):
    return "".join(f"{KINDS[kind](n)}\x1b[m\r\n" for n in range(count))


@pytest.mark.parametrize("kind", KINDS)
def test_no_line_goes_before_the_limit_is_reached(kind):
    pane = OfflinePane(history=LINES).print(lines_of(kind, LINES))
    assert pane.screen.history == pane.screen.scrolled == LINES - 23


def test_a_full_history_stays_full_as_the_text_changes():
    pane = OfflinePane(history=LINES).print(lines_of("plain", 2 * LINES))
    for kind in ("colours", "plain", "plain", "hindi"):
        for _ in range(10):
            pane.print(lines_of(kind, LINES // 8))
            assert LINES <= pane.screen.history <= LINES + 5 * PAGE_ROWS
    pane.print("\x1b[3J" + lines_of("colours", LINES))
    assert pane.screen.history == LINES


@pytest.mark.parametrize("kind", ["hindi", "colours"])
def test_a_copy_keeps_rich_lines_that_came_after_plain_ones(kind):
    pane = OfflinePane(history=LINES).print(lines_of("plain", 2 * LINES) + lines_of(kind, LINES))
    copy = at_once(whole_copy(pane.terminal, pane.screen.settings))
    assert copy.history == pane.screen.history >= LINES


def test_plain_text_takes_no_more_than_its_cells():
    pane = OfflinePane(200, 50, history=10_000).print(lines_of("plain", 50_000))
    assert 10_000 * 200 * 8 < bytes_of_pages(pane.terminal) < 10_000 * 200 * 9.3


def test_full_lines_outlast_a_narrower_screen():
    lines = [f"{n:0200}" for n in range(LINES)]
    pane = OfflinePane(200, 10, history=LINES).print("\r\n".join(lines))
    for cols in (79, 30, 200):
        pane.screen.resize(cols, 10)
    assert [line.text() for line in pane.screen.lines(0, LINES)] == lines

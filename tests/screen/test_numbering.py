"""A position finds its text again, whatever has been printed, cleared or reflowed since."""

import random

import pytest

from muxd.screen import excerpts
from muxd.screen.excerpts import Excerpt, cursor_position
from muxd.screen.saving import LoadedScreen, compressed, record_of
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once

PIECES = ["a", "word ", "日本", "é", "e\u0301", "x" * 37, "\n", "\n", "\n\n", "\x1b[31mred\x1b[m"]


def printed(screen, text):
    """The positions on either side of the text."""
    start = cursor_position(screen)
    screen.feed(text.replace("\n", "\r\n").encode())
    return start, cursor_position(screen)


def read(screen, span):
    return at_once(excerpts.read(screen, *span))


def as_shown(text):
    *lines, last = text.replace("\x1b[31m", "").replace("\x1b[m", "").split("\n")
    return "".join(f"{line.rstrip()}\n" for line in lines) + last


@pytest.mark.parametrize("seed", range(40))
def test_text_is_exact_through_reflows_the_alternate_screen_and_a_checkpoint(seed):
    chance = random.Random(seed)
    screen = Screen.blank(40, 10, 10_000)
    spans = {}
    for _ in range(30):
        text = "".join(chance.choices(PIECES, k=chance.choice([0, 3, 30, 300])))
        spans[printed(screen, text)] = as_shown(text)
        screen.feed(b"$ typed\r\n")
        size = chance.randint(5, 90), chance.randint(2, 30)
        match chance.randrange(5):
            case 0:
                screen.resize(*size)
            case 1:
                screen.cursor_on_primary = screen.cursor
                screen.feed(b"\x1b[?1049hother")
                screen.resize(*size)
                assert {span: read(screen, span).text for span in spans} == spans
                screen.feed(b"\x1b[?1049l")
            case 2:
                record = compressed(at_once(record_of(screen, portable=False)))
                screen = LoadedScreen(record).screen(10_000)
    for span, text in spans.items():
        assert read(screen, span) == Excerpt(text)


def test_tabs_stay_tabs():
    screen = Screen.blank(40, 10, 100)
    span = printed(screen, "all: \tx\n\techo\ta")
    screen.feed(b"$ ")
    assert read(screen, span) == Excerpt("all: \tx\n\techo\ta")


def test_what_the_history_has_dropped_is_said_and_never_replaced_by_other_text():
    screen = Screen.blank(80, 10, 100)
    old = printed(screen, "old\n")
    long = printed(screen, "".join(f"{n:>100}\n" for n in range(5000)))
    new = printed(screen, "new\n")
    assert read(screen, old) == Excerpt("", is_whole=False)
    text, is_whole = read(screen, long)
    assert text.endswith(f"{4998:>100}\n{4999:>100}\n") and not is_whole
    assert read(screen, new) == Excerpt("new\n")


def test_erasing_the_history_leaves_what_is_on_the_screen():
    screen = Screen.blank(20, 10, 1000)
    gone = printed(screen, ("y" * 50 + "\n") * 20)
    shown = printed(screen, "shown\n")
    screen.feed(b"\x1b[3J")
    assert (read(screen, gone).is_whole, read(screen, shown)) == (False, Excerpt("shown\n"))


def test_a_history_that_is_reflowed_in_parts_keeps_its_numbers():
    screen = Screen.blank(200, 10, 100_000)
    first = printed(screen, "f" * 150 + "\n")
    printed(screen, ("x" * 150 + "\n") * 45_000)
    last = printed(screen, "l" * 150 + "\n")
    screen.resize(100, 10)
    assert not screen.is_history_whole
    assert [read(screen, span).text[-2:] for span in (last, first)] == ["l\n", "f\n"]

"""Each known fault of the engine: shown on the bare engine, then absent behind muxd's covers."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from harness.offline import OfflinePane
from harness.streams import ABORTS, LINK_END, linked_rows

from muxd.pane.sieve import MAX_REPEAT
from muxd.screen.engine import Terminal
from muxd.screen.frozen import FrozenScreen
from muxd.screen.library import lib
from muxd.screen.line import line_of
from muxd.screen.links import MAX_LINKS
from muxd.screen.settings import Settings
from muxd.screen.snapshot import PAGE_CELLS, Snapshot
from muxd.screen.steps import at_once
from muxproto.text import width

_CHILD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
from offline import OfflinePane
pane = OfflinePane(200, 50)
(pane.terminal.feed if sys.argv[1] == "bare" else pane.print)(sys.stdin.buffer.read())
"""


def feed_in_a_child(way, output):
    return subprocess.run(
        [sys.executable, "-B", "-c", _CHILD, way],
        input=output.encode(),
        capture_output=True,
        cwd=Path(__file__).parents[1] / "harness",
    )


def links_in(lines):
    return {style.link for line in lines for _, style in line.runs} - {""}


@pytest.mark.parametrize("name", ABORTS)
def test_what_aborts_the_bare_engine_is_survived(name):
    bare = feed_in_a_child("bare", ABORTS[name])
    assert bare.returncode < 0
    assert b"OutOfSpace" in bare.stderr
    assert feed_in_a_child("covered", ABORTS[name]).returncode == 0


def test_a_link_and_a_style_that_enter_a_page_full_of_styles():
    """The screen's top is in one page and its bottom in the next."""
    output = "\n" * (PAGE_CELLS // 200 + 20) + "".join(
        f"\x1b[50H\x1b[38;2;0;{y};{x}m\x1b]8;;http://a.test\a\x1b[{y};{x}H#{LINK_END}"
        for y in (1, 2)
        for x in range(1, 200)
    )
    assert feed_in_a_child("bare", output).returncode < 0
    assert feed_in_a_child("covered", output).returncode == 0
    assert links_in(OfflinePane(200, 50).print(output).terminal.screen()[:1]) == {"http://a.test"}


def test_past_the_ration_the_screen_keeps_the_text_and_the_ring_keeps_the_links():
    output = linked_rows(200, 20)
    pane = OfflinePane(200, 50, ring=1 << 20).print(output)
    lines = pane.terminal.lines(0, 200)
    assert len(links_in(lines)) == MAX_LINKS
    assert {line.text() for line in lines} == {"link" * 20}
    assert pane.in_ring == output.encode()


def test_the_ration_comes_back_as_lines_scroll_away():
    pane = OfflinePane(200, 50).print(linked_rows(200, 20)).print("\r\n" * 300)
    assert len(links_in(pane.print(linked_rows(10, 20)).terminal.screen())) == 200


def test_two_links_on_every_row_are_all_kept():
    pane = OfflinePane(120, 50).print(linked_rows(1500, 2))
    assert len(links_in(pane.terminal.lines(0, 1500))) == 3000


def test_a_flood_of_links_and_emoji_shows_as_it_does_a_part_at_a_time():
    rng = random.Random(1)
    parts = ["\r\n"] * 6 + ["word ", "x" * 25, "\x1b[35m\x1b[K", "\x1b[m", "⚠️", "👩‍🔬", "🇯🇵"] * 2
    parts += [f"\x1b]8;;http://{n}.test\aname{LINK_END}" for n in range(8)]
    rare = ["\x1b]8;id=a;http://open.test\x1b\\", LINK_END, "\x1b[2A", "\r", "\b", "\x1b]8;\n;x\a"]
    for _ in range(8):
        output = [rng.choice(rare if rng.random() < 0.02 else parts) for _ in range(600)]
        slowly, quickly = OfflinePane(40, 6), OfflinePane(40, 6).print("".join(output))
        for part in output:
            slowly.print(part)
        assert quickly.terminal.lines(0, 400) == slowly.terminal.lines(0, 400)
        assert quickly.in_ring == slowly.in_ring
        assert quickly.screen.settings.sequences == slowly.screen.settings.sequences


def test_a_full_screen_program_may_redraw_its_links_for_ever():
    pane = OfflinePane().print("\x1b[?1049h" + ("\x1b[H" + linked_rows(10, 10)) * 30)
    assert len(links_in(pane.terminal.screen())) == 100


def test_a_huge_repeat_is_clamped():
    pane = OfflinePane(200, 50).print(f"\x1b]8;;x\aa\x1b[2147483647b{LINK_END}")
    assert "".join(pane.rows) == "a" * (1 + MAX_REPEAT)


def test_column_mode_clears_and_homes_but_never_resizes():
    bare = Terminal.blank(200, 50)
    bare.feed(b"\x1b[?40h\x1b[?3h")
    assert bare.number("COLS") == 132
    pane = OfflinePane(200, 50)
    for action in "hl":
        pane.print(f"\r\nold\x1b[?40h\x1b[?3{action}new")
        assert (pane.terminal.number("COLS"), pane.rows[:2]) == (200, ["new", ""])
    assert b"?3" not in pane.in_ring


@pytest.mark.parametrize(
    "output", ["\x1b[?1049h{}", "\x1b[?1049h{}\x1b[?1049l", "{}\x1b[?7l"], ids=repr
)
def test_a_resize_halves_no_wide_character(output):
    bare = Terminal.blank(200, 50)
    bare.feed(output.format("日" * 100).encode())
    halve(bare)
    assert Snapshot(bare, None).data is None
    pane = OfflinePane(200, 50).print(output.format("日" * 100))
    pane.screen.resize(101, 50)
    assert Snapshot(pane.terminal, None).data
    assert pane.rows[0] == ("" if output.endswith("1049l") else "日" * 50)


def halve(terminal):
    """A resize with none of the care that `Terminal.resize` takes."""
    lib.terminal_resize(terminal.handle, 101, 50, 8, 16)
    terminal._measure()


def test_a_screen_that_cannot_be_snapshotted_is_painted():
    live = Terminal.blank(200, 50)
    live.feed(f"beneath\x1b[?1049h\x1b[H{'日' * 100}\r\nnext".encode())
    halve(live)
    assert Snapshot(live, 0).data is None
    copy = at_once(FrozenScreen(live, Settings(), 0).terminal())
    assert [line.text() for line in copy.screen()[:2]] == ["日" * 50, "next"]
    assert copy.cursor == (4, 1)
    copy.feed(b"\x1b[?1049l")
    assert copy.screen()[0].text() == "beneath"


_WIDENED = ("❤\u200d🔥", "☠\u0301\u200d🔥")
_FATAL = (*_WIDENED, "\x1b[?2027hश्री", "श्\x1b[2b", "a\u200b\u0940", "©\u200d\x1b[2b")
_STUCK_WRAPS = ("\x1b[;10r\x1b[999;999H", "\x1b[?69h\x1b[1;9s\x1b[999;999H")


@pytest.mark.parametrize("place", _STUCK_WRAPS, ids=["below a region", "beside one"])
def test_a_cluster_that_widens_where_a_wrap_stays_on_its_row(place):
    assert feed_in_a_child("bare", f"\x1b[?2027h{place}{_WIDENED[0]}").returncode < 0
    assert feed_in_a_child("covered", "".join(place + each for each in _FATAL)).returncode == 0
    for cluster in _WIDENED:
        for parts in ([place + cluster], [place, *cluster]):
            pane = OfflinePane()
            for part in parts:
                pane.print(part)
            assert pane.rows[-1] == cluster


@pytest.mark.parametrize("mode", ["", "\x1b[?2027h\x1b[?2027l", "\x1bc"], ids=repr)
@pytest.mark.parametrize(
    "cluster", ["👩\u200d👩\u200d👧", "🇯🇵", "⚠\ufe0f", "👍🏽", "1\ufe0f\u20e3"]
)
def test_a_cluster_takes_two_cells_whatever_a_program_has_set(mode, cluster):
    pane = OfflinePane().print(mode + cluster + "\x1b[6n\x1b[?2027$p")
    assert pane.replies == [b"\x1b[1;3R", b"\x1b[?2027;3$y"]
    assert width(cluster) == len(line_of(cluster).cells) == 2


@pytest.mark.parametrize(("word", "cells"), [("स्त्री", 4), ("हिन्दी", 5), ("ক্ষ্ম", 3), ("น้ำ", 2)])
def test_a_word_is_as_wide_as_a_shell_takes_it_to_be(word, cells):
    assert OfflinePane().print(word).terminal.cursor[0] == width(word) == cells


def test_invisible_characters_are_kept():
    text = "a\u200bb\u200f c\u2060d\ufeffe\u061cf"
    pane = OfflinePane().print(f"\x1b]2;{text}\a{text}")
    assert (pane.rows[0], pane.screen.title) == (text, text)


def test_a_reset_erases_the_alternate_screen():
    for leave in ("", "\x1b[?47l"):
        assert not any(OfflinePane().print(f"\x1b[?47hold{leave}\x1bc\x1b[?47h").rows)

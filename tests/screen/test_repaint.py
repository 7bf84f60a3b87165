"""A repaint leaves a new terminal in the state of the original."""

import random

import pytest
from harness import streams
from harness.offline import OfflinePane

from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.joining import feed_painted
from muxd.screen.line import GAP
from muxd.screen.snapshot import Cursor, Snapshot
from muxd.screen.steps import at_once
from muxproto.ui.modes import OFF_AT_FIRST


def cells(line, cols):
    line, marks = line.padded(cols), dict(line.combining)
    return [
        Gap() if line.cells[x] == GAP else (line.cells[x], marks.get(x), style)
        for start, end, style in line.spans()
        for x in range(start, end)
    ]


class Gap:
    """What a wide character leaves when it wraps: a blank, in a style that nobody chose."""

    def __eq__(self, other):
        return isinstance(other, Gap) or other[0] == " "


def state(terminal):
    snapshot = Snapshot(terminal, 0)
    screen = snapshot.screens[terminal.alternate]
    lines = terminal.lines(0, terminal.history + terminal.rows)
    return {
        "text": [line.text().rstrip() for line in lines],
        "cells": [cells(line, terminal.cols) for line in lines],
        "alternate": terminal.alternate,
        "cursor": readable(screen.cursor),
        "saved": readable(screen.saved or Cursor()),
        "keyboard": screen.keyboard_stack,
        "margins": terminal.margins,
        "tabs": snapshot.tab_stops,
        "modes": [mode for mode in (*OFF_AT_FIRST, 6, 7, 25, 66, 69) if terminal.mode(mode)],
        "insert": terminal.mode(4, ansi=True),
        "title": terminal.title,
    }


def readable(cursor):
    """The engine has two codes for ASCII."""
    slots = ["BBA0"[cursor.charsets >> 2 * slot & 3] for slot in range(4)]
    return cursor._replace(charsets=(slots, cursor.charsets >> 8))


def repainted(pane):
    copy = Terminal.blank(pane.terminal.cols, pane.terminal.rows)
    copy.limit_history(ALL)
    feed_painted(copy, pane.repaint())
    return copy


def differences(pane):
    """What a repaint gets wrong, on the screen that shows and on the one beneath."""
    copy, found = repainted(pane), {}
    for _ in range(1 + pane.terminal.alternate):
        wanted, got = state(pane.terminal), state(copy)
        found = found or {key: (wanted[key], got[key]) for key in got if got[key] != wanted[key]}
        pane.print("\x1b[?1049l")
        feed_painted(copy, b"\x1b[?1049l")
    return found


@pytest.mark.parametrize("resizes", [0, 0.05], ids=["one size", "resized"])
def test_random_screens(resizes):
    for seed in range(200):
        rng = random.Random(seed)
        cols, rows = rng.choice([(12, 4), (12, 4), (40, 10)])
        pane = OfflinePane(cols, rows)
        for _ in range(60):
            if rng.random() < resizes:
                pane.screen.resize(rng.randint(4, cols + 8), rng.randint(2, rows + 2))
            pane.print(streams.exotic(rng, cols, rows))
        assert Snapshot(pane.terminal, None).data, seed
        assert differences(pane) == {}, seed


@pytest.mark.parametrize(
    "output",
    [
        pytest.param("\x1b[41ma\x1b[6Gb", id="no background in a gap"),
        pytest.param("\x1b]8;;http://a.test\alink\x1b]8;;\a \x1b]8;;x\a", id="links"),
        pytest.param("\r\n\x1b[44m\x1b[K\x1b[m\r\n", id="a row of background alone"),
        pytest.param("\r\n" * 9 + "\x1b[H", id="blank rows"),
        pytest.param("\x1b[2;3H\x1b[1m\x1b(0\x1b7\x1b(B\x1b[m\x1b[H", id="saved cursor"),
        pytest.param("\x1b]2;a title\a", id="title"),
        pytest.param("\x1b[>1u\x1b[>3u\x1b[?1049h\x1b[>5u", id="keyboard stacks"),
        pytest.param("1\r\n2\r\n3\r\n4\r\n5\x1b[?6h\x1b[?1049hfull", id="primary screen"),
        pytest.param("\x1b[?69h\x1b[3;9s\x1b[2;3r\x1b[?6h\x1b[2;2H", id="four margins"),
        pytest.param("\n\n\n\x1b[31m" + "x" * 11 + "\x1b[42m日\x1b[m\x1b[K", id="wide wrap"),
        pytest.param("☀\ufe0fx👩\u200d👧y", id="grapheme mode"),
        pytest.param("\x1b)0\x0e\x1b*A", id="character sets"),
        pytest.param("\x1b*0\x1b+A\x1b7\x1b*B\x1b+B", id="saved character sets"),
    ],
)
def test_single_cases(output):
    assert differences(OfflinePane(12, 4).print(output)) == {}


def test_the_comparison_notices_a_difference():
    pane = OfflinePane(12, 4).print("\x1b[41mx")
    painted = pane.repaint()
    pane.repaint = lambda: painted.replace(b"41", b"42", 1)
    assert list(differences(pane)) == ["cells"]


def test_wrapped_lines_stay_joined():
    pane = OfflinePane(12, 4).print("x" * 11 + "\x1b[44m日本" + "y" * 40 + "\x1b[m\r\nend")
    copy = repainted(pane)
    copy.resize(80, 4)
    assert [line.text().rstrip() for line in copy.lines(0, 2)] == [
        "x" * 11 + "日本" + "y" * 40,
        "end",
    ]


def test_settings_are_replayed_until_a_reset():
    settings = [b"\x1b[5 q", b"\x1b[>4;2m", b"\x1b]4;1;#102030\a", b"\x1b]11;#000001\a"]
    pane = OfflinePane().print(b"".join(settings))
    assert [each in pane.repaint() for each in settings] == [True] * 4
    assert [each in pane.print("\x1bc").repaint() for each in settings] == [False] * 4


def test_no_bell_query_or_clipboard_write_is_replayed():
    pane = OfflinePane().print("a\a\x1b[6n\x1b]52;c;aGk=\a\x1b]9;done\a")
    assert pane.repaint() == OfflinePane().print("a").repaint()


@pytest.mark.parametrize("wanted", [0, 1, 700, 3000])
def test_only_the_newest_history_is_painted(wanted):
    pane = OfflinePane(80, 5).print("".join(f"{n}\r\n" for n in range(2004)) + "\x1b[?1049h")
    rows, _ = at_once(pane.screen.frozen(wanted).painted(wanted))
    assert rows == [b"%d\r\n" % n for n in range(max(0, 2000 - wanted), 2000)]

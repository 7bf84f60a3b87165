"""Erasing the row that continues a line ends that line."""

import random

import pytest
from harness.offline import OfflinePane

from muxd.screen.engine import Terminal
from muxd.screen.snapshot import Snapshot

LONG = "0" * 30
ERASURES = [
    *("\r\x1b[J", "\r\x1b[K", "\r\x1b[0K", "\r\x1b[m\x1b(B\x1b[J", "\x1b[2K\r", "\x1b[1K\r"),
    *("\x1b[G\x1b[K", "\x1b[2;1H\x1b[K", "\x1b[10D\x1b[K", "\r\x1b[10X", "\r\x1b[20P"),
    *("\x1b[M", "\x1b[L", "\r\x1b]133;A\a\x1b[K", "\b" * 10 + "\x1b[K"),
]


def lines_of(terminal):
    rows = terminal.lines(0, terminal.history + terminal.rows)
    return "".join(row.text() + "\n" * (not row.wrapped) for row in rows).split()


def test_the_bare_engine_joins_what_follows():
    bare = Terminal.blank(20, 5)
    bare.feed(f"{LONG}\r\x1b[Jnew".encode())
    assert lines_of(bare) == ["0" * 20 + "new"]


@pytest.mark.parametrize("erase", ERASURES, ids=repr)
def test_the_line_ends_and_a_resize_keeps_it_so(erase):
    output = f"{LONG}{erase}new"
    for cut in range(len(LONG), len(output)):
        pane = OfflinePane(20, 5).print(output[:cut]).print(output[cut:])
        assert lines_of(pane.terminal)[:2] == ["0" * 20, "new"]
    pane.screen.resize(40, 5)
    assert pane.rows[:2] == ["0" * 20, "new"]


@pytest.mark.parametrize("erase", ["\x1b[K", "\r\x1b[C\x1b[K", "\r\x1b[3X", "\r\x1b[P"], ids=repr)
def test_a_row_that_keeps_some_text_goes_on_with_the_line(erase):
    assert OfflinePane(20, 5).print(LONG + erase).terminal.screen()[0].wrapped


@pytest.mark.parametrize("erase", ["\x1b[H\x1b[K", "\x1b[2;1H\x1b[1J\x1b[H", "\x1b[T\x1b[H"])
def test_the_line_may_have_begun_in_the_history(erase):
    pane = OfflinePane(20, 3).print("old\r\n" * 5000 + f"{LONG}\r\n\r\nlast")
    while pane.terminal.compress_some():
        pass
    lines = lines_of(pane.print(f"{erase}new").terminal)
    assert lines[lines.index("new") - 1] == "0" * 20


def test_the_gap_before_a_wide_character_goes_with_the_wrap():
    pane = OfflinePane(20, 5).print("0" * 19 + "日\r\x1b[Knew")
    assert lines_of(pane.terminal) == ["0" * 19, "new"]
    assert Snapshot(pane.terminal, None).data


def test_a_flood_of_erased_lines_wraps_as_it_does_a_line_at_a_time():
    rng = random.Random(1)
    starts = ["\r\x1b[K", "\r\n\x1b[K", "\r\n\x1b[35m\x1b[K"] * 3
    starts += ["\r\n", "\x1b[2A\r\x1b[K", "\x1b[2;9H\x1b[K", "\x1b[H\x1b[2K", "\x1b[H\x1b[1K"]
    for _ in range(300):
        lines = [
            rng.choice(starts) + rng.choice("xx日\t") * rng.choice([0, 3, 3, 15, 20, 21, 45])
            for _ in range(12)
        ]
        slowly = OfflinePane(20, 6)
        for line in lines:
            slowly.print(line)
        at_once = OfflinePane(20, 6).print("".join(lines))
        assert lines_of(at_once.terminal) == lines_of(slowly.terminal), lines

"""A tab is stored, and comes back as one. It changes nothing that shows."""

import random

import pytest
from harness.offline import OfflinePane

from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.steps import at_once
from muxd.screen.wraps import feed_ending_wraps


def copied(pane):
    screen = pane.screen
    return "".join(screen.document("text", -screen.history, screen.rows, True, True)).rstrip("\n")


def table(rng, lines):
    words = ["", "a", "cc", "seven77", "eight888", "日本", "é", "\x1b[31mred\x1b[m", " x"]
    return ["\t".join(rng.choices(words, k=rng.randint(1, 6))) + "." for _ in range(lines)]


@pytest.mark.parametrize("rows", [3, 200], ids=["scrolling", "on a fresh screen"])
def test_tabs_come_back_through_reflows(rows):
    lines = [*table(random.Random(rows), 100), "\t\t", "last\t", "end"]
    pane = OfflinePane(120, rows).print("\r\n".join(lines))
    expected = "\n".join(lines).replace("\x1b[31m", "").replace("\x1b[m", "")
    for cols in (120, 13, 21, 200):
        pane.screen.resize(cols, rows)
        assert copied(pane) == expected


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("abcdefghijk\r\tX", "abcdefghXjk"),
        ("a\tb\rabcdefgh", "abcdefghb"),
        ("          \ra\tb", "a\tb"),
        ("a\x1b[20Gb\x1b[25Gc", "a" + " " * 18 + "b    c"),
        ("\x1b[44ma\tb\x1b[m", "a\tb"),
        ("\x1b[3g\x1b[5G\x1bH\ra\tb", "a\tb"),
    ],
    ids=repr,
)
def test_only_a_tab_over_blanks_is_one(output, text):
    assert copied(OfflinePane(40, 1).print(output)) == text


@pytest.mark.parametrize("seed", range(60))
def test_the_screen_looks_as_it_would_with_no_marks(seed):
    rng = random.Random(seed)
    parts = [*["\t", "\t", "\r\n", "x", "abc", "0123456789", "日"] * 6, "\r", "\x1b[A", "\x1b[K"]
    rare = [
        "\x1b[41m",
        "\x1b[4m",
        "\x1b[4h",
        "\x1b[?7l",
        "\x1b[2;3r",
        "\x1b[3g",
        "\x1bH",
        "\x1b[3C",
    ]
    output = "".join(rng.choices([*parts, "\x1b[m", rare[seed % len(rare)]], k=1500))
    cols = rng.choice([2, 9, 16, 17, 30, 80])
    bare = Terminal.blank(cols, 4)
    bare.limit_history(ALL)
    feed_ending_wraps(bare, output.encode())
    marked = OfflinePane(cols, 4).print(output).terminal

    def looks(terminal):
        lines = terminal.lines(0, terminal.history + terminal.rows)
        return [line.padded(cols).painted() for line in lines], terminal.cursor

    assert looks(marked) == looks(bare)


def test_a_history_that_is_saved_for_a_reboot_keeps_its_tabs():
    pane = OfflinePane().print("all:\r\n\techo\thi\r\n")
    assert at_once(pane.screen.frozen(ALL).as_output(ALL)) == b"all:\r\n\techo\thi"


@pytest.mark.parametrize("seed", range(5))
def test_a_long_saved_history_prints_as_the_same_rows_with_their_tabs(seed):
    rng = random.Random(seed)
    words = ["a", "word " * 9, "日本", "e\u0301", "\x1b[31mred\x1b[m", "\x1b[1;44mon blue \x1b[m"]
    words += ["\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x1b\\", "\x1b[38;5;200mpink\x1b[m"]
    lines = ["".join(rng.choices(words, k=rng.randint(0, 6))) for _ in range(1000)]
    for at in rng.sample(range(len(lines)), 3):
        lines[at] = "name\tvalue"
    pane = OfflinePane().print("\r\n".join([*lines, "end"]))
    saved = at_once(pane.screen.frozen(ALL).as_output(ALL))
    again = OfflinePane().print(saved.decode())

    def rows(terminal):
        lines = terminal.lines(0, terminal.history + terminal.rows)
        return [(line.painted(), line.wrapped) for line in lines]

    assert pane.screen.history > 900
    assert rows(again.terminal) == rows(pane.terminal)
    assert copied(again).count("name\tvalue") == 3

import random

import pytest

from muxd.screen.engine import Terminal
from muxd.screen.joining import feed_painted
from muxd.screen.line import BLANK, GAP, TAIL, Line, line_of
from muxd.screen.style import PLAIN, RGB, Style, reduced, sgr

RED = Style(fg=1)


def read(text, cols=20):
    terminal = Terminal.blank(cols, 3)
    feed_painted(terminal, text.encode())
    return terminal.screen()[0]


def columns(line):
    """The obvious model of a line: (character, marks, style) for each column."""
    marks = dict(line.combining)
    return [
        (line.cells[x], marks.get(x, ""), style)
        for start, end, style in line.spans()
        for x in range(start, end)
    ]


def random_line(rng):
    line = BLANK
    for _ in range(rng.randrange(5)):
        text = "".join(rng.choices(["a", "日", "e\u0301", "本\u0301"], k=rng.randrange(4)))
        line = line.then(line_of(text, rng.choice([PLAIN, RED, Style(link="http://a.test")])))
    return line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", BLANK),
        ("a\x1b[4Gb", Line("a  b")),
        ("a日b", Line(f"a日{TAIL}b")),
        ("e\u0301x", Line("ex", combining=((0, "\u0301"),))),
        ("a\x1b[31mb", Line("ab", ((1, PLAIN), (2, RED)))),
        ("\x1b[44m\x1b[2X", Line("  ", ((2, Style(bg=4)),))),
        ("\x1b[48;2;1;2;3m\x1b[X", Line(" ", ((1, Style(bg=RGB | 0x010203)),))),
        ("\x1b]8;;x\aa\x1b]8;;y\ab", Line("ab", ((1, Style(link="x")), (2, Style(link="y"))))),
        ("x" * 19 + "日", Line("x" * 19 + GAP, wrapped=True)),
    ],
)
def test_rows_read_from_the_engine(text, line):
    assert read(text) == line


def test_text_joins_marks_and_leaves_out_placeholders():
    line = line_of("a日e\u0301z")
    assert (line.text(), line.text(1, 4), line.text(4)) == ("a日e\u0301z", "日e\u0301", "z")


def test_control_characters_are_rewritten():
    assert line_of("a\x1b[2J\n").painted() == "a\\x1b[2J\\x0a"


def test_cut_turns_half_a_wide_character_into_a_space():
    assert line_of("日本語").cut(1, 5).text() == " 本 "


def test_cut_agrees_with_the_model():
    rng = random.Random(1)
    for _ in range(2000):
        line = random_line(rng)
        start, end = sorted((rng.randrange(14), rng.randrange(14)))
        model = columns(line)[start:end]
        if model and model[0][0] == TAIL:
            model[0] = (" ", "", model[0][2])
        if model and line.cells[end : end + 1] == TAIL:
            model[-1] = (" ", "", model[-1][2])
        assert columns(line.cut(start, end)) == model


def test_overlaid_lines_paint_as_they_claim():
    rng = random.Random(2)
    for _ in range(500):
        top, column = random_line(rng), rng.randrange(12)
        line = random_line(rng).overlaid(column, top)
        assert columns(line)[column : column + len(top.cells)] == columns(top)
        assert columns(read(line.painted(), 60)) == columns(line)


def test_painting_leaves_no_style_or_link_open():
    assert read(line_of("a", Style(1, link="x")).painted() + "b").runs[-1] == (2, PLAIN)


def test_the_cursor_is_placed_again_after_a_doubtful_cluster():
    assert read("☀\ufe0fx").painted(at_column=10) == "☀\ufe0f\x1b[13Gx"
    assert read("👩\u200d👧x").painted(at_column=0) == "👩\u200d👧\x1b[3Gx"


def test_the_cursor_is_never_moved_back_over_letters():
    """A terminal that counts code points gives this hand three cells, and the engine one."""
    assert read("☝🏽 up").painted(at_column=0) == "☝🏽 up"
    assert read("☝🏽 up   |").painted(at_column=0) == "☝🏽 up   \x1b[8G|"


def test_every_style_survives_painting():
    rng = random.Random(3)
    for _ in range(500):
        fg, bg, under = (
            rng.choice([-1, rng.randrange(16), rng.randrange(256), RGB | rng.getrandbits(24)])
            for _ in range(3)
        )
        style = Style(fg, bg, rng.randrange(1, 256), rng.randrange(6), under)
        assert read("\x1b[1;4;31m" + sgr(style) + "x").runs == ((1, style),)


@pytest.mark.parametrize(
    ("color", "colors", "nearest"),
    [(RGB | 0xFF0000, 256, 196), (RGB | 0x808080, 256, 244), (196, 16, 9), (9, 8, 1), (3, 8, 3)],
)
def test_colours_are_reduced_to_the_nearest(color, colors, nearest):
    assert reduced(color, colors) == nearest

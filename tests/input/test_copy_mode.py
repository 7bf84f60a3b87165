"""Copy mode's logic, over a real screen engine."""

import random
from contextlib import suppress

import pytest
from harness.offline import picture_of

from muxd.formats.styles import restyled
from muxd.input.copying.actions import KEYMAPS
from muxd.input.copying.mode import CopyMode
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.grid import Grid
from muxd.screen.joining import feed_painted
from muxd.screen.steps import at_once
from muxd.screen.style import PLAIN
from muxd.settings import DEFAULTS
from muxproto.wire.errors import NotFound

SIZE = (20, 5)
PROSE = "one two.three four\n  f(a[1], b) end\n\nlast line"
MATCH = restyled(PLAIN, "bg=colour114,fg=colour234")
CURRENT_MATCH = restyled(PLAIN, "bg=colour252,fg=colour236")
SELECTED = restyled(PLAIN, "bg=colour221,fg=colour234")
NUMBERS = "\n".join(f"row {n}" for n in range(50))
FAMILY = "👨\u200d👩\u200d👧"


def frozen(text, size=SIZE):
    terminal = Terminal.blank(*size)
    terminal.limit_history(ALL)
    feed_painted(terminal, text.replace("\n", "\r\n").encode())
    return Grid(terminal)


def after(text, presses="", keys="vi"):
    return press(CopyMode(frozen(text), keys, DEFAULTS.option), presses)


def press(mode, presses):
    for key in presses.split():
        at_once(mode.press(key))
    return mode


def rows(mode, size=SIZE):
    return [line.text().rstrip() for line in picture_of(mode, size).lines]


def styled(mode, wanted):
    lines = picture_of(mode, SIZE).lines
    return [
        line.text(start, end)
        for line in lines
        for start, end, style in line.spans()
        if style[:2] == wanted[:2]
    ]


@pytest.mark.parametrize(
    ("keys", "presses", "cursor"),
    [
        ("vi", "", (9, 3)),
        ("vi", "g w w", (7, 0)),
        ("vi", "g 2 W", (14, 0)),
        ("vi", "g e e", (6, 0)),
        ("vi", "g E E", (12, 0)),
        ("vi", "g $ w", (2, 1)),
        ("vi", "g $ b b", (8, 0)),
        ("vi", "g $ B B", (4, 0)),
        ("vi", "g $ l", (0, 1)),
        ("vi", "g j h", (18, 0)),
        ("vi", "g 1 0 l j j k", (10, 1)),
        ("vi", "g j ^", (2, 1)),
        ("vi", "g }", (0, 2)),
        ("vi", "g j %", (11, 1)),
        ("vi", "g j % %", (3, 1)),
        ("vi", "g f o ; ,", (6, 0)),
        ("vi", "g t o ;", (14, 0)),
        ("vi", "g 2 f Space", (13, 0)),
        ("vi", "g $ T t", (9, 0)),
        ("vi", "g f b", (0, 0)),
        ("vi", "g 5 Escape l", (1, 0)),
        ("vi", "M", (0, 2)),
        ("vi", "g w X L M-x", (4, 0)),
        ("emacs", "M-< M-f M-f", (7, 0)),
        ("emacs", "M-< C-e", (18, 0)),
        ("emacs", "M-< M-3 C-f j", (3, 1)),
    ],
)
def test_motions(keys, presses, cursor):
    mode = after(PROSE, presses, keys)
    assert (picture_of(mode, SIZE).cursor, mode.done) == (cursor, False)


@pytest.mark.parametrize(
    ("text", "keys", "presses", "copied"),
    [
        (PROSE, "vi", "g v e y", "one"),
        (PROSE, "vi", "g w Space e o b Enter", "one two"),
        (PROSE, "vi", "g j V j j y", "  f(a[1], b) end\n\nlast line\n"),
        (PROSE, "vi", "g l C-v Space 3 j l l y", "ne \n f(\n\nast"),
        (PROSE, "vi", "g W D", "two.three four\n"),
        (PROSE, "vi", "g / t w o Enter y", "two"),
        (PROSE, "vi", "y", None),
        (PROSE, "vi", "v k Escape Escape", None),
        (PROSE, "emacs", "M-< C-Space M-f M-w", "one"),
        (PROSE, "emacs", "M-< v e y", "one"),
        ("a" * 18 + "    b   \nc", "vi", "g j V y", "a" * 18 + "    b\n"),
        ("a" * 19 + "日本", "vi", "g v $ y", "a" * 19 + "日本\n"),
        ("a" * 20, "emacs", "C-a C-Space C-e C-w", "a" * 20),
        ("abcd\n日本\nabcd", "vi", "g l C-v j j l y", "bc\n日本\nbc"),
        (f"e\u0301{FAMILY}x", "vi", "g v l y", f"e\u0301{FAMILY}"),
    ],
)
def test_copying(text, keys, presses, copied):
    mode = after(text, presses, keys)
    assert (mode.done, mode.copied) == (True, copied)


def test_scrolling_shows_the_position():
    mode = after(NUMBERS)
    for presses, scrolled in [("", 0), ("C-b", 3), ("C-u", 5), ("3 C-y", 8), ("g", 45), ("G", 0)]:
        top = rows(press(mode, presses))[0]
        assert top.split() == ["row", str(45 - scrolled), f"[{scrolled}/45]"]
        assert (len(top), mode.at_bottom) == (20, not scrolled)
    assert rows(press(mode, ": 2 0 Enter P"))[0] == "row 25"
    press(mode, "9 9 C-e")
    assert mode.at_bottom


def test_search_highlights_as_typed_and_wraps_round():
    mode = after("Cat cat\n" + "x" * 18 + "cat\n日本 c.t", "/ c a")
    assert styled(mode, MATCH) == ["Ca", "ca", "ca"]
    assert rows(mode)[-1] == "(search down) ca"
    mode.insert("t\nignored")
    assert styled(press(mode, "Enter"), CURRENT_MATCH) == ["Cat"]
    assert styled(press(mode, "N"), CURRENT_MATCH) == ["ca", "t"]
    assert styled(press(mode, "? C a t Enter"), MATCH) == []
    assert picture_of(press(mode, "/ c . t Enter"), SIZE).cursor == (5, 3)
    assert rows(press(mode, "/ z Enter"))[-1] == "not found: z"
    assert rows(press(mode, "h"))[-1] == ""


def test_emacs_searches_again_from_the_prompt():
    assert after(NUMBERS, "C-r w Space 1 C-r C-r Enter V y", "emacs").copied == "row 18\n"


@pytest.mark.parametrize(
    ("clicks", "drags", "copied"),
    [
        (1, [], None),
        (1, [(9, 0), (2, 1)], "wo.three four\n  f"),
        (1, [(-3, 0)], "one tw"),
        (2, [], "two"),
        (2, [(9, 0)], "two.three"),
        (3, [], "one two.three four\n"),
    ],
)
def test_mouse(clicks, drags, copied):
    mode = after(PROSE)
    at_once(mode.point(5, 0, clicks))
    for position in drags:
        mode.drag(*position)
    at_once(mode.release())
    assert (mode.done, mode.copied) == (copied is not None, copied)


def test_dragging_past_the_top_scrolls_and_a_release_spares_a_keyboard_selection():
    mode = after(NUMBERS, "v k")
    at_once(mode.release())
    assert mode.browser.selection and not mode.done
    at_once(mode.point(5, 0, 1))
    mode.drag(0, -2)
    mode.drag(0, -2)
    assert styled(mode, SELECTED)[-1] == "row 45"
    at_once(mode.release())
    assert mode.copied == "row 43\nrow 44\nrow 45"


@pytest.mark.parametrize("text", ["line\n" * 2000, "x" * 40_000], ids=["lines", "one line"])
def test_long_jobs_read_one_block_a_step(text):
    terminal = frozen(text)
    read, lines = [], terminal.lines
    terminal.lines = lambda start, stop, tabs: read.append(stop - start) or lines(start, stop)
    mode = CopyMode(terminal, "vi", DEFAULTS.option)
    for key in ["?", "z", "Enter", "V", "g", "y"]:
        for _ in mode.press(key):
            assert sum(read) <= 128
            read.clear()
        picture_of(mode, SIZE)
        assert sum(read) <= 128
        read.clear()
    assert mode.copied == text + "\n"


@pytest.mark.parametrize("seed", range(6))
def test_any_input_leaves_a_picture_that_fits(seed):
    rng = random.Random(seed)
    pieces = ["ab", " ", "\n", "日", FAMILY, "e\u0301", "(", ")", "\x1b[31m", "\t", "x" * 25]
    terminal = frozen("".join(rng.choices(pieces, k=120)))
    table = rng.choice(list(KEYMAPS))
    keys = [*KEYMAPS[table], *"23ax日", *["Enter"] * 5]
    mode = CopyMode(terminal, table, DEFAULTS.option)
    for _ in range(400):
        x, y = rng.randint(-3, 25), rng.randint(-3, 9)
        match rng.randrange(12):
            case 0:
                at_once(mode.point(x, y, rng.randint(1, 3)))
            case 1:
                mode.drag(x, y)
            case 2:
                at_once(mode.do("scroll-up" if y < 3 else "scroll-down"))
            case _:
                with suppress(NotFound):  # there is no prompt or URL for this key to act on
                    press(mode, rng.choice(keys))
        cols, height = rng.randint(1, 25), rng.randint(1, 8)
        lines, (x, y), *_ = picture_of(mode, (cols, height))
        assert len(lines) == height and all(len(line.cells) <= cols for line in lines)
        assert 0 <= x < cols and 0 <= y < height
        if mode.done:
            assert not {"\x01", "\x02"} & set(mode.copied or "")
            mode = CopyMode(terminal, table, DEFAULTS.option)

"""A terminal that attaches shows what it would have shown with no muxd in between."""

import random
import re
from unicodedata import east_asian_width

import pytest
from harness import MUXCTL, PROMPT, Emulator, streams, wait_for, wait_until_equal
from harness.player import Player
from harness.terminal import KITTY_KEYBOARD

pytestmark = pytest.mark.any_server

VIEWS = pytest.mark.parametrize("view", ["direct", "composed"])


class Judge(Emulator):
    """Does as xterm does at the edges of the screen, where pyte does not."""

    def draw(self, data):
        for character in data:
            if self.cursor.x == self.columns - 1 and east_asian_width(character) == "W":
                self.cursor.x += 1  # it does not fit, so it wraps
            super().draw(character)

    def erase_in_line(self, how=0, private=False):
        self.cursor.x = min(self.cursor.x, self.columns - 1)
        super().erase_in_line(how)

    def index(self):
        scrolls = self.cursor.y == self._region()[1]
        super().index()
        if scrolls:
            self.erase_in_line(2)


@pytest.fixture(autouse=True)
def the_mouse_is_the_programs(mux):
    mux.configure("mouse = false")
    mux.run("reload")


def picture(judge, cols, rows):
    """The modes, and so much of the top left of the screen."""
    visible = 25 in judge.private_modes
    return {
        "text": ["".join(cell.data for cell in row[:cols]) for row in judge.cells()[:rows]],
        "cells": [row[:cols] for row in judge.cells()[:rows]],
        "cursor": visible and (min(judge.cursor.x, cols - 1), judge.cursor.y),
        "title": judge.title,
        "input modes": judge.private_modes & {1, 1000, 1002, 1003, 1004, 2004},
        "keys": (judge.keypad, judge.modify_other_keys, judge.keyboard_stacks[judge.alternate][-1]),
        "cursor shape": judge.cursor_shape,
    }


class Viewer:
    """An attached terminal: of the pane's size, or larger than a pinned pane."""

    def __init__(self, mux, view, cols, rows, name="main"):
        self.pane_size = self.size = (cols, rows)
        if view == "composed":
            mux.run("resize", name, f"{cols}x{rows}")
            self.size = (cols + 7, rows + 3)
        self._judge, self._judged = Judge(*self.size), 0
        self.terminal = mux.attach(
            name, cols=self.size[0], rows=self.size[1], answers=KITTY_KEYBOARD
        )
        wait_until_equal(lambda: mux.client(self.terminal)["view"], view)

    def expect(self, output):
        bare = Judge(*self.pane_size)
        bare.feed(output)
        wanted = picture(bare, *self.pane_size)

        def differences():
            fresh = self.terminal.raw[self._judged :]
            self._judged += len(fresh)
            self._judge.feed(fresh)
            seen = picture(self._judge, *self.pane_size)
            return [(key, seen[key], wanted[key]) for key in seen if seen[key] != wanted[key]][:1]

        wait_until_equal(differences, [])


def numbered(start, stop):
    return "".join(f"line {n}\r\n" for n in range(start, stop))


def numbers_in(terminal):
    return [int(line[5:]) for line in terminal.all_lines if re.fullmatch(r"line \d+", line)]


def seen_by(tmux, *, history=False):
    """tmux writes the same colours in more than one way, so they are read back into cells."""
    rows = tmux.capture(colours=True, history=history)
    cells = Emulator(80, len(rows))
    cells.feed("\r\n".join(rows).encode())
    ink = [[cell for cell in row if cell.data != " " or cell.reverse] for row in cells.cells()]
    return cells.rows, tmux.cursor, tmux.modes(), ink


PROGRAMS = {
    "shell": ("seq 40; printf '\\033[1;31m%0100d\\033[m 日本\\n' 7\rhalf typed", "half typed", ""),
    "vim": ("vim -n -u NONE -N -c 'set nu ls=2 bg=dark|syn on' a.py\r", "a.py", ":q\r"),
    "less": ("less -N a.py\r", "a.py", "q"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_real_programs_and_the_shell_beneath_them(mux, name):
    keys, sign, leave = PROGRAMS[name]
    (mux.home / "a.py").write_text("".join(f"def f{n}(): return '日{n}'\n" for n in range(99)))
    mux.new("main", "bash", "--norc", size="80x24")
    bare, first = mux.tmux("bash", "--norc"), mux.tmux(MUXCTL, "attach")
    for outer in (bare, first):
        outer.expect(PROMPT)
        outer.enter("seq 30")
        outer.expect(f"30\n{PROMPT}")
        line, _, rest = keys.partition("\r")
        outer.enter(line)
        outer.expect("f20" if leave else f"日本\n{PROMPT}")
        if rest:
            outer.type(rest)
        outer.expect(sign)
    wait_until_equal(lambda: seen_by(first), lambda: seen_by(bare))
    mux.run("detach", "main")
    second = mux.tmux(MUXCTL, "attach")
    wait_until_equal(lambda: seen_by(second), lambda: seen_by(bare))
    for outer in (bare, second):
        outer.type(leave or "\x15")
        wait_until_equal(lambda outer=outer: outer.lines[-1], PROMPT)
    wait_until_equal(lambda: seen_by(second), lambda: seen_by(bare))
    history = bare.capture(history=True)
    assert second.capture(history=True)[-len(history) :] == history


@VIEWS
def test_top(mux, view):
    """No two runs of top agree, so one is recorded on a bare terminal and played again."""
    bare = mux.terminal("top", "-d", "0.1")
    wait_for(lambda: bare.raw.count(b"load average") > 2, "three frames")
    bare.type("q")
    bare.wait()
    output = bare.raw[: bare.raw.rindex(b"\x1b[?1l")]  # up to where it tidies up
    Player(mux).print(output)
    Viewer(mux, view, 80, 24).expect(output)


@VIEWS
@pytest.mark.parametrize("seed", range(2))
def test_random_streams_cut_at_random_places(mux, view, seed):
    rng = random.Random(seed)
    output = b"\x1b]2;title\a" + streams.stream(rng, streams.common, 40, 10, 400)
    inside = [found.start() + 1 for found in re.finditer(rb"[\x1b\xc3\xe2]", output)]
    cut = rng.choice(inside[len(inside) * 3 // 4 :])
    player = Player(mux, size="40x10")
    player.print(output[:cut])
    viewer = Viewer(mux, view, 40, 10)
    viewer.expect(output[:cut])
    for chunk in streams.cut_up(rng, output[cut:], 20):
        player.send(chunk)
    viewer.expect(output)


@VIEWS
def test_modes_title_and_screen_after_the_ring_has_wrapped(mux, view):
    modes = "\x1b]2;early\a\x1b[?1;1002;1006;1004;2004h\x1b=\x1b[>4;2m\x1b[>1u\x1b[5 q"
    row = "".join(f"\x1b[38;5;{n + 100}mé日→" for n in range(10))
    player = Player(mux, size="40x10")
    player.print(modes + row * ((2 << 20) // len(row.encode()) + 1) + "end\x1b[3")
    viewer = Viewer(mux, view, 40, 10)
    player.send("1m!")
    viewer.expect((modes + row * 20 + "end\x1b[31m!").encode())


def test_margins_pen_and_saved_cursor_still_apply_after_attaching(mux):
    before = "top\x1b[9;9H\x1b[32m\x1b7\x1b[3;6r\x1b[?6h\x1b[4h\x1b[1;33m\x1b(0\x1b[4Hlqk"
    after = "\rx\r\n\r\nmqj\x1b8saved"
    player = Player(mux, size="40x10")
    player.print(before)
    viewer = Viewer(mux, "direct", 40, 10)
    player.send(after)
    viewer.expect((before + after).encode())


@VIEWS
def test_wide_text_printed_a_byte_at_a_time(mux, view):
    text = "☀\ufe0f|\r\n👩\u200d👧|\r\n" + "x" * 19 + "中|\r\n" + "x" * 18 + "中|"
    player = Player(mux, size="20x8")
    live = Viewer(mux, view, 20, 8)
    for byte in text.encode():
        before = len(live.terminal.raw)
        player.send(bytes([byte]))
        if byte == ord("|"):
            wait_for(lambda before=before: b"|" in live.terminal.raw[before:], "the bar")
    late = Viewer(mux, view, 20, 8)
    # The judge counts code points, so it has to be told that each emoji takes two cells.
    for viewer in (live, late):
        viewer.expect(text.replace("|", "\x1b[3G|", 2).encode())


def test_the_newest_history_reaches_the_scrollback_and_the_users_own_is_kept(mux):
    Player(mux).print(numbered(0, 3000))
    terminal = mux.terminal("sh", "-c", "echo mine; exec muxctl attach")
    terminal.expect("line 2999")
    assert numbers_in(terminal) == list(range(3000 - 23 - 1000, 3000))
    assert terminal.all_lines[0] == "mine"


@pytest.mark.parametrize("covered", [False, True], ids=["primary", "alternate"])
def test_no_line_of_history_is_sent_twice_or_lost_when_the_view_changes(mux, covered):
    player = Player(mux)
    player.print(numbered(0, 100))
    terminal = mux.attach()
    for start in (100, 200):
        player.print(numbered(start, start + 50) + "\x1b[?1049hfull" * covered)
        terminal.expect("full" if covered else f"line {start + 49}")
        mux.run("resize", "main", "60x24")
        wait_until_equal(lambda: mux.client(terminal)["view"], "composed")
        player.print("\x1b[?1049l" * covered + numbered(start + 50, start + 100))
        mux.run("resize", "main")
        wait_until_equal(lambda: mux.client(terminal)["view"], "direct")
    wait_until_equal(lambda: numbers_in(terminal), list(range(300)))


def test_no_line_is_repeated_when_the_terminal_is_resized(mux):
    player = Player(mux)
    player.print(numbered(0, 100))
    outer = mux.tmux(MUXCTL, "attach")
    for step, size in enumerate([(60, 24), (60, 12), (100, 30)], 1):
        outer.expect(f"line {step * 100 - 1}")
        outer.resize(*size)
        wait_until_equal(lambda: tuple(map(mux.json("list")[0].get, ("cols", "rows"))), size)
        player.print(numbered(step * 100, step * 100 + 100))
    wanted = numbered(0, 400).splitlines()
    wait_until_equal(lambda: list(filter(None, outer.capture(history=True))), wanted)

"""Seeded output of several kinds. Every line or frame has a numbered tag, so that skips show."""

import os
import random
import re
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path

from terminal import COLS, ROWS, NoFigureError, Terminal, screen_after

SIZE = 16_000_000
CHECKPOINTS = 64
END = b"FINISHED"
TAG = re.compile(rb"#\d{7}")

_WORDS = "info debug request worker cache connection closed retry 200 404 /api/v1/items ms".split()  # noqa: SIM905
_WIDE = "日本語 端末 多重化 한국어 中文字符 café naïve größe señor Ελλάδα 🚀 🎉 😀 ok".split()  # noqa: SIM905
_EMOJI = "✅ ❌ 🚀 ✨ 📦 ⚠️ ✔️ ❤️ 👍🏽 👩‍🔬 👨‍👩‍👧".split()  # noqa: SIM905

_THEME = [tuple(random.Random(seed).randbytes(3)) for seed in range(6)]


def plain(rng):
    return " ".join(rng.choices(_WORDS, k=rng.randint(6, 18))) + "\r\n"


def colour(rng):
    words = rng.choices(_WORDS, k=rng.randint(6, 18))
    painted = ("\x1b[38;2;{};{};{}m{}".format(*rng.randbytes(3), word) for word in words)
    return " ".join(painted) + "\x1b[m\r\n"


def unicode(rng):
    return " ".join(rng.choices(_WIDE, k=rng.randint(6, 18))) + "\r\n"


def tabbed(rng):
    return "\t".join(rng.choices(_WORDS, k=rng.randint(6, 18))) + "\r\n"


def linked(rng):
    """As `ls --hyperlink` or `rg --hyperlink-format` prints: a link or two to a line."""

    def link():
        path = f"{rng.choice(_WORDS)}/{rng.randrange(9999)}.py"
        return f"\x1b[35m\x1b]8;;file://host/home/me/{path}\x1b\\{path}\x1b]8;;\x1b\\\x1b[0m"

    return " ".join([link() for _ in range(rng.randint(1, 2))]) + f": {plain(rng)}"


def emoji(rng):
    """As a test runner or a chat prints: one or two emoji to a line, many of several parts."""
    return " ".join(rng.choices(_EMOJI, k=rng.randint(1, 2))) + f" {plain(rng)}"


def built(rng):
    return rng.choice(_output_of_builds())


@cache
def _output_of_builds():
    """The lines that pip and the C compiler really print on a terminal, warnings and all."""
    root, headers = Path(__file__).parents[2], sysconfig.get_path("include")
    warnings = "-Wall -Wextra -Wconversion -Wpadded -Wsystem-headers -Wtraditional-conversion"
    with tempfile.TemporaryDirectory() as folder:
        script = (
            f"{sys.executable} -m pip wheel -vv --no-deps --no-build-isolation -w {folder} {root};"
            f"cc -v -fsyntax-only -fdiagnostics-urls=always {warnings} -x c {headers}/Python.h;"
            f"echo {END.decode()}; exec cat"
        )
        terminal = Terminal(["sh", "-c", script], os.environ | {"TERM": "xterm-256color"})
        terminal.wait_for(END)
        terminal.hang_up()
    output = b"".join(data for _, data in terminal.received).decode()
    if "warning" not in output:
        raise NoFigureError("no compiler")
    return [f"{line}\r\n" for line in output.split("\r\n")[:-2]]


def redraw(rng):
    """A frame like top's: every row addressed, rewritten and cleared to its end."""
    rows = (
        f"\x1b[{row};1H\x1b[3{rng.randint(1, 6)}m{rng.randrange(99999):5}\x1b[m "
        f"{' '.join(rng.choices(_WORDS, k=14))[: COLS - 10]}\x1b[K"
        for row in range(2, ROWS)
    )
    return "".join(rows) + "\x1b[H"


def short(rng):
    return rng.choice(_WORDS) + "\r\n"


def syntax_colour(rng):
    """As in an editor: a theme of six colours, on about a third of the words."""
    return rng.choice(_THEME) if rng.random() < 0.35 else None


def own_colour(rng):
    return tuple(rng.randbytes(3))


@cache
def pages(colour_of, count, cols):
    """Screens of numbered lines, as an editor pages through a file. `END` is the last on each."""
    rng = random.Random(1)

    def row(y, number):
        words, left = [], rng.randint(cols // 3, cols - 6)
        while (left := left - len(word := rng.choice(_WORDS)) - 1) > 0:
            rgb = colour_of(rng)
            words.append("\x1b[38;2;{};{};{}m{}\x1b[m".format(*rgb, word) if rgb else word)
        return f"\x1b[{y}H\x1b[33m{number:4} \x1b[m{' '.join(words)}\x1b[K"

    def page(first):
        rows = (row(y, first + y) for y in range(1, ROWS))
        # The last row moves from page to page, so that it is sent even where only changes are.
        return f"{''.join(rows)}\x1b[{ROWS}H{' ' * (first // ROWS % 2 * 10)}{END.decode()}\x1b[K"

    return [page(number * ROWS).encode() for number in range(count)]


class Workload:
    def __init__(self, units):
        self.units = len(units)
        # The pane answers each query only once it has taken in everything before it.
        for checkpoint in range(1, CHECKPOINTS):
            units[checkpoint * len(units) // CHECKPOINTS] += "\x1b[6n"
        self.output = f"\x1b[H\x1b[2J{''.join(units)}\x1b[{ROWS};1H{END.decode()}\x1b[6n".encode()
        self.screen = screen_after(self.output)

    def share_shown(self, terminal):
        """The share of the lines or frames that the terminal was sent."""
        received = b"".join(data for _, data in terminal.received)
        return len(set(TAG.findall(received))) / self.units


@cache
def build(kind, count=None):
    """`count` lines or frames of a kind, or else 16 MB of them."""
    rng = random.Random(1)
    pool = [kind(rng) for _ in range(2000)]
    count = count or SIZE * len(pool) // sum(len(f"#0000000 {text}".encode()) for text in pool)
    return Workload([f"#{n:07} {text}" for n, text in enumerate(rng.choices(pool, k=count))])

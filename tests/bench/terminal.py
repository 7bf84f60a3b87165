"""The user's terminal: a PTY that records what it is sent, and is emulated only afterwards."""

import os
import select
import signal
import time
from itertools import zip_longest
from typing import NamedTuple

import pyghostty

from muxproto.window_size import set_window_size

COLS, ROWS = 200, 50
CELL = (10, 22)
PATIENCE = 30

# Clients wait for these at start-up. DA1 comes last because they use it to end a probe.
ANSWERS = {
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
    b"\x1b[>c": b"\x1b[>1;10;0c",
    b"\x1b[c": b"\x1b[?62;22c",
}


class NoFigureError(Exception):
    """A run gave no figure. The argument is what its cell says instead."""


class Screen(NamedTuple):
    """What the top left `size` cells of a terminal hold."""

    size: tuple[int, int]
    lines: list[str]
    colours: list


class Terminal:
    def __init__(self, argv, environment, answers=ANSWERS):
        self._answers = answers
        self.master, slave = os.openpty()
        set_window_size(slave, (COLS, ROWS), CELL)
        self.received = []  # (time, bytes)
        self._tail = b""
        self.started = time.monotonic()
        # A fork of this large process would add milliseconds to every attach.
        self.pid = os.posix_spawnp(
            argv[0],
            argv,
            environment,
            setsid=True,
            setsigdef=signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP},
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.ttyname(slave), os.O_RDWR, 0),
                (os.POSIX_SPAWN_DUP2, 0, 1),
                (os.POSIX_SPAWN_DUP2, 0, 2),
            ],
        )
        os.close(slave)

    def type(self, keys):
        """Returns the time at which the keys were typed."""
        now = time.monotonic()
        os.write(self.master, keys)
        return now

    def read(self, marker=None, limit=1 << 16):
        """One read. Returns whether it completed the marker."""
        try:
            data = os.read(self.master, limit)
        except OSError:
            last_words = b"".join(data for _, data in self.received[-5:])[-200:]
            raise NoFigureError("exited", last_words) from None
        self.received.append((time.monotonic(), data))
        if len(self.received) < 20:
            for query, answer in self._answers.items():
                if query in data:
                    self.type(answer)
        window = self._tail + data
        found = marker is not None and marker in window[max(0, len(self._tail) - len(marker) + 1) :]
        self._tail = window[-16:]
        return found

    def wait_for(self, marker):
        """Returns the time at which the marker arrived."""
        wait_for_all([self], marker)
        return self.received[-1][0]

    def read_slowly(self, rate, seconds, marker=None):
        """Take `rate` bytes a second. Returns when the marker arrived, if it did."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.master], [], [], left)[0]:
                found = self.read(marker, limit=rate // 200)
                arrived, data = self.received[-1]
                if found:
                    return arrived
                time.sleep(max(0, arrived + len(data) / rate - time.monotonic()))
        return None

    def settle(self, quiet=0.1):
        while select.select([self.master], [], [], quiet)[0]:
            self.read()

    def time_of(self, expected, marker):
        """When the screen first equalled `expected`, which holds the marker."""
        return self.times_of([expected], marker)[0]

    def times_of(self, screens, marker):
        """The same for screens that follow one another."""
        with _emulator(COLS, ROWS) as screen:
            received = iter(self.received)
            return [_feed_until(screen, received, expected, marker) for expected in screens]

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None


def wait_for_all(terminals, marker):
    """Read every terminal until each has shown the marker."""
    by_descriptor = {terminal.master: terminal for terminal in terminals}
    waiting = set(by_descriptor)
    deadline = time.monotonic() + PATIENCE
    while waiting:
        if time.monotonic() > deadline:
            raise NoFigureError(f"over {PATIENCE} s", marker)
        for descriptor in select.select(by_descriptor, [], [], 1)[0]:
            if by_descriptor[descriptor].read(marker):
                waiting.discard(descriptor)


def screen_after(output, size=(COLS, ROWS)):
    """The text and colours that `output` leaves with nothing between program and terminal."""
    with _emulator(*size) as screen:
        screen.feed(output)
        lines = _lines(screen, size)
        return Screen(size, lines, _colours(screen, lines))


def _emulator(cols, rows):
    """It joins the parts of an emoji, as tmux and most terminals do."""
    screen = pyghostty.Terminal(cols, rows, scrollback=0)
    screen.feed(b"\x1b[?2027h")
    return screen


def _feed_until(screen, received, expected, marker):
    marked, previous = False, b""
    for arrived, data in received:
        screen.feed(data)
        marked = marked or marker in previous + data
        previous = (previous + data)[-len(marker) :]
        if marked and _shows(screen, expected):
            return arrived
    for want, got in zip_longest(expected.lines, _lines(screen, expected.size)):
        if want != got:
            raise NoFigureError("wrong text", want, got)
    raise NoFigureError("wrong colours")


def _shows(screen, expected):
    lines = _lines(screen, expected.size)
    return lines == expected.lines and _colours(screen, lines) == expected.colours


def _lines(screen, size):
    cols, rows = size
    return [line[:cols].rstrip() for line in screen.text().rstrip().split("\n")[:rows]]


def _colours(screen, lines):
    # Only in an ASCII line is a character's index also its column.
    return [
        screen.style(x, y)["fg"]
        for y, line in enumerate(lines)
        if line.isascii()
        for x, character in enumerate(line)
        if character != " "
    ]

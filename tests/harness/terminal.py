"""A terminal window: a real PTY, a program that has it as its controlling terminal, a screen."""

import fcntl
import os
import re
import select
import subprocess
import termios
import threading
import time
from contextlib import suppress

from harness import processes, waiting
from harness.emulator import Emulator
from harness.waiting import TIMEOUT, wait_for
from muxproto.window_size import set_window_size

DEVICE_ATTRIBUTES = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b[0c": b"\x1b[?62;22c"}
KITTY_KEYBOARD = DEVICE_ATTRIBUTES | {b"\x1b[?u": b"\x1b[?0u"}


class Terminal:
    """A thread reads the output into `raw`, answers queries, and writes what was typed.

    pyte takes seconds for a megabyte, so it is fed only when the screen is looked at: after a
    flood, look at `raw`, or call `skip_to_last`. `answers` maps each query to its reply.
    `bytes_per_second` makes a slow link. `cell` is the pixels of one, as the kernel tells them.
    """

    def __init__(
        self,
        argv,
        *,
        env=None,
        cwd=None,
        cols=80,
        rows=24,
        answers=DEVICE_ATTRIBUTES,
        bytes_per_second=None,
        cell=(0, 0),
        emulator=Emulator,
    ):
        self.argv = [os.fspath(word) for word in argv]
        self.answers = answers
        self.bytes_per_second = bytes_per_second
        self._master, self.slave = os.openpty()
        self.name = os.ttyname(self.slave)
        os.set_blocking(self._master, False)
        self.cell = cell
        set_window_size(self._master, (cols, rows), cell)
        self.initial_settings = self.settings()
        self._emulator = emulator(cols or 80, rows or 24)
        self._raw, self._typed = bytearray(), bytearray()
        self._emulated = self._answered = 0
        self._stalled = self._hung_up = False
        self._lock = threading.Lock()
        self._bell = os.eventfd(0)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *self.argv],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=env,
            cwd=cwd,
        )
        self.pid = self.process.pid
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()
        waiting.screens.append(self)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        waiting.screens.remove(self)
        if self.process.poll() is None:
            processes.kill_all(processes.family(self.pid))
        self.process.wait()
        self.hang_up()
        os.close(self.slave)
        os.close(self._bell)

    # What the user does

    def type(self, keys):
        """Never blocks: what the PTY cannot take yet is counted in `untyped`."""
        with self._lock:
            self._typed += keys.encode() if isinstance(keys, str) else keys
            self._write()
        os.eventfd_write(self._bell, 1)

    def enter(self, line):
        self.type(line + "\r")

    def resize(self, cols, rows):
        self.screen.set_size(cols or 80, rows or 24)
        set_window_size(self._master, (cols, rows), self.cell)

    def stall(self):
        """Stop reading, like a dead link. Typing still works."""
        with self._lock:
            self._stalled = True

    def unstall(self):
        self._stalled = False
        os.eventfd_write(self._bell, 1)

    def hang_up(self):
        """Close the window."""
        if not self._hung_up:
            self._hung_up = True
            os.eventfd_write(self._bell, 1)
            self._thread.join()
            os.close(self._master)

    # What the user sees

    @property
    def raw(self):
        return bytes(self._raw)

    @property
    def untyped(self):
        return len(self._typed)

    @property
    def unread(self):
        """Whether the program has yet to read some of what was typed."""
        return bool(self._typed or select.select([self.slave], [], [], 0)[0])

    @property
    def screen(self):
        """The `Emulator`, brought up to date."""
        fresh = self._raw[self._emulated :]
        self._emulated += len(fresh)
        self._emulator.feed(fresh)
        return self._emulator

    @property
    def lines(self):
        return self.screen.rows

    @property
    def text(self):
        return "\n".join(self.lines).rstrip("\n")

    @property
    def all_lines(self):
        """The scrollback, then the screen."""
        screen = self.screen
        return screen.scrollback + screen.rows

    @property
    def cursor(self):
        """(column, row), from zero."""
        cursor = self.screen.cursor
        return cursor.x, cursor.y

    def skip_to_last(self, count):
        """Leave all but the last `count` bytes so far out of the emulation."""
        self._emulated = max(self._emulated, len(self._raw) - count)

    def settings(self):
        """The termios attributes and descriptor flags, to compare with `initial_settings`."""
        return termios.tcgetattr(self.slave), fcntl.fcntl(self.slave, fcntl.F_GETFL)

    @property
    def is_raw(self):
        return not termios.tcgetattr(self.slave)[3] & (termios.ICANON | termios.ISIG)

    @property
    def foreground(self):
        """The foreground process group."""
        return os.tcgetpgrp(self._master)

    def expect(self, text, timeout=TIMEOUT):
        """Wait until the screen contains `text`."""
        __tracebackhide__ = True
        wait_for(lambda: text in self.text, repr(text), timeout)

    def expect_line(self, line, timeout=TIMEOUT):
        __tracebackhide__ = True
        wait_for(lambda: line in self.lines, f"the line {line!r}", timeout)

    def expect_raw(self, data, timeout=TIMEOUT):
        __tracebackhide__ = True
        wait_for(lambda: data in self._raw, f"the bytes {data!r}", timeout)

    def wait(self, timeout=TIMEOUT):
        """The exit status (negative for a signal), once the last output has been read."""
        __tracebackhide__ = True
        wait_for(lambda: self.process.poll() is not None, f"{self.argv} to exit", timeout)
        with self._lock:
            while not self._hung_up and self._read(65536):
                pass
        return self.process.returncode

    def describe(self):
        self.skip_to_last(100_000)
        title = f"{self.name} {self.argv[-4:]}, status {self.process.poll()}"
        return waiting.framed(title, self.text.split("\n")) + f" {self.raw[-200:]!r}"

    def _relay(self):
        while not self._hung_up:
            poll = select.poll()
            poll.register(self._bell, select.POLLIN)
            reading = 0 if self._stalled else select.POLLIN
            poll.register(self._master, reading | (select.POLLOUT if self._typed else 0))
            if self._bell in dict(poll.poll()):
                os.eventfd_read(self._bell)
            rate = self.bytes_per_second
            with self._lock:
                count = self._read(rate // 100 + 1 if rate else 65536)
                self._write()
            if rate:
                time.sleep(count / rate)

    def _read(self, limit):
        if self._stalled:
            return 0
        try:
            data = os.read(self._master, limit)
        except BlockingIOError:
            return 0
        start = max(self._answered, len(self._raw) - 32)  # a query can straddle two reads
        self._raw += data
        if self.answers:
            queries = re.compile(b"|".join(map(re.escape, self.answers)))
            for query in queries.finditer(self._raw[start:]):
                self._typed += self.answers[bytes(query[0])]
                self._answered = start + query.end()
        return len(data)

    def _write(self):
        if self._typed:
            with suppress(BlockingIOError):
                del self._typed[: os.write(self._master, self._typed[:65536])]

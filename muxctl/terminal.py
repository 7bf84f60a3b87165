"""The user's terminal: raw while we use it, and as it was found afterwards."""

from __future__ import annotations

import os
import termios
import time

from muxctl.ready import wait_until_ready
from muxproto.address import reopen_terminal
from muxproto.errors import Refused
from muxproto.modes import BASELINE, SYNC_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PUSH_TITLE, _POP_TITLE = b"\x1b[22;0t", b"\x1b[23;0t"
# How long a terminal that takes nothing may delay our exit.
_STALL_SECONDS = 2.0
_MAX_WRITE = 1 << 16


class Terminal:
    """The terminal that muxctl runs in. Writing to it never blocks."""

    def __init__(self) -> None:
        if not os.isatty(0):
            raise Refused(
                "standard input is not a terminal: run this in one (ssh needs -t), or use 'new -d'"
            )
        self.fd = reopen_terminal(0)
        self.unwritten = bytearray()
        self.gone = False
        # What the server says must be written to undo its doings, beyond the baseline.
        self.undo = b""
        # The server's note of what the terminal shows, to go on from after a reconnect.
        self.mark: Any = None
        self.overdrawn = False
        self._found: list[int | list[bytes | int]] | None = None
        self._drawn_on = False

    def size(self) -> tuple[int, int]:
        try:
            cols, rows = os.get_terminal_size(self.fd)
        except OSError:
            return 0, 0
        return cols, rows

    def take_over(self) -> None:
        """In the background this stops the process, until the shell brings it forward."""
        try:
            self._make_raw()
        except termios.error:  # it has hung up, or no shell is left to do that
            raise Refused("cannot take the terminal: run this in the foreground") from None

    def _make_raw(self) -> None:
        termios.tcdrain(self.fd)
        self._found = self._found or termios.tcgetattr(self.fd)
        iflag, oflag, cflag, lflag, *speeds, controls = termios.tcgetattr(self.fd)
        iflag &= ~(termios.BRKINT | termios.ICRNL | termios.INLCR | termios.IGNCR)
        iflag &= ~(termios.ISTRIP | termios.IXON | termios.PARMRK)
        lflag &= ~(termios.ECHO | termios.ECHONL | termios.ICANON | termios.IEXTEN | termios.ISIG)
        controls[termios.VMIN], controls[termios.VTIME] = 1, 0
        raw = [iflag, oflag & ~termios.OPOST, cflag, lflag, *speeds, controls]
        termios.tcsetattr(self.fd, termios.TCSANOW, raw)

    def show(self, data: bytes) -> int:
        """Queue output from the server. Returns how many bytes of our own were queued with it."""
        own = b"" if self._drawn_on else _PUSH_TITLE
        self._drawn_on = True
        self.unwritten += own + data if own else data
        return len(own)

    def remark(self, text: str) -> None:
        """Write over the last row. The screen is then no longer what the mark says."""
        cols = self.size()[0]
        pen, cut = "\x1b[0;7m\x1b(B\x0f", text[: (cols or 80) - 1]
        self.show(SYNC_END + f"\x1b7\x1b[?6l\x1b[999H{pen}{cut}\x1b[0m\x1b[K\x1b8".encode())
        self.overdrawn = True

    def read(self) -> bytes:
        try:
            data = os.read(self.fd, 1 << 16)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        self.gone = not data
        return data

    def write(self) -> int:
        """Write what the terminal will take, and return how much that was."""
        try:
            count = os.write(self.fd, self.unwritten[:_MAX_WRITE])
        except BlockingIOError:
            return 0
        except OSError:
            self.gone = True
            return 0
        del self.unwritten[:count]
        return count

    def give_back(self, last_line: str = "") -> None:
        if self._drawn_on:
            self.unwritten += SYNC_END + self.undo + BASELINE + b"\x1b[?25h" + _POP_TITLE
            # Start a fresh line unless the cursor is at the start of one: a row of spaces wraps
            # only if it is not.
            self.unwritten += b" " * self.size()[0] + b"\r\x1b[K"
            self._drawn_on, self.undo, self.mark = False, b"", None
        if last_line:
            self.unwritten += f"[{last_line}]\x1b[K\r\n".encode()
        deadline = time.monotonic() + _STALL_SECONDS
        while self.unwritten and not self.gone and (left := deadline - time.monotonic()) > 0:
            wait_until_ready([], [self.fd], left)
            if self.write():
                deadline = time.monotonic() + _STALL_SECONDS
        self.unwritten.clear()
        # In the background the settings are another job's, and changing them would stop us.
        if self._found and not self._in_background():
            try:
                termios.tcsetattr(self.fd, termios.TCSANOW, self._found)
            except termios.error:
                self.gone = True
            self._found = None

    def _in_background(self) -> bool:
        try:
            return os.tcgetpgrp(self.fd) not in (0, os.getpgrp())
        except OSError:
            return False  # it is not our controlling terminal, or it has hung up

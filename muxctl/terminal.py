"""The user's terminal: raw while we use it, and as it was found afterwards."""

from __future__ import annotations

import os
import termios
import time

from muxctl.streams import wait_until_ready
from muxproto.text import fitted, printable
from muxproto.ui.modes import BASELINE, SYNC_END
from muxproto.wire.address import reopen_terminal
from muxproto.wire.errors import ProtocolError, Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxproto.wire.messages import Output

_PUSH_TITLE = b"\x1b[22;0t"
_POP_TITLE = b"\x1b[23;0t"
# How long a terminal that takes nothing may delay our exit.
_STALL_SECONDS = 2.0
# Far more than the largest repaint, which is all that a server may send unacknowledged.
_MAX_UNWRITTEN = 128 << 20
# Output that takes a guess away waits this long for the next guess, so that nothing flickers.
_GUESS_SECONDS = 0.01


class UserTerminal:
    """The terminal that muxctl runs in. Writing to it never blocks."""

    def __init__(self) -> None:
        if not os.isatty(0):
            raise Refused(
                "standard input is not a terminal: run this in one (ssh needs -t), or use 'new -d'"
            )
        self.fd = reopen_terminal(0)
        self.unwritten = bytearray()
        # Bytes written to the terminal and not yet acknowledged to the server. Negative while
        # bytes of our own are queued.
        self.to_acknowledge = 0
        self.gone = False
        # What the server says will reset the modes that it has set, beyond BASELINE.
        self.undo = b""
        # The server's note of what the terminal shows, to go on from after a reconnect.
        self.mark: Any = None
        # Whether we have drawn over that since, and whether we have written `undo`.
        self.overdrawn = self.undone = False
        self._found: list[int | list[bytes | int]] | None = None
        self._drawn_on = self._has_remark = False
        # What takes back the predicted echo that is showing, and until when output waits.
        self._withdrawal = b""
        self.held_until = 0.0
        # How many outputs there have been, and whether the last stopped inside an escape sequence.
        self.outputs = 0
        self.is_mid_sequence = False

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

    def hide_typing(self) -> None:
        """For a login, until `take_over`: a password may be typed before ssh has asked for it."""
        try:
            self._found = settings = termios.tcgetattr(self.fd)
            quiet = [*settings[:3], settings[3] & ~termios.ECHO, *settings[4:]]
            termios.tcsetattr(self.fd, termios.TCSANOW, quiet)
        except termios.error:
            self.gone = True

    def end_login(self, last_words: list[str]) -> None:
        """Discard what was typed for ssh. `last_words` replace a prompt that it has left."""
        termios.tcflush(self.fd, termios.TCIFLUSH)
        self.put("".join(f"\r\x1b[K{printable(line)}\r\n" for line in last_words).encode())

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

    def show(self, output: Output) -> None:
        if len(self.unwritten) > _MAX_UNWRITTEN:
            raise ProtocolError("the server sends output without waiting for the terminal")
        if not self._drawn_on:
            self.draw(b"")
        if self._withdrawal:
            self.withdraw_guess()
            self.held_until = time.monotonic() + _GUESS_SECONDS
        self.unwritten += output.data[output.written :]
        self.to_acknowledge += output.written
        self._has_remark = False
        self.outputs += 1
        self.is_mid_sequence = output.mid_sequence
        self.undo = output.undo
        self.mark = output.mark
        self.overdrawn = False
        self.undone = False

    def put(self, data: bytes) -> None:
        """Queue bytes of our own, which leave nothing to undo."""
        self.unwritten += data
        self.to_acknowledge -= len(data)

    def draw(self, data: bytes) -> None:
        """Queue bytes of our own. The screen is then no longer what the mark says."""
        self.withdraw_guess()
        self.put(data if self._drawn_on else _PUSH_TITLE + data)
        self._drawn_on = self.overdrawn = True
        self.is_mid_sequence = False

    def guess(self, data: bytes, withdrawal: bytes) -> None:
        """Queue predicted echo. The `withdrawal` is written before anything else is drawn."""
        self.put(data)
        self._withdrawal = withdrawal

    def withdraw_guess(self) -> None:
        self.guess(self._withdrawal, b"")
        self.held_until = 0.0

    def remark(self, text: str) -> None:
        """Write over the last row."""
        inverse_ascii = "\x1b[0;7m\x1b(B\x0f"
        self.draw(_on_last_row(inverse_ascii + fitted(text, (self.size()[0] or 80) - 1)))
        self._has_remark = True

    def cover(self) -> None:
        """Go to the alternate screen, with no modes set, to draw something of our own there."""
        self._erase_remark()
        self.draw(SYNC_END + self.undo + BASELINE + b"\x1b[?1049h")
        self.undo = b"\x1b[?1049l"
        self.undone = True

    def uncover(self) -> None:
        self.draw(self.undo)
        self.undo = b""

    def read(self) -> bytes:
        try:
            data = os.read(self.fd, 1 << 16)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        self.gone = not data
        return data

    def write_if_due(self) -> None:
        if self.held_until and time.monotonic() >= self.held_until:
            self.held_until = 0.0
        if self.unwritten and not self.held_until:
            self.write()

    def write(self) -> int:
        """Write what the terminal will take, and return how much that was."""
        try:
            count = os.write(self.fd, self.unwritten)
        except BlockingIOError:
            return 0
        except OSError:
            self.gone = True
            return 0
        del self.unwritten[:count]
        self.to_acknowledge += count
        return count

    def start_afresh(self) -> None:
        """Reset the terminal's modes and title, but leave it raw."""
        self.withdraw_guess()
        self._erase_remark()
        if self._drawn_on:
            self.unwritten += SYNC_END + self.undo + BASELINE + b"\x1b[?25h" + _POP_TITLE
            # Start a fresh line unless the cursor is at the start of one: a row of spaces wraps
            # only if it is not.
            self.unwritten += b" " * self.size()[0] + b"\r\x1b[K"
            self._drawn_on = False
            self.undo = b""
            self.mark = None

    def give_back(self, last_line: str = "") -> None:
        self.withdraw_guess()
        to_acknowledge = self.to_acknowledge + len(self.unwritten)
        self.start_afresh()
        if last_line:
            self.unwritten += f"[{last_line}]\x1b[K\r\n".encode()
        deadline = time.monotonic() + _STALL_SECONDS
        while self.unwritten and not self.gone and (left := deadline - time.monotonic()) > 0:
            wait_until_ready([], [self.fd], left)
            if self.write():
                deadline = time.monotonic() + _STALL_SECONDS
        self.unwritten.clear()
        self.to_acknowledge = to_acknowledge
        # In the background the settings are another job's, and changing them would stop us.
        if self._found and not self._in_background():
            try:
                termios.tcsetattr(self.fd, termios.TCSANOW, self._found)
            except termios.error:
                self.gone = True
            self._found = None

    def _erase_remark(self) -> None:
        if self._has_remark:
            self._has_remark = False
            self.draw(_on_last_row(""))

    def _in_background(self) -> bool:
        try:
            return os.tcgetpgrp(self.fd) not in (0, os.getpgrp())
        except OSError:
            return False  # it is not our controlling terminal, or it has hung up


def _on_last_row(text: str) -> bytes:
    return SYNC_END + f"\x1b7\x1b[?6l\x1b[999H{text}\x1b[0m\x1b[K\x1b8".encode()

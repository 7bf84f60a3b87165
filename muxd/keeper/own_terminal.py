"""Reads muxd's own terminal while muxd is its foreground job, and otherwise leaves it alone.

This is the keeper's work, because job control acts on the keeper and because the terminal must
be put back even if the server has crashed.
"""

import os
import signal
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from muxd.keeper.loop import Loop
from muxproto.wire.address import reopen_terminal

# In the background, input is the shell's. `fg` may send no signal, so we look again after this.
_BACK_OFF_SECONDS = 0.25


class OwnTerminal:
    """Gives the control prompt's input to `typed`. Calls `changed` on taking or letting go."""

    def __init__(
        self, loop: Loop, typed: Callable[[bytes], None], changed: Callable[[], None]
    ) -> None:
        self._loop = loop
        self._typed = typed
        self._changed = changed
        self.fd: int | None = None
        # As last seen: by the time of a hang-up it is too late to ask.
        self.in_foreground = False
        self._original: list[Any] | None = None
        with suppress(OSError):
            self.in_foreground = os.tcgetpgrp(0) == os.getpgrp()
            self.fd = reopen_terminal(0)
        if self.fd is not None:
            for number in (signal.SIGTTIN, signal.SIGTTOU):
                signal.signal(number, signal.SIG_IGN)
            loop.on_signal(signal.SIGTSTP, self._suspend)
            loop.on_signal(signal.SIGCONT, self.check_foreground)

    @property
    def is_taken(self) -> bool:
        return self._original is not None

    def check_foreground(self) -> None:
        """Take the terminal or let go of it, as its foreground job requires."""
        if self.fd is None:
            return
        try:
            self.in_foreground = os.tcgetpgrp(self.fd) == os.getpgrp()
            self._take(self.fd) if self.in_foreground else self._let_go()
        except (OSError, termios.error):
            self.close()
        else:
            self._loop.watch(self.fd, self._readable)

    def close(self) -> None:
        if self.fd is not None:
            self._let_go()
            self._loop.unwatch(self.fd)
            os.close(self.fd)
            self.fd = None

    def _readable(self) -> None:
        self.check_foreground()
        if self.fd is None:
            return
        if not self.in_foreground:
            self._loop.unwatch(self.fd)
            self._loop.after(_BACK_OFF_SECONDS, self.check_foreground)
            return
        try:
            data = os.read(self.fd, 4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._typed(data) if data else self.close()

    def _take(self, fd: int) -> None:
        current = termios.tcgetattr(fd)
        if current != _in_cbreak_mode(current):
            termios.tcsetattr(fd, termios.TCSANOW, _in_cbreak_mode(current))
        if self._original is None:
            self._original = current
            self._changed()

    def _let_go(self) -> None:
        original = self._original
        self._original = None
        if original and self.fd is not None:
            with suppress(termios.error):
                # Settings that are not ours are those of a shell that has taken over.
                if (current := termios.tcgetattr(self.fd)) == _in_cbreak_mode(current):
                    termios.tcsetattr(self.fd, termios.TCSANOW, original)
            self._changed()

    def _suspend(self) -> None:
        self._let_go()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        self._loop.on_signal(signal.SIGTSTP, self._suspend)
        self.check_foreground()


def _in_cbreak_mode(attributes: list[Any]) -> list[Any]:
    """No echo and no line editing; Ctrl-C and Ctrl-Z still signal."""
    iflag, oflag, cflag, lflag, *speeds, controls = attributes
    controls = controls.copy()
    controls[termios.VMIN], controls[termios.VTIME] = 1, 0
    lflag &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
    return [iflag & ~termios.ICRNL, oflag, cflag, lflag, *speeds, controls]

"""The server's own descriptor for the slave of a published PTY.

Without it the master would report a hang-up all the time that no visitor has the slave open. With
it the master reports no opens or closes, so those are learned from inotify.
"""

import fcntl
import os
import select
import termios
from contextlib import suppress

from muxd.base import system
from muxd.base.system import PathWatch

OPEN = "("
CLOSE = ")"
_ORDINARY_DISCIPLINE = bytes(4)  # N_TTY, as an int


class Slave:
    """`watch` is readable when `opens_and_closes` may have something to report."""

    def __init__(self, master: int) -> None:
        self._master = master
        self.name = system.unlock_private_slave(master)
        self._fd: int | None = self._open()
        self._reopenings = 0
        try:
            self.watch = PathWatch(self.name, PathWatch.OPENED | PathWatch.CLOSED)
        except OSError:
            self._let_go()
            raise

    def opens_and_closes(self) -> str:
        """An OPEN or a CLOSE for each by a visitor, in order. Equal neighbours may have merged."""
        seen = "".join(OPEN if event & PathWatch.OPENED else CLOSE for event in self.watch.events())
        ours = self._reopenings
        self._reopenings = 0
        return seen.replace(CLOSE + OPEN, "", ours)

    def probe(self) -> bool:
        """Whether a visitor has it open. This ends exclusive use, and reopens our descriptor."""
        self.end_exclusive_use()
        return self._reopen()

    def end_exclusive_use(self) -> None:
        """TIOCEXCL would keep us from reopening the slave, and would outlast the visitor."""
        fcntl.ioctl(self._descriptor(), termios.TIOCNXCL)

    def has_unread_output(self) -> bool:
        return bool(system.poll_one(self._descriptor()) & select.POLLIN)

    def reset(self) -> None:
        """Raw, with nothing unread, whatever the last visitor did."""
        fd = self._descriptor()
        # Even setting the same one fails a newcomer's blocking read or write with EAGAIN.
        if fcntl.ioctl(fd, termios.TIOCGETD, bytes(4)) != _ORDINARY_DISCIPLINE:
            fcntl.ioctl(fd, termios.TIOCSETD, _ORDINARY_DISCIPLINE)
        termios.tcflow(fd, termios.TCOON)
        *_, controls = termios.tcgetattr(fd)
        controls[termios.VMIN], controls[termios.VTIME] = 1, 0
        raw = [0, 0, termios.CS8 | termios.CREAD, 0, termios.B115200, termios.B115200, controls]
        termios.tcsetattr(fd, termios.TCSANOW, raw)
        termios.tcflush(fd, termios.TCIFLUSH)

    def stop_echo(self) -> None:
        with suppress(termios.error):  # a visitor's own line discipline may have no settings
            attributes = termios.tcgetattr(fd := self._descriptor())
            if attributes[3] & termios.ECHO:
                attributes[3] &= ~termios.ECHO
                termios.tcsetattr(fd, termios.TCSANOW, attributes)

    def close(self) -> None:
        self.watch.close()
        self._let_go()

    def _descriptor(self) -> int:
        """A visitor's `vhangup`, as getty makes, leaves every open descriptor useless."""
        if self._fd is None or not os.isatty(self._fd):
            self._reopen()
        assert self._fd is not None
        return self._fd

    def _reopen(self) -> bool:
        """Returns whether anyone else has it open, which the master tells only while we do not."""
        # macOS puts a terminal's settings back to their defaults at its last close.
        settings = None
        if not system.LINUX and self._fd is not None and os.isatty(self._fd):
            settings = termios.tcgetattr(self._fd)
        with self.watch.unmerged():  # or a visitor's open could pass for ours
            self._let_go()
            visited = not system.poll_one(self._master) & select.POLLHUP
            self._fd = self._open()
        if settings:
            termios.tcsetattr(self._fd, termios.TCSANOW, settings)
        self._reopenings += 1
        return visited

    def _open(self) -> int:
        return os.open(self.name, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)

    def _let_go(self) -> None:
        fd = self._fd
        self._fd = None
        if fd is not None:
            os.close(fd)

"""Input that has yet to reach a pane's program, in a file that outlives the server.

A client forgets input once the server has acknowledged it. So such input is added to a memory file
that the keeper holds, and is written to the PTY from there. On Linux one system call both writes it
and moves the file's position, which the keeper's descriptor shares. Whenever the server is killed,
the position therefore says exactly what the program has been given.
"""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from muxd.base.log import log
from muxd.base.system import memory_file

# Once all has been written, a file of this size is emptied.
_EMPTIED_AT = 16 << 10
# If input always waits, what is left moves to a new file once this much has been written.
_MOVED_AT = 16 << 20


class InputJournal:
    """One pane's journal. It has a file from the first input on.

    `entrust` is given the descriptor of each new file, and returns once it has been sent.
    """

    def __init__(self, entrust: Callable[[int], None]) -> None:
        self._entrust = entrust
        self._fd: int | None = None
        self.length = self._position = 0
        self._can_send = sys.platform == "linux"
        self._has_failed = False

    @property
    def has_file(self) -> bool:
        return self._fd is not None

    def add(self, data: bytes) -> bool:
        """Returns whether it was added. If not, it can still be written to the PTY directly."""
        try:
            if self._fd is None:
                self._start_file(data)
            else:
                write_at(self._fd, data, self.length)
                self.length += len(data)
        except OSError as error:
            if not self._has_failed:
                log(f"queued input would not survive a crash: {error.strerror}")
            self._has_failed = True
            if self._fd is not None:
                os.ftruncate(self._fd, self.length)
            return False
        return True

    def write(self, master: int, data: bytes | memoryview) -> int:
        """As `os.write`, for the oldest data that has been added and not written."""
        assert self._fd is not None
        try:
            count = self._transfer(self._fd, master, data)
        except BlockingIOError:
            raise
        except OSError:  # the pump discards it
            self._position = os.lseek(self._fd, len(data), os.SEEK_CUR)
            raise
        self._position += count
        self._free_what_is_written(self._fd)
        return count

    def close(self) -> None:
        """The keeper's descriptor stays, in case this is the server's own end."""
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def _transfer(self, fd: int, master: int, data: bytes | memoryview) -> int:
        if self._can_send:
            try:
                return os.sendfile(master, fd, None, len(data))
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOSYS):
                    raise
                self._can_send = False  # early releases of Linux 5.10 cannot send to a terminal
        count = os.write(master, data)
        os.lseek(fd, count, os.SEEK_CUR)
        return count

    def _free_what_is_written(self, fd: int) -> None:
        if self._position == self.length >= _EMPTIED_AT:
            os.ftruncate(fd, 0)  # first, since the other order would make it all unwritten again
            self.length = self._position = os.lseek(fd, 0, os.SEEK_SET)
        elif self._position > _MOVED_AT:
            with suppress(OSError):  # the old file serves as well, and the next write tries again
                self._start_file(unwritten(fd))

    def _start_file(self, data: bytes) -> None:
        fd = memory_file("muxd-input")
        try:
            write_at(fd, data, 0)
            self._entrust(fd)
        except OSError:
            os.close(fd)
            raise
        self.close()
        self._fd = fd
        self.length = len(data)
        self._position = 0


def unwritten(fd: int) -> bytes:
    """The input in a journal's file that has not reached the PTY."""
    start = os.lseek(fd, 0, os.SEEK_CUR)
    return os.pread(fd, max(os.fstat(fd).st_size - start, 0), start)


def write_at(fd: int, data: bytes, offset: int) -> None:
    while (count := os.pwrite(fd, data, offset)) < len(data):
        data, offset = data[count:], offset + count

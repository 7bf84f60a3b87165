"""A copy of a pane's queued input that outlives the server.

A client forgets input once the server has acknowledged it. So what has been acknowledged and is not
yet in the PTY is also written to a memory file, which the keeper holds.
"""

import os
from collections.abc import Callable

from muxd.log import log
from muxd.system import memory_file

# The file starts with the count of its bytes that have reached the PTY.
_HEADER = 8
# Past this many of those, the rest moves to a new file.
_MOST_SPENT = 16 << 20


class InputJournal:
    """One pane's journal. It has a file only while input waits, which is seldom.

    `entrust` is given the descriptor of each new file, and None when there is no longer one.
    """

    def __init__(self, entrust: Callable[[int | None], None]) -> None:
        self._entrust = entrust
        self._fd: int | None = None
        self._spent = self._length = 0

    def add(self, data: bytes | memoryview) -> None:
        try:
            if not self._length:
                self._start_file(data)
            elif self._fd is not None:
                _write(self._fd, data, _HEADER + self._length)
        except OSError as error:
            self._give_up(error)
        self._length += len(data)

    def spend(self, count: int) -> None:
        """So many more bytes have reached the PTY."""
        self._spent += count
        if self._spent == self._length:
            self._spent = self._length = 0
            self._end_file()
        elif self._fd is not None:
            try:
                _write(self._fd, self._spent.to_bytes(_HEADER), 0)
                if self._spent > _MOST_SPENT:
                    self._start_file(unspent(self._fd))
                    self._spent, self._length = 0, self._length - self._spent
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        """Stop keeping it. The keeper's copy stays, in case this is the server's own end."""
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def _start_file(self, data: bytes | memoryview) -> None:
        earlier, self._fd = self._fd, memory_file("muxd-input")
        if earlier is not None:
            os.close(earlier)
        _write(self._fd, data, _HEADER)
        self._entrust(self._fd)

    def _end_file(self) -> None:
        if self._fd is not None:
            self.close()
            self._entrust(None)

    def _give_up(self, error: OSError) -> None:
        """The input is still delivered. The next file is tried once the queue has been empty."""
        log(f"queued input would not survive a crash: {error.strerror}")
        self._end_file()


def unspent(fd: int) -> bytes:
    """The input in a journal's file that has not reached the PTY."""
    start = _HEADER + int.from_bytes(os.pread(fd, _HEADER, 0))
    return os.pread(fd, max(os.fstat(fd).st_size - start, 0), start)


def _write(fd: int, data: bytes | memoryview, offset: int) -> None:
    while data:
        count = os.pwrite(fd, data, offset)
        data, offset = data[count:], offset + count

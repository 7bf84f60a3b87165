"""A fixed block of the latest output, addressed by absolute offset. Appending never waits.

It lives in a memory file that the keeper also holds, so it outlives the server.
"""

import mmap
import os

from muxd.base.system import memory_file

_HEADER = 8


def new_ring_file(size: int) -> int:
    fd = memory_file("muxd-ring")
    try:
        os.ftruncate(fd, _HEADER + size)
    except OSError:
        os.close(fd)
        raise
    return fd


class Ring:
    """Holds the bytes from `start` up to `end`. The caller keeps the descriptor."""

    def __init__(self, fd: int) -> None:
        self._map = mmap.mmap(fd, 0)
        self.size = len(self._map) - _HEADER
        self.end = int.from_bytes(self._map[:_HEADER], "little")

    @property
    def start(self) -> int:
        return max(0, self.end - self.size)

    def append(self, data: bytes) -> None:
        end = self.end + len(data)
        data = data[-self.size :]
        at = (end - len(data)) % self.size
        first = min(len(data), self.size - at)
        self._map[_HEADER + at : _HEADER + at + first] = data[:first]
        if first < len(data):
            self._map[_HEADER : _HEADER + len(data) - first] = data[first:]
        self.end = end
        self._map[:_HEADER] = end.to_bytes(_HEADER, "little")

    def read(self, start: int, stop: int) -> bytes:
        """A reader whose offset is below `self.start` has missed the difference, and must skip."""
        assert self.start <= start <= stop <= self.end
        at = _HEADER + start % self.size
        first = self._map[at : at + stop - start]
        return first + self._map[_HEADER : _HEADER + stop - start - len(first)]

    def before(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes that end at this offset."""
        return self.read(max(offset - count, self.start), offset)

    def close(self) -> None:
        self._map.close()

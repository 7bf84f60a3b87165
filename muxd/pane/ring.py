"""A fixed block of the latest output, addressed by absolute offset. Appending never waits.

It lives in a memory file that the keeper also holds, so it outlives the server. The file has the
end offset, the bytes, spare room, and a trailer. While a pane is quiet, its older bytes are kept
compressed in the spare room, and their pages are given back. Reading them expands them again.
"""

import mmap
import os
import struct
from collections.abc import Iterator
from functools import partial

from muxd.base import compression
from muxd.base.system import LINUX, memory_file
from muxd.screen.steps import Steps, long_call

_HEADER = 8
# Set in the header if the file has a trailer. A ring from 0.2.0 has none, nor any spare room.
_HAS_TRAILER = 1 << 63
# The ring's size; the offsets between which it is compressed; and their length, or 0 if it is not.
_TRAILER = struct.Struct("<4Q")
_LENGTH_BYTES = 8
# Nearly every read is of the newest bytes, so these are never compressed.
_NEWEST = 32 << 10
# All is compressed afresh each time, which fewer new bytes than this are not worth.
_WORTH_COMPRESSING = 64 << 10
# Expanding holds up the server for a millisecond a megabyte, so larger rings are left as they are.
_LARGEST_COMPRESSED = 4 << 20


def new_ring_file(size: int) -> int:
    # Only Linux can give back a part of a file's memory.
    room = size // 2 if LINUX and size <= _LARGEST_COMPRESSED else 0
    fd = memory_file("muxd-ring")
    try:
        os.ftruncate(fd, _HEADER + size + room + _TRAILER.size)
        os.pwrite(fd, _HAS_TRAILER.to_bytes(_HEADER, "little"), 0)
        os.pwrite(fd, _TRAILER.pack(size, 0, 0, 0), _HEADER + size + room)
    except OSError:
        os.close(fd)
        raise
    return fd


class Ring:
    """Holds the bytes from `start` up to `end`. The caller keeps the descriptor."""

    def __init__(self, fd: int) -> None:
        self._map = mmap.mmap(fd, 0)
        header = int.from_bytes(self._map[:_HEADER], "little")
        self._flag = header & _HAS_TRAILER
        self.end = header - self._flag
        self.size = len(self._map) - _HEADER
        self._trailer = len(self._map) - _TRAILER.size
        # A read from before this offset may need what is compressed.
        self._compressed_to = 0
        if self._flag:
            self.size, _, stop, length = _TRAILER.unpack_from(self._map, self._trailer)
            self._compressed_to = stop if length else 0

    @property
    def start(self) -> int:
        return max(0, self.end - self.size)

    def append(self, data: bytes) -> None:
        end = self.end + len(data)
        self._write(data[-self.size :], end)
        self.end = end
        self._map[:_HEADER] = (end | self._flag).to_bytes(_HEADER, "little")

    def read(self, start: int, stop: int) -> bytes:
        """A reader whose offset is below `self.start` has missed the difference, and must skip."""
        assert self.start <= start <= stop <= self.end
        if start < self._compressed_to:
            self._expand()
        at = _HEADER + start % self.size
        first = self._map[at : min(at + stop - start, _HEADER + self.size)]
        return first + self._map[_HEADER : _HEADER + stop - start - len(first)]

    def before(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes that end at this offset."""
        return self.read(max(offset - count, self.start), offset)

    def compress(self) -> Steps[None]:
        """Output may be appended between the steps, and a crash may come at any point."""
        room = self._trailer - _HEADER - self.size
        start, stop = self.start, self.end - _NEWEST
        if room <= 0 or stop - max(start, self._compressed_to) < _WORTH_COMPRESSING:
            return
        self._expand()
        data = self.read(start, stop)
        self._compressed_to = stop  # even if this fails, so that it is not tried at every rest
        packed = yield from long_call(partial(compression.compress, data))
        if self._map.closed or len(packed) > min(room, (stop - start) // 2):
            return
        self._map[self._trailer - len(packed) : self._trailer] = packed
        _TRAILER.pack_into(self._map, self._trailer, self.size, start, stop, 0)
        self._map[-_LENGTH_BYTES:] = len(packed).to_bytes(_LENGTH_BYTES, "little")
        self._compressed_to = stop
        for first, last in self._places(max(start, self.start), stop):
            self._give_back(first, last)

    def close(self) -> None:
        self._map.close()

    def _write(self, data: bytes, end: int) -> None:
        at = (end - len(data)) % self.size
        first = min(len(data), self.size - at)
        self._map[_HEADER + at : _HEADER + at + first] = data[:first]
        if first < len(data):
            self._map[_HEADER : _HEADER + len(data) - first] = data[first:]

    def _expand(self) -> None:
        """It asks the trailer first, since the server of a refused upgrade may have done this."""
        _, start, stop, length = _TRAILER.unpack_from(self._map, self._trailer)
        if length:
            if stop > self.start:
                data = compression.decompress(self._map[self._trailer - length : self._trailer])
                self._write(data[max(self.start - start, 0) :], stop)
            self._map[-_LENGTH_BYTES:] = bytes(_LENGTH_BYTES)
            self._give_back(self._trailer - length, self._trailer)
        self._compressed_to = 0

    def _places(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """The one or two parts of the file that hold these offsets."""
        while start < stop:
            at = start % self.size
            length = min(stop - start, self.size - at)
            yield _HEADER + at, _HEADER + at + length
            start += length

    def _give_back(self, first: int, last: int) -> None:
        """Frees the whole pages in this part of the file."""
        first += -first % mmap.PAGESIZE
        last -= last % mmap.PAGESIZE
        if first < last:
            self._map.madvise(mmap.MADV_REMOVE, first, last - first)

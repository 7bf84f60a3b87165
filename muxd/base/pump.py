"""A queue of bytes for a PTY, a device or a socket, which writes them as soon as it can."""

import os
import time
from collections import deque
from collections.abc import Callable

import trio

# Writes some of the bytes to a descriptor, as `os.write` does.
Writer = Callable[[int, bytes | memoryview], int]


class Parcel:
    """Bytes that a pump could not write at once. `rest` is what is still to be written.

    The sender may set `moved`, to be told each time how many more have gone and how many are left.
    """

    def __init__(self, rest: memoryview, writer: Writer) -> None:
        self.rest = rest
        self.writer = writer
        self.moved: Callable[[int, int], None] = lambda _gone, _left: None


class Pump:
    """Writes to a non-blocking descriptor in order, and queues what it will not take yet.

    Putting never waits, so it is for each sender to bound what it has queued. If the reader goes,
    what was meant for it is `discarded`. The owner runs `run`, and calls `close` before it closes
    the descriptor.
    """

    def __init__(self, fd: int | None, before_writing: Callable[[], None] | None = None) -> None:
        self._fd = fd
        self._before_writing = before_writing
        self.parcels: deque[Parcel] = deque()
        self.queued = self.high_water = self.written = self.discarded = 0
        # When the descriptor last took something that had had to wait.
        self.unblocked_at = 0.0
        self._blocked = trio.lowlevel.ParkingLot()
        self._moved = trio.lowlevel.ParkingLot()

    @property
    def is_open(self) -> bool:
        return self._fd is not None

    def put(self, data: bytes, writer: Writer = os.write) -> Parcel | None:
        """Returns the part that has to wait, if any does."""
        # At once if possible, because waking the task would delay every key and every echo.
        count = 0 if self.parcels else self._write(data, writer)
        if count == len(data):
            return None
        self.parcels.append(parcel := Parcel(memoryview(data)[count:], writer))
        self.queued += len(parcel.rest)
        self.high_water = max(self.high_water, self.queued)
        self._blocked.unpark_all()
        return parcel

    def withdraw(self, parcel: Parcel) -> None:
        """Take back the unwritten part of this parcel."""
        if parcel in self.parcels:
            self.parcels.remove(parcel)
            self.queued -= len(parcel.rest)
            self._moved.unpark_all()

    def clear(self) -> None:
        while self.parcels:
            self.withdraw(self.parcels[0])

    def flush(self) -> None:
        """Write as much as the descriptor will take now."""
        while self.parcels:
            parcel = self.parcels[0]
            if not (count := self._write(parcel.rest, parcel.writer)):
                return
            parcel.rest = parcel.rest[count:]
            self.queued -= count
            if not parcel.rest:
                self.parcels.popleft()
            self.unblocked_at = time.monotonic()
            parcel.moved(count, len(parcel.rest))
            self._moved.unpark_all()

    async def until(self, condition: Callable[[], bool]) -> None:
        """Waits for a condition that can only come true as the queue shrinks."""
        await trio.lowlevel.checkpoint()
        while not condition():
            await self._moved.park()

    async def drain(self) -> None:
        await self.until(lambda: not self.parcels)

    async def run(self) -> None:
        while self._fd is not None:
            if self.parcels:
                await trio.lowlevel.wait_writable(self._fd)
                self.flush()
            else:
                await self._blocked.park()

    def close(self) -> None:
        """Discard what is queued, and all that is put from now on."""
        self._fd = None
        self.flush()

    def _write(self, data: bytes | memoryview, writer: Writer) -> int:
        """Returns how many bytes are dealt with, by being written or discarded."""
        if self._fd is not None and data:
            if self._before_writing:
                self._before_writing()
            try:
                count = writer(self._fd, data)
            except BlockingIOError:
                return 0
            except OSError:
                pass  # the other end has gone, which whoever reads from it will report
            else:
                self.written += count
                return count
        self.discarded += len(data)
        return len(data)

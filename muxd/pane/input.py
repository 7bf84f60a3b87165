"""A pane's input queue, and the task that writes it to the PTY.

Nothing is refused. The queue is bounded because each sender waits to hear that its input was
written before it sends much more.
"""

import os
import re
import select
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import trio

from muxd.system import poll_now

# A program that asks and asks but never reads gets no more answers than this.
_MAX_QUEUED_REPLIES = 256 << 10
_CHECK_SECONDS = 1.0
# Enter, Ctrl-C and Ctrl-L, the last also as the kitty protocol sends it.
_ENDS_OR_CLEARS = re.compile(rb"[\r\n\x03\x0c]|\x1b\[108;5u")


@dataclass
class Queued:
    data: memoryview
    written: Callable[[], None] | None


class InputQueue:
    """All that is on its way to one program. `on_command` hears of Enter, Ctrl-C and Ctrl-L."""

    def __init__(self, master: int | None, tty: str) -> None:
        self._master, self._tty = master, tty
        self.on_command: Callable[[], None] = lambda: None
        self.queue: deque[Queued] = deque()
        self.queued = self.high_water = self.total = self.discarded = 0
        # Whether a shell could find anything on its line: keys or replies since the last Enter.
        self.mid_line = False
        self._queued_replies = 0
        self._arrived = trio.Event()
        self._unread_since = self._checked = 0.0

    def put(self, data: bytes, written: Callable[[], None] | None = None) -> bool:
        """`written` is called once all of it is in the PTY, or the pane has ended.

        Returns whether that was at once.
        """
        if data:
            self.mid_line = data[-1] not in b"\r\n\x03"
        if _ENDS_OR_CLEARS.search(data):
            self.on_command()
        return self._enqueue(data, written)

    def _enqueue(self, data: bytes, written: Callable[[], None] | None) -> bool:
        self._note_time()
        self.queue.append(Queued(memoryview(data), written))
        self.queued += len(data)
        if len(self.queue) == 1:
            self._write()  # at once: waking the task would delay every key
        if self.queue:
            self.high_water = max(self.high_water, self.queued)
            self._arrived.set()
        return not self.queue

    def reply(self, data: bytes) -> None:
        self._queued_replies = self._queued_replies + len(data) if self.queue else 0
        if self._queued_replies <= _MAX_QUEUED_REPLIES:
            self.mid_line = True
            self._enqueue(data, None)

    def unread_seconds(self) -> float:
        """How long the program has left input unread, to within a second."""
        since = self._unread_since
        return time.monotonic() - since if since and self.is_unread else 0.0

    @property
    def is_unread(self) -> bool:
        return bool(self.queue) or self._in_kernel()

    async def run(self) -> None:
        while self._master is not None:
            await self._arrived.wait()
            while self.queue:
                await trio.lowlevel.wait_writable(self._master)
                if self._write():
                    self._unread_since = time.monotonic()
            self._arrived = trio.Event()

    def close(self) -> None:
        self._master = None
        self._write()

    def _write(self) -> bool:
        before = self.total
        while self.queue:
            head = self.queue[0]
            count, written = len(head.data), self.total
            if self._master is not None and count:
                try:
                    count = os.write(self._master, head.data)
                    self.total += count
                except BlockingIOError:
                    break
                except OSError:
                    pass  # the program has gone, and its input goes with it
            self.queued -= count
            self.discarded += count - (self.total - written)
            head.data = head.data[count:]
            if head.data:
                break
            self.queue.popleft()
            if head.written:
                head.written()
        return self.total > before

    def _note_time(self) -> None:
        now = time.monotonic()
        if now - self._checked > _CHECK_SECONDS:
            self._checked = now
            if not self.is_unread:
                self._unread_since = now

    def _in_kernel(self) -> bool:
        if self._master is None:
            return False
        try:
            slave = os.open(self._tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        except OSError:
            return False
        try:
            # Unlike FIONREAD, this waits for input that is on its way.
            return bool(poll_now(slave) & select.POLLIN)
        finally:
            os.close(slave)

"""A private link between two of muxd's processes: frames that can carry descriptors.

Sending and receiving never block, and whoever must wait says so. The notes between keeper and
server are listed in docs/contributing/architecture.md.
"""

import array
import errno
import math
import os
import select
import socket
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from muxproto.wire.framing import FrameReader, pack

# Where a process that is started as a `Peer` finds its end of the channel.
CHANNEL_FD = 3
_MOST_DESCRIPTORS = 8
_RETRY_SECONDS = 0.002
# macOS refuses a message with descriptors that does not fit its socket's buffer whole.
_MOST_WITH_DESCRIPTORS = 1024
# Shortages whose end no event reports, so a send is retried: too many descriptors in transit (other
# programs' count too), low kernel memory, and on macOS a buffer that is nearly full.
_TRANSIENT_ERRORS = (errno.ETOOMANYREFS, errno.ENOBUFS, errno.ENOMEM, errno.EMSGSIZE)

Note = dict[str, Any]


class Channel:
    """One end of the socket pair between two processes. What cannot be sent at once is queued."""

    def __init__(self, link: socket.socket) -> None:
        link.setblocking(False)
        self.socket = link
        self._frames = FrameReader()
        self._arrived: deque[list[int]] = deque()
        self._unsent: deque[tuple[bytes, list[int]]] = deque()

    @classmethod
    def inherited(cls) -> "Channel":
        """The channel to the process that started this one."""
        os.set_inheritable(CHANNEL_FD, False)
        return cls(socket.socket(fileno=CHANNEL_FD))

    @property
    def backed_up(self) -> bool:
        return bool(self._unsent)

    def send(self, op: str, fds: Sequence[int] = (), **fields: Any) -> None:
        """Send a note, or queue it for `flush`. The caller keeps its descriptors."""
        frame = pack({"op": op, "fds": len(fds), **fields})
        sent = 0 if self._unsent else self._write(frame, fds)
        if sent < len(frame):
            self._unsent.append((frame[sent:], [] if sent else [os.dup(fd) for fd in fds]))

    def flush(self) -> None:
        while self._unsent:
            frame, fds = self._unsent[0]
            sent = self._write(frame, fds)
            if not sent:
                return
            close_all(fds)
            self._unsent.popleft()
            if sent < len(frame):
                self._unsent.appendleft((frame[sent:], []))

    def receive(self) -> Iterator[Note]:
        """The notes that have arrived, each with its `fds`. Raises EOFError at the end.

        A note whose descriptors did not fit under this process's limit has none.
        """
        while True:
            while (note := self._frames.take()) is not None:
                fds = self._arrived.popleft() if note["fds"] else []
                if len(fds) < note["fds"]:
                    close_all(fds)
                    fds = []
                yield note | {"fds": fds, "lost_fds": len(fds) < note["fds"]}
            try:
                data, fds, flags, _ = socket.recv_fds(self.socket, 1 << 16, _MOST_DESCRIPTORS)
            except BlockingIOError:
                return
            except ConnectionError:
                data = b""
            if not data:
                raise EOFError
            for fd in fds:
                os.set_inheritable(fd, False)
            if fds or flags & socket.MSG_CTRUNC:
                self._arrived.append(fds)
            self._frames.feed(data)

    def next_note(self, deadline: float = math.inf) -> Note:
        """Blocks. Raises EOFError, or TimeoutError once the monotonic clock passes `deadline`."""
        while True:
            self.flush()
            for note in self.receive():
                return note
            self._wait_for(select.POLLIN | (select.POLLOUT if self.backed_up else 0), deadline)

    def drain(self, deadline: float = math.inf) -> None:
        """Blocks until the other end can read all that was sent."""
        while self.backed_up:
            self._wait_for(select.POLLOUT, deadline)
            self.flush()

    def _wait_for(self, events: int, deadline: float) -> None:
        poll = select.poll()
        poll.register(self.socket, events)
        left = max(deadline - time.monotonic(), 0)
        if not poll.poll(None if left == math.inf else left * 1000):
            raise TimeoutError

    def close(self) -> None:
        for fds in (*self._arrived, *(fds for _, fds in self._unsent)):
            close_all(fds)
        self._arrived.clear()
        self._unsent.clear()
        self.socket.close()

    def _write(self, frame: bytes, fds: Sequence[int]) -> int:
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else []
        try:
            return self.socket.sendmsg([frame[:_MOST_WITH_DESCRIPTORS] if fds else frame], rights)
        except BlockingIOError:
            return 0
        except ConnectionError:
            return len(frame)  # the other end is gone, which `receive` reports
        except OSError as error:
            if error.errno not in _TRANSIENT_ERRORS:
                raise
            time.sleep(_RETRY_SECONDS)
            return 0


def close_all(fds: Sequence[int]) -> None:
    for fd in fds:
        os.close(fd)

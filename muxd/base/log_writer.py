"""Writes lines to a descriptor that may stall, close, or be shared with the user's shell.

A thread does the blocking, since making a shared descriptor non-blocking would change it for all.
"""

import os
import select
import threading

_MAX_BYTES = 1 << 20


class LogWriter:
    """A queue of lines for one descriptor. Past a limit it drops lines, and says how many."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._lines: list[bytes] = []
        self._unwritten = self._dropped = 0
        self._changed = threading.Condition()
        threading.Thread(target=self._drain, daemon=True).start()

    def write(self, line: bytes) -> None:
        with self._changed:
            if self._unwritten > _MAX_BYTES:
                self._dropped += 1
                return
            if self._dropped:
                line = b"[muxd: %d lines dropped]\n%s" % (self._dropped, line)
                self._dropped = 0
            self._lines.append(line)
            self._unwritten += len(line)
            self._changed.notify_all()

    def flush(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._unwritten, seconds)

    def _drain(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
                batch = b"".join(self._lines)
                self._lines = []
            self._write_all(memoryview(batch))
            with self._changed:
                self._unwritten -= len(batch)
                self._changed.notify_all()

    def _write_all(self, data: memoryview) -> None:
        while data:
            try:
                data = data[os.write(self._fd, data) :]
            except BlockingIOError:
                poll = select.poll()  # `select` refuses descriptors from 1,024 on
                poll.register(self._fd, select.POLLOUT)
                poll.poll()
            except OSError:
                return

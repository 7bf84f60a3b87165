"""Writes a pane to an asciicast v2 file. A thread waits for the disk, so nothing else does."""

import json
import os
import time
from contextlib import suppress
from functools import partial

import trio

from muxd.pane.pane import Follower, Pane
from muxd.pane.spool import MAX_SPOOL
from muxd.pane.worker_thread import in_thread
from muxd.screen.steps import at_once

_BATCH = 1 << 20


class Recording(Follower):
    """One pane's recording to one file, whose descriptor it owns.

    `unwritten` belongs at `offset` in the file. `failure` says why it stopped, if it had to.
    """

    def __init__(self, pane: Pane, fd: int, path: str, started: float) -> None:
        self.pane = pane
        self.fd = fd
        self.path = path
        self.started = started
        self.offset = 0
        self.unwritten = bytearray()
        self.failure = ""
        # Set after the first write, whatever came of it, and after the last.
        self.tried = trio.Event()
        self.finished = trio.Event()
        self._whole_lines = 0
        self._wakeup = trio.Event()
        self._is_on = True
        pane.follow(self)

    def begin(self) -> None:
        cols, rows = self.pane.size
        env = {"TERM": "xterm-256color"}
        self._add(
            {"version": 2, "width": cols, "height": rows, "timestamp": int(time.time()), "env": env}
        )
        self.repaint()

    def go_on(self, in_flight: tuple[int, bytes] | None) -> None:
        """From where an upgrade left off, or after a crash from the file's last whole line."""
        if in_flight:
            self.offset, self.unwritten[:] = in_flight
        else:
            size = os.fstat(self.fd).st_size
            start = max(size - 8 * _BATCH, 0)
            self.offset = start + os.pread(self.fd, size - start, start).rfind(b"\n") + 1
            self.event("m", "the server restarted") if self.offset else self.begin()
            self.resized(*self.pane.size)
            self.repaint()
        self._whole_lines = self.offset

    def repaint(self) -> None:
        self._printed(b"\x1bc" + at_once(self.pane.screen.frozen(0).painted(0))[1])

    def event(self, code: str, data: str) -> None:
        self._add([round(time.monotonic() - self.started, 6), code, data])

    def stop(self) -> None:
        self._is_on = False
        self.pane.unfollow(self)
        self._wakeup.set()

    def resized(self, cols: int, rows: int) -> None:
        if self._is_on:
            self.event("r", f"{cols}x{rows}")

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        self._printed(data)

    def output_ended(self, pane: Pane) -> None:
        self.stop()

    async def run(self) -> None:
        """Returns once stopped and written out."""
        try:
            while self.unwritten or self._is_on:
                self._wakeup = trio.Event()
                if batch := self.unwritten[:_BATCH]:
                    self._wrote(await in_thread(partial(os.pwrite, self.fd, batch, self.offset)))
                else:
                    await self._wakeup.wait()
        except OSError as error:
            self.failure = error.strerror or str(error)
        finally:
            self.stop()
            with suppress(OSError):
                if self.unwritten and not self.failure:  # the server is stopping
                    self._wrote(os.pwrite(self.fd, self.unwritten, self.offset))
                os.ftruncate(self.fd, self._whole_lines)
            self.unwritten.clear()
            os.close(self.fd)
            self.tried.set()
            self.finished.set()

    def _wrote(self, count: int) -> None:
        if (last := self.unwritten.rfind(b"\n", 0, count)) >= 0:
            self._whole_lines = self.offset + last + 1
        del self.unwritten[:count]
        self.offset += count
        self.tried.set()

    def _printed(self, data: bytes) -> None:
        self.event("o", data.decode(errors="replace"))

    def _add(self, item: object) -> None:
        if len(self.unwritten) > MAX_SPOOL:
            self.failure = "the disk fell 64 MiB behind"
            self.stop()
        else:
            self.unwritten += json.dumps(item, ensure_ascii=False).encode() + b"\n"
            self._wakeup.set()

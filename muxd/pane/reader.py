"""Reads a PTY's master in slices of bounded time. It never waits for a client."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import trio

from muxd.base.system import poll_one
from muxd.pane.output import Output
from muxd.pane.read_priority import read_priority
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free

_READ_SIZE = 4096
_MOST_A_PTY_HOLDS = 128 << 10
# How long the whole server may block for the answer to a key.
_ANSWER_SECONDS = 0.001
# A thread that reflows or saves the screen may hold the program up for this long, and no longer.
_PATIENCE_SECONDS = 0.05
_MAX_BACKLOG = 64 << 20
# After a read as short as an echo, another would most likely find nothing.
_SHORT_READ = 64
# Output that is all notifications or reports takes a whole slice for so few bytes.
_MIN_BATCH = 256
_FIRST_BATCH = 2048
# A crash loses the batch that has been read and not yet stored.
_MAX_BATCH = 16 << 10
# An image's data is quick to take, so batches are large. A sixel's takes about a millisecond.
_IMAGE_BATCH = 32 << 10


class Reader:
    """Moves one pane's output from its PTY to its `Output`. `total` counts the bytes read.

    `is_drained`: the last slice took all that the PTY had.
    """

    def __init__(self, output: Output) -> None:
        self._output = output
        self.total = output.ring.end
        self.is_drained = self._is_asleep = False
        self._sleep = trio.CancelScope()
        self._batch_size = _FIRST_BATCH
        # What was read while a thread had the screen. It is taken before anything newer.
        self.backlog = bytearray()

    async def run(self, master: int, after_output: Callable[[], None]) -> None:
        """Returns at the end of the output."""
        while True:
            while self._output.screen.is_lent:
                await self._outlast_loan(master, after_output)
            try:
                self._take_slice(master, after_output)
            except EOFError:
                await self._finish_jobs(after_output)
                return
            if self._output.job:
                await self._finish_jobs(after_output)
            elif self.is_drained:
                await self._until_readable(master)
                await self._finish_jobs(after_output)  # the answer to a key may have begun one
            else:  # more is likely there, and asking a PTY whether it is readable is slow
                await trio.sleep(read_priority.pause_for(self))

    async def take_the_rest(self, master: int, after_output: Callable[[], None]) -> None:
        """Reads what the PTY holds already, and waits for no more."""
        enough = self.total + len(self.backlog) + _MOST_A_PTY_HOLDS
        while (before := self.total) < enough:
            await self._finish_jobs(after_output)
            await until_free(self._output.screen)
            with suppress(EOFError):
                self._take_slice(master, after_output)
            if self.total == before:
                return
            await trio.lowlevel.checkpoint()

    def take_answer(self, master: int, after_output: Callable[[], None]) -> None:
        """After a key, blocks briefly and reads the answer without waking the reader's task.

        A turn of the loop would take longer than most programs do to answer.
        """
        if not self._is_asleep or self._output.screen.is_lent or self._output.job:
            return
        self._batch_size = _MAX_BATCH
        before = self.total
        try:
            self._take_slice(master, after_output)
            if self.total > before or not read_priority.may_block():
                return
            if poll_one(master, _ANSWER_SECONDS):
                self._take_slice(master, after_output)
            else:
                read_priority.blocked_in_vain()
        except EOFError:
            pass  # the task will find that too
        finally:
            if self._output.job:
                self._sleep.cancel()

    async def _finish_jobs(self, after_output: Callable[[], None]) -> None:
        """The program waits meanwhile, as it would for any terminal to take in an image."""
        output = self._output
        if output.job:
            # A job that was cancelled halfway could not be taken up again.
            with trio.CancelScope(shield=True):
                while job := output.job:
                    after_image = await run_in_slices(job)
                    await trio.lowlevel.checkpoint()
                    await until_free(output.screen)
                    output.go_on(after_image)
            after_output()

    async def _outlast_loan(self, master: int, after_output: Callable[[], None]) -> None:
        """Takes a slice the moment that the screen is back, before it can be lent again."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._read_ahead, master)
            await until_free(self._output.screen)
            nursery.cancel_scope.cancel()
            with suppress(EOFError):
                self._take_slice(master, after_output)

    async def _read_ahead(self, master: int) -> None:
        """A crash would lose a backlog, so none is begun for a short loan."""
        await trio.sleep(_PATIENCE_SECONDS)
        await trio.lowlevel.wait_readable(master)
        while self._add_to_backlog(master):
            await trio.lowlevel.wait_readable(master)

    def _add_to_backlog(self, master: int, most: int = _READ_SIZE) -> bool:
        """Returns whether anything came. An end or an error is found again by the next read."""
        before = len(self.backlog)
        if before < _MAX_BACKLOG:
            with suppress(OSError):
                self.backlog += os.read(master, most)
        return len(self.backlog) > before

    def _take(self, batch: bytes) -> None:
        self.total += len(batch)
        self._output.take(batch)

    async def _until_readable(self, master: int) -> None:
        self._is_asleep = True
        try:
            with trio.CancelScope() as self._sleep:
                await trio.lowlevel.wait_readable(master)
        finally:
            self._is_asleep = False

    def _take_slice(self, master: int, after_output: Callable[[], None]) -> None:
        before = self.total
        try:
            self.is_drained = self._read_slice(master)
        finally:
            if self.total > before:
                after_output()

    def _read_slice(self, master: int) -> bool:
        """Returns whether the PTY ran dry in time."""
        seconds = read_priority.slice_seconds(self, now := time.monotonic())
        deadline = now + seconds
        while now < deadline and not self._output.job:
            if self._read_batch(master):
                return True
            # Some output is a hundred times slower to feed than other, so batches follow the clock.
            began, now = now, time.monotonic()
            self._batch_size = self._next_batch_size(now - began, seconds)
        return False

    def _next_batch_size(self, taken: float, of_slice: float) -> int:
        """A batch is to take under half of a slice."""
        if self._output.is_mid_image:
            return _IMAGE_BATCH
        # Each batch of a suspect pane costs a process, however small it is.
        if taken < of_slice / 4 or self._output.is_suspect:
            return min(2 * self._batch_size, _MAX_BATCH)
        return max(self._batch_size // 2, _MIN_BATCH) if taken > of_slice / 2 else self._batch_size

    def _read_batch(self, master: int) -> bool:
        """Returns whether the PTY ran dry. Raises EOFError at the end."""
        if self.backlog:
            batch = bytes(self.backlog[: self._batch_size])
            del self.backlog[: self._batch_size]
            self._take(batch)
            if self.backlog:  # the program goes on at half the pace, so that the backlog ends
                self._add_to_backlog(master, self._batch_size // 2)
            return False
        batch = b""
        most = min(_READ_SIZE, self._batch_size)
        try:
            while len(batch) < self._batch_size:
                if not (data := os.read(master, most)):
                    raise EOFError
                batch += data
                if len(data) < _SHORT_READ:
                    return True
            return False
        except BlockingIOError:
            return True
        except OSError:
            raise EOFError from None  # Linux's way to say that the last slave has closed
        finally:
            if batch:
                self._take(batch)

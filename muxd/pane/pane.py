"""A pane: what joins a program, its input, its output and its watchers, from start to exit."""

import os
import termios
import time

import trio

from muxd.pane.directory import Directory
from muxd.pane.input import InputQueue
from muxd.pane.output import Output
from muxd.pane.pieces import Piece
from muxd.pane.program import Program
from muxd.pane.reader import Reader
from muxd.pane.ring import Ring
from muxd.pane.worker_thread import lend
from muxd.screen.screen import Screen
from muxd.system import spare_memory

# A grandchild in the background can hold the PTY open after the program has ended.
_DRAIN_SECONDS = 1.0
UNKNOWN_STATUS = 255


class Watcher:
    """Hears of a pane's doings. Each call comes from the reader, so none may wait or raise."""

    def pane_output(self, pane: "Pane") -> None:
        """There is more in the ring and on the screen."""

    def pane_noticed(self, pane: "Pane", piece: Piece) -> None:
        """The sieve found something that is more than text."""

    def pane_bell(self, pane: "Pane") -> None:
        pass

    def pane_titled(self, pane: "Pane") -> None:
        pass

    def pane_resized(self, pane: "Pane") -> None:
        pass

    def pane_trimmed(self, pane: "Pane", message: str) -> None:
        """History was given up for want of memory."""

    def pane_finished(self, pane: "Pane") -> None:
        """No more output will come."""


class Pane:
    """Owns the master's descriptor and the ring."""

    def __init__(self, number: int, program: Program, ring: Ring, screen: Screen) -> None:
        self.number, self.id = number, f"%{number}"
        self.program, self.ring = program, ring
        self.input = InputQueue(program.master, program.tty, screen.redraws.start_again)
        self.screen = screen
        screen.answer_through(self.input.reply)
        self.output = Output(ring, self.screen, self._noticed)
        # While a thread reflows the screen, this is ahead of it.
        self.size = screen.size
        self.watchers: list[Watcher] = []
        self.reader = Reader(self.output)
        self.printed_at = 0.0
        self.directory = Directory(program, screen)
        self.ended = trio.Event()
        # Unparked after output, and at the end.
        self.changed = trio.lowlevel.ParkingLot()
        self._reading, self._draining = trio.CancelScope(), trio.CancelScope()
        self._reaped = trio.Event()
        screen.lending.on_return = self._fit_screen
        if program.master is not None:
            os.set_blocking(program.master, False)

    def report_focus(self, focused: bool) -> None:
        if self.screen.modes.reports_focus:
            self.input.reply(b"\x1b[I" if focused else b"\x1b[O")

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) == self.size:
            return
        self.screen.prompt.resized(self.size[0], cols)
        self.size = (cols, rows)
        self._fit_screen()
        if self.program.master is not None:
            termios.tcsetwinsize(self.program.master, (rows, cols))
        for watcher in self.watchers.copy():
            watcher.pane_resized(self)

    def make_room(self, cols: int) -> None:
        """Give up the oldest history, and say so, if a reflow to this width would not fit."""
        if lines := self.screen.make_room(cols, spare_memory):
            message = f"out of memory to resize {self.id}: its history is cut to {lines} lines"
            for watcher in self.watchers.copy():
                watcher.pane_trimmed(self, message)

    def notice(self, text: str) -> None:
        """Print a dim line of muxd's own, as if the program had."""
        held, self.output.sieve.held = self.output.sieve.held, b""
        fresh_line = "\r\n" if self.screen.cursor[0] else ""
        self.output.take(f"{fresh_line}\x1b[2m{text}\x1b[22m\r\n".encode())
        self.output.sieve.held = held
        self._announce()

    def reaped(self, status: int) -> None:
        self.program.status = status
        self._reaped.set()
        self._draining.deadline = trio.current_time() + _DRAIN_SECONDS

    def caught_up(self) -> None:
        """The ring has been replayed. Its bells and titles are old news."""
        self.screen.happened.clear()
        self.size = self.screen.size
        self.output.restart_cuts()

    def orphan(self) -> None:
        """Nobody will tell of the program's exit, so the end of its output has to do."""
        self._reaped.set()

    def finish(self) -> None:
        if not self.ended.is_set():
            self.ended.set()
            self.changed.unpark_all()
            for watcher in self.watchers.copy():
                watcher.pane_finished(self)

    def stop(self) -> None:
        """Stop reading, whether the program has ended or not."""
        self._reading.cancel()
        # With this cycle broken, the ring and the screen are freed as the last viewer leaves.
        self.output.noticed = lambda _: None
        self.screen.lending.on_return = lambda: None

    async def run(self) -> None:
        """Returns when the program is reaped and the PTY drained, or on `stop`."""
        master = self.program.master
        if master is None:
            return
        if self.program.status is not None:
            self.reaped(self.program.status)
        try:
            with self._reading:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self.input.pump.run)
                    with self._draining:
                        await self.reader.run(master, self._announce)
                    # The time may have gone on a reflow or a stall, with nothing read.
                    await self.reader.take_the_rest(master, self._announce)
                    nursery.cancel_scope.cancel()
                self.input.close()
                await self._reaped.wait()
                if self.program.status is None:
                    self.program.status = UNKNOWN_STATUS
        finally:
            self.input.close()
            self.program.master = None
            os.close(master)

    def _fit_screen(self) -> None:
        screen = self.screen
        if screen.is_lent or self.size == screen.size:
            return
        self.make_room(self.size[0])
        if not screen.is_slow_to_resize(self.size[0]):
            screen.resize(*self.size)
            return
        reflow, finish = screen.resizing(*self.size)
        lend(screen.lending, reflow, finish)

    def _announce(self) -> None:
        rang, retitled = "BELL" in self.screen.happened, "TITLE_CHANGED" in self.screen.happened
        if "PWD_CHANGED" in self.screen.happened:
            self.directory.reported()
        self.screen.happened.clear()
        self.printed_at = time.monotonic()
        self.changed.unpark_all()
        for watcher in self.watchers.copy():
            watcher.pane_output(self)
            if rang:
                watcher.pane_bell(self)
            if retitled:
                watcher.pane_titled(self)

    def _noticed(self, piece: Piece) -> None:
        for watcher in self.watchers.copy():
            watcher.pane_noticed(self, piece)

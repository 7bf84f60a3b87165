"""A pane: what joins a program, its input and its output, from start to exit."""

import os
import signal
import time

import trio

from muxd.base.events import EventStream
from muxd.base.image_file import Pixels
from muxd.base.kept import KeptOnDisk
from muxd.base.log import log_failure
from muxd.base.system import UNKNOWN_STATUS, spare_memory
from muxd.pane.command_log import CommandLog
from muxd.pane.commands.tracker import Tracker
from muxd.pane.commands.unmarked import UnmarkedShell
from muxd.pane.directory import Directory
from muxd.pane.events import HistoryTrimmed, PaneResized, ScreenSwitched
from muxd.pane.evidence import Evidence
from muxd.pane.input import InputQueue
from muxd.pane.line_times import LineTimes
from muxd.pane.news import News
from muxd.pane.output import Output
from muxd.pane.pieces import Piece
from muxd.pane.program import Origin, Program, known
from muxd.pane.reader import Reader
from muxd.pane.ring import Ring
from muxd.pane.status import Status
from muxd.pane.worker_thread import resize_screen, until_free
from muxd.screen.answers import Appearance
from muxd.screen.keyboard import KeyStyle
from muxd.screen.repaint import set_title
from muxd.screen.rewrites import FULL_RESET
from muxd.screen.screen import Screen
from muxd.settings import Options
from muxproto.window_size import cell_of, set_window_size

# A grandchild in the background can hold the PTY open after the program has ended.
_DRAIN_SECONDS = 1.0
# A PTY that nobody has open stays readable, so it can only be polled.
_REOPEN_SECONDS = 0.1
_HUNG_UP = 128 + signal.SIGHUP


class Follower:
    """Follows a pane's output and input. Those are hot paths, which the event stream is not for.

    Each method is called by the task that reads or writes the PTY, and so must not wait. A failure
    in following output is only logged, since the end of that task would be the end of the program.
    """

    # Whether it draws the pane, and so needs the screen to keep its cache of rows.
    reads_rows = False

    def output_arriving(self, pane: "Pane", data: bytes) -> None:
        """These whole sequences have entered the ring. The screen has yet to take them."""

    def piece_noticed(self, pane: "Pane", piece: Piece) -> None:
        """The sieve found something that is more than text, at this point in the output."""

    def output_shown(self, pane: "Pane") -> None:
        """The reader has finished a slice, and the screen is up to date with the ring."""

    def output_ended(self, pane: "Pane") -> None:
        """No more output will come."""

    def input_queued(self, pane: "Pane") -> None:
        """Input is on its way to the program, from anyone."""

    def user_typed(self, pane: "Pane") -> None:
        """Some of that input came from an attached client."""


class Pane:
    """One program, its input and its output. It owns the master's descriptor and the ring.

    muxd/operations/programs.py makes it, runs it, and closes it once no window holds it.
    """

    options: KeptOnDisk[Options]
    # The title that a command gave it, as opposed to one that its program set.
    given_title: KeptOnDisk[str]

    def __init__(
        self, number: int, program: Program, ring: Ring, screen: Screen, events: EventStream
    ) -> None:
        self.number = number
        self.id = f"%{number}"
        self.ring = ring
        self.screen = screen
        self._events = events
        self.origin = Origin()
        self.options = {}
        self.given_title = ""
        # What features have attached to it, for lists and formats: "recording" and its path, say.
        self.uses: dict[str, str] = {}
        # Set once whatever is being made of its output, such as a recording, is whole.
        self.output_is_stored: trio.Event | None = None
        self.output = Output(ring, screen, self._arriving, self._noticed)
        self.reader = Reader(self.output)
        # While a thread reflows the screen, this is ahead of it.
        self.size = screen.size
        self.line_times = LineTimes()
        # Whether anybody has copy mode open over it.
        self.is_browsed = False
        # Whether a client has typed since the last output.
        self.awaits_echo = False
        # Set if no keeper may report the program's exit.
        self.is_orphan = False
        self.is_on_alternate = screen.alternate
        # A tuple, so that a follower can come or go while the others are being told.
        self.followers: tuple[Follower, ...] = ()
        self.evidence = Evidence()
        self.log = CommandLog()
        self._news = News(self.id, events)
        screen.lending.on_return = self._fit_screen
        self._take_on(program)

    def _take_on(self, program: Program) -> None:
        screen = self.screen
        self.program = program
        self.has_ended = False
        self.input = InputQueue(program.master, program.tty)
        self.input.on_input = self._input_queued
        self.directory = Directory(program, screen)
        self.commands = Tracker(self.log, self.output, self.input, self.directory, self._news)
        self._unmarked = UnmarkedShell(self.commands, program, self.output, self.input)
        self._reading = trio.CancelScope()
        self._draining = trio.CancelScope()
        self._reaped = trio.Event()
        if program.master is not None:
            os.set_blocking(program.master, False)
            screen.set_cell(cell_of(program.master) or screen.cell)
        screen.answer_through(self.input.reply)

    def stop(self) -> None:
        """Let go of a program that may still be running. The pane stays, for `restart`."""
        if self.program.status is None:
            self.program.status = _HUNG_UP
        self._reading.cancel()
        self.finish()

    def restart(self, program: Program) -> None:
        """Go on with another program, on a fresh screen. The old screen goes to the history."""
        self.reader.backlog.clear()
        self.output.sieve.held = b""
        self.inject(FULL_RESET)
        self._take_on(program)
        self._tell_size()

    @property
    def command(self) -> str:
        """The name of the foreground job, or once it has exited of the program that was started."""
        if self.program.status is not None and self.origin.argv:
            return self.started_as
        return self.program.name(self.origin)

    @property
    def name(self) -> str:
        """The one that a workspace file or `float` gave it, if any."""
        return str(self.options.get("pane_name", ""))

    @property
    def started_as(self) -> str:
        """The name of the program that it was started with."""
        return self.origin.name or self.program.name()

    @property
    def status(self) -> Status:
        """What the program is doing. Its exit status is `program.status`."""
        return self.evidence.status

    def has_unread_output(self) -> bool:
        """Whether the program has printed more than the ring and the screen have."""
        return bool(self.reader.backlog or self.output.job) or self.program.has_unread_output()

    def follow(self, follower: Follower) -> None:
        self.followers += (follower,)

    def follow_first(self, follower: Follower) -> None:
        """For the display of whoever is typing, among many."""
        if self.followers[0] is not follower:
            self.unfollow(follower)
            self.followers = (follower, *self.followers)

    def unfollow(self, follower: Follower) -> None:
        self.followers = tuple(each for each in self.followers if each is not follower)

    async def more_output(self) -> None:
        """Waits until the screen has taken more output, or the output has ended."""
        if self.has_ended:
            await trio.lowlevel.checkpoint()
            return
        self.follow(waker := _Waker())
        try:
            await waker.woken.wait()
        finally:
            self.unfollow(waker)

    async def until_current(self) -> None:
        """Waits until no thread has the screen, and it shows all that was read in the meantime."""
        await until_free(self.screen)
        read = self.reader.total + len(self.reader.backlog)
        while self.reader.total < read and self.reader.backlog and not self.has_ended:
            await self.more_output()
            await until_free(self.screen)

    async def end_of_output(self) -> None:
        while not self.has_ended:
            await self.more_output()

    def look_for_commands(self) -> None:
        """Bring the log up to date with what the PTY shows."""
        self._unmarked.look()
        self._news.announce(self.screen, self.directory)

    def user_typed(self) -> None:
        self.awaits_echo = True
        for follower in self.followers:
            follower.user_typed(self)

    def take_answer(self, sender: Follower) -> None:
        """Give the program a moment to answer a key.

        `sender` follows the pane meanwhile, last of all, so that the echo goes out before the key
        is acknowledged.
        """
        if self.program.master is not None:
            self.follow(sender)
            try:
                self.reader.take_answer(self.program.master, self._shown)
            finally:
                self.unfollow(sender)

    @property
    def key_style(self) -> KeyStyle:
        return KeyStyle(self.origin.terminal_type, *map(self.output.option, KeyStyle._fields[1:]))

    def encode_key(self, name: str) -> bytes:
        """The bytes that this key sends to the program. Raises UsageError for an unknown name."""
        return self.screen.modes.encode_key(name, self.key_style)

    def report_focus(self, focused: bool) -> None:
        if self.screen.modes.reports_focus:
            self.input.reply(b"\x1b[I" if focused else b"\x1b[O")

    def resize(self, cols: int, rows: int, as_in_tmux: bool = False) -> None:
        self.screen.keeps_blank_rows = as_in_tmux
        if (cols, rows) == self.size:
            return
        self.screen.prompt.resized(self.size[0], cols)
        self.size = (cols, rows)
        self._fit_screen()
        self._tell_size()
        self._events.announce(PaneResized(self.id, cols, rows))

    def look_like(self, appearance: Appearance) -> None:
        self.screen.look_like(appearance)
        if appearance.cell and appearance.cell != self.screen.cell:
            self.set_cell(appearance.cell)

    def set_cell(self, cell: Pixels) -> None:
        self.screen.set_cell(cell)
        self._tell_size()

    def _tell_size(self) -> None:
        if self.program.master is not None:
            set_window_size(self.program.master, self.size, self.screen.cell)

    def make_room(self, cols: int) -> None:
        """Give up the oldest history, and say so, if a reflow to this width would not fit."""
        if lines := self.screen.make_room(cols, spare_memory):
            message = f"out of memory to resize {self.id}: its history is cut to {lines} lines"
            self._events.announce(HistoryTrimmed(self.id, message))

    def notice(self, text: str) -> None:
        """Print a dim line of muxd's own, as if the program had."""
        fresh_line = "\r\n" if self.screen.cursor[0] else ""
        self.inject(f"{fresh_line}\x1b[2m{text}\x1b[22m\r\n".encode())

    def clear_history(self) -> None:
        # The history belongs to the primary screen, and mode 47 goes there and back unseen.
        self.inject(b"\x1b[?47l\x1b[3J\x1b[?47h" if self.screen.alternate else b"\x1b[3J")

    def inject(self, sequences: bytes) -> None:
        """Take these as output, so that the ring and every viewer get them as the screen does."""
        self.output.take_own(sequences)
        self._shown()

    def print(self, data: bytes) -> None:
        """Take this as a program's output, in a pane that has none."""
        self.output.take(data)
        self.output.finish_jobs()
        self._shown()

    def give_title(self, title: str) -> None:
        """The user's title, which is saved, unlike those that programs set."""
        self.given_title = title
        self.inject(set_title(title).encode())

    def reaped(self, status: int) -> None:
        self.program.status = status
        self.program.reaped_at = time.monotonic()
        self._reaped.set()
        self._draining.deadline = trio.current_time() + _DRAIN_SECONDS

    def caught_up(self) -> None:
        """The ring has been replayed. Its bells and titles must not be announced again."""
        self._news.clear(self.screen)
        self.size = self.screen.size
        self.output.restart_cuts()

    def finish(self) -> None:
        """Tell the followers that no more output will come."""
        if not self.has_ended:
            self.has_ended = True
            self.commands.shell_ended(known(self.program.status))
            self._news.announce(self.screen, self.directory)
            for follower in self.followers:
                follower.output_ended(self)

    def close(self) -> None:
        """Stop reading, whether the program has ended or not. The screen can still be read."""
        self._reading.cancel()
        self.finish()
        # Nothing that the pane owns refers back to it now, so it is freed with its last holder.
        self.followers = ()
        self.output.disconnect()
        self.input.disconnect()
        self.screen.lending.on_return = lambda: None

    async def run(self) -> None:
        """Returns when the program is reaped and the PTY drained, or on `close`."""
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
                        await self._read_to_the_end(master)
                    # The time may have gone on a reflow or a stall, with nothing read.
                    await self.reader.take_the_rest(master, self._shown)
                    nursery.cancel_scope.cancel()
        finally:
            self.input.close()
            self.program.hang_up()

    async def _read_to_the_end(self, master: int) -> None:
        """The keeper holds the PTY open. Without one, output can end and then begin again."""
        while True:
            await self.reader.run(master, self._shown)
            if self.is_orphan and self.program.status is None and not self.program.holds_terminal():
                self.reaped(UNKNOWN_STATUS)
            with trio.move_on_after(_REOPEN_SECONDS):
                await self._reaped.wait()
                return

    def _fit_screen(self) -> None:
        if not self.screen.is_lent and self.size != self.screen.size:
            self.make_room(self.size[0])
            resize_screen(self.screen, *self.size)

    def _arriving(self, data: bytes) -> None:
        for follower in self.followers:
            try:
                follower.output_arriving(self, data)
            except Exception as error:
                log_failure(f"a follower of {self.id}", error)
        self.awaits_echo = False

    def _input_queued(self) -> None:
        for follower in self.followers:
            follower.input_queued(self)

    def _noticed(self, piece: Piece) -> None:
        self._news.note(piece)
        self.commands.note(piece)
        for follower in self.followers:
            try:
                follower.piece_noticed(self, piece)
            except Exception as error:
                log_failure(f"a follower of {self.id}", error)

    def _shown(self) -> None:
        self.output.printed_at = time.monotonic()
        self.line_times.note(self.screen.scrolled)
        if self.output.images:
            self.output.end_slice()
            self._news.note_refusals(self.output.images.refusals.untold)
        for follower in self.followers:
            try:
                follower.output_shown(self)
            except Exception as error:
                log_failure(f"a follower of {self.id}", error)
        if self.is_on_alternate != self.screen.alternate:
            self.is_on_alternate = not self.is_on_alternate
            self._events.announce(ScreenSwitched(self.id))
        self._news.announce(self.screen, self.directory)


class _Waker(Follower):
    """Wakes one task that is waiting for a pane's output."""

    def __init__(self) -> None:
        self.woken = trio.Event()

    def output_shown(self, pane: Pane) -> None:
        self.woken.set()

    def output_ended(self, pane: Pane) -> None:
        self.woken.set()

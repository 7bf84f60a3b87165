"""A pane's input queue. A program that is not reading holds up only what is meant for it."""

import math
import os
import re
import select
import time
from collections.abc import Callable
from typing import NamedTuple

from muxd.base.pump import Parcel, Pump, Writer
from muxd.base.system import poll_one
from muxd.pane.input_journal import InputJournal
from muxproto.ui.keys import PASTE_END

# With this much queued the pane is full, and senders have to wait or be refused.
MAX_QUEUED = 16 << 20
FULL = f"{MAX_QUEUED >> 20} MiB of unread input"
# A program that asks and asks but never reads gets no more answers than this.
_MAX_QUEUED_REPLIES = 256 << 10
_CHECK_SECONDS = 1.0  # between checks for unread input, each of which opens the PTY
# Enter, Ctrl-C and Ctrl-L, the last also as the kitty protocol sends it.
_ENDS_OR_CLEARS = re.compile(rb"[\r\n\x03\x0c]|\x1b\[108;5u")
_INTERRUPTS = re.compile(rb"[\x03\x1a]")
# A terminal sends the last two by itself, as it gains and loses the focus.
_NOT_TYPED = (b"", b"\x1b[I", b"\x1b[O")


class Offered(NamedTuple):
    """Where one offer lies in a pane's queued input."""

    token: str
    start: int
    end: int


class InputQueue:
    """All that is on its way to one program, in order. Its pane owns it.

    There are three ways in, which differ in who answers for the bytes until they are written:
    after `put` the queue does, after `relay` the sender keeps a copy, and an `offer` stays the
    sender's own, to withdraw. `on_input` hears of all three. Just before they are written,
    `on_line` hears of a line's first key, and `on_command` of Enter, Ctrl-C and Ctrl-L.
    """

    def __init__(self, master: int | None, tty: str) -> None:
        self._tty = tty
        self.on_line: Callable[[], None] = lambda: None
        self.on_command: Callable[[bytes], None] = lambda _: None
        # The log clears this at a prompt, since a program may end at a key other than Enter.
        self.is_line_begun = False
        self.on_input: Callable[[], None] = lambda: None
        self.pump = Pump(master)
        self.journal: InputJournal | None = None
        # Whether a shell could find anything on its line: keys or replies since the last Enter.
        self.mid_line = False
        # The monotonic time of the last Ctrl-C or Ctrl-Z.
        self.interrupted_at = -math.inf
        # The monotonic time of the last key or text.
        self.given_at = -math.inf
        # If set, this sees keys and text first, and the program gets only what it accepts.
        self.gate: Callable[[bytes], bool] | None = None
        self._offers: dict[str, Parcel] = {}
        self._queued_replies = 0
        # Whether the program is inside a bracketed paste whose client has lost its connection.
        self._has_abandoned_paste = False
        self._unread_since = self._checked = 0.0

    @property
    def is_full(self) -> bool:
        return self.pump.queued >= MAX_QUEUED

    @property
    def is_unread(self) -> bool:
        return bool(self.pump.queued) or self._in_kernel()

    def put(self, data: bytes) -> None:
        """Queue input that its sender will forget. It is written even if the server crashes."""
        if self.admits(data):
            self.queue(data, self.add_to_journal(data))

    def relay(self, data: bytes) -> Parcel | None:
        """Queue input whose sender wants to see it written. Returns the part that has to wait."""
        return self.queue(data, os.write) if self.admits(data) else None

    # The three steps of `put`, for a sender with records of its own to keep between them

    def admits(self, data: bytes) -> bool:
        if data not in _NOT_TYPED:
            if self.reclaim_paste():
                self.put(PASTE_END)
            if self.gate and not self.gate(data):
                return False
            self.given_at = time.monotonic()
        return True

    @property
    def journal_length(self) -> int:
        return self.journal.length if self.journal else 0

    def add_to_journal(self, data: bytes) -> Writer:
        """Returns the function that must write this data to the PTY."""
        journal = self.journal if data and self.pump.is_open else None
        return journal.write if journal and journal.add(data) else os.write

    def queue(self, data: bytes, writer: Writer) -> Parcel | None:
        if not self.is_line_begun and data not in _NOT_TYPED:
            self.is_line_begun = True
            self.on_line()
        if data:
            self.mid_line = data[-1] not in b"\r\n\x03"
        if _ENDS_OR_CLEARS.search(data):
            self.is_line_begun = self.mid_line and data != b"\x0c"
            self.on_command(data)
        self._note_time()
        parcel = self.pump.put(data, writer)
        # After the write, so that this bookkeeping does not delay a key.
        if _INTERRUPTS.search(data):
            self.interrupted_at = time.monotonic()
        self.on_input()
        return parcel

    def abandon_paste(self, at_once: bool) -> None:
        """End the paste that is open: now, or else before the next input."""
        self._has_abandoned_paste = not at_once
        if at_once:
            self.put(PASTE_END)

    def reclaim_paste(self) -> bool:
        """Returns whether an abandoned paste is still open. The caller is now the one to end it."""
        was_abandoned = self._has_abandoned_paste
        self._has_abandoned_paste = False
        return was_abandoned

    def offer(self, token: str, data: bytes) -> None:
        """Queue input that its sender may withdraw by this token."""
        if parcel := self.relay(data):
            offers = self._offers
            offers[token] = parcel

            def moved(_: int, left: int) -> None:
                if not left:
                    del offers[token]

            parcel.moved = moved

    def holds(self, token: str) -> bool:
        """Whether any of the offer is still to be written."""
        return token in self._offers

    async def written(self, token: str) -> None:
        await self.pump.until(lambda: not self.holds(token))

    def withdraw(self, token: str) -> int:
        """Take back what has not been written of an offer. Returns how many bytes that was."""
        if (parcel := self._offers.pop(token, None)) is None:
            return 0
        self.pump.withdraw(parcel)
        self.mid_line = True
        return len(parcel.rest)

    async def room(self) -> None:
        """Waits until the queue is not full."""
        await self.pump.until(lambda: not self.is_full)

    def reply(self, data: bytes) -> None:
        """Queue a terminal's answer to the program's query."""
        self._queued_replies = self._queued_replies + len(data) if self.pump.queued else 0
        if self._queued_replies <= _MAX_QUEUED_REPLIES:
            self.mid_line = True
            self._note_time()
            self.pump.put(data)

    def state(self) -> tuple[bytes, list[Offered]]:
        """For a new server: all that is queued, and where the offers lie in it."""
        tokens = {parcel: token for token, parcel in self._offers.items()}
        queued, offers = bytearray(), []
        for parcel in self.pump.parcels:
            if parcel in tokens:
                offers.append(Offered(tokens[parcel], len(queued), len(queued) + len(parcel.rest)))
            queued += parcel.rest
        return bytes(queued), offers

    def inherit(self, queued: bytes, offers: list[Offered]) -> None:
        done = 0
        for token, start, end in offers:
            self.put(queued[done:start])
            self.offer(token, queued[start:end])
            done = end
        self.put(queued[done:])

    def unread_seconds(self) -> float:
        """How long the program has left input unread, to within a second."""
        since = max(self._unread_since, self.pump.unblocked_at)
        return time.monotonic() - since if since and self.is_unread else 0.0

    def disconnect(self) -> None:
        """Call the pane back no more."""
        self.on_input = self.on_line = lambda: None
        self.on_command = lambda _: None

    def close(self) -> None:
        self.disconnect()
        self.gate = None
        self.pump.close()
        if self.journal:
            self.journal.close()

    def _note_time(self) -> None:
        now = time.monotonic()
        if now - self._checked > _CHECK_SECONDS:
            self._checked = now
            if not self.is_unread:
                self._unread_since = now

    def _in_kernel(self) -> bool:
        if not self.pump.is_open:
            return False
        try:
            slave = os.open(self._tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        except OSError:
            return False
        try:
            # Unlike FIONREAD, this waits for input that is on its way.
            return bool(poll_one(slave) & select.POLLIN)
        finally:
            os.close(slave)

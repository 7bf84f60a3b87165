"""A pane's input queue. A program that is not reading holds up only what is meant for it."""

import os
import re
import select
import time
from collections.abc import Callable

from muxd.pane.input_journal import InputJournal
from muxd.pump import Parcel, Pump
from muxd.system import poll_now

# With this much queued the pane is full, and senders have to wait or be refused.
MAX_QUEUED = 16 << 20
FULL = f"{MAX_QUEUED >> 20} MiB of unread input"
# A program that asks and asks but never reads gets no more answers than this.
_MAX_QUEUED_REPLIES = 256 << 10
_CHECK_SECONDS = 1.0
# Enter, Ctrl-C and Ctrl-L, the last also as the kitty protocol sends it.
_ENDS_OR_CLEARS = re.compile(rb"[\r\n\x03\x0c]|\x1b\[108;5u")


class InputQueue:
    """All that is on its way to one program, in order. Its pane owns it.

    There are three ways in, which differ in who answers for the bytes until they are written:
    after `put` the queue does, after `relay` the sender keeps a copy, and what is in an `offer`
    stays the sender's own. `on_command` hears of Enter, Ctrl-C and Ctrl-L.
    """

    def __init__(self, master: int | None, tty: str, on_command: Callable[[], None]) -> None:
        self._tty, self._on_command = tty, on_command
        self._is_open = master is not None
        self.pump = Pump(master)
        self.journal: InputJournal | None = None
        # Whether a shell could find anything on its line: keys or replies since the last Enter.
        self.mid_line = False
        self._offered: set[Parcel] = set()
        self._queued_replies = 0
        self._unread_since = self._checked = 0.0

    @property
    def is_full(self) -> bool:
        return self.pump.queued >= MAX_QUEUED

    @property
    def is_unread(self) -> bool:
        return bool(self.pump.queued) or self._in_kernel()

    def put(self, data: bytes) -> None:
        """Queue input that its sender will forget. It is written even if the server crashes."""
        if (parcel := self.relay(data)) and (journal := self.journal):
            journal.add(parcel.rest)
            parcel.moved = lambda gone, _: journal.spend(gone)

    def relay(self, data: bytes) -> Parcel | None:
        """Queue input whose sender wants to see it written. Returns the part that has to wait."""
        if data:
            self.mid_line = data[-1] not in b"\r\n\x03"
        if _ENDS_OR_CLEARS.search(data):
            self._on_command()
        self._note_time()
        return self.pump.put(data)

    async def offer(self, data: bytes, progress: Callable[[int], None]) -> None:
        """Returns once all of it has gone. If that is cancelled, the rest is withdrawn.

        While it waits, `progress` is kept told of how many of the bytes have gone.
        """
        if (parcel := self.relay(data)) is None:
            return
        parcel.moved = lambda _, left: progress(len(data) - left)
        parcel.moved(0, len(parcel.rest))
        self._offered.add(parcel)
        try:
            await self.pump.until(lambda: not parcel.rest)
        finally:
            self._offered.remove(parcel)
            self.pump.withdraw(parcel)
            self.mid_line = self.mid_line or bool(parcel.rest)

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

    def to_hand_over(self) -> bytes:
        """What a new server must write. Offers are left out, since their senders repeat them."""
        return b"".join(each.rest for each in self.pump.parcels if each not in self._offered)

    def unread_seconds(self) -> float:
        """How long the program has left input unread, to within a second."""
        since = max(self._unread_since, self.pump.unblocked_at)
        return time.monotonic() - since if since and self.is_unread else 0.0

    def close(self) -> None:
        self._is_open = False
        self.pump.close()

    def _note_time(self) -> None:
        now = time.monotonic()
        if now - self._checked > _CHECK_SECONDS:
            self._checked = now
            if not self.is_unread:
                self._unread_since = now

    def _in_kernel(self) -> bool:
        if not self._is_open:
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

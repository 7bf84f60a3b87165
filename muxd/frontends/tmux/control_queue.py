"""A control client's unsent output. Adding never waits, so a slow client blocks nothing."""

import time
from collections import deque
from typing import NamedTuple

import trio

from muxd.formats.escaping import in_octal
from muxd.pane.pane import Follower, Pane
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.spool import MAX_SPOOL

# As in tmux, a client that has not asked for pauses is dropped when it is this far behind.
_MOST_SECONDS_BEHIND = 300
# `take` returns once it has this many bytes.
_BATCH = 32 << 10


class Answered(NamedTuple):
    """How far a client's input has been answered: whole lines, and so many commands of the next."""

    offset: int = 0
    commands: int = 0


class _Entry(NamedTuple):
    """Whole lines, or a `pane`'s output. `end` is the offset at which that ends."""

    data: bytes
    at: float
    pane: str = ""
    end: int = 0
    answered: Answered | None = None


class ControlQueue(Follower):
    """Answers, notices and panes' output, in the order in which they came about.

    `offsets` and `answered` say how much output and input lie before what has been taken.
    """

    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque()
        self._size = 0
        self._added = trio.lowlevel.ParkingLot()
        self.offsets: dict[str, int] = {}
        self.answered = Answered()
        self.pause_after: float | None = None
        self.wants_output = True
        self.is_too_far_behind = False
        # The panes whose output is not sent, as "off" or "pause".
        self.stopped: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def put(self, lines: bytes, answered: Answered | None = None) -> None:
        self._add(_Entry(lines, time.monotonic(), answered=answered))

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        if self.wants_output and pane.id not in self.stopped and not self.is_too_far_behind:
            self._add(_Entry(data, time.monotonic(), pane.id, pane.ring.end))

    def piece_noticed(self, pane: Pane, piece: Piece) -> None:
        """The client is a terminal of its own, which acts on these. The ring does not keep them."""
        if piece.kind in (PieceKind.NOTIFICATION, PieceKind.FOR_ITERM2):
            self.output_arriving(pane, piece.data)

    def pause(self, pane_id: str) -> None:
        if self.stopped.get(pane_id) != "pause":
            self.stopped[pane_id] = "pause"
            self._keep_only([each for each in self._entries if each.pane != pane_id])
            self.put(f"%pause {pane_id}\n".encode())

    async def take(self) -> bytes:
        while not self._entries:
            await self._added.park()
        batch = bytearray()
        while self._entries and len(batch) < _BATCH:
            data, at, pane, end, answered = self._entries.popleft()
            self._size -= len(data)
            age = time.monotonic() - at
            if not pane:
                batch += data
                self.answered = answered or self.answered
            elif self.pause_after is not None and age > self.pause_after > 0:
                self.pause(pane)
            else:
                head = (
                    f"%output {pane} "
                    if self.pause_after is None
                    else f"%extended-output {pane} {age * 1000:.0f} : "
                )
                batch += head.encode() + in_octal(data) + b"\n"
                self.offsets[pane] = end
        return bytes(batch)

    def _add(self, entry: _Entry) -> None:
        if self.is_too_far_behind:
            return
        self._entries.append(entry)
        self._size += len(entry.data)
        self._added.unpark_all()
        age = entry.at - self._entries[0].at
        if self.pause_after is not None and entry.pane and self._size > MAX_SPOOL // 2:
            self.pause(entry.pane)
        elif self._size > MAX_SPOOL or (self.pause_after is None and age > _MOST_SECONDS_BEHIND):
            self._keep_only([_Entry(b"", entry.at)])
            self.is_too_far_behind = True

    def _keep_only(self, entries: list[_Entry]) -> None:
        self._entries = deque(entries)
        self._size = sum(len(each.data) for each in entries)

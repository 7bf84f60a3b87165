"""Keeps all of a pane's output for one reader that must miss none. The program never waits."""

from collections import deque
from typing import TypedDict

from muxd.pane.pane import Follower, Pane

MAX_SPOOL = 64 << 20
_BATCH = 16 << 10


class SpoolState(TypedDict):
    """A spool as an upgrade hands it over."""

    offset: int
    pieces: list[bytes]
    missed: int


class Spool(Follower):
    """A queue of a pane's output from ring offset `start`, or from now, until it is closed.

    Once full it keeps no more, and counts what it has `missed`.
    """

    def __init__(self, pane: Pane, start: int | None = None) -> None:
        self._pane = pane
        ring = pane.ring
        self.offset = at = ring.end if start is None else start
        self._pieces: deque[bytes] = deque()
        self.size = self.missed = 0
        self._is_open = True
        while at < ring.end:
            begin, at = at, pane.output.cut_after(at, _BATCH).offset
            self.put(ring.read(begin, at))
        pane.follow(self)

    def state(self) -> SpoolState:
        return {"offset": self.offset, "pieces": list(self._pieces), "missed": self.missed}

    @classmethod
    def of(cls, state: SpoolState, pane: Pane) -> "Spool":
        spool = cls(pane)
        for piece in state["pieces"]:
            spool.put(piece)
        spool.offset = state["offset"]
        spool.missed = state["missed"]
        return spool

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        self.put(data)

    def put(self, data: bytes) -> None:
        if self.missed or self.size + len(data) > MAX_SPOOL:
            self.missed += len(data)
        else:
            self._pieces.append(data)
            self.size += len(data)

    def peek(self, room: int = _BATCH) -> bytes:
        """About so many bytes of whole sequences. A last CR waits to see whether LF follows."""
        batch = bytearray()
        for piece in self._pieces:
            batch += piece
            if len(batch) >= room and not piece.endswith(b"\r"):
                break
        more_may_come = self._is_open and not self.missed
        return bytes(batch.rstrip(b"\r") if more_may_come else batch)

    def take(self) -> bytes:
        self.consume(len(data := self.peek()))
        return data

    def consume(self, count: int) -> None:
        self.offset += count
        self.size -= count
        while count:
            piece = self._pieces.popleft()
            if count < len(piece):
                self._pieces.appendleft(piece[count:])
            count -= min(count, len(piece))

    def close(self) -> None:
        """Take no more. What is queued can still be read."""
        self._is_open = False
        self._pane.unfollow(self)

"""What a direct view must add to the ring's bytes, after emoji whose width terminals dispute."""

import time
from collections import deque
from typing import NamedTuple

from muxd.pane.ring import Ring
from muxd.screen.disputed import ends_of_disputed
from muxd.screen.screen import Screen

# A direct view that is further behind than so many emoji is repainted.
_MOST_KEPT = 4096
# So many bytes at once count as a flood. The reader would not go on to larger batches while every
# emoji in them took a correction.
_FLOOD_BATCH = 900


class _Correction(NamedTuple):
    """What a terminal needs at this offset in the ring. With no `sequence`, a repaint."""

    offset: int
    sequence: bytes | None


class Corrections:
    """One pane's. Some emoji of a flood get none: the last before `skipped_to`, at `skipped_at`."""

    def __init__(self, ring: Ring, screen: Screen) -> None:
        self._ring = ring
        self._screen = screen
        self._kept: deque[_Correction] = deque()
        self.skipped_to = 0
        self.skipped_at = 0.0

    def feed(self, data: bytes, follows_joiner: bool) -> None:
        """Gives the screen what has just entered the ring, and stops after each such emoji."""
        screen, start = self._screen, self._ring.end - len(data)
        skip_within = screen.cols if len(data) >= _FLOOD_BATCH else 0
        fed = 0
        for end in ends_of_disputed(data, follows_joiner, skip_within):
            if end is None:
                self.skipped_to = self._ring.end
                self.skipped_at = time.monotonic()
            else:
                screen.feed(data[fed:end])
                self._keep(_Correction(start + end, screen.cursor_correction()))
                fed = end
        screen.feed(data[fed:])

    def _keep(self, correction: _Correction) -> None:
        kept = self._kept
        kept.append(correction)
        if len(kept) > _MOST_KEPT:
            kept.popleft()
            kept[0] = _Correction(kept[0].offset, None)

    def for_any_terminal(self, start: int, stop: int) -> bytes | None:
        """Part of the ring, with the cursor put right after emoji. None if that takes a repaint."""
        parts: list[bytes] = []
        end = stop
        for offset, sequence in reversed(self._kept):
            if offset <= start:
                break
            if offset <= stop:
                if sequence is None:
                    return None
                parts += (self._ring.read(offset, end), sequence)
                end = offset
        return self._ring.read(start, end) + b"".join(reversed(parts))

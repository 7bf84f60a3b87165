"""Keeps the amount in flight to one client small, and learns how much its link can take."""

import math
import time
from collections import deque
from typing import NamedTuple

# The bounds on the window, which is how many bytes may be unacknowledged.
_LEAST = 16 << 10
_MOST = 512 << 10
# Beyond a round trip, about this much time's worth of output may be in flight. It is what Ctrl-C
# has to wait for.
_HORIZON_SECONDS = 0.05
# A longer wait for an acknowledgement means a slow terminal, and not a distant one.
_LONGEST_ROUND_TRIP = 0.5
# This many bytes in flight do not delay what follows them, even on a slow link.
_TRICKLE = 4 << 10
# An echo waits behind the images in flight. So those have a window of their own, which is kept at
# what the link delivers in _IMAGE_ROUND_TRIPS round trips and _IMAGE_SECONDS more.
_IMAGE_ROUND_TRIPS = 1.5
_IMAGE_SECONDS = 0.003
# So many round trips in a row must be slow for the link to count as slow.
_ROUND_TRIPS_KEPT = 4


class _Piece(NamedTuple):
    """Output that is in flight. `end` is the pacer's total after it.

    For part of an image, `of_image` is its size. `in_flight` counts it, and all that was before it.
    """

    end: int
    sent_at: float
    of_image: int = 0
    in_flight: int = 0


class Pacer:
    """Counts one client's unacknowledged output, and says how much `room` there is for more.

    `round_trip` is the least time that an acknowledgement has taken, or 0 before the first.
    """

    def __init__(self) -> None:
        self.in_flight = self.high_water = self.total = 0
        self.round_trip = 0.0
        self._round_trips: deque[float] = deque(maxlen=_ROUND_TRIPS_KEPT)
        self._pieces: deque[_Piece] = deque()
        self._image_window = _TRICKLE
        self.last_was_image = False
        self._recent: deque[tuple[float, int]] = deque()
        self._recent_total = 0

    @property
    def recent_round_trip(self) -> float:
        """Unlike `round_trip`, this follows a link that has become slower."""
        return min(self._round_trips, default=0.0)

    @property
    def window(self) -> int:
        forgotten = time.monotonic() - _HORIZON_SECONDS - self.round_trip
        while self._recent and self._recent[0][0] < forgotten:
            self._recent_total -= self._recent.popleft()[1]
        return min(_LEAST + self._recent_total, _MOST)

    @property
    def room(self) -> int:
        return self.window - self.in_flight

    @property
    def room_for_images(self) -> int:
        """It leaves room for text."""
        return min(self._image_window, self.window - _LEAST // 2) - self.in_flight

    @property
    def is_keeping_up(self) -> bool:
        """Whether the text in flight is little, and is only on its way rather than held up."""
        if not self._pieces:
            return True
        sent_at = next((piece.sent_at for piece in self._pieces if not piece.of_image), None)
        if sent_at is None:
            return True
        of_images = sum(piece.of_image for piece in self._pieces)
        patience = (1.5 + _IMAGE_ROUND_TRIPS * bool(of_images)) * self.round_trip
        return self.in_flight - of_images < _TRICKLE and time.monotonic() - sent_at < patience

    def sent(self, count: int, is_image: bool = False) -> None:
        if count:
            self.total += count
            self.in_flight += count
            self.high_water = max(self.high_water, self.in_flight)
            self._pieces.append(
                _Piece(self.total, time.monotonic(), count * is_image, self.in_flight)
            )
            self.last_was_image = is_image

    def acknowledged(self, count: int) -> None:
        if not (count := min(max(count, 0), self.in_flight)):
            return
        now, pieces = time.monotonic(), self._pieces
        self._round_trips.append(taken := now - pieces[0].sent_at)
        self.round_trip = min(self.round_trip or math.inf, taken, _LONGEST_ROUND_TRIP)
        self.in_flight -= count
        while pieces and pieces[0].end <= self.total - self.in_flight:
            if (piece := pieces.popleft()).of_image:
                self._fit_image_window(piece.in_flight, now - piece.sent_at)
        self._recent.append((now, count))
        self._recent_total += count

    def _fit_image_window(self, in_flight: int, seconds: float) -> None:
        """By the delay, and not by the rate of acknowledgements, which ssh delivers in bursts."""
        allowed = _IMAGE_ROUND_TRIPS * self.round_trip + _IMAGE_SECONDS
        fitting = int(in_flight * allowed / max(seconds, allowed / 2))
        self._image_window = max(fitting, self._image_window if seconds < allowed else _TRICKLE)

"""Keeps the amount in flight to one client small, and learns how much its link can take."""

import math
import time
from collections import deque
from itertools import takewhile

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
# An echo waits behind the images in flight. So they may be a trickle, and what the link has carried
# in so many round trips and so much more time. With only one, the flow could never grow.
_IMAGE_ROUND_TRIPS = 1.5
_IMAGE_SECONDS = 0.005


class Pacer:
    """Counts one client's unacknowledged output, and says how much `room` there is for more.

    `round_trip` is the least time that an acknowledgement has taken, or 0 before the first.
    """

    def __init__(self) -> None:
        self.in_flight = self.high_water = self.total = 0
        self.round_trip = 0.0
        # For each piece in flight: the `total` at its end, when it was sent, and how much of it is
        # part of an image.
        self._pieces: deque[tuple[int, float, int]] = deque()
        self.last_was_image = False
        self._recent: deque[tuple[float, int]] = deque()
        self._recent_total = 0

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
        window = self.window - _LEAST // 2
        since = time.monotonic() - _IMAGE_ROUND_TRIPS * self.round_trip - _IMAGE_SECONDS
        lately = sum(
            count for _, count in takewhile(lambda a: a[0] > since, reversed(self._recent))
        )
        return min(_TRICKLE + lately, window) - self.in_flight

    @property
    def is_keeping_up(self) -> bool:
        """Whether the text in flight is little, and is only on its way rather than held up."""
        if not self._pieces:
            return True
        sent_at = next((at for _, at, of_image in self._pieces if not of_image), None)
        if sent_at is None:
            return True
        of_images = sum(piece[2] for piece in self._pieces)
        patience = (1.5 + _IMAGE_ROUND_TRIPS * bool(of_images)) * self.round_trip
        return self.in_flight - of_images < _TRICKLE and time.monotonic() - sent_at < patience

    def sent(self, count: int, is_image: bool = False) -> None:
        if count:
            self.total += count
            self.in_flight += count
            self.high_water = max(self.high_water, self.in_flight)
            self._pieces.append((self.total, time.monotonic(), count * is_image))
            self.last_was_image = is_image

    def acknowledged(self, count: int) -> None:
        if not (count := min(max(count, 0), self.in_flight)):
            return
        now, pieces = time.monotonic(), self._pieces
        self.round_trip = min(self.round_trip or math.inf, now - pieces[0][1], _LONGEST_ROUND_TRIP)
        self.in_flight -= count
        while pieces and pieces[0][0] <= self.total - self.in_flight:
            pieces.popleft()
        self._recent.append((now, count))
        self._recent_total += count

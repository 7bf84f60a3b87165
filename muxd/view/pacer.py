"""Keeps the amount in flight to one client small, and learns how much its link can take."""

import time
from collections import deque

_LEAST, _MOST = 16 << 10, 512 << 10
# About this much time's worth of output may be in flight; it is what Ctrl-C has to wait for.
_HORIZON_SECONDS = 0.05


class Pacer:
    """Counts one client's unacknowledged output, and says how much `room` there is for more."""

    def __init__(self) -> None:
        self.in_flight = self.high_water = self.total = 0
        self._recent: deque[tuple[float, int]] = deque()
        self._recent_total = 0

    @property
    def window(self) -> int:
        forgotten = time.monotonic() - _HORIZON_SECONDS
        while self._recent and self._recent[0][0] < forgotten:
            self._recent_total -= self._recent.popleft()[1]
        return min(_LEAST + self._recent_total, _MOST)

    @property
    def room(self) -> int:
        return self.window - self.in_flight

    def sent(self, count: int) -> None:
        self.total += count
        self.in_flight += count
        self.high_water = max(self.high_water, self.in_flight)

    def acknowledged(self, count: int) -> None:
        count = min(max(count, 0), self.in_flight)
        if count:
            self.in_flight -= count
            self._recent.append((time.monotonic(), count))
            self._recent_total += count

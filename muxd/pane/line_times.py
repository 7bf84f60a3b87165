"""When each line of a pane's history scrolled off its screen, to the second."""

import time
from array import array
from bisect import bisect_right

# With more seconds than this, every other one is dropped, so that old lines are less exact.
_MOST_SECONDS = 2048


class LineTimes:
    """For each second in which the screen scrolled, how many lines had by the end of it."""

    def __init__(self) -> None:
        self._scrolled = array("q")
        self._seconds = array("q")

    def note(self, scrolled: int) -> None:
        if scrolled > (self._scrolled[-1] if self._scrolled else 0):
            now = int(time.time())
            if self._seconds and self._seconds[-1] == now:
                self._scrolled[-1] = scrolled
                return
            if len(self._seconds) > _MOST_SECONDS:
                del self._scrolled[1::2], self._seconds[1::2]
            self._scrolled.append(scrolled)
            self._seconds.append(now)

    def of(self, line: int) -> int:
        """A Unix time, or 0 for a line that is still on the screen."""
        at = bisect_right(self._scrolled, line)
        return self._seconds[at] if at < len(self._seconds) else 0

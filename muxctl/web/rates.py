"""Limits how often something may happen."""

import time


class Allowance:
    """A token bucket: `most` may come at once, and after those `per_second`."""

    def __init__(self, most: int, per_second: float) -> None:
        self._most = most
        self._per_second = per_second
        self._left = float(most)
        self._counted_at = time.monotonic()

    @property
    def is_spent(self) -> bool:
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted_at) * self._per_second, self._most)
        self._counted_at = now
        return self._left < 1

    def take(self) -> bool:
        """Returns whether there was one to take."""
        if self.is_spent:
            return False
        self._left -= 1
        return True

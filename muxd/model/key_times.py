"""When a user last pressed a key at any client."""

import math
import time
from collections.abc import Callable


class KeyTimes:
    """`last_at` is a Unix time. While a key `is_awaited`, the next one calls `on_first`."""

    def __init__(self) -> None:
        self.last_at = -math.inf
        self.is_awaited = False
        self.on_first: Callable[[], None] = lambda: None

    def note(self) -> None:
        """This is on the path of every key, so it does little."""
        self.last_at = time.time()
        if self.is_awaited:
            self.is_awaited = False
            self.on_first()

"""Counts how many hooks have led to what a task is doing, so that a chain of them can be stopped.

A task inherits the count of the one that started it. A program that a hook runs gets it in its
environment, and muxctl sends it back with each request.
"""

import math
import time
from contextvars import ContextVar

MAX_DEPTH = 4
# After this long, what a pane does is no longer put down to the hook that started it.
_PANE_SECONDS = 5.0

# The depth, and the time until which it counts.
_depth = ContextVar("hook depth", default=(0, math.inf))


def current() -> int:
    depth, until = _depth.get()
    return depth if time.monotonic() < until else 0


def set_to(depth: int) -> None:
    _depth.set((depth, math.inf))


def let_fade() -> None:
    _depth.set((current(), time.monotonic() + _PANE_SECONDS))

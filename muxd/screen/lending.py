"""Keeps track of whether another thread is using a screen's engine, which is not thread-safe."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple


class Loan(NamedTuple):
    """One thread's use of the engine. `end` blocks until it has finished, and `over` waits."""

    end: Callable[[], None]
    over: Callable[[], Awaitable[None]]


class Lending:
    """The loans of one screen's engine. `muxd.pane.worker_thread` makes and ends them.

    `on_return` is called after each loan, for whatever had to wait until then.
    """

    def __init__(self) -> None:
        self.loan: Loan | None = None
        self.on_return: Callable[[], None] = lambda: None

    def reclaim(self) -> None:
        """Block until no other thread has the engine."""
        while self.loan:
            self.loan.end()

"""Long jobs, written as generators that yield between small steps.

Whoever runs one decides how: `at_once` here, or `muxd.pane.slices.run_in_slices`, which lets the
server do other work between the steps. There, a step that is a `LongCall` runs in another thread.
The engine is not thread-safe, so `Lending` records whether such a thread is using it.
"""

from collections.abc import Awaitable, Callable, Generator
from typing import NamedTuple, TypeVar


class Loan(NamedTuple):
    """One thread's use of the engine. `end` blocks until it is over, and `over` is async."""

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


class LongCall(NamedTuple):
    """A step that cannot be cut up, and that another thread may do. It may borrow an engine."""

    borrows: Lending | None
    work: Callable[[], None]


T = TypeVar("T")
Steps = Generator[LongCall | None, None, T]


def long_call(work: Callable[[], T], borrows: Lending | None = None) -> Steps[T]:
    """A job of one `LongCall`, which returns what `work` does."""
    results: list[T] = []
    yield LongCall(borrows, lambda: results.append(work()))
    return results[0]


def at_once(steps: Steps[T]) -> T:
    """Runs the whole job now, in this thread."""
    while True:
        try:
            if call := next(steps):
                if call.borrows:
                    call.borrows.reclaim()
                call.work()
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]

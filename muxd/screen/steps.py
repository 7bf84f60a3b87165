"""Long jobs, written as generators that yield between small steps.

Whoever runs one decides how: `at_once` here, or `muxd.pane.slices.run_in_slices`, which lets the
server do other work between the steps.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from muxd.screen.lending import Lending


class LongCall(NamedTuple):
    """A step that cannot be cut up, and that another thread may do. It may borrow an engine."""

    borrows: Lending | None
    work: Callable[[], None]


T = TypeVar("T")
Steps = Generator[LongCall | None, None, T]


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

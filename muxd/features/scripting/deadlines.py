"""The time limits of the commands that wait."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from muxd.pane.output_watcher import screen_text
from muxd.pane.pane import Pane
from muxproto.wire.errors import TimedOut


def deadline_in(seconds: float | None) -> float:
    return math.inf if seconds is None else trio.current_time() + seconds


@contextmanager
def within(seconds: float | None, pane: Pane | None, doing: str) -> Iterator[None]:
    """Raises TimedOut, with the screen of the pane if there is one."""
    try:
        with trio.fail_at(deadline_in(seconds)):
            yield
    except trio.TooSlowError:
        problem = f"timed out after {seconds:g} s in {pane.id if pane else 'every pane'}, {doing}"
        raise TimedOut(problem).with_detail(screen_text(pane) if pane else "") from None

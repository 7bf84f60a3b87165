"""Reads all the plain text of a live screen, by way of what history_text.py keeps."""

from collections.abc import Callable
from itertools import count

from muxd.screen.grid import Grid
from muxd.screen.history_text import Passage, passage_of
from muxd.screen.screen import Screen
from muxd.screen.steps import Steps

# Reading expands the engine's pages, so they are compressed again after this many passages.
_EXPANDED_PASSAGES = 20


def keep_text(screen: Screen, interrupted: Callable[[], bool]) -> Steps[None]:
    """Adds to the kept text what has scrolled off since. The program may print on meanwhile."""
    until, kept = screen.scrolled, screen.history_text
    for step in count(1):
        screen.lending.reclaim()
        if interrupted() or screen.alternate or not screen.is_history_whole:
            break
        kept.keep_between(screen.scrolled - screen.history, screen.scrolled)
        if not kept.fill_a_gap(screen, until):
            break
        yield None
        if not step % _EXPANDED_PASSAGES:
            yield from screen.compress_history(lambda: False)


def passages_of(screen: Screen) -> Steps[list[Passage]]:
    """The primary screen and its history as they are at the end, even if they are hidden."""
    while True:
        yield from screen.whole_history()
        yield from keep_text(screen, lambda: False)
        screen.lending.reclaim()
        if not screen.is_history_whole:
            continue
        first = screen.scrolled - screen.primary_history
        screen.history_text.keep_between(first, screen.scrolled)
        if not screen.alternate:
            return _with_the_rest(screen.history_text.passages, screen, first)
        kept = screen.history_text.passages.copy()
        is_unbroken = [each.row for each in kept] == [first, *(each.end for each in kept)][:-1]
        needed = screen.scrolled - (kept[-1].end if kept and is_unbroken else first)
        return _with_the_rest(kept, (yield from screen.copy(needed + 1)).primary(), first)


def _with_the_rest(kept: list[Passage], grid: Grid, first: int) -> list[Passage]:
    """Reads whatever rows are missing, from the `first` to the bottom of the screen."""
    oldest, numbers = grid.scrolled - grid.history, grid.line_numbers()
    passages = []
    end = grid.scrolled + grid.rows
    for following in (*kept, None):
        start, stop = max(first, oldest) - oldest, (following.row if following else end) - oldest
        if start < stop:
            passages.append(passage_of(grid, start, stop, numbers.line_at(start)))
        if following:
            passages.append(following)
            first = following.end
    return passages

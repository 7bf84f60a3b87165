"""Searches the histories of many panes, without holding up the server.

The engine's own search finds only plain text. Its formatter gives a whole history's text about as
quickly, and a regular expression can run over that.
"""

import heapq
import math
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import trio

from muxd.base.pattern import Pattern
from muxd.features.history.logged import Panes
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxd.screen.excerpts import CELLS_A_STEP
from muxd.screen.export import without_padding
from muxd.screen.grid import Grid
from muxd.screen.steps import Steps, long_call
from muxproto.wire.errors import MuxError

# Of a longer line, this many characters around the match are given.
MAX_TEXT = 2000
# Each holds a copy of a history, which threads make while the others are being searched.
_PANES_AT_ONCE = 3
_MATCHES_A_STEP = 100


class Passage(NamedTuple):
    """Whole lines of a pane. `wraps` has a byte for each of their rows, as `Grid.row_wraps` gives.

    `row` is the first of those as `capture` counts, and `scrolled` is as for a `Grid`. `line` is
    the number of the first line, or None on the alternate screen.
    """

    text: str
    wraps: bytes
    row: int
    scrolled: int
    line: int | None


class Match(NamedTuple):
    """One line that matches. It is at `index` among the lines of its `passage`."""

    pane: Pane
    session: str
    passage: Passage
    index: int  # type: ignore[assignment]  # hides tuple.index
    row: int
    text: str
    span: tuple[int, int]
    command_id: int | None
    time: float

    @property
    def line(self) -> int | None:
        return None if self.passage.line is None else self.passage.line + self.index

    def as_row(self) -> dict[str, Any]:
        return {
            "pane": self.pane.id,
            "session": self.session,
            "line": self.row,
            "text": self.text,
            "command_id": self.command_id,
            "time": round(self.time, 3),
        }


class Histories:
    """The text of some panes. If it `keeps` that, each is read once, however often searched."""

    def __init__(self, panes: Panes, keeps: bool = False) -> None:
        self._panes = panes
        self._kept: dict[Pane, list[Passage]] | None = {} if keeps else None

    async def search(self, pattern: Pattern, most: int) -> list[Match]:
        """The newest matches first. Raises LimitExceeded if the pattern is too slow."""
        found: list[list[Match]] = []
        failures: list[MuxError] = []
        waiting = iter(self._panes)

        async def search_some() -> None:
            try:
                for pane in waiting:
                    await pane.until_current()
                    found.append(await run_in_slices(self._search_pane(pane, pattern, most)))
                    await trio.lowlevel.checkpoint()
            except MuxError as error:
                failures.append(error)
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            for _ in range(_PANES_AT_ONCE):
                nursery.start_soon(search_some)
        if failures:
            raise failures.pop()
        found.sort(key=lambda matches: -matches[0].pane.number if matches else 0)
        return await run_in_slices(_newest(found, most))

    def _search_pane(self, pane: Pane, pattern: Pattern, most: int) -> Steps[list[Match]]:
        passages = (self._kept or {}).get(pane) or (yield from _read(pane))
        if self._kept is not None:
            self._kept[pane] = passages
        matches: list[Match] = []
        dating = _Dating(pane)
        for passage in reversed(passages):
            if (wanted := most - len(matches)) <= 0:
                break
            try:
                spans = pattern.matching_lines(passage.text, wanted)
            except TimeoutError:
                spans = yield from long_call(
                    partial(pattern.matching_lines, passage.text, wanted, True)
                )
            for index, row, text, span in _lines_of(passage, spans):
                line = None if passage.line is None else passage.line + index
                about = dating.of(line, passage.scrolled + row)
                matches.append(
                    Match(pane, self._panes[pane], passage, index, row, text, span, *about)
                )
                if not len(matches) % _MATCHES_A_STEP:
                    yield None
            yield None
        return matches


def _newest(found: list[list[Match]], most: int) -> Steps[list[Match]]:
    merged = islice(heapq.merge(*found, key=lambda match: -match.time), most)
    matches: list[Match] = []
    while some := list(islice(merged, 10 * _MATCHES_A_STEP)):
        matches += some
        yield None
    return matches


def _read(pane: Pane) -> Steps[list[Passage]]:
    """Oldest first. The alternate screen follows the primary one that it hides."""
    screen = pane.screen
    shown = []
    if screen.alternate:
        wraps = screen.row_wraps(0, screen.rows)
        text = without_padding(screen.text_of_rows(0, screen.rows))
        shown.append(Passage(text, wraps, 0, screen.scrolled, None))
    else:
        screen.line_numbers()  # so that a copy's numbers are the screen's too
        if screen.is_history_whole and (screen.history + screen.rows) * screen.cols <= CELLS_A_STEP:
            return list(_passages(screen))
    passages = []
    for passage in _passages((yield from screen.copy()).primary()):
        passages.append(passage)
        yield None
    return passages + shown


def _passages(grid: Grid) -> Iterator[Passage]:
    numbers, history = grid.line_numbers(), grid.history
    wraps, line = grid.row_wraps(0, numbers.rows), numbers.line_at(0)
    step, start = max(CELLS_A_STEP // grid.cols, 1), 0
    while start < numbers.rows:
        stop = wraps.find(0, start + step) + 1 or numbers.rows
        text = grid.text_of_rows(start, stop)
        text = without_padding(text) if " \n" in text else text
        # The blank rows below the last text are no lines.
        text = text.rstrip("\n") if stop == numbers.rows else text
        yield Passage(text, wraps[start:stop], start - history, grid.scrolled, line)
        line += wraps.count(0, start, stop)
        start = stop


def _lines_of(
    passage: Passage, spans: list[tuple[int, int]]
) -> Iterator[tuple[int, int, str, tuple[int, int]]]:
    """From the last: each line's index, its first row, its text, and the match's span in that."""
    if not spans:
        return
    text, wraps = passage.text, passage.wraps
    first_rows = [0]
    if 1 in wraps:
        first_rows += (row + 1 for row, goes_on in enumerate(wraps) if not goes_on)
    index, counted_to = text.count("\n"), len(text)
    for start, end in reversed(spans):
        index -= text.count("\n", start, counted_to)
        counted_to = start
        left, right = text.rfind("\n", 0, start) + 1, text.find("\n", start) % (len(text) + 1)
        cut = max(min(start - MAX_TEXT // 4, right - MAX_TEXT), left)
        shown = "…" * (cut > left) + text[cut : min(cut + MAX_TEXT, right)]
        shift = cut - (cut > left)
        row = passage.row + (first_rows[index] if len(first_rows) > 1 else index)
        yield index, row, shown + "…" * (cut + MAX_TEXT < right), (start - shift, end - shift)


class _Dating:
    """Finds the command that printed each of a pane's lines, and about when. Ask from the last."""

    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self._commands = [each for each in pane.log.commands if each.start]
        self._time = time.time() - (time.monotonic() - pane.output.printed_at)

    def of(self, line: int | None, row: int) -> tuple[int | None, float]:
        """A line is no newer than the next, than its leaving the screen, or than its command."""
        commands, running = self._commands, self._pane.log.running
        if line is None:
            return running[-1].id if running else None, self._time
        while commands and commands[-1].first_line > line:
            self._time = min(self._time, commands.pop().started)
        own = next((each for each in reversed(commands) if each.holds(line)), None)
        ended = own.started + own.duration if own else math.inf
        self._time = min(self._time, ended, (self._pane.line_times.of(row) or math.inf) + 1)
        return own.id if own else None, self._time

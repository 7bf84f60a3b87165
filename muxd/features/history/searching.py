"""Searches the histories of many panes, without holding up the server."""

import heapq
import math
import time
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple

import trio

from muxd.base.pattern import Pattern
from muxd.features.history.logged import Panes
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxd.screen.history_text import Passage, passage_of
from muxd.screen.steps import Steps, long_call
from muxd.screen.whole_text import passages_of

# Of a longer line, this many characters around the match are given.
MAX_TEXT = 2000
_MATCHES_A_STEP = 100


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


async def search(panes: Panes, pattern: Pattern, most: int) -> list[Match]:
    """The newest matches first. Raises LimitExceeded if the pattern is too slow."""
    found = []
    for pane in sorted(panes, key=lambda pane: -pane.number):
        await pane.until_current()
        found.append(await run_in_slices(_search_pane(pane, panes[pane], pattern, most)))
        await trio.lowlevel.checkpoint()
    return await run_in_slices(_newest(found, most))


def _search_pane(pane: Pane, session: str, pattern: Pattern, most: int) -> Steps[list[Match]]:
    """The alternate screen counts as newer than the primary one that it hides."""
    screen = pane.screen
    passages = yield from passages_of(screen)
    top = screen.scrolled
    if screen.alternate:
        passages.append(passage_of(screen, 0, screen.rows, None))
    matches: list[Match] = []
    dating = _Dating(pane)
    for passage in reversed(passages):
        if (wanted := most - len(matches)) <= 0:
            break
        text = passage.data.decode()
        if passage.end > top:  # the blank rows below the last text are no lines
            text = text.rstrip("\n")
        try:
            spans = pattern.matching_lines(text, wanted)
        except TimeoutError:
            spans = yield from long_call(partial(pattern.matching_lines, text, wanted, True))
        for index, row, shown, span in _lines_of(passage, text, spans):
            about = dating.of(None if passage.line is None else passage.line + index, row)
            matches.append(Match(pane, session, passage, index, row - top, shown, span, *about))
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


def _lines_of(
    passage: Passage, text: str, spans: list[tuple[int, int]]
) -> Iterator[tuple[int, int, str, tuple[int, int]]]:
    """From the last: each line's index, its first row, its text, and the match's span in that."""
    if not spans:
        return
    wraps = passage.wraps
    # For each line, how many rows before it wrap.
    extra = list(accumulate(map(len, wraps.split(b"\0")), initial=0)) if 1 in wraps else None
    index, counted_to = text.count("\n", 0, spans[-1][0]), spans[-1][0]
    for start, end in reversed(spans):
        index -= text.count("\n", start, counted_to)
        counted_to = start
        left, right = text.rfind("\n", 0, start) + 1, text.find("\n", start) % (len(text) + 1)
        cut = max(min(start - MAX_TEXT // 4, right - MAX_TEXT), left)
        shown = "…" * (cut > left) + text[cut : min(cut + MAX_TEXT, right)]
        shift = cut - (cut > left)
        row = passage.row + index + (extra[index] if extra else 0)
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

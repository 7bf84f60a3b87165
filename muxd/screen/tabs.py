"""Stores tabs, which to the engine are only moves of the cursor.

A tab that passes over blank cells leaves DEL in the last of them. No program can print one, since
the sieve drops it. The mark moves with its row through scrolls, reflows and snapshots, and
`cells.py` reads it as a space or, with the empty cells before it, as a tab.

In general a tab has to be fed alone, to see where it went. That is too slow for a flood, so where
the cells ahead are known to be empty, the engine is given output that prints the marks itself.
"""

import re
from collections.abc import Iterator
from functools import cache

from muxd.screen.cells import CONTENT, TAB_MARK, TAB_WIDTH, row_flag
from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow
from muxd.screen.settings import Settings
from muxd.screen.snapshot import Snapshot, default_tab_stops
from muxd.screen.style import DEFAULT, INVERSE, OVERLINE, STRIKE

_TAB = ord("\t")
_MARKED_TAB = b"\t\b" + TAB_MARK.encode()
_DIRTY = row_flag("DIRTY")
# A cell's bits, without those that say whether it belongs to a prompt.
_ALL_BUT_SEMANTICS = (1 << 46) - 1
_BLANKS = {ord(each) << CONTENT for each in ("\0", " ", TAB_MARK)}
_SETS_STOPS = re.compile(rb"\x1b(?:H|\[\d?g)")
# Output that only adds to the bottom of the screen, in styles that do not show on a blank.
_FLOWING = re.compile(
    rb"(?:[\t -\xff]++|\r++\n|\x1b\[0?K|\x1b\["
    rb"(?:(?:38;5;\d++|38;2;\d++;\d++;\d++|[39][0-79]|2[2-9]|49|0?[0-3]?)(?:;|(?=m))|(?!))++m|(?!))*+"
)
# A flow is examined this far ahead at a time, so that the work stays linear.
_MOST_AHEAD = 16 << 10


class TabMarker:
    """Marks the tabs in one terminal's output."""

    def __init__(self, terminal: Terminal, settings: Settings) -> None:
        self._terminal = terminal
        self._settings = settings
        # None when they may have changed since they were last read, which is slow.
        self._has_default_stops: bool | None = None

    def marked(self, data: bytes) -> Iterator[bytes]:
        """Sieved output in parts, each to be fed before the next is asked for."""
        sets_stops = "tabs" in self._settings.sequences and _SETS_STOPS.search(data)
        at = 0
        while (tab := data.find(_TAB, at)) >= 0:
            yield data[at:tab]
            at = tab
            if not sets_stops and self._is_on_fresh_row():
                flow = _FLOWING.match(data, tab, tab + _MOST_AHEAD)
                assert flow
                yield from self._flow(flow[0])
                at = flow.end()
            else:
                yield from self._one_tab()
                at += 1
        if sets_stops:
            self._has_default_stops = None
        yield data[at:]

    def _flow(self, data: bytes) -> Iterator[bytes]:
        """`data` starts with a tab. A tab in the last column goes nowhere, and gets no mark."""
        terminal = self._terminal
        cols = terminal.cols
        at = 0
        while at < len(data):
            x = terminal.number("CURSOR_X")
            if x == cols - 1:
                end = data.find(_TAB, at + 1)
                end = len(data) if end < 0 else end
                yield data[at:end]
            else:
                end = _end_clear_of_the_edge(data, at, x, cols)
                yield data[at:end].replace(b"\t", _MARKED_TAB)
            at = end

    def _one_tab(self) -> Iterator[bytes]:
        terminal = self._terminal
        start, y = terminal.cursor
        yield b"\t"
        end = terminal.number("CURSOR_X")
        row = RawRow(terminal, y)
        if start < end and all(
            cell & _ALL_BUT_SEMANTICS in _BLANKS for cell in row.cells[start:end]
        ):
            for x in range(start, end):
                row.cells[x] = ord(TAB_MARK) << CONTENT if x == end - 1 else 0
            if start and not row.cells[start - 1]:  # or it would be read as part of the tab
                row.cells[start - 1] = ord(" ") << CONTENT
            row.flags.value |= _DIRTY

    def _is_on_fresh_row(self) -> bool:
        """Whether all that follows the cursor is empty, and a mark would print as a plain blank."""
        terminal = self._terminal
        x, y = terminal.cursor
        if y < terminal.rows - 1:
            return False
        cells = RawRow(terminal, y).cells
        if any(cells[x:]) or (x and not cells[x - 1]):
            return False
        pen = terminal.pen
        if pen.bg != DEFAULT or pen.underline or pen.flags & (INVERSE | STRIKE | OVERLINE):
            return False
        if terminal.has_margins or terminal.mode(4, ansi=True) or not terminal.mode(7):
            return False
        if self._has_default_stops is None:
            self._has_default_stops = "tabs" not in self._settings.sequences or (
                Snapshot(terminal, 0).tab_stops == default_tab_stops(terminal.cols)
            )
        return self._has_default_stops


def _end_clear_of_the_edge(flow: bytes, tab: int, x: int, cols: int) -> int:
    """The next tab that may fall in the last column, after the one that is printed at column `x`.

    Bytes are counted as columns, which can only be too many.
    """
    stops = (cols - 2) // TAB_WIDTH
    rest_of_row = _up_to_stops(max(stops - x // TAB_WIDTH - 1, 0)).match(flow, tab + 1)
    assert rest_of_row
    lines = _whole_lines(stops).match(flow, rest_of_row.end())
    assert lines
    return lines.end()


def _row_pattern(stops: int) -> bytes:
    """So many stretches from one tab stop to the next, and then text with no tab in it."""
    stretch = rb"[^\t\n]{%d}|[^\t\n]*+\t" % TAB_WIDTH
    return rb"(?:%s|(?!)){0,%d}+[^\t\n]*+" % (stretch, stops)


@cache
def _up_to_stops(stops: int) -> re.Pattern[bytes]:
    return re.compile(_row_pattern(stops))


@cache
def _whole_lines(stops: int) -> re.Pattern[bytes]:
    return re.compile(rb"(?:\n%s|(?!))*+" % _row_pattern(stops))

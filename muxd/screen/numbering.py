"""Numbers a screen's lines, so that a place in its text can be found again after any reflow.

A *line* is a row together with the rows that it wraps into. A reflow changes which rows a line
takes, but never how many lines lie between two others. So it is enough to know the number of the
line at one row, the anchor, and to count the ends of lines from there.

Nothing is counted while a program prints. The anchor moves up to the screen when a number is asked
for, and if the history has dropped it by then, the numbers leap past all that were given before.
"""

from typing import NamedTuple

from muxd.screen.cells import WRAPS
from muxd.screen.engine import Terminal
from muxd.screen.memory import rows_with
from muxd.screen.pin import Pin

_ENDS = b"\0"  # of a row that does not wrap
_FIRST_SPAN = 256  # rows that are read in a search for a line, before that is doubled


class Position(NamedTuple):
    """A place in the text: after so many characters of a line."""

    line: int
    column: int = 0


class Anchor(NamedTuple):
    """The line that a row belongs to. That row counts from the screen's first ever."""

    row: int
    line: int


class LineNumbers:
    """Converts between the lines of a primary screen and its rows, which count from the oldest.

    It is good until the terminal next changes. `scrolled` is as for a `Grid`.
    """

    def __init__(self, terminal: Terminal, scrolled: int, anchor: Anchor) -> None:
        self._terminal = terminal
        self._history = terminal.history
        self._first = scrolled - self._history
        self.rows = self._history + terminal.rows
        self._row = anchor.row - self._first
        self._line = anchor.line
        if not 0 <= self._row <= self.rows:
            self._line += max(self._history - self._row, 0)
            self._row = self._history

    def anchor_at(self, row: int) -> Anchor:
        return Anchor(self._first + row, self.line_at(row))

    def anchor_above_screen(self) -> Anchor:
        """Programs can change which rows wrap on the screen, and in the row just above it."""
        return self.anchor_at(max(self._history - 1, 0))

    def _wraps(self, start: int, stop: int) -> bytes:
        return rows_with(self._terminal, WRAPS, start - self._history, stop - self._history)

    def line_at(self, row: int) -> int:
        """Counting goes on from there, so a series of nearby rows is quick."""
        ends = self._wraps(min(row, self._row), max(row, self._row)).count(_ENDS)
        self._line += ends if row > self._row else -ends
        self._row = row
        return self._line

    def row_of(self, line: int) -> int:
        """Its first row. That is 0 if the history has dropped it, and `rows` if it is to come."""
        span = _FIRST_SPAN
        while self._line >= line and self._row > 0:
            self.line_at(max(self._row - span, 0))
            span *= 2
        while self._line < line and self._row < self.rows:
            wraps, wanted = (
                self._wraps(self._row, min(self._row + span, self.rows)),
                line - self._line,
            )
            *lines, rest = wraps.split(_ENDS, min(wanted, len(wraps)))
            self._row += len(wraps) - (len(rest) if len(lines) == wanted else 0)
            self._line += len(lines)
            span *= 2
        return self._row


class AnchorInReflow:
    """Carries an anchor through a reflow, by having the engine follow the start of one line.

    A pin in a blank row would stop the engine from dropping that row, so the line has text.
    """

    def __init__(self, terminal: Terminal, numbers: LineNumbers) -> None:
        self._terminal = terminal
        self._line = numbers.line_at(terminal.history + terminal.text().count("\n"))
        self._pin = Pin(terminal, max(numbers.row_of(self._line), terminal.history))

    def numbers(self, scrolled: int) -> LineNumbers:
        """After the reflow."""
        row = scrolled - self._terminal.history + (self._pin.row() or 0)
        del self._pin  # here, and not in whichever thread would collect it
        return LineNumbers(self._terminal, scrolled, Anchor(row, self._line))

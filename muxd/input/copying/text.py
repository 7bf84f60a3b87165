"""The rows of a frozen terminal, read on demand and walked a character at a time."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from muxd.pane.command_log import CommandLog
from muxd.screen.grid import Grid
from muxd.screen.line import GAP, TAIL, Line
from muxd.screen.steps import Steps

_BLOCK_ROWS = 16  # these take about half a millisecond to read
_CACHED_BLOCKS = 64


class Spot(NamedTuple):
    """A place in the text. The row comes first, so that spots compare in reading order."""

    y: int
    x: int


class Text:
    """The text of a copy of a screen, history included, as copy mode moves through it.

    A word is a run of `separators`, or of anything else but blanks. `log` is that of its pane.
    """

    def __init__(self, grid: Grid, separators: str, log: CommandLog | None = None) -> None:
        self.grid = grid
        self.separators = separators
        self.cols = grid.cols
        self.history = grid.history
        self.rows = range(self.history + grid.rows)
        self.log = log or CommandLog()
        self.has_line_numbers = bool(grid.anchor) and grid.shows_primary
        # The row from which nobody had seen the output, when the user came back to the pane.
        self.first_unread: int | None = None
        if self.has_line_numbers and (unread := self.log.unread.first) is not None:
            self.first_unread = min(grid.line_numbers().row_of(unread), self.rows[-1])
        self._block = lru_cache(_CACHED_BLOCKS)(
            lambda number: grid.lines(number * _BLOCK_ROWS, (number + 1) * _BLOCK_ROWS, tabs=True)
        )

    def line(self, y: int) -> Line:
        """Rows past the end are blank. Its tabs are spaces, as they show."""
        line = self._with_tabs(y)
        return line._replace(tabs=()) if line.tabs else line

    def _with_tabs(self, y: int) -> Line:
        return self._block(y // _BLOCK_ROWS)[y % _BLOCK_ROWS]

    def wraps(self, y: int) -> bool:
        """Whether the next row continues this one."""
        return y >= 0 and y + 1 in self.rows and self.line(y).wrapped

    def length(self, y: int) -> int:
        """In columns. Blanks at the end count only where the line goes on."""
        line = self._with_tabs(y)
        if self.wraps(y):
            return self.cols - line.cells.endswith(GAP)
        return max(len(line.cells.rstrip(" " + GAP)), line.tabs[-1].end if line.tabs else 0)

    def string(self, y: int, start: int = 0, end: int | None = None, tabs: bool = False) -> str:
        """The text in a range of columns, padded with blanks past the end of the row."""
        line = self._with_tabs(y) if tabs else self.line(y)
        end = self.cols if end is None else end
        return line.text(start, end) + " " * (end - max(start, len(line.cells)))

    def spots(self, y: int, end: int) -> Iterator[Spot]:
        """Where each code point of `string(y, 0, end)` is."""
        line = self.line(y)
        combining = dict(line.combining)
        for x in range(end):
            if line.cells[x : x + 1] not in (TAIL, GAP):
                yield from [Spot(y, x)] * (1 + len(combining.get(x, "")))

    def character(self, spot: Spot) -> str:
        """The end of a line reads as a newline."""
        if spot.x >= self.length(spot.y):
            return " " if self.wraps(spot.y) else "\n"
        return self.line(spot.y).cells[self.start_of(spot).x :][:1] or " "

    def kind(self, character: str) -> int:
        """A word is a run of one kind, and blanks are kind 0."""
        return 0 if character.isspace() else 2 if character in self.separators else 1

    def start_of(self, spot: Spot) -> Spot:
        """The first column of the character that covers a spot."""
        line, x = self._with_tabs(spot.y), spot.x
        while _continues(line, x):
            x -= 1
        return Spot(spot.y, x)

    def end_of(self, spot: Spot) -> Spot:
        """The column after the character that covers a spot."""
        line, x = self._with_tabs(spot.y), spot.x + 1
        while _continues(line, x):
            x += 1
        return Spot(spot.y, x)

    def walk(self, spot: Spot, step: int) -> Iterator[tuple[Spot, str]]:
        """The characters after a spot, or with a step of -1 before it, newlines included."""
        y, x = self.start_of(spot)
        while y in self.rows:
            line, length = self._with_tabs(y), self.length(y)
            end = length + (not self.wraps(y))
            for column in range(x + 1, end) if step > 0 else reversed(range(min(x, end))):
                if column == length:
                    yield Spot(y, column), "\n"
                elif not _continues(line, column):
                    yield Spot(y, column), line.cells[column : column + 1] or " "
            y, x = y + step, -1 if step > 0 else self.cols + 1

    def run(
        self, spot: Spot, step: int, goes_on: Callable[[str], bool], rows: range | None = None
    ) -> Steps[tuple[Spot, Spot | None]]:
        """Walk while `goes_on`. Returns the last spot passed, and the one that stopped it."""
        for following, character in self.walk(spot, step):
            if following.y != spot.y:
                if following.y not in (rows or self.rows):
                    break
                yield None
            if not goes_on(character):
                return spot, following
            spot = following
        return spot, None

    def edge_row(self, y: int, step: int, rows: range | None = None) -> Steps[int]:
        """The last row of a wrapped line, or with a step of -1 its first."""
        while y + step in (rows or self.rows) and self.wraps(min(y, y + step)):
            y += step
            yield None
        return y


def _continues(line: Line, x: int) -> bool:
    """Whether a column belongs to a character that began further left."""
    return line.cells[x : x + 1] == TAIL or any(tab.start < x < tab.end for tab in line.tabs)

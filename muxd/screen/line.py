"""One row of cells, as a value that can be cut, restyled and painted."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muxd.screen.style import PLAIN, TRUE_COLOR, Style, hyperlink, sgr
from muxproto.text import clusters, printable, width_by_code_point

# Stands in `Line.cells` for the second column of a wide character.
TAIL = "\x01"
# Stands for the last column, when a wide character did not fit there and wrapped.
GAP = "\x02"
# The pixels of a cell, until a terminal has told its own.
DEFAULT_CELL = (8, 16)


class Tab(NamedTuple):
    """The columns that a tab covers. If it `goes_on`, a reflow moved its end to the next row."""

    start: int
    end: int
    goes_on: bool = False


class Line(NamedTuple):
    """One row of a screen, with its styles.

    `cells` has one character a column, and may stop where the rest of the row is blank. `runs` are
    (end column, style) and cover `cells`, unless all of it is plain. `combining` are (column,
    text): the code points that join the one in that column. `tabs` are spaces in `cells`, and are
    known only where the line was read with them.
    """

    cells: str = ""
    runs: tuple[tuple[int, Style], ...] = ()
    combining: tuple[tuple[int, str], ...] = ()
    wrapped: bool = False
    tabs: tuple[Tab, ...] = ()

    def text(self, start: int = 0, end: int | None = None) -> str:
        """The characters in a range of columns. A tab is in the range that holds its start."""
        text = self.cells[start:end]
        for tab in self.tabs:
            first, stop = max(tab.start - start, 0), min(tab.end - start, len(text))
            if first < stop:
                own = "\t" if tab.start >= start and not tab.goes_on else GAP
                text = text[:first] + own.ljust(stop - first, GAP) + text[stop:]
        for column, marks in reversed(self.combining):
            if start <= column and (end is None or column < end):
                text = text[: column - start + 1] + marks + text[column - start + 1 :]
        return text.replace(TAIL, "").replace(GAP, "")

    def spans(self) -> Iterator[tuple[int, int, Style]]:
        start = 0
        for end, style in self.runs or ((len(self.cells), PLAIN),):
            if start < end:
                yield start, end, style
            start = end

    def cut(self, start: int, end: int) -> "Line":
        """These columns alone. Half a wide character becomes a space."""
        if start == 0 and end >= len(self.cells):
            return self
        cells = self.cells[start:end]
        halved = {start} if cells.startswith(TAIL) else set()
        if cells and self.cells[end : end + 1] == TAIL:
            halved.add(end - 1)
        for column in halved:
            cells = f"{cells[: column - start]} {cells[column - start + 1 :]}"
        runs = tuple(
            (min(stop, end) - start, style)
            for begin, stop, style in self.spans()
            if stop > start and begin < end
        )
        combining = [
            (x - start, text) for x, text in self.combining if start <= x < end and x not in halved
        ]
        return Line(cells, runs, tuple(combining))

    def padded(self, columns: int, style: Style = PLAIN) -> "Line":
        return self.then(
            Line(" " * (columns - len(self.cells)), ((columns - len(self.cells), style),))
        )

    def then(self, other: "Line") -> "Line":
        """This line with another after it."""
        return joined((self, other))

    def overlaid(self, column: int, other: "Line") -> "Line":
        end = column + len(other.cells)
        before = self.cut(0, column).padded(column)
        return before.then(other).then(self.cut(end, max(end, len(self.cells))))

    def painted(self, colors: int = TRUE_COLOR, at_column: int | None = None) -> str:
        """Text and escape sequences, from the plain style and back to it.

        Terminals disagree on the width of joined characters. With `at_column`, the cursor is
        placed again after them, so that the rest of the row stays where it belongs.
        """
        if not self.runs and not self.combining:
            return self.text()
        placed = [] if at_column is None else self._after_clusters()
        parts = []
        current = PLAIN
        for start, end, style in self.spans():
            if style.link != current.link:
                parts.append(hyperlink(style.link))
            if style[:-1] != current[:-1]:  # all but the link
                parts.append(sgr(style, colors))
            current = style
            while placed and placed[0] <= end:
                column = placed.pop(0)
                parts += (self.text(start, column), f"\x1b[{(at_column or 0) + column + 1}G")
                start = column
            parts.append(self.text(start, end))
        if current.link:
            parts.append(hyperlink(""))
        if current[:-1] != PLAIN[:-1]:
            parts.append("\x1b[0m")
        return "".join(parts)

    @property
    def overflow(self) -> int:
        """How many more columns its clusters take in a terminal that counts code points."""
        return sum(max(extra, 0) for _, _, extra in self._clusters())

    @property
    def is_disputed(self) -> bool:
        """Whether terminals disagree on the width of any of its clusters."""
        return any(extra or end - start > 1 for start, end, extra in self._clusters())

    def _clusters(self) -> Iterator[tuple[int, int, int]]:
        """Each cluster's start, its end, and the extra columns that its code points take."""
        for start, joined in self.combining:
            end = start + 1 + (self.cells[start + 1 : start + 2] == TAIL)
            yield start, end, width_by_code_point(self.cells[start] + joined) - (end - start)

    def _after_clusters(self) -> list[int]:
        """The columns at which to place the cursor again.

        Moving back over a wide emoji leaves its first picture, but over any other cluster it
        could erase text. So after one that may be drawn wider, the move waits for enough blanks
        to take up the difference.
        """
        columns = []
        owed = after_blanks = 0
        for start, end, extra in self._clusters():
            if owed and after_blanks <= start:
                columns.append(after_blanks)
                owed = 0
            is_emoji = end - start > 1 and not self.cells[start].isalpha()
            if extra > 0 and (owed or not is_emoji):
                owed += extra
            if owed:
                blanks = re.compile(f" {{{owed + 1},}}").search(self.cells, end)
                after_blanks = blanks.end() if blanks else len(self.cells) + 1
            else:
                columns.append(end)
        return columns + [after_blanks] * bool(owed)


BLANK = Line()


def joined(lines: Iterable[Line]) -> Line:
    cells = ""
    runs: list[tuple[int, Style]] = []
    combining: list[tuple[int, str]] = []
    for line in lines:
        shift = len(cells)
        cells += line.cells
        runs += [(end + shift, style) for _, end, style in line.spans()]
        combining += [(column + shift, text) for column, text in line.combining]
    return Line(cells, tuple(runs), tuple(combining))


def line_of(text: str, style: Style = PLAIN) -> Line:
    """A line of any text. Control characters in it are spelled out."""
    if text.isascii() and text.isprintable():
        return Line(text, ((len(text), style),))
    cells = ""
    combining: dict[int, str] = {}
    for cluster, columns in clusters(printable(text)):
        if columns:
            combining |= {len(cells): cluster[1:]} if cluster[1:] else {}
            cells += cluster[0] + TAIL * (columns - 1)
    return Line(cells, ((len(cells), style),), tuple(combining.items()))

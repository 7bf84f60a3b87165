"""One row of cells, as a value that can be cut, restyled and painted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muxd.screen.style import PLAIN, TRUE_COLOR, Style, hyperlink, sgr
from muxproto.text import printable, width

# Stands in `Line.cells` for the second column of a wide character.
TAIL = "\x01"
# Stands for the last column, when a wide character did not fit there and wrapped.
GAP = "\x02"
_JOINER = "\u200d"


class Line(NamedTuple):
    """One row of a screen, with its styles.

    `cells` has one character a column, and may stop where the rest of the row is blank. `runs` are
    (end column, style) and cover `cells`, unless all of it is plain. `combining` are (column,
    text): the code points that join the one in that column.
    """

    cells: str = ""
    runs: tuple[tuple[int, Style], ...] = ()
    combining: tuple[tuple[int, str], ...] = ()
    wrapped: bool = False

    def text(self, start: int = 0, end: int | None = None) -> str:
        """The characters in a range of columns."""
        text = self.cells[start:end]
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
        placed again after each, so that the rest of the row stays where it belongs.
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

    def _after_clusters(self) -> list[int]:
        combining = dict(self.combining)
        ends = []
        for column, text in self.combining:
            end = column + 1 + (self.cells[column + 1 : column + 2] == TAIL)
            if text.endswith(_JOINER) and end < len(self.cells):
                if end in combining:
                    continue
                end += 1 + (self.cells[end + 1 : end + 2] == TAIL)
            ends.append(end)
        return ends


BLANK = Line()


def joined(lines: Iterable[Line]) -> Line:
    cells = ""
    runs: list[tuple[int, Style]] = []
    combining: list[tuple[int, str]] = []
    for line in lines:
        shift, cells = len(cells), cells + line.cells
        runs += [(end + shift, style) for _, end, style in line.spans()]
        combining += [(column + shift, text) for column, text in line.combining]
    return Line(cells, tuple(runs), tuple(combining))


def line_of(text: str, style: Style = PLAIN) -> Line:
    """A line of any text. Control characters in it are spelled out."""
    if text.isascii() and text.isprintable():
        return Line(text, ((len(text), style),))
    cells = ""
    combining: dict[int, str] = {}
    for character in printable(text):
        if columns := width(character):
            cells += character + TAIL * (columns - 1)
        elif cells:
            column = len(cells.rstrip(TAIL)) - 1
            combining[column] = combining.get(column, "") + character
    return Line(cells, ((len(cells), style),), tuple(combining.items()))

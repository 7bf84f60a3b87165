"""Reading a screen: its rows, history, cursor and title."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from muxd.screen import export
from muxd.screen.cells import TAB_MARK, WRAPS
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL, whole_copy
from muxd.screen.joining import feed_painted
from muxd.screen.line import GAP, Line
from muxd.screen.memory import rows_with
from muxd.screen.numbering import Anchor, LineNumbers
from muxd.screen.painted import Row
from muxd.screen.pin import Pin
from muxd.screen.repaint import in_steps
from muxd.screen.settings import Settings
from muxd.screen.steps import Steps, long_call
from muxd.screen.wraps import is_continued, starts_mid_line
from muxproto.text import printable

if TYPE_CHECKING:
    from muxd.screen.placed_image import Images

# A sequence that sets a style, or else any control character but a tab.
_NOT_TEXT = re.compile(r"(\x1b\[[0-9;:]{0,64}m)|[\x00-\x08\n-\x1f\x7f-\x9f]")


class Grid:
    """What can be read of a screen, whether it is a pane's live one or a copy.

    `scrolled` is the number of the primary screen's top line, counted from the first ever. Only a
    copy has `images`: those that the live screen had. `anchor` is from numbering.py, and is None
    until a line's number is first asked for.
    """

    def __init__(
        self,
        terminal: Terminal,
        scrolled: int = 0,
        images: "Images | None" = None,
        anchor: Anchor | None = None,
    ) -> None:
        self._terminal = terminal
        self.scrolled = scrolled
        self.images = images
        self.anchor = anchor

    @property
    def cols(self) -> int:
        return self._terminal.cols

    @property
    def rows(self) -> int:
        return self._terminal.rows

    @property
    def history(self) -> int:
        """How many rows lie above the screen."""
        return self._terminal.history

    @property
    def cursor(self) -> tuple[int, int]:
        return self._terminal.cursor

    @property
    def is_wrap_pending(self) -> bool:
        """Whether the cursor is really after the last column, which has been written."""
        return bool(self._terminal.number("CURSOR_PENDING_WRAP"))

    @property
    def shows_primary(self) -> bool:
        return not self._terminal.alternate

    @property
    def starts_mid_line(self) -> bool:
        """Whether the history has dropped the first rows of its oldest line."""
        return starts_mid_line(self._terminal)

    @property
    def cursor_hidden(self) -> bool:
        return not self._terminal.mode(25)

    @property
    def title(self) -> str:
        return self._terminal.title

    def visible_lines(self) -> list[Line]:
        return self._terminal.screen()

    def lines(self, start: int, stop: int, *, tabs: bool = False) -> list[Line]:
        """Rows of history and screen, counted from the oldest. Those past the end are blank."""
        return self._terminal.lines(start, stop, tabs=tabs)

    def row_wraps(self, start: int, stop: int) -> bytes:
        """A byte for each of these rows: 1 if it wraps into the next, or else 0."""
        return rows_with(self._terminal, WRAPS, start - self.history, stop - self.history)

    def text_of_rows(self, start: int, stop: int, *, tabs: bool = False) -> str:
        """The characters of some rows, counted from the oldest, and a newline where a line ends."""
        text = self.marked_text_of_rows(start, stop)
        if tabs and TAB_MARK in text:  # the formatter cannot tell a tab from spaces before it
            return self._text_of_lines(start, stop, tabs=True)
        return text.replace(TAB_MARK, " ")

    def marked_text_of_rows(self, start: int, stop: int) -> str:
        """Like `text_of_rows`, but with a `TAB_MARK` in the last column of most tabs."""
        if start >= stop:
            return ""
        terminal, history = self._terminal, self.history
        wraps = self.row_wraps(start, stop)
        text = terminal.marked(start - history, stop - history, join=True)
        missing = wraps.count(0) - text.count("\n")
        if missing < 0:  # the formatter ends a line at any empty row
            return self._text_of_lines(start, stop, tabs=False)
        # It also reads on into the next row, for a wide character that did not fit in the last.
        if (
            wraps[-1]
            and stop < history + self.rows
            and self.lines(stop - 1, stop)[0].cells[-1:] == GAP
        ):
            text = text.removesuffix(self.lines(stop, stop + 1)[0].text(0, 2))
        return text + "\n" * missing

    def _text_of_lines(self, start: int, stop: int, tabs: bool) -> str:
        lines = self.lines(start, stop, tabs=tabs)
        return "".join(line.text() + "\n" * (not line.wrapped) for line in lines)

    def line_numbers(self) -> LineNumbers:
        """Only while the primary screen shows."""
        anchor = self.anchor or Anchor(self.scrolled, self.scrolled)
        numbers = LineNumbers(self._terminal, self.scrolled, anchor)
        self.anchor = numbers.anchor_above_screen()
        return numbers

    def renumber(self, row: int, line: int) -> None:
        """Say which line this row belongs to."""
        self.anchor = Anchor(self.scrolled - self.history + row, line)
        self.line_numbers()

    def reflowed(self, cols: int, rows: int, row: int) -> Steps[tuple["Grid", int]]:
        """A copy of another size, and which of its rows this one has become."""
        copy = yield from whole_copy(self._terminal, Settings())
        copy.limit_history(ALL)
        pin = Pin(copy, row)
        in_text = range(-self.history, self.rows)
        placed = [each for each in self.images.placed if each.y in in_text] if self.images else []
        pins = [Pin(copy, self.history + each.y) for each in placed]
        reflow, finish = copy.resizing(cols, rows)
        yield from long_call(reflow)
        finish()
        moved = (
            each._replace(y=(found.row() or 0) - copy.history)
            for each, found in zip(placed, pins, strict=True)
        )
        images = self.images and self.images._replace(placed=tuple(moved))
        grid, new_row = Grid(copy, self.scrolled, images), pin.row() or 0
        if self.anchor and self.shows_primary:
            grid.renumber(new_row, self.line_numbers().line_at(row))
        return grid, new_row

    def primary(self) -> "Grid":
        """The screen that the alternate one hides, with its history. Only for a copy."""
        if self._terminal.alternate:
            self._terminal.feed(b"\x1b[?47l")
        return self

    def text(self, *, join: bool = False) -> str:
        """The screen's characters, a line for each row. With `join`, wrapped rows are one line."""
        return self._terminal.text(join=join)

    def character_above(self) -> str:
        """What precedes the screen's first character: a newline, unless a line wraps onto it."""
        if not is_continued(self._terminal, 0):
            return "\n"
        (row,) = self.lines(self.history - 1, self.history)
        return row.text()[-1:] or " "

    def row_before_cursor(self, *, tabs: bool = False) -> str:
        """The characters to the left of the cursor, with blanks for empty cells."""
        x, y = self.cursor
        x += self.is_wrap_pending
        row = self.history + y
        # Formatting a row is much quicker than reading its cells, but does not tell their columns.
        if (text := self.marked_text_of_rows(row, row + 1)).isascii() and TAB_MARK not in text:
            return text.removesuffix("\n")[:x].ljust(x)
        (line,) = self.lines(row, row + 1, tabs=tabs)
        return line.padded(x)._replace(tabs=line.tabs).text(0, x)

    def line_before_cursor(self) -> str:
        """The line that is being printed, after one character that stands for what precedes it."""
        top, y = self.history, self.cursor[1]
        first = len(self.row_wraps(top, top + y).rstrip(b"\1"))
        text = self.text_of_rows(top + first, top + y) + self.row_before_cursor()
        return ("\n" if first else self.character_above()) + text

    def document(self, format: str, first: int, stop: int, join: bool, tabs: bool) -> Iterator[str]:
        """The rows from `first` up to `stop`, in parts. Those of the history are negative."""
        start, end = max(self.history + first, 0), self.history + stop
        if first >= 0:  # at once, since this may be the live screen
            batches: export.Batches = [self.lines(start, end, tabs=tabs)]
        else:
            batches = in_steps(self._terminal, start, end, tabs=tabs)
        return export.document(format, batches, self._terminal, join)


def grid_of(lines: list[str], cols: int, rows: int) -> Grid:
    """Text as if it had been printed. Of its escape sequences, only colours and the like count."""
    terminal = Terminal.blank(cols, rows)
    terminal.limit_history(ALL)
    shown = (_NOT_TEXT.sub(lambda found: found[1] or printable(found[0]), line) for line in lines)
    feed_painted(terminal, "\r\n".join(shown).encode(errors="replace"))
    return Grid(terminal)


def as_lines(rows: list[Row], cols: int) -> list[Line]:
    """Parses painted rows into `Line`s, for when the screen no longer has those rows."""
    terminal = Terminal.blank(cols, len(rows))
    terminal.feed(b"\x1b[?7l")
    texts = (row if isinstance(row, str) else "" for row in rows)
    feed_painted(terminal, "\r\n".join(texts).encode())
    read_back = zip(rows, terminal.screen(), strict=True)
    return [line if isinstance(row, str) else row for row, line in read_back]

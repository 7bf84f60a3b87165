"""Reading a screen: its rows, history, cursor and title."""

import ctypes as c
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from muxd.screen import export
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL, whole_copy
from muxd.screen.joining import feed_painted
from muxd.screen.library import constants, lib
from muxd.screen.line import Line
from muxd.screen.memory import row_flags
from muxd.screen.painted import Row
from muxd.screen.pin import Pin
from muxd.screen.repaint import in_steps
from muxd.screen.settings import Settings
from muxd.screen.steps import Steps, long_call
from muxd.screen.wraps import is_continued
from muxproto.text import printable

if TYPE_CHECKING:
    from muxd.screen.placed_image import Images

# A sequence that sets a style, or else any control character but a tab.
_NOT_TEXT = re.compile(r"(\x1b\[[0-9;:]{0,64}m)|[\x00-\x08\n-\x1f\x7f-\x9f]")


class Grid:
    """What can be read of a screen, whether it is a pane's live one or a copy.

    `scrolled` is the number of the primary screen's top line, counted from the first ever. Only a
    copy has `images`: those that the live screen had.
    """

    def __init__(
        self, terminal: Terminal, scrolled: int = 0, images: "Images | None" = None
    ) -> None:
        self._terminal = terminal
        self.scrolled = scrolled
        self.images = images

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

    def joined_text(self, start: int, stop: int) -> str:
        """The characters of some rows, counted from the oldest, with wrapped rows as one line."""
        history = self.history
        return self._terminal.text(start - history, min(stop - history, self.rows), join=True)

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
        return Grid(copy, self.scrolled, images), pin.row() or 0

    def primary(self) -> "Grid":
        """The screen that the alternate one hides, with its history. Only for a copy."""
        if self._terminal.alternate:
            self._terminal.feed(b"\x1b[?47l")
        return self

    def starts_prompt(self, row: int) -> bool:
        """Whether a shell has marked this row with OSC 133."""
        flags, kind = row_flags(self._terminal, row - self.history), c.c_int()
        lib.row_get(flags, constants("RowData")["SEMANTIC_PROMPT"], c.byref(kind))
        return kind.value == constants("RowSemanticPrompt")["PROMPT"]

    def starts_with_output(self, row: int) -> bool:
        """Whether the row's first cell is neither part of a prompt nor typed at one."""
        cell, kind = c.c_uint64(), c.c_int()
        lib.grid_ref_cell(c.byref(self._terminal.place(row - self.history)), c.byref(cell))
        lib.cell_get(cell, constants("CellData")["SEMANTIC_CONTENT"], c.byref(kind))
        return kind.value == constants("CellSemanticContent")["OUTPUT"]

    def text(self, *, join: bool = False) -> str:
        """The screen's characters, a line for each row. With `join`, wrapped rows are one line."""
        return self._terminal.text(join=join)

    def character_above(self) -> str:
        """What precedes the screen's first character: a newline, unless a line wraps onto it."""
        if not is_continued(self._terminal, 0):
            return "\n"
        (row,) = self.lines(self.history - 1, self.history)
        return row.text()[-1:] or " "

    def line_before_cursor(self) -> str:
        """The line that is being printed, after one character that stands for what precedes it."""
        x, y = self.cursor
        rows = self.visible_lines()
        x += self._terminal.number("CURSOR_PENDING_WRAP")
        text = rows[y].padded(x).text(0, x)
        while y and rows[y - 1].wrapped:
            y -= 1
            text = rows[y].text() + text
        return ("\n" if y else self.character_above()) + text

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

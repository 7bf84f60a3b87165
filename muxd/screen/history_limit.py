"""Keeps a screen's history at so many lines, whatever they hold.

The engine has two limits. Under the one in rows it frees a page and maps a new one every few
hundred lines, which makes scrolling several times slower. Under the one in bytes it uses the oldest
page again, but a page grows severalfold to hold marks, links or many colours, so no fixed number of
bytes stands for a number of lines.

So the limit in bytes is kept out of the way until the history is full. Then it is set to the size
that the pages really have, and from there on the engine gives up one old page for each new one.
"""

import math

from muxd.screen.engine import Terminal
from muxd.screen.memory import bytes_of_pages
from muxd.screen.snapshot import PAGE_CELLS

# The most memory that a cell may take on average. A plain one takes 9 bytes, and one with colours
# of its own about 70, so only output that is made to fill the memory comes near this.
_MOST_CELL_BYTES = 256
# These count pages beyond the rows to keep, since the engine drops whole pages.
_FULL = 1  # the history is full, and is measured
_TRIMMED = 2  # it is cut to this before it is measured
_OVERGROWN = 3  # its pages have become smaller since then, so it is measured again
_MOST = 5  # the engine's limit in rows


class HistoryLimit:
    """Sets one terminal's limits. `widest` is the greatest width that the terminal has had."""

    def __init__(self, terminal: Terminal, lines: int, widest: int) -> None:
        self._terminal = terminal
        self.widest = max(widest, terminal.cols)
        self.change(lines)

    def change(self, lines: int) -> None:
        self.lines = lines
        self.rows = self._most_rows(self._terminal.cols)
        self._is_provisional = True
        self._let_fill()

    def allow_for_reflow(self, cols: int) -> None:
        """Before a resize. Afterwards, `follow` finds out how many rows the lines really take."""
        self.widest = max(self.widest, cols)
        self.rows = max(self.rows, self._most_rows(cols))
        self._is_provisional = True
        self._let_fill()

    def follow(self, history: int, scrolled: int) -> None:
        """After output or a resize, if the primary screen is showing and its history is whole."""
        if self._is_provisional:
            self.rows = min(max(history, self.lines), self._most_rows(self._terminal.cols))
            self._is_provisional = False
            self._let_fill()
        if self._measured_at is None:
            if history >= self._rows_and_pages(_FULL):
                self._measure(scrolled)
        elif history < self.rows:
            self._let_fill()
        # Measuring visits every page, so it is done at most once for each historyful of lines.
        elif history > self._rows_and_pages(_OVERGROWN) and scrolled > self._measured_at + history:
            self._measure(scrolled)

    def _most_rows(self, cols: int) -> int:
        """A line may take several rows now, and a wide character may leave a column empty."""
        return self.lines * (
            1 if cols == self.widest else math.ceil(self.widest / max(cols - 1, 1))
        )

    def _rows_and_pages(self, pages: int) -> int:
        return self.rows + pages * (PAGE_CELLS // self._terminal.cols + 1)

    @property
    def _most_bytes(self) -> int:
        return (self.lines * self.widest + _MOST * PAGE_CELLS) * _MOST_CELL_BYTES

    def drop_all(self) -> None:
        """A limit of no lines is kept this way, so that those which scroll off can be counted."""
        self._terminal.limit_history(0)
        self._let_fill()

    def _let_fill(self) -> None:
        self._measured_at: int | None = None
        self._terminal.limit_history(self._most_bytes, self._rows_and_pages(_MOST))

    def _measure(self, scrolled: int) -> None:
        terminal = self._terminal
        self._measured_at = scrolled
        terminal.limit_history(self._most_bytes, self._rows_and_pages(_TRIMMED))
        size = min(bytes_of_pages(terminal), self._most_bytes)
        terminal.limit_history(size, self._rows_and_pages(_MOST))

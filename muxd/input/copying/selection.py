"""What lies between an anchor and the cursor, as columns to highlight and as text."""

from typing import NamedTuple

from muxd.input.copying.motions import word_edge
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import Steps


class Region(NamedTuple):
    """From `start` up to, and not including, the column of `end`."""

    start: Spot
    end: Spot
    block: bool = False

    @property
    def rows(self) -> range:
        return range(self.start.y, self.end.y + 1)

    def columns(self, text: Text, y: int) -> tuple[int, int]:
        """Widened to whole characters."""
        left = self.start.x if self.block or y == self.start.y else 0
        right = self.end.x if self.block or y == self.end.y else text.cols
        if left >= right:
            return left, left
        return text.start_of(Spot(y, left)).x, text.end_of(Spot(y, right - 1)).x

    def read(self, text: Text) -> Steps[str]:
        lines: list[str] = []
        parts: list[str] = []
        for y in self.rows:
            left, right = (min(x, text.length(y)) for x in self.columns(text, y))
            parts.append(text.string(y, left, right, tabs=True))
            if self.block or y == self.end.y or not text.wraps(y):
                lines.append("".join(parts))
                parts.clear()
            yield None
        return "\n".join(lines)


class Selection(NamedTuple):
    """The part of the text that the user is choosing, from the `anchor` to the cursor.

    It grows by a `unit`: "characters", "words" or "lines". If it `holds_its_end`, as in vi, the
    character at its far end is in it, and that may be a line's end. One that has `stopped` there no
    longer follows the cursor.
    """

    anchor: Spot
    unit: str
    holds_its_end: bool
    stopped: Spot | None = None

    def region(
        self, text: Text, cursor: Spot, is_block: bool = False, rows: range | None = None
    ) -> Steps[Region]:
        """Words and lines are followed no further than `rows`."""
        first, last = sorted((self.anchor, self.stopped or cursor))
        if is_block:
            right = max(text.end_of(first).x, text.end_of(last).x)
            return Region(Spot(first.y, min(first.x, last.x)), Spot(last.y, right), block=True)
        if self.unit == "lines":
            first = Spot((yield from text.edge_row(first.y, -1, rows)), 0)
            bottom = yield from text.edge_row(last.y, 1, rows)
            last = Spot(bottom, text.length(bottom))
        elif self.unit == "words":
            if not self.holds_its_end and last > first and last.x:  # the cursor is after the word
                last = text.start_of(Spot(last.y, last.x - 1))
            first = yield from word_edge(text, first, -1, rows=rows)
            last = yield from word_edge(text, last, 1, rows=rows)
            return Region(first, text.end_of(last))
        return Region(first, text.end_of(last) if self.holds_its_end else last)

    def read(self, text: Text, cursor: Spot, is_block: bool) -> Steps[str]:
        region = yield from self.region(text, cursor, is_block)
        y, x = region.end
        if is_block and not self.holds_its_end and self.anchor.x < cursor.x:
            region = region._replace(end=Spot(y, cursor.x))
        has_newline = self.holds_its_end and x > text.length(y) and not text.wraps(y)
        return (yield from region.read(text)) + "\n" * has_newline

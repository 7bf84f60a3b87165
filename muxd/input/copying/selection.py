"""What lies between an anchor and the cursor, as columns to highlight and as text."""

from typing import Literal, NamedTuple

from muxd.input.copying.motions import word_edge
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import Steps

# "between" is emacs's region, which leaves out the character at its far end.
Shape = Literal["characters", "between", "words", "lines", "block"]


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
            parts.append(text.string(y, *self.columns(text, y), tabs=True))
            if self.block or y == self.end.y or not text.wraps(y):
                lines.append("".join(parts).rstrip(" "))
                parts.clear()
            yield None
        return "\n".join(lines)


class Selection(NamedTuple):
    """The part of the text that the user is choosing in copy mode."""

    anchor: Spot
    shape: Shape

    def region(self, text: Text, cursor: Spot, rows: range | None = None) -> Steps[Region]:
        """Words and lines are followed no further than `rows`."""
        first, last = sorted((self.anchor, cursor))
        match self.shape:
            case "between":
                return Region(first, last)
            case "block":
                right = max(text.end_of(first).x, text.end_of(last).x)
                return Region(Spot(first.y, min(first.x, last.x)), Spot(last.y, right), block=True)
            case "lines":
                top = yield from text.edge_row(first.y, -1, rows)
                bottom = yield from text.edge_row(last.y, 1, rows)
                return Region(Spot(top, 0), Spot(bottom, text.cols))
            case "words":
                first = yield from word_edge(text, first, -1, rows=rows)
                last = yield from word_edge(text, last, 1, rows=rows)
        return Region(first, text.end_of(last))

    def read(self, text: Text, cursor: Spot) -> Steps[str]:
        region = yield from self.region(text, cursor)
        return (yield from region.read(text)) + ("\n" if self.shape == "lines" else "")

"""The cursor, and the part of the text that shows around it."""

from muxd.input.copying.text import Spot, Text


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


class Viewport:
    """The part of the text that copy mode shows.

    The cursor is always in view. `scrolled` counts rows back from the bottom.
    """

    def __init__(self, text: Text, cursor: Spot) -> None:
        self._text = text
        self.width = text.cols
        self.height = len(text.rows) - text.history
        self.scrolled = self.left = 0
        self.place(cursor)

    @property
    def history(self) -> int:
        """How far back the view can go."""
        return max(self._text.history, len(self._text.rows) - self.height)

    @property
    def top(self) -> int:
        return self.history - self.scrolled

    @property
    def rows(self) -> range:
        return range(self.top, min(self.top + self.height, len(self._text.rows)))

    def resize(self, width: int, height: int) -> None:
        self.width = max(width, 1)
        self.height = max(height, 1)
        self._follow()

    def place(self, spot: Spot, column: int | None = None) -> None:
        """`column` is the one to come back to after passing through shorter rows."""
        self.cursor = self._text.start_of(spot)
        self.column = spot.x if column is None else column
        self._follow()

    def shift(self, rows: int) -> None:
        """Move the view alone. The caller then places the cursor within it."""
        self.scrolled = clamp(self.scrolled - rows, 0, self.history)

    def centre(self) -> None:
        self.shift(self.cursor.y - self.top - (self.height - 1) // 2)

    def spot_at(self, x: int, y: int) -> Spot:
        """The nearest spot in view to a position in the picture."""
        column = min(self.left + clamp(x, 0, self.width - 1), self._text.cols - 1)
        return Spot(clamp(self.top + y, self.top, self.rows[-1]), column)

    def _follow(self) -> None:
        y, x = self.cursor
        self.shift(clamp(self.top, y - self.height + 1, y) - self.top)
        end = min(self._text.end_of(self.cursor).x, self._text.cols)
        self.left = clamp(min(max(self.left, end - self.width), x), 0, self._text.cols - self.width)

"""The cursor, and the part of the text that shows around it."""

from muxd.input.copying.text import Spot, Text

# In place of a column, for a cursor that keeps to the ends of rows.
_END = 1 << 16


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


class Viewport:
    """The part of the text that copy mode shows.

    The cursor is always in view, and may rest just after a row's text. `scrolled` counts rows back
    from the bottom.
    """

    def __init__(self, text: Text, cursor: Spot) -> None:
        self._text = text
        self.width = text.cols
        self.height = len(text.rows) - text.history
        self.scrolled = self.left = 0
        # The column to come back to after passing through shorter rows.
        self._column = _END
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

    def place(self, spot: Spot) -> None:
        """The view moves as little as it can."""
        self.cursor = self._text.start_of(spot)
        # It differs from the cursor's in the right half of a wide character.
        self._exact_column = spot.x
        self._follow()

    def leap(self, spot: Spot) -> None:
        """A spot that is out of view comes a quarter of the way up from the bottom."""
        if spot.y not in self.rows:
            top = 0 if spot.y < self.height else spot.y + self.height // 4 - self.height
            self.shift(top - self.top)
        self.place(spot)

    def show_first(self, spot: Spot) -> None:
        self.shift(spot.y - self.top)
        self.place(spot)

    def shift(self, rows: int) -> int:
        """Move the view alone, and return how far. The caller then places the cursor within it."""
        before = self.scrolled
        self.scrolled = clamp(self.scrolled - rows, 0, self.history)
        return before - self.scrolled

    def to_row(self, y: int, is_free: bool = False) -> None:
        """A cursor that `is_free` keeps its column, even where the row is shorter."""
        y, x = clamp(y, 0, self._text.rows[-1]), self._exact_column
        if not is_free:
            if x != (length := self._text.length(self.cursor.y)):
                self._column = x if x < length else _END
            x = min(self._column, self._text.length(y))
        self.place(Spot(y, x))

    def scroll(self, rows: int, is_free: bool = False) -> None:
        """The cursor stays where it is in the view."""
        self.to_row(self.cursor.y + self.shift(rows), is_free)

    def page(self, rows: int, is_free: bool = False) -> None:
        """Like `scroll`, but at either end the cursor goes on instead."""
        row = self.cursor.y - self.top
        moved = self.shift(rows)
        row += 0 if moved == rows else rows
        self.to_row(self.top + clamp(row, 0, self.height - 1), is_free)

    def bring_cursor_to(self, row: int) -> None:
        """Scroll until the cursor is in this row of the view, if the text reaches far enough."""
        if 0 <= self.scrolled - (rows := self.cursor.y - self.top - row) <= self.history:
            self.shift(rows)

    def spot_at(self, x: int, y: int) -> Spot:
        """The nearest spot in view to a position in the picture."""
        column = min(self.left + clamp(x, 0, self.width - 1), self._text.cols - 1)
        return Spot(clamp(self.top + y, self.top, self.rows[-1]), column)

    def _follow(self) -> None:
        y, x = self.cursor
        self.shift(clamp(self.top, y - self.height + 1, y) - self.top)
        end = min(self._text.end_of(self.cursor).x, self._text.cols)
        self.left = clamp(min(max(self.left, end - self.width), x), 0, self._text.cols - self.width)

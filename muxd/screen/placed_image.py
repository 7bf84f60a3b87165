"""Images among rows of text, as values."""

from collections.abc import Mapping
from typing import NamedTuple

from muxd.base.image_file import Box, ImageFile, Pixels

# The character that stands for one cell of an image, in kitty's protocol.
PLACEHOLDER = "\U0010eeee"
# An image's id, and the id of one placement of it.
Ids = tuple[int, int]


class ScaledImage(NamedTuple):
    """The `source` part of an image, stretched over `target`.

    `target` is in pixels from the corner of its first cell, for cells of the size `cell`. So a
    terminal with another font shows it over the same cells. With a negative `z` it is under text.
    """

    image: ImageFile
    source: Box
    target: Box
    cell: Pixels
    z: int = 0

    @property
    def cols(self) -> int:
        return -(-(self.target[0] + self.target[2]) // self.cell[0])

    @property
    def rows(self) -> int:
        return -(-(self.target[1] + self.target[3]) // self.cell[1])


class PlacedImage(NamedTuple):
    """An image whose first cell is at (`x`, `y`).

    `cells` has a number for each of its rows, with a bit set for each column in which it shows.
    """

    scaled: ScaledImage
    x: int
    y: int
    cells: tuple[int, ...]

    @classmethod
    def whole(cls, scaled: ScaledImage, x: int, y: int) -> "PlacedImage":
        return cls(scaled, x, y, ((1 << scaled.cols) - 1,) * scaled.rows)

    @property
    def end(self) -> int:
        """The row below its last."""
        return self.y + len(self.cells)

    def moved(self, x: int, y: int) -> "PlacedImage":
        return self._replace(x=self.x + x, y=self.y + y)

    def only_in(self, start: int, stop: int) -> "PlacedImage":
        """With nothing showing outside these rows."""
        rows = enumerate(self.cells, self.y)
        return self._replace(cells=tuple(bits if start <= y < stop else 0 for y, bits in rows))

    def cropped(self, cols: int, rows: int) -> "PlacedImage":
        """With nothing showing outside a screen of this size."""
        inside = (1 << max(cols - self.x, 0)) - (1 << min(max(-self.x, 0), max(cols - self.x, 0)))
        return self._replace(cells=tuple(bits & inside for bits in self.only_in(0, rows).cells))


class Images(NamedTuple):
    """All of one screen's images, from the lowest up. Rows above the screen's top are negative.

    `virtual` are those that show wherever the text has placeholders for them.
    """

    placed: tuple[PlacedImage, ...]
    virtual: Mapping[Ids, ScaledImage]

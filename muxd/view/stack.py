"""Lays pictures over one another, and flattens them into a frame."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, starmap
from operator import attrgetter
from typing import TYPE_CHECKING

from muxd.model.layout import Rect
from muxd.screen.line import BLANK, Line
from muxd.view.frame import Frame, PaintedPicture, Patch, Picture, ShownImage, moved

if TYPE_CHECKING:
    from muxd.screen.placed_image import PlacedImage

_LEFT_EDGE = attrgetter("x")


class Stack:
    """A frame in the making. What is laid later hides what lies beneath it.

    Anything may reach past the terminal's edges, and is cut off there.
    """

    def __init__(self, cols: int, rows: int) -> None:
        self.cols = cols
        self.rows = rows
        self._patches: list[list[Patch]] = [[] for _ in range(rows)]
        self._wraps: set[int] = set()
        self._cursor: tuple[int, int] | None = None
        self._cursor_hidden = True
        # Each picture's images, its place, and how many patches each row had once it was laid.
        self._images: list[tuple[tuple[PlacedImage, ...], Rect, list[int]]] = []

    def put(self, y: int, patch: Patch) -> None:
        """Lay part of one row."""
        if 0 <= y < self.rows:
            self._patches[y].append(patch)
            if self._wraps:
                self._wraps -= {y - 1, y}

    def lay(self, rect: Rect, picture: Picture | PaintedPicture) -> None:
        """Fill a rectangle with a picture of its size. One with a cursor takes the cursor."""
        for y, line in enumerate(picture.lines, rect.y):
            self.put(y, Patch(rect.x, rect.cols, line))
        if picture.images:
            self._images.append((picture.images, rect, list(map(len, self._patches))))
        if picture.cursor:
            self._cursor = (rect.x + picture.cursor[0], rect.y + picture.cursor[1])
            self._cursor_hidden = picture.cursor_hidden
        elif self._cursor and rect.holds(*self._cursor):
            self._cursor_hidden = True

    def hide_cursor(self) -> None:
        self._cursor_hidden = True

    def note_wraps(self, rect: Rect, picture: Picture | PaintedPicture) -> None:
        """For a picture just laid: let its wrapped lines wrap on the terminal too, if they can."""
        if (rect.x, rect.cols) == (0, self.cols):
            self._wraps.update(
                y
                for y, (line, following) in enumerate(pairwise(picture.lines), rect.y)
                if isinstance(line, Line) and isinstance(following, Line)
                if line.wrapped and len(line.cells) == self.cols and 0 <= y < self.rows - 1
            )

    def flattened(self) -> Frame:
        rows = [self._visible(patches) for patches in self._patches]
        hidden, wraps = self._cursor_hidden, frozenset(self._wraps)
        images = tuple(chain.from_iterable(starmap(self._shown, self._images)))
        return Frame(
            self.cols, rows, self._cursor, cursor_hidden=hidden, wraps=wraps, images=images
        )

    def _shown(
        self, images: "Iterable[PlacedImage]", rect: Rect, depths: list[int]
    ) -> Iterator[ShownImage]:
        """What their rectangle and all that was laid later leave of some images."""
        uncovered = {}
        for y in range(max(rect.y, 0), min(rect.y + rect.rows, self.rows)):
            uncovered[y] = self._columns(rect.x, rect.cols)
            for later in self._patches[y][depths[y] :]:
                uncovered[y] &= ~self._columns(later.x, later.width)
        for scaled, x, top, rows in moved(images, rect.x, rect.y):
            cells = 0
            for y, bits in enumerate(rows, top):
                if y in uncovered:
                    cells |= ((bits << x if x > 0 else bits >> -x) & uncovered[y]) << y * self.cols
            if cells:
                yield ShownImage(scaled, x, top, cells)

    def _columns(self, x: int, width: int) -> int:
        start, stop = max(x, 0), min(x + width, self.cols)
        return (1 << stop) - (1 << start) if start < stop else 0

    def _visible(self, patches: list[Patch]) -> list[Patch]:
        """What shows of one row's patches, from left to right."""
        row = sorted(patches, key=_LEFT_EDGE)
        if _side_by_side(row, self.cols):  # as they nearly always are
            return row
        row = [Patch(0, self.cols, BLANK)]
        for patch in patches:
            left, right = max(patch.x, 0), min(patch.x + patch.width, self.cols)
            if left < right:
                over = between([patch], left, right)
                row = between(row, 0, left) + over + between(row, right, self.cols)
        return row


def _side_by_side(row: list[Patch], cols: int) -> bool:
    end = 0
    for x, width, _ in row:
        if x != end:
            return False
        end += width
    return end == cols


def between(row: list[Patch], left: int, right: int) -> list[Patch]:
    """The parts of the patches that lie between two columns."""
    parts = []
    for x, width, line in row:
        start, stop = max(x, left), min(x + width, right)
        if start < stop:
            if stop - start < width:
                assert isinstance(line, Line), "nothing is laid over a painted picture"
                line = line.cut(start - x, stop - x)
            parts.append(Patch(start, stop - start, line))
    return parts

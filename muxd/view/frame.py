"""What a terminal should show, as plain data."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from muxd.model.layout import Rect
from muxd.screen.line import Line
from muxd.screen.modes import Modes
from muxd.screen.painted import Row

if TYPE_CHECKING:
    from muxd.screen.placed_image import Images, PlacedImage, ScaledImage


class Patch(NamedTuple):
    """Part of a row: a line that starts at column `x`, and is blank from its end to `width`."""

    x: int
    width: int
    line: Row


class ShownImage(NamedTuple):
    """An image whose first cell is at (`x`, `y`), which may be off the terminal.

    `cells` has a bit for each cell of the terminal, row after row, set where the image shows.
    """

    scaled: "ScaledImage"
    x: int
    y: int
    cells: int


class Frame(NamedTuple):
    """All that a terminal should show at one moment.

    Each row's patches are in order, and cover it. A hidden cursor still has a place, where a
    terminal opens its input method. `wraps` are the rows that fill the terminal's width and go on
    in the next. `images` are in order from the lowest up. The client may draw on `spare`.
    """

    cols: int
    rows: list[list[Patch]]
    cursor: tuple[int, int] | None = None
    modes: Modes = Modes()
    title: str = ""
    cursor_hidden: bool = False
    wraps: frozenset[int] = frozenset()
    images: tuple[ShownImage, ...] = ()
    spare: Rect | None = None


class Picture(NamedTuple):
    """The rows of one area, from its top, and the cursor within it if it has one."""

    lines: list[Line]
    cursor: tuple[int, int] | None = None
    cursor_hidden: bool = False
    images: tuple["PlacedImage", ...] = ()


class PaintedPicture(NamedTuple):
    """A pane's picture that is quick to get, but must be shown whole and in true colour."""

    lines: list[Row]
    cursor: tuple[int, int] | None = None
    cursor_hidden: bool = False
    images: tuple["PlacedImage", ...] = ()


def with_images(picture: Picture, images: "Images", top: int = 0) -> Picture:
    """For a picture of a screen's rows from `top` on, which is negative in the history."""
    from muxd.images.placeholders import resolved

    lines, placed = resolved(picture.lines, images.virtual)
    in_view = (each for each in images.placed if each.y < top + len(lines) and each.end > top)
    placed += (each.moved(0, -top) for each in in_view)
    return picture._replace(lines=lines, images=tuple(sorted(placed, key=lambda p: p.scaled.z)))


def moved(images: "Iterable[PlacedImage]", x: int, y: int) -> tuple["PlacedImage", ...]:
    return tuple(each.moved(x, y) for each in images)

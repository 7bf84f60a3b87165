"""Works out the placements that show one image in a terminal with kitty's protocol.

An image is sent as its program gave it where that can be cropped and scaled exactly, and else as it
is drawn for the terminal's cells.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from muxd.base.image_file import Pixels
from muxd.images.worker import Drawing
from muxd.model.layout import Rect
from muxd.screen.placed_image import ScaledImage
from muxd.view.frame import ShownImage
from muxd.view.images.cells import rectangles
from muxd.view.images.rendering import drawing_of

FORMATS = {"rgb": 24, "rgba": 32, "png": 100}
_LARGEST_SIDE = 10_000  # kitty's own limit
# An image of more pixels than this is scaled or cropped first, if that would leave under a quarter.
_LARGE = 4_000_000
# Below this z, an image is also under the cells' backgrounds.
_UNDER_BACKGROUNDS = -(1 << 30)


class Put(NamedTuple):
    """One placement: what was uploaded, where it goes, and the keys that crop and scale it."""

    upload: Hashable
    rect: Rect
    keys: bytes
    z: int


class Plan(NamedTuple):
    """How to show one image. It has a `drawing` unless it is sent as it came."""

    shown: ShownImage
    upload: Hashable
    drawing: Drawing | None
    puts: list[Put]


def with_depths(images: Iterable[ShownImage]) -> Iterator[tuple[ShownImage, int]]:
    """Each with the lowest depth that puts it above all the earlier ones that it overlaps."""
    at_depth: list[int] = []
    for shown in images:
        overlapped = (depth for depth, cells in enumerate(at_depth) if cells & shown.cells)
        if (depth := max(overlapped, default=-1) + 1) == len(at_depth):
            at_depth.append(0)
        at_depth[depth] |= shown.cells
        yield shown, depth


def plan_for(shown: ShownImage, cols: int, cell: Pixels, depth: int) -> Plan:
    """Its `depth` becomes its z, since a terminal would order images of equal z by our ids."""
    scaled = shown.scaled
    z = depth - (1 << 31 if scaled.z < _UNDER_BACKGROUNDS else 1 << 20 if scaled.z < 0 else 0)
    rects = rectangles(shown.cells, cols)
    own = [rect.shifted(-shown.x, -shown.y) for rect in rects]
    keys = [_keys_as_it_came(scaled, rect, cell) for rect in own]
    upload: Hashable = scaled.image.serial
    drawing = None
    if not (all(keys) and _is_fit_to_send(scaled, cell)):
        area = Rect(0, 0, scaled.cols, scaled.rows)
        if area.cols * cell[0] * area.rows * cell[1] > 2 * _LARGE:
            area = _bounds(own)
        upload = drawing = drawing_of([(scaled, 0, 0)], area, cell, "pixels")
        keys = [_keys_in_cells(rect.shifted(-area.x, -area.y), cell) for rect in own]
    puts = [Put(upload, rect, each, z) for rect, each in zip(rects, keys, strict=True)]
    return Plan(shown, upload, drawing, puts)


def _is_fit_to_send(scaled: ScaledImage, cell: Pixels) -> bool:
    format, width, height, *_ = scaled.image.encoding
    shown = scaled.cols * cell[0] * scaled.rows * cell[1]
    is_small = max(width, height) <= _LARGEST_SIDE and width * height <= max(_LARGE, 4 * shown)
    return format in FORMATS and is_small


def _keys_as_it_came(scaled: ScaledImage, rect: Rect, cell: Pixels) -> bytes:
    """For these cells of the image. Empty if no crop of its own pixels would do."""
    is_unscaled = scaled.source[2:] == scaled.target[2:] and cell == scaled.cell
    spans = []
    for axis in (0, 1):
        size, (start, length), (source, count) = (
            scaled.cell[axis],
            scaled.target[axis::2],
            scaled.source[axis::2],
        )
        first, last = rect[axis] * size, (rect[axis] + rect[axis + 2]) * size
        inner = max(first, start), min(last, start + length)
        crop = [round((edge - start) * count / length) for edge in inner]
        # How far the terminal would put each edge from its place, by stretching it over the cells.
        errors = (
            start + at * length / count - edge for at, edge in zip(crop, (first, last), strict=True)
        )
        if crop[0] >= crop[1] or not (is_unscaled or max(map(abs, errors)) <= size / 4):
            return b""
        spans.append((source + crop[0], crop[1] - crop[0], inner[0] - first))
    (x, width, left), (y, height, top) = spans
    place = b"X=%d,Y=%d" % (left, top) if is_unscaled else b"c=%d,r=%d" % rect.size
    return b"x=%d,y=%d,w=%d,h=%d,%s" % (x, y, width, height, place)


def _keys_in_cells(rect: Rect, cell: Pixels) -> bytes:
    pixels = (length * size for length, size in zip(rect, cell * 2, strict=True))
    return b"x=%d,y=%d,w=%d,h=%d,c=%d,r=%d" % (*pixels, *rect.size)


def _bounds(rects: list[Rect]) -> Rect:
    left, top = min(rect.x for rect in rects), min(rect.y for rect in rects)
    right, bottom = (max(rect[axis] + rect[axis + 2] for rect in rects) for axis in (0, 1))
    return Rect(left, top, right - left, bottom - top)

"""Prints images over a frame's text: as sixels, as iTerm2's images, or as half blocks.

The terminal stores nothing that could be moved or deleted. So an image is printed again wherever
text has been painted over it, and it is removed by painting the text again.

A sixel is one sequence, which no echo can come into. So one that is in the way is cancelled, and
images are sent in smaller tiles for a while.
"""

import math
import time
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from muxd.images.sixel_header import header
from muxd.images.worker import MOST_LAYERS, Drawing
from muxd.model.layout import Rect
from muxd.screen.line import BLANK, TAIL, Line
from muxd.screen.style import PLAIN
from muxd.view import canvas
from muxd.view.amending import UNKNOWN
from muxd.view.client_terminal import ClientTerminal
from muxd.view.frame import Frame, Patch
from muxd.view.images.cells import cells_in, rectangles, rows_of, runs_of, with_text
from muxd.view.images.painter import Abilities, Geometry, Painter, geometry_of
from muxd.view.images.rendering import Located, drawing_of, rendered
from muxd.view.stack import between
from muxproto.ui.modes import SYNC_BEGIN, SYNC_END

_CANCEL = b"\x18\x1b\\\x1b[0m"
# A sequence with no more than this left is finished, since that delays an echo but little.
_NEARLY_DONE = 6 << 10
# How long other text waits for a tile to be finished.
_PATIENCE_SECONDS = 0.25
# A key that is held down repeats at about this interval.
_BETWEEN_KEYS_SECONDS = 0.03
# Tiles grow again once none has been cancelled for this long.
_CALM_SECONDS = 2.0
_LEAST_TILE_CELLS = 8
_MOST_TILE_CELLS = 1 << 15
_CACHED_BYTES = 8 << 20
_PIXELS_OF_A_BLOCK = (1, 2)
# For a terminal that is sent sixels by an option, and has not told its colours.
_USUAL_REGISTERS = 256


class _Stack(NamedTuple):
    """The images in some cells, from the lowest up, and the format that they are printed in."""

    format: str
    images: tuple[Located, ...]

    @property
    def place(self) -> "_Place":
        return self.format, tuple(dict.fromkeys(geometry_of(*image) for image in self.images))

    def raised(self, rows: int) -> "_Stack":
        return self._replace(images=tuple((scaled, x, y - rows) for scaled, x, y in self.images))


# What successive frames of a video have in common.
_Place = tuple[str, tuple[Geometry, ...]]


class _Encoded(NamedTuple):
    """A tile as the terminal takes it. If it `is_opaque`, it hides an earlier one in its place."""

    data: bytes
    is_opaque: bool


class _Sending:
    """A tile of a stack in these `cells`, of which the bytes before `at` have been sent."""

    def __init__(self, data: bytes, stack: _Stack, cells: int) -> None:
        self.data = data
        self.stack = stack
        self.cells = cells
        self.at = 0
        self.began = time.monotonic()


class InlinePainter(Painter):
    """Knows which cells should have each stack of images, and which do.

    `_covered` are the cells that have pixels, though they may be of an earlier image in that place.
    """

    def __init__(self, terminal: ClientTerminal, abilities: Abilities) -> None:
        super().__init__(terminal, abilities)
        self._wanted: dict[_Stack, int] = {}
        self._drawn: dict[_Stack, int] = {}
        self._covered: dict[_Place, int] = {}
        self._served_at: dict[_Place, float] = {}
        self._cache: dict[Drawing, _Encoded] = {}
        self._sending: _Sending | None = None
        self._tile_cells = _MOST_TILE_CELLS
        self._cancelled_at = -math.inf

    def paint(self, old: Frame | None, new: Frame) -> bytes:
        self._wanted = self._stacks(new)
        places = _by_place(self._wanted)
        stale = reduce(or_, (cells & ~places.get(p, 0) for p, cells in self._covered.items()), 0)
        data = self._text(old, new, stale)
        if data:
            self.make_way()  # now, since it needs the cursor of the frame that is on the terminal
        self.frame = new
        self._drawn = {
            stack: cells for stack, cells in self._drawn.items() if stack in self._wanted
        }
        self.wake()
        return canvas.as_one_update(data)

    def scrolled(self, frame: Frame, count: int) -> None:
        shift = count * frame.cols
        self.frame = frame
        self._wanted = {
            stack.raised(count): cells >> shift for stack, cells in self._wanted.items()
        }
        self._drawn = {stack.raised(count): cells >> shift for stack, cells in self._drawn.items()}
        self._covered = {
            (format, tuple(each._replace(y=each.y - count) for each in geometries)): cells >> shift
            for (format, geometries), cells in self._covered.items()
        }

    def missing(self) -> int:
        return reduce(or_, (cells for _, cells in self._missing()), 0)

    def make_way(self) -> None:
        if (sending := self._sending) is None:
            return
        left = len(sending.data) - sending.at
        if left <= _NEARLY_DONE + max(self.terminal.pacer.room_for_images, 0):
            self._write(sending, left)
            return
        self._finish(_CANCEL)
        if sending.stack in self._drawn:
            self._drawn[sending.stack] &= ~sending.cells
        share = max(sending.at, _NEARLY_DONE) / len(sending.data)
        if time.monotonic() - sending.began < share * _BETWEEN_KEYS_SECONDS:
            return  # the link is quick enough for the next try to get through
        self._cancelled_at = time.monotonic()
        self._tile_cells = max(int(sending.cells.bit_count() * share / 2), _LEAST_TILE_CELLS)

    def remove_all(self, leaves_screen: bool) -> bytes:
        self.make_way()
        self.frame = None
        self._wanted = {}
        self._drawn = {}
        self._covered = {}
        return b""

    def forget_stored(self) -> None:
        """The terminal stores none."""

    def _stacks(self, frame: Frame) -> dict[_Stack, int]:
        """No two have a cell in common."""
        found: dict[tuple[Located, ...], int] = {}
        taken = 0
        for scaled, x, y, cells in frame.images:
            cells &= ~with_text(frame, cells) if scaled.z < 0 else -1
            for beneath, theirs in list(found.items()) if cells & taken else ():
                if shared := theirs & cells:
                    found[beneath] ^= shared
                    both = (*beneath, (scaled, x, y))[-MOST_LAYERS:]
                    found[both] = found.get(both, 0) | shared
            found[((scaled, x, y),)] = found.get(((scaled, x, y),), 0) | cells & ~taken
            taken |= cells
        # Any but blocks would scroll some terminals, if they were printed in the last row.
        above_last_row = (1 << (len(frame.rows) - 1) * frame.cols) - 1
        protocol = self.abilities.protocol
        exact = -1 if protocol == "blocks" else above_last_row
        stacks = {_Stack("blocks", images): cells & ~exact for images, cells in found.items()}
        stacks |= {_Stack(protocol, images): cells & exact for images, cells in found.items()}
        return {stack: cells for stack, cells in stacks.items() if cells}

    def _text(self, old: Frame | None, new: Frame, stale: int) -> bytes:
        """The changes to the text, which is also painted in the `stale` cells."""
        covered = reduce(or_, self._covered.values(), 0)
        if old and covered:
            old, new = _cut_around(old, new, covered & ~stale, stale)
        spans: list[canvas.Span] = []
        data = canvas.changes(old, new, self.abilities.colors, spans)
        if covered:
            lost = reduce(or_, ((1 << width) - 1 << y * new.cols + x for y, x, width in spans), 0)
            self._drawn = {stack: cells & ~lost for stack, cells in self._drawn.items()}
            self._covered = {p: left for p, c in self._covered.items() if (left := c & ~lost)}
        return data

    def _missing(self) -> Iterator[tuple[_Stack, int]]:
        for stack, cells in self._wanted.items():
            if missing := cells & ~self._drawn.get(stack, 0):
                yield stack, missing

    async def _send_next(self) -> bool:
        places = {stack.place: (stack, cells) for stack, cells in self._missing()}
        if not places or self.frame is None:
            return False
        # Each place in turn, so that a video cannot keep another image waiting.
        self._served_at = {place: self._served_at.get(place, 0.0) for place in places}
        stack, cells = places[place := min(places, key=self._served_at.__getitem__)]
        self._served_at[place] = time.monotonic()
        cols = self.frame.cols
        tile = self._first_tile(stack, cells, cols)
        encoded = await self._encode(stack, tile)
        await self._room()
        cells = cells_in(tile, cols)
        if (
            self.frame
            and self.frame.cols == cols
            and not cells & ~_by_place(self._wanted).get(place, 0)
        ):
            await self._print(self.frame, stack, tile, encoded)
        return True

    def _first_tile(self, stack: _Stack, missing: int, cols: int) -> Rect:
        """Cells with no pixels come first, or a video on a slow link would show only its top."""
        bare = missing & ~self._covered.get(stack.place, 0)
        is_in_small_tiles = self._tile_cells < _MOST_TILE_CELLS
        rect = rectangles(bare if bare and is_in_small_tiles else missing, cols)[0]
        width = min(rect.cols, self._tile_cells)
        height = min(rect.rows, self._tile_cells // width)
        if stack.format == "sixel" and (largest := self.abilities.appearance.sixel_size):
            cell = self.abilities.cell
            width = min(width, max(largest[0] // cell[0], 1))
            height = min(height, max(largest[1] // cell[1], 1))
        return Rect(rect.x, rect.y, width, height)

    async def _encode(self, stack: _Stack, tile: Rect) -> _Encoded:
        abilities, format = self.abilities, stack.format
        cell = _PIXELS_OF_A_BLOCK if format == "blocks" else abilities.cell
        registers = abilities.appearance.sixel_colors or _USUAL_REGISTERS
        drawing = drawing_of(stack.images, tile, cell, format)._replace(
            colors=registers if format == "sixel" else abilities.colors,
            background=abilities.appearance.background,
        )
        if _is_as_it_came(drawing):
            image = stack.images[0][0].image
            # To erase the last frame of a video first would make it flicker.
            fills = image.encoding.fills and stack.place in self._covered
            start = header(image.encoding.width, image.encoding.height, fills)
            return _Encoded(start + image.read() + b"\x1b\\", fills)
        if (encoded := self._cache.pop(drawing, None)) is None:
            file = await rendered(drawing, stack.images)
            encoded = (
                _Encoded(file.read(), file.encoding.format == "rgb")
                if file
                else _Encoded(b"", False)
            )
        size = sum(len(each.data) for each in self._cache.values())
        while size > _CACHED_BYTES:
            size -= len(self._cache.pop(next(iter(self._cache))).data)
        self._cache[drawing] = encoded
        return encoded

    async def _print(self, frame: Frame, stack: _Stack, tile: Rect, encoded: _Encoded) -> None:
        cells, place = cells_in(tile, frame.cols), stack.place
        # An earlier image would show through.
        beneath = 0 if encoded.is_opaque else cells & self._covered.get(place, 0)
        start = self._text(frame, frame, beneath) if beneath else b""
        start += b"\x1b[?25l\x1b[%d;%dH" % (tile.y + 1, tile.x + 1)
        self._covered[place] = self._covered.get(place, 0) | cells
        self._drawn = {other: theirs & ~cells for other, theirs in self._drawn.items()}
        self._drawn[stack] = self._drawn.get(stack, 0) | cells
        self.terminal.write_image(SYNC_BEGIN + start, is_whole=False)
        self._sending = sending = _Sending(encoded.data, stack, cells)
        self.busy_until = time.monotonic() + _PATIENCE_SECONDS
        self._write(sending, self.terminal.pacer.room_for_images)
        while self._sending is sending:
            room = await self._room()
            if self._sending is sending:
                self._write(sending, room)
        if time.monotonic() > self._cancelled_at + _CALM_SECONDS:
            self._tile_cells = min(2 * self._tile_cells, _MOST_TILE_CELLS)

    def _write(self, sending: _Sending, count: int) -> None:
        part = sending.data[sending.at : sending.at + max(count, 0)]
        sending.at += len(part)
        if sending.at == len(sending.data):
            self._finish(part)
        else:
            self.terminal.write_image(part, is_whole=False)

    def _finish(self, last_bytes: bytes) -> None:
        assert self.frame
        self._sending = None
        self.busy_until = -math.inf
        self.terminal.write_image(last_bytes + canvas.to_cursor(self.frame).encode() + SYNC_END)


def _by_place(stacks: dict[_Stack, int]) -> dict[_Place, int]:
    places: dict[_Place, int] = {}
    for stack, cells in stacks.items():
        places[stack.place] = places.get(stack.place, 0) | cells
    return places


def _is_as_it_came(drawing: Drawing) -> bool:
    """Whether it is one sixel, whole and at its own size, for a terminal with enough colours."""
    if drawing.format != "sixel" or len(drawing.layers) > 1:
        return False
    _, encoding, source, target = drawing.layers[0]
    is_whole = source == target == (0, 0, encoding.width, encoding.height)
    fits = encoding.width <= drawing.size[0] and encoding.height <= drawing.size[1]
    return encoding.format == "sixel" and is_whole and fits and encoding.colors <= drawing.colors


def _cut_around(old: Frame, new: Frame, kept: int, stale: int) -> tuple[Frame, Frame]:
    """Both frames with their patches cut where these cells begin and end.

    A change beside an image then leaves the image alone. In the old frame the stale cells are
    unknown, and so will be painted.
    """
    old_rows, new_rows, cols = old.rows.copy(), new.rows.copy(), new.cols
    for y, _ in rows_of(kept | stale, cols):
        to_paint, to_keep = (cells >> y * cols & (1 << cols) - 1 for cells in (stale, kept))
        if not to_paint and old_rows[y] == new_rows[y]:
            continue
        if not {y - 1, y} & (old.wraps | new.wraps):
            runs = (*runs_of(to_keep), *runs_of(to_paint))
            edges = sorted({0, cols, *(x + extra for x, width in runs for extra in (0, width))})
            old_rows[y], new_rows[y] = _cut(old_rows[y], edges), _cut(new_rows[y], edges)
        old_rows[y] = [
            patch._replace(line=UNKNOWN) if to_paint >> patch.x & (1 << patch.width) - 1 else patch
            for patch in old_rows[y]
        ]
    return old._replace(rows=old_rows), new._replace(rows=new_rows)


def _cut(row: list[Patch], edges: list[int]) -> list[Patch]:
    """A painted row cannot be cut, and a wide character must not be."""
    parts: list[Patch] = []
    for patch in row:
        if isinstance(line := patch.line, Line):
            inner = [x for x in edges if line.cells[max(x - patch.x, 0) :][:1] != TAIL]
            cut = (
                part for left, right in pairwise(inner) for part in between([patch], left, right)
            )
            parts += map(_simplest, cut)
        else:
            parts.append(patch)
    return parts


def _simplest(patch: Patch) -> Patch:
    """Blanks are spelled in one way, so that they compare as equal."""
    line = patch.line
    is_blank = isinstance(line, Line) and not line.cells.strip(" ") and not line.combining
    is_plain = isinstance(line, Line) and all(style == PLAIN for _, _, style in line.spans())
    return patch._replace(line=BLANK) if is_blank and is_plain else patch

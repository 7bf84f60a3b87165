"""Sends images to a terminal that has kitty's protocol: each once, and then only its places.

They are ordinary placements, cropped to what shows, since few terminals have placeholders.
"""

import math
import random
import time
import weakref
import zlib
from collections.abc import Hashable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import pybase64

from muxd.base.image_file import ImageFile
from muxd.pane.worker_thread import in_thread
from muxd.screen.placed_image import ScaledImage
from muxd.view import canvas
from muxd.view.client_terminal import DELETE_KITTY_IMAGES, END_KITTY_UPLOAD, ClientTerminal
from muxd.view.frame import Frame, ShownImage
from muxd.view.images.kitty_plans import FORMATS, Plan, Put, plan_for, with_depths
from muxd.view.images.painter import Abilities, Geometry, Painter, geometry_of
from muxd.view.images.rendering import rendered
from muxd.view.images.shared_memory import SharedMemory

# The bytes that fill one chunk of 4,096 characters.
_CHUNK = 3072
# The most chunks that are encoded in one go, which takes a tenth of a millisecond.
_MOST_CHUNKS = 64
# Terminals keep 320 MB of pixels, and drop images without a word past that.
_MOST_KEPT_BYTES = 160 << 20
# No other command may come between an image's chunks. This is how long one waits for the last of
# them, before the image is given up, to be sent again later.
_PATIENCE_SECONDS = 0.1
# While hundreds of images arrive, placing them may take this share of the time.
_PLANNING_SHARE = 0.2


class _Uploaded(NamedTuple):
    """An image that the terminal has. Its `id` is 0 if it could not be drawn."""

    id: int
    size: int
    original: "weakref.ref[ImageFile]"


class KittyPainter(Painter):
    """Knows which images the terminal has, least recently used first, and where they are placed."""

    def __init__(self, terminal: ClientTerminal, abilities: Abilities) -> None:
        super().__init__(terminal, abilities)
        # Ids are shared with all that has ever run in the terminal.
        self._ids = count(random.randrange(1 << 24, 1 << 30))
        self._uploaded: dict[Hashable, _Uploaded] = {}
        self._placed: dict[Put, tuple[int, int]] = {}
        # The newest image that the terminal has for each place.
        self._stand_ins: dict[Geometry, ScaledImage] = {}
        self._waiting: list[Plan] = []
        self._planned_for: tuple[ShownImage, ...] | None = None
        self._uploading: Plan | None = None
        # When placements first had to wait for the upload, or were needed at once.
        self._deferred_at = math.inf
        self._served_at: dict[Geometry, float] = {}
        # The last frame's plans, by each image and its depth.
        self._plans: dict[tuple[ShownImage, int], Plan] = {}
        self._plan_again_at = 0.0
        self._missing = 0
        self._shared_memory = SharedMemory(self._send_by_name)

    def paint(self, old: Frame | None, new: Frame) -> bytes:
        self.frame = new
        text = canvas.changes(old, new, self.abilities.colors, [])
        return canvas.as_one_update(text + self._placements())

    def scrolled(self, frame: Frame, count: int) -> None:
        self.frame = frame
        self._placed = {
            put._replace(rect=put.rect.shifted(0, -count)): ids
            for put, ids in self._placed.items()
            if put.rect.y + put.rect.rows > count
        }
        self._planned_for = None

    def missing(self) -> int:
        return -1 if self._deferred_at < math.inf else self._missing

    def make_way(self) -> None:
        """Text may come between chunks."""

    def remove_all(self, leaves_screen: bool) -> bytes:
        """Each of the two screens has its own images."""
        data = END_KITTY_UPLOAD * bool(self._uploading) + b"".join(
            map(_unplace, self._placed.values())
        )
        self.frame = self._uploading = self._planned_for = None
        self._placed = {}
        self._stand_ins = {}
        self._plans = {}
        self._waiting = []
        self._deferred_at = math.inf
        if not (leaves_screen and self.terminal.has_kitty_images):
            return data
        self.terminal.has_kitty_images = False
        self._uploaded = {}
        return DELETE_KITTY_IMAGES

    def forget_stored(self) -> None:
        self._uploaded = {}

    def _placements(self) -> bytes:
        """The commands that bring the terminal's placements in line with the frame."""
        frame = self.frame
        if frame is None or frame.images == self._planned_for:
            return b""
        wanted = self._plan(frame)
        self.wake()
        if self._uploading:
            is_of_use = any(
                p.shown.scaled[1:] == self._uploading.shown.scaled[1:] for p in self._waiting
            )
            if not is_of_use:
                self._deferred_at = -math.inf  # so that it is given up at once
            elif wanted.keys() != self._placed.keys():
                self._deferred_at = min(self._deferred_at, time.monotonic())
            return b""
        self._deferred_at = math.inf
        self._planned_for = frame.images
        parts = []
        for put in [put for put in wanted if put not in self._placed]:
            self._placed[put] = ids = wanted[put], next(self._ids)
            place = b"\x1b[%d;%dH" % (put.rect.y + 1, put.rect.x + 1)
            parts.append(place + _command(b"a=p,i=%d,p=%d,%s,z=%d,C=1" % (*ids, put.keys, put.z)))
        if parts:
            parts = [b"\x1b[?25l", *parts, canvas.to_cursor(frame).encode()]
        parts += (_unplace(self._placed.pop(put)) for put in self._placed.keys() - wanted.keys())
        return b"".join(parts) + self._free_unused({put.upload for put in wanted})

    def _plan(self, frame: Frame) -> dict[Put, int]:
        """The placements that can be made now, with their images' ids. Others go to `_waiting`."""
        began, cell = time.monotonic(), self.abilities.cell
        wanted: dict[Put, int] = {}
        stand_ins, plans, waiting = {}, {}, {}
        self._missing = 0
        for shown, depth in with_depths(frame.images):
            plan = self._plans.get((shown, depth)) or plan_for(shown, frame.cols, cell, depth)
            plans[shown, depth] = plan
            geometry = geometry_of(*shown[:3])
            if plan.upload not in self._uploaded:
                waiting[geometry] = plan  # the topmost goes first
                self._missing |= shown.cells
                if older := self._stand_ins.get(geometry):
                    plan = plan_for(shown._replace(scaled=older), frame.cols, cell, depth)
            if uploaded := self._uploaded.pop(plan.upload, None):
                self._uploaded[plan.upload] = uploaded
                stand_ins[geometry] = plan.shown.scaled
                wanted.update((put, uploaded.id) for put in plan.puts if uploaded.id)
        # Each place in turn, so that a video cannot keep another image waiting.
        self._served_at = {place: self._served_at.get(place, 0.0) for place in waiting}
        self._waiting = [
            waiting[place] for place in sorted(waiting, key=self._served_at.__getitem__)
        ]
        self._stand_ins = stand_ins
        self._plans = plans
        self._plan_again_at = began + (time.monotonic() - began) / _PLANNING_SHARE
        return wanted

    def _free_unused(self, in_use: set[Hashable]) -> bytes:
        size = sum(each.size for each in self._uploaded.values())
        parts = []
        for upload, (id, own_size, original) in list(self._uploaded.items()):
            if original() is None or (size > _MOST_KEPT_BYTES and id and upload not in in_use):
                del self._uploaded[upload]
                size -= own_size
                parts.append(_command(b"a=d,d=I,i=%d" % id) if id else b"")
        return b"".join(parts)

    async def _send_next(self) -> bool:
        if not self._waiting:
            return False
        plan = self._waiting[0]
        self._served_at[place := geometry_of(*plan.shown[:3])] = time.monotonic()
        scaled = plan.shown.scaled
        image = await rendered(plan.drawing, [(scaled, 0, 0)]) if plan.drawing else scaled.image
        id = next(self._ids) if image else 0
        if image is None or await self._share(image, id) or await self._upload(plan, image, id):
            size = 4 * image.encoding.width * image.encoding.height if image else 0
            self._uploaded[plan.upload] = _Uploaded(id, size, weakref.ref(scaled.image))
            self._stand_ins[place] = scaled
            self._waiting = [each for each in self._waiting if each.upload != plan.upload]
        self._planned_for = None
        is_due = self._deferred_at < math.inf or time.monotonic() > self._plan_again_at
        if is_due or not self._waiting:
            self.terminal.write_image(canvas.as_one_update(self._placements()))
        return True

    async def _share(self, image: ImageFile, id: int) -> bool:
        """Returns whether the terminal has it, on the screen that is showing now."""
        stored = self._uploaded
        if self.frame is None or not self.terminal.is_local():
            return False
        is_taken = await self._shared_memory.hand_over(_keys_to_send(image, id), image)
        return is_taken and stored is self._uploaded

    def _send_by_name(self, keys: bytes, name: bytes) -> None:
        if self.frame:
            self.terminal.has_kitty_images = True
            self.terminal.write_image(b"\x1b_G%s,q=2;%s\x1b\\" % (keys, name))

    async def _upload(self, plan: Plan, image: ImageFile, id: int) -> bool:
        """Returns whether all of it was sent."""
        is_small = image.encoding.format == "png" or image.encoding.is_compressed
        if not (is_small or self.terminal.is_local()):
            with suppress(OSError):  # with no room for a copy, it goes as it is
                image = await in_thread(lambda: _compressed(image))
        keys, at = _keys_to_send(image, id), 0
        while at < image.size:
            room = await self._room()
            if self.frame is None or (at and self._uploading is None):
                return False
            if time.monotonic() > self._deferred_at + _PATIENCE_SECONDS:
                self._uploading = None
                self.terminal.write_image(END_KITTY_UPLOAD + _command(b"a=d,d=I,i=%d" % id))
                return False
            self._uploading = plan
            self.terminal.has_kitty_images = True
            data = image.read(at, min(room // _CHUNK + 1, _MOST_CHUNKS) * _CHUNK)
            self.terminal.write_image(
                _chunks(b"" if at else keys, data, at + len(data) == image.size)
            )
            at += len(data)
        self._uploading = None
        return True


def _keys_to_send(image: ImageFile, id: int) -> bytes:
    format, width, height, is_compressed, *_ = image.encoding
    of_pixels = b"s=%d,v=%d,%s" % (width, height, b"o=z," * is_compressed)
    return b"a=t,i=%d,f=%d,%s" % (id, FORMATS[format], b"" if format == "png" else of_pixels)


def _command(keys: bytes) -> bytes:
    """With no reply, which would come as keys if the client had gone by then."""
    return b"\x1b_G%s,q=2\x1b\\" % keys


def _unplace(ids: tuple[int, int]) -> bytes:
    return _command(b"a=d,d=i,i=%d,p=%d" % ids)


def _chunks(first_keys: bytes, data: bytes, is_last: bool) -> bytes:
    text, size = memoryview(pybase64.b64encode(data)), _CHUNK * 4 // 3
    parts: list[bytes | memoryview] = []
    for at in range(0, len(text), size):
        has_more = at + size < len(text) or not is_last
        opening = b"\x1b_G%sq=2,m=%d;" % (b"" if at else first_keys, has_more)
        parts += (opening, text[at : at + size], b"\x1b\\")
    return b"".join(parts)


def _compressed(image: ImageFile) -> ImageFile:
    smaller = ImageFile()
    smaller.append(zlib.compress(image.read(), 1))
    return smaller.finish(image.encoding._replace(is_compressed=True))

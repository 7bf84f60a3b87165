"""Keeps every pane's images with the keeper, within the server's quota.

Each image's file is the entry `image/N/SERIAL`. The entry `images/N` says where they all were at
one offset in the pane's ring. That is never before the pane's checkpoint, so a new server replays
the output up to there, puts the images in place, and lets the rest of the replay move them.
"""

import os
import resource
from itertools import groupby
from typing import NamedTuple, TypedDict

from muxd.base.image_file import Box, Encoding, ImageFile, Pixels
from muxd.base.records import decode
from muxd.images.store import ImageStore, Named
from muxd.pane.checkpoint import ReplayStep
from muxd.pane.pane import Pane
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.format import put_file, write_file
from muxd.recovery.inherited import InheritedState
from muxd.screen.placed_image import Ids, PlacedImage, ScaledImage
from muxd.screen.placements import Placement

SERVER_BYTES = 1 << 30
_MOST_IMAGES = 4000
# Each takes a descriptor, and during an upgrade two. They may have this share of the limit.
_SHARE_OF_DESCRIPTORS = 8

# A `ScaledImage`, with its image's serial.
_Scaled = tuple[int, Box, Box, Pixels, int]


class _Placement(NamedTuple):
    """`y` counts from the screen's top. `cells` are runs: how many rows, and their bits in hex."""

    scaled: _Scaled
    x: int
    y: int
    cells: list[tuple[int, str]]
    ids: Ids
    is_inline: bool
    on_alternate: bool


class ImagesRecord(TypedDict):
    """The entry `images/N`. `named` are each an id, a number and a serial."""

    offset: int
    resizes: int
    named: list[tuple[int, int, int]]
    placements: list[_Placement]
    virtual: list[tuple[Ids, _Scaled]]
    end_line: int
    alternate_has_any: bool


class SavedImages:
    """Knows which images the keeper has: by each pane's number, their serials and sizes."""

    def __init__(self, keeper: KeeperLink) -> None:
        self._keeper = keeper
        self._sizes: dict[int, dict[int, int]] = {}
        self._stores: dict[int, ImageStore] = {}
        descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        self._most = min(descriptors // _SHARE_OF_DESCRIPTORS, _MOST_IMAGES)

    def save(self, pane: Pane, resizes: int) -> None:
        """Raises OSError if memory or descriptors have run out."""
        store = self._stores[pane.number] = pane.output.use_images().store
        store.placements.update()
        images, before = store.images(), self._sizes.get(pane.number, {})
        record = write_file(_record_of(store, pane.ring.end, resizes))
        for image in images:
            if image.serial not in before:
                self._keeper.put(f"image/{pane.number}/{image.serial}", image.encoding, [image.fd])
        put_file(self._keeper, f"images/{pane.number}", record)
        self._keep_only(pane.number, {image.serial: image.size for image in images})

    def make_room(self) -> int | None:
        """If all panes have too much, the one with the most loses an image. Returns its number."""
        counts = {number: len(sizes) for number, sizes in self._sizes.items()}
        totals = {number: sum(sizes.values()) for number, sizes in self._sizes.items()}
        for amounts, most in ((counts, self._most), (totals, SERVER_BYTES)):
            if sum(amounts.values()) > most:
                store = self._stores[number := max(amounts, key=amounts.__getitem__)]
                for image in store.images()[:1]:
                    store.drop(image)
                return number
        return None

    def forget(self, number: int) -> None:
        if number in self._sizes:
            self._keeper.drop(f"images/{number}")
            self._keep_only(number, {})
            del self._sizes[number]
            self._stores.pop(number, None)

    def inherit(self, inherited: InheritedState, pane: Pane) -> ReplayStep:
        record = decode(ImagesRecord, inherited.file(f"images/{pane.number}"))
        files = {}
        for key in inherited.entries:
            if key.startswith(f"image/{pane.number}/") and (fd := inherited.fd(key)) is not None:
                serial = int(key.rpartition("/")[2])
                encoding = inherited.record(key, Encoding)
                files[serial] = ImageFile(os.dup(fd), serial).finish(encoding)
        self._sizes[pane.number] = {serial: image.size for serial, image in files.items()}

        def put_in_place(is_exact: bool) -> None:
            store = self._stores[pane.number] = pane.output.use_images().store
            _load(store, record, files, is_exact)

        return ReplayStep(record["offset"], record["resizes"], put_in_place)

    def drop_unused(self, inherited: InheritedState) -> None:
        """The entries of panes that are gone, or whose screens were lost."""
        for key in inherited.entries:
            kind, _, rest = key.partition("/")
            if kind in ("image", "images") and int(rest.partition("/")[0]) not in self._stores:
                self._keeper.drop(key)
        self._sizes = {number: self._sizes[number] for number in self._stores}

    def _keep_only(self, number: int, sizes: dict[int, int]) -> None:
        for serial in self._sizes.get(number, {}).keys() - sizes.keys():
            self._keeper.drop(f"image/{number}/{serial}")
        self._sizes[number] = sizes


def _record_of(store: ImageStore, offset: int, resizes: int) -> ImagesRecord:
    placements, scrolled = store.placements, store.screen.scrolled

    def plain(scaled: ScaledImage) -> _Scaled:
        return scaled.image.serial, *scaled[1:]

    def saved(each: Placement) -> _Placement:
        scaled, x, y, cells = each.placed
        runs = [(len(list(rows)), hex(bits)) for bits, rows in groupby(cells)]
        y -= 0 if each.on_alternate else scrolled
        return _Placement(plain(scaled), x, y, runs, each.ids, each.is_inline, each.on_alternate)

    return ImagesRecord(
        offset=offset,
        resizes=resizes,
        named=[(id, number, image.serial) for id, (image, number) in store.named.items()],
        placements=list(map(saved, placements.all)),
        virtual=[(ids, plain(scaled)) for ids, scaled in placements.virtual.items()],
        end_line=placements.end_line - scrolled,
        alternate_has_any=placements.alternate_has_any,
    )


def _load(
    store: ImageStore, record: ImagesRecord, files: dict[int, ImageFile], is_exact: bool
) -> None:
    """Unless the screen `is_exact`, nobody knows which of its lines the placements were on."""
    placements, scrolled = store.placements, store.screen.scrolled
    for id, number, serial in record["named"]:
        if serial in files:
            store.named[id] = Named(files[serial], number)
    for ids, scaled in record["virtual"]:
        if scaled[0] in files:
            placements.virtual[ids] = ScaledImage(files[scaled[0]], *scaled[1:])
    for scaled, x, y, runs, ids, is_inline, on_alternate in record["placements"]:
        if is_exact and scaled[0] in files:
            cells = tuple(bits for count, text in runs for bits in [int(text, 16)] * count)
            y += 0 if on_alternate else scrolled
            placed = PlacedImage(ScaledImage(files[scaled[0]], *scaled[1:]), x, y, cells)
            placements.all.append(Placement(placed, ids, is_inline, on_alternate))
    placements.end_line = record["end_line"] + scrolled
    placements.alternate_has_any = record["alternate_has_any"]
    placements.reindex()
    placements.flag_cells()

"""One pane's images: those with an id, and those that are on its screen or in its history."""

from typing import NamedTuple

from muxd.base.image_file import BadImage, ImageFile
from muxd.base.system import has_spare_descriptors
from muxd.screen.placed_image import Ids, ScaledImage
from muxd.screen.screen import Screen

PANE_BYTES = 256 << 20
# The most images in one pane, and also the most placements of each kind.
MOST_IN_A_PANE = 1000
# The most columns or rows of one placement.
MOST_CELLS = 2000
# Each image takes a descriptor. Programs and clients need them more.
_SPARE_DESCRIPTORS = 16
# A video's frames may each be placed over the last. Only this many of those are kept.
_MOST_STACKED = 4
_NEXT_ROW = b"\x1bD"  # and not a line feed, which `run` would pass on as text


class Named(NamedTuple):
    """An image that its program has given an id, and perhaps a `number` too."""

    image: ImageFile
    number: int = 0


def new_file() -> ImageFile:
    if not has_spare_descriptors(_SPARE_DESCRIPTORS):
        raise BadImage("the server is out of file descriptors", "ENOSPC")
    return ImageFile()


class ImageStore:
    """An image is freed when nothing here refers to it."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.placements = screen.use_placements()
        self.named: dict[int, Named] = {}

    def images(self) -> list[ImageFile]:
        """In the order in which they are given up: first those that show nowhere, then by age."""
        placed = {each.placed.scaled.image for each in self.placements.all}
        placed.update(each.image for each in self.placements.virtual.values())
        every = placed.union(each.image for each in self.named.values())
        return sorted(every, key=lambda image: (image in placed, image.serial))

    def name(self, id: int, named: Named) -> None:
        """An image that had this id goes, with its placements."""
        if id in self.named:
            self.drop(self.named[id].image)
        self.named[id] = named
        self.placements.changed()
        self._keep_to_quota(named.image)

    def drop(self, image: ImageFile) -> None:
        placements = self.placements
        self.named = {id: each for id, each in self.named.items() if each.image is not image}
        virtual = placements.virtual.items()
        placements.virtual = {ids: each for ids, each in virtual if each.image is not image}
        placements.remove(lambda each: each.placed.scaled.image is image)
        placements.changed()

    def place_virtually(self, scaled: ScaledImage, ids: Ids) -> None:
        _check_cells(scaled)
        self.placements.add_virtual(scaled, ids)
        if len(self.placements.virtual) > MOST_IN_A_PANE:
            del self.placements.virtual[next(iter(self.placements.virtual))]

    def place(self, scaled: ScaledImage, ids: Ids = (0, 0), is_inline: bool = False) -> None:
        """At the cursor, which stays where it is."""
        _check_cells(scaled)
        placements = self.placements
        if ids[1]:
            placements.remove(lambda each: each.ids == ids)
        new = placements.add(scaled, ids, is_inline).placed
        beneath = [
            each
            for each in placements.on_screen[:-1]
            if each.placed[1:] == new[1:] and each.placed.scaled.z == scaled.z
        ]
        is_opaque = scaled.image.encoding.format == "rgb"
        doomed = {each for each in beneath if is_opaque and not each.ids[0]}
        doomed.update(beneath[: 1 - _MOST_STACKED], placements.all[:-MOST_IN_A_PANE])
        placements.remove(doomed.__contains__)
        self._keep_to_quota(scaled.image)

    def moves_past(self, scaled: ScaledImage, erases: bool) -> bytes:
        """The output that takes the cursor down an image, and to the cell after its last row."""
        is_at_edge = self.screen.cursor[0] + scaled.cols >= self.screen.cols
        after = self.to_next_row(scaled) if is_at_edge else b"\x1b[%dC" % scaled.cols
        return self.moves_down(scaled, erases) + after

    def moves_down(self, scaled: ScaledImage, erases: bool) -> bytes:
        return _NEXT_ROW.join([b"\x1b[%dX" % scaled.cols * erases] * scaled.rows)

    def to_next_row(self, scaled: ScaledImage) -> bytes:
        """A full-screen program may fill its last row with an image, and expects no scroll."""
        screen = self.screen
        is_at_bottom = screen.alternate and screen.cursor[1] + scaled.rows >= screen.rows
        return b"\r" if is_at_bottom else b"\r" + _NEXT_ROW

    def _keep_to_quota(self, newest: ImageFile) -> None:
        others = [image for image in self.images() if image is not newest]
        size = newest.size + sum(image.size for image in others)
        while size > PANE_BYTES or len(others) >= MOST_IN_A_PANE:
            size -= others[0].size
            self.drop(others.pop(0))


def _check_cells(scaled: ScaledImage) -> None:
    if max(scaled.cols, scaled.rows) > MOST_CELLS:
        raise BadImage(f"it would take over {MOST_CELLS} rows or columns", "EFBIG")

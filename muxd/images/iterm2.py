"""iTerm2's inline images: https://iterm2.com/documentation-images.html."""

import re

from muxd.base.image_file import BadImage, Encoding, ImageFile
from muxd.images import checks
from muxd.images.store import ImageStore, new_file
from muxd.images.worker import CHECKER
from muxd.screen.placed_image import ScaledImage
from muxd.screen.steps import Steps

_LENGTH = re.compile(rb"(\d{1,7})(px|%|)")


class InlineFile:
    """One file, with the `arguments` that came before its data."""

    def __init__(self, store: ImageStore, arguments: bytes) -> None:
        self._store = store
        self._arguments = dict(each.partition(b"=")[::2] for each in arguments.split(b";"))
        if self._arguments.get(b"inline") != b"1":
            raise BadImage("it is a download, and muxd saves no files for programs")
        self._data = checks.Base64Reader(new_file())

    def take(self, text: bytes) -> None:
        self._data.take(text)

    def end(self) -> Steps[bytes]:
        image, store = self._data.finish(), self._store
        if image.read(0, len(checks.PNG_SIGNATURE)) == checks.PNG_SIGNATURE:
            yield from checks.checked_png(image)
        else:
            size = yield from checks.in_a_thread(lambda: CHECKER.size_of(image))
            image.finish(Encoding("other", *size))
        scaled = self._scaled(image)
        store.place(scaled, is_inline=True)
        if self._arguments.get(b"doNotMoveCursor") == b"1":
            return b""
        return store.moves_past(scaled, erases=True)

    def _scaled(self, image: ImageFile) -> ScaledImage:
        screen, (_, width, height, *_) = self._store.screen, image.encoding
        (cell_width, cell_height), room = screen.cell, screen.cols - screen.cursor[0]
        wide = self._length(b"width", cell_width, screen.cols)
        high = self._length(b"height", cell_height, screen.rows)
        if not (wide and high and self._arguments.get(b"preserveAspectRatio") == b"0"):
            scales = [given / own for given, own in ((wide, width), (high, height)) if given]
            scale = min(min(scales, default=1), room * cell_width / width)
            wide, high = max(round(width * scale), 1), max(round(height * scale), 1)
        return ScaledImage(image, (0, 0, width, height), (0, 0, wide, high), screen.cell)

    def _length(self, name: bytes, cell: int, cells: int) -> int:
        """In pixels, or 0 for "auto"."""
        if (found := _LENGTH.fullmatch(self._arguments.get(name, b""))) is None:
            return 0
        return int(int(found[1]) * {b"px": 1, b"%": cell * cells / 100, b"": cell}[found[2]])

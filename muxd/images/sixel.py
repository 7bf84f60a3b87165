"""Takes in a sixel, and measures it without decoding it.

A sixel is bands of six rows of pixels, which `-` separates. A band is drawn in passes from its
left edge, which `$` separates. Each character from `?` to `~` is one column of the band, `!N`
repeats the next one, and `#N` picks a colour, or with more numbers defines it.

What it says of its own size is no bound, so the size is counted. A terminal can then be sent the
sixel as it came, with no risk that it spills into another pane.
"""

import re

from muxd.base.image_file import MAX_SIDE, BadImage, Encoding, check_size
from muxd.images.store import ImageStore, new_file
from muxd.screen.placed_image import ScaledImage
from muxd.screen.steps import Steps

_COLUMNS = bytes(range(ord("?"), ord("~") + 1))
_DIGITS = b"0123456789"
_ALL = bytes(range(256))
_MEANINGLESS = _ALL.translate(None, _COLUMNS + _DIGITS + b';"#!$-')
_NOT_COLUMNS = _ALL.translate(None, _COLUMNS)
_RASTER = re.compile(rb'"\d*(?:;\d*(?:;(\d*)(?:;(\d*))?)?)?[\d;]*')
_DEFINITION = re.compile(rb"#(\d++);")
_REPEAT = re.compile(rb"!(\d++)")
# No pass of a legal width needs more, even after a definition of every colour.
_LONGEST_PASS = 16 * MAX_SIDE
# The most columns in all passes together. A photograph of 8 megapixels has a third of this.
_MOST_WORK = 1 << 30


class Sixel:
    """One sixel, from after its `q`. It is stored without its raster attributes."""

    def __init__(self, store: ImageStore, parameters: bytes) -> None:
        self._fills = parameters.split(b";")[1:2] != [b"1"]
        self._store = store
        self._file = new_file()
        self._unmeasured = b""
        self._width = self._height = self._colors = self._work = 0
        # The number of the band that is being drawn.
        self._band = 0

    def take(self, text: bytes) -> None:
        text = self._unmeasured + text.translate(None, _MEANINGLESS)
        end = max(text.rfind(b"$"), text.rfind(b"-")) + 1
        self._unmeasured = text[end:]
        if len(self._unmeasured) > _LONGEST_PASS:
            raise BadImage(f"it is over {MAX_SIDE} pixels wide", "EFBIG")
        self._measure(text[:end])

    def end(self) -> Steps[bytes]:
        yield from ()  # it is a job, like the end of any image, but one that needs no time
        self._measure(self._unmeasured)
        if not (self._width and self._height):
            return b""
        encoding = Encoding(
            "sixel", self._width, self._height, colors=self._colors, fills=self._fills
        )
        store, box = self._store, (0, 0, self._width, self._height)
        scaled = ScaledImage(self._file.finish(encoding), box, box, store.screen.cell)
        store.place(scaled, is_inline=True)
        return store.moves_down(scaled, erases=True) + store.to_next_row(scaled)

    def _measure(self, passes: bytes) -> None:
        try:
            if b'"' in passes:
                for width, height in _RASTER.findall(passes):
                    self._width = max(self._width, int(width or 0))
                    self._height = max(self._height, int(height or 0))
                passes = _RASTER.sub(b"", passes)
            if b";" in passes:
                defined = (int(register) + 1 for register in _DEFINITION.findall(passes))
                self._colors = max([self._colors, *defined])
            self._measure_bands(passes.split(b"-"))
        except ValueError:
            raise BadImage("it has a number of thousands of digits") from None
        check_size(self._width or 1, self._height or 1)
        if self._work > _MOST_WORK or self._colors > 1 << 16:
            raise BadImage("it would take too long to draw", "EFBIG")
        self._file.append(passes)

    def _measure_bands(self, bands: list[bytes]) -> None:
        for number, band in enumerate(bands, self._band):
            if not band:
                continue
            columns = band.translate(None, _DIGITS + b"#!;").split(b"$")
            for characters, text in zip(columns, band.split(b"$"), strict=True):
                # Each repeated character has been counted once, as a count of zero also draws it.
                numbers = list(map(int, _REPEAT.findall(text)))
                width = len(characters) + sum(numbers) - len(numbers) + numbers.count(0)
                self._width = max(self._width, width)
                self._work += width
            if self._height < 6 * number + 6:
                lowest = max(band.translate(None, _NOT_COLUMNS), default=_COLUMNS[0]) - _COLUMNS[0]
                self._height = max(self._height, lowest and 6 * number + lowest.bit_length())
        self._band += len(bands) - 1

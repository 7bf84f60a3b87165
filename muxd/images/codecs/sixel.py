"""Decodes and encodes sixels. muxd/images/sixel.py describes the format.

Python is too slow to look at each pixel. So a whole pass is one large integer, with a byte for each
column, and one operation works on all of its pixels. Colours are held as bit planes: one such
integer for each bit of the colour.
"""

import colorsys
import re
from functools import cache, lru_cache
from operator import mul

from PIL import Image

from muxd.images.sixel_header import header

_FIRST = ord("?")
_TO_BITS = bytes(max(byte - _FIRST, 0) & 63 for byte in range(256))
_TO_CHARACTER = bytes((byte & 63) + _FIRST for byte in range(256))
_NOT_COLUMNS = b"0123456789;!"
_REPEAT = re.compile(rb"!(\d+)([?-~])")
_COLOR = re.compile(rb"[\d;]*")
_BLANKS = re.compile(rb"\?\?\?\?+")
_RUNS = re.compile(rb"([@-~])\1\1\1+")
_MOST_COLORS = 256
# With no more colours than this, a photograph needs dithering.
_FEW_COLORS = 64
# The VT340's, in percent.
_FIRST_COLORS = (
    *((0, 0, 0), (20, 20, 80), (80, 13, 13), (20, 80, 20), (80, 20, 80), (20, 80, 80)),
    *((80, 80, 20), (53, 53, 53), (26, 26, 26), (33, 33, 60), (60, 26, 26), (33, 60, 33)),
    *((60, 33, 60), (33, 60, 60), (60, 60, 33), (80, 80, 80)),
)
_HLS = 1


def decode(data: bytes, width: int, height: int) -> Image.Image:
    """What no pass draws is clear. `data` has been measured, so no pass is wider than `width`."""
    registers = {number: _rgb(*percent) for number, percent in enumerate(_FIRST_COLORS)}
    register = 0
    ones = int.from_bytes(b"\x01" * width)
    channels: list[list[bytes]] = [[], [], [], []]
    for band in data.split(b"-")[: -(-height // 6)]:
        passes = []
        for text in _expanded(band).split(b"$"):
            x = 0
            for at, part in enumerate(text.split(b"#")):
                if at and (found := _COLOR.match(part)):
                    register = _chosen(found[0], registers)
                if columns := part.translate(_TO_BITS, _NOT_COLUMNS)[: width - x]:
                    bits = int.from_bytes(columns, "little") << 8 * x
                    passes.append((registers.get(register, 0), bits))
                    x += len(columns)
        planes = _planes(passes)
        for number, rows in enumerate(channels):
            own = list(enumerate(planes[8 * number : 8 * number + 8]))
            for y in range(6):
                row = sum((plane >> y & ones) << bit for bit, plane in own)
                rows.append(row.to_bytes(width, "little"))
    size = width * height
    filled = (b"".join(rows).ljust(size, b"\0")[:size] for rows in channels)
    return Image.merge("RGBA", [Image.frombytes("L", (width, height), each) for each in filled])


def _expanded(band: bytes) -> bytes:
    parts = _REPEAT.split(band)
    parts[2::3] = map(mul, parts[2::3], [int(count) or 1 for count in parts[1::3]])
    del parts[1::3]
    return b"".join(parts)


def _chosen(numbers: bytes, registers: dict[int, int]) -> int:
    """The register that these numbers pick, which they may also define."""
    if b";" not in numbers:
        return int(numbers or 0)
    register, system, a, b, c = [*(int(each[:9] or 0) for each in numbers.split(b";")), 0, 0, 0][:5]
    if system == _HLS:  # in which blue is at 0 degrees
        shares = colorsys.hls_to_rgb((a - 120) % 360 / 360, min(b, 100) / 100, min(c, 100) / 100)
        registers[register] = _rgb(*(100 * share for share in shares))
    else:
        registers[register] = _rgb(a, b, c)
    return register


def _rgb(*percent: float) -> int:
    return int.from_bytes(bytes(round(min(each, 100) * 2.55) for each in percent), "little")


def _planes(passes: list[tuple[int, int]]) -> list[int]:
    """One for each bit of red, green, blue and alpha. A later pass covers an earlier one."""
    planes, drawn = [0] * 24, 0
    for color, bits in reversed(passes):
        if new := bits ^ (bits & drawn):
            drawn |= new
            for bit in _bits_of(color):
                planes[bit] |= new
    return planes + [drawn] * 8


@lru_cache(maxsize=4096)
def _bits_of(color: int) -> list[int]:
    return [bit for bit in range(24) if color >> bit & 1]


def encode(picture: Image.Image, shows: Image.Image | None, colors: int) -> bytes:
    width, height = picture.size
    indexed = _quantized(picture, min(colors, _MOST_COLORS))
    size = width * (height + -height % 6)
    indices = indexed.tobytes().ljust(size, b"\0")
    alpha = (shows.tobytes() if shows else b"\x01" * (width * height)).ljust(size, b"\0")
    ones = int.from_bytes(b"\x01" * width)
    used: set[int] = set()
    bands = []
    for at in range(0, size, 6 * width):
        rows = [slice(start, start + width) for start in range(at, at + 6 * width, width)]
        numbers = [int.from_bytes(indices[row]) for row in rows]
        drawn = sum((int.from_bytes(alpha[row]) & ones) << y for y, row in enumerate(rows))
        planes = [
            sum((row >> bit & ones) << y for y, row in enumerate(numbers)) for bit in range(8)
        ]
        low, high = _by_value(planes[:4], drawn), _by_value(planes[4:], drawn)
        passes = []
        for index in set(indices[at : at + 6 * width]):
            if bits := low[index & 15] & high[index >> 4]:
                used.add(index)
                columns = bits.to_bytes(width).rstrip(b"\0").translate(_TO_CHARACTER)
                passes.append(b"#%d%s" % (index, columns))
        bands.append(_RUNS.sub(_repeated, _BLANKS.sub(_repeated, b"$".join(passes))))
    percent = [round(value / 2.55) for value in indexed.getpalette() or ()]
    palette = (b"#%d;2;%d;%d;%d" % (index, *percent[3 * index : 3 * index + 3]) for index in used)
    return b"".join([header(width, height), *palette, b"-".join(bands), b"\x1b\\"])


def _quantized(picture: Image.Image, colors: int) -> Image.Image:
    if picture.getcolors(colors):  # this method keeps such a picture's colours exactly
        return picture.quantize(colors, Image.Quantize.MEDIANCUT)
    indexed = picture.quantize(colors, Image.Quantize.FASTOCTREE)
    if colors > _FEW_COLORS:
        return indexed
    indexed.putpalette((indexed.getpalette() or [])[: 3 * colors])
    return picture.quantize(palette=indexed)


def _by_value(planes: list[int], within: int) -> list[int]:
    """For each number that these planes can spell, the pixels that have it."""
    found = [within]
    for plane in planes:
        found = [each ^ (each & plane) for each in found] + [each & plane for each in found]
    return found


def _repeated(run: re.Match[bytes]) -> bytes:
    return _as_repeat(run.end() - run.start(), run.string[run.start()])


@cache
def _as_repeat(count: int, character: int) -> bytes:
    return b"!%d%c" % (count, character)

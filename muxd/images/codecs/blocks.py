"""Writes a picture as half blocks: two pixels in each cell, as its two colours."""

from functools import cache

from PIL import Image

from muxd.screen.style import DEFAULT, RGB, TRUE_COLOR, Style, rgb_of, sgr

_UPPER = "\N{UPPER HALF BLOCK}"
_LOWER = "\N{LOWER HALF BLOCK}"
_BASIC_COLORS = 16


def encode(picture: Image.Image, shows: Image.Image | None, colors: int) -> bytes:
    """To be printed with the cursor in its first cell, which is saved. Clear cells are skipped."""
    pixels = _colors_of(picture, colors)
    if shows:
        pairs = zip(pixels, shows.tobytes(), strict=True)
        pixels = [color if is_shown else DEFAULT for color, is_shown in pairs]
    parts, width = [], picture.width
    for row, at in enumerate(range(0, len(pixels), 2 * width)):
        parts.append(f"\x1b8\x1b[{row}B" if row else "")
        pen = None
        for upper, lower in zip(
            pixels[at : at + width], pixels[at + width : at + 2 * width], strict=True
        ):
            if upper == lower == DEFAULT:
                parts.append("\x1b[C")
                continue
            style, block = (
                (Style(lower), _LOWER) if upper == DEFAULT else (Style(upper, lower), _UPPER)
            )
            parts.append(block if style == pen else sgr(style, colors) + block)
            pen = style
    return "".join(["\x1b7", *parts, "\x1b[0m"]).encode()


def _colors_of(picture: Image.Image, colors: int) -> list[int]:
    if colors == TRUE_COLOR:
        data = picture.tobytes()
        return [RGB | int.from_bytes(data[at : at + 3]) for at in range(0, len(data), 3)]
    # Themes change the basic colours, so they are used only where there are no others.
    numbers = range(_BASIC_COLORS if colors > _BASIC_COLORS else 0, colors)
    indices = picture.quantize(palette=_palette(numbers), dither=Image.Dither.NONE).tobytes()
    return [numbers[index] for index in indices]


@cache
def _palette(numbers: range) -> Image.Image:
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(rgb_of(number).to_bytes(3) for number in numbers))
    return palette

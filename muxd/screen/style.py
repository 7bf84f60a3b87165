"""How a cell looks, and the escape sequences that make a terminal draw it so."""

from functools import lru_cache
from typing import NamedTuple

# A colour is DEFAULT, a palette index, or RGB | 0xRRGGBB.
DEFAULT = -1
RGB = 1 << 24
TRUE_COLOR = 1 << 24

BOLD, ITALIC, FAINT, BLINK, INVERSE, INVISIBLE, STRIKE, OVERLINE = (1 << bit for bit in range(8))
# No terminal hears of this one. It keeps a pane's `window_style` off what muxd draws there.
UNTINTED = 1 << 8
_SGR_FLAGS = ("1", "3", "2", "5", "7", "8", "9", "53")
_BASIC = (
    *(0x000000, 0xCD0000, 0x00CD00, 0xCDCD00, 0x0000EE, 0xCD00CD, 0x00CDCD, 0xE5E5E5),
    *(0x7F7F7F, 0xFF0000, 0x00FF00, 0xFFFF00, 0x5C5CFF, 0xFF00FF, 0x00FFFF, 0xFFFFFF),
)
_CUBE = (0, 95, 135, 175, 215, 255)


class Style(NamedTuple):
    """The colours, attributes and link of a run of cells."""

    fg: int = DEFAULT
    bg: int = DEFAULT
    flags: int = 0
    underline: int = 0  # 1 to 5: single, double, curly, dotted, dashed
    underline_color: int = DEFAULT
    link: str = ""


PLAIN = Style()


def color_from(kind: int, red: int, green: int, blue: int) -> int:
    """A colour from the engine's tagged form, in which `red` doubles as the palette index."""
    return (DEFAULT, red, RGB | red << 16 | green << 8 | blue)[kind]


@lru_cache(maxsize=4096)
def sgr(style: Style, colors: int = TRUE_COLOR) -> str:
    """Sets everything but the link, whatever was set before, for a terminal of so many colours."""
    codes = ["0"]
    if style.flags:
        codes += [code for bit, code in enumerate(_SGR_FLAGS) if style.flags >> bit & 1]
    if style.underline:
        fancy = style.underline > 1 and colors == TRUE_COLOR
        codes.append(f"4:{style.underline}" if fancy else "4")
    if style.fg != DEFAULT:
        codes.append(_color_code(30, reduced(style.fg, colors)))
    if style.bg != DEFAULT:
        codes.append(_color_code(40, reduced(style.bg, colors)))
    if style.underline_color != DEFAULT and colors == TRUE_COLOR:
        # By itself, since terminals limit the numbers in one sequence: the engine to 24.
        return f"\x1b[{';'.join(codes)}m\x1b[{_underline_color_code(style.underline_color)}m"
    return f"\x1b[{';'.join(codes)}m"


def hyperlink(uri: str) -> str:
    """Opens a link, or with no URI closes it."""
    return f"\x1b]8;;{uri}\x1b\\"


def rgb_of(color: int) -> int:
    """0xRRGGBB, taking xterm's palette for an index."""
    if color & RGB:
        return color ^ RGB
    if color < 16:
        return _BASIC[color]
    if color >= 232:
        return (8 + 10 * (color - 232)) * 0x010101
    cube = color - 16
    return _CUBE[cube // 36] << 16 | _CUBE[cube // 6 % 6] << 8 | _CUBE[cube % 6]


def reduced(color: int, colors: int) -> int:
    """The nearest colour that a terminal with so many colours has."""
    if colors == TRUE_COLOR or color < colors:
        return color
    wanted = rgb_of(color).to_bytes(3, "big")
    if colors < 256:
        candidates = list(range(colors))
    else:
        red, green, blue = (min(range(6), key=lambda i: abs(_CUBE[i] - v)) for v in wanted)
        grey = min(max((sum(wanted) // 3 - 3) // 10, 0), 23)
        candidates = [16 + 36 * red + 6 * green + blue, 232 + grey]

    def distance(index: int) -> int:
        return sum((a - b) ** 2 for a, b in zip(rgb_of(index).to_bytes(3), wanted, strict=True))

    return min(candidates, key=distance)


def _underline_color_code(color: int) -> str:
    """With colons, or a terminal that lacks SGR 58 would take each number for an attribute."""
    if color & RGB:
        return f"58:2::{color >> 16 & 255}:{color >> 8 & 255}:{color & 255}"
    return f"58:5:{color}"


def _color_code(base: int, color: int) -> str:
    if color & RGB:
        return f"{base + 8};2;{color >> 16 & 255};{color >> 8 & 255};{color & 255}"
    if color >= 16:
        return f"{base + 8};5;{color}"
    return str(base + color if color < 8 else base + 52 + color)


def with_colors_of(style: Style, other: Style) -> Style:
    """Where the style has a default colour, it takes the other's."""
    fg = other.fg if style.fg == DEFAULT else style.fg
    return style._replace(fg=fg, bg=other.bg if style.bg == DEFAULT else style.bg)

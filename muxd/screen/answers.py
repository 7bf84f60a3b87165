"""What a pane tells a program that asks about its terminal."""

import re
from typing import NamedTuple

from muxd.base.image_file import MAX_SIDE
from muxd.screen.engine import Terminal
from muxd.screen.settings import Settings
from muxproto import __version__

# muxd takes more, but no common encoder makes use of more.
_SIXEL_COLORS = 256
# XTSMGRAPHICS: an item, and what to do with it.
_GRAPHICS_QUERY = re.compile(rb"\?(\d{1,4});(\d{1,4})[\d;]*S")
_COLOR_REGISTERS = 1
_SIXEL_GEOMETRY = 2
_READ_MAXIMUM = 4
CELL_SIZE_QUERY = b"1337;ReportCellSize"


class Appearance(NamedTuple):
    """What a client's terminal said of itself."""

    foreground: int = 0xFFFFFF
    background: int = 0x000000
    kitty_keyboard: bool = True
    # "dark" or "light", if the terminal has said which its theme is.
    theme: str = ""
    # Its name and version, if it has told those.
    version: str = ""
    # The pixels of one cell, if it has told them.
    cell: tuple[int, int] | None = None
    kitty_graphics: bool = False
    # How many colours a sixel may have there, which is 0 if it shows none, and its greatest size.
    sixel_colors: int = 0
    sixel_size: tuple[int, int] | None = None

    @property
    def is_dark(self) -> bool:
        looks_dark = sum(self.background.to_bytes(3)) < sum(self.foreground.to_bytes(3))
        return self.theme == "dark" if self.theme else looks_dark

    @property
    def scheme_report(self) -> bytes:
        return b"\x1b[?997;%dn" % (1 if self.is_dark else 2)


def answer_to(
    query: bytes, terminal: Terminal, settings: Settings, appearance: Appearance
) -> bytes | None:
    """None for a query that the engine answers rightly by itself."""
    cols, rows, (cell_width, cell_height) = terminal.cols, terminal.rows, terminal.cell
    match query[2:]:
        case b"?u" if not appearance.kitty_keyboard:
            return b""  # silence is how a terminal says that it lacks the protocol
        case b">q" | b">0q":
            return b"\x1bP>|muxd %s\x1b\\" % __version__.encode()
        case b"?6n":
            margins = terminal.margins if terminal.mode(6) else (0, 0, 0, 0)
            x, y = terminal.cursor
            return b"\x1b[?%d;%dR" % (y - margins[0] + 1, x - margins[2] + 1)
        case b"14t":
            return b"\x1b[4;%d;%dt" % (rows * cell_height, cols * cell_width)
        case b"16t":
            return b"\x1b[6;%d;%dt" % (cell_height, cell_width)
        case b"18t":
            return b"\x1b[8;%d;%dt" % (rows, cols)
        case b"?996n":
            return appearance.scheme_report
        case b"?4m":
            level = settings.get("other_keys").partition(b";")[2].rstrip(b"m")
            return b"\x1b[>4;%sm" % (level or b"0")
        case b"?2048h":
            terminal.feed(query)
            return size_report(terminal)
        case body if body.startswith(CELL_SIZE_QUERY):
            return b"\x1b]%s=%d.0;%d.0;1.0\x1b\\" % (CELL_SIZE_QUERY, cell_height, cell_width)
        case body if asked := _GRAPHICS_QUERY.fullmatch(body):
            item, action = map(int, asked.groups())
            return _about_graphics(item, action, cols * cell_width, rows * cell_height)
    return None


def size_report(terminal: Terminal) -> bytes:
    """What a program in mode 2048 is sent in place of a signal."""
    cols, rows, (width, height) = terminal.cols, terminal.rows, terminal.cell
    return b"\x1b[48;%d;%d;%d;%dt" % (rows, cols, rows * height, cols * width)


def _about_graphics(item: int, action: int, width: int, height: int) -> bytes:
    """A request to change a limit is answered with the limit as it stays."""
    if item == _COLOR_REGISTERS:
        return b"\x1b[?1;0;%dS" % _SIXEL_COLORS
    if item == _SIXEL_GEOMETRY:
        size = (MAX_SIDE, MAX_SIDE) if action == _READ_MAXIMUM else (width, height)
        return b"\x1b[?2;0;%d;%dS" % size
    return b"\x1b[?%d;1S" % item

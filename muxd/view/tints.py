"""Gives a pane's text the colours that the options choose in place of the terminal's."""

from functools import lru_cache
from typing import NamedTuple

from muxd.screen.line import Line
from muxd.screen.style import DEFAULT, UNTINTED


class Tint(NamedTuple):
    """The colours for plain text, and those that replace some of the numbered ones."""

    fg: int
    bg: int
    palette: tuple[tuple[int, int], ...] = ()


@lru_cache(maxsize=512)
def tinted(line: Line, tint: Tint, cols: int) -> Line:
    """The whole row, since its blanks take the background too."""
    line = line.padded(cols)
    palette = dict(tint.palette)
    runs = []
    for _, end, style in line.spans():
        fg = tint.fg if style.fg == DEFAULT else palette.get(style.fg, style.fg)
        bg = tint.bg if style.bg == DEFAULT else palette.get(style.bg, style.bg)
        runs.append((end, style if style.flags & UNTINTED else style._replace(fg=fg, bg=bg)))
    return line._replace(runs=tuple(runs))

"""What a terminal should show, as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from muxd.screen.line import Line
from muxd.screen.modes import Modes


class Patch(NamedTuple):
    """Part of a row: a line that starts at column `x`, and is blank from its end to `width`."""

    x: int
    width: int
    line: Line


@dataclass
class Frame:
    """All that a terminal should show at one moment.

    Each row's patches are in order, and cover it. A hidden cursor still has a place, where a
    terminal opens its input method. `wraps` are the rows that fill the terminal's width and go on
    in the next.
    """

    cols: int
    rows: list[list[Patch]]
    cursor: tuple[int, int] | None = None
    modes: Modes = field(default_factory=Modes)
    title: str = ""
    cursor_hidden: bool = False
    wraps: frozenset[int] = frozenset()


class Picture(NamedTuple):
    """The rows of one area, from its top, and the cursor within it if it has one."""

    lines: list[Line]
    cursor: tuple[int, int] | None = None
    cursor_hidden: bool = False

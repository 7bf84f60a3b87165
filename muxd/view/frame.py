"""What a terminal should show, as plain data."""

from typing import NamedTuple

from muxd.screen.line import Line
from muxd.screen.modes import Modes
from muxd.screen.painted import Row


class Patch(NamedTuple):
    """Part of a row: a line that starts at column `x`, and is blank from its end to `width`."""

    x: int
    width: int
    line: Row


class Frame(NamedTuple):
    """All that a terminal should show at one moment.

    Each row's patches are in order, and cover it. A hidden cursor still has a place, where a
    terminal opens its input method. `wraps` are the rows that fill the terminal's width and go on
    in the next.
    """

    cols: int
    rows: list[list[Patch]]
    cursor: tuple[int, int] | None = None
    modes: Modes = Modes()
    title: str = ""
    cursor_hidden: bool = False
    wraps: frozenset[int] = frozenset()


class Picture(NamedTuple):
    """The rows of one area, from its top, and the cursor within it if it has one."""

    lines: list[Line]
    cursor: tuple[int, int] | None = None
    cursor_hidden: bool = False


class PaintedPicture(NamedTuple):
    """A pane's picture that is quick to get, but must be shown whole and in true colour."""

    lines: list[Row]
    cursor: tuple[int, int] | None = None
    cursor_hidden: bool = False

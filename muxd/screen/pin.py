"""References to a row that are kept up to date: by the engine, or by a screen."""

import ctypes as c

from muxd.screen.engine import Terminal
from muxd.screen.library import Coordinate, Point, constants, lib

_FROM_OLDEST_ROW = constants("PointTag")["SCREEN"]


class Bookmark:
    """A line number that stays with its line when the screen reflows.

    `erasures` is how often the history had been erased when the bookmark was last moved.
    """

    def __init__(self, line: int, erasures: int) -> None:
        self.line = line
        self.erasures = erasures


class Pin:
    """Follows one row of the screen that is showing, through scrolling and reflow."""

    def __init__(self, terminal: Terminal, row: int) -> None:
        self._terminal = terminal
        self._handle = c.c_void_p()
        self._found = Coordinate()
        lib.terminal_grid_ref_track(terminal.handle, _row_start(row), c.byref(self._handle))

    def __del__(self) -> None:
        self._terminal.reclaim()
        lib.tracked_grid_ref_free(self._handle)

    def move(self, row: int) -> None:
        lib.tracked_grid_ref_set(self._handle, self._terminal.handle, _row_start(row))

    def row(self) -> int | None:
        """None once the row has dropped out of history."""
        self._terminal.reclaim()
        lost = lib.tracked_grid_ref_point(self._handle, _FROM_OLDEST_ROW, c.byref(self._found))
        return None if lost else int(self._found.y)


def _row_start(row: int) -> Point:
    return Point(_FROM_OLDEST_ROW, row << 32)

"""Keeps a screen's images with their lines through a change of size."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from muxd.screen.engine import Terminal
from muxd.screen.pin import Pin
from muxd.screen.placements import Placement, Placements


class ImageReflow:
    """Make it just before the engine's reflow, and call `finish` once the lines are counted again.

    `showing_primary` brings the primary screen to the front for a while.
    """

    def __init__(
        self,
        placements: Placements,
        terminal: Terminal,
        showing_primary: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._placements = placements
        self._terminal = terminal
        self._showing_primary = showing_primary
        # A row of each placement, and how many of its rows are above that one.
        self._pins: list[tuple[Placement, Pin, int]] = []
        with self._showing_primary():
            self._had_any_on_screen = placements.has_any_from(placements.top)
            first, last = placements.top - terminal.history, placements.top + terminal.rows - 1
            for each in placements.of_this_screen():
                line = min(max(each.placed.y, first), last)
                if each.placed.end > first:
                    self._pins.append((each, Pin(terminal, line - first), line - each.placed.y))
        placements.is_moving = True

    def finish(self) -> None:
        placements = self._placements
        with self._showing_primary():
            first, lost = placements.top - self._terminal.history, set(placements.of_this_screen())
            for each, pin, above in self._pins:
                if (row := pin.row()) is not None:
                    each.placed = each.placed._replace(y=first + row - above)
                    lost.discard(each)
            self._pins.clear()  # here, and not in whichever thread would collect them
            placements.is_moving = False
            placements.remove(lost.__contains__)
            placements.end_line = 0
            placements.reindex()
            if placements.virtual and self._had_any_on_screen:
                placements.expect_placeholders()
            placements.flag_cells()
        placements.flag_cells()

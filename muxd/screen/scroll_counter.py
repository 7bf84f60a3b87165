"""Counts the rows that enter a history. Once that is full, its length no longer tells."""

from muxd.screen.engine import Terminal
from muxd.screen.pin import Pin


class ScrollCounter:
    """Has the engine follow the newest row of the primary screen's history."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._newest: Pin | None = None
        # A restored terminal's history has been counted already, even if it is covered just now.
        self._is_counted = terminal.alternate

    def start_again(self) -> None:
        """Before the terminal is rebuilt. What it then has is not new."""
        self._newest = None
        self._is_counted = True

    def added(self, history: int) -> int:
        """The rows since the last call, in a history that now has so many."""
        pin = self._newest
        row = pin.row() if pin and history else None
        added = history if row is None else history - 1 - row
        if not history:
            self._newest = None
        elif pin is None:
            self._newest = Pin(self._terminal, history - 1)
        elif added:
            pin.move(history - 1)
        was_counted, self._is_counted = self._is_counted, False
        return 0 if was_counted else added

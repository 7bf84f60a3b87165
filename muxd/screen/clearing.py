"""Moves the primary screen's lines into the history when a program clears it.

A clear is rewritten as a scroll. That goes into the ring, so the pane's screen, a direct view's
terminal and a replay after a crash all keep each line once, whatever each makes of a plain clear.
"""

import re
import time
from collections.abc import Callable

from muxd.screen.engine import Terminal
from muxd.screen.settings import Settings

COLUMN_MODE = b"\x1b[?3h"
ALLOW_COLUMN_MODE = 40
ERASE_SCREEN = b"\x1b[2J"

_HOME = re.compile(rb"\x1b\[[01;]*[Hf]")
_FIGURES_AND_SPACES = re.compile(r"[\d ]+")
# After the user's last command, this many cleared screens are kept unless they repeat the last.
_KEPT_IF_NEW = 3
# Later screens, up to this count, are kept unless they resemble the last.
_KEPT_IF_UNLIKE = 6
# Past that count, a screen must also have been shown for this long.
_SECONDS_TO_READ = 1.0


class RedrawFilter:
    """Tells a screen that is worth keeping from one frame of a program that redraws in a loop."""

    def __init__(self) -> None:
        self._cleared_at = 0.0
        self._scrolled = 0
        self.screens_kept = 0
        self.start_again()

    def start_again(self) -> None:
        """The user has entered a command or pressed Ctrl-L, so the next clear is no redraw."""
        self._clears = 0
        self._previous: list[str] = []

    def rows_to_keep(self, terminal: Terminal, scrolled: int) -> int:
        """How many rows should go to the history, of a screen that is about to be cleared."""
        if scrolled - self._scrolled >= terminal.rows:
            self.start_again()  # the screen is the end of something whose start is in the history
        now = time.monotonic()
        shown_for = now - self._cleared_at
        self._cleared_at = now
        self._scrolled = scrolled
        if self._clears >= _KEPT_IF_UNLIKE and shown_for < _SECONDS_TO_READ:
            return 0
        if not (text := terminal.text().rstrip()):
            return 0
        previous = self._previous
        self._previous = rows = text.split("\n")
        self._clears += 1
        if rows == previous or (self._clears > _KEPT_IF_NEW and _resembles(rows, previous)):
            return 0
        self._scrolled += len(rows)
        self.screens_kept += 1
        return len(rows)


def keeping_lines(
    sequence: bytes,
    terminal: Terminal,
    settings: Settings,
    rows_to_keep: Callable[[], int],
    before: bytes,
) -> bytes:
    """What to show for a sequence that may clear the screen. `before` is the output just before."""
    if sequence == COLUMN_MODE:
        if not terminal.mode(ALLOW_COLUMN_MODE):
            return b""
        clear = keeping_lines(ERASE_SCREEN, terminal, settings, rows_to_keep, before)
        return clear + b"\x1b[r\x1b[H"
    if terminal.alternate or not _clears_all(sequence, terminal, settings, before):
        return sequence
    if not (count := rows_to_keep()):
        return sequence
    # The scroll leaves the screen erased. Some terminals would add a blank page for a second erase.
    return _scrolled_away(terminal, count) + (b"" if sequence.endswith(b"J") else sequence)


def erases_screen(sequence: bytes, terminal: Terminal, settings: Settings, before: bytes) -> bool:
    """Whether this removes images too. Some terminals' `clear` is an erase from the top down."""
    is_from_top = sequence in (b"\x1b[J", b"\x1b[0J") and not terminal.alternate
    return sequence == ERASE_SCREEN or (
        is_from_top and _clears_all(sequence, terminal, settings, before)
    )


def _clears_all(sequence: bytes, terminal: Terminal, settings: Settings, before: bytes) -> bool:
    if b"?" in sequence and "protection" in settings.sequences:
        return False  # a selective erase leaves the protected cells where they are
    number, final = int(sequence[2:-1].lstrip(b"?") or 0), sequence[-1:]
    x, y = terminal.cursor
    if final != b"J":  # lines are inserted, deleted or scrolled down
        pushes_all_out = number >= terminal.rows and (y == 0 or final == b"T")
        return pushes_all_out and not terminal.has_margins
    if number == 0:
        # A line editor, known by bracketed paste, steps up to a prompt that may be at the top.
        return (x, y) == (0, 0) and (not terminal.mode(2004) or bool(_HOME.search(before)))
    if number == 1:
        return len(terminal.text(y).rstrip()) <= x + 1
    return True


def _scrolled_away(terminal: Terminal, count: int) -> bytes:
    """Scrolls so many rows off and erases the rest, leaving the cursor and margins as they are."""
    x, y = terminal.cursor
    top, bottom, left, right = terminal.margins
    lift = restore = b""
    if terminal.has_margins:
        lift, restore = b"\x1b[r", b"\x1b[%d;%dr" % (top + 1, bottom + 1)
        if terminal.mode(69):
            lift += b"\x1b[1;%ds" % terminal.cols
            restore += b"\x1b[%d;%ds" % (left + 1, right + 1)
        if terminal.mode(6):
            x, y = max(x - left, 0), max(y - top, 0)
    # With IND and not a line feed, which `run` and `tail --plain` would pass on as text.
    scroll = b"\x1b[%dH%s\x1b[H\x1b[J" % (terminal.rows, b"\x1bD" * count)
    return lift + scroll + restore + b"\x1b[%d;%dH" % (y + 1, x + 1)


def _resembles(rows: list[str], others: list[str]) -> bool:
    """Whether most rows are among the others, once clocks and counters are left out."""
    known = {_FIGURES_AND_SPACES.sub("", row) for row in others}
    found = [_FIGURES_AND_SPACES.sub("", row) in known for row in rows if row.strip()]
    return 2 * sum(found) >= len(found)

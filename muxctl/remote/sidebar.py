"""Draws the other hosts on the rows of the sidebar that the attached server leaves free."""

import re
from itertools import groupby
from typing import NamedTuple

from muxctl.remote.choices import most_urgent, needs_user, state_of
from muxctl.remote.watch import PaneRow, Watch
from muxctl.terminal import UserTerminal
from muxproto.text import fitted, shortened, width
from muxproto.ui.entries import sign
from muxproto.wire.messages import SidebarRoom

# The option `sidebar_width` allows no more.
_WIDEST = 200
_LEFT_PRESS = re.compile(rb"\x1b\[<0;(\d+);(\d+)M")


class Entry(NamedTuple):
    """A host, or with `is_window` one of its windows. `pane` is the most urgent in it."""

    watch: Watch
    pane: PaneRow | None
    is_window: bool


class Sidebar:
    """Hosts keep the config's order. If they do not all fit, what needs the user stays."""

    def __init__(self, terminal: UserTerminal) -> None:
        self._terminal = terminal
        self._watches: list[Watch] = []
        self._room: SidebarRoom | None = None
        self._is_stale = False
        self._shown: list[Entry] = []
        self._drawn = b""
        # How many outputs the terminal had been given when this was last drawn.
        self._drawn_after = 0

    def update(self, watches: list[Watch]) -> None:
        self._watches = watches
        self._is_stale = True

    def draw(self, room: SidebarRoom | None) -> None:
        """After any output too, so that no server can paint something else over a row."""
        terminal = self._terminal
        if room is not self._room:
            self._room = room
            self._is_stale = True
            self._shown = []
            self._drawn = b""
        if room is None or terminal.is_mid_sequence or terminal.held_until:
            return
        before = self._drawn
        if self._is_stale:
            self._is_stale = False
            self._drawn = self._picture(room)
        if self._drawn != before or self._drawn_after != terminal.outputs:
            self._drawn_after = terminal.outputs
            terminal.put(self._drawn)

    def _picture(self, room: SidebarRoom) -> bytes:
        cols, rows = min(room.cols, _WIDEST), min(room.rows, self._terminal.size()[1])
        self._shown, left_out = self._fitting(rows - 1)
        opened = {each.watch for each in self._shown if each.is_window}
        lines = [f"\x1b[2m{fitted('─ other hosts '.ljust(cols, '─'), cols)}"]
        lines += (_line(each, cols, each.watch in opened) for each in self._shown)
        lines += [fitted(f" +{left_out} more", cols)] * bool(left_out)
        picture = "".join(
            f"\x1b[{y}H\x1b[0m\x1b[{cols}X{line}"
            for y, line in enumerate((lines + [""] * rows)[:rows], room.top + 1)
        )
        return f"\x1b7{picture}\x1b8".encode()

    def holds(self, report: bytes) -> bool:
        return self.entry_at(report) is not None

    def entry_at(self, report: bytes) -> Entry | None:
        """The one that a mouse report clicks on. It must be what the user saw there."""
        is_covered = self._drawn_after != self._terminal.outputs
        if is_covered or not (self._room and (found := _LEFT_PRESS.fullmatch(report))):
            return None
        x, y = int(found[1]), int(found[2]) - 2 - self._room.top  # the heading has a row
        is_inside = x <= min(self._room.cols, _WIDEST) and 0 <= y < len(self._shown)
        return self._shown[y] if is_inside else None

    def _fitting(self, rows: int) -> tuple[list[Entry], int]:
        """The entries to show, and how many hosts are left out."""
        entries = [each for watch in self._watches for each in _entries(watch)]
        if len(entries) > rows:
            entries = [each for each in entries if not each.is_window or needs_user(each.pane)]
        if len(entries) > rows:
            entries = [each for each in entries if not each.is_window]
        if len(entries) <= rows:
            return entries, 0
        kept = sorted(entries, key=lambda each: not needs_user(each.pane))[: max(rows - 1, 0)]
        return [each for each in entries if each in kept], len(entries) - len(kept)


def _entries(watch: Watch) -> list[Entry]:
    panes = watch.running_panes()
    windows = groupby(panes, lambda row: (row.session, row.window))
    host = Entry(watch, most_urgent(panes) if panes else None, is_window=False)
    return [host, *(Entry(watch, most_urgent(rows), is_window=True) for _, rows in windows)]


def _line(entry: Entry, cols: int, has_windows: bool) -> str:
    """A host shows the state of its most urgent pane, unless its windows do."""
    watch, pane, is_window = entry
    pane = pane if is_window or not has_windows else None
    name = f" {watch.name}"
    state = "log in" if watch.link.needs_user else watch.has_answered * bool(watch.trouble) * "down"
    if pane and (word := state_of(pane)) != "idle":
        state = f"{sign(word, pane.program_result_unknown)} {word}"
    if pane and is_window:
        name = f"   {pane.session}:{pane.window} {pane.window_name}"
    if pane and width(fitted(name, cols)) + len(state) + 2 > cols:
        state = state[:1]
    name = shortened(name, max(cols - len(state) - 2, 1))
    gap = " " * (cols - 1 - width(name) - len(state))
    mark = "\x1b[7m" if needs_user(pane) else "\x1b[2m"
    return (
        f"\x1b[{0 if is_window else 1}m{name}\x1b[0m{gap}{mark}{fitted(state, cols - width(name))}"
    )

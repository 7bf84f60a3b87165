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

    def update(self, watches: list[Watch]) -> None:
        self._watches = watches
        self._is_stale = True

    def draw(self, room: SidebarRoom | None) -> None:
        if room is not self._room:
            self._room = room
            self._is_stale = True
            self._shown = []
            self._drawn = b""
        if not (room and self._is_stale) or self._terminal.is_mid_sequence:
            return
        self._is_stale = False
        cols, rows = min(room.cols, _WIDEST), min(room.rows, self._terminal.size()[1])
        self._shown, left_out = self._fitting(rows)
        lines = [_line(each, cols) for each in self._shown]
        lines += [fitted(f" +{left_out} more", cols)] * bool(left_out)
        picture = "".join(
            f"\x1b[{y}H\x1b[0m\x1b[{cols}X{line}"
            for y, line in enumerate((lines + [""] * rows)[:rows], room.top + 1)
        )
        if (data := f"\x1b7{picture}\x1b8".encode()) != self._drawn:
            self._drawn = data
            self._terminal.put(data)

    def holds(self, report: bytes) -> bool:
        return self.entry_at(report) is not None

    def entry_at(self, report: bytes) -> Entry | None:
        """The one that a mouse report clicks on. It must be what the user saw there."""
        if not (self._room and (found := _LEFT_PRESS.fullmatch(report))):
            return None
        x, y = int(found[1]), int(found[2]) - 1 - self._room.top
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


def _line(entry: Entry, cols: int) -> str:
    watch, pane, is_window = entry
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
    mark = "\x1b[1m" if needs_user(pane) else "\x1b[2m"
    return (
        f"\x1b[{0 if is_window else 1}m{name}\x1b[0m{gap}{mark}{fitted(state, cols - width(name))}"
    )

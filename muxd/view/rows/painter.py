"""Sends what differs between two frames, as styled runs of text."""

import re

from muxd.model.objects import Client
from muxd.screen.line import Line
from muxd.screen.runs import Run, grid_runs
from muxd.view.frame import Frame, Patch
from muxd.view.images.painter import Abilities, Painter
from muxd.view.rows.pictures import SentPictures
from muxd.view.rows.terminal import RowsTerminal
from muxproto.ui.modes import MOUSE_TRACKING, REVERSE_VIDEO

_SHAPE = re.compile(rb"\x1b\[(\d) q")
_REPORTS_FOCUS = 1004


class RowsPainter(Painter):
    """It sends its own lines, so `paint` leaves its caller nothing to write."""

    def __init__(self, terminal: RowsTerminal, abilities: Abilities, client: Client) -> None:
        super().__init__(terminal, abilities)
        self._terminal = terminal
        self._client = client
        self._pictures = SentPictures(terminal, abilities.cell)
        self._facts: dict[str, object] = {}

    def paint(self, old: Frame | None, new: Frame) -> bytes:
        before = self._facts if old else {}
        self.frame = new
        self._facts = self._facts_of(new)
        changed = {
            name: each for name, each in self._facts.items() if before.get(name, ...) != each
        }
        rows = {y: _runs(row) for y, row in enumerate(new.rows) if not (old and old.rows[y] == row)}
        if rows or changed:
            self._terminal.send({"type": "frame", "rows": rows, **changed})
        if "images" in changed:
            self.wake()
        return b""

    def _facts_of(self, frame: Frame) -> dict[str, object]:
        modes = frame.modes
        shape = _SHAPE.fullmatch(modes.shape)
        return {
            "size": (frame.cols, len(frame.rows)),
            "wraps": sorted(frame.wraps),
            "cursor": frame.cursor,
            "cursor_hidden": frame.cursor_hidden,
            "cursor_shape": int(shape[1]) if shape else 0,
            "mouse": max(modes.private.intersection(MOUSE_TRACKING), default=0),
            "focus_reports": _REPORTS_FOCUS in modes.private,
            "reverse": REVERSE_VIDEO in modes.private,
            "title": self._terminal.title or frame.title,
            "session": self._client.session.name,
            "pane": self._client.pane.id,
            "images": self._pictures.place(frame),
        }

    async def _send_next(self) -> bool:
        return await self._pictures.send_next(self._room)

    # The rest is for a terminal's scrollback and its half-sent sequences, and a page has neither.

    def scrolled(self, frame: Frame, count: int) -> None:
        pass

    def missing(self) -> int:
        return 0

    def make_way(self) -> None:
        pass

    def remove_all(self, leaves_screen: bool) -> bytes:
        return b""

    def forget_stored(self) -> None:
        pass


def _runs(row: list[Patch]) -> list[Run]:
    runs: list[Run] = []
    for _, width, line in row:
        assert isinstance(line, Line), "the composer takes no shortcuts for such a client"
        runs += grid_runs(line.cut(0, width))
        if (blank := width - len(line.cells)) > 0:
            runs.append((" " * blank, {}))
    return runs

"""The chooser with tmux's keys, and the clock."""

import time

from muxd.keys.chooser import Chooser, Row
from muxd.keys.dialogs import Dialog
from muxd.screen.line import Line, line_of
from muxd.screen.style import Style
from muxd.session.layout import floating
from muxd.session.model import Size
from muxd.view.borders import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet

_LETTERS = {"j": "Down", "k": "Up", "h": "Left", "-": "Left", "l": "Right", "+": "Right"}
_LETTERS |= {"q": "Escape", "x": "C-x", "d": "C-x", "C-f": "PageDown", "C-b": "PageUp"}


class TmuxChooser(Chooser):
    """Letters are commands and digits pick a row, until a search key starts a filter."""

    _filters = False

    def press(self, key: str) -> None:
        if self._filters or self._asking:
            super().press(key)
        elif key in ("/", "f", "C-s"):
            self._filters = True
        elif key in ("g", "G"):
            self._select(rows := self._rows(), 0 if key == "g" else len(rows))
        elif key.isascii() and key.isdigit() and int(key) < len(self._rows()):
            self._select(self._rows(), int(key))
            super().press("Enter")
        elif len(key := _LETTERS.get(key, key)) > 1 and key != "Space":
            super().press(key)

    def _label(self, rows: list[Row]) -> str:
        hints = "(x kills, C-r renames, / filters, q leaves)"
        return super()._label(rows) if self._filters else f"{self._title} {self._count} {hints}"

    def _line(self, row: Row, cols: int, style: Style) -> Line:
        at = next((at for at, each in enumerate(self._rows()[:10]) if each is row), None)
        key = "   " if at is None or self._filters else f"({at})"
        return line_of(key, style).then(super()._line(row, cols, style)).cut(0, cols)


class Clock(Dialog):
    """Shows the time in a box, as of each frame, until any key."""

    def __init__(self, layout: str) -> None:
        super().__init__()
        self._layout = layout

    def press(self, key: str) -> None:
        self.done = True

    def sheet(self, size: Size, look: Look) -> Sheet:
        text = line_of(f" {time.strftime(self._layout)} ")
        rect = floating((len(text.cells) + 2, 3), size, None)
        lines = framed(Picture([text]), len(text.cells), "", look.frame).lines[: rect.rows]
        return Sheet(Picture([each.cut(0, rect.cols) for each in lines]), rect)

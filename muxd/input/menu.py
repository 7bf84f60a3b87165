"""A small box of commands, each with a label and perhaps a key."""

from typing import NamedTuple

from muxd.formats.styles import drawn
from muxd.input.actions import Run
from muxd.input.dialogs import Dialog
from muxd.input.mouse import Mouse
from muxd.model.layout import Rect, floating
from muxd.model.objects import Size
from muxd.screen.line import Line, line_of
from muxd.screen.style import FAINT, PLAIN, Style
from muxd.view.borders import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.text import width
from muxproto.ui.line_editor import CANCEL

_MOVES = {"Up": -1, "k": -1, "C-p": -1, "S-Tab": -1, "Down": 1, "j": 1, "C-n": 1, "Tab": 1}


class Item(NamedTuple):
    """One row of a menu. With nothing to `run` it is only shown. With no label, it is a rule."""

    label: str
    key: str
    run: Run | None


class Menu(Dialog):
    """Runs the item that is chosen by its key, by the arrows and Enter, or by the mouse."""

    def __init__(self, title: str, items: list[Item], at: tuple[int, int] | None) -> None:
        super().__init__()
        self._title = title
        self._items = items
        self._at = at
        self._choosable = [index for index, item in enumerate(items) if item.run]
        self._selected = self._choosable[0] if self._choosable else 0
        self._rect = Rect(0, 0, 0, 0)
        self._top = 0
        self._was_pointed_at = False

    def press(self, key: str) -> None:
        items, choosable = self._items, self._choosable
        if named := next((item for item in items if item.key == key and item.run), None):
            self._choose(named)
        elif key in _MOVES and choosable:
            place = choosable.index(self._selected) + _MOVES[key]
            self._selected = choosable[place % len(choosable)]
        elif key == "Enter":
            self._choose(items[self._selected])
        elif key in (*CANCEL, "q"):
            self.done = True

    def point(self, event: Mouse) -> None:
        """Releasing the button chooses, unless that only ends the click that opened the menu."""
        rect, index = self._rect, event.y - self._rect.y - 1 + self._top
        is_inside = Rect(rect.x, rect.y + 1, rect.cols, rect.rows - 2).holds(event.x, event.y)
        is_on_item = is_inside and index in self._choosable
        if is_on_item and (event.is_press or event.moved):
            self._selected = index
            self._was_pointed_at = True
        elif is_on_item and event.released and self._was_pointed_at:
            self._choose(self._items[index])
        elif event.is_press and not rect.holds(event.x, event.y):
            self.done = True
        else:
            super().point(event)

    def progress(self) -> int:
        return self._selected

    def take_up(self, progress: int) -> None:
        self._selected = progress if progress in self._choosable else self._selected

    def sheet(self, size: Size, look: Look) -> Sheet:
        widths = [len(drawn(item.label).line.cells) + width(item.key) + 4 for item in self._items]
        wanted = max(width(self._title) + 4, *widths) + 2, len(self._items) + 2
        self._rect = rect = floating(wanted, size, self._at)
        cols, rows = max(rect.cols - 2, 1), max(rect.rows - 2, 1)
        self._top = min(max(self._top, self._selected - rows + 1), self._selected)
        lines = [self._line(index, cols, look) for index in range(len(self._items))]
        inside = Picture(lines[self._top : self._top + rows], (0, self._selected - self._top), True)
        picture = framed(inside, cols, self._title, look.frame)
        lines = [each.cut(0, rect.cols) for each in picture.lines]
        return Sheet(picture._replace(lines=lines), rect)

    def _choose(self, item: Item) -> None:
        self.done = True
        self.run = item.run

    def _line(self, index: int, cols: int, look: Look) -> Line:
        label, key, run = self._items[index]
        if not label:
            return line_of("─" * cols, look.frame)
        style = (look.selected if index == self._selected else PLAIN) if run else Style(flags=FAINT)
        room = max(cols - width(key) - 1, 0)
        text = drawn(f" {label}", style).line.cut(0, room).padded(room, style)
        return text.then(line_of(f"{key} ", style))

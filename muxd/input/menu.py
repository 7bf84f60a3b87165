"""A small box of commands, each with a label and perhaps a key."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from muxd.formats.drawing import drawn_over, drawn_width
from muxd.formats.inert import inert
from muxd.formats.modifiers import trimmed
from muxd.input.actions import Action, Run, typed
from muxd.input.dialogs import Dialog
from muxd.input.mouse import LEFT, Mouse
from muxd.model.layout import Rect, Size, floating
from muxd.screen.line import BLANK, Line
from muxd.screen.style import FAINT
from muxd.view.boxes import framed, rule
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.ui.line_editor import CANCEL

_STEPS = {"Up": -1, "k": -1, "C-p": -1, "S-Tab": -1, "Down": 1, "j": 1, "C-n": 1, "Tab": 1}
_PAGE = 5
_FAR = 1 << 16
_LEAPS = {"PageUp": -_PAGE, "C-b": -_PAGE, "PageDown": _PAGE}
_LEAPS |= {"g": -_FAR, "Home": -_FAR, "G": _FAR, "End": _FAR}
# The frame, and a blank inside it, on both sides.
_MARGINS = 4


class Item(NamedTuple):
    """One row of a menu. If it cannot be chosen, it is only shown. With no label, it is a rule.

    `key_label` is how its key is written, if not as its name.
    """

    label: str
    key: str = ""
    choose: Callable[[], list[Action]] | None = None
    key_label: str = ""


class MenuManner(NamedTuple):
    """How a menu looks and acts. The first four stand in for the options, if they are given.

    It starts with the item `first` selected, or none if that is negative. One that `stays_open`
    outlasts the release of a button. In one that `completes` a word, Backspace goes back to that.
    """

    lines: str = ""
    style: str = ""
    selected_style: str = ""
    border_style: str = ""
    first: int = 0
    takes_mouse: bool = True
    stays_open: bool = True
    completes: bool = False


class Menu(Dialog):
    """Runs the item that is chosen by its key, by the arrows and Enter, or by the mouse."""

    def __init__(
        self,
        title: str,
        items: list[Item],
        at: tuple[int, int] | None = None,
        manner: MenuManner = MenuManner(),  # noqa: B008
    ) -> None:
        super().__init__()
        self._title = title
        self._items = items
        self.at = at
        self._manner = manner
        self.follows_mouse = manner.takes_mouse
        self._choosable = [index for index, item in enumerate(items) if item.choose]
        later = [index for index in self._choosable if index >= manner.first]
        if manner.first >= len(items):
            later = self._choosable[-1:]
        self._selected = next(iter(later or self._choosable), -1) if manner.first >= 0 else -1
        self._rect = Rect(0, 0, 0, 0)
        self._top = 0
        self._was_pointed_at = False

    def size(self, cols: int) -> Size:
        """On a terminal of so many columns."""
        labels = (self._title, *(_text_of(item, cols) for item in self._items))
        return max(map(drawn_width, labels)) + _MARGINS, len(self._items) + 2

    def press(self, key: str) -> None:
        choosable, selected = self._choosable, self._selected
        is_last = selected == len(self._items) - 1
        if (
            named := next((at for at in choosable if self._items[at].key == key), None)
        ) is not None:
            self._choose(named)
        elif key == "Enter":
            self._choose(selected)
        elif key in (*CANCEL, "q") or (
            self._manner.completes and (key == "BSpace" or (key == "Tab" and is_last))
        ):
            self.done = True
        elif key in _STEPS and choosable and (key != "Tab" or self._manner.completes):
            beyond = [at for at in choosable if (at - selected) * _STEPS[key] > 0] or choosable
            self._selected = beyond[0 if _STEPS[key] > 0 else -1]
        elif key in _LEAPS and choosable:
            place = sum(at < selected for at in choosable) + _LEAPS[key]
            self._selected = choosable[min(max(place, 0), len(choosable) - 1)]

    def point(self, event: Mouse) -> None:
        """Releasing the button chooses, unless that only ends the click that opened the menu."""
        rect, stays_open = self._rect, self._manner.stays_open
        if not self._manner.takes_mouse:
            self.done = event.released or event.button != LEFT
        elif not Rect(rect.x, rect.y + 1, rect.cols + 1, rect.rows - 2).holds(event.x, event.y):
            self.done = event.is_press if stays_open else event.released
            self._selected = -1 if self._was_pointed_at else self._selected
        elif event.is_press or event.moved:
            self._selected = event.y - rect.y - 1 + self._top
            self._was_pointed_at = True
        elif not event.released:
            super().point(event)
        elif not stays_open or (self._was_pointed_at and self._selected in self._choosable):
            self._choose(self._selected)

    def progress(self) -> int:
        return self._selected

    def take_up(self, progress: int) -> None:
        self._selected = progress if progress in self._choosable else self._selected

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        manner = self._manner
        self._rect = rect = floating(self.size(size[0]), size, self.at)
        cols, rows = max(rect.cols - 2, 1), max(rect.rows - 2, 1)
        if self._selected >= 0:
            self._top = min(max(self._top, self._selected - rows + 1), self._selected)
        shown = range(len(self._items))[self._top : self._top + rows]
        lines = manner.lines or look.option("menu_border_lines")
        border = look.style("menu_border_style", manner.border_style)
        inside = [self._line(index, cols, size[0], look) for index in shown]
        box = framed(Picture(inside), cols, self._title, border, lines).lines
        for y, index in enumerate(shown, 1):
            box[y] = box[y] if self._items[index].label else rule(cols + 2, lines, border)
        cursor = (2, max(self._selected - self._top + 1, 0))
        return [Sheet(Picture([line.cut(0, rect.cols) for line in box], cursor, True), rect)]

    def beside_prompt(self, x: int, size: Size, look: Look) -> Sheet:
        """With its labels starting in this column."""
        status = look.status_rows
        is_on_top = look.option("status_position") == "top"
        self.at = (max(x - 2, 0), status if is_on_top else max(size[1] - 3 - len(self._items), 0))
        return self.sheets(size, look)[0]

    def _choose(self, index: int) -> None:
        self.done = True
        if index >= 0 and (choose := self._items[index].choose):
            self.actions += choose()

    def _line(self, index: int, cols: int, most: int, look: Look) -> Line:
        item, manner = self._items[index], self._manner
        style = look.style("menu_style", manner.style)
        if index == self._selected and item.choose:
            style = look.style("menu_selected_style", manner.selected_style)
        text_style = style if item.choose else style._replace(flags=style.flags | FAINT)
        under = BLANK.padded(cols, style)
        return drawn_over(under, _text_of(item, most), text_style, max(cols - 2, 0), 1).line


def menu_at_mouse(title: str, items: list[Item], x: int, y: int) -> Menu:
    """One that lasts while the button is held, and starts with nothing selected."""
    menu = Menu(title, items, manner=MenuManner(first=-1, stays_open=False))
    menu.at = (max(x - menu.size(_FAR)[0] // 2, 0), y)
    return menu


def context_menu(what: str, target: str, event: Mouse) -> Run:
    """Opens the menu of a pane, or of its window or session, where the mouse is."""
    where = {"mouse_at": f"{event.x},{event.y}"}
    return typed(shlex.join(["context-menu", "--", what, target]))._replace(variables=where)


def _text_of(item: Item, cols: int) -> str:
    """On a narrow terminal a label loses its start, and a long key is left out."""
    key = (item.key_label or item.key) if item.choose else ""
    room, wanted, key_width = cols - _MARGINS, drawn_width(item.label), len(key) + 3
    if key and key_width <= room // 4:
        room -= key_width
    elif wanted >= room - key_width:
        key = ""
    label = item.label if wanted <= room else f"{trimmed(item.label, str(1 - room))}>"
    return f"{label}#[default] #[align=right]({inert(key)})" if key else label

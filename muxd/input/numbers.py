"""Shows each pane's number over it, for a key to pick one."""

from collections.abc import Callable
from string import ascii_lowercase, digits

from muxd.input.actions import Action
from muxd.input.dialogs import Dialog
from muxd.input.mouse import Mouse
from muxd.model.layout import Rect, Size
from muxd.screen.line import BLANK, line_of
from muxd.screen.style import Style
from muxd.view import large_text
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet

# The key for each number.
_KEYS = digits + ascii_lowercase


class PaneNumbers(Dialog):
    """`pick` is given the number that was pressed. With none, any key only takes them down."""

    is_modal = False

    def __init__(self, until: float, pick: Callable[[int], list[Action]] | None) -> None:
        super().__init__()
        self.until = until
        self._pick = pick

    def press(self, key: str) -> None:
        self.done = True
        if self._pick and len(key) == 1 and key in _KEYS:
            self.actions += self._pick(_KEYS.index(key))
        else:
            self.leaves_key = True

    def insert(self, text: str) -> None:
        self.done = self.leaves_key = True

    def point(self, event: Mouse) -> None:
        self.done = self.leaves_key = True

    def progress(self) -> float:
        return self.until

    def take_up(self, progress: float) -> None:
        self.until = progress

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        window, sheets = look.client.window, []
        places = look.scene.map.panes if look.scene.map else {}
        for number, pane in enumerate(window.panes, look.option("pane_base_index")):
            if pane in places:
                color = look.color(f"display_panes{'_active' * (pane is look.client.pane)}_colour")
                sheets += _number(number, places[pane], color)
        return sheets


def _number(number: int, rect: Rect, color: int) -> list[Sheet]:
    """In large digits with the pane's size, or in small ones where those do not fit."""

    def label(x: int, y: int, text: str) -> Sheet:
        place = Rect(rect.x + x, rect.y + y, len(text), 1)
        return Sheet(Picture([line_of(text, Style(color))]), place)

    text, letter = str(number), _KEYS[number : number + 1] if number > 9 else ""
    x, y = rect.cols // 2, rect.rows // 2
    if rect.cols < len(text) * large_text.WIDTH or rect.rows < large_text.HEIGHT:
        text = f"{text} {letter}" if len(text + letter) < rect.cols else text
        return [label(x - len(text) // 2, y, text)] if len(text) <= rect.cols else []
    half = len(text) * large_text.WIDTH // 2
    cell = Picture([BLANK.padded(1, Style(bg=color))])
    sheets = [
        Sheet(cell, Rect(rect.x + x - half + across, rect.y + y - 2 + down, 1, 1))
        for across, down in large_text.filled_cells(text)
    ]
    if rect.rows > large_text.HEIGHT + 1:
        size = f"{rect.cols}x{rect.rows}"
        sheets += [label(rect.cols - len(size), 0, size)] * (len(size) <= rect.cols)
        sheets += [label(x + half - 2, y + 3, letter)] * bool(letter)
    return sheets

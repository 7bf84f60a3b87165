"""What the mouse does to a popup itself: it moves or resizes it, and opens its menu."""

from functools import partial

from muxd.input.actions import Action, ReshapePopup, Show, typed
from muxd.input.menu import Item, menu_at_mouse
from muxd.input.mouse import BUTTONS, LEFT, Mouse
from muxd.model.layout import Rect
from muxd.model.objects import Client
from muxd.model.popups import PopupShape

_ALT = 8  # in a report's code


class PopupMouse:
    """A drag of its frame, or anywhere with Alt, moves it. With the right button it resizes it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        # The press that began a drag, and where the popup was then.
        self._grabbed: tuple[Mouse, Rect] | None = None

    def take(self, event: Mouse) -> list[Action] | None:
        """None for an event that is the program's."""
        assert self._client.popup
        shape, size = self._client.popup.shape, self._client.screen_size
        outer, inner = shape.outer(size), shape.inner(size)
        if event.is_press:
            self._grabbed = None
            is_on_top_or_left = shape.border and (event.x == outer.x or event.y == outer.y)
            is_outside = not outer.holds(event.x, event.y)
            if event.code == BUTTONS["right"] and (is_outside or is_on_top_or_left):
                return [
                    Show(lambda _: menu_at_mouse("", _items(shape, outer, size), event.x, event.y))
                ]
            if not is_outside and (event.code & _ALT or not inner.holds(event.x, event.y)):
                self._grabbed = event, outer
        if not (grabbed := self._grabbed):
            return None
        self._grabbed = None if event.released else grabbed
        press, (x, y, cols, rows) = grabbed
        if not event.moved:
            return []
        if press.button == LEFT:
            return _placed(shape, Rect(x + event.x - press.x, y + event.y - press.y, cols, rows))
        return _placed(shape, Rect(x, y, event.x - x, event.y - y))


def _placed(shape: PopupShape, rect: Rect) -> list[Action]:
    size = f"{max(rect.cols, 1)}x{max(rect.rows, 1)}"
    return [ReshapePopup(shape._replace(size=size, at=(max(rect.x, 0), max(rect.y, 0))))]


def _items(shape: PopupShape, outer: Rect, size: tuple[int, int]) -> list[Item]:
    centred = outer._replace(x=size[0] // 2 - outer.cols // 2, y=size[1] // 2 - outer.rows // 2)
    return [
        Item("Close", "q", lambda: [typed("popup --close")]),
        Item(""),
        Item("Fill Space", "F", partial(_placed, shape, Rect(0, 0, *size))),
        Item("Centre", "C", partial(_placed, shape, centred)),
        Item(""),
        Item("To Horizontal Pane", "h", lambda: [typed("popup --tile right")]),
        Item("To Vertical Pane", "v", lambda: [typed("popup --tile down")]),
    ]

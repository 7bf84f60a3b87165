"""What the mouse does to a floating pane itself: moves it, resizes it, or opens a popup's menu."""

from functools import partial
from typing import NamedTuple

from muxd.input.actions import Action, MoveFocus, PlaceFloat, Show, typed
from muxd.input.menu import Item, menu_at_mouse
from muxd.input.mouse import ALT, BUTTONS, LEFT, Mouse
from muxd.input.tables import Tables
from muxd.model.floating import LEAST_FRAMED, Floating, Popup
from muxd.model.layout import Rect, Size
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.view.scene import Map


class _Drag(NamedTuple):
    """The pane's id, the press that began it, and where the frame was then.

    `across` and `down` are -1 if the left or top edge is held, 1 for the opposite one, and else 0.
    With no edge held, the whole pane moves.
    """

    pane: str
    press: Mouse
    outer: Rect
    across: int
    down: int


class FloatMouse:
    """A drag of the title, or anywhere with Alt, moves a pane. Any other edge resizes it.

    As in tmux, the right button resizes a popup, and with `tmux` on any of its edges moves it.
    """

    def __init__(self, tables: Tables, client: Client) -> None:
        self._tables = tables
        self._client = client
        self._drag: _Drag | None = None

    def take(self, event: Mouse, places: Map) -> list[Action] | None:
        """None for an event that is not for a frame."""
        if event.is_press:
            self._drag = None
            return self._press(event, places)
        if (drag := self._drag) is None:
            return None
        self._drag = None if event.released else drag
        pane = next((each for each in places.frames if each.id == drag.pane), None)
        if not (event.moved and pane and (found := self._floating(pane))):
            return []
        floating, within = found
        outer = drag.outer
        cols, rows = event.x - drag.press.x, event.y - drag.press.y
        if not (drag.across or drag.down):
            return [PlaceFloat(pane, floating.moved(outer.x + cols, outer.y + rows))]
        x, cols = _stretched(outer.x, outer.cols, drag.across, cols, within[0])
        y, rows = _stretched(outer.y, outer.rows, drag.down, rows, within[1])
        return [PlaceFloat(pane, floating.placed(Rect(x, y, cols, rows)))]

    def _floating(self, pane: Pane) -> tuple[Floating, Size] | None:
        """Also the size of what it floats over."""
        popup, window = self._client.popup, self._client.window
        if popup and popup.pane is pane:
            return popup.floating, self._client.screen_size
        return (window.floats[pane], window.size) if pane in window.floats else None

    def _press(self, event: Mouse, places: Map) -> list[Action] | None:
        client, (x, y) = self._client, (event.x, event.y)
        pane = next(
            (each for each, rect in reversed(places.frames.items()) if rect.holds(x, y)), None
        )
        if (popup := client.popup) and event.code == BUTTONS["right"]:
            outer = popup.floating.outer(client.screen_size)
            if pane is None or (popup.floating.border and (x == outer.x or y == outer.y)):
                items = _items(popup, client.screen_size)
                return [Show(lambda _: menu_at_mouse("", items, x, y))]
        if pane is None or (found := self._floating(pane)) is None:
            return None
        if not (popup or (event.button == LEFT and self._tables.option("mouse"))):
            return None
        floating, within = found
        frame = places.frames[pane]
        across = (x == frame.x + frame.cols - 1) - (x == frame.x)
        down = (y == frame.y + frame.rows - 1) - (y == frame.y)
        if not (event.code & ALT or (floating.border and (across or down))):
            return None
        outer = floating.outer(within)
        if event.button != LEFT:
            across = down = 1
            event = event._replace(x=outer.x + outer.cols, y=outer.y + outer.rows)
        elif event.code & ALT or (across, down) == (0, -1) or (popup and self._is_tmux):
            across = down = 0
        self._drag = _Drag(pane.id, event, outer, across, down)
        return [] if pane is client.keyboard_pane else [MoveFocus(pane)]

    @property
    def _is_tmux(self) -> bool:
        return bool(self._tables.option("tmux"))


def _stretched(start: int, length: int, edge: int, by: int, most: int) -> tuple[int, int]:
    """A side's start and length, once one edge has moved. The other stays where it is."""
    end = start + length
    if edge < 0:
        start = max(min(start + by, end - LEAST_FRAMED), 0)
    elif edge > 0:
        end = min(max(end + by, start + LEAST_FRAMED), most)
    return start, end - start


def _items(popup: Popup, size: Size) -> list[Item]:
    def placed(rect: Rect) -> list[Action]:
        return [PlaceFloat(popup.pane, popup.floating.placed(rect))]

    outer = popup.floating.outer(size)
    centred = outer._replace(x=size[0] // 2 - outer.cols // 2, y=size[1] // 2 - outer.rows // 2)
    return [
        Item("Close", "q", lambda: [typed("popup --close")]),
        Item(""),
        Item("Fill Space", "F", partial(placed, Rect(0, 0, *size))),
        Item("Centre", "C", partial(placed, centred)),
        Item(""),
        Item("To Horizontal Pane", "h", lambda: [typed("popup --tile right")]),
        Item("To Vertical Pane", "v", lambda: [typed("popup --tile down")]),
    ]

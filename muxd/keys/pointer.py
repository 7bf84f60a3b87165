"""What the mouse does in the composed view. A drag stays with whatever it started on."""

import time
from weakref import WeakSet

from muxd.keys import mouse
from muxd.keys.actions import Action, Send, Work
from muxd.keys.copier import Copier
from muxd.keys.copying.mode import CopyMode
from muxd.keys.mouse import LEFT, WHEEL_DOWN, WHEEL_UP, Mouse
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.session import layout
from muxd.session.layout import Divider, Rect
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxd.view.scene import Map

_WHEEL_ROWS = 3
_DOUBLE_CLICK_SECONDS = 0.4


class Pointer:
    def __init__(self, registry: Registry, client: Client, copier: Copier) -> None:
        self._registry, self._client, self._copier = registry, client, copier
        # A copy mode that the wheel opened closes when the wheel is back at the bottom.
        self._wheeled: WeakSet[CopyMode] = WeakSet()
        self._held: Pane | Divider | None = None
        self._pressed, self._pressed_at, self._clicks = (0, 0), 0.0, 0

    def take(self, event: Mouse, places: Map) -> Action:
        held = self._held if event.moved or event.released else None
        pressed = not (event.moved or event.released) and event.button < WHEEL_UP
        if isinstance(held, Divider):
            self._drag_border(held, event)
        pane = None if isinstance(held, Divider) else held
        if held is None:
            pane = next((p for p, rect in places.panes.items() if _inside(event, rect)), None)
        if pressed:
            self._press(event, pane, places)
        elif event.released:
            self._held = None
        if pane is None or pane not in places.panes or pane not in self._client.window:
            return None
        rect = places.panes[pane]
        local = event._replace(x=event.x - rect.x, y=event.y - rect.y)
        asked = pane.screen.modes.mouse
        if asked.tracking and not self._copier.on(pane) and not self._client.read_only:
            x, y = min(max(local.x, 0), rect.cols - 1), min(max(local.y, 0), rect.rows - 1)
            return Send(pane, mouse.encode(local._replace(x=x, y=y), asked))
        if not self._registry.config.mouse:
            return None
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            return self._wheel(pane, up=event.button == WHEEL_UP)
        if (event.released and held) or (event.button == LEFT and (pressed or held)):
            return self._select(pane, local, rect)
        return None

    def _press(self, event: Mouse, pane: Pane | None, places: Map) -> None:
        client, now = self._client, time.monotonic()
        again = (
            event.x,
            event.y,
        ) == self._pressed and now - self._pressed_at < _DOUBLE_CLICK_SECONDS
        self._clicks = self._clicks % 3 + 1 if again else 1
        self._pressed, self._pressed_at, self._held = (event.x, event.y), now, pane
        if not self._registry.config.mouse:
            return
        for rect, divider in places.dividers:
            if _inside(event, rect) and not client.read_only:
                self._held = divider
        for rect, window in places.tabs:
            if _inside(event, rect) and window.members:
                pane = client.focus_in(window)
        if pane and pane is not client.pane and pane in client.session:
            self._registry.focus(client, pane)

    def _drag_border(self, grabbed: Divider, event: Mouse) -> None:
        window, axis = self._client.window, 0 if grabbed.across else 1
        wanted = grabbed.rect[axis] + (event.x, event.y)[axis] - self._pressed[axis]
        for divider in window.dividers:
            if divider[:3] == grabbed[:3] and (cells := wanted - divider.rect[axis]):
                window.tree = layout.moved(window.tree, window.size, divider, cells)
                self._registry.settle(window.session)
                return

    def _wheel(self, pane: Pane, up: bool) -> Action:
        was_open = self._copier.on(pane) is not None

        def scroll(mode: CopyMode) -> None:
            mode.scroll(-_WHEEL_ROWS if up else _WHEEL_ROWS)
            if not was_open:
                self._wheeled.add(mode)
            mode.done = mode in self._wheeled and mode.at_bottom and not mode.selecting

        if not was_open:
            if pane.screen.alternate:  # no history there, but a pager understands arrows
                return Send(pane, pane.screen.modes.arrow(up) * _WHEEL_ROWS)
            if not up:
                return None
        return Work(self._copier.use(pane, scroll))

    def _select(self, pane: Pane, event: Mouse, rect: Rect) -> Action:
        was_open = self._copier.on(pane) is not None

        def act(mode: CopyMode) -> Steps[None] | None:
            if event.released:
                return mode.release()
            if not (was_open and event.moved):
                mode.point(self._pressed[0] - rect.x, self._pressed[1] - rect.y, self._clicks)
            if event.moved:
                # The pointer cannot go above the terminal, so its top row scrolls.
                at_top = event.y + rect.y == 0 < self._pressed[1]
                mode.drag(event.x, event.y - at_top)
            return None

        opens = event.moved or (self._clicks > 1 and not event.released)
        return Work(self._copier.use(pane, act)) if was_open or opens else None


def _inside(event: Mouse, rect: Rect) -> bool:
    return 0 <= event.x - rect.x < rect.cols and 0 <= event.y - rect.y < rect.rows

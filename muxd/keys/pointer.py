"""What the mouse does in the composed view. A drag stays with whatever it started on."""

import time
from collections.abc import Callable
from weakref import WeakSet

from muxd.config import Config
from muxd.keys import mouse
from muxd.keys.actions import Action, Focus, MoveDivider, Send, Work
from muxd.keys.copier import Copier
from muxd.keys.copying.mode import CopyMode
from muxd.keys.mouse import LEFT, WHEEL_DOWN, WHEEL_UP, Mouse
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.session.layout import Divider, Rect
from muxd.session.model import Client
from muxd.view.scene import Map

_WHEEL_ROWS = 3
_DOUBLE_CLICK_SECONDS = 0.4


class Pointer:
    """One client's mouse: what it is holding, and how many clicks it has made on the spot."""

    def __init__(self, config: Callable[[], Config], client: Client, copier: Copier) -> None:
        self._config, self._client, self._copier = config, client, copier
        # A copy mode that the wheel opened closes when the wheel is back at the bottom.
        self._wheeled: WeakSet[CopyMode] = WeakSet()
        # What the button went down on: a border, or the id of a pane.
        self._held: Divider | str | None = None
        self._pressed, self._pressed_at, self._clicks = (0, 0), 0.0, 0

    def take(self, event: Mouse, places: Map) -> list[Action]:
        held = self._held if event.moved or event.released else None
        if event.released:
            self._held = None
        if isinstance(held, Divider):
            return self._drag_border(held, event)
        under = (p for p, rect in places.panes.items() if rect.holds(event.x, event.y))
        pane = next((p for p in places.panes if p.id == held) if held else under, None)
        pressed = not (event.moved or event.released) and event.button < WHEEL_UP
        actions = self._press(event, pane, places) if pressed else []
        if pane and pane in self._client.window:
            actions += self._within(pane, places.panes[pane], event, pressed, bool(held))
        return actions

    def _within(
        self, pane: Pane, rect: Rect, event: Mouse, pressed: bool, held: bool
    ) -> list[Action]:
        """The event goes to a program that asked for the mouse, and otherwise to copy mode."""
        local = event._replace(x=event.x - rect.x, y=event.y - rect.y)
        asked = pane.screen.modes.mouse
        if asked.tracking and not self._copier.on(pane) and not self._client.read_only:
            x, y = min(max(local.x, 0), rect.cols - 1), min(max(local.y, 0), rect.rows - 1)
            return [Send(pane, mouse.encode(local._replace(x=x, y=y), asked))]
        if not self._config().mouse:
            return []
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            return self._wheel(pane, up=event.button == WHEEL_UP)
        if (event.released and held) or (event.button == LEFT and (pressed or held)):
            return self._select(pane, local, rect)
        return []

    def _press(self, event: Mouse, pane: Pane | None, places: Map) -> list[Action]:
        client, spot, now = self._client, (event.x, event.y), time.monotonic()
        again = spot == self._pressed and now - self._pressed_at < _DOUBLE_CLICK_SECONDS
        self._clicks = self._clicks % 3 + 1 if again else 1
        self._pressed, self._pressed_at, self._held = spot, now, pane.id if pane else None
        if not self._config().mouse:
            return []
        for rect, divider in places.dividers:
            if rect.holds(*spot) and not client.read_only:
                self._held = divider
        for rect, window in places.tabs:
            if rect.holds(*spot) and window.members:
                pane = client.focus_in(window)
        return [Focus(pane)] if pane and pane is not client.pane and pane in client.session else []

    def _drag_border(self, grabbed: Divider, event: Mouse) -> list[Action]:
        axis = 0 if grabbed.across else 1
        wanted = grabbed.rect[axis] + (event.x, event.y)[axis] - self._pressed[axis]
        for divider in self._client.window.dividers:
            if divider[:3] == grabbed[:3] and (cells := wanted - divider.rect[axis]):
                return [MoveDivider(divider, cells)]
        return []

    def _wheel(self, pane: Pane, up: bool) -> list[Action]:
        was_open = self._copier.on(pane) is not None

        def scroll(mode: CopyMode) -> None:
            mode.scroll(-_WHEEL_ROWS if up else _WHEEL_ROWS)
            if not was_open:
                self._wheeled.add(mode)
            mode.done = mode in self._wheeled and mode.at_bottom and not mode.selecting

        if not was_open:
            if pane.screen.alternate:  # no history there, but a pager understands arrows
                return [Send(pane, pane.screen.modes.arrow(up) * _WHEEL_ROWS)]
            if not up:
                return []
        return [Work(self._copier.use(pane, scroll))]

    def _select(self, pane: Pane, event: Mouse, rect: Rect) -> list[Action]:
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
        return [Work(self._copier.use(pane, act))] if was_open or opens else []

"""What the mouse does in the composed view. A drag stays with whatever it started on."""

import shlex
import time
from functools import partial
from typing import NamedTuple

from muxd.formats.styles import Range
from muxd.input import mouse
from muxd.input.actions import Action, MoveDivider, MoveFocus, Run, Send, SlicedJob, typed
from muxd.input.copier import Copier
from muxd.input.copying.mode import CopyMode
from muxd.input.mouse import LEFT, WHEEL_DOWN, WHEEL_ROWS, WHEEL_UP, Mouse
from muxd.input.mouse_keys import names_of
from muxd.input.tables import Tables
from muxd.model.layout import Divider, Rect
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.view.scene import Map

_DOUBLE_CLICK_SECONDS = 0.4
_STATUS_PLACES = {"left": "StatusLeft", "right": "StatusRight", "": "StatusDefault"}


class Hit(NamedTuple):
    """What lies at a spot: the name that bindings have for it, and then the thing itself."""

    place: str
    pane: str = ""
    divider: Divider | None = None
    range: Range = Range(0, 0, "", "")


class Pointer:
    """One client's mouse: what it is dragging, and how many clicks it has made on the spot."""

    def __init__(self, tables: Tables, client: Client, copier: Copier) -> None:
        self._tables = tables
        self._client = client
        self._copier = copier
        # What the button went down on, and whether the mouse has moved since.
        self._grabbed: Hit | None = None
        self._dragged = False
        self._pressed = (0, 0)
        self._pressed_at = 0.0
        self._clicks = 0

    def take(self, event: Mouse, places: Map) -> list[Action]:
        """A binding comes first. Without one, or if its condition fails, the usual happens."""
        grabbed = self._grabbed if event.moved or event.released else None
        hit = grabbed or _hit(event.x, event.y, places)
        if event.is_press:
            self._count_click(event)
            self._grabbed = hit
            self._dragged = False
        self._dragged |= event.moved
        if event.released:
            self._grabbed = None
        usual = partial(self._usual, event, hit, places, bool(grabbed))
        bound = self._bound(event, hit, places, usual)
        return usual() if bound is None else bound

    def _bound(
        self, event: Mouse, hit: Hit, places: Map, usual: "partial[list[Action]]"
    ) -> list[Action] | None:
        pane, tables = self._pane_of(hit, places), self._tables
        is_copying = pane and hit.place == "Pane" and self._copier.on(pane)
        keys = names_of(event, hit.place, self._clicks, self._dragged)
        for key in keys if tables.option("mouse") else ():
            binding = tables.in_copy_mode(key) if is_copying else None
            if binding is not None and not binding and event.released:
                return []  # so the selection stays, and is not copied
            if binding := binding or tables.without_prefix(key):
                _, _, kind, argument = hit.range
                x, y = places.panes[pane][:2] if pane and hit.pane else (0, 0)
                variables = {
                    "mouse_x": str(event.x - x),
                    "mouse_y": str(event.y - y),
                    "mouse_at": f"{event.x},{event.y}",
                    "mouse_status_range": argument if kind == "user" else kind,
                }
                return [Run(binding, pane.id if pane else "", variables, usual)]
        return None

    def _usual(self, event: Mouse, hit: Hit, places: Map, grabbed: bool) -> list[Action]:
        client, pane = self._client, self._pane_of(hit, places)
        is_ours = self._tables.option("mouse")
        if hit.divider:
            may_drag = grabbed and is_ours and client.may_type
            return self._drag_border(hit.divider, event) if may_drag else []
        actions: list[Action] = []
        if event.is_press and is_ours:
            if pane and pane is not client.pane and pane in client.session:
                actions.append(MoveFocus(pane))
            elif hit.range.kind in ("session", "pane") and hit.range.argument:
                actions.append(typed(shlex.join(["switch", "--", hit.range.argument])))
        if pane and hit.pane and (pane in client.window or pane is client.keyboard_pane):
            actions += self._within(pane, places.panes[pane], event, grabbed)
        return actions

    def _pane_of(self, hit: Hit, places: Map) -> Pane | None:
        """The pane that was hit, or the current one of the window whose entry was."""
        if hit.range.kind == "window":
            client = self._client
            windows = (w for w in client.session.windows if str(w.index) == hit.range.argument)
            return next(map(client.focus_in, windows), None)
        return next((pane for pane in places.panes if pane.id == hit.pane), None)

    def _within(self, pane: Pane, rect: Rect, event: Mouse, grabbed: bool) -> list[Action]:
        """The event goes to a program that asked for the mouse, and otherwise to copy mode."""
        local = event._replace(x=event.x - rect.x, y=event.y - rect.y)
        asked = pane.screen.modes.mouse
        if asked.tracking and not self._copier.on(pane) and self._client.may_type:
            x, y = min(max(local.x, 0), rect.cols - 1), min(max(local.y, 0), rect.rows - 1)
            return [Send(pane, mouse.encode(local._replace(x=x, y=y), asked))]
        if not self._tables.option("mouse"):
            return []
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            return self._wheel(pane, up=event.button == WHEEL_UP)
        if (event.released and grabbed) or (event.button == LEFT and (event.is_press or grabbed)):
            return self._select(pane, local, rect)
        return []

    def _count_click(self, event: Mouse) -> None:
        spot, now = (event.x, event.y), time.monotonic()
        again = spot == self._pressed and now - self._pressed_at < _DOUBLE_CLICK_SECONDS
        self._clicks = self._clicks % 3 + 1 if again else 1
        self._pressed = spot
        self._pressed_at = now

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
            mode.scroll(-WHEEL_ROWS if up else WHEEL_ROWS)
            mode.ends_at_bottom |= not was_open
            mode.done = mode.ends_at_bottom and mode.at_bottom and not mode.selecting

        if not was_open:
            if pane.screen.alternate:  # no history there, but a pager understands arrows
                return [Send(pane, pane.screen.modes.arrow(up) * WHEEL_ROWS)]
            if not up:
                return []
        return [SlicedJob(self._copier.use(pane, scroll))]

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
        return [SlicedJob(self._copier.use(pane, act))] if was_open or opens else []


def _hit(x: int, y: int, places: Map) -> Hit:
    if y in places.status:
        ranges = (each for each in reversed(places.status[y]) if each.start <= x < each.end)
        found = next(ranges, Hit("").range)
        return Hit(_STATUS_PLACES.get(found.kind, "Status"), range=found)
    for rect, divider in places.dividers:
        if rect.holds(x, y):
            return Hit("Border", divider=divider)
    under = (pane for pane, rect in places.panes.items() if rect.holds(x, y))
    return next((Hit("Pane", pane.id) for pane in under), Hit("Border"))

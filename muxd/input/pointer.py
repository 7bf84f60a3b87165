"""What the mouse does in the composed view. A drag stays with whatever it started on."""

import math
import shlex
import time
from collections.abc import Callable
from functools import partial

from muxd.input import mouse
from muxd.input.actions import Action, ModeUsed, MoveDivider, MoveFocus, Run, Send, SlicedJob, typed
from muxd.input.copier import Copier
from muxd.input.copying.mode import CopyMode
from muxd.input.dialogs import Interaction, PaneMode
from muxd.input.float_mouse import FloatMouse
from muxd.input.hits import Hit, dividers_meeting, hit_at, variables_for
from muxd.input.menu import context_menu
from muxd.input.mouse import ALT, BUTTONS, LEFT, WHEEL_DOWN, WHEEL_ROWS, WHEEL_UP, Mouse
from muxd.input.mouse_keys import name_of
from muxd.input.tables import Tables
from muxd.model.layout import Divider, Rect
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.settings import Binding
from muxd.view.scene import Map, Scene

# As in tmux: a press this soon after another makes a double click, and a selection that is dragged
# to a pane's edge scrolls by a row this often.
_CLICK_SECONDS = 0.3
_SCROLL_SECONDS = 0.05


class Pointer:
    """One client's mouse: what it is dragging, and how many clicks it has made on the spot.

    At the monotonic time `due`, `time_passed` has more to do.
    """

    def __init__(self, tables: Tables, client: Client, scene: Scene, copier: Copier) -> None:
        self._tables = tables
        self._client = client
        self._scene = scene
        self._copier = copier
        self._floats = FloatMouse(tables, client)
        # What the button went down on, and whether the mouse has moved since.
        self._grabbed: Hit | None = None
        self._meeting: list[Divider] = []
        self._dragged = False
        self._press = self._last = Mouse(-1, 0, 0, False)
        self._pressed_at = 0.0
        self._slider_row = 0
        self.due = math.inf

    def take(self, event: Mouse, places: Map) -> list[Action]:
        """A binding comes first. Without one, or if its condition fails, the usual happens."""
        if (actions := self._floats.take(event, places)) is not None:
            return actions
        is_dragging = self._grabbed and (event.moved or event.released)
        sidebar = self._scene.sidebar
        if (
            isinstance(sidebar, Interaction)
            and places.sidebar.holds(event.x, event.y)
            and not is_dragging
        ):
            sidebar.point(event)
            actions, sidebar.actions = sidebar.actions, []
            return actions
        grabbed = self._grabbed if event.moved or event.released else None
        hit = grabbed or hit_at(event.x, event.y, places)
        is_wheel_in_drag = self._grabbed and event.button in (WHEEL_UP, WHEEL_DOWN)
        if event.is_press and not is_wheel_in_drag:
            event = self._counted(event)
            self._grabbed = hit
            self._meeting = dividers_meeting(event.x, event.y, hit, places)
            self._dragged = False
            self._scene.drag = ""
            bars = (bar for pane, bar in places.scrollbars.items() if pane.id == hit.pane)
            self._slider_row = next((event.y - bar.slider.start for bar in bars), 0)
        if not event.released or self._dragged:
            self.due = math.inf
        self._last = event
        self._dragged |= event.moved and grabbed is not None
        usual = partial(self._usual, event, hit, places, bool(grabbed))
        if event.moved and grabbed and self._scene.drag:
            return usual()
        if event.released:
            self._grabbed = None
            self._scene.drag = ""
        return self._bound(event, hit, places, self._gestures(event, hit, places), usual)

    def time_passed(self, places: Map) -> list[Action]:
        self.due = math.inf
        if self._scene.drag:
            return self._usual(self._last, self._grabbed, places, True) if self._grabbed else []
        press = self._press
        return self._bound(press, hit_at(press.x, press.y, places), places, ["DoubleClick"], list)

    def _counted(self, event: Mouse) -> Mouse:
        now = time.monotonic()
        again = event[:3] == self._press[:3] and now - self._pressed_at < _CLICK_SECONDS
        self._press = event._replace(clicks=self._press.clicks % 3 + 1 if again else 1)
        self._pressed_at = now
        return self._press

    def _gestures(self, event: Mouse, hit: Hit, places: Map) -> list[str]:
        """What a press may count as. A double click waits, if a third would have a binding."""
        if not event.is_press or event.clicks == 1:
            return [""]
        if event.clicks == 2 and self._binding(event, hit, places, "TripleClick"):
            self.due = self._pressed_at + _CLICK_SECONDS
            return [""]
        return ["", *["DoubleClick"] * (event.clicks == 2), *["MouseDown"] * self._has_own_uses]

    @property
    def _has_own_uses(self) -> bool:
        """In tmux, the mouse does nothing but through its bindings, which not everyone may run."""
        return not (self._tables.option("tmux") and self._client.may_type)

    def _binding(self, event: Mouse, hit: Hit, places: Map, gesture: str) -> Binding | None:
        pane, tables = self._pane_of(hit, places), self._tables
        if tables.option("tmux") and not self._client.may_type:
            return None
        key = name_of(event, hit.place, self._dragged, gesture)
        binding = tables.in_copy_mode(key) if pane and hit.pane and self._copier.on(pane) else None
        return (
            binding
            if binding or (binding is not None and event.released)
            else tables.without_prefix(key)
        )

    def _bound(
        self,
        event: Mouse,
        hit: Hit,
        places: Map,
        gestures: list[str],
        usual: Callable[[], list[Action]],
    ) -> list[Action]:
        pane = self._pane_of(hit, places)
        for gesture in gestures if self._tables.option("mouse") else ():
            if (binding := self._binding(event, hit, places, gesture)) is None:
                continue
            if not binding:
                return []  # so the selection stays, and is not copied
            mode = self._copier.on(pane) if pane else None
            separators = self._tables.option("word_separators")
            variables = variables_for(event, hit, places, pane, mode, separators)
            if event.button not in (WHEEL_UP, WHEEL_DOWN) and not event.released:
                variables["mouse_moves_cursor"] = "1"
            return [Run(binding, pane.id if pane else "", variables, usual)]
        return usual()

    def _usual(self, event: Mouse, hit: Hit, places: Map, grabbed: bool) -> list[Action]:
        client, pane, drag = self._client, self._pane_of(hit, places), self._scene.drag
        is_ours = self._has_own_uses and self._tables.option("mouse")
        titled = next(
            (each for each, at in places.titles.items() if at.holds(event.x, event.y)), None
        )
        is_right_click = is_ours and event.is_press and event.button == BUTTONS["right"]
        if is_right_click and (menu := self._menu(event, hit, titled or pane)):
            return menu
        if is_ours and event.is_press and hit.range[2:] == ("user", "help"):
            return [typed("palette")]
        if titled and titled is not client.pane and event.is_press and is_ours:
            return [MoveFocus(titled)]
        if hit.divider:
            may_drag = grabbed and (is_ours or drag == "border") and client.may_type
            return self._drag_border(hit.divider, event) if may_drag else []
        actions: list[Action] = []
        if event.is_press and is_ours:
            if pane and pane is not client.pane and pane in client.session:
                actions.append(MoveFocus(pane, hit.range.kind == "window"))
            elif hit.range.kind in ("session", "pane") and hit.range.argument:
                actions.append(typed(shlex.join(["switch", "--", hit.range.argument])))
        if not (pane and hit.pane and (pane in client.window or pane is client.keyboard_pane)):
            return actions
        if hit.place != "Pane":
            return actions + self._scrollbar(pane, hit, places, event) if is_ours or drag else []
        return actions + self._within(pane, places.panes[pane], event, grabbed, is_ours)

    def _menu(self, event: Mouse, hit: Hit, pane: Pane | None) -> list[Action]:
        """For the right button. A program that has asked for the mouse gets that, without Alt."""
        client = self._client
        what = (
            "window"
            if hit.range.kind == "window"
            else "session"
            if "Status" in hit.place
            else "pane"
        )
        pane = client.pane if what == "session" else pane
        if pane is None or client.popup or not client.may_type:
            return []
        is_covered = pane in self._scene.covers
        wants_it = hit.place == "Pane" and pane.screen.modes.mouse.tracking and not is_covered
        if wants_it and not event.code & ALT:
            return []
        focus: list[Action] = [MoveFocus(pane)] if what == "pane" else []
        return [*focus, context_menu(what, pane.id, event)]

    def _pane_of(self, hit: Hit, places: Map) -> Pane | None:
        """The pane that was hit, or the current one of the window or session whose entry was."""
        client, (kind, argument) = self._client, hit.range[2:]
        if kind == "window":
            windows = (w for w in client.session.windows if str(w.index) == argument)
            return next(map(client.focus_in, windows), None)
        if kind in ("session", "pane") and not self._has_own_uses:
            return self._tables.pane_named(argument)
        return next((pane for pane in places.panes if pane.id == hit.pane), None)

    def _within(
        self, pane: Pane, rect: Rect, event: Mouse, grabbed: bool, is_ours: bool
    ) -> list[Action]:
        """The event goes to a mode, or a program that asked for the mouse, or else to copy mode."""
        local = event._replace(x=event.x - rect.x, y=event.y - rect.y)
        cover, asked = self._scene.covers.get(pane), pane.screen.modes.mouse
        if isinstance(cover, PaneMode):
            cover.point(local)
            if cover.done:  # or the pane beneath would get the double click that closed it
                self.due = math.inf
            return [ModeUsed(pane)]
        if self._scene.drag == "selection":
            return self._select(pane, local, rect)
        if asked.tracking and not cover and self._client.may_type:
            x, y = min(max(local.x, 0), rect.cols - 1), min(max(local.y, 0), rect.rows - 1)
            return [Send(pane, mouse.encode(local._replace(x=x, y=y), asked))]
        if not is_ours:
            return []
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            return self._wheel(pane, up=event.button == WHEEL_UP)
        if (event.released and grabbed) or (event.button == LEFT and (event.is_press or grabbed)):
            return self._select(pane, local, rect)
        return []

    def _drag_border(self, grabbed: Divider, event: Mouse) -> list[Action]:
        """At a junction, the border that ends there moves too."""
        moves: list[Action] = []
        for held in (grabbed, *self._meeting):
            axis = 0 if held.across else 1
            wanted = held.rect[axis] + event[1 + axis] - self._press[1 + axis]
            for divider in self._client.window.dividers:
                if divider[:3] == held[:3] and (cells := wanted - divider.rect[axis]):
                    moves.append(MoveDivider(divider, cells))
        return moves

    def _scrollbar(self, pane: Pane, hit: Hit, places: Map, event: Mouse) -> list[Action]:
        """A click beside the slider turns a page, and a drag takes the view with the slider."""
        if (bar := places.scrollbars.get(pane)) is None:
            return []
        rows = bar.rect.rows
        top = min(max(event.y - self._slider_row - bar.rect.y, 0), rows - len(bar.slider))

        def slide(mode: CopyMode) -> None:
            view = mode.browser.view
            view.page(top * (view.history + rows) // rows - view.top)

        if hit.place == "ScrollbarSlider":
            return [SlicedJob(self._copier.use(pane, slide))] if event.moved else []
        action = "page-up" if hit.place == "ScrollbarUp" else "page-down"
        return (
            [SlicedJob(self._copier.use(pane, lambda mode: mode.do(action)))]
            if event.is_press
            else []
        )

    def _wheel(self, pane: Pane, up: bool) -> list[Action]:
        was_open = self._copier.on(pane) is not None

        def scroll(mode: CopyMode) -> Steps[None]:
            mode.ends_at_bottom |= not was_open
            mode.is_only_scrolled |= not was_open
            mode.repeat_next(WHEEL_ROWS)
            yield from mode.do("scroll-up" if up else "scroll-down")
            mode.done &= mode.browser.selection is None

        if not was_open:
            if pane.screen.alternate:  # no history there, but a pager understands arrows
                return [Send(pane, pane.screen.modes.arrow(up) * WHEEL_ROWS)]
            if not up:
                return []
        return [SlicedJob(self._copier.use(pane, scroll))]

    def _select(self, pane: Pane, event: Mouse, rect: Rect) -> list[Action]:
        was_open = self._copier.on(pane) is not None
        press, is_own = self._press, self._has_own_uses

        def act(mode: CopyMode) -> Steps[None]:
            if event.released:
                yield from mode.release()
                return
            x, y = press.x - rect.x, press.y - rect.y
            if event.moved and not (is_own or mode.is_pressed):
                yield from mode.grab_selection(x, y)
            if not (event.moved and mode.is_pressed):
                yield from mode.point(x, y, press.clicks if is_own else 1)
            if event.moved:
                mode.drag(event.x, event.y, is_own or not mode.browser.is_emacs)

        if event.moved:
            self._scene.drag = "selection"
            is_at_edge = event.y not in range(1, rect.rows - 1) and event.y != press.y - rect.y
            self.due = time.monotonic() + _SCROLL_SECONDS if is_at_edge else math.inf
        opens = event.moved or (press.clicks > 1 and not event.released)
        return [SlicedJob(self._copier.use(pane, act))] if was_open or opens else []

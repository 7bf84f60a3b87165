"""Decides who gets each of a client's events: a binding, a dialog, copy mode or the program."""

import math
import re
import time
from functools import partial

from muxd.input import mouse
from muxd.input.actions import (
    Action,
    Dropped,
    FocusReported,
    ModeUsed,
    MoveFocus,
    Run,
    Send,
    SlicedJob,
    typed,
)
from muxd.input.copier import Copier
from muxd.input.copying.mode import CopyMode
from muxd.input.dialogs import Dialog, Interaction, PaneMode
from muxd.input.pastes import Pastes
from muxd.input.pointer import Pointer
from muxd.input.releases import Releases
from muxd.input.tables import Tables
from muxd.input.translating import as_named, as_sent_to
from muxd.model.floating import Modality
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.settings import Binding
from muxd.view.scene import Map, Scene
from muxproto.ui import keys, prefix
from muxproto.ui.keys import Event
from muxproto.ui.line_editor import CANCEL

_CLOSING_KEYS = (*CANCEL, "Enter", "q")
_TYPED = (keys.KEY, keys.TEXT, keys.PASTE)
# Commands that take the user somewhere without regard to the pane that they were in.
_FRESH_START = re.compile(
    r"(?:window|new|new-window|new-session|focus :\d+|select-window -t :=\d+)(?: |$)"
)


class Router:
    """Turns one client's keys and clicks into actions. It changes only that client's scene."""

    def __init__(self, tables: Tables, client: Client, scene: Scene, copier: Copier) -> None:
        self._tables = tables
        self._client = client
        self._scene = scene
        self._copier = copier
        self._pointer = Pointer(tables, client, scene, copier)
        self.pastes = Pastes()
        self._releases = Releases()
        self._last_key_at = 0.0

    @property
    def wants_each_key(self) -> bool:
        pane = self._client.keyboard_pane
        if self._scene.hides(pane) or self._tables.awaits_key or self._awaits_closing:
            return True
        return not pane.screen.is_lent and pane.screen.modes.reports_releases

    @property
    def _awaits_closing(self) -> bool:
        popup = self._client.popup
        if popup is None:
            return self._tables.closes_at_a_key(self._client.pane)
        return popup.pane.has_ended or _closes_by_key(popup.modality)

    @property
    def prefix_is_plain(self) -> bool:
        """Whether the prefix is an ordinary key just now, as in tmux's dialogs and popups."""
        overlay, popup = self._scene.overlay, self._client.popup
        if isinstance(overlay, Dialog) and overlay.is_modal and not overlay.ends_at_prefix:
            return bool(self._tables.option("tmux"))
        return popup is not None and popup.modality.prefix_is_plain

    @property
    def due(self) -> float:
        """The monotonic time at which `time_passed` has something to do."""
        dialog = self._scene.overlay
        until = dialog.until if isinstance(dialog, Dialog) else math.inf
        return min(until, self._pointer.due, self._tables.repeat_until, self._hints_due)

    @property
    def _hints_due(self) -> float:
        scene, option = self._scene, self._tables.option
        if scene.hints or not scene.awaited_table or not option("hints"):
            return math.inf
        return self._last_key_at + int(option("hint_delay")) / 1000

    def time_passed(self) -> list[Action]:
        now, scene = time.monotonic(), self._scene
        if isinstance(scene.overlay, Dialog) and now >= scene.overlay.until:
            scene.show(None)
        if now >= self._tables.repeat_until:
            self._tables.end_repeat()
        if now >= self._hints_due:
            from muxd.input.key_hints import KeyHints  # most servers never need it

            table = scene.awaited_table
            scene.hints = KeyHints(self._tables.title_of(table), self._tables.table(table))
        return self._pointer.time_passed(scene.map or Map()) if now >= self._pointer.due else []

    @property
    def passes_text_to(self) -> Pane | None:
        pane = self._client.keyboard_pane
        return None if self.wants_each_key or len(self._receivers(pane)) > 1 else pane

    def take(self, role: int, event: Event) -> list[Action]:
        """`role` says whether the event is the prefix, the key after it, or neither."""
        scene, pane = self._scene, self._client.keyboard_pane
        if event.kind == keys.REPLY or event.whole == keys.NO_KEY:
            return []
        if event.kind == keys.AFTERMATH:
            return self._releases.take(event, [] if scene.hides(pane) else self._receivers(pane))
        self._releases.pressed(event, [])
        if event.kind == keys.MOUSE and (scene.is_composed or pane.screen.modes.mouse.cell):
            return self._mouse(event)
        if event.kind == keys.MOUSE and not pane.screen.modes.mouse.tracking:
            return []  # it was meant for a dialog, and the view has become direct since
        if event.kind == keys.FOCUS:
            wanted = not scene.is_composed or pane.screen.modes.reports_focus
            actions: list[Action] = [FocusReported(event.whole.endswith(b"I"))]
            if wanted and self._tables.option("focus_events"):
                actions.append(Send(pane, event.raw))
            return actions
        if event.kind == keys.KEY:
            if scene.message and scene.message.stays:
                return []
            scene.notify()
            scene.hints = None
            self._last_key_at = time.monotonic()
            if role == prefix.PREFIX:
                if isinstance(counting := scene.overlay, Dialog) and counting.ends_at_prefix:
                    counting.press(event.key)
                    return self._outcome(counting)
                if scene.overlay and not scene.overlay.is_modal:
                    scene.show(None)
                return []
            if (binding := self._tables.chosen(event, role == prefix.BOUND)) is not None:
                return [Run(binding)] if binding and not binding.is_only("suspend") else []
        if not isinstance(dialog := scene.overlay, Dialog):
            return self._in_pane(event)
        _give(event, dialog)
        return self._outcome(dialog) + (self._in_pane(event) if dialog.leaves_key else [])

    def _in_pane(self, event: Event) -> list[Action]:
        mode = self._copier.on(self._client.keyboard_pane)
        if mode and mode.gives_way_to("Space" if event.kind == keys.PASTE else event.key):
            self._scene.covers.close(self._client.keyboard_pane)
            mode = None
        binding = None
        if mode and not mode.wants_text:
            binding = self._tables.in_copy_mode(*self._tables.names_of(event))
        if binding is None and not (mode and self._has_own_use(mode, event.key)):
            binding = self._in_root(event)
        if binding is None:
            return self._unbound(event)
        return [Run(binding, otherwise=partial(self._unbound, event))] if binding else []

    def _in_root(self, event: Event) -> Binding | None:
        return self._tables.without_prefix(*self._tables.names_of(event, is_strict=True))

    def _has_own_use(self, mode: CopyMode, key: str) -> bool:
        return mode.wants_text or (mode.has_key(key) and not self._tables.option("tmux"))

    def take_late(self, role: int, event: Event, seen: Pane | None) -> list[Action]:
        """For an event typed before the user saw the focus leave `seen`, which is None if gone."""
        if event.kind == keys.AFTERMATH:
            return self._releases.take(event, [])
        if event.kind not in _TYPED or event.whole == keys.NO_KEY:
            return []
        self._releases.pressed(event, [])
        if role == prefix.PREFIX:
            return []
        binding = self._tables.chosen(event, role == prefix.BOUND) if event.key else None
        otherwise = partial(self._to_programs, event, seen) if seen and binding is None else None
        if binding is None and (binding := self._in_root(event)) is None:
            return otherwise() if otherwise else [Dropped(len(event.raw))]
        if not binding or binding.is_only("suspend"):
            return []
        if not (self._scene.overlay or self._client.popup):
            if seen and seen in self._client.session and not self._scene.hides(seen):
                return [MoveFocus(seen), Run(binding, otherwise=otherwise)]
            if not binding.otherwise and all(map(_FRESH_START.match, binding.commands)):
                return [Run(binding)]
        return [Dropped(len(event.raw))]

    def _unbound(self, event: Event) -> list[Action]:
        pane = self._client.keyboard_pane
        if isinstance(cover := self._scene.covers.get(pane), PaneMode):
            _give(event, cover)
            return [ModeUsed(pane)]
        if (mode := self._copier.on(pane)) is None:
            if self._awaits_closing and not self._client.popup:
                closes = event.key in _CLOSING_KEYS or (event.key and self._tables.option("tmux"))
                return [typed(f"kill {pane.id}")] if closes else []
            if self._awaits_closing and self._closes_popup(event):
                return [typed("popup --close")]
            return [] if self._client.popup and pane.has_ended else self._to_programs(event, pane)
        if event.kind == keys.PASTE:
            mode.insert(keys.pasted_line(event))
        if not event.key or (self._tables.option("tmux") and not mode.wants_text):
            return []
        return [SlicedJob(self._copier.use(pane, lambda mode: mode.press(event.key)))]

    def _closes_popup(self, event: Event) -> bool:
        assert self._client.popup
        pane, _, modality = self._client.popup
        if pane.has_ended and (modality.closes_on_any_key or not modality.prefix_is_plain):
            return event.key in _CLOSING_KEYS or (modality.closes_on_any_key and bool(event.key))
        return event.key in ("Escape", "C-c")

    def _to_programs(self, event: Event, pane: Pane) -> list[Action]:
        receivers = self._receivers(pane)
        if event.kind == keys.PASTE:
            return self.pastes.part(event, receivers, not self._scene.is_composed)
        if not self._releases.began_in(event, pane):
            return self._releases.take(event, [])
        self._releases.pressed(event, receivers)
        if self._client.takes_rows:
            return [Send(each, as_named(each, event)) for each in receivers]
        was_asked = self._tables.needs_extended_keys
        return [Send(each, as_sent_to(each, event, pane, was_asked)) for each in receivers]

    def _receivers(self, pane: Pane) -> list[Pane]:
        """The pane, and then those that get a copy of what is typed in it."""
        client = self._client
        window = client.window if pane in client.window else client.session.window_of(pane)
        return self._tables.receivers(pane, window, self._scene.covers) if window else [pane]

    def _mouse(self, event: Event) -> list[Action]:
        report, scene, pane = mouse.decode(event.whole), self._scene, self._client.keyboard_pane
        if report is None:
            return []
        if scene.map is None:
            return [Send(pane, mouse.encode(report, pane.screen.modes.mouse))]
        if report.is_press and scene.message and not scene.message.stays:
            scene.notify()
        if not isinstance(dialog := scene.overlay, Dialog):
            return self._pointer.take(report, scene.map)
        dialog.point(report)
        actions = self._outcome(dialog)
        return actions + self._pointer.take(report, scene.map) if dialog.leaves_key else actions

    def _outcome(self, dialog: Dialog) -> list[Action]:
        """A list's own dialog may have acted on the list."""
        if dialog.done and self._scene.overlay is dialog:
            self._scene.show(None)
        actions, dialog.actions = dialog.actions, []
        covers = self._scene.covers
        modes = (pane for pane in covers if isinstance(covers[pane], PaneMode))
        return actions + [ModeUsed(pane) for pane in modes if pane in self._client.window]


def _give(event: Event, taker: Interaction) -> None:
    if event.kind == keys.PASTE:
        taker.insert(keys.pasted_line(event))
    elif event.key:
        taker.press(event.key)


def _closes_by_key(modality: Modality) -> bool:
    """In tmux, Escape closes a popup that would stay, even while its program runs."""
    return modality.prefix_is_plain and modality.stays

"""Decides who gets each of a client's events: a binding, a dialog, copy mode or the program."""

import re
from contextlib import suppress
from functools import partial

from muxd.input import mouse
from muxd.input.actions import Action, Dropped, MoveFocus, Run, Send, SlicedJob, typed
from muxd.input.copier import Copier
from muxd.input.dialogs import Dialog
from muxd.input.pastes import Pastes
from muxd.input.pointer import Pointer
from muxd.input.releases import Releases
from muxd.input.tables import Tables
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.view.scene import Scene
from muxproto.ui import keys, prefix
from muxproto.ui.keys import Event
from muxproto.ui.line_editor import CANCEL
from muxproto.wire.errors import UsageError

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
        self._pointer = Pointer(tables, client, copier)
        self.pastes = Pastes()
        self._releases = Releases()

    @property
    def wants_each_key(self) -> bool:
        pane = self._client.keyboard_pane
        if self._scene.hides(pane) or self._tables.awaits_key or self._awaits_closing:
            return True
        return not pane.screen.is_lent and pane.screen.modes.reports_releases

    @property
    def _awaits_closing(self) -> bool:
        return self._client.popup is not None and self._client.popup.pane.has_ended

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
        if event.kind == keys.FOCUS:
            wanted = not scene.is_composed or pane.screen.modes.reports_focus
            return [Send(pane, event.raw)] if wanted and self._tables.option("focus_events") else []
        if event.kind == keys.KEY:
            picking = scene.numbers and event.key.isdigit()
            scene.notify()
            if role == prefix.PREFIX:
                return []
            if (binding := self._tables.chosen(event.key, role == prefix.BOUND)) is not None:
                return [Run(binding)] if binding and not binding.is_only("suspend") else []
            if picking:
                return [typed(f"focus :.{event.key}")]
        if isinstance(dialog := scene.overlay, Dialog):
            if event.kind == keys.PASTE:
                dialog.insert(keys.pasted_line(event))
            elif event.key:
                dialog.press(event.key)
            return self._outcome(dialog)
        mode = self._copier.on(pane)
        binding = None
        if mode and not mode.wants_text:
            binding = self._tables.in_copy_mode(event.key)
        if binding is None and not (mode and (mode.wants_text or mode.has_key(event.key))):
            binding = self._tables.without_prefix(event.key)
        if binding is None:
            return self._unbound(event)
        return [Run(binding, otherwise=partial(self._unbound, event))] if binding else []

    def take_late(self, role: int, event: Event, seen: Pane | None) -> list[Action]:
        """For an event typed before the user saw the focus leave `seen`, which is None if gone."""
        if event.kind == keys.AFTERMATH:
            return self._releases.take(event, [])
        if event.kind not in _TYPED or event.whole == keys.NO_KEY:
            return []
        self._releases.pressed(event, [])
        if role == prefix.PREFIX:
            return []
        binding = self._tables.chosen(event.key, role == prefix.BOUND) if event.key else None
        otherwise = partial(self._to_programs, event, seen) if seen and binding is None else None
        if binding is None and (binding := self._tables.without_prefix(event.key)) is None:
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
        if (mode := self._copier.on(pane)) is None:
            if self._awaits_closing:
                return [typed("popup --close")] if event.key in _CLOSING_KEYS else []
            return self._to_programs(event, pane)
        if event.kind == keys.PASTE:
            mode.insert(keys.pasted_line(event))
        if not event.key:
            return []
        return [SlicedJob(self._copier.use(pane, lambda mode: mode.press(event.key)))]

    def _to_programs(self, event: Event, pane: Pane) -> list[Action]:
        _, *others = receivers = self._receivers(pane)
        if event.kind == keys.PASTE:
            return self.pastes.part(event, receivers)
        if not self._releases.began_in(event, pane):
            return self._releases.take(event, [])
        self._releases.pressed(event, receivers)
        copies = (Send(other, _as_sent_to(other, pane, event)) for other in others)
        return [Send(pane, event.raw), *copies]

    def _receivers(self, pane: Pane) -> list[Pane]:
        """The pane, and then those that get a copy of what is typed in it."""
        client, is_synchronized = self._client, self._tables.is_synchronized
        window = client.window if pane in client.window else client.session.window_of(pane)
        if window is None or not is_synchronized(pane, window):
            return [pane]
        others = (each for each in window.panes if each is not pane)
        return [pane, *(each for each in others if is_synchronized(each, window))]

    def _mouse(self, event: Event) -> list[Action]:
        report, scene, pane = mouse.decode(event.whole), self._scene, self._client.keyboard_pane
        if report is None:
            return []
        if scene.map is None:
            return [Send(pane, mouse.encode(report, pane.screen.modes.mouse))]
        if not isinstance(scene.overlay, Dialog):
            return self._pointer.take(report, scene.map)
        scene.overlay.point(report)
        return self._outcome(scene.overlay)

    def _outcome(self, dialog: Dialog) -> list[Action]:
        if dialog.done:
            self._scene.overlay = None
        run = dialog.run
        dialog.run = None
        return [run] if run else []


def _as_sent_to(pane: Pane, focused: Pane, event: Event) -> bytes:
    """The terminal encoded the event for the focused pane, and this one may have other modes."""
    modes = pane.screen.modes
    if event.kind == keys.TEXT or modes.to_mirror() == focused.screen.modes.to_mirror():
        return event.raw
    with suppress(UsageError):  # a key that has no name cannot be encoded again
        return modes.encode_key(event.key)
    return b""

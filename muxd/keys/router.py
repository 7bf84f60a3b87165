"""Decides who gets each of a client's events: a binding, a dialog, copy mode or the program."""

import time
from collections.abc import Callable

from muxd.config import Config
from muxd.keys import mouse
from muxd.keys.actions import Action, Run, Send, Work
from muxd.keys.copier import Copier
from muxd.keys.dialogs import Dialog
from muxd.keys.pointer import Pointer
from muxd.pane.pane import Pane
from muxd.session.model import Client
from muxd.view.scene import Scene
from muxproto import keys, prefix
from muxproto.bindings import repeats
from muxproto.keys import Event

_REPEAT_SECONDS = 0.5
_WHEEL_KEYS = {mouse.WHEEL_UP: "Up", mouse.WHEEL_DOWN: "Down"}


class Router:
    """Turns one client's keys and clicks into actions. It changes only that client's scene."""

    def __init__(
        self, config: Callable[[], Config], client: Client, scene: Scene, copier: Copier
    ) -> None:
        self._config, self._client, self._scene, self._copier = config, client, scene, copier
        self._pointer = Pointer(config, client, copier)
        self._repeat_until = 0.0

    @property
    def wants_each_key(self) -> bool:
        return self._scene.hides(self._client.pane) or time.monotonic() < self._repeat_until

    @property
    def passes_text_to(self) -> Pane | None:
        return None if self.wants_each_key else self._client.pane

    def take(self, role: int, event: Event) -> list[Action]:
        """`role` says whether the event is the prefix, the key after it, or neither."""
        scene, pane = self._scene, self._client.pane
        if role == prefix.SPENT or event.kind == keys.REPLY:
            return []
        if event.kind == keys.MOUSE and (scene.is_composed or pane.screen.modes.mouse.cell):
            return self._mouse(event)
        if event.kind == keys.FOCUS:
            wanted = not scene.is_composed or pane.screen.modes.reports_focus
            return [Send(pane, event.raw)] if wanted else []
        if event.kind == keys.KEY:
            picking = scene.numbers and event.key.isdigit()
            scene.notify()
            if role == prefix.PREFIX:
                return []
            line = self._config().bindings.get(event.key, "")
            again, self._repeat_until = time.monotonic() < self._repeat_until, 0.0
            if role == prefix.BOUND or (again and repeats(line)):
                if repeats(line):
                    self._repeat_until = time.monotonic() + _REPEAT_SECONDS
                return [Run(line, bound=True)] if line not in ("", "suspend") else []
            if picking:
                return [Run(f"focus :.{event.key}")]
        if isinstance(dialog := scene.overlay, Dialog):
            if event.kind == keys.PASTE:
                dialog.insert(_pasted(event))
            elif event.key:
                dialog.press(event.key)
            return self._outcome(dialog)
        if mode := self._copier.on(pane):
            if event.kind == keys.PASTE:
                mode.insert(_pasted(event))
            if not event.key:
                return []
            return [Work(self._copier.use(pane, lambda mode: mode.press(event.key)))]
        return [Send(pane, event.raw)]

    def _mouse(self, event: Event) -> list[Action]:
        report, scene, pane = mouse.decode(event.whole), self._scene, self._client.pane
        if report is None:
            return []
        if scene.map is None:
            return [Send(pane, mouse.encode(report, pane.screen.modes.mouse))]
        if not isinstance(scene.overlay, Dialog):
            return self._pointer.take(report, scene.map)
        if report.button in _WHEEL_KEYS:
            scene.overlay.press(_WHEEL_KEYS[report.button])
        return self._outcome(scene.overlay)

    def _outcome(self, dialog: Dialog) -> list[Action]:
        if dialog.done:
            self._scene.overlay = None
        return [Run(dialog.line)] if dialog.line.strip() else []


def _pasted(event: Event) -> str:
    text = event.raw.removeprefix(keys.PASTE_START).removesuffix(keys.PASTE_END)
    return " ".join(text.decode(errors="replace").splitlines())

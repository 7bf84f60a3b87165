"""Decides who gets each of a client's events: a binding, a dialog, copy mode or the program."""

import time

from muxd.keys import mouse
from muxd.keys.actions import Action, Run, Send, Work
from muxd.keys.copier import Copier
from muxd.keys.dialogs import Dialog
from muxd.keys.pointer import Pointer
from muxd.pane.pane import Pane
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxd.view.scene import Scene
from muxproto import keys, prefix
from muxproto.bindings import repeats
from muxproto.keys import Event

_REPEAT_SECONDS = 0.5
_WHEEL_KEYS = {mouse.WHEEL_UP: "Up", mouse.WHEEL_DOWN: "Down"}


class Router:
    """`editor` is the client's $VISUAL or $EDITOR, which chooses copy mode's keys as in tmux."""

    def __init__(self, registry: Registry, client: Client, scene: Scene, editor: bytes) -> None:
        self._registry, self._client, self._scene, self._editor = registry, client, scene, editor
        self.copier = Copier(scene, self._copy_keys)
        self._pointer = Pointer(registry, client, self.copier)
        self._repeat_until = 0.0

    @property
    def wants_each_key(self) -> bool:
        return self._scene.hides(self._client.pane) or time.monotonic() < self._repeat_until

    @property
    def passes_text_to(self) -> Pane | None:
        return None if self.wants_each_key else self._client.pane

    def take(self, role: int, event: Event) -> Action:
        scene, pane = self._scene, self._client.pane
        if role == prefix.SPENT or event.kind == keys.REPLY:
            return None
        if event.kind == keys.MOUSE and (scene.map or pane.screen.modes.mouse.cell):
            return self._mouse(event)
        if event.kind == keys.FOCUS:
            return (
                Send(pane, event.raw) if not scene.map or pane.screen.modes.reports_focus else None
            )
        if event.kind == keys.KEY:
            picking = scene.numbers and event.key.isdigit()
            scene.notify()
            if role == prefix.PREFIX:
                return None
            line = self._registry.config.bindings.get(event.key, "")
            again, self._repeat_until = time.monotonic() < self._repeat_until, 0.0
            if role == prefix.BOUND or (again and repeats(line)):
                self._repeat_until = time.monotonic() + _REPEAT_SECONDS * repeats(line)
                return Run(line, bound=True) if line not in ("", "suspend") else None
            if picking:
                return Run(f"focus :.{event.key}")
        if isinstance(dialog := scene.overlay, Dialog):
            if event.kind == keys.PASTE:
                dialog.insert(_pasted(event))
            elif event.key:
                dialog.press(event.key)
            return self._outcome(dialog)
        if mode := self.copier.on(pane):
            if event.kind == keys.PASTE:
                mode.insert(_pasted(event))
            return Work(self.copier.use(pane, lambda m: m.press(event.key))) if event.key else None
        return Send(pane, event.raw)

    def _mouse(self, event: Event) -> Action:
        report, scene = mouse.decode(event.whole), self._scene
        if report is None:
            return None
        if scene.map is None:
            return Send(
                self._client.pane, mouse.encode(report, self._client.pane.screen.modes.mouse)
            )
        if not isinstance(scene.overlay, Dialog):
            return self._pointer.take(report, scene.map)
        if report.button in _WHEEL_KEYS:
            scene.overlay.press(_WHEEL_KEYS[report.button])
        return self._outcome(scene.overlay)

    def _outcome(self, dialog: Dialog) -> Action:
        if dialog.done:
            self._scene.overlay = None
        return Run(dialog.line) if dialog.line.strip() else None

    def _copy_keys(self) -> str:
        chosen = self._registry.config.copy_keys
        by_editor = "vi" if b"vi" in self._editor.rpartition(b"/")[2] else "emacs"
        return by_editor if chosen == "auto" else chosen


def _pasted(event: Event) -> str:
    text = event.raw.removeprefix(keys.PASTE_START).removesuffix(keys.PASTE_END)
    return " ".join(text.decode(errors="replace").splitlines())

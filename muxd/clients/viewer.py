"""What one client has on its screen, for the commands and keys that put something there."""

import math
from base64 import b64encode
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from muxd.input.actions import Run
from muxd.input.chooser import TextViewer
from muxd.input.copier import Copier
from muxd.input.dialogs import Dialog
from muxd.input.tables import Tables
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations.binding_runner import BindingRunner
from muxd.operations.call import Call
from muxd.operations.clipboard import Clipboard
from muxd.settings import Binding
from muxd.view.display import Display
from muxd.view.notifying import form_for, notification_sequence
from muxd.view.scene import Scene
from muxproto.commands.rights import OWN
from muxproto.wire.errors import MuxError
from muxproto.wire.messages import Caller


class ControlClient(Protocol):
    """What a command may ask of a client that is in tmux's control mode."""

    def notify(self, line: str) -> None: ...
    def set_flags(self, flags: list[str]) -> None: ...
    def set_pane_state(self, pane_id: str, state: str) -> None: ...
    def subscribe(self, name: str, about: str = "", format: str | None = None) -> None: ...


class MessageLog:
    """The latest messages that clients were shown, for tmux's `show-messages`."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=1000)


class Viewer:
    """A client's scene, and the `display` that shows it while there is a connection.

    `caller` describes the process at the other end, on whose behalf its keys run commands.
    """

    def __init__(
        self,
        registry: Registry,
        binding_runner: BindingRunner,
        clipboard: Clipboard,
        client: Client,
    ) -> None:
        self._registry = registry
        self._binding_runner = binding_runner
        self._clipboard = clipboard
        self.client = client
        self.control: ControlClient | None = None
        self.scene = Scene()
        self.caller = Caller()
        self.tables = tables = Tables(lambda: registry.config, client, self.scene)
        self.copier = Copier(self.scene, lambda: tables.option("copy_keys"))
        self.display: Display | None = None
        self.prompt_history: list[str] = []
        self.on_change: Callable[[], None] = lambda: None

    async def decided(self, run: Run) -> Run:
        """The commands that the key's condition chooses. If it cannot be tested, there are none."""
        try:
            binding = await self._binding_runner.decided(run.binding, self._call(run))
        except MuxError as error:
            self.tell(str(error))
            binding = Binding()
        return run._replace(binding=binding)

    async def perform(
        self, run: Run, under_way: Callable[[], None], pass_on: Callable[[], None]
    ) -> bool:
        """Run a key's commands, and show what came of them. Returns whether all succeeded."""
        call = replace(
            self._call(run), under_way=under_way, pass_on=pass_on if run.otherwise else None
        )
        try:
            await self._binding_runner.perform(run.binding, call, self.show_output)
        except MuxError as error:
            self.tell(str(error))
            return False
        return True

    def _call(self, run: Run) -> Call:
        registry, caller = self._registry, self.caller
        return Call(registry, caller, client=self.client, at=run.at, variables=run.variables)

    def show_output(self, command: str, lines: list[str]) -> None:
        if len(lines) > 1:
            self.show(TextViewer(command, lines))
        else:
            self.tell(lines[0])

    def refresh(self) -> None:
        """The scene has changed."""
        self.on_change()
        if self.display:
            self.display.refresh()

    def tell(self, message: str, milliseconds: int | None = None) -> None:
        shown_for = self.tables.option("display_time") if milliseconds is None else milliseconds
        self.scene.notify(message, seconds=shown_for / 1000 or math.inf)
        self.refresh()

    def notify(self, title: str, body: str) -> None:
        """Show a desktop notification. Both texts must be printable."""
        form = self.tables.option("notify_with")
        if form == "message":
            self.tell(f"{title} {body}")
        elif self.display and form != "none" and not self.client.suspended:
            form = form_for(self.caller.env) if form == "auto" else form
            self.display.effect(notification_sequence(form, title, body))

    def show(self, dialog: Dialog, opener: Run | None = None) -> None:
        """The `opener` is a command that would show it again."""
        self.scene.overlay = dialog
        dialog.opener = opener
        self.refresh()

    def copy(self, text: bytes, line: str = "") -> None:
        """Put text on the clipboard and in a buffer. `line` stands in for `copy_command`."""
        if OWN in self.client.grant.rights:
            call = Call(self._registry, self.caller, client=self.client)
            self._clipboard.keep(call, text, line, self.tell)
        if self._registry.option("set_clipboard"):
            self.set_clipboard(text)

    def set_clipboard(self, text: bytes) -> None:
        """That of the client's own terminal."""
        if self.display:
            self.display.effect(b"\x1b]52;c;%s\a" % b64encode(text))

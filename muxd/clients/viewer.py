"""What one client has on its screen, for the commands and keys that put something there."""

import math
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

from muxd.clients.histories import MessageLog, PromptHistory
from muxd.clients.sight import Destination
from muxd.formats.drawing import without_styles
from muxd.formats.inert import inert
from muxd.input.actions import Action, Run
from muxd.input.chooser import TextViewer
from muxd.input.copier import Copier
from muxd.input.dialogs import Dialog, PaneMode
from muxd.input.tables import Tables
from muxd.model.events import ClipboardSet, CoverChanged
from muxd.model.objects import Client
from muxd.operations.binding_runner import BindingRunner
from muxd.operations.call import Call
from muxd.operations.clipboard import Clipboard, HowToCopy
from muxd.pane.pane import Pane
from muxd.settings import FORMATS, Binding
from muxd.view.display import Display
from muxd.view.format_context import World
from muxd.view.scene import Covers, Scene, StatusMessage
from muxproto.commands.rights import OWN
from muxproto.ui.line_editor import MAX_LINE
from muxproto.ui.notifying import form_for, notification_sequence
from muxproto.wire.errors import MuxError
from muxproto.wire.messages import Caller

# It covers the status line, or a pane's last row, and takes only a glance.
_CONFIRMATION_SECONDS = 1.5


class ControlClient(Protocol):
    """What a command may ask of a client that is in tmux's control mode."""

    def notify(self, line: str) -> None: ...
    def set_flags(self, flags: list[str]) -> None: ...
    def set_pane_state(self, pane_id: str, state: str) -> None: ...
    def subscribe(self, name: str, about: str = "", format: str | None = None) -> None: ...


class Viewer:
    """A client's scene, and the `display` that shows it while there is a connection.

    `caller` describes the process at the other end, on whose behalf its keys run commands.
    """

    def __init__(
        self,
        world: World,
        messages: MessageLog,
        prompt_history: PromptHistory,
        binding_runner: BindingRunner,
        clipboard: Clipboard,
        client: Client,
    ) -> None:
        self._registry = registry = world.registry
        self._world = world
        self._messages = messages
        self._prompt_history = prompt_history
        self._binding_runner = binding_runner
        self._clipboard = clipboard
        self.client = client
        self.control: ControlClient | None = None
        self._own_covers = Covers(world.cover_changed)
        self.scene = scene = Scene(covers=self._own_covers)
        self.caller = Caller()
        self.tables = Tables(registry, client, scene)
        self.copier = Copier(registry, lambda: scene.covers)
        self.display: Display | None = None
        self.awaits_clipboard = False
        self.on_change: Callable[[], None] = lambda: None

    def choose_covers(self) -> None:
        """In tmux a mode is its pane's, for all to see. That holds only among the owner's clients,
        since a mode can show and change the whole server.

        An owner's client with modes of its own takes over those that a script has left.
        """
        shared, own = self._world.covers, self._own_covers
        self.scene.covers = shared if self._registry.option("tmux") and self._is_owner else own
        if self.scene.covers is shared:
            for pane in list(own):
                own.close(pane, every=True)
        elif self._is_owner and not self.client.is_control:
            for pane in [pane for pane in shared if pane in self.client.session]:
                own[pane] = shared.pop(pane)

    def close(self) -> None:
        """The client has ended."""
        self.scene.show(None)
        for pane in list(self._own_covers):
            self._own_covers.close(pane, every=True)

    def resized_copy_mode(self) -> Pane | None:
        """A pane in view whose copy mode is of another size."""
        copier, window = self.copier, self.client.window
        in_view = (pane for pane in self.scene.covers if pane in window)
        return next(
            (pane for pane in in_view if (mode := copier.on(pane)) and mode.size != pane.size), None
        )

    def destination(self) -> Destination:
        """Where the client's keys go just now."""
        pane, scene = self.client.keyboard_pane, self.scene
        is_covered = bool(scene.overlay and scene.overlay.is_modal) or pane in scene.covers
        return Destination(pane.id, 0 if pane.has_ended else pane.program.pid, is_covered)

    # What a prompt needs

    def option(self, name: str) -> Any:
        return self.tables.option(name)

    def history(self, purpose: str) -> list[str]:
        return self._prompt_history.lines[purpose] if self._is_owner else []

    def remember(self, purpose: str, line: str) -> None:
        if self._is_owner:
            self._prompt_history.add(purpose, line)

    def newest_buffer(self) -> str:
        buffer = self._registry.buffers.newest_unnamed() if self._is_owner else None
        return buffer.data[:MAX_LINE].decode(errors="replace").partition("\n")[0] if buffer else ""

    @property
    def _is_owner(self) -> bool:
        return OWN in self.client.grant.rights

    # Commands, and what they show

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
            self.complain(str(error), in_tmux=run.binding.fills != FORMATS)
            return False
        return True

    def _call(self, run: Run) -> Call:
        registry, caller = self._registry, self.caller
        return Call(registry, caller, client=self.client, at=run.at, variables=run.variables)

    def show_output(self, command: str, lines: list[str], pane: Pane | None = None) -> None:
        """With `tmux` on, the lines cover the `pane`, or else the focused one, as in tmux."""
        if self.option("tmux") and not (self.client.popup or self.control):
            self.copier.show_lines(pane or self.client.pane, lines)
            self.refresh()
        elif len(lines) > 1:
            self.show(TextViewer(command, lines))
        else:
            self.tell(lines[0])

    def refresh(self) -> None:
        """The scene has changed."""
        self.on_change()
        if self.display:
            self.display.refresh()

    def tell(self, message: str, milliseconds: int | None = None) -> None:
        self.show_message(StatusMessage(inert(message)) if message else None, milliseconds)

    def complain(self, problem: str, in_tmux: bool) -> None:
        """tmux starts an error with a capital, and gives it one row."""
        if in_tmux and self.option("tmux"):
            self.show_message(StatusMessage(inert(problem[:1].upper() + problem[1:]), wraps=False))
        else:
            self.tell(problem)

    def show_message(self, message: StatusMessage | None, milliseconds: int | None = None) -> None:
        shown_for = self.option("display_time") if milliseconds is None else milliseconds
        if message:
            self._messages.add(f"{self.client.name} message: {without_styles(message.markup)}")
            message = message._replace(stays=message.stays and shown_for > 0)
        self.scene.notify(message, seconds=shown_for / 1000 or math.inf)
        self.refresh()

    def notify(self, title: str, body: str) -> None:
        """Show a desktop notification. Both texts must be printable."""
        form = self.tables.option("notify_with")
        if form == "message":
            self.tell(f"{title} {body}")
        elif self.display and form != "none" and not self.client.suspended:
            if form == "auto" or self.client.takes_rows:
                form = form_for(self.caller.env)
            self.display.effect(notification_sequence(form, title, body))

    def show(self, dialog: Dialog, opener: Run | None = None) -> None:
        """The `opener` is a command that would show it again."""
        self.scene.show(dialog)
        dialog.opener = opener
        self.refresh()

    def use_mode(self, pane: Pane) -> list[Action]:
        """The actions of a mode that has taken a key or a click. It is closed if it is done."""
        if not isinstance(mode := self.scene.covers.get(pane), PaneMode):
            return []
        actions, mode.actions = mode.actions, []
        if mode.done:
            self.scene.covers.close(pane)
        self._registry.events.announce(CoverChanged(pane))
        return actions

    def copy(self, text: bytes, how: HowToCopy = HowToCopy()) -> None:  # noqa: B008
        """Put text on the clipboard and in a buffer."""
        if self._is_owner:
            call = Call(self._registry, self.caller, client=self.client)
            self._clipboard.keep(call, text, how, self.tell)
        if how.sets_clipboard and self._registry.option("set_clipboard"):
            self.set_clipboard(text)
            self._registry.events.announce(ClipboardSet(self.client.keyboard_pane.id))

    def confirm_copy(self, text: str) -> None:
        """Nothing else on the screen shows that a copy has worked."""
        if self.option("hints") and self._is_owner and not self.scene.message:
            lines = len(text.splitlines())
            what = (
                f"{lines} lines" if lines > 1 else f"{len(text)} character{'s' * (len(text) != 1)}"
            )
            keys = self._registry.config.keys_for("paste", self.client.session.options)
            note = f"copied {what}" + f"; {keys} pastes" * bool(keys)
            self.scene.notify(StatusMessage(inert(note)), _CONFIRMATION_SECONDS)
            self.refresh()

    def take_clipboard(self, encoded: bytes) -> None:
        """What the client's terminal has said is on its clipboard."""
        if self.awaits_clipboard and self._is_owner:
            self._clipboard.keep_encoded(encoded)
        self.awaits_clipboard = False

    def set_clipboard(self, text: bytes) -> None:
        """That of the client's own terminal."""
        if self.display:
            self.display.effect(b"\x1b]52;c;%s\a" % b64encode(text))

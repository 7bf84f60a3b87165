"""Commands that open something on a client's screen."""

import shlex

from muxd.keys.dialogs import Choice, Chooser, CommandPrompt, Confirmation, Question
from muxd.keys.line_editor import LineEditor
from muxd.server.call import Call
from muxd.server.clients.attachments import Attachments
from muxd.server.clients.viewer import Viewer
from muxd.server.dispatch import handles
from muxd.session.model import Session, Window
from muxd.view.steps import gently
from muxproto.bindings import DESCRIPTIONS


class ShowingCommands:
    """The handlers that open copy mode, a list or a prompt, or redraw a client's screen."""

    def __init__(self, attachments: Attachments) -> None:
        self._attachments = attachments

    def _viewer(self, call: Call, session: Session | None = None) -> Viewer:
        return self._attachments.of(call.attached_client(session)).viewer

    @handles("copy-mode")
    async def copy_mode(self, call: Call, target: str | None, page_up: bool) -> None:
        found = call.target(target)
        viewer = self._viewer(call, found.session)
        key = "PageUp" if page_up else ""
        await gently(viewer.copier.use(found.pane, lambda mode: mode.press(key)))
        viewer.refresh()

    @handles("choose")
    async def choose(self, call: Call, what: str) -> None:
        viewer, sessions = self._viewer(call), call.registry.running()
        if what == "sessions":
            choices = list(map(_session_choice, sessions))
            selected = sessions.index(viewer.client.session)
        else:
            windows = [window for session in sessions for window in session.windows]
            choices = list(map(_window_choice, windows))
            selected = windows.index(viewer.client.window)
        viewer.show(Chooser(call.registry.config.colors, what, choices, selected))

    @handles("prompt")
    async def prompt(self, call: Call, initial: str | None, words: list[str] | None) -> None:
        viewer, registry = self._viewer(call), call.registry
        colors = registry.config.colors
        if words:
            viewer.show(Question(colors, LineEditor(initial or ""), words))
        else:
            editor = LineEditor(initial or "", viewer.prompt_history)
            viewer.show(
                CommandPrompt(colors, editor, lambda: [*registry.sessions, *registry.panes])
            )

    @handles("confirm")
    async def confirm(self, call: Call, words: list[str]) -> None:
        self._viewer(call).show(Confirmation(call.registry.config.colors, words))

    @handles("numbers")
    async def numbers(self, call: Call) -> None:
        viewer = self._viewer(call)
        viewer.scene.notify(numbers=True)
        viewer.refresh()

    @handles("bindings")
    async def bindings(self, call: Call) -> None:
        config = call.registry.config
        rows = {config.prefix: "send the prefix to the program"} | config.bindings
        listed = "".join(
            f"{config.prefix} {key:<8} {DESCRIPTIONS.get(line, line)}\n"
            for key, line in rows.items()
        )
        await call.emit(listed.encode())

    @handles("redraw")
    async def redraw(self, call: Call) -> None:
        if display := self._viewer(call).display:
            display.redraw()


def _session_choice(session: Session) -> Choice:
    windows = " ".join(f"{window.index}:{window.label}" for window in session.windows)
    attached = "  (attached)" if session.clients else ""
    return Choice(
        f"{session.name:<16} {windows}{attached}", f"switch -- {shlex.quote(session.name)}"
    )


def _window_choice(window: Window) -> Choice:
    target, panes = f"{window.session.name}:{window.index}", len(window.members)
    directory = window.focus.directory.current().decode(errors="replace")
    text = f"{target:<16} {window.label:<12} {panes} pane{'s' if panes > 1 else ' '}  {directory}"
    return Choice(text, f"switch -- {shlex.quote(target)}")

"""Commands that open something on a client's screen."""

import shlex

from muxd.keys.dialogs import Choice, Chooser, CommandPrompt, Confirmation, Question
from muxd.keys.line_editor import LineEditor
from muxd.pane.input import FULL
from muxd.pane.paste import Paste
from muxd.server.call import Call, handles
from muxd.session.model import Session, Window
from muxd.view.steps import gently
from muxproto.bindings import DESCRIPTIONS
from muxproto.errors import LimitExceeded, NotFound


@handles("copy-mode")
async def copy_mode(call: Call, target: str | None, page_up: bool) -> None:
    found = call.target(target)
    viewer = call.viewer(found.session)
    await gently(viewer.router.copier.use(found.pane, lambda m: m.press("PageUp" * page_up)))
    viewer.refresh()


@handles("paste")
async def paste(call: Call, target: str | None) -> None:
    pane = call.running_pane(target)
    if not call.registry.paste_buffer:
        raise NotFound("nothing has been copied yet: the prefix and [ open copy mode")
    if pane.input.is_full:
        raise LimitExceeded(f"{pane.id} has {FULL}: paste again once its program has read some")
    # A terminal sends each line's end as the Enter key.
    pane.input.put(Paste(call.registry.paste_buffer.replace(b"\n", b"\r"), pane.screen.modes).data)


@handles("buffer")
async def print_buffer(call: Call) -> None:
    text = call.registry.paste_buffer
    for at in range(0, len(text), 1 << 20):
        await call.emit(text[at : at + (1 << 20)])


@handles("choose")
async def choose(call: Call, what: str) -> None:
    viewer, sessions = call.viewer(), call.registry.running()
    if what == "sessions":
        choices = list(map(_session_choice, sessions))
        selected = sessions.index(viewer.client.session)
    else:
        windows = [window for session in sessions for window in session.windows]
        choices, selected = list(map(_window_choice, windows)), windows.index(viewer.client.window)
    viewer.show(Chooser(call.registry.config.colors, what, choices, selected))


@handles("prompt")
async def prompt(call: Call, initial: str | None, words: list[str] | None) -> None:
    viewer, registry = call.viewer(), call.registry
    colors = registry.config.colors
    if words:
        viewer.show(Question(colors, LineEditor(initial or ""), words))
    else:
        editor = LineEditor(initial or "", viewer.prompt_history)
        viewer.show(CommandPrompt(colors, editor, lambda: [*registry.sessions, *registry.panes]))


@handles("confirm")
async def confirm(call: Call, words: list[str]) -> None:
    call.viewer().show(Confirmation(call.registry.config.colors, words))


@handles("numbers")
async def numbers(call: Call) -> None:
    viewer = call.viewer()
    viewer.scene.notify(numbers=True)
    viewer.refresh()


@handles("bindings")
async def bindings(call: Call) -> None:
    config = call.registry.config
    rows = {config.prefix: "send the prefix to the program"} | config.bindings
    listed = "".join(
        f"{config.prefix} {key:<8} {DESCRIPTIONS.get(line, line)}\n" for key, line in rows.items()
    )
    await call.emit(listed.encode())


@handles("redraw")
async def redraw(call: Call) -> None:
    call.viewer().display.redraw()


def _session_choice(session: Session) -> Choice:
    windows = " ".join(f"{window.index}:{window.label}" for window in session.windows)
    attached = "  (attached)" * bool(session.clients)
    return Choice(
        f"{session.name:<16} {windows}{attached}", f"switch -- {shlex.quote(session.name)}"
    )


def _window_choice(window: Window) -> Choice:
    target, panes = f"{window.session.name}:{window.index}", len(window.members)
    directory = window.focus.directory.current().decode(errors="replace")
    text = f"{target:<16} {window.label:<12} {panes} pane{'s' * (panes > 1):1}  {directory}"
    return Choice(text, f"switch -- {shlex.quote(target)}")

"""Commands that open a list to choose from, or the clock."""

import time
from collections.abc import Callable, Sequence

from muxd.features.workspaces.saves import Saves
from muxd.formats.evaluator import is_true
from muxd.formats.inert import inert
from muxd.formats.modifiers import matches
from muxd.frontends.choices import Tree, buffer_choices, id_at_depth
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.script import answered
from muxd.input.actions import Run
from muxd.input.chooser import Chooser
from muxd.input.dialogs import Dialog
from muxd.model.layout import floating
from muxd.model.objects import Client, Size
from muxd.model.targets import Target
from muxd.screen.line import line_of
from muxd.settings import TMUX, Binding
from muxd.view.borders import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.commands.option import PANE
from muxproto.ui.entries import DEPTHS
from muxproto.ui.listing import Choice, Listing

# The flags that only change how a list looks.
_LOOKS = "FGKNOZry"


def _open(cmd: Invocation, copy_modes: CopyModes, target: Target, dialog: Dialog) -> None:
    """The dialog goes to whichever client would get the pane's copy mode."""
    copying = Copying(cmd, target, copy_modes)
    copying.scene.overlay = dialog
    dialog.opener = cmd.again
    if copying.viewer:
        copying.viewer.refresh()


def _with_template(cmd: Invocation, choice: Choice, answer: str, otherwise: str = "") -> Choice:
    line = answered(template, [inert(answer)]) if (template := cmd.word(0) or otherwise) else ""
    return choice._replace(extra=Run(Binding((line,), TMUX))) if line else choice


def _tree(
    cmd: Invocation, saves: Saves, wanted: Callable[[Target], bool] | None
) -> Callable[[], Sequence[Choice]]:
    """A filter or a template is applied once, to the sessions as they are now."""
    has_template = cmd.name == "choose-tree" and cmd.words

    def kept(choice: Choice) -> list[Choice]:
        children = [each for child in choice.children for each in kept(child)]
        target = cmd.find(choice.id, PANE)
        if children or (not choice.children and (wanted is None or wanted(target))):
            choice = choice._replace(children=children)
            return [_with_template(cmd, choice, choice.id) if has_template else choice]
        return []

    if wanted is None and not has_template:
        return Tree(cmd.registry, saves.dormant, cmd.name_of)
    choices = [each for session in Tree(cmd.registry, {}, cmd.name_of)() for each in kept(session)]
    return lambda: choices


@command("choose-tree", ignoring=_LOOKS)
async def choose_tree(cmd: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    target = cmd.target()
    test = cmd.code("f")
    depth = 0 if cmd.has("s") else 1 if cmd.has("w") else 2
    wanted = None if test is None else lambda each: is_true(cmd.expand(test, each))
    selected = id_at_depth(target.window, target.pane, depth)
    listing = Listing(DEPTHS[depth], _tree(cmd, saves, wanted), selected, depth, tmux_keys=True)
    _open(cmd, copy_modes, target, Chooser(listing))


@command("find-window", ignoring="Z")
async def find_window(cmd: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    target = cmd.target()
    text = cmd.texts()[0]
    pattern, flags = text if cmd.has("r") else f"*{text}*", "".join(filter(cmd.has, "ir"))

    def wanted(each: Target) -> bool:
        screen = each.pane.screen
        texts = {
            "C": screen.text().split("\n"),
            "N": [cmd.name_of(each.window)],
            "T": [screen.title],
        }
        chosen = [letter for letter in texts if cmd.has(letter) or not cmd.has("CNT")]
        return any(matches(pattern, line, flags) for letter in chosen for line in texts[letter])

    listing = Listing(f"with {text}", _tree(cmd, saves, wanted), "", depth=2, tmux_keys=True)
    _open(cmd, copy_modes, target, Chooser(listing))


@command("choose-buffer", without="f", ignoring=_LOOKS)
async def choose_buffer(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    def choices() -> list[Choice]:
        return [_with_template(cmd, each, each.name) for each in buffer_choices(cmd.registry)]

    target = cmd.target()
    if newest := cmd.registry.buffers.newest():
        listing = Listing("buffers", choices, newest.name, tmux_keys=True)
        _open(cmd, copy_modes, target, Chooser(listing))


@command("choose-client", without="f", ignoring=_LOOKS)
async def choose_client(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    def choice(client: Client) -> Choice:
        entry = Choice(client.id, f"{client.name}: session {client.session.name}")
        return _with_template(cmd, entry, client.name, "detach-client -t '%%'")

    def choices() -> list[Choice]:
        return list(map(choice, cmd.registry.clients()))

    target = cmd.target()
    if cmd.registry.clients():
        _open(cmd, copy_modes, target, Chooser(Listing("clients", choices, "", tmux_keys=True)))


class _Clock(Dialog):
    """Shows the time in a box, as of each frame, until any key."""

    def __init__(self, layout: str) -> None:
        super().__init__()
        self._layout = layout

    def press(self, key: str) -> None:
        self.done = True

    def sheet(self, size: Size, look: Look) -> Sheet:
        text = line_of(f" {time.strftime(self._layout)} ")
        rect = floating((len(text.cells) + 2, 3), size, None)
        lines = framed(Picture([text]), len(text.cells), "", look.frame).lines[: rect.rows]
        return Sheet(Picture([each.cut(0, rect.cols) for each in lines]), rect)


@command("clock-mode")
async def clock_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    style = str(value_of(cmd.registry, "clock-mode-style", target.window))
    layout = ("%H:%M" if "24" in style else "%I:%M") + (":%S" if "seconds" in style else "")
    _open(cmd, copy_modes, target, _Clock(layout if "24" in style else f"{layout} %p"))

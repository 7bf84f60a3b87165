"""Commands that open a list to choose from, or the clock."""

from collections.abc import Callable, Sequence

from muxd.features.workspaces.saves import Saves
from muxd.formats.evaluator import is_true
from muxd.formats.inert import inert
from muxd.formats.modifiers import matches
from muxd.frontends.choices import Tree, buffer_choices
from muxd.frontends.tmux.commands.copying import CopyModes
from muxd.frontends.tmux.dialogs import Clock
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.script import answered
from muxd.input.actions import Run
from muxd.input.chooser import Chooser
from muxd.input.dialogs import Dialog
from muxd.model.targets import Target
from muxd.settings import TMUX, Binding
from muxproto.commands.option import PANE
from muxproto.ui.entries import DEPTHS
from muxproto.ui.listing import Choice, Listing

_LOOKS = "FGKNOZry"


def _open(cmd: Invocation, copy_modes: CopyModes, target: Target, dialog: Dialog) -> None:
    """It goes to whichever client would get the pane's copy mode."""
    copying = copy_modes.of(cmd, target)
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
    target, test = cmd.target(), cmd.code("f")
    depth = 0 if cmd.has("s") else 1 if cmd.has("w") else 2
    pane = target.pane.id if len(target.window.members) > 1 else target.window.id
    choices = _tree(
        cmd, saves, None if test is None else lambda each: is_true(cmd.expand(test, each))
    )
    selected = (target.session.id, target.window.id, pane)[depth]
    _open(
        cmd,
        copy_modes,
        target,
        Chooser(Listing(DEPTHS[depth], choices, selected, depth, tmux_keys=True)),
    )


@command("find-window", ignoring="Z")
async def find_window(cmd: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    target, text = cmd.target(), cmd.texts()[0]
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

    _open(
        cmd,
        copy_modes,
        target,
        Chooser(Listing(f"with {text}", _tree(cmd, saves, wanted), "", depth=2, tmux_keys=True)),
    )


@command("choose-buffer", without="f", ignoring=_LOOKS)
async def choose_buffer(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    def choices() -> list[Choice]:
        return [_with_template(cmd, each, each.name) for each in buffer_choices(cmd.registry)]

    target = cmd.target()
    if newest := cmd.registry.buffers.newest():
        _open(
            cmd,
            copy_modes,
            target,
            Chooser(Listing("buffers", choices, newest.name, tmux_keys=True)),
        )


@command("choose-client", without="f", ignoring=_LOOKS)
async def choose_client(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    def choices() -> list[Choice]:
        return [
            _with_template(
                cmd,
                Choice(each.id, f"{each.name}: session {each.session.name}"),
                each.name,
                "detach-client -t '%%'",
            )
            for each in cmd.registry.clients()
        ]

    target = cmd.target()
    if cmd.registry.clients():
        _open(cmd, copy_modes, target, Chooser(Listing("clients", choices, "", tmux_keys=True)))


@command("clock-mode")
async def clock_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    style = str(value_of(cmd.registry, "clock-mode-style", target.window))
    layout = ("%H:%M" if "24" in style else "%I:%M") + (":%S" if "seconds" in style else "")
    _open(cmd, copy_modes, target, Clock(layout if "24" in style else f"{layout} %p"))

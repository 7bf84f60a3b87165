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


def _open(use: Invocation, copy_modes: CopyModes, found: Target, dialog: Dialog) -> None:
    """It goes to whichever client would get the pane's copy mode."""
    copying = copy_modes.of(use, found)
    copying.scene.overlay = dialog
    dialog.opener = use.again
    if copying.viewer:
        copying.viewer.refresh()


def _with_template(use: Invocation, choice: Choice, answer: str, otherwise: str = "") -> Choice:
    line = answered(template, [inert(answer)]) if (template := use.word(0) or otherwise) else ""
    return choice._replace(extra=Run(Binding((line,), TMUX))) if line else choice


def _tree(
    use: Invocation, saves: Saves, wanted: Callable[[Target], bool] | None
) -> Callable[[], Sequence[Choice]]:
    """A filter or a template is applied once, to the sessions as they are now."""
    has_template = use.name == "choose-tree" and use.words

    def kept(choice: Choice) -> list[Choice]:
        children = [each for child in choice.children for each in kept(child)]
        found = use.find(choice.id, PANE)
        if children or (not choice.children and (wanted is None or wanted(found))):
            choice = choice._replace(children=children)
            return [_with_template(use, choice, choice.id) if has_template else choice]
        return []

    if wanted is None and not has_template:
        return Tree(use.registry, saves.dormant, use.name_of)
    choices = [each for session in Tree(use.registry, {}, use.name_of)() for each in kept(session)]
    return lambda: choices


@command("choose-tree", ignoring=_LOOKS)
async def choose_tree(use: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    found, test = use.target(), use.code("f")
    depth = 0 if use.has("s") else 1 if use.has("w") else 2
    pane = found.pane.id if len(found.window.members) > 1 else found.window.id
    choices = _tree(
        use, saves, None if test is None else lambda each: is_true(use.expand(test, each))
    )
    selected = (found.session.id, found.window.id, pane)[depth]
    _open(
        use,
        copy_modes,
        found,
        Chooser(Listing(DEPTHS[depth], choices, selected, depth, tmux_keys=True)),
    )


@command("find-window", ignoring="Z")
async def find_window(use: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    found, text = use.target(), use.texts()[0]
    pattern, flags = text if use.has("r") else f"*{text}*", "".join(filter(use.has, "ir"))

    def wanted(each: Target) -> bool:
        screen = each.pane.screen
        texts = {
            "C": screen.text().split("\n"),
            "N": [use.name_of(each.window)],
            "T": [screen.title],
        }
        chosen = [letter for letter in texts if use.has(letter) or not use.has("CNT")]
        return any(matches(pattern, line, flags) for letter in chosen for line in texts[letter])

    _open(
        use,
        copy_modes,
        found,
        Chooser(Listing(f"with {text}", _tree(use, saves, wanted), "", depth=2, tmux_keys=True)),
    )


@command("choose-buffer", without="f", ignoring=_LOOKS)
async def choose_buffer(use: Invocation, *, copy_modes: CopyModes) -> None:
    def choices() -> list[Choice]:
        return [_with_template(use, each, each.name) for each in buffer_choices(use.registry)]

    found = use.target()
    if newest := use.registry.buffers.newest():
        _open(
            use,
            copy_modes,
            found,
            Chooser(Listing("buffers", choices, newest.name, tmux_keys=True)),
        )


@command("choose-client", without="f", ignoring=_LOOKS)
async def choose_client(use: Invocation, *, copy_modes: CopyModes) -> None:
    def choices() -> list[Choice]:
        return [
            _with_template(
                use,
                Choice(each.id, f"{each.name}: session {each.session.name}"),
                each.name,
                "detach-client -t '%%'",
            )
            for each in use.registry.clients()
        ]

    found = use.target()
    if use.registry.clients():
        _open(use, copy_modes, found, Chooser(Listing("clients", choices, "", tmux_keys=True)))


@command("clock-mode")
async def clock_mode(use: Invocation, *, copy_modes: CopyModes) -> None:
    found = use.target()
    style = str(value_of(use.registry, "clock-mode-style", found.window))
    layout = ("%H:%M" if "24" in style else "%I:%M") + (":%S" if "seconds" in style else "")
    _open(use, copy_modes, found, Clock(layout if "24" in style else f"{layout} %p"))

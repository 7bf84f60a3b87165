"""Commands that put a list or the clock in a pane's place."""

from dataclasses import replace
from functools import partial

from muxd.features.workspaces.saves import Saves
from muxd.formats.inert import inert
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.trees.buffers import BufferList
from muxd.frontends.tmux.trees.clients import ClientList
from muxd.frontends.tmux.trees.options import SettingsTree
from muxd.frontends.tmux.trees.sessions import SessionTree
from muxd.input.actions import Run, Show
from muxd.input.clock import Clock
from muxd.input.dialogs import PaneMode
from muxd.input.tree.mode import TreeMode
from muxd.input.tree.outline import PREVIEWS, Source
from muxd.model.events import CoverChanged
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.operations import arranging
from muxd.settings import TMUX


def _open(cmd: Invocation, copy_modes: CopyModes, target: Target, mode: PaneMode) -> None:
    """With -Z, the pane is zoomed for as long as the mode is open."""
    copying = Copying(cmd, target, copy_modes)
    window, pane = target.window, target.pane
    mode.opener = cmd.again
    if cmd.has("Z") and not window.zoomed and arranging.can_zoom(window, pane):
        arranging.zoom(cmd.registry, window, pane)
        mode.on_close = partial(_unzoom, cmd.registry, pane.id)
    copying.covers.open(pane, mode)
    copying.refresh()


def _unzoom(registry: Registry, pane_id: str) -> None:
    if window := registry.window_of(pane_id):
        arranging.zoom(registry, window, None)


def _tree(cmd: Invocation, target: Target, source: Source, filter: str = "") -> TreeMode:
    mode = TreeMode(source, target.window.size if cmd.has("Z") else target.pane.size)
    if cmd.name != "find-window":
        mode.preview = PREVIEWS[min(len(cmd.every("N")), 2)]
        mode.is_reversed = cmd.has("r")
    order = (cmd.text("O") or "").lower()
    mode.order = order if order in source.orders else mode.order
    mode.filter = filter or cmd.code("f") or ""
    mode.update()
    return mode


async def use_mode(cmd: Invocation, copying: Copying, target: Target, mode: PaneMode) -> None:
    """After `send-keys` has given the mode a key."""
    actions, mode.actions = mode.actions, []
    if mode.done:
        copying.covers.close(target.pane)
    cmd.registry.events.announce(CoverChanged(target.pane))
    for action in actions:
        if isinstance(action, Show) and copying.viewer:
            copying.viewer.scene.show(action.make(copying.viewer))
            copying.refresh()
        elif isinstance(action, Run) and action.binding.fills == TMUX:
            call = replace(cmd.call, at=action.at or target.pane.id)
            await cmd.run(
                cmd.parse(action.binding.commands[0]), replace(cmd.state, call=call, current=None)
            )


@command("choose-tree", "find-window")
async def choose_tree(cmd: Invocation, *, copy_modes: CopyModes, saves: Saves) -> None:
    target = cmd.target()
    depth = 0 if cmd.has("s") else 1 if cmd.has("w") else 2
    source = SessionTree(cmd, target, depth, saves.dormant)
    filter = ""
    if cmd.name == "find-window":
        source.template = SessionTree.template
        filter = _finding(cmd)
    mode = _tree(cmd, target, source, filter)
    mode.select(source.home[depth])
    _open(cmd, copy_modes, target, mode)


def _finding(cmd: Invocation) -> str:
    """A format that holds for the panes that `find-window` looks for."""
    text, flags = inert(cmd.texts()[0]), "".join(filter(cmd.has, "ri"))
    flags, pattern = flags and f"/{flags}", text if cmd.has("r") else f"*{text}*"
    tests = {
        "C": f"#{{C{flags}:{text}}}",
        "N": f"#{{m{flags}:{pattern},#W}}",
        "T": f"#{{m{flags}:{pattern},#T}}",
    }
    chosen = (test for letter, test in tests.items() if cmd.has(letter) or not cmd.has("CNT"))
    return f"#{{||:{','.join(chosen)},0}}"


@command("choose-buffer")
async def choose_buffer(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    if cmd.registry.buffers.newest():
        _open(cmd, copy_modes, target, _tree(cmd, target, BufferList(cmd)))


@command("choose-client")
async def choose_client(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    if cmd.registry.clients():
        _open(cmd, copy_modes, target, _tree(cmd, target, ClientList(cmd)))


@command("customize-mode")
async def customize_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    _open(cmd, copy_modes, target, _tree(cmd, target, SettingsTree(cmd, target)))


@command("clock-mode")
async def clock_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    _open(cmd, copy_modes, cmd.target(), Clock())

"""Commands that float something over a client's view: a popup, a menu or the panes' numbers."""

import math
import re
from dataclasses import replace

from muxd.formats.inert import plain
from muxd.formats.styles import without_styles
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.commands.common import as_server, directory, program, settings_given
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.script import Script
from muxd.input.actions import Run
from muxd.input.menu import Item, Menu
from muxd.model.objects import Client, PopupShape, Size
from muxd.model.targets import Target
from muxd.operations import closing, opening
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher
from muxd.settings import TMUX, Binding
from muxproto.commands.arguments import MAX_SIZE
from muxproto.commands.rights import OWN
from muxproto.text import width
from muxproto.wire.errors import Refused

# A shell's status for a program that SIGHUP ended.
_HUNG_UP = 129


@command("display-popup", ignoring="NSks")
async def display_popup(cmd: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    client, target = cmd.client("c"), cmd.target()
    if cmd.has("C"):
        if client.popup:
            closing.close(cmd.registry, client.popup.pane)
        return
    match cmd.resumed():
        case [str(id), _]:
            pass
        case _:
            cmd.refuse_if(client.popup, "a popup is open there already")
            client.grant.require(OWN, cmd.name)
            words = cmd.every_word()
            argv = program(cmd, target.session, [] if words == [""] else words)
            call = replace(cmd.call, caller=as_server(cmd), in_tmux=False)
            cwd = directory(cmd, target, "d")
            launch = launcher.launch(call, client.session, argv, cwd, settings_given(cmd))
            shape = _shape(cmd, client, target)
            id = await opening.open_popup(programs, cmd.registry, client, shape, launch)
    cmd.waits([id, 0])
    status = await opening.await_popup(cmd.registry, id)
    # To a key that opened it, a popup that was closed is no failure.
    cmd.state.status = _HUNG_UP if status is None and cmd.call.transport else status or 0


def _shape(cmd: Invocation, client: Client, target: Target) -> PopupShape:
    cols, rows = (
        min(max(cmd.cells(letter, whole, what, target) or whole // 2, 1), whole, MAX_SIZE)
        for letter, whole, what in zip("wh", client.screen_size, ("width", "height"), strict=True)
    )
    lines = cmd.text("b") or value_of(cmd.registry, "popup-border-lines", target.window)
    return PopupShape(
        size=f"{cols}x{rows}",
        title=without_styles(cmd.expand(cmd.code("T") or "", target))[:256],
        border=not cmd.has("B") and lines != "none",
        at=_corner(cmd, client, target, (cols, rows)),
        stays=not cmd.has("E"),
        stays_on_failure=len(cmd.every("E")) > 1,
    )


@command("display-menu", ignoring="CHMOSbs")
async def display_menu(cmd: Invocation) -> None:
    client = cmd.client("c")
    target = cmd.target()
    items = list[Item]()
    words = iter(cmd.words)
    for label in words:
        if label == "":
            items += [Item("", "", None)] if items and items[-1].label else []
            continue
        key, line = next(words, None), next(words, None)
        if not isinstance(label, str) or not isinstance(key, str) or line is None:
            raise Refused("not enough arguments")
        if text := cmd.expand(label, target):
            line = cmd.expand(line.printed() if isinstance(line, Script) else line, target)
            run = Run(Binding((line,), TMUX), target.pane.id, cmd.call.variables)
            name = key_names.pressed(key_names.canonical(key) or "") or ""
            items.append(Item(text.removeprefix("-"), name, None if text[0] == "-" else run))
    if items:
        title = without_styles(cmd.expand(cmd.code("T") or "", target))
        cols = max(width(without_styles(item.label)) + width(item.key) + 6 for item in items)
        corner = _corner(cmd, client, target, (cols, len(items) + 2))
        cmd.viewer(client).show(Menu(title, items, corner), cmd.again)


def _corner(cmd: Invocation, client: Client, target: Target, size: Size) -> tuple[int, int]:
    """tmux's -x is the left edge, and its -y is the row below the bottom edge."""
    cols, rows = client.screen_size
    pane = target.window.rects[target.pane]
    mouse = [int(each) for each in cmd.extra.get("mouse_at", "0,0").split(",")]
    is_top = cmd.registry.option("status_position", client.session) == "top"
    status = size[1] + 1 if is_top else rows - 1
    xs = {
        "C": (cols - 1) // 2 - size[0] // 2,
        "R": cols,
        "P": pane.x,
        "M": mouse[0] - size[0] // 2,
        "W": mouse[0],
    }
    ys = {
        "C": (rows - 1) // 2 + size[1] // 2,
        "P": pane.y + pane.rows + is_top,
        "S": status,
        "W": status,
        "M": mouse[1] + size[1],
    }
    named = {
        "width": size[0],
        "height": size[1],
        "centre_x": xs["C"],
        "centre_y": ys["C"],
        "pane_left": pane.x,
        "pane_right": pane.x + pane.cols - size[0],
        "pane_top": pane.y + is_top + size[1],
        "pane_bottom": ys["P"],
        "status_line_y": status,
    }
    extra = {f"popup_{name}": str(value) for name, value in named.items()}

    def position(letter: str, known: dict[str, int]) -> int:
        text = plain(cmd.expand(cmd.code(letter) or "C", target, extra))
        return known.get(text, int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else 0)

    x, y = position("x", xs), position("y", ys) - size[1]
    return max(min(x, cols - size[0]), 0), max(min(y, rows - size[1]), 0)


@command("display-panes", ignoring="Nb")
async def display_panes(cmd: Invocation) -> None:
    client = cmd.client("t")
    cmd.refuse_if(cmd.words, "display-panes with a template is not supported by muxd")
    milliseconds = cmd.number("d", range(1 << 32), "delay")
    if milliseconds is None:
        milliseconds = int(str(value_of(cmd.registry, "display-panes-time", client.session)))
    cmd.viewer(client).scene.notify(numbers=True, seconds=milliseconds / 1000 or math.inf)
    cmd.viewer(client).refresh()

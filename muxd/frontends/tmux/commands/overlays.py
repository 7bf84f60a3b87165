"""Commands that float something over a client's view: a popup, a menu or the panes' numbers."""

import math
import re
import time
from dataclasses import replace
from functools import partial

import trio

from muxd.formats.inert import plain
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.commands.common import as_server, directory, program, settings_given
from muxd.frontends.tmux.commands.prompts import Asking, filled_in
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.script import Script
from muxd.frontends.tmux.script_state import ScriptState
from muxd.input.actions import Action, Run
from muxd.input.menu import Item, Menu, MenuManner
from muxd.input.numbers import PaneNumbers
from muxd.input.prompt import Prompt
from muxd.model.floating import Floating, Modality
from muxd.model.layout import Size
from muxd.model.objects import Client
from muxd.model.targets import Target
from muxd.operations import arranging, closing, floating, opening
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher
from muxd.settings import TMUX, Binding
from muxproto.commands.arguments import MAX_SIZE
from muxproto.commands.rights import OWN
from muxproto.commands.table.looks import BOXES
from muxproto.wire.errors import Refused

# A shell's status for a program that SIGHUP ended.
_HUNG_UP = 129
_LONGEST_TITLE = 1024
# The variables that the letters of -x and -y stand for.
_COLUMNS = {
    "C": "centre_x",
    "R": "pane_right",
    "P": "pane_left",
    "M": "mouse_centre_x",
    "W": "window_status_line_x",
}
_ROWS = {
    "C": "centre_y",
    "P": "pane_bottom",
    "M": "mouse_top",
    "S": "status_line_y",
    "W": "window_status_line_y",
}


@command("display-popup")
async def display_popup(cmd: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    client, target = cmd.client("c"), cmd.target()
    scene = cmd.viewer(client).scene
    if cmd.has("C"):
        if client.popup:
            closing.close(cmd.registry, client.popup.pane)
        elif not isinstance(scene.overlay, Prompt):
            scene.show(None)
            cmd.viewer(client).refresh()
        return
    match cmd.resumed():
        case [str(id), _]:
            pass
        case _ if popup := client.popup:
            floating.change(cmd.registry, popup.pane, _restyled(cmd, target, popup.floating))
            floating.set_modality(cmd.registry, client, _modality(cmd, popup.modality))
            return
        case _:
            client.grant.require(OWN, cmd.name)
            words = cmd.every_word()
            argv = program(cmd, target.session, [] if words == [""] else words)
            call = replace(cmd.call, caller=as_server(cmd), in_tmux=False)
            cwd = directory(cmd, target, "d")
            launch = launcher.launch(call, client.session, argv, cwd, settings_given(cmd))
            place = _restyled(cmd, target, _placed(cmd, client, target))
            modality = _modality(cmd, Modality(stays=True, prefix_is_plain=True))
            id = await opening.open_popup(programs, cmd.registry, client, place, modality, launch)
    cmd.waits([id, 0])
    status = await opening.await_popup(cmd.registry, id)
    # To a key that opened it, a popup that was closed is no failure.
    cmd.state.status = _HUNG_UP if status is None and cmd.call.transport else status or 0


def _placed(cmd: Invocation, client: Client, target: Target) -> Floating:
    cols, rows = (
        min(max(cmd.cells(letter, whole, what, target) or whole // 2, 1), whole, MAX_SIZE)
        for letter, whole, what in zip("wh", client.screen_size, ("width", "height"), strict=True)
    )
    has_border = cmd.registry.option("popup_border_lines", target.window) != "none"
    at = _corner(cmd, client, target, (cols, rows))
    return Floating(f"{cols}x{rows}", at, border=has_border)


def _restyled(cmd: Invocation, target: Target, before: Floating) -> Floating:
    """With what the flags say, for a popup that is new or is open already."""
    if lines := "none" if cmd.has("B") else _lines(cmd, "popup"):
        before = before._replace(lines=lines, border=lines != "none")
    return before._replace(
        title=cmd.expand(cmd.code("T") or "", target)[:_LONGEST_TITLE],
        style=cmd.text("s") or before.style,
        border_style=cmd.text("S") or before.border_style,
    )


def _modality(cmd: Invocation, before: Modality) -> Modality:
    if not cmd.has("NEk"):
        return before
    times = len(cmd.every("E"))
    return Modality(not times, times > 1, cmd.has("k"), before.prefix_is_plain)


def _lines(cmd: Invocation, of: str) -> str:
    lines = cmd.text("b")
    cmd.refuse_if(lines not in (None, *BOXES), f"{of}-border-lines unknown value: {lines}")
    return lines or ""


@command("display-menu")
async def display_menu(cmd: Invocation) -> None:
    client, target = cmd.client("c"), cmd.target()
    overlay = cmd.viewer(client).scene.overlay
    first = -1 if cmd.text("C") == "-" else cmd.number("C", range(1 << 32), "starting choice") or 0
    items = _items(cmd, target)
    if not items or cmd.resumed() or client.popup or (overlay and not isinstance(overlay, Prompt)):
        return
    takes_mouse = cmd.has("M") or "mouse_at" in cmd.extra
    styles = (cmd.text(letter) or "" for letter in "sHS")
    manner = MenuManner(
        _lines(cmd, "menu"),
        next(styles),
        next(styles),
        next(styles),
        -1 if takes_mouse else first,
        takes_mouse,
        cmd.has("O"),
    )
    menu = Menu(cmd.expand(cmd.code("T") or "", target), items, manner=manner)
    menu.at = _corner(cmd, client, target, menu.size(client.screen_size[0]))
    closed = trio.Event()
    menu.on_close = closed.set
    cmd.viewer(client).show(menu, cmd.again)
    cmd.waits("menu")
    await closed.wait()


def _items(cmd: Invocation, target: Target) -> list[Item]:
    items = list[Item]()
    words = iter(cmd.words)
    for label in words:
        if label == "":
            items += [Item("")] if items and items[-1].label else []
            continue
        key, line = next(words, None), next(words, None)
        if not isinstance(label, str) or not isinstance(key, str) or line is None:
            raise Refused("not enough arguments")
        if text := cmd.expand(label, target):
            line = cmd.expand(line.printed() if isinstance(line, Script) else line, target)
            run = Run(Binding((line,), TMUX), target.pane.id, cmd.call.variables)
            written = key_names.canonical(key) or ""
            if text[0] == "-":
                items.append(Item(text[1:] or "#[default]"))
            else:
                items.append(
                    Item(
                        text,
                        key_names.pressed(written) or "",
                        partial(list[Action], [run]),
                        written,
                    )
                )
    return items


def _corner(cmd: Invocation, client: Client, target: Target, size: Size) -> tuple[int, int]:
    """tmux's -x is the left edge, and its -y is the row below the bottom edge."""
    known = {f"popup_{name}": str(n) for name, n in _landmarks(cmd, client, target, size).items()}

    def position(letter: str, names: dict[str, str]) -> int:
        text = cmd.code(letter) or "C"
        text = plain(
            cmd.expand(f"#{{popup_{names[text]}}}" if text in names else text, target, known)
        )
        return int(found[0]) if (found := re.match(r"\s*-?[0-9]{1,9}", text)) else 0

    x, y = position("x", _COLUMNS), position("y", _ROWS) - size[1]
    cols, rows = client.screen_size
    return max(min(x, cols - size[0]), 0), max(min(y, rows - size[1]), 0)


def _landmarks(cmd: Invocation, client: Client, target: Target, size: Size) -> dict[str, int]:
    (cols, rows), (width, height) = client.screen_size, size
    scene = cmd.viewer(client).scene
    status = scene.map.status if scene.map else {}
    is_top = cmd.registry.option("status_position", client.session) == "top"
    left, top = scene.viewport
    pane = target.window.rect_of(target.pane).shifted(-left, len(status) * is_top - top)
    known = {
        "width": width,
        "height": height,
        "centre_x": max((cols - 1) // 2 - width // 2, 0),
        "centre_y": (rows - 1) // 2 + height // 2,
        "pane_left": pane.x,
        "pane_right": max(pane.x + pane.cols - width, 0),
        "pane_top": pane.y + height if pane.y + height < rows else rows - height,
        "pane_bottom": pane.y + pane.rows,
    }
    if status:
        known["status_line_y"] = len(status) + height if is_top else rows - len(status)
    for y, ranges in reversed(status.items()):
        for each in (each for each in ranges if each[2:] == ("window", str(target.window.index))):
            known["window_status_line_x"] = each.start
            known["window_status_line_y"] = y + 1 + height if is_top else y
    if "mouse_at" in cmd.extra:
        x, y = map(int, cmd.extra["mouse_at"].split(","))
        known |= {"mouse_x": x, "mouse_y": y, "mouse_centre_x": max(x - width // 2, 0)}
        known["mouse_centre_y"] = min(y - height // 2, rows - height)
        known |= {"mouse_top": min(y + height, rows - 1), "mouse_bottom": max(y - height, 0)}
    return known


@command("display-panes")
async def display_panes(cmd: Invocation) -> None:
    client = cmd.client("t")
    viewer, asking = cmd.viewer(client), Asking(cmd, client)
    milliseconds = cmd.number("d", range(1 << 32), "delay")
    if viewer.scene.overlay or client.popup:
        return
    seconds = (viewer.option("display_panes_time") if milliseconds is None else milliseconds) / 1000

    def pick(number: int) -> list[Action]:
        panes = dict(enumerate(client.window.panes, viewer.option("pane_base_index")))
        return asking.answer([panes[number].id]) if number in panes else []

    async def run(answers: list[str] | None, state: ScriptState) -> None:
        if answers:
            arranging.zoom(cmd.registry, client.window, None)
            template = cmd.words[0] if cmd.words else 'select-pane -t "%%%"'
            await cmd.run(filled_in(cmd, template, answers), state)

    numbers = PaneNumbers(time.monotonic() + (seconds or math.inf), None if cmd.has("N") else pick)
    await asking.ask(numbers, run)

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

_HUNG_UP = 129


@command("display-popup", ignoring="NSks")
async def display_popup(use: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    client, found = use.client("c"), use.target()
    if use.has("C"):
        if client.popup:
            closing.close(use.registry, client.popup.pane)
        return
    match use.resumed():
        case [str(id), _]:
            pass
        case _:
            use.refuse_if(client.popup, "a popup is open there already")
            client.grant.require(OWN, use.name)
            words = use.every_word()
            argv = program(use, found.session, [] if words == [""] else words)
            call = replace(use.call, caller=as_server(use), in_tmux=False)
            launch = launcher.launch(
                call, client.session, argv, directory(use, found, "d"), settings_given(use)
            )
            id = await opening.open_popup(
                programs, use.registry, client, _shape(use, client, found), launch
            )
    use.waits([id, 0])
    status = await opening.await_popup(use.registry, id)
    # To a key that opened it, a popup that was closed is no failure.
    use.state.status = _HUNG_UP if status is None and use.call.transport else status or 0


def _shape(use: Invocation, client: Client, found: Target) -> PopupShape:
    cols, rows = (
        min(max(use.cells(letter, whole, what, found) or whole // 2, 1), whole, MAX_SIZE)
        for letter, whole, what in zip("wh", client.screen_size, ("width", "height"), strict=True)
    )
    lines = use.text("b") or value_of(use.registry, "popup-border-lines", found.window)
    return PopupShape(
        size=f"{cols}x{rows}",
        title=without_styles(use.expand(use.code("T") or "", found))[:256],
        border=not use.has("B") and lines != "none",
        at=_corner(use, client, found, (cols, rows)),
        stays=not use.has("E"),
        stays_on_failure=len(use.every("E")) > 1,
    )


@command("display-menu", ignoring="CHMOSbs")
async def display_menu(use: Invocation) -> None:
    client, found, items = use.client("c"), use.target(), list[Item]()
    words = iter(use.words)
    for label in words:
        if label == "":
            items += [Item("", "", None)] if items and items[-1].label else []
            continue
        key, line = next(words, None), next(words, None)
        if not isinstance(label, str) or not isinstance(key, str) or line is None:
            raise Refused("not enough arguments")
        if text := use.expand(label, found):
            line = use.expand(line.printed() if isinstance(line, Script) else line, found)
            run = Run(Binding((line,), TMUX), found.pane.id, use.call.variables)
            name = key_names.pressed(key_names.canonical(key) or "") or ""
            items.append(Item(text.removeprefix("-"), name, None if text[0] == "-" else run))
    if items:
        title = without_styles(use.expand(use.code("T") or "", found))
        cols = max(width(without_styles(item.label)) + width(item.key) + 6 for item in items)
        use.viewer(client).show(
            Menu(title, items, _corner(use, client, found, (cols, len(items) + 2))), use.again
        )


def _corner(use: Invocation, client: Client, found: Target, size: Size) -> tuple[int, int]:
    """tmux's -x is the left edge, and its -y is the row below the bottom edge."""
    (cols, rows), pane = client.screen_size, found.window.rects[found.pane]
    mouse = [int(each) for each in use.extra.get("mouse_at", "0,0").split(",")]
    is_top = use.registry.option("status_position", client.session) == "top"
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
    }
    ys["M"] = mouse[1] + size[1]
    named = {"width": size[0], "height": size[1], "centre_x": xs["C"], "centre_y": ys["C"]}
    named |= {
        "pane_left": pane.x,
        "pane_right": pane.x + pane.cols - size[0],
        "status_line_y": status,
    }
    named |= {"pane_top": pane.y + is_top + size[1], "pane_bottom": ys["P"]}
    extra = {f"popup_{name}": str(value) for name, value in named.items()}

    def position(letter: str, known: dict[str, int]) -> int:
        text = plain(use.expand(use.code(letter) or "C", found, extra))
        return known.get(text, int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else 0)

    x, y = position("x", xs), position("y", ys) - size[1]
    return max(min(x, cols - size[0]), 0), max(min(y, rows - size[1]), 0)


@command("display-panes", ignoring="Nb")
async def display_panes(use: Invocation) -> None:
    client = use.client("t")
    use.refuse_if(use.words, "display-panes with a template is not supported by muxd")
    milliseconds = use.number("d", range(1 << 32), "delay")
    if milliseconds is None:
        milliseconds = int(str(value_of(use.registry, "display-panes-time", client.session)))
    use.viewer(client).scene.notify(numbers=True, seconds=milliseconds / 1000 or math.inf)
    use.viewer(client).refresh()

"""Commands that lay out and size windows and panes."""

from muxd.frontends.tmux.commands.common import default_size, select
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table
from muxd.model.cells import ACROSS, DOWN
from muxd.model.objects import clamped
from muxd.model.presets import PRESETS
from muxd.model.rules import area
from muxd.operations import arranging
from muxproto.commands.arguments import MAX_SIZE
from muxproto.commands.option import PANE, WINDOW
from muxproto.wire.errors import Refused, UsageError

_MOVES = {"L": (ACROSS, -1), "R": (ACROSS, 1), "U": (DOWN, -1), "D": (DOWN, 1)}
_SIDES = ((ACROSS, "x", "width"), (DOWN, "y", "height"))


@command("select-layout", "next-layout", "previous-layout")
async def select_layout(cmd: Invocation) -> None:
    registry = cmd.registry
    window, pane, *_ = cmd.target(PANE if cmd.name == "select-layout" else WINDOW)
    earlier = window.earlier_layout
    written = next(iter(cmd.texts()), (earlier or None) if cmd.has("o") else window.last_layout)
    names = [each for each in PRESETS if written is not None and each.startswith(written)]
    with arranging.choosing_layout(registry, window):
        if cmd.name != "select-layout" or cmd.has("np"):
            by = 1 if cmd.name == "next-layout" or cmd.has("n") else -1
            arranging.apply_preset(registry, window, None, by)
        elif cmd.has("E"):
            arranging.spread(registry, window, pane)
        elif written in names or len(names) == 1:
            arranging.apply_preset(registry, window, names[0])
        elif written is not None:
            try:
                arranging.apply_layout_string(registry, window, written)
            except UsageError as error:
                raise Refused(f"{error}: {written}") from None


@command("resize-pane")
async def resize_pane(cmd: Invocation) -> None:
    registry = cmd.registry
    window, pane, *_ = cmd.target()
    if cmd.has("T"):
        await pane.until_current()
        arranging.fill_from_history(pane)
        return
    if cmd.has("M"):
        if cmd.call.pass_on and cmd.call.client:
            cmd.viewer(cmd.call.client).scene.drag = "border"
            cmd.call.pass_on()
        return
    with registry.changing(window.session):
        was_zoomed = window.zoomed
        arranging.zoom(registry, window, None)
        if cmd.has("Z"):
            if not was_zoomed and arranging.can_zoom(window, pane):
                select(cmd, window, pane)
                arranging.zoom(registry, window, pane)
            return
        by = cmd.adjustment()
        for axis, letter, what in _SIDES:
            if (length := cmd.cells(letter, window.size[axis], what)) is not None:
                arranging.set_length(registry, window, pane, axis, length)
        if move := _move(cmd):
            arranging.move_border(registry, window, pane, move[0], move[1] * by)


@command("resize-window")
async def resize_window(cmd: Invocation) -> None:
    registry = cmd.registry
    window = cmd.target(WINDOW).window
    by = cmd.adjustment()
    size = list(window.size)
    for axis, letter, what in _SIDES:
        size[axis] = cmd.number(letter, range(1, MAX_SIZE + 1), what) or size[axis]
    if (move := _move(cmd)) and size[move[0]] + move[1] * by >= 0:
        size[move[0]] += move[1] * by
    if cmd.has("aA"):
        clients = [each for each in window.session.clients if all(each.size)]
        sizes = [
            area(each.size, registry.config, window.session.options, False) for each in clients
        ]
        sides = zip(*sizes or [default_size(cmd, window.session)], strict=True)
        size = [max(side) if cmd.has("A") else min(side) for side in sides]
    with registry.changing():
        arranging.pin(registry, window, clamped(size[0], size[1], least=1), None)
        Table(registry, WINDOW, window).put("window-size", "manual")


def _move(cmd: Invocation) -> tuple[int, int] | None:
    return next((move for letter, move in _MOVES.items() if cmd.has(letter)), None)

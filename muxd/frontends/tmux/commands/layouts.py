"""Commands that lay out and size windows and panes."""

from muxd.frontends.tmux.commands.common import default_size, select
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table
from muxd.frontends.tmux.option_values import number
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
async def select_layout(use: Invocation) -> None:
    registry = use.registry
    window, pane, *_ = use.target(PANE if use.name == "select-layout" else WINDOW)
    earlier = window.earlier_layout
    written = next(iter(use.texts()), (earlier or None) if use.has("o") else window.last_layout)
    names = [each for each in PRESETS if written is not None and each.startswith(written)]
    with arranging.choosing_layout(registry, window):
        if use.name != "select-layout" or use.has("np"):
            arranging.apply_preset(
                registry, window, None, 1 if use.name[0] == "n" or use.has("n") else -1
            )
        elif use.has("E"):
            arranging.spread(registry, window, pane)
        elif written in names or len(names) == 1:
            arranging.apply_preset(registry, window, names[0])
        elif written is not None:
            try:
                arranging.apply_layout_string(registry, window, written)
            except UsageError as error:
                raise Refused(f"{error}: {written}") from None


@command("resize-pane", without="T")
async def resize_pane(use: Invocation) -> None:
    registry, (window, pane, *_) = use.registry, use.target()
    if use.has("M"):
        if use.call.pass_on:
            use.call.pass_on()
        return
    with registry.changing(window.session):
        was_zoomed = window.zoomed
        arranging.zoom(registry, window, None)
        if use.has("Z"):
            if not was_zoomed and len(window.members) > 1:
                select(use, window, pane)
                arranging.zoom(registry, window, pane)
            return
        by = _adjustment(use)
        for axis, letter, what in _SIDES:
            if (length := use.cells(letter, window.size[axis], what)) is not None:
                arranging.set_length(registry, window, pane, axis, length)
        if move := _move(use):
            arranging.move_border(registry, window, pane, move[0], move[1] * by)


@command("resize-window")
async def resize_window(use: Invocation) -> None:
    registry, window = use.registry, use.target(WINDOW).window
    by, size = _adjustment(use), list(window.size)
    for axis, letter, what in _SIDES:
        size[axis] = use.number(letter, range(1, MAX_SIZE + 1), what) or size[axis]
    if (move := _move(use)) and size[move[0]] + move[1] * by >= 0:
        size[move[0]] += move[1] * by
    if use.has("aA"):
        clients = [each for each in window.session.clients if all(each.size)]
        sizes = [
            area(each.size, registry.config, window.session.options, False) for each in clients
        ]
        sides = zip(*sizes or [default_size(use, window.session)], strict=True)
        size = [max(side) if use.has("A") else min(side) for side in sides]
    with registry.changing():
        arranging.pin(registry, window, clamped(size[0], size[1], least=1), None)
        Table(registry, WINDOW, window).put("window-size", "manual")


def _adjustment(use: Invocation) -> int:
    return number(next(iter(use.texts()), "1"), range(1, 1 << 31), "adjustment {}")


def _move(use: Invocation) -> tuple[int, int] | None:
    return next((move for letter, move in _MOVES.items() if use.has(letter)), None)

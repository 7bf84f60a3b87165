"""Commands that rearrange windows and panes."""

from muxd.pane.pane import Pane
from muxd.server.call import Call
from muxd.server.dispatch import handles
from muxd.session import arranging, viewing
from muxproto.errors import Refused


@handles("zoom")
async def zoom(call: Call, target: str | None) -> None:
    found = call.target(target)
    if len(found.window.members) > 1:
        with call.registry.changing():
            arranging.toggle_zoom(call.registry, found.pane)
            viewing.focus(call.registry, call.client_of(found.session), found.pane)


@handles("swap")
async def swap(call: Call, target: str | None, other: str | None, previous: bool) -> None:
    pane = call.running_pane(target)
    beside = arranging.step(call.registry.windows[pane].panes, pane, -1 if previous else 1)
    arranging.swap(call.registry, pane, beside if other is None else call.running_pane(other))


@handles("layout")
async def arrange(call: Call, target: str | None, name: str | None) -> None:
    arranging.apply_preset(call.registry, call.target(target).window, name)


@handles("resize-pane")
async def resize_pane(
    call: Call, target: str | None, size: list[int] | None, **cells: int | None
) -> None:
    registry, (_, window, pane, _) = call.registry, call.target(target)
    if len(window.members) == 1:
        raise Refused(f"{pane.id} has no border to move: 'resize' sets a window's size")
    with registry.changing():
        if size:
            rect = window.rects[pane]
            arranging.move_border(registry, pane, True, size[0] - rect.cols, grow=True)
            arranging.move_border(registry, pane, False, size[1] - rect.rows, grow=True)
        for way, count in cells.items():
            if count:
                sign = 1 if way in ("right", "down") else -1
                arranging.move_border(registry, pane, way in ("left", "right"), sign * count)


@handles("break")
async def break_out(call: Call, target: str | None, detached: bool) -> dict[str, str]:
    pane = call.target(target).pane
    with call.registry.changing():
        arranging.break_out(call.registry, pane)
        return placed(call, pane, detached)


@handles("join")
async def join(
    call: Call, source: str, target: str | None, right: bool, down: bool, detached: bool
) -> dict[str, str]:
    moving = call.running_pane(source)
    with call.registry.changing():
        arranging.join(call.registry, moving, call.running_pane(target), right)
        return placed(call, moving, detached)


def placed(call: Call, pane: Pane, stay: bool) -> dict[str, str]:
    """The result of a command that placed a pane. The focus follows, unless it must `stay`."""
    session = call.registry.windows[pane].session
    if not stay:
        viewing.focus(call.registry, call.client_of(session), pane)
    return {"session": session.name, "pane": pane.id}

"""Commands that make and arrange windows and panes."""

from typing import Any

from muxd.pane.pane import Pane
from muxd.server.call import Call, handles
from muxd.server.commands.sessions import launch_for
from muxd.session import arranging
from muxd.session.model import Size
from muxproto.errors import NotFound, Refused


@handles("split")
async def split(
    call: Call, target: str | None, right: bool, down: bool, detached: bool, **program: Any
) -> dict[str, str]:
    registry = call.registry
    async with call.server.creating:
        pane = call.running_pane(target)
        size = arranging.room_beside(registry, pane, right)
        new = await _start(call, pane, size, program)
        arranging.put_beside(registry, new, pane, right)
        return _placed(call, new, detached)


@handles("window")
async def window(
    call: Call, target: str | None, name: str | None, detached: bool, **program: Any
) -> dict[str, str]:
    registry = call.registry
    async with call.server.creating:
        pane = call.running_pane(target)
        beside = registry.windows[pane]
        size = registry.size_for(beside, beside.session.active_client(), simple=False)
        new = await _start(call, pane, size, program)
        added = registry.add_window(registry.windows[pane].session, new, size)
        added.name, added.pinned = name, beside.pinned
        return _placed(call, new, detached)


@handles("zoom")
async def zoom(call: Call, target: str | None) -> None:
    found = call.target(target)
    if len(found.window.members) > 1:
        found.window.zoomed = None if found.window.zoomed is found.pane else found.pane
        call.registry.focus(call.client_of(found.session), found.pane)


@handles("swap")
async def swap(call: Call, target: str | None, other: str | None, previous: bool) -> None:
    pane = call.running_pane(target)
    beside = arranging.step(call.registry.windows[pane].panes, pane, -1 if previous else 1)
    arranging.swap(call.registry, pane, beside if other is None else call.running_pane(other))


@handles("layout")
async def arrange(call: Call, target: str | None, name: str | None) -> None:
    found = call.target(target)
    arranging.apply_preset(found.window, name)
    call.registry.settle(found.session)


@handles("resize-pane")
async def resize_pane(
    call: Call, target: str | None, size: list[int] | None, **cells: int | None
) -> None:
    session, window, pane, _ = call.target(target)
    if len(window.members) == 1:
        raise Refused(f"{pane.id} has no border to move: 'resize' sets a window's size")
    if size:
        rect = window.rects[pane]
        arranging.move_border(window, pane, True, size[0] - rect.cols, grow=True)
        arranging.move_border(window, pane, False, size[1] - rect.rows, grow=True)
    for way, count in cells.items():
        if count:
            sign = 1 if way in ("right", "down") else -1
            arranging.move_border(window, pane, way in ("left", "right"), sign * count)
    call.registry.settle(session)


@handles("break")
async def break_out(call: Call, target: str | None, detached: bool) -> dict[str, str]:
    pane = call.target(target).pane
    arranging.break_out(call.registry, pane)
    return _placed(call, pane, detached)


@handles("join")
async def join(
    call: Call, source: str, target: str | None, right: bool, down: bool, detached: bool
) -> dict[str, str]:
    moving = call.running_pane(source)
    arranging.join(call.registry, moving, call.running_pane(target), right)
    return _placed(call, moving, detached)


async def _start(call: Call, beside: Pane, size: Size, program: dict[str, Any]) -> Pane:
    """A new pane, in the directory of the one that it is to join."""
    registry, programs = call.registry, call.server.programs
    program["cwd"] = program["cwd"] or beside.directory.current()
    session = registry.windows[beside].session
    new = await programs.start(launch_for(call, **program), session.name, size, registry.config)
    if beside.ended.is_set():
        programs.release(new)
        raise NotFound(f"{beside.id} ended meanwhile: choose another pane")
    return new


def _placed(call: Call, pane: Pane, stay: bool) -> dict[str, str]:
    session = call.registry.windows[pane].session
    if stay:
        call.registry.settle(session)
    else:
        call.registry.focus(call.client_of(session), pane)
    return {"session": session.name, "pane": pane.id}

"""Commands that rearrange windows and panes."""

from typing import Any

from muxd.model.cells import ACROSS, DOWN
from muxd.model.nesting import check_nesting
from muxd.model.objects import Session, WindowLink
from muxd.operations import arranging, linking, ordering, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.pane import Pane
from muxproto.commands.arguments import COUNT, Arg
from muxproto.text import quoted
from muxproto.wire.errors import NotFound, Refused


@handles("zoom")
async def zoom(call: Call, target: str | None) -> None:
    found = call.target(target)
    if arranging.can_zoom(found.window, found.pane):
        with call.registry.changing():
            arranging.toggle_zoom(call.registry, found.pane)
            viewing.focus(call.registry, call.client_of(found.session), found.pane)


@handles("swap")
async def swap(call: Call, target: str | None, other: str | None, previous: bool) -> None:
    pane = call.placed_pane(target)
    by = -1 if previous else 1
    beside = arranging.step(arranging.peers(call.registry.windows[pane], pane), pane, by)
    arranging.swap(call.registry, pane, beside if other is None else call.placed_pane(other))


@handles("layout")
async def arrange(call: Call, target: str | None, name: str | None) -> None:
    arranging.apply_preset(call.registry, call.target(target).window, name)


@handles("resize-pane")
async def resize_pane(
    call: Call, target: str | None, size: list[int] | None, **cells: int | None
) -> None:
    registry = call.registry
    window, pane, *_ = call.target(target)
    if not (window.is_split or pane in window.floats):
        raise Refused(f"{pane.id} has no border to move: 'resize' sets a window's size")
    with registry.changing():
        if size:
            for axis in (ACROSS, DOWN):
                arranging.set_length(registry, window, pane, axis, size[axis])
        for way, count in cells.items():
            if count:
                axis = ACROSS if way in ("left", "right") else DOWN
                by = count if way in ("right", "down") else -count
                arranging.move_border(registry, window, pane, axis, by)


@handles("break")
async def break_out(call: Call, target: str | None, detached: bool) -> dict[str, str]:
    window, pane, *_ = call.target(target)
    session = window.session
    with call.registry.changing():
        arranging.break_out(call.registry, window, pane)
        return placed(call, pane, detached, session)


@handles("join")
async def join(
    call: Call, source: str, target: str | None, detached: bool, **where: Any
) -> dict[str, str]:
    moving = call.placed_pane(source)
    found = call.placed(target)
    session, pane = found.session, found.pane
    with call.registry.changing():
        arranging.join(call.registry, moving, pane, placement_in(where))
        return placed(call, moving, detached, session)


@handles("move")
async def move(call: Call, target: str | None, destination: str, swap: bool) -> dict[str, Any]:
    registry = call.registry
    window = call.placed(target).window
    session, index = _destination(call, window, destination)
    if session is not window.session:
        linking.check_apart(window.session, session)
        for client in window.session.clients if len(window.session.windows) == 1 else ():
            check_nesting(registry, client.terminal_id, session)
    if not swap:
        ordering.move(registry, window, session, index)
    elif other := ordering.window_at(session, index):
        ordering.swap(registry, window, other)
    else:
        raise NotFound(f"no window {quoted(destination)} to swap with: 'windows' lists them")
    return {"session": window.session.name, "window": window.index}


def _destination(call: Call, window: WindowLink, text: str) -> tuple[Session, int | None]:
    """A number need not be in use. With none, the window takes the first that is free."""
    if text.isdecimal() and text not in call.registry.sessions:
        text = f":{text}"
    name, _, place = text.partition(":")
    session = call.placed(name).session if name else window.session
    if place in ("+", "-"):
        start = window if session is window.session else session.current
        return session, arranging.step(session.windows, start, int(f"{place}1")).index
    if place.isdecimal():
        return session, Arg("number", "", COUNT, "").read(place)
    found = call.target(f"{session.name}:{place}" if place else text)
    return session, None if found.named == "session" or text.endswith(":") else found.window.index


@handles("link")
async def link(call: Call, target: str | None, destination: str) -> dict[str, Any]:
    registry = call.registry
    window = call.placed(target).window
    session, index = _destination(call, window, destination)
    linking.check_apart(window.session, session)
    with registry.changing(session):
        index = registry.free_index(session) if index is None else index
        ordering.make_way(session, index)
        linking.link(registry, window, session, index)
    return {"session": session.name, "window": index}


@handles("unlink")
async def unlink(call: Call, target: str | None) -> None:
    if not (window := call.target(target).window).is_linked:
        raise Refused(f"no other session lists {window.id}: 'kill' ends it")
    linking.unlink(call.registry, window)


@handles("rotate")
async def rotate(call: Call, target: str | None, previous: bool) -> None:
    arranging.rotate(call.registry, call.target(target).window, -1 if previous else 1)


@handles("renumber")
async def renumber(call: Call, target: str | None) -> None:
    ordering.renumber(call.registry, call.target(target).session)


def placement_in(args: dict[str, Any]) -> arranging.Placement:
    """Removes the placement's arguments from `args`."""
    del args["down"]
    return arranging.Placement(*map(args.pop, ("right", "before", "full", "size")))


def placed(call: Call, pane: Pane, stay: bool, session: Session) -> dict[str, str]:
    """The result of a command that placed a pane. The focus follows, unless it must `stay`."""
    window = call.registry.window_seen_from(session, pane)
    session = window.session
    if not stay:
        viewing.focus(call.registry, call.client_of(session), pane, window)
    return {"session": session.name, "pane": pane.id}

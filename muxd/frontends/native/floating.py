"""Commands that show, hide, move and tile floating panes."""

import os
from typing import Any

from muxd.frontends.native.opening import launch_near
from muxd.frontends.native.windows import placed
from muxd.model.floating import Floating
from muxd.model.objects import Client
from muxd.model.targets import Target
from muxd.operations import configuring, floating, opening, viewing
from muxd.operations.arranging import Placement
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.process.launching import Launcher
from muxproto.commands.table.floating import SCRATCH
from muxproto.text import quoted
from muxproto.wire.errors import NotFound, Refused, UsageError


@handles("float")
async def toggle(
    call: Call,
    target: str | None,
    name: str | None,
    new: bool,
    size: str | None,
    at: list[int] | None,
    follow: bool,
    show: bool,
    hide: bool,
    detached: bool,
    *,
    programs: Programs,
    launcher: Launcher,
    **program: Any,
) -> dict[str, Any]:
    registry = call.registry
    async with programs.creating:
        found = call.placed(target)
        if new:
            pane = None
        elif (
            name is None and target and found.named == "pane" and found.pane in found.window.floats
        ):
            pane, found = found.pane, _in_view(call, found)
        elif name is None and hide and target and found.named == "pane":
            raise Refused(f"{found.pane.id} is tiled, and cannot be hidden: 'float-pane' floats it")
        else:
            name = name or _default_name(found, program["argv"])
            pane = floating.named(found.session, name)
        if pane is None and hide:
            raise NotFound(f"no floating pane {quoted(name or '')}: 'panes' lists them")
        window = found.window
        if pane is None:
            place = _as_given(Floating(follows=name == SCRATCH), size, at, follow)
            place = place if at else floating.cascaded(window, place)
            launch = launch_near(call, launcher, found, **program)
            async with opening.floating_pane(programs, registry, found, place, launch) as pane:
                if name:
                    configuring.set_option(registry, "pane_name", name, pane)
                return placed(call, pane, detached, window.session) | {"hidden": False}
    with registry.changing():
        before = registry.windows[pane].floats[pane]
        floating.change(registry, pane, _as_given(before, size, at, follow))
        if hide or (window.shows(pane) and not show):
            floating.hide(registry, pane)
            if call.client and hide:  # no key of its own was used, that would also bring it back
                _say_how_to_show(call, call.client)
            return {"session": window.session.name, "pane": pane.id, "hidden": True}
        floating.show(registry, pane, window)
        return placed(call, pane, detached, window.session) | {"hidden": False}


def _say_how_to_show(call: Call, client: Client) -> None:
    keys = call.registry.config.keys_for("palette", client.session.options)
    way = f"press {keys} and type 'hidden'" if keys else "choose it in the overview"
    call.registry.tell(client.session, f"It runs on. To show it, {way}.")


def _in_view(call: Call, found: Target) -> Target:
    """A pane that follows the user is shown where they are, and any other in its own window."""
    if not found.window.floats[found.pane].follows:
        return found
    client = call.client_of(found.session)
    return found._replace(window=client.window if client else found.session.current)


def _default_name(found: Target, argv: list[bytes] | None) -> str:
    """A program goes by its own name if the scratch pane runs another, or it would not start."""
    if not argv:
        return SCRATCH
    own = os.path.basename(argv[0]).decode(errors="replace")
    scratch = floating.named(found.session, SCRATCH)
    is_taken = scratch is not None and list(scratch.origin.argv) != argv
    return own if is_taken or floating.named(found.session, own) else SCRATCH


def _as_given(place: Floating, size: str | None, at: list[int] | None, follow: bool) -> Floating:
    place = place._replace(size=size or place.size, follows=follow or place.follows)
    return place.moved(*at) if at else place


@handles("float-pane")
async def float_pane(
    call: Call, target: str | None, size: str | None, at: list[int] | None, right: bool, down: bool
) -> dict[str, Any]:
    registry = call.registry
    pane: Pane = call.pane(target)
    if client := registry.popups.get(pane):
        floating.tile_popup(registry, client, Placement(across=not down))
        return {"pane": pane.id, "floating": False}
    window = call.placed(target).window
    was_floating = pane in window.floats
    if was_floating and (size or at):
        raise UsageError(f"{pane.id} floats already: 'resize-pane' and 'move-pane' place it")
    if not was_floating and (right or down):
        raise UsageError(f"{pane.id} is tiled already: 'join' moves it")
    with registry.changing():
        if was_floating:
            floating.tile(registry, pane, Placement(across=right) if right or down else None)
        else:
            place = _as_given(Floating(), size, at, follow=False)
            floating.float_tiled(registry, pane, place if at else floating.cascaded(window, place))
        viewing.focus(registry, call.client_of(window.session), pane, window)
    return {"pane": pane.id, "floating": not was_floating}


@handles("move-pane")
async def move_pane(
    call: Call, target: str | None, at: list[int] | None, **cells: int | None
) -> None:
    window, pane, *_ = call.target(target)
    left, right, up, down = (cells[way] or 0 for way in ("left", "right", "up", "down"))
    if at and (place := window.floats.get(pane)):
        x, y, _, _ = place.outer(window.size)
        right, down = at[0] - x, at[1] - y
    floating.move_by(call.registry, pane, right - left, down - up)

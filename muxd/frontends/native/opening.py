"""Commands that start a program in a pane of a session."""

from typing import Any

from muxd.frontends.native.windows import placed, placement_in
from muxd.model.objects import clamped
from muxd.model.rules import size_for
from muxd.model.targets import Target
from muxd.operations import arranging, floating, opening
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.process.launching import Launch, Launcher
from muxproto.wire.errors import Refused


@handles("split")
async def split(
    call: Call,
    target: str | None,
    detached: bool,
    *,
    programs: Programs,
    launcher: Launcher,
    **program: Any,
) -> dict[str, str]:
    placement = placement_in(program)
    async with programs.creating:
        found = call.placed(target)
        launch = launch_near(call, launcher, found, **program)
        async with opening.split(programs, call.registry, found, placement, launch) as new:
            return placed(call, new, detached, found.session)


@handles("window")
async def window(
    call: Call,
    target: str | None,
    name: str | None,
    index: int | None,
    size: list[int] | None,
    detached: bool,
    *,
    programs: Programs,
    launcher: Launcher,
    **program: Any,
) -> dict[str, str]:
    registry = call.registry
    async with programs.creating:
        beside = (found := call.placed(target)).window
        pinned = clamped(*size) if size else None
        usual = size_for(beside, beside.session.active_client(), registry.config, simple=False)
        launch = launch_near(call, launcher, found, **program)
        async with opening.pane_near(programs, found, launch, pinned or usual) as new:
            arranging.open_window(registry, new, beside, pinned or usual, name, index)
            if pinned:
                arranging.pin(registry, registry.windows[new], pinned, None)
            with floating.changing_windows(registry, call.client_of(beside.session)):
                return placed(call, new, detached, beside.session)


@handles("respawn")
async def respawn(
    call: Call,
    target: str | None,
    cwd: bytes | None,
    env: list[bytes] | None,
    argv: list[bytes] | None,
    *,
    programs: Programs,
    launcher: Launcher,
) -> dict[str, str]:
    async with programs.creating:
        found = call.target(call.exact_pane(target).id)
        session, pane = found.session, found.pane
        was = pane.origin
        if not (was.cwd or argv):
            raise Refused(f"{pane.id} has no record of its command: give -- CMD")
        variables = {each.partition(b"=")[0]: each for each in (*was.env, *(env or ()))}
        cwd = cwd or was.cwd or pane.directory.current()
        launch = launcher.launch(call, session, argv or [*was.argv], cwd, [*variables.values()])
        await programs.restart(pane, launch)
        return {"session": session.name, "pane": pane.id}


def launch_near(
    call: Call, launcher: Launcher, near: Target, cwd: bytes | None, **program: Any
) -> Launch:
    """By default, a new pane starts in the directory of the one that it joins."""
    return launcher.launch(call, near.session, cwd=cwd or near.pane.directory.current(), **program)

"""Commands that make, choose, move, restart and end panes."""

import os
from dataclasses import replace

from muxd.features.pipes.pipes import Pipes, Ways
from muxd.formats.inert import plain
from muxd.formats.shell import shell_line
from muxd.frontends.tmux.commands.common import (
    PLACE,
    as_server,
    directory,
    failing_as,
    launch_for,
    select,
    show,
)
from muxd.frontends.tmux.commands.windows import index_for, name_window, place_window
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table
from muxd.frontends.tmux.targets import INDEX, beside, last_pane
from muxd.model.targets import Target, in_window
from muxd.operations import arranging, closing, configuring, creating, opening, viewing
from muxd.operations.arranging import Placement
from muxd.operations.ordering import window_at
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher, in_shell
from muxproto.commands.option import PANE, WINDOW
from muxproto.wire.errors import NotFound, Refused

_WAYS = {"L": "left", "R": "right", "U": "up", "D": "down"}


@command("split-window", without="I")
async def split_window(use: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry = use.registry
    async with programs.creating:
        window, pane, *_ = found = use.target()
        placement = _placement(use, found)
        try:
            arranging.room_beside(registry, pane, placement)
        except Refused:
            arranging.zoom(registry, window, None)
            raise Refused("no space for new pane") from None
        with failing_as("create pane failed"):
            launch = launch_for(use, launcher, found.session, directory(use, found))
            async with opening.split(programs, registry, found, placement, launch) as new:
                if not use.has("d"):
                    select(use, window, new)
                    use.go(Target(window, new, window.index))
                arranging.zoom(registry, window, window.focus if use.has("Z") else None)
        use.announce(Target(window, new, window.index), PLACE)


def _placement(use: Invocation, found: Target) -> Placement:
    window, axis = found.window, 0 if use.has("h") else 1
    whole = (window.size if use.has("f") else found.pane.size)[axis]
    cells = use.cells("l", whole, "size", found)
    if cells is None and (percent := use.number("p", range(101), "size", found)) is not None:
        cells = whole * percent // 100
    return Placement(
        use.has("h"), use.has("b"), use.has("f"), None if cells is None else str(cells)
    )


@command("join-pane", "move-pane")
async def join_pane(use: Invocation) -> None:
    registry, source, found = use.registry, use.target(PANE, "s", marked_first=True), use.target()
    with registry.changing():
        for window in (source.window, found.window):
            arranging.zoom(registry, window, None)
    use.refuse_if(source.pane is found.pane, "source and target panes must be different")
    placement = _placement(use, found)
    try:
        arranging.room_beside(registry, found.pane, placement)
    except Refused:
        raise Refused("create pane failed: pane too small") from None
    with registry.changing():
        _unmark(use, source)
        arranging.move_beside(registry, source.pane, found.pane, placement)
        if not use.has("d"):
            select(use, found.window, source.pane)
            show(use, found.window)


@command("break-pane")
async def break_pane(use: Invocation) -> None:
    registry, source, found = use.registry, use.target(PANE, "s"), use.target(INDEX)
    with registry.changing(source.session, found.session):
        arranging.zoom(registry, source.window, None)
        if len(source.window.members) == 1:
            window = place_window(use, source.window, found, moves=True)
        else:
            index = index_for(use, found)
            use.refuse_if(window_at(found.session, index), f"index in use: {index}")
            _unmark(use, source)
            closing.lift(registry, source.pane)
            window = creating.add_window(
                registry, found.session, source.pane, source.window.size, index
            )
            if not use.has("d"):
                show(use, window)
        if use.has("n") or window.name is None:
            name_window(use, window)
    use.announce(in_window(window), PLACE)


def _unmark(use: Invocation, found: Target) -> None:
    if use.registry.marked == found.pane.id:
        arranging.mark(use.registry, None)


@command("swap-pane")
async def swap_pane(use: Invocation) -> None:
    registry, source, target = use.registry, use.target(PANE, "s", marked_first=True), use.target()
    if use.has("DU"):
        other = arranging.step(target.window.panes, target.pane, 1 if use.has("D") else -1)
        source = target._replace(pane=other)
    zoomed = [each.window for each in (source, target) if each.window.zoomed and use.has("Z")]
    with registry.changing(source.session, target.session):
        for each in (source, target):
            arranging.zoom(registry, each.window, None)
        if source.pane is not target.pane:
            arranging.swap(registry, source.pane, target.pane)
            _focus_after_swap(use, source, target)
        for window in zoomed:
            arranging.zoom(registry, window, window.focus)


def _focus_after_swap(use: Invocation, source: Target, target: Target) -> None:
    if source.window.contents is not target.window.contents:
        for window, newcomer in ((source.window, target.pane), (target.window, source.pane)):
            if not use.has("d"):
                select(use, window, newcomer)
            elif window.focus is not newcomer:
                viewing.forget_visit(use.registry, window, newcomer)
        return
    window = target.window
    if not use.has("d") or window.focus is source.pane:
        select(use, window, target.pane)
    if use.has("d") and window.focus is target.pane:
        select(use, window, source.pane)


@command("rotate-window")
async def rotate_window(use: Invocation) -> None:
    window = use.target(WINDOW).window
    at, stays_zoomed = window.panes.index(window.focus), window.zoomed and use.has("Z")
    with use.registry.changing():
        arranging.rotate(use.registry, window, 1 if use.has("D") else -1)
        select(use, window, window.panes[at])
        arranging.zoom(use.registry, window, window.focus if stays_zoomed else None)
    use.go(in_window(window))


@command("select-pane", "last-pane")
async def select_pane(use: Invocation) -> None:
    registry, is_last = use.registry, use.name == "last-pane" or use.has("l")
    window, pane, *_ = found = use.target(WINDOW if use.name == "last-pane" else PANE)
    use.hook = ""
    if is_last:
        others = [each for each in window.panes if each is not window.focus]
        if (last := last_pane(window) or (others[0] if len(others) == 1 else None)) is None:
            raise NotFound("no last pane")
        pane = last
    elif use.has("mM"):
        if use.has("M") or window.zoomed in (None, pane):
            is_marked = registry.marked == pane.id and registry.marked_window() is window
            arranging.mark(registry, None if use.has("M") or is_marked else pane, window)
        return
    elif way := next((name for letter, name in _WAYS.items() if use.has(letter)), None):
        pane = beside(window, pane, way)
        if pane is found.pane:  # there is none on that side
            return
    table = Table(registry, PANE, pane)
    if (style := use.text("P")) is not None:
        table.put("window-style", style)
        table.put("window-active-style", style)
    if use.has("g"):
        use.print(str(table.inherited("window-style")))
    elif use.has("de"):
        configuring.set_option(registry, "input_off", None if use.has("e") else True, pane)
    elif (title := use.code("T")) is not None:
        await arranging.set_title(registry, pane, plain(use.expand(title, found)))
    elif pane is not window.focus or not window.session.shares_focus:
        use.hook = "" if is_last else "after-select-pane"
        select(use, window, pane)
        use.go(Target(window, pane, window.index))


@command("kill-pane")
async def kill_pane(use: Invocation) -> None:
    window, pane, *_ = use.target()
    with use.registry.changing(window.session):
        arranging.zoom(use.registry, window, None)
        for each in window.panes:
            if (each is pane) != use.has("a"):
                closing.close(use.registry, each)


@command("respawn-pane", "respawn-window")
async def respawn(use: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry, kind = use.registry, use.name.partition("-")[2]
    async with programs.creating:
        found = use.target(kind)
        pane, *others = found.window.panes if kind == WINDOW else [found.pane]
        if not use.has("k") and not all(each.has_ended for each in (pane, *others)):
            where = use.expand(PLACE if kind == PANE else "#S:#I", found)
            raise Refused(f"respawn {kind} failed: {kind} {plain(where)} still active")
        cwd = directory(use, found) if use.has("c") else pane.origin.cwd or directory(use, found)
        with failing_as(f"respawn {kind} failed"):
            await programs.restart(
                pane, launch_for(use, launcher, found.session, cwd, pane.origin.argv)
            )
        with registry.changing():
            for each in (other for other in others if other.id in registry.panes):
                closing.close(registry, each)


@command("pipe-pane")
async def pipe_pane(use: Invocation, *, pipes: Pipes, launcher: Launcher) -> None:
    found = use.target()
    use.refuse_if(found.pane.has_ended, "target pane has exited")
    was_open = "pipe" in found.pane.uses
    pipes.close(found.pane)
    if (line := use.word(0)) and not (was_open and use.has("o")):
        line = use.reading().expand_for_shell(line, use.place(found), use.extra, with_time=True)
        call = replace(use.call, caller=as_server(use))
        argv = in_shell(os.fsencode(shell_line(line)))
        launch = launcher.outside(call, found.pane, argv, directory(use, found))
        await pipes.open(found.pane, launch, Ways(use.has("O") or not use.has("I"), use.has("I")))

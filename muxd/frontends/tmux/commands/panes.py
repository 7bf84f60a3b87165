"""Commands that make, choose, move, restart and end panes."""

from functools import partial

from muxd.features.pipes.pipes import Pipes, Ways
from muxd.formats.inert import plain
from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.commands.common import (
    PLACE,
    directory,
    failing_as,
    launch_for,
    select,
    shell_launch,
    show,
)
from muxd.frontends.tmux.commands.windows import index_for, name_window, place_window
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table
from muxd.frontends.tmux.targets import INDEX, beside, last_pane
from muxd.model.floating import Floating
from muxd.model.layout import Rect
from muxd.model.objects import WindowLink
from muxd.model.targets import Target, in_window
from muxd.operations import arranging, closing, configuring, creating, opening, viewing
from muxd.operations.arranging import Placement
from muxd.operations.ordering import window_at
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.pane.program import Origin
from muxd.process.launching import Launcher
from muxproto.commands.option import PANE, WINDOW
from muxproto.wire.errors import NotFound, Refused

_WAYS = {"L": "left", "R": "right", "U": "up", "D": "down"}
_OPTIONS_BY_FLAG = (
    ("s", "window-style"),
    ("s", "window-active-style"),
    ("S", "pane-active-border-style"),
    ("R", "pane-border-style"),
    ("m", "remain-on-exit-format"),
)


@command("split-window", "new-pane")
async def split_window(cmd: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry = cmd.registry
    is_empty = cmd.texts() == [""] or (cmd.has("IE") and not cmd.words)
    cmd.refuse_if(cmd.has("E") and not is_empty, "command cannot be given for empty pane")
    cmd.hook = "after-split-window"
    async with programs.creating:
        window, pane, *_ = target = cmd.target()
        if cmd.name == "new-pane" and not cmd.has("L"):
            opened = partial(
                opening.floating_pane, programs, registry, target, _floating(cmd, target)
            )
        else:
            cmd.refuse_if(pane in window.floats, "can't split a floating pane")
            placement = _placement(cmd, target)
            opened = partial(opening.split, programs, registry, target, placement)
            try:
                arranging.room_beside(registry, pane, placement)
            except Refused:
                arranging.zoom(registry, window, None)
                raise Refused("no space for new pane") from None
        with failing_as("create pane failed"):
            launch = launch_for(cmd, launcher, target.session, directory(cmd, target))
            launch = launch._replace(argv=[], origin=Origin(cwd=launch.cwd)) if is_empty else launch
            async with opened(launch) as new:
                if not cmd.has("d"):
                    select(cmd, window, new)
                    cmd.go(Target(window, new, window.index))
                arranging.zoom(registry, window, window.focus if cmd.has("Z") else None)
                _give_options(cmd, Table(registry, PANE, new))
        cmd.announce(Target(window, new, window.index), PLACE)
    if is_empty and cmd.has("I"):
        await files.show_input(cmd, new)


def _floating(cmd: Invocation, target: Target) -> Floating:
    """tmux's flags give what is inside the frame. Each pane starts a step on from the last."""
    window = target.window
    steps = len(window.floats) + 1
    defaults = (4 * steps, 2 * steps, window.size[0] // 2, window.size[1] // 4)
    with failing_as("size or position"):
        given = [
            cmd.cells(letter, window.size[at % 2], letter, target)
            for at, letter in enumerate("XYxy")
        ]
    x, y, cols, rows = (
        usual if own is None else own for own, usual in zip(given, defaults, strict=True)
    )
    return Floating().placed(Rect(x - 1, y - 1, cols + 2, rows + 2))


def _give_options(cmd: Invocation, table: Table) -> None:
    if cmd.has("km"):
        table.put("remain-on-exit", "key")
    for letter, name in _OPTIONS_BY_FLAG:
        if (value := cmd.code(letter)) is not None:
            table.put(name, value)


def _placement(cmd: Invocation, target: Target) -> Placement:
    window = target.window
    axis = 0 if cmd.has("h") else 1
    whole = (window.size if cmd.has("f") else target.pane.size)[axis]
    cells = cmd.cells("l", whole, "size", target)
    if cells is None and (percent := cmd.number("p", range(101), "size", target)) is not None:
        cells = whole * percent // 100
    return Placement(
        cmd.has("h"), cmd.has("b"), cmd.has("f"), None if cells is None else str(cells)
    )


@command("join-pane", "move-pane")
async def join_pane(cmd: Invocation) -> None:
    registry = cmd.registry
    source = cmd.target(PANE, "s", marked_first=True)
    target = cmd.target()
    with registry.changing():
        for window in (source.window, target.window):
            arranging.zoom(registry, window, None)
    cmd.refuse_if(source.pane is target.pane, "source and target panes must be different")
    placement = _placement(cmd, target)
    try:
        arranging.room_beside(registry, target.pane, placement)
    except Refused:
        raise Refused("create pane failed: pane too small") from None
    with registry.changing():
        _unmark(cmd, source)
        arranging.move_beside(registry, source.pane, target.pane, placement)
        if not cmd.has("d"):
            select(cmd, target.window, source.pane)
            show(cmd, target.window)


@command("break-pane")
async def break_pane(cmd: Invocation) -> None:
    registry = cmd.registry
    source = cmd.target(PANE, "s")
    target = cmd.target(INDEX)
    with registry.changing(source.session, target.session):
        arranging.zoom(registry, source.window, None)
        if source.window.tiled == [source.pane]:
            window = place_window(cmd, source.window, target, moves=True)
        else:
            index = index_for(cmd, target)
            cmd.refuse_if(window_at(target.session, index), f"index in use: {index}")
            _unmark(cmd, source)
            closing.lift(registry, source.pane)
            window = creating.add_window(
                registry, target.session, source.pane, source.window.size, index
            )
            if not cmd.has("d"):
                show(cmd, window)
        if cmd.has("n") or window.name is None:
            name_window(cmd, window)
    cmd.announce(in_window(window), PLACE)


def _unmark(cmd: Invocation, target: Target) -> None:
    if cmd.registry.marked == target.pane.id:
        arranging.mark(cmd.registry, None)


@command("swap-pane")
async def swap_pane(cmd: Invocation) -> None:
    registry = cmd.registry
    source = cmd.target(PANE, "s", marked_first=True)
    target = cmd.target()
    if cmd.has("DU"):
        peers = arranging.peers(target.window, target.pane)
        other = arranging.step(peers, target.pane, 1 if cmd.has("D") else -1)
        source = target._replace(pane=other)
    zoomed = [each.window for each in (source, target) if each.window.zoomed and cmd.has("Z")]
    with registry.changing(source.session, target.session):
        for each in (source, target):
            arranging.zoom(registry, each.window, None)
        if source.pane is not target.pane:
            arranging.swap(registry, source.pane, target.pane)
            _focus_after_swap(cmd, source, target)
        for window in zoomed:
            arranging.zoom(registry, window, window.focus)


def _focus_after_swap(cmd: Invocation, source: Target, target: Target) -> None:
    if source.window.contents is not target.window.contents:
        for window, newcomer in ((source.window, target.pane), (target.window, source.pane)):
            if not cmd.has("d"):
                select(cmd, window, newcomer)
            elif window.focus is not newcomer:
                viewing.forget_visit(cmd.registry, window, newcomer)
        return
    window = target.window
    if not cmd.has("d") or window.focus is source.pane:
        select(cmd, window, target.pane)
    if cmd.has("d") and window.focus is target.pane:
        select(cmd, window, source.pane)


@command("rotate-window")
async def rotate_window(cmd: Invocation) -> None:
    window = cmd.target(WINDOW).window
    at = window.panes.index(window.focus)
    stays_zoomed = window.zoomed and cmd.has("Z")
    with cmd.registry.changing():
        arranging.rotate(cmd.registry, window, 1 if cmd.has("D") else -1)
        select(cmd, window, window.panes[at])
        arranging.zoom(cmd.registry, window, window.focus if stays_zoomed else None)
    cmd.go(in_window(window))


@command("select-pane", "last-pane")
async def select_pane(cmd: Invocation) -> None:
    registry = cmd.registry
    is_last = cmd.name == "last-pane" or cmd.has("l")
    window, pane, *_ = target = cmd.target(WINDOW if cmd.name == "last-pane" else PANE)
    cmd.hook = ""
    if is_last:
        others = list(filter(window.shows, window.panes))
        others.remove(window.focus)
        if (last := last_pane(window) or (others[0] if len(others) == 1 else None)) is None:
            raise NotFound("no last pane")
        pane = last
    elif cmd.has("mM"):
        if cmd.has("M") or window.zoomed in (None, pane):
            is_marked = registry.marked == pane.id and registry.marked_window() is window
            arranging.mark(registry, None if cmd.has("M") or is_marked else pane, window)
        return
    elif way := next((name for letter, name in _WAYS.items() if cmd.has(letter)), None):
        pane = beside(window, pane, way)
        if pane is target.pane:  # there is none on that side
            return
    table = Table(registry, PANE, pane)
    if (style := cmd.text("P")) is not None:
        table.put("window-style", style)
        table.put("window-active-style", style)
    if cmd.has("g"):
        cmd.print(str(table.inherited("window-style")))
    elif cmd.has("de"):
        configuring.set_option(registry, "input_off", None if cmd.has("e") else True, pane)
    elif (title := cmd.code("T")) is not None:
        await arranging.set_title(registry, pane, plain(cmd.expand(title, target)))
    elif pane is not window.focus or not window.session.shares_focus or _has_own_pane(cmd):
        cmd.hook = "" if is_last else "after-select-pane"
        select(cmd, window, pane)
        cmd.go(Target(window, pane, window.index))


def _has_own_pane(cmd: Invocation) -> bool:
    return bool(cmd.call.client and cmd.call.client.has_own_pane)


@command("kill-pane")
async def kill_pane(cmd: Invocation) -> None:
    window, pane, *_ = cmd.target()
    with cmd.registry.changing(window.session):
        arranging.zoom(cmd.registry, window, None)
        for each in closing.own_panes(window) if cmd.has("a") else [pane]:
            if (each is pane) != cmd.has("a"):
                closing.close(cmd.registry, each)


@command("respawn-pane", "respawn-window")
async def respawn(cmd: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry = cmd.registry
    kind = cmd.name.partition("-")[2]
    async with programs.creating:
        target = cmd.target(kind)
        pane, *others = _respawned(target.window) if kind == WINDOW else [target.pane]
        if not cmd.has("k") and not all(each.has_ended for each in (pane, *others)):
            where = cmd.expand(PLACE if kind == PANE else "#S:#I", target)
            raise Refused(f"respawn {kind} failed: {kind} {plain(where)} still active")
        cwd = directory(cmd, target) if cmd.has("c") else pane.origin.cwd or directory(cmd, target)
        with failing_as(f"respawn {kind} failed"):
            launch = launch_for(cmd, launcher, target.session, cwd, pane.origin.argv)
            await programs.restart(pane, launch)
        with registry.changing():
            for each in (other for other in others if other.id in registry.panes):
                closing.close(registry, each)


def _respawned(window: WindowLink) -> list[Pane]:
    """The first is started again, and the others end."""
    return window.tiled + closing.floats_staying_in(window)


@command("pipe-pane")
async def pipe_pane(cmd: Invocation, *, pipes: Pipes, launcher: Launcher) -> None:
    target = cmd.target()
    cmd.refuse_if(target.pane.has_ended, "target pane has exited")
    was_open = "pipe" in target.pane.uses
    pipes.close(target.pane)
    if (line := cmd.word(0)) and not (was_open and cmd.has("o")):
        line = cmd.expand_for_shell(line, target, with_time=True)
        launch = shell_launch(cmd, launcher, target, line)
        await pipes.open(target.pane, launch, Ways(cmd.has("O") or not cmd.has("I"), cmd.has("I")))

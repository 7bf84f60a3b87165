"""Commands that make, choose, move, link and end windows."""

from muxd.frontends.tmux.commands.common import (
    PLACE,
    default_size,
    directory,
    failing_as,
    launch_for,
    name_from,
    show,
    with_own_focus,
)
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table, value_of
from muxd.frontends.tmux.targets import INDEX, is_relative
from muxd.model.objects import WindowLink
from muxd.model.rules import size_for
from muxd.model.targets import Target, in_window
from muxd.operations import arranging, creating, linking, opening, ordering
from muxd.operations.ordering import make_way, window_at
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher
from muxproto.commands.option import SESSION, WINDOW
from muxproto.wire.errors import NotFound, Refused


@command("new-window")
async def new_window(cmd: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry = cmd.registry
    async with programs.creating:
        target = cmd.target(INDEX)
        session, index = target.session, target.index
        if cmd.has("S") and index is None and (existing := _named(cmd, target)):
            cmd.hook = ""
            if not cmd.has("d"):
                show(cmd, existing)
            return
        is_in_use = not cmd.has("abk") and window_at(session, index)
        cmd.refuse_if(is_in_use, f"create window failed: index {index} in use")
        size = default_size(cmd, session)
        if (client := session.active_client()) and all(client.size):
            size = size_for(session.current, client, registry.config, simple=False)
        with failing_as("create window failed"):
            launch = launch_for(cmd, launcher, session, directory(cmd, target))
            async with opening.pane_near(programs, target, launch, size) as pane:
                index = index_for(cmd, target)
                replaced = window_at(session, index)
                window = creating.add_window(registry, session, pane, size, index)
                name_window(cmd, window)
                if not cmd.has("d") or replaced is session.current:
                    show(cmd, window)
                if replaced:
                    linking.unlink(registry, replaced)
        cmd.announce(in_window(window), PLACE)


def _named(cmd: Invocation, target: Target) -> WindowLink | None:
    name = None if (written := cmd.code("n")) is None else name_from(cmd, written, target)
    windows = [each for each in target.session.windows if cmd.name_of(each) == name]
    cmd.refuse_if(len(windows) > 1, f"multiple windows named {written}")
    return next(iter(windows), None)


def name_window(cmd: Invocation, window: WindowLink) -> None:
    """Give a new window the name that -n asks for."""
    if (written := cmd.code("n")) is not None:
        arranging.name_new_window(cmd.registry, window, name_from(cmd, written, in_window(window)))
        Table(cmd.registry, WINDOW, window).put("automatic-rename", "off")
    elif value_of(cmd.registry, "automatic-rename") == "off":
        arranging.name_new_window(cmd.registry, window, window.focus.started_as)


def index_for(cmd: Invocation, target: Target) -> int:
    """Where a window is to go. For -a and -b, this moves the windows that are in its way."""
    is_free = target.index not in (None, target.window.index) and not is_relative(
        cmd.text("t") or ""
    )
    if not cmd.has("ab") or (is_free and cmd.name == "new-window"):
        return cmd.registry.free_index(target.session) if target.index is None else target.index
    make_way(target.session, index := target.window.index + (not cmd.has("b")))
    return index


@command("rename-window")
async def rename_window(cmd: Invocation) -> None:
    target = cmd.target(WINDOW)
    with cmd.registry.changing():
        arranging.rename(cmd.registry, target.window, name_from(cmd, cmd.word(0) or "", target))
        Table(cmd.registry, WINDOW, target.window).put("automatic-rename", "off")


@command("select-window", "next-window", "previous-window", "last-window")
async def select_window(cmd: Invocation) -> None:
    target = cmd.target(WINDOW if cmd.name == "select-window" else SESSION)
    session = target.session
    client = with_own_focus(cmd, target.session)
    current = client.window if client else session.current
    way = cmd.name.partition("-")[0]
    way = next((each for each in ("next", "previous", "last") if cmd.has(each[0])), way)
    window: WindowLink | None = target.window
    if way in ("next", "previous"):
        at = session.windows.index(current)
        others = (session.windows[at + 1 :] + session.windows[:at])[:: 1 if way == "next" else -1]
        flagged = (each for each in others if each.activity or each.bell or each.silence)
        window = next(flagged if cmd.has("a") else iter(others), None)
    elif way == "last" or (cmd.has("T") and target.window is current):
        place = cmd.place(in_window(current), client)
        way = "last"
        window = place.last_window if place else None
    if window is None:
        raise NotFound(f"no {way} window")
    show(cmd, window)
    cmd.hook = "after-select-window"


@command("kill-window")
async def kill_window(cmd: Invocation) -> None:
    window = cmd.target(WINDOW).window
    others = [each for each in window.session.windows if each is not window]
    with cmd.registry.changing():
        for each in others if cmd.has("a") else [window]:
            if each.links:
                linking.close_window(cmd.registry, each)


@command("unlink-window")
async def unlink_window(cmd: Invocation) -> None:
    window = cmd.target(WINDOW).window
    cmd.refuse_if(not (cmd.has("k") or window.is_linked), "window only linked to one session")
    linking.unlink(cmd.registry, window)


@command("move-window", "link-window")
async def move_window(cmd: Invocation) -> None:
    source = cmd.target(WINDOW, "s").window
    if cmd.has("r"):
        if (target := cmd.optional_target(SESSION)) is None:
            raise Refused("")  # tmux says nothing, and skips the rest of the line
        ordering.renumber(cmd.registry, target.session)
        return
    session = source.session
    with cmd.registry.changing(session):
        place_window(cmd, source, cmd.target(INDEX), moves=cmd.name == "move-window")
        if not cmd.has("s"):
            ordering.close_gaps(cmd.registry, session)


def place_window(cmd: Invocation, source: WindowLink, target: Target, moves: bool) -> WindowLink:
    registry = cmd.registry
    session = target.session
    linking.check_apart(source.session, session)
    with registry.changing(session):
        index = index_for(cmd, target)
        if replaced := window_at(session, index):
            cmd.refuse_if(replaced.contents is source.contents, f"same index: {index}")
            cmd.refuse_if(not cmd.has("k"), f"index in use: {index}")
        shows = not cmd.has("d") or replaced is session.current
        window = (linking.relink if moves else linking.link)(registry, source, session, index)
        if shows:
            _show_in_place(cmd, window)
        if replaced:
            linking.unlink(registry, replaced)
    return window


def _show_in_place(cmd: Invocation, window: WindowLink) -> None:
    """Like `show`, but the commands that follow keep their default target."""
    before = cmd.state.current
    show(cmd, window)
    cmd.state.current = before


@command("swap-window")
async def swap_window(cmd: Invocation) -> None:
    source, target = cmd.target(WINDOW, "s", marked_first=True).window, cmd.target(WINDOW).window
    linking.check_apart(source.session, target.session, "can't move window, sessions are grouped")
    if source.contents is not target.contents:
        with cmd.registry.changing():
            linking.exchange(cmd.registry, source, target)
            if cmd.has("d"):
                _show_in_place(cmd, target)
            if cmd.has("d") and source.session is not target.session:
                _show_in_place(cmd, source)

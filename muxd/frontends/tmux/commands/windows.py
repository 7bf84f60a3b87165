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
from muxd.frontends.tmux.targets import INDEX
from muxd.model.objects import WindowLink
from muxd.model.rules import size_for
from muxd.model.targets import Target, in_window
from muxd.operations import arranging, creating, linking, opening, ordering
from muxd.operations.ordering import make_way, window_at
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher
from muxproto.commands.option import SESSION, WINDOW
from muxproto.wire.errors import NotFound


@command("new-window")
async def new_window(use: Invocation, *, programs: Programs, launcher: Launcher) -> None:
    registry = use.registry
    async with programs.creating:
        found = use.target(INDEX)
        session, index = found.session, found.index
        if use.has("S") and index is None and (existing := _named(use, found)):
            use.hook = ""
            return None if use.has("d") else show(use, existing)
        is_in_use = not use.has("abk") and window_at(session, index)
        use.refuse_if(is_in_use, f"create window failed: index {index} in use")
        size = default_size(use, session)
        if (client := session.active_client()) and all(client.size):
            size = size_for(session.current, client, registry.config, simple=False)
        with failing_as("create window failed"):
            launch = launch_for(use, launcher, session, directory(use, found))
            async with opening.pane_near(programs, found, launch, size) as pane:
                index = index_for(use, found)
                replaced = window_at(session, index)
                window = creating.add_window(registry, session, pane, size, index)
                name_window(use, window)
                if not use.has("d") or replaced is session.current:
                    show(use, window)
                if replaced:
                    linking.unlink(registry, replaced)
        use.announce(in_window(window), PLACE)
        return None


def _named(use: Invocation, found: Target) -> WindowLink | None:
    name = None if (written := use.code("n")) is None else name_from(use, written, found)
    windows = [each for each in found.session.windows if use.name_of(each) == name]
    use.refuse_if(len(windows) > 1, f"multiple windows named {written}")
    return next(iter(windows), None)


def name_window(use: Invocation, window: WindowLink) -> None:
    """Give a new window the name that -n asks for."""
    if (written := use.code("n")) is not None:
        arranging.name_new_window(use.registry, window, name_from(use, written, in_window(window)))
        Table(use.registry, WINDOW, window).put("automatic-rename", "off")
    elif value_of(use.registry, "automatic-rename") == "off":
        arranging.name_new_window(use.registry, window, window.focus.started_as)


def index_for(use: Invocation, found: Target) -> int:
    """Where a window is to go. For -a and -b, this moves the windows that are in its way."""
    is_free = found.index not in (None, found.window.index)
    if not use.has("ab") or (is_free and use.name == "new-window"):
        return use.registry.free_index(found.session) if found.index is None else found.index
    make_way(found.session, index := found.window.index + (not use.has("b")))
    return index


@command("rename-window")
async def rename_window(use: Invocation) -> None:
    found = use.target(WINDOW)
    with use.registry.changing():
        arranging.rename(use.registry, found.window, name_from(use, use.word(0) or "", found))
        Table(use.registry, WINDOW, found.window).put("automatic-rename", "off")


@command("select-window", "next-window", "previous-window", "last-window")
async def select_window(use: Invocation) -> None:
    found = use.target(WINDOW if use.name == "select-window" else SESSION)
    session, client = found.session, with_own_focus(use, found.session)
    current, way = client.window if client else session.current, use.name.partition("-")[0]
    way = next((each for each in ("next", "previous", "last") if use.has(each[0])), way)
    window: WindowLink | None = found.window
    if way in ("next", "previous"):
        at = session.windows.index(current)
        others = (session.windows[at + 1 :] + session.windows[:at])[:: 1 if way == "next" else -1]
        flagged = (each for each in others if each.activity or each.bell or each.silence)
        window = next(flagged if use.has("a") else iter(others), None)
    elif way == "last" or (use.has("T") and found.window is current):
        place, way = use.place(in_window(current), client), "last"
        window = place.last_window if place else None
    if window is None:
        raise NotFound(f"no {way} window")
    show(use, window)
    use.hook = "after-select-window"


@command("kill-window")
async def kill_window(use: Invocation) -> None:
    window = use.target(WINDOW).window
    ending = (
        [each for each in window.session.windows if each is not window]
        if use.has("a")
        else [window]
    )
    with use.registry.changing():
        for each in ending:
            if each.links:
                linking.close_window(use.registry, each)


@command("unlink-window")
async def unlink_window(use: Invocation) -> None:
    window = use.target(WINDOW).window
    use.refuse_if(not (use.has("k") or window.is_linked), "window only linked to one session")
    linking.unlink(use.registry, window)


@command("move-window", "link-window")
async def move_window(use: Invocation) -> None:
    source = use.target(WINDOW, "s").window
    if use.has("r"):
        ordering.renumber(use.registry, use.target(SESSION).session)
        return
    session = source.session
    with use.registry.changing(session):
        place_window(use, source, use.target(INDEX), moves=use.name == "move-window")
        if not use.has("s"):
            ordering.close_gaps(use.registry, session)


def place_window(use: Invocation, source: WindowLink, found: Target, moves: bool) -> WindowLink:
    registry, session = use.registry, found.session
    linking.check_apart(source.session, session)
    with registry.changing(session):
        index = index_for(use, found)
        if replaced := window_at(session, index):
            use.refuse_if(replaced.contents is source.contents, f"same index: {index}")
            use.refuse_if(not use.has("k"), f"index in use: {index}")
        shows = not use.has("d") or replaced is session.current
        window = (linking.relink if moves else linking.link)(registry, source, session, index)
        if shows:
            _show_in_place(use, window)
        if replaced:
            linking.unlink(registry, replaced)
    return window


def _show_in_place(use: Invocation, window: WindowLink) -> None:
    """These commands do not change where the ones after them start from."""
    before = use.state.current
    show(use, window)
    use.state.current = before


@command("swap-window")
async def swap_window(use: Invocation) -> None:
    source, target = use.target(WINDOW, "s", marked_first=True).window, use.target(WINDOW).window
    linking.check_apart(source.session, target.session, "can't move window, sessions are grouped")
    if source.contents is not target.contents:
        with use.registry.changing():
            linking.exchange(use.registry, source, target)
            if use.has("d"):
                _show_in_place(use, target)
            if use.has("d") and source.session is not target.session:
                _show_in_place(use, source)

"""Commands that make, enter, rename and end sessions, and that end the server."""

import os
import re
from dataclasses import replace

from muxd.features.workspaces.builder import Builder
from muxd.features.workspaces.saves import Saves
from muxd.frontends.folders import Folders
from muxd.frontends.tmux.commands.clients import set_flags
from muxd.frontends.tmux.commands.common import (
    default_size,
    directory,
    failing_as,
    launch_for,
    name_from,
    select,
    settings_given,
)
from muxd.frontends.tmux.commands.windows import name_window
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table
from muxd.model.grants import OWNER
from muxd.model.nesting import check_nesting, sessions_around
from muxd.model.objects import Client, Session, Size
from muxd.model.rules import area
from muxd.model.targets import Target, in_session
from muxd.operations import closing, configuring, creating, opening, viewing
from muxd.operations.arranging import step
from muxd.operations.programs import Programs
from muxd.process.launching import Launcher
from muxd.settings import Environment
from muxproto.commands.arguments import MAX_SIZE
from muxproto.commands.option import PANE, SESSION
from muxproto.commands.rights import INSPECT
from muxproto.wire.errors import NotFound, Refused


@command("new-session")
async def new_session(
    use: Invocation,
    *,
    programs: Programs,
    launcher: Launcher,
    folders: Folders,
    saves: Saves,
    builder: Builder,
) -> None:
    registry, call, group = use.registry, use.call, use.text("t")
    use.refuse_if(
        group is not None and (use.words or use.has("n")),
        "command or window name given with target",
    )
    if call.caller.terminal_id and not use.has("d"):
        await folders.follow(call)
    async with programs.creating:
        name = None if (written := use.code("s")) is None else _session_name(use, written, None)
        target = use.optional_target(SESSION)
        taken = (
            (target.session if target else None) if name is None else registry.sessions.get(name)
        )
        if use.has("A") and not (taken or use.words or group):
            taken = await _restored(use, builder, name)
        if taken and taken.exit_status is None and use.has("A"):
            _enter(use, in_session(taken), detach_others=use.has("DX"))
            return
        use.refuse_if(name and taken and taken.exit_status is None, f"duplicate session: {name}")
        attaches = not use.has("d") and bool(call.transport or call.client)
        if attaches:
            _check_terminal(use)
        member = target.session if target and group is not None else _member_of(use, group)
        prefix = (
            (member.group or member.name) if member else group and _session_name(use, group, None)
        )
        while not name or (written is None and name in registry.sessions):
            creating.skip_ids(registry, sessions=1 if name else 0)
            name = f"{prefix}-{registry.next_session}" if prefix else str(registry.next_session)
        session = await _create(use, programs, launcher, name, member, prefix or "", attaches)
    if attaches:
        _enter(use, in_session(session), detach_others=False)
    elif call.caller.terminal_id:  # a script may take any word on stderr for a failure
        await saves.until_loaded()
        await saves.news.tell_caller(call)
    use.announce(in_session(session), "#{session_name}:")


async def _restored(use: Invocation, builder: Builder, name: str | None) -> Session | None:
    """As for `muxctl attach`, and only for a caller that can then attach."""
    call = use.call
    if use.has("r") or not (call.client or use.state.join or call.caller.terminal_id):
        return None
    _check_terminal(use)
    use.require_owner()
    return await builder.restore_for_attach(call, name)


async def _create(
    use: Invocation,
    programs: Programs,
    launcher: Launcher,
    name: str,
    member: Session | None,
    group: str,
    attaches: bool,
) -> Session:
    """A `group` that has no `member` yet begins with this session."""
    registry = use.registry
    size = _first_size(use, attaches)
    cwd, environment = directory(use, None), Environment()
    if use.call.caller.env and not use.has("E"):
        environment = configuring.updated_variables(
            registry.option("update_environment"), use.call.caller.env
        )
    environment |= dict(setting.partition(b"=")[::2] for setting in settings_given(use))

    def set_up(session: Session) -> Session:
        creating.set_home(registry, session, cwd, group)
        configuring.set_environment(registry, session, environment)
        if use.has("xy"):
            Table(registry, SESSION, session).put("default-size", f"{size[0]}x{size[1]}")
        return session

    if member:
        with registry.changing():
            creating.skip_ids(registry, windows=1)  # tmux makes a window and throws it away
            return set_up(creating.create_in_group(registry, name, member))
    with failing_as("create window failed"):
        launch = launch_for(use, launcher, None, cwd, changes=environment)
        async with opening.new_session(programs, registry, name, launch, size) as session:
            name_window(use, session.current)
            return set_up(session)


def _member_of(use: Invocation, group: str | None) -> Session | None:
    return next((each for each in use.registry.running() if group and each.group == group), None)


def _first_size(use: Invocation, attaches: bool) -> Size:
    own = use.call.terminal_size
    if attaches and all(own) and not use.state.join:
        return area(own, use.registry.config, {}, simple=True)
    size = list(default_size(use, None))
    for axis, (letter, what) in enumerate((("x", "width"), ("y", "height"))):
        given = (
            own[axis]
            if use.text(letter) == "-"
            else use.number(letter, range(1, MAX_SIZE + 1), what)
        )
        size[axis] = given or size[axis]
    return size[0], size[1]


def _session_name(use: Invocation, written: str, found: Target | None) -> str:
    name = name_from(use, written, found).replace(":", "_").replace(".", "_")
    use.refuse_if(not name, "invalid session: ")
    return name


@command("attach-session", right=INSPECT)
async def attach_session(
    use: Invocation, *, programs: Programs, folders: Folders, saves: Saves, builder: Builder
) -> None:
    if use.call.caller.terminal_id:
        await folders.follow(use.call)
    name = re.split("[:.]", use.text("t") or "")[0].removeprefix("=") or None
    if name not in use.registry.sessions and (name or not use.registry.running()):
        async with programs.creating:
            await _restored(use, builder, name)
    if not use.registry.running():
        raise Refused(f"no sessions{await _hint_of_saved_sessions(use, saves)}")
    found = _destination(use, ":.")
    if use.call.transport or use.call.client:
        _check_terminal(use)
        if use.has("c"):
            use.require_owner()
            creating.set_home(use.registry, found.session, directory(use, found))
        _enter(use, found, detach_others=use.has("dx"))


async def _hint_of_saved_sessions(use: Invocation, saves: Saves) -> str:
    """A script gets tmux's words alone. Someone at a terminal may have just rebooted."""
    if use.call.caller.terminal_id:
        await saves.until_loaded()
        return "".join(f"\n{hint}" for hint in saves.news.hint())
    return ""


@command("switch-client", right=INSPECT)
async def switch_client(use: Invocation) -> None:
    client, registry = use.client("c"), use.registry
    found = _destination(use, ":.%=")
    if use.has("r"):
        use.require_owner()
        viewing.set_read_only(registry, client, client.may_type)
    if (table := use.text("T")) is not None:
        use.refuse_if(table not in registry.config.keys, f"table {table} doesn't exist")
        use.viewer(client).scene.table = table
        use.viewer(client).refresh()
        return
    if use.has("np"):
        other = step(registry.running(), client.session, 1 if use.has("n") else -1)
        use.refuse_if(
            other is client.session, f"can't find {'next' if use.has('n') else 'previous'} session"
        )
        found = in_session(other)
    elif use.has("l"):
        last = next((each for each in registry.running() if each.id == client.last_session), None)
        if last is None:
            raise NotFound("can't find last session")
        found = in_session(last)
    _move(use, client, found)


def _destination(use: Invocation, marks_of_a_pane: str) -> Target:
    text = use.text("t") or ""
    if text == "=" or any(mark in text for mark in marks_of_a_pane.rstrip("=")):
        return use.find(text, PANE)
    return in_session(use.find(text, SESSION, unattached_first=True).session)


def _check_terminal(use: Invocation) -> None:
    caller = use.call.caller
    if use.call.client or use.state.join:
        return
    use.refuse_if(not caller.terminal_id, "open terminal failed: not a terminal")
    is_nested = caller.env.get(b"TMUX") and sessions_around(
        use.registry, caller.terminal_id, popups=False
    )
    use.refuse_if(is_nested, "sessions should be nested with care, unset $TMUX to force")


def _enter(use: Invocation, found: Target, detach_others: bool) -> None:
    """Move the caller's client, or make one. A terminal attaches once its commands have run."""
    state, flags = use.state, (use.text("f") or "").split(",")
    read_only = use.has("r") or "read-only" in flags
    _check_terminal(use)
    if detach_others:
        use.require_owner()
        viewing.detach_others(use.registry, found.session, but=use.call.client)
    if use.call.client is None and state.join:
        state.call = replace(state.call, client=state.join(found.window, read_only))
    if client := use.call.client:
        set_flags(use, client, flags)
        _move(use, client, found)
    else:
        viewing.focus(use.registry, None, found.pane, found.window)
        state.attach = {"name": found.session.id, "no_create": True, "read_only": read_only}
        state.flags = use.text("f") or ""
        use.go(found)


def _move(use: Invocation, client: Client, found: Target) -> None:
    registry, env = use.registry, use.viewer(client).caller.env
    if found.session is not client.session:
        check_nesting(registry, client.terminal_id, found.session)
    with registry.changing():
        if found.pane is not found.window.focus and client.may_type:
            select(use, found.window, found.pane)
        viewing.focus(registry, client, found.pane, found.window)
        if env and client.grant == OWNER and not use.has("E"):
            configuring.update_environment(registry, found.session, env)
    use.go(found)


@command("has-session")
async def has_session(use: Invocation) -> None:
    use.target(SESSION)


@command("rename-session")
async def rename_session(use: Invocation) -> None:
    found = use.target(SESSION)
    name = _session_name(use, use.word(0) or "", found)
    taken = use.registry.sessions.get(name, found.session)
    use.refuse_if(
        taken is not found.session and taken.exit_status is None, f"duplicate session: {name}"
    )
    creating.rename(use.registry, found.session, name)


@command("kill-session")
async def kill_session(use: Invocation, *, saves: Saves) -> None:
    registry, session = use.registry, use.target(SESSION).session
    if use.has("C"):
        viewing.clear_alerts(registry, session)
        return
    with registry.changing(session):
        for each in registry.running():
            if (each is session) != use.has("a"):
                closing.kill(registry, each)
    use.call.under_way()
    await saves.settle()  # so that a reboot straight afterwards does not bring it back


@command("start-server")
async def start_server(use: Invocation) -> None:
    """muxd-tmux has started it, if that was needed."""


@command("server-access", without="adrw")
async def server_access(use: Invocation) -> None:
    """Only the server's own user may ever connect, and tmux does not list root."""
    use.refuse_if(
        not use.has("l"),
        "missing user argument" if not use.words else "only -l is supported by muxd",
    )
    if os.geteuid():
        use.print(use.expand("#{user} (W)", None))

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
    cmd: Invocation,
    *,
    programs: Programs,
    launcher: Launcher,
    folders: Folders,
    saves: Saves,
    builder: Builder,
) -> None:
    registry = cmd.registry
    call = cmd.call
    group = cmd.text("t")
    if group is not None and (cmd.words or cmd.has("n")):
        raise Refused("command or window name given with target")
    if call.caller.terminal_id and not cmd.has("d"):
        await folders.follow(call)
    async with programs.creating:
        name = None if (written := cmd.code("s")) is None else _session_name(cmd, written, None)
        target = cmd.optional_target(SESSION)
        taken = (
            (target.session if target else None) if name is None else registry.sessions.get(name)
        )
        if cmd.has("A") and not (taken or cmd.words or group):
            taken = await _restored(cmd, builder, name)
        if taken and taken.exit_status is None and cmd.has("A"):
            _enter(cmd, in_session(taken), detach_others=cmd.has("DX"))
            return
        cmd.refuse_if(name and taken and taken.exit_status is None, f"duplicate session: {name}")
        attaches = not cmd.has("d") and bool(call.transport or call.client)
        if attaches:
            _check_terminal(cmd)
        member = target.session if target and group is not None else _member_of(cmd, group)
        prefix = (
            (member.group or member.name) if member else group and _session_name(cmd, group, None)
        )
        while not name or (written is None and name in registry.sessions):
            creating.skip_ids(registry, sessions=1 if name else 0)
            name = f"{prefix}-{registry.next_session}" if prefix else str(registry.next_session)
        session = await _create(cmd, programs, launcher, name, member, prefix or "", attaches)
    if attaches:
        _enter(cmd, in_session(session), detach_others=False)
    elif call.caller.terminal_id:  # a script may take any word on stderr for a failure
        await saves.until_loaded()
        await saves.news.tell_caller(call)
    cmd.announce(in_session(session), "#{session_name}:")


async def _restored(cmd: Invocation, builder: Builder, name: str | None) -> Session | None:
    """Restore a saved session, as `muxctl attach` does, if the caller can then attach."""
    call = cmd.call
    if cmd.has("r") or not (call.client or cmd.state.join or call.caller.terminal_id):
        return None
    _check_terminal(cmd)
    cmd.require_owner()
    return await builder.restore_for_attach(call, name)


async def _create(
    cmd: Invocation,
    programs: Programs,
    launcher: Launcher,
    name: str,
    member: Session | None,
    group: str,
    attaches: bool,
) -> Session:
    """A `group` that has no `member` yet begins with this session."""
    registry = cmd.registry
    size = _first_size(cmd, attaches)
    cwd = directory(cmd, None)
    environment = Environment()
    if cmd.call.caller.env and not cmd.has("E"):
        environment = configuring.updated_variables(
            registry.option("update_environment"), cmd.call.caller.env
        )
    environment |= dict(setting.partition(b"=")[::2] for setting in settings_given(cmd))

    def set_up(session: Session) -> Session:
        creating.set_home(registry, session, cwd, group)
        configuring.set_environment(registry, session, environment)
        if cmd.has("xy"):
            Table(registry, SESSION, session).put("default-size", f"{size[0]}x{size[1]}")
        return session

    if member:
        with registry.changing():
            creating.skip_ids(registry, windows=1)  # tmux makes a window and throws it away
            return set_up(creating.create_in_group(registry, name, member))
    with failing_as("create window failed"):
        launch = launch_for(cmd, launcher, None, cwd, changes=environment)
        async with opening.new_session(programs, registry, name, launch, size) as session:
            name_window(cmd, session.current)
            return set_up(session)


def _member_of(cmd: Invocation, group: str | None) -> Session | None:
    return next((each for each in cmd.registry.running() if group and each.group == group), None)


def _first_size(cmd: Invocation, attaches: bool) -> Size:
    own = cmd.call.terminal_size
    if attaches and all(own) and not cmd.state.join:
        return area(own, cmd.registry.config, {}, simple=True)
    size = list(default_size(cmd, None))
    for axis, (letter, what) in enumerate((("x", "width"), ("y", "height"))):
        if cmd.text(letter) == "-":
            size[axis] = own[axis] or size[axis]
        else:
            size[axis] = cmd.number(letter, range(1, MAX_SIZE + 1), what) or size[axis]
    return size[0], size[1]


def _session_name(cmd: Invocation, written: str, target: Target | None) -> str:
    name = name_from(cmd, written, target).replace(":", "_").replace(".", "_")
    cmd.refuse_if(not name, "invalid session: ")
    return name


@command("attach-session", right=INSPECT)
async def attach_session(
    cmd: Invocation, *, programs: Programs, folders: Folders, saves: Saves, builder: Builder
) -> None:
    if cmd.call.caller.terminal_id:
        await folders.follow(cmd.call)
    name = re.split("[:.]", cmd.text("t") or "")[0].removeprefix("=") or None
    if name not in cmd.registry.sessions and (name or not cmd.registry.running()):
        async with programs.creating:
            await _restored(cmd, builder, name)
    if not cmd.registry.running():
        raise Refused(f"no sessions{await _hint_of_saved_sessions(cmd, saves)}")
    target = _destination(cmd, ":.")
    if cmd.call.transport or cmd.call.client:
        _check_terminal(cmd)
        if cmd.has("c"):
            cmd.require_owner()
            creating.set_home(cmd.registry, target.session, directory(cmd, target))
        _enter(cmd, target, detach_others=cmd.has("dx"))


async def _hint_of_saved_sessions(cmd: Invocation, saves: Saves) -> str:
    """A script gets tmux's words alone. Someone at a terminal may have just rebooted."""
    if cmd.call.caller.terminal_id:
        await saves.until_loaded()
        return "".join(f"\n{hint}" for hint in saves.news.hint())
    return ""


@command("switch-client", right=INSPECT)
async def switch_client(cmd: Invocation) -> None:
    client = cmd.client("c")
    registry = cmd.registry
    target = _destination(cmd, ":.%")
    if cmd.has("r"):
        cmd.require_owner()
        viewing.set_read_only(registry, client, client.may_type)
    if (table := cmd.text("T")) is not None:
        cmd.refuse_if(table not in registry.config.keys, f"table {table} doesn't exist")
        cmd.viewer(client).scene.table = table
        cmd.viewer(client).refresh()
        return
    if cmd.has("np"):
        other = step(registry.running(), client.session, 1 if cmd.has("n") else -1)
        if other is client.session:
            raise Refused(f"can't find {'next' if cmd.has('n') else 'previous'} session")
        target = in_session(other)
    elif cmd.has("l"):
        last = next((each for each in registry.running() if each.id == client.last_session), None)
        if last is None:
            raise NotFound("can't find last session")
        target = in_session(last)
    _move(cmd, client, target)


def _destination(cmd: Invocation, marks_of_a_pane: str) -> Target:
    text = cmd.text("t") or ""
    if text == "=" or any(mark in text for mark in marks_of_a_pane):
        return cmd.find(text, PANE)
    return in_session(cmd.find(text, SESSION, unattached_first=True).session)


def _check_terminal(cmd: Invocation) -> None:
    caller = cmd.call.caller
    if cmd.call.client or cmd.state.join:
        return
    cmd.refuse_if(not caller.terminal_id, "open terminal failed: not a terminal")
    if caller.env.get(b"TMUX") and sessions_around(cmd.registry, caller.terminal_id, popups=False):
        raise Refused("sessions should be nested with care, unset $TMUX to force")


def _enter(cmd: Invocation, target: Target, detach_others: bool) -> None:
    """Move the caller's client, or make one. A terminal attaches once its commands have run."""
    state = cmd.state
    flags = (cmd.text("f") or "").split(",")
    read_only = cmd.has("r") or "read-only" in flags
    _check_terminal(cmd)
    if detach_others:
        cmd.require_owner()
        hangs_up = cmd.has("x" if cmd.name == "attach-session" else "X")
        viewing.detach_others(cmd.registry, target.session, cmd.call.client, hangs_up)
    if cmd.call.client is None and state.join:
        state.call = replace(state.call, client=state.join(target.window, read_only))
    if client := cmd.call.client:
        set_flags(cmd, client, flags)
        _move(cmd, client, target)
    else:
        viewing.focus(cmd.registry, None, target.pane, target.window)
        state.attach = {"name": target.session.id, "no_create": True, "read_only": read_only}
        state.flags = cmd.text("f") or ""
        cmd.go(target)


def _move(cmd: Invocation, client: Client, target: Target) -> None:
    registry = cmd.registry
    env = cmd.viewer(client).caller.env
    if target.session is not client.session:
        check_nesting(registry, client.terminal_id, target.session)
    with registry.changing():
        if target.pane is not target.window.focus and client.may_type:
            select(cmd, target.window, target.pane)
        viewing.focus(registry, client, target.pane, target.window)
        if env and client.grant == OWNER and not cmd.has("E"):
            configuring.update_environment(registry, target.session, env)
    cmd.go(target)


@command("has-session")
async def has_session(cmd: Invocation) -> None:
    cmd.target(SESSION)


@command("rename-session")
async def rename_session(cmd: Invocation) -> None:
    target = cmd.target(SESSION)
    name = _session_name(cmd, cmd.word(0) or "", target)
    taken = cmd.registry.sessions.get(name, target.session)
    if taken is not target.session and taken.exit_status is None:
        raise Refused(f"duplicate session: {name}")
    creating.rename(cmd.registry, target.session, name)


@command("kill-session")
async def kill_session(cmd: Invocation, *, saves: Saves) -> None:
    registry = cmd.registry
    session = cmd.target(SESSION).session
    if cmd.has("C"):
        viewing.clear_alerts(registry, session)
        return
    with registry.changing(session):
        for each in registry.running():
            if (each is session) != cmd.has("a"):
                closing.kill(registry, each)
    cmd.call.under_way()
    await saves.settle()  # so that a reboot straight afterwards does not bring it back


@command("start-server")
async def start_server(cmd: Invocation) -> None:
    """muxd-tmux has started it, if that was needed."""


@command("server-access", without="adrw")
async def server_access(cmd: Invocation) -> None:
    """Only the server's own user may ever connect, and tmux does not list root."""
    if not cmd.has("l"):
        raise Refused("only -l is supported by muxd" if cmd.words else "missing user argument")
    if os.geteuid():
        cmd.print(cmd.expand("#{user} (W)", None))

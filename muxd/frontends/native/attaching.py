"""Commands that make a session, and attach a client to one."""

from functools import partial
from typing import Any

from muxd.clients.attachment import Attachment
from muxd.clients.attachments import Attachments
from muxd.clients.sight import token_from
from muxd.clients.transport import Transport
from muxd.features.workspaces.builder import Builder
from muxd.features.workspaces.saves import Saves
from muxd.frontends.folders import Folders
from muxd.model.grants import OWNER, READ_ONLY, NotAllowed
from muxd.model.nesting import check_nesting
from muxd.model.objects import Client, Session, Size, WindowLink, clamped
from muxd.model.rules import DEFAULT_SIZE, area
from muxd.model.targets import Target, check_scope, find_session, in_session, is_pane_id
from muxd.operations import arranging, configuring, creating, opening, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.pane.output import Cut
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher
from muxproto.commands.arguments import NAME, Arg
from muxproto.commands.rights import MANAGE
from muxproto.commands.table.sessions import may_create
from muxproto.text import printable, width
from muxproto.wire.errors import Refused
from muxproto.wire.messages import ROWS, Resumption

_START = Cut(0, 0, False, 0)


@handles("attach")
async def attach(
    call: Call,
    name: str | None,
    read_only: bool,
    detach_others: bool,
    no_create: bool,
    argv: list[bytes] | None,
    *,
    programs: Programs,
    launcher: Launcher,
    attachments: Attachments,
    builder: Builder,
    saves: Saves,
    folders: Folders,
) -> dict[str, Any]:
    _free_transport(attachments, call)
    name = "main" if name is None else name
    if call.resume is not None:
        return _reattach(attachments, call, name, read_only)
    await folders.admit(call, takes_folders=True)
    join = partial(_join, attachments, saves, folders, call, read_only=read_only)
    names_a_place = ":" in name or is_pane_id(name)
    async with programs.creating:
        creates = may_create({"no_create": no_create, "read_only": read_only, "argv": argv})
        if creates and not (names_a_place or name in call.registry.sessions):
            call.grant.require(MANAGE, "attach to a new session")
            check_scope(call.grant, name, name)
            if restored := None if argv else await builder.restore_for_attach(call, name):
                return join(in_session(restored))
            Arg("name", "", NAME, "").read(name)
            launch = launcher.launch(call, None, argv)
            made = await _create(programs, call, name, launch, _terminal_size(call))
            return join(in_session(made), greet=not argv)
    found = call.target(name)
    session = found.session
    check_nesting(call.registry, call.caller.terminal_id, session)
    if detach_others and read_only:
        raise Refused("a read-only client cannot detach others: leave out -r or -d")
    if detach_others:
        viewing.detach_others(call.registry, session)
    return join(found)


@handles("new")
async def new(
    call: Call,
    name: str | None,
    detached: bool,
    size: list[int] | None,
    window_name: str | None,
    group: str | None,
    cwd: bytes | None,
    env: list[bytes] | None,
    line: bytes | None,
    argv: list[bytes] | None,
    *,
    programs: Programs,
    launcher: Launcher,
    attachments: Attachments,
    saves: Saves,
    folders: Folders,
) -> dict[str, str]:
    await folders.admit(call, takes_folders=not detached)
    first_size = clamped(*size) if size else DEFAULT_SIZE if detached else _terminal_size(call)
    async with programs.creating:
        name = name or call.registry.free_name()
        check_scope(call.grant, name, name)
        if group is None:
            launch = launcher.launch(call, None, argv, cwd, env, line)
            session = await _create(programs, call, name, launch, first_size)
        else:
            session = creating.create_in_group(call.registry, name, call.placed(group).session)
        window, pane = session.current, session.current.focus
        if window_name:
            arranging.rename(call.registry, window, window_name)
        # An attached client moves instead, and at a console there is no terminal to attach.
        if call.client and not detached:
            viewing.focus(call.registry, call.client, pane, window)
        elif call.transport and not detached:
            join = partial(_join, attachments, saves, folders, call, read_only=False)
            return join(in_session(session), greet=not (argv or group))
    await saves.news.tell_caller(call)
    return {"session": name, "pane": pane.id}


async def _create(programs: Programs, call: Call, name: str, launch: Launch, size: Size) -> Session:
    async with opening.new_session(programs, call.registry, name, launch, size) as session:
        return session


def _join(
    attachments: Attachments,
    saves: Saves,
    folders: Folders,
    call: Call,
    found: Target,
    read_only: bool,
    greet: bool = False,
) -> dict[str, str]:
    window, pane, *_ = found
    registry = call.registry
    transport = _free_transport(attachments, call)
    warnings = folders.config_warning(call)
    news = saves.news.take_all() + saves.take_problems() if greet else []
    with registry.changing():
        attachment = _new_client(attachments, call, transport.id, window, pane, read_only)
        viewing.take_over_popup(registry, attachment.client)
        display = attachments.connect(attachment, transport, call.caller)
        viewing.focus(registry, attachment.client, pane, window)
        if not attachment.client.takes_rows:  # a page has no environment, and takes no size yet
            viewing.activate(registry, attachment.client)
            if attachment.client.grant == OWNER and not call.is_remote:
                configuring.update_environment(registry, window.session, call.caller.env)
    if not pane.ring.end:
        display.start_at(pane, _START)
    if greet:
        _greet(call, pane, warnings + news)
    elif warnings:
        registry.tell(window.session, warnings[0])
    return _describe(attachment.client)


def _reattach(attachments: Attachments, call: Call, name: str, read_only: bool) -> dict[str, Any]:
    """A client that the server has forgotten goes to the pane that it last saw, or to `name`."""
    was = Resumption.from_wire(call.resume if isinstance(call.resume, dict) else {})
    transport = _free_transport(attachments, call)
    if attachments.send_farewell(transport, was, clamped(0, call.caller.rows)[1]):
        return {"session": name, "pane": ""}
    attachment = attachments.known(was.client)
    if attachment and attachment.client.grant != call.grant.narrowed(attachment.client.grant):
        raise NotAllowed("that client has rights that this connection lacks")
    if attachment and attachment.client.takes_rows != _takes_rows(call):
        raise Refused("that client took its output in another form: attach afresh")
    with call.registry.changing():
        if attachment is None:
            place = _last_seen(call, was, name)
            attachment = _new_client(
                attachments, call, was.client or transport.id, *place, read_only
            )
        display = attachments.connect(attachment, transport, call.caller)
    attachment.intake.resume(was)
    display.resume(was.mark, was.overdrawn, was.undone)
    return _describe(attachment.client) | {"input": attachment.intake.receipts.received}


def _new_client(
    attachments: Attachments, call: Call, id: str, window: WindowLink, pane: Pane, read_only: bool
) -> Attachment:
    caller = call.caller
    client = Client(
        id,
        window,
        pane,
        grant=call.grant.narrowed(READ_ONLY if read_only else OWNER),
        terminal=caller.terminal,
        terminal_id=caller.terminal_id,
        pid=0 if call.is_remote else caller.pid,
        terminal_type=caller.env.get(b"TERM", b"").decode(errors="replace")[:256],
        takes_rows=_takes_rows(call),
    )
    viewing.join(call.registry, client)
    return attachments.add(client)


def _takes_rows(call: Call) -> bool:
    return isinstance(call.transport, Transport) and ROWS in call.transport.features


def _free_transport(attachments: Attachments, call: Call) -> Transport:
    """The caller's connection, if a client can attach through it."""
    if call.client:
        call.grant.require(MANAGE, "attach")
    if call.client or (isinstance(call.transport, Transport) and attachments.on(call.transport)):
        raise Refused("this client is attached already: 'switch NAME' moves it")
    if not isinstance(call.transport, Transport):
        raise Refused("attach needs a client's terminal: run it with muxctl")
    return call.transport


def _last_seen(call: Call, was: Resumption, session: str) -> tuple[WindowLink, Pane]:
    token, registry = token_from(was.seen), call.registry
    window = registry.window_of(token.destination.pane) if token else None
    if token and window and call.grant.covers(window.session.name):
        return window, registry.panes[token.destination.pane]
    check_scope(call.grant, session, session)
    window = find_session(registry, session).current
    return window, window.focus


def _terminal_size(call: Call) -> Size:
    size = call.terminal_size
    return area(size, call.registry.config, {}, simple=True) if all(size) else DEFAULT_SIZE


def _greet(call: Call, pane: Pane, news: list[str]) -> None:
    config = call.registry.config
    session = call.registry.windows[pane].session
    way_out = config.keys_for("detach", session.options) or "'muxctl detach'"
    greeting = f"session {printable(session.name)}: {way_out} detaches"
    if keys := config.keys_for("palette", session.options):
        choices = (f"{greeting}, and {keys} is for help", f"{keys} is for help")
        greeting = choices[width(f"[muxd] {choices[0]}") > pane.size[0]]
    pane.notice(f"[muxd] {greeting}")
    for line in (*config.warnings, *news):
        pane.notice(f"[muxd] {line}")


def _describe(client: Client) -> dict[str, str]:
    return {"session": client.session.name, "pane": client.pane.id}

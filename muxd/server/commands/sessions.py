"""Commands that make, join, size and end sessions."""

import os
from typing import Any

from muxd.log import log
from muxd.pane.output import Cut
from muxd.pane.pane import Pane, Watcher
from muxd.pane.worker_thread import all_returned
from muxd.server.call import Call, handles
from muxd.server.clients.attachment import Attachment, clamped
from muxd.server.commands.reattach import reattach
from muxd.server.identity import with_own_identity
from muxd.server.programs import Launch
from muxd.session.model import Session, Size
from muxd.session.nesting import check_nesting
from muxd.session.registry import DEFAULT_SIZE
from muxd.session.targets import is_pane_id
from muxproto.arguments import NAME, Arg
from muxproto.errors import MuxError, Refused
from muxproto.table.sessions import may_create
from muxproto.text import printable

_START = Cut(0, 0, False, 0)


def launch_for(
    call: Call, argv: list[bytes] | None, cwd: bytes | None = None, env: list[bytes] | None = None
) -> Launch:
    """A program with the caller's environment, directory and umask."""
    caller = call.caller
    settings = dict(setting.partition(b"=")[::2] for setting in env or [])
    inherited = caller.env if caller.env and not call.is_remote else dict(os.environb)
    agent = call.server.agent
    agent.offer(inherited.get(b"SSH_AUTH_SOCK", b""))
    stable = {b"SSH_AUTH_SOCK": agent.path} if agent.path else {}
    argv = argv or [os.fsencode(word) for word in call.registry.config.shell]
    variables = with_own_identity(inherited) | stable | settings
    return Launch(argv, variables, call.path(cwd or b""), caller.umask & 0o777)


@handles("attach")
async def attach(
    call: Call,
    name: str | None,
    read_only: bool,
    detach_others: bool,
    no_create: bool,
    argv: list[bytes] | None,
) -> dict[str, Any]:
    _check_attachable(call)
    name = "main" if name is None else name
    if call.resume is not None:
        return reattach(call, name, read_only)
    names_a_place = ":" in name or is_pane_id(name)
    async with call.server.creating:
        creates = may_create({"no_create": no_create, "read_only": read_only, "argv": argv})
        if creates and not (names_a_place or name in call.registry.sessions):
            Arg("name", "", NAME, "").read(name)
            session = await _create(call, name, launch_for(call, argv), _terminal_size(call))
            return _join(call, session.current.focus, read_only, greet=not argv)
    session, _, pane, _ = call.target(name)
    check_nesting(call.registry, call.caller.terminal_id, session)
    if detach_others and read_only:
        raise Refused("a read-only client cannot detach others: leave out -r or -d")
    for client in session.clients.copy() if detach_others else []:
        client.presence.end(
            "detached", f"detached from {printable(session.name)} by another client"
        )
    return _join(call, pane, read_only)


@handles("new")
async def new(
    call: Call,
    name: str | None,
    detached: bool,
    size: list[int] | None,
    cwd: bytes | None,
    env: list[bytes] | None,
    argv: list[bytes] | None,
) -> dict[str, Any]:
    # At a console there is no terminal to attach, and an attached client moves instead.
    joins = not detached and call.connection is not None and call.client is None
    first_size = clamped(*size) if size else DEFAULT_SIZE if detached else _terminal_size(call)
    async with call.server.creating:
        name = name or call.registry.free_name()
        session = await _create(call, name, launch_for(call, argv, cwd, env), first_size)
        pane = session.current.focus
        if call.client and not detached:
            call.registry.focus(call.client, pane)
        return _join(call, pane, False, greet=not argv) if joins else _describe(session, pane)


@handles("detach")
async def detach(call: Call, name: str | None) -> None:
    session = call.target(name).session
    if name is not None:
        call.check_may_change("detach")
    for client in [call.client] if call.client and name is None else session.clients.copy():
        client.presence.end("detached", f"detached from {printable(session.name)}")


@handles("rename")
async def rename(call: Call, target: str, name: str) -> None:
    found = call.target(target)
    if found.named == "session":
        call.registry.rename(found.session, name)
    else:
        found.window.name = name
        call.registry.settle(found.session)


@handles("resize")
async def resize(call: Call, target: str | None, size: list[int] | None) -> None:
    # A pane whose screen is with a thread would be resized later, too late to report a trimming.
    await all_returned(lambda: (p.screen for p in call.target(target).session.panes()))
    found = call.target(target)
    own_size = clamped(call.caller.cols, call.caller.rows)
    for window in [found.window] if found.named in ("window", "pane") else found.session.windows:
        window.pinned = clamped(*size) if size else None
        if not size and all(own_size) and not found.session.active_client():
            window.size = own_size
    with _Trimmings(list(found.session.panes())) as messages:
        call.registry.settle(found.session)
    for message in messages:
        await call.emit(b"", notice=message)


@handles("kill")
async def kill(call: Call, target: str) -> None:
    found = call.target(target)
    if found.named == "session":
        call.registry.kill(found.session)
        return
    for pane in found.window.panes if found.named == "window" else [found.pane]:
        call.registry.close(pane)


class _Trimmings(Watcher):
    """Collects, for a `with` block, what these panes say of history that they had to give up."""

    def __init__(self, panes: list[Pane]) -> None:
        self._panes, self._messages = panes, list[str]()

    def __enter__(self) -> list[str]:
        for pane in self._panes:
            pane.watchers.append(self)
        return self._messages

    def __exit__(self, *_: object) -> None:
        for pane in self._panes:
            pane.watchers.remove(self)

    def pane_trimmed(self, pane: Pane, message: str) -> None:
        self._messages.append(message)


def _check_attachable(call: Call) -> None:
    if call.client or (call.connection and call.connection.attachment):
        raise Refused("this client is attached already: 'switch NAME' moves it")
    if call.connection is None:
        raise Refused("attach needs a client's terminal: run it with muxctl")


def _terminal_size(call: Call) -> Size:
    size = call.client.size if call.client else clamped(call.caller.cols, call.caller.rows)
    return call.registry.area(size, simple=True) if all(size) else DEFAULT_SIZE


async def _create(call: Call, name: str, launch: Launch, size: Size) -> Session:
    registry, programs = call.registry, call.server.programs
    registry.check_name(name)
    pane = await programs.start(launch, name, size, registry.config)
    try:
        session = registry.create(name, pane)
    except MuxError:
        programs.release(pane)
        raise
    log(f"session {name} started: pane {pane.id}, pid {pane.program.pid}")
    return session


def _join(call: Call, pane: Pane, read_only: bool, greet: bool = False) -> dict[str, Any]:
    _check_attachable(call)
    assert call.connection
    window = call.registry.windows[pane]
    session = window.session
    client = Attachment.client_for(call.connection, call.caller, window, read_only)
    call.registry.focus(client, pane)
    attachment = Attachment(call.connection, call.caller, client)
    attachment.start()
    call.registry.join(client)
    if not pane.ring.end:
        attachment.display.start_at(pane, _START)
    if greet:
        config = call.registry.config
        key = next((key for key, line in config.bindings.items() if line == "detach"), None)
        way_out = f"{config.prefix} {key}".replace("C-", "Ctrl-") if key else "'muxctl detach'"
        pane.notice(f"[muxd] session {printable(session.name)}: {way_out} detaches")
        for warning in config.warnings:
            pane.notice(f"[muxd] {warning}")
    return _describe(session, pane)


def _describe(session: Session, pane: Pane) -> dict[str, Any]:
    return {"session": session.name, "pane": pane.id}

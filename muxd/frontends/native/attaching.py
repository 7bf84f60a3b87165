"""Commands that make a session, and attach a client to one."""

from collections.abc import Awaitable, Callable
from typing import Any

from muxd.base.log import log
from muxd.clients.attachment import Attachment
from muxd.clients.attachments import Attachments
from muxd.clients.sight import token_from
from muxd.clients.transport import Transport
from muxd.features.workspaces.builder import Builder
from muxd.features.workspaces.saves import Saves
from muxd.frontends.folders import Folders
from muxd.model.objects import Client, Session, Size, WindowLink, clamped
from muxd.model.registry import Registry
from muxd.model.rules import DEFAULT_SIZE, area
from muxd.model.targets import find_session, is_pane_id
from muxd.operations import configuring, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.nesting import check_nesting
from muxd.operations.programs import Programs
from muxd.pane.output import Cut
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher
from muxproto.commands.arguments import NAME, Arg
from muxproto.commands.table.sessions import may_create
from muxproto.text import printable
from muxproto.wire.errors import MuxError, Refused
from muxproto.wire.messages import Resumption

_START = Cut(0, 0, False, 0)


class AttachingCommands:
    """The handlers of `attach` and `new`."""

    def __init__(
        self,
        programs: Programs,
        launcher: Launcher,
        attachments: Attachments,
        builder: Builder,
        saves: Saves,
        folders: Folders,
        admit: Callable[[Call], Awaitable[None]],
    ) -> None:
        """`admit` returns once the settings are ready for that caller's session."""
        self._admit = admit
        self._builder, self._saves, self._folders = builder, saves, folders
        self._programs, self._launcher, self._attachments = programs, launcher, attachments

    @handles("attach")
    async def attach(
        self,
        call: Call,
        name: str | None,
        read_only: bool,
        detach_others: bool,
        no_create: bool,
        argv: list[bytes] | None,
    ) -> dict[str, Any]:
        self._free_transport(call)
        name = "main" if name is None else name
        if call.resume is not None:
            return self._come_back(call, name, read_only)
        await self._admit(call)
        await self._folders.follow(call)
        await self._saves.until_loaded()
        names_a_place = ":" in name or is_pane_id(name)
        async with self._programs.creating:
            creates = may_create({"no_create": no_create, "read_only": read_only, "argv": argv})
            if creates and not (names_a_place or name in call.registry.sessions):
                return await self._make_and_join(call, name, read_only, argv)
        session, window, pane, _ = call.target(name)
        check_nesting(call.registry, call.caller.terminal_id, session)
        if detach_others and read_only:
            raise Refused("a read-only client cannot detach others: leave out -r or -d")
        if detach_others:
            viewing.detach_others(call.registry, session)
        return self._join(call, window, pane, read_only)

    @handles("new")
    async def new(
        self,
        call: Call,
        name: str | None,
        detached: bool,
        size: list[int] | None,
        group: str | None,
        cwd: bytes | None,
        env: list[bytes] | None,
        argv: list[bytes] | None,
    ) -> dict[str, str]:
        await self._admit(call)
        if not detached:
            await self._folders.follow(call)
        await self._saves.until_loaded()
        first_size = clamped(*size) if size else DEFAULT_SIZE if detached else _terminal_size(call)
        async with self._programs.creating:
            name = name or call.registry.free_name()
            if group is None:
                launch = self._launcher.launch(call, None, argv, cwd, env)
                session = await self._create(call, name, launch, first_size)
            else:
                session = call.registry.create_in_group(name, call.placed(group).session)
            window, pane = session.current, session.current.focus
            # An attached client moves instead, and at a console there is no terminal to attach.
            if call.client and not detached:
                viewing.focus(call.registry, call.client, pane, window)
            elif call.transport and not detached:
                return self._join(call, window, pane, read_only=False, greet=not (argv or group))
        await self._saves.news.tell_caller(call)
        return {"session": name, "pane": pane.id}

    async def _make_and_join(
        self, call: Call, name: str, read_only: bool, argv: list[bytes] | None
    ) -> dict[str, str]:
        if session := None if argv else await self._builder.restore_for_attach(call, name):
            return self._join(call, session.current, session.current.focus, read_only)
        Arg("name", "", NAME, "").read(name)
        launch = self._launcher.launch(call, None, argv)
        session = await self._create(call, name, launch, _terminal_size(call))
        pane = session.current.focus
        described = self._join(call, session.current, pane, read_only, greet=not argv)
        for problem in () if argv else self._saves.take_problems():
            pane.notice(f"[muxd] {problem}")
        return described

    async def _create(self, call: Call, name: str, launch: Launch, size: Size) -> Session:
        call.registry.check_name(name)
        pane = await self._programs.start(launch, name, size)
        try:
            session = call.registry.create(name, pane)
        except MuxError:
            self._programs.release(pane)
            raise
        log(f"session {name} started: pane {pane.id}, pid {pane.program.pid}")
        return session

    def _join(
        self, call: Call, window: WindowLink, pane: Pane, read_only: bool, greet: bool = False
    ) -> dict[str, str]:
        registry, transport = call.registry, self._free_transport(call)
        warnings = self._folders.config_warning(call)
        news = self._saves.news.take_all() if greet else []
        with registry.changing():
            attachment = self._new_client(call, transport.id, window, pane, read_only)
            viewing.take_over_popup(registry, attachment.client)
            display = self._attachments.connect(attachment, transport, call.caller)
            viewing.focus(registry, attachment.client, pane, window)
            viewing.activate(registry, attachment.client)
            if not (read_only or call.is_remote):
                configuring.update_environment(registry, window.session, call.caller.env)
        if not pane.ring.end:
            display.start_at(pane, _START)
        if greet:
            _greet(call, pane, warnings + news)
        elif warnings:
            registry.tell(window.session, warnings[0])
        return _describe(attachment.client)

    def _come_back(self, call: Call, name: str, read_only: bool) -> dict[str, Any]:
        """A client that has been forgotten goes to the pane that it saw, or else where it says."""
        was = Resumption.from_wire(call.resume if isinstance(call.resume, dict) else {})
        transport = self._free_transport(call)
        if self._attachments.send_farewell(transport, was, clamped(0, call.caller.rows)[1]):
            return {"session": name, "pane": ""}
        attachment = self._attachments.known(was.client)
        with call.registry.changing():
            if attachment is None:
                place = _last_seen(call.registry, was, name)
                attachment = self._new_client(call, was.client or transport.id, *place, read_only)
            display = self._attachments.connect(attachment, transport, call.caller)
        attachment.intake.resume(was)
        display.resume(was.mark, was.overdrawn, was.undone)
        return _describe(attachment.client) | {"input": attachment.intake.receipts.received}

    def _new_client(
        self, call: Call, id: str, window: WindowLink, pane: Pane, read_only: bool
    ) -> Attachment:
        caller = call.caller
        client = Client(
            id,
            window,
            pane,
            read_only=read_only,
            terminal=caller.terminal,
            terminal_id=caller.terminal_id,
            pid=0 if call.is_remote else caller.pid,
            terminal_type=caller.env.get(b"TERM", b"").decode(errors="replace")[:256],
        )
        viewing.join(call.registry, client)
        return self._attachments.add(client)

    def _free_transport(self, call: Call) -> Transport:
        """The caller's connection, if a client can attach through it."""
        if call.client or (call.transport and self._attachments.on(call.transport)):
            raise Refused("this client is attached already: 'switch NAME' moves it")
        if call.transport is None:
            raise Refused("attach needs a client's terminal: run it with muxctl")
        return call.transport


def _last_seen(registry: Registry, was: Resumption, session: str) -> tuple[WindowLink, Pane]:
    token = token_from(was.seen)
    if token and (window := registry.window_of(token.destination.pane)):
        return window, registry.panes[token.destination.pane]
    window = find_session(registry, session).current
    return window, window.focus


def _terminal_size(call: Call) -> Size:
    size = call.terminal_size
    return area(size, call.registry.config, {}, simple=True) if all(size) else DEFAULT_SIZE


def _greet(call: Call, pane: Pane, news: list[str]) -> None:
    config, session = call.registry.config, call.registry.windows[pane].session
    bindings, prefixes = config.after_prefix(session.options), config.prefixes(session.options)
    keys = [key for key, binding in bindings.items() if binding.is_only("detach")]
    way_out = (
        f"{prefixes[0]} {keys[0]}".replace("C-", "Ctrl-")
        if keys and prefixes
        else "'muxctl detach'"
    )
    pane.notice(f"[muxd] session {printable(session.name)}: {way_out} detaches")
    for line in (*config.warnings, *news):
        pane.notice(f"[muxd] {line}")


def _describe(client: Client) -> dict[str, str]:
    return {"session": client.session.name, "pane": client.pane.id}

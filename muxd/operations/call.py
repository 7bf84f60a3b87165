"""One invocation of a command, from wherever it came: who asks, and where the answer goes."""

import socket
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import trio

from muxd.model.grants import OWNER, Grant, without_guests
from muxd.model.objects import Client, Session, Size, clamped, most_active
from muxd.model.registry import Registry
from muxd.model.targets import Target, check_scope, resolve
from muxd.pane.pane import Pane
from muxd.process.launching import Initiator
from muxproto.wire.errors import NotFound, Refused, UsageError
from muxproto.wire.messages import Caller

_PART = 64 << 10

BAD_RESUME = "the request's resume is not a mark of this command"


class Emit(Protocol):
    """Sends part of a long answer, and waits while the caller is slow to take it."""

    def __call__(
        self, data: bytes, resume_point: object = None, notice: str = ""
    ) -> Awaitable[None]:
        """If the server is replaced now, the caller asks again with this `resume_point`."""


async def _discard(data: bytes, resume_point: object = None, notice: str = "") -> None:
    await trio.lowlevel.checkpoint()


async def _no_input() -> bytes:
    raise Refused("there is no standard input to read here: run this with muxd-tmux")


class CallerSocket(Protocol):
    """The connection over which a request came."""

    id: str
    socket: socket.socket

    def take_descriptor(self) -> int | None: ...


@dataclass
class Call(Initiator):
    """All that a handler is told about one invocation of its command.

    `client` is the attached client whose key or connection it came from, and `transport` that
    connection, if any. `resume` is the last resume point that an earlier server gave this request.
    """

    registry: Registry
    caller: Caller = field(default_factory=Caller)
    emit: Emit = _discard
    client: Client | None = None
    transport: CallerSocket | None = None
    resume: Any = None
    # Like `emit`, for a resume point alone and without waiting.
    set_resume_point: Callable[[object], None] = lambda _: None
    # Output to go with the result, which saves waking the caller twice.
    last_output: bytes = b""
    # The caller asked for JSON, so a result that is otherwise sent as text need not be.
    wants_json: bool = False
    # From a hook or the mouse: the id of the pane that it is about, and more variables for formats.
    at: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    # Says that the command has had its effect, so that later keys need not wait for its end.
    under_way: Callable[[], None] = lambda: None
    # From a key or the mouse: does what that would have done without its binding.
    pass_on: Callable[[], None] | None = None
    # Gives more of the caller's standard input, and at its end nothing.
    read_input: Callable[[], Awaitable[bytes]] = _no_input
    in_tmux: bool = False
    # Called when the caller's connection ends. A later callback replaces one with the same key.
    on_leaving: dict[str, Callable[[], None]] = field(default_factory=dict)

    # What the connection may do. The owner's own hooks and files have no connection.
    connection_grant: Grant = OWNER

    @property
    def grant(self) -> Grant:
        """The caller's identity: a client's grant limits whatever is done through that client."""
        own = self.connection_grant
        return own.narrowed(self.client.grant) if self.client else own

    async def emit_in_parts(self, data: bytes) -> None:
        """For output that may not fit in one message."""
        for at in range(0, len(data), _PART):
            await self.emit(data[at : at + _PART])

    def sessions(self) -> list[Session]:
        """Those in the caller's scope, in the order of their names."""
        covers = self.grant.covers
        return [session for name, session in sorted(self.registry.sessions.items()) if covers(name)]

    @property
    def calling_pane(self) -> str:
        """The id of the pane that the command comes from, if that is not simply its client's."""
        return self.at or ("" if self.client else self.caller.pane)

    @property
    def terminal_size(self) -> Size:
        """Its client's, or else its caller's. A side of zero is unknown."""
        return self.client.size if self.client else clamped(self.caller.cols, self.caller.rows)

    @property
    def connections(self) -> list[int]:
        """The descriptor of the caller's connection, if it has one."""
        return [self.transport.socket.fileno()] if self.transport else []

    def target(self, text: str | None) -> Target:
        if self.at and self.at not in self.registry.panes and (text or ":").startswith(":"):
            raise NotFound("what this was about has closed: name another target")
        return resolve(self.registry, text, self.grant, self.client, self.calling_pane)

    def pane(self, text: str | None) -> Pane:
        """Like `target`, for a command that needs no window, and so can take a popup."""
        own = self.calling_pane or (self.client.keyboard_pane.id if self.client else "")
        pane = self.registry.panes.get(own if text is None else text)
        if pane and (client := self.registry.popups.get(pane)):
            check_scope(self.grant, client.session.name, pane.id)
            return pane
        return self.target(text).pane

    def has_place(self, text: str | None) -> bool:
        """Whether the target or the caller says which pane is meant, so that none is guessed."""
        return bool(text is not None or self.client or self.calling_pane in self.registry.panes)

    def exact_pane(self, text: str | None) -> Pane:
        """For a command that destroys something, and must not fall back on a hook's next pane."""
        return self.pane(self.variables.get("pane_id") if text is None else text)

    def resumed(self, otherwise: str | None) -> tuple[str | None, int | None]:
        """The name and place in the resume point that the caller came back with, if it did."""
        match self.resume:
            case None:
                return otherwise, None
            case [str(name), int(place)] if place >= 0:
                return name, place
        raise UsageError(BAD_RESUME)

    def followed(self, text: str | None) -> Pane:
        """The pane to read, which may have ended while the caller was on its way back."""
        lingering = self.registry.closed.lingering.get(text or "") if self.resume else None
        if lingering and lingering.id not in self.registry.panes:
            self.check_pane_scope(lingering.id)
            return lingering
        return self.pane(text)

    def check_pane_scope(self, id: str) -> None:
        """The pane may have closed. For a session that has ended, `id` is its name."""
        pane, closed = self.registry.panes.get(id), self.registry.closed.by_id.get(id)
        name = self.registry.session_of(pane).name if pane else closed.session if closed else id
        check_scope(self.grant, name, id)

    def readable(self, text: str | None) -> Pane:
        """Like `followed`, but a pane that has closed lately is there with its last screen."""
        try:
            return self.followed(text)
        except NotFound:
            if closed := self.registry.closed.by_id.get(text or ""):
                return closed.reopened()
            raise

    def client_of(self, session: Session) -> Client | None:
        """Whose focus the command moves: its own client's, or else the session's active one's."""
        if self.client:
            return self.client if self.client.session is session else None
        return self.client_looking_at(self.registry.panes.get(self.calling_pane), session)

    def client_looking_at(self, pane: Pane | None, session: Session) -> Client | None:
        """The most active client focused on the pane, else viewing it, else in the session."""
        clients = without_guests(session.clients)
        focused = [each for each in clients if pane in (each.pane, each.keyboard_pane)]
        viewing = [each for each in clients if pane and pane in each.window]
        return most_active(focused) or most_active(viewing) or most_active(clients)

    def attached_client(self, session: Session | None = None) -> Client:
        """The client whose terminal the command is for."""
        if pane := self.registry.panes.get(self.calling_pane):
            session = session or self.registry.session_of(pane)
        clients = without_guests(self.registry.clients())
        anyone = self.client_of(session) if session else most_active(clients)
        client = self.client or anyone
        if client is None or client not in self.registry.all_clients():
            raise Refused("this needs a client's terminal, and none is attached: attach first")
        check_scope(self.grant, client.session.name, "that client")
        return client

    def running_pane(self, text: str | None) -> Pane:
        if (pane := self.pane(text)).has_ended:
            raise _exited(pane)
        return pane

    def placed(self, text: str | None) -> Target:
        """A target whose session is running, though its pane's program may have exited."""
        if (found := self.target(text)).session.exit_status is not None:
            raise _exited(found.pane)
        return found

    def placed_pane(self, text: str | None) -> Pane:
        return self.placed(text).pane


def _exited(pane: Pane) -> Refused:
    return Refused(f"the program in {pane.id} has exited: 'capture' shows its last screen")


def refuse_other_hosts(is_for_all_hosts: bool, command: str) -> None:
    if is_for_all_hosts:
        raise Refused(f"only muxctl reaches other hosts: run 'muxctl {command} --all'")

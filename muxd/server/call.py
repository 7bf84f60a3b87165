"""One use of a command, from wherever it came, and the table of handlers."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from muxd.log import log_failure
from muxd.pane.pane import Pane
from muxd.session.model import Client, Session, most_active
from muxd.session.registry import Registry
from muxd.session.targets import Target, resolve
from muxproto.arguments import Command
from muxproto.errors import LimitExceeded, MuxError, NotFound, Refused, UsageError
from muxproto.messages import Caller

if TYPE_CHECKING:
    from muxd.server.clients.attachment import Attachment
    from muxd.server.clients.connection import Connection
    from muxd.server.server import Server

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
HANDLERS: dict[str, Callable[..., Awaitable[Any]]] = {}


class Emit(Protocol):
    def __call__(self, data: bytes, mark: object = None, notice: str = "") -> Awaitable[None]:
        """Send part of a long answer. `mark` is what `Call.resume` will be, to go on from here."""


@dataclass
class Call:
    server: "Server"
    caller: Caller
    emit: Emit
    attachment: "Attachment | None" = None
    connection: "Connection | None" = None
    resume: Any = None
    # Like `emit`, for a mark alone and without waiting.
    mark: Callable[[object], None] = lambda _: None
    # Output to go with the result, which saves waking the caller twice.
    last_output: bytes = b""

    @property
    def registry(self) -> Registry:
        return self.server.registry

    @property
    def client(self) -> Client | None:
        return self.attachment.client if self.attachment else None

    @property
    def is_remote(self) -> bool:
        """Through a forwarded socket, the caller's paths and environment are another machine's."""
        return self.caller.host not in ("", os.uname().nodename)

    def target(self, text: str | None) -> Target:
        return resolve(self.registry, text, self.client, self.caller.pane)

    def resumed(self, otherwise: str | None) -> tuple[str | None, int | None]:
        """The name and place in the mark that the caller came back with, if it did."""
        match self.resume:
            case None:
                return otherwise, None
            case [str(name), int(place)] if place >= 0:
                return name, place
        raise UsageError("the request's resume is not a mark of this command")

    def followed(self, text: str | None) -> Pane:
        """The pane to read, which may have ended while the caller was on its way back."""
        inherited = self.server.returning.panes.get(text or "") if self.resume else None
        return inherited or self.target(text).pane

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
        here = [client for client in session.clients if client.pane.id == self.caller.pane]
        return most_active(here) or session.active_client()

    def viewer(self, session: Session | None = None) -> "Attachment":
        """The attached client that the command is for."""
        if pane := self.registry.panes.get(self.caller.pane):
            session = session or self.registry.windows[pane].session
        anyone = self.client_of(session) if session else most_active(self.registry.clients())
        client = self.client or anyone
        for attachment in self.server.attachments():
            if attachment.client is client:
                return attachment
        raise Refused("this needs a client's terminal, and none is attached: attach first")

    def running_pane(self, text: str | None) -> Pane:
        pane = self.target(text).pane
        if pane.ended.is_set():
            raise Refused(f"the program in {pane.id} has exited: 'capture' shows its last screen")
        return pane

    def path(self, written: bytes) -> bytes:
        """Absolute, starting from the caller's directory or, if it has none here, from home."""
        start = (b"" if self.is_remote else self.caller.cwd) or os.environb.get(b"HOME", b"/")
        # No shell has read a binding, or a line typed at a prompt.
        return os.path.normpath(os.path.join(start, os.path.expanduser(written)))

    def check_may_change(self, what: str) -> None:
        if self.client and self.client.read_only:
            raise Refused(f"this client is read-only: attach without -r to use {what}")


def handles(name: str) -> Callable[[Handler], Handler]:
    """The handler gets the Call, then each of the command's arguments by name."""

    def register(handler: Handler) -> Handler:
        HANDLERS[name] = handler
        return handler

    return register


async def perform(call: Call, command: Command, args: dict[str, Any]) -> Any:
    """Raises only MuxError."""
    values = command.check(args)
    if command.name not in HANDLERS:
        raise Refused(f"{command.name} is muxctl's own: run 'muxctl {command.name}'")
    if command.changes:
        call.check_may_change(command.name)
    # How a result is printed is the caller's business.
    values.pop("json", None)
    values.pop("mark", None)
    try:
        value = await HANDLERS[command.name](call, **values)
        if call.last_output and call.connection is None:
            await call.emit(call.last_output)
        return value
    except MuxError:
        raise
    except MemoryError:
        raise LimitExceeded(
            f"the server is out of memory for {command.name}: end some panes, or lower 'history'"
        ) from None
    except Exception as error:
        log_failure(command.name, error)
        raise MuxError(f"{command.name} failed ({error!r}): see the server's log") from error

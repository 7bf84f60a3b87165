"""One use of a command, from wherever it came: who asks, and where the answer goes."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from muxd.pane.pane import Pane
from muxd.server.transport import Transport
from muxd.session.model import Client, Session, most_active
from muxd.session.registry import Registry
from muxd.session.targets import Target, resolve
from muxproto.errors import NotFound, Refused, UsageError
from muxproto.messages import Caller

BAD_RESUME = "the request's resume is not a mark of this command"


class Emit(Protocol):
    """Sends part of a long answer, and waits while the caller is slow to take it."""

    def __call__(
        self, data: bytes, resume_point: object = None, notice: str = ""
    ) -> Awaitable[None]:
        """If the server is replaced now, the caller asks again with this `resume_point`."""


@dataclass
class Call:
    """All that a handler is told about one use of its command.

    `client` is the attached client whose key or connection it came from, and `transport` that
    connection, if any. `resume` is the last resume point that an earlier server gave this request.
    """

    registry: Registry
    caller: Caller
    emit: Emit
    client: Client | None = None
    transport: Transport | None = None
    resume: Any = None
    # Like `emit`, for a resume point alone and without waiting.
    set_resume_point: Callable[[object], None] = lambda _: None
    # Output to go with the result, which saves waking the caller twice.
    last_output: bytes = b""

    @property
    def is_remote(self) -> bool:
        """Through a forwarded socket, the caller's paths and environment are another machine's."""
        return self.caller.host not in ("", os.uname().nodename)

    def target(self, text: str | None) -> Target:
        return resolve(self.registry, text, self.client, self.caller.pane)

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
        return lingering or self.target(text).pane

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

    def attached_client(self, session: Session | None = None) -> Client:
        """The client whose terminal the command is for."""
        if pane := self.registry.panes.get(self.caller.pane):
            session = session or self.registry.windows[pane].session
        anyone = self.client_of(session) if session else most_active(self.registry.clients())
        client = self.client or anyone
        if client is None or client not in self.registry.all_clients():
            raise Refused("this needs a client's terminal, and none is attached: attach first")
        return client

    def running_pane(self, text: str | None) -> Pane:
        pane = self.target(text).pane
        if pane.has_ended:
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

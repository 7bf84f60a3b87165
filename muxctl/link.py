"""A line to a server that never blocks, and that mends itself when it is lost."""

from __future__ import annotations

import _socket
import sys
import time

from muxctl import caller
from muxctl.connection import RECEIVE_SIZE, Connection, next_message
from muxctl.ready import wait_until_ready
from muxproto.wire.errors import MuxError, NoServer
from muxproto.wire.messages import Message, Restarting, ShareTerminal, Welcome, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from socket import SocketType
    from typing import Any, TypeAlias

    from muxproto.commands.arguments import Command
    from muxproto.files.hosts import Host

    # A server: the path of its socket, or another host.
    Place: TypeAlias = str | Host

NEVER = float("inf")
# A forwarded socket accepts, and hangs up, for as long as ssh runs.
_MAX_UNANSWERED = 8


class Link:
    """What the links to this machine's server and to another's share.

    Its owner waits for `reading`, `writing` and the time `due`, and then calls `turn`. `lost_at`
    is set until a welcome, at first and after each loss. `expected`: the loss was announced.
    """

    def __init__(self, place: Place, name: str) -> None:
        self.place, self.name, self.welcome = place, name, Welcome()
        self.lost_at: float | None = time.monotonic()
        self.expected = False
        # Why the last try failed, the same in a few words, and whether `log_in` is the next step.
        self.problem: MuxError | None = None
        self.cause, self.needs_user = "", False

    @property
    def reading(self) -> list[int]:
        raise NotImplementedError

    @property
    def writing(self) -> list[int]:
        raise NotImplementedError

    @property
    def due(self) -> float:
        raise NotImplementedError

    def describe(self, command: Command) -> dict[str, Any]:
        """The `caller` of a request."""
        raise NotImplementedError

    def send(self, message: Message) -> None:
        """While the link is lost, this does nothing."""
        raise NotImplementedError

    def flush(self) -> None:
        raise NotImplementedError

    def turn(self, readable: list[int]) -> list[Message]:
        """A Welcome among these begins a new connection. Raises MuxError if there will be none."""
        raise NotImplementedError

    def reopen(self) -> None:
        """Try again, though `turn` has raised."""
        raise NotImplementedError

    def close(self, politely: bool = False) -> None:
        """`politely`, it gives what has been sent a moment to arrive."""
        raise NotImplementedError

    def share_terminal(self, fd: int) -> None:
        """Let the server write echoes to this terminal, if it is on the same machine."""

    def keep_beating(self) -> None:
        """Have the server let go of this connection if the link dies without a word."""

    def settle(self) -> None:
        """This process is about to stop for a while."""

    def hurry(self) -> None:
        """The user is waiting for the link to come back."""

    def log_in(self) -> None:
        """Blocks while ssh asks the user for what it needs. Raises MuxError."""

    def wait(self, others: list[int], sink: int | None = None) -> tuple[list[int], list[Message]]:
        """One turn, for an owner with little else to wait for. Also returns what is readable."""
        readable = wait_for([self], others, [], NEVER, sink)
        return readable, self.turn(readable)

    def _note(self, message: Message) -> None:
        if isinstance(message, Restarting):
            self.expected = True
        elif isinstance(message, Welcome):
            self.welcome, self.lost_at, self.expected = message, None, False
            self.problem, self.cause = None, ""


def wait_for(
    links: Iterable[Link],
    reading: list[int],
    writing: list[int],
    until: float,
    sink: int | None = None,
) -> list[int]:
    """Waits for any of these links or descriptors, or for that time. Returns what is readable."""
    for link in links:
        link.flush()
        reading, writing = reading + link.reading, writing + link.writing
        until = min(until, link.due)
    timeout = None if until == NEVER else max(until - time.monotonic(), 0)
    return wait_until_ready(reading, writing, timeout, sink)


def send_some(socket: SocketType, unsent: bytearray) -> None:
    """Takes from `unsent` as much as the socket accepts without waiting."""
    try:
        del unsent[: socket.send(unsent)]
    except BlockingIOError:
        pass
    except OSError:
        unsent.clear()  # reading will find the end


def receive_some(socket: SocketType) -> bytes | None:
    """None if nothing has come yet, and empty once the connection has ended or failed."""
    try:
        return socket.recv(RECEIVE_SIZE)
    except BlockingIOError:
        return None
    except OSError:
        return b""


class LocalLink(Link):
    """The keeper holds the socket while the server is replaced, so connecting fails only once that
    is gone too. With no `greeted` connection to begin with, it makes one at its first turn."""

    def __init__(self, path: str, greeted: Connection | None = None) -> None:
        super().__init__(path, "the server")
        self._path, self._unsent = path, bytearray()
        self._connection: Connection | None = None
        self._unanswered, self._retry_at = 0, 0.0
        if greeted:
            self._use(greeted)
            self._note(greeted.welcome)

    @property
    def reading(self) -> list[int]:
        return [self._connection.socket.fileno()] if self._connection else []

    @property
    def writing(self) -> list[int]:
        return self.reading if self._unsent else []

    @property
    def due(self) -> float:
        return self._retry_at

    def describe(self, command: Command) -> dict[str, Any]:
        return caller.describe(self._path, self.welcome.instance, command)

    def send(self, message: Message) -> None:
        if self.lost_at is None:
            self._unsent += encode(message)

    def share_terminal(self, fd: int) -> None:
        self.flush()
        if self._connection and not self._unsent:
            rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, fd.to_bytes(4, sys.byteorder))
            try:
                self._connection.socket.sendmsg([encode(ShareTerminal())], [rights])
            except OSError:
                pass  # then echoes come as all other output does

    def flush(self) -> None:
        if self._unsent and self._connection:
            send_some(self._connection.socket, self._unsent)

    def turn(self, readable: list[int]) -> list[Message]:
        if (connection := self._connection) is None:
            if time.monotonic() >= self._retry_at:
                self._connect()
            return []
        if connection.socket.fileno() not in readable:
            return []
        if (data := receive_some(connection.socket)) is None:
            return []
        if not data:
            self.close()
            self.lost_at = self.lost_at or time.monotonic()
            self._retry_at = time.monotonic() + 0.02 * self._unanswered
            return []
        connection.frames.feed(data)
        messages = []
        while message := next_message(connection.frames):
            self._note(message)
            messages.append(message)
        self._unanswered = 0 if self.lost_at is None else self._unanswered
        return messages

    def reopen(self) -> None:
        self.close()
        self.lost_at, self._unanswered, self._retry_at = time.monotonic(), 0, 0.0

    def close(self, politely: bool = False) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._unsent = None, bytearray()

    def _connect(self) -> None:
        self._unanswered, self._retry_at = self._unanswered + 1, NEVER
        if self._unanswered > _MAX_UNANSWERED:
            raise NoServer("no server answers on its socket")
        self._use(Connection(self._path))

    def _use(self, connection: Connection) -> None:
        self._connection, self._retry_at = connection, NEVER
        connection.socket.setblocking(False)

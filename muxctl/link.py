"""A non-blocking connection to a server, which reconnects when it is lost."""

from __future__ import annotations

import _socket
import os
import sys
import time

from muxctl.connection import RESTART_SECONDS, Connection, next_message, start_server, unanswered
from muxctl.streams import wait_until_ready
from muxproto.commands.callers import calling_pane_in, facts_for, needs_process_facts
from muxproto.launcher import RECEIVE_SIZE, process_facts
from muxproto.wire.errors import MuxError, NoServer
from muxproto.wire.messages import Hello, Message, Restarting, Welcome, encode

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
# The pause grows by this much after each such connection.
_RETRY_STEP_SECONDS = 0.02


class Link:
    """What the links to this machine's server and to another's share.

    Its owner waits for `reading`, `writing` and the time `due`, and then calls `turn`. `lost_at`
    is set until a welcome, at first and after each loss. `expected`: the loss was announced.
    """

    def __init__(self, place: Place, name: str, hello: Hello) -> None:
        self.place = place
        self.name = name
        # Each connection opens with this. The owner may change it.
        self.hello = hello
        self.welcome = Welcome()
        self.lost_at: float | None = time.monotonic()
        self.expected = False
        # Why the last try failed, the same in a few words, and whether `log_in` is the next step.
        self.problem: MuxError | None = None
        self.cause = ""
        self.needs_user = False

    def local_secret(self) -> bytes | None:
        """What the lock file beside the server's socket holds, if there is such a file here."""
        if not isinstance(self.place, str):
            return None
        try:
            with open(f"{os.path.realpath(self.place)}.lock", "rb") as file:
                return file.read(64)
        except OSError:
            return None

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
        """With `politely`, first wait briefly for what has been sent to arrive."""
        raise NotImplementedError

    def pass_descriptor(self, fd: int) -> None:
        """Attach `fd` to the next message, if the server is on this machine."""

    def bear_with_loss(self) -> None:
        """Called while a request waits on a lost link. Raises Disconnected when it should stop."""
        raise NotImplementedError

    def cut(self) -> None:
        """End the connection under a thread that may be waiting on it."""

    def keep_beating(self) -> None:
        """Send heartbeats, so that the relay closes the connection if the link dies silently."""

    def settle(self) -> None:
        """Called before this process is suspended, to let sent data leave."""

    def hurry(self) -> None:
        """Reconnect sooner, because the user is waiting."""

    def use_to_attach(self, is_attaching: bool) -> None:
        """Only a link that a terminal is attached through carries the user's forwards."""

    def saved_sessions(self) -> list[Any]:
        """The rows of `list --saved`, once `turn` has raised NoServer."""
        raise NotImplementedError

    def start_server(self) -> None:
        """There is none. The next connection is to find one."""
        raise NotImplementedError

    def log_in(self) -> None:
        """Blocks while ssh asks the user for what it needs. Raises MuxError."""

    def wait(
        self, others: list[int], sink: int | None = None, until: float = NEVER
    ) -> tuple[list[int], list[Message]]:
        """One turn, for an owner with little else to wait for. Also returns what is readable."""
        readable = wait_for([self], others, [], until, sink)
        return readable, self.turn(readable)

    def _note(self, message: Message) -> None:
        if isinstance(message, Restarting):
            self.expected = True
        elif isinstance(message, Welcome):
            self.welcome = message
            self.lost_at = None
            self.expected = False
            self.problem = None
            self.cause = ""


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
    """A link over a Unix socket. Without a `greeted` connection, its first turn makes one.

    The keeper listens while the server is replaced, so connecting fails only if the keeper is gone.
    """

    def __init__(self, path: str, hello: Hello, greeted: Connection | None = None) -> None:
        super().__init__(path, "the server", hello)
        self._path = path
        self._unsent = bytearray()
        self._passing: int | None = None
        self._connection: Connection | None = None
        self._unanswered = 0
        self._retry_at = 0.0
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
        caller: dict[str, Any] = {"host": os.uname().nodename}
        if needs_process_facts(command):
            caller = facts_for(command, process_facts(os.environb))
        if command.name == "upgrade":
            caller |= {"python": os.fsencode(sys.executable), "pid": os.getpid()}
        return caller | calling_pane_in(os.environb, os.fsencode(self._path), self.welcome.instance)

    def send(self, message: Message) -> None:
        if self.lost_at is None:
            self._unsent += encode(message)

    def pass_descriptor(self, fd: int) -> None:
        self._passing = fd

    def flush(self) -> None:
        if not (self._unsent and self._connection):
            return
        if self._passing is not None:
            fd = self._passing.to_bytes(4, sys.byteorder)
            rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, fd
            self._passing = None
            try:
                del self._unsent[: self._connection.socket.sendmsg([self._unsent[:1]], [rights])]
            except OSError:
                pass  # the server does without, as it must over a forwarded socket
        send_some(self._connection.socket, self._unsent)

    def bear_with_loss(self) -> None:
        if time.monotonic() > (self.lost_at or NEVER) + RESTART_SECONDS:
            raise unanswered(self._path)

    def saved_sessions(self) -> list[Any]:
        from muxproto.files import saves

        return saves.listed(self._path).sessions

    def start_server(self) -> None:
        start_server(self._path)

    def cut(self) -> None:
        if connection := self._connection:
            connection.cut()

    def turn(self, readable: list[int]) -> list[Message]:
        if (connection := self._connection) is None:
            if time.monotonic() >= self._retry_at:
                self._connect()
            return []
        self._retry_at = NEVER
        data = receive_some(connection.socket) if connection.socket.fileno() in readable else None
        connection.frames.feed(data or b"")
        messages = []
        while message := next_message(connection.frames):
            self._note(message)
            messages.append(message)
        if self.lost_at is None:
            self._unanswered = 0
        if data == b"":
            self.close()
            self.lost_at = self.lost_at or time.monotonic()
            self._retry_at = time.monotonic() + _RETRY_STEP_SECONDS * self._unanswered
        return messages

    def reopen(self) -> None:
        self.close()
        self.lost_at = time.monotonic()
        self._unanswered = 0
        self._retry_at = 0.0

    def close(self, politely: bool = False) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
        self._unsent = bytearray()

    def _connect(self) -> None:
        self._unanswered += 1
        self._retry_at = NEVER
        if self._unanswered > _MAX_UNANSWERED:
            raise NoServer("no server answers on its socket")
        self._use(Connection(self._path, self.hello))

    def _use(self, connection: Connection) -> None:
        self._connection = connection
        # More than the welcome may have been read already.
        self._retry_at = NEVER if connection.frames.is_empty else 0.0
        connection.socket.setblocking(False)

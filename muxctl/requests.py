"""Sends commands to a server and gathers the answers."""

from __future__ import annotations

import os
import sys
import time

from muxctl import caller
from muxctl.connection import RESTART_SECONDS, check_release, connect
from muxproto.wire.errors import Disconnected, NoServer, VersionMismatch, error_for
from muxproto.wire.messages import (
    Chunk,
    Failure,
    Message,
    Request,
    Restarting,
    Result,
    StandardInput,
    WantInput,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any, Protocol

    from muxctl.link import Link
    from muxproto.commands.arguments import Command
    from muxproto.wire.messages import Welcome

    class Connection(Protocol):
        """What a request needs of a connection, on this machine or to another."""

        welcome: Welcome
        opened_by: int

        def send(self, message: Message) -> None: ...
        def send_with_input(self, request: Message, source: int) -> None: ...
        def wait_for_input(self, source: int, sink: int | None) -> bool: ...
        def receive(self, timeout: float | None, sink: int | None = None) -> Message | None: ...
        def linger(self) -> None: ...
        def is_silent(self) -> bool: ...
        def cut(self) -> None: ...
        def close(self) -> None: ...


_SHUTDOWN_SECONDS = 15.0
_MOST_INPUT = 1 << 20
_FOR_ANY_RELEASE = ("shutdown", "status", "upgrade")
START_A_SERVER = ("new", "restore", "up")


class Requester:
    """Runs requests, and repeats them if the server is replaced meanwhile.

    Each request in progress has a connection to itself, so threads can share this.
    """

    def __init__(self, socket: str) -> None:
        self._socket = socket
        self._place: object = socket
        # A descriptor that the output is for: when its reader leaves, so does the request.
        self.sink: int | None = None
        # A descriptor that is the standard input of the requests' programs.
        self.source: int | None = None
        self._idle: list[Connection] = []
        self._busy: set[Connection] = set()
        self._is_cancelled = False

    def exchange(self, command: Command, args: dict[str, Any]) -> Generator[Chunk, None, Any]:
        """Yields what the command prints, and returns its result. Closing this cancels it."""
        args = {
            name: value for name, value in args.items() if value is not None and value is not False
        }
        connection = self._connection(command, args)
        if command.name not in _FOR_ANY_RELEASE:
            try:
                check_release(connection.welcome, self._place)
            except VersionMismatch:
                self._idle.append(connection)
                raise
        who = self._describe(connection.welcome.instance, command)
        request = Request(id=1, command=command.name, args=args, caller=who)
        deadline = time.monotonic() + args["timeout"] if "timeout" in args else None
        while True:
            outcome = yield from self._attempt(connection, request)
            if isinstance(outcome, Result):
                return outcome.value
            self._check_wanted()
            lost = Disconnected(f"the server went away during {command.name}: check with 'list'")
            if not (self._may_repeat(command, request) or isinstance(outcome, Restarting)):
                raise lost
            instance = connection.welcome.instance
            try:
                connection = self._connect_again()
            except NoServer:
                raise lost from None
            if connection.welcome.instance != instance:
                connection.close()
                raise lost
            if deadline:
                args["timeout"] = max(deadline - time.monotonic(), 0)

    def _attempt(
        self, connection: Connection, request: Request
    ) -> Generator[Chunk, None, Message | None]:
        """Returns the Result, or a Restarting or None if the server went away first."""
        reusable = False
        self._busy.add(connection)
        try:
            self._check_wanted()
            if self.source is None:
                connection.send(request)
            else:
                connection.send_with_input(request, self.source)
            connection.linger()
            wanted: WantInput | None = None
            while True:
                if wanted and self._give_input(connection, wanted):
                    wanted = None
                message = connection.receive(None, self.sink)
                if isinstance(message, WantInput):
                    wanted = message
                elif isinstance(message, Chunk):
                    request.resume = request.resume if message.mark is None else message.mark
                    yield message
                else:
                    break
            reusable = isinstance(message, Result | Failure)
            if isinstance(message, Failure):
                raise error_for(message.code, message.message, message.detail)
            if request.command == "shutdown" and not isinstance(message, Restarting):
                reusable = False
                connection.receive(_SHUTDOWN_SECONDS)  # it stays open until everything has ended
            return message
        finally:
            self._busy.remove(connection)
            self._idle.append(connection) if reusable else connection.close()

    def _give_input(self, connection: Connection, wanted: WantInput) -> bool:
        """Returns whether it has, or else the server has spoken first."""
        data = b""
        if self.source is not None:
            if not connection.wait_for_input(self.source, self.sink):
                return False
            data = os.read(self.source, _MOST_INPUT)
        connection.send(StandardInput(id=wanted.id, serial=wanted.serial, data=data))
        return True

    def cancel(self) -> None:
        """The server withdraws a request when its connection ends."""
        self._is_cancelled = True
        for connection in self._busy.copy():
            connection.cut()

    def _check_wanted(self) -> None:
        if self._is_cancelled:
            raise error_for("cancelled", "cancelled")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _connection(self, command: Command, args: dict[str, Any]) -> Connection:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return self._connect(command, args)
            # After a fork, the parent could take our answers.
            if connection.opened_by == os.getpid() and connection.is_silent():
                return connection
            connection.close()

    # What follows differs for another host.

    def link_to_attach(self, start: bool) -> Link:
        """One that has been welcomed, by a server that is started if need be and if `start`."""
        from muxctl.link import LocalLink

        self.close()
        return LocalLink(self._socket, connect(self._socket, start=start))

    def _describe(self, instance: str, command: Command) -> dict[str, Any]:
        return caller.describe(self._socket, instance, command)

    def _may_repeat(self, command: Command, request: Request) -> bool:
        """Whether it can be sent to a new server, though the old one has not said so."""
        return command.resumes

    def _connect_again(self) -> Connection:
        return connect(self._socket, start=False, patience=RESTART_SECONDS)

    def _connect(self, command: Command, args: dict[str, Any]) -> Connection:
        python = None
        if command.name == "upgrade":
            python = os.path.abspath(
                os.path.expanduser(args.get("python", os.fsencode(sys.executable)))
            )
        try:
            return connect(self._socket, start=command.name in START_A_SERVER, rescuer=python)
        except NoServer:
            if command.name != "kill":
                raise
            from muxproto.files import saves

            # Only a server writes saves, so it takes one to forget a saved session.
            rows = saves.listed(self._socket).sessions
            if args.get("target") not in (row["name"] for row in rows):
                raise
        return connect(self._socket, start=True)

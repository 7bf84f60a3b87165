"""Sends one line of tmux's commands to the server, and relays its input and its output."""

from __future__ import annotations

import os

from muxctl import caller
from muxctl.connection import RESTART_SECONDS, Connection, check_release, connect, next_message
from muxctl.streams import read, write
from muxproto.wire import messages
from muxproto.wire.errors import MuxError, NoServer, error_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHUTDOWN_SECONDS = 15.0


class Exchange:
    """One request, which is sent again if the server is replaced while it can be taken up."""

    def __init__(self, connection: Connection, args: dict[str, Any]) -> None:
        check_release(connection.welcome, connection.path)
        self._connection, self._is_control = connection, "control" in args
        who = caller.as_parent(connection.path, connection.welcome.instance)
        if not os.isatty(0):
            who.pop("terminal_id", None)
        self._request = messages.Request(id=1, command="tmux", args=args, caller=who)
        # In control mode: the input that has had no answer yet, where it starts, and how much has
        # been sent to this server.
        self._unanswered, self._answered, self._sent = b"", 0, 0

    def run(self) -> dict[str, Any]:
        while not isinstance(outcome := self._attempt(), messages.Result):
            if self._request.resume is None and outcome is None:
                raise MuxError("server exited unexpectedly")
            instance, self._sent = self._connection.welcome.instance, 0
            try:
                self._connection = connect(
                    self._connection.path, start=False, patience=RESTART_SECONDS
                )
            except NoServer:
                raise MuxError("server exited") from None
            if self._connection.welcome.instance != instance:
                raise MuxError("server exited")
        result: dict[str, Any] = outcome.value
        if result.get("stopping"):
            self._connection.receive(_SHUTDOWN_SECONDS)  # it stays open until everything has ended
        return result

    def _attempt(self) -> messages.Message | None:
        """Returns the Result, or a Restarting or None if the server went away first."""
        connection, wants_input = self._connection, False
        connection.send(self._request)
        while True:
            if (
                (message := next_message(connection.frames)) is None
                and wants_input
                and self._offer_input()
            ):
                wants_input = False
                continue
            message = message or connection.receive(None)
            if isinstance(message, messages.Chunk):
                self._take(message)
            elif isinstance(message, messages.WantInput):
                wants_input = True
            elif isinstance(message, messages.Failure):
                raise error_for(message.code, message.message)
            else:
                return message

    def _take(self, chunk: messages.Chunk) -> None:
        write(chunk.data)
        if chunk.notice:
            write(f"{chunk.notice}\n".encode(), 2)
        if chunk.mark is not None:
            self._request.resume = chunk.mark
            if self._is_control:
                done, self._answered = chunk.mark[0][0] - self._answered, chunk.mark[0][0]
                self._unanswered, self._sent = self._unanswered[done:], self._sent - done

    def _offer_input(self) -> bool:
        """Waits for input or for the server. Returns whether it sent some."""
        from muxctl.ready import wait_until_ready

        if not (data := self._unanswered[self._sent :]):
            if 0 not in wait_until_ready([0, self._connection.socket.fileno()], []):
                return False
            try:
                data = read(64 << 10)
            except OSError:
                data = b""  # a terminal that has hung up
            self._unanswered += data if self._is_control else b""
        self._sent = len(self._unanswered)
        self._connection.send(messages.StandardInput(id=1, data=data))
        return True

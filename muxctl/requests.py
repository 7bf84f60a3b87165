"""Runs requests and blocks for their answers, for the commands and the Python API alike."""

from __future__ import annotations

import errno
import os
import sys
import time

from muxctl.connection import check_release, connect, hello_with
from muxctl.link import NEVER, Link, LocalLink
from muxctl.streams import read, wait_until_ready
from muxproto.wire.conversation import Answer, Conversation
from muxproto.wire.errors import Disconnected, NoServer, error_for
from muxproto.wire.messages import GRANTS, Chunk, Failure, Hello, Message, Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from muxproto.commands.arguments import Command
    from muxproto.launcher import Launched

# How long to wait for a stopping server to close the connection, which it does last of all.
_SHUTDOWN_SECONDS = 15.0
# While the link is lost, check this often whether to give up.
_LOSS_CHECK_SECONDS = 1.0
_MOST_INPUT = 1 << 20
# These work even with a server that is too old for this muxctl.
_FOR_ANY_RELEASE = ("shutdown", "status", "upgrade")
START_A_SERVER = ("new", "restore", "up")


class Line:
    """A link that has been welcomed, and runs one request at a time."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.opened_by = os.getpid()
        self.is_cut = False
        self.is_reusable = True
        self._conversation = Conversation(link.send, link.hello)
        self._conversation.take([link.welcome])

    def run(
        self, command: Command, request: Request, source: int | None, sink: int | None
    ) -> Generator[Chunk, None, Any]:
        self.is_reusable = False
        if source is not None and request.args.get("input"):
            self.link.pass_descriptor(source)
        self._conversation.ask(request, command.resumes, command.changes)
        while True:
            for answer in self._next_answers(request.id, source, sink):
                if isinstance(answer, Chunk):
                    yield answer
                    continue
                if isinstance(answer, Failure):
                    self.is_reusable = self.link.lost_at is None
                    raise error_for(answer.code, answer.message, answer.detail)
                is_stopping = command.name == "tmux" and answer.value.get("stopping")
                if is_stopping or command.name == "shutdown":
                    self._await_the_end()
                self.is_reusable = self.link.lost_at is None
                return answer.value

    def is_silent(self) -> bool:
        """Whether an idle line is still good: nothing has come, not even its end."""
        return not wait_until_ready(self.link.reading, [], 0)

    def cut(self) -> None:
        """From any thread. The server withdraws a request when its connection ends."""
        self.is_cut = True
        self.link.cut()

    def close(self) -> None:
        self.link.close()

    def _next_answers(self, id: int, source: int | None, sink: int | None) -> list[Answer]:
        conversation, link = self._conversation, self.link
        if self.is_cut:
            raise error_for("cancelled", "cancelled")
        if conversation.needs_new_connection and link.lost_at is None:
            link.reopen()
        if link.lost_at is not None:
            if failures := conversation.link_lost():
                return failures
            link.bear_with_loss()
        if source is None and conversation.wants_input(id):
            conversation.give_input(id, b"")
        reading = [source] if source is not None and conversation.wants_input(id) else []
        try:
            readable, arrived = self._wait(reading, sink)
        except NoServer:
            return conversation.give_up()
        if reading and reading[0] in readable and not arrived:
            conversation.give_input(id, _read_input(reading[0]))
        return conversation.take(arrived)

    def _wait(self, others: list[int], sink: int | None) -> tuple[list[int], list[Message]]:
        until = NEVER if self.link.lost_at is None else time.monotonic() + _LOSS_CHECK_SECONDS
        return self.link.wait(others, sink, until)

    def _await_the_end(self) -> None:
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while self.link.lost_at is None:
            if time.monotonic() > deadline:
                raise Disconnected("the server has not finished stopping: see its log")
            self.link.wait([], until=deadline)


def _read_input(source: int) -> bytes:
    try:
        return read(_MOST_INPUT, source)
    except OSError as error:
        if error.errno in (errno.EIO, errno.EBADF):  # a terminal that has hung up, or no input
            return b""
        raise


class Requester:
    """Each request in progress has a line to itself, so threads can share this."""

    def __init__(self, socket: str) -> None:
        self._socket = socket
        # A descriptor that the output is for: when its reader leaves, so does the request.
        self.sink: int | None = None
        # A descriptor that is the standard input of the requests' programs.
        self.source: int | None = None
        # The `grant` of each hello, by which the connections give up rights.
        self.grant: dict[str, Any] = {}
        # The launcher's connection. The server may be running the first request on it already.
        self.launched: Launched | None = None
        self._idle: list[Line] = []
        self._busy: set[Line] = set()
        self._is_cancelled = False

    def exchange(self, command: Command, args: dict[str, Any]) -> Generator[Chunk, None, Any]:
        """Yields what the command prints, and returns its result. Closing this cancels it."""
        args = {
            name: value for name, value in args.items() if value is not None and value is not False
        }
        line = self._idle_line() or self._open(command, args)
        self._busy.add(line)
        try:
            if self._is_cancelled:
                raise error_for("cancelled", "cancelled")
            if command.name not in _FOR_ANY_RELEASE:
                check_release(line.link.welcome, line.link.place, needs_grants=bool(self.grant))
            caller = self._describe(line.link, command)
            request = Request(id=1, command=command.name, args=args, caller=caller)
            return (yield from line.run(command, request, self.source, self.sink))
        finally:
            self._busy.remove(line)
            if line.is_reusable:
                self._idle.append(line)
            else:
                line.close()

    def cancel(self) -> None:
        self._is_cancelled = True
        for line in self._busy.copy():
            line.cut()

    def carry_on(self) -> None:
        """After a `cancel`, once its requests have ended: let later ones run."""
        self._is_cancelled = False

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def link_to_attach(self, start: bool) -> Link:
        """A link that has been welcomed. With `start`, a server is started if none runs."""
        self.close()
        return self._link(start)

    def _idle_line(self) -> Line | None:
        while True:
            try:
                line = self._idle.pop()
            except IndexError:
                return None
            # After a fork, the parent could take our answers.
            if line.opened_by == os.getpid() and line.is_silent():
                return line
            line.close()

    def _describe(self, link: Link, command: Command) -> dict[str, Any]:
        return link.describe(command)

    def _hello(self, *features: str) -> Hello:
        hello = hello_with(*features, GRANTS) if self.grant else hello_with(*features)
        hello.grant = self.grant
        return hello

    def _link(self, start: bool, rescuer: bytes | None = None) -> Link:
        hello, launched = self._hello(), self.launched
        self.launched = None
        greeted = connect(self._socket, hello, start=start, rescuer=rescuer, launched=launched)
        return LocalLink(self._socket, hello, greeted)

    def _open(self, command: Command, args: dict[str, Any]) -> Line:
        python = None
        if command.name == "upgrade":
            given = args.get("python", os.fsencode(sys.executable))
            python = os.path.abspath(os.path.expanduser(given))
        try:
            return Line(self._link(command.name in START_A_SERVER, python))
        except NoServer:
            if command.name != "kill":
                raise
            from muxproto.files import saves

            # Only a server writes saves, so it takes one to forget a saved session.
            if args.get("target") not in saves.names(self._socket):
                raise
        return Line(self._link(start=True))

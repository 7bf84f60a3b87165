"""Puts questions to one server without waiting for it, so that many can be asked side by side."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from muxctl.link import Link
from muxproto.wire import messages
from muxproto.wire.conversation import Conversation
from muxproto.wire.errors import Disconnected, MuxError, NoServer, ProtocolError, error_for
from muxproto.wire.messages import Message

_MOST_OUTPUT = 4 << 20
# An attachment on the same link has the lowest ids, and an answer can come after its list closed.
_ids = count(100)


class Answer(NamedTuple):
    """A command's result and what it printed, or why there is none."""

    value: Any = None
    output: bytes = b""
    error: MuxError | None = None

    def maps(self) -> list[dict[str, Any]]:
        """For a command that lists. Raises its error, or ProtocolError."""
        if self.error:
            raise self.error.with_traceback(None)
        if not (isinstance(self.value, list) and all(type(row) is dict for row in self.value)):
            raise ProtocolError("its answer is no list")
        return self.value


class Asker:
    """Each question gets one answer, which is an error if the link fails first."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._conversation = Conversation(link.send, link.hello)
        if link.lost_at is None:
            self._conversation.take([link.welcome])
        # By the request's id: who gets its answer, and its output so far.
        self._waiting: dict[int, tuple[Callable[[Answer], None], bytearray]] = {}
        # Why the link has given up. Only if there was no server is it worth asking again.
        self._error: MuxError | None = None

    @property
    def has_given_up(self) -> bool:
        return self._error is not None

    def ask(self, command: str, args: dict[str, Any], then: Callable[[Answer], None]) -> None:
        request = messages.Request(id=next(_ids), command=command, args=args)
        self._waiting[request.id] = then, bytearray()
        self._conversation.ask(request)
        if isinstance(self._error, NoServer):
            self._error = None
            self.link.reopen()
        elif self._error:
            self._fail_all(self._error)

    def turn(self, readable: list[int]) -> None:
        """For a link that has no other owner."""
        try:
            received = self.link.turn(readable)
        except MuxError as error:
            self.give_up(error)
        else:
            self.take(received)

    def give_up(self, error: MuxError) -> None:
        """The link has raised this."""
        self._error = error
        if not isinstance(error, NoServer):
            self.link.close()  # what else has come over it cannot be read
        self._fail_all(error)

    def take(self, received: list[Message]) -> None:
        for message in self._conversation.take(received):
            then, output = self._waiting[message.id]
            if isinstance(message, messages.Chunk):
                output += message.data[: _MOST_OUTPUT - len(output)]
                continue
            del self._waiting[message.id]
            if isinstance(message, messages.Result):
                then(Answer(message.value, bytes(output)))
            else:
                then(Answer(error=error_for(message.code, message.message)))
        if self.link.lost_at is not None:
            if self.link.problem or self._conversation.has_sent_requests:
                self._fail_all(self.link.problem or Disconnected("its server went away"))
            self._conversation.link_lost()

    def _fail_all(self, error: MuxError) -> None:
        for failure in self._conversation.give_up():
            self._waiting.pop(failure.id)[0](Answer(error=error))

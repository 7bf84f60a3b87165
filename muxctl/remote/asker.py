"""Puts questions to one server without waiting for it, so that many can be asked side by side."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from muxctl.link import Link
from muxproto.wire import messages
from muxproto.wire.errors import Disconnected, MuxError, NoServer, error_for
from muxproto.wire.messages import Message

_MOST_OUTPUT = 4 << 20
# An attachment on the same link has the lowest ids, and an answer can come after its list closed.
_ids = count(100)


class Answer(NamedTuple):
    """A command's result and what it printed, or why there is none."""

    value: Any = None
    output: bytes = b""
    error: MuxError | None = None


class _Question(NamedTuple):
    """A request, who gets its answer, and its output so far."""

    request: messages.Request
    then: Callable[[Answer], None]
    output: bytearray


class Asker:
    """Each question gets one answer, which is an error if the link fails first."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._unsent: list[_Question] = []
        self._sent: dict[int, _Question] = {}
        # Why the link has given up. Only if there was no server is it worth asking again.
        self._error: MuxError | None = None

    def ask(self, command: str, args: dict[str, Any], then: Callable[[Answer], None]) -> None:
        request = messages.Request(id=next(_ids), command=command, args=args)
        self._unsent.append(_Question(request, then, bytearray()))
        if isinstance(self._error, NoServer):
            self._error = None
            self.link.reopen()
        elif self._error:
            self._fail_all(self._error)
        self._send()

    def turn(self, readable: list[int]) -> None:
        """For a link that has no other owner."""
        try:
            received = self.link.turn(readable)
        except MuxError as error:
            self._error = error
            if not isinstance(error, NoServer):
                self.link.close()  # what else has come over it cannot be read
            self._fail_all(error)
        else:
            self.take(received)

    def take(self, received: list[Message]) -> None:
        for message in received:
            match message:
                case messages.Chunk() if question := self._sent.get(message.id):
                    question.output.extend(message.data[: _MOST_OUTPUT - len(question.output)])
                case messages.Result() if question := self._sent.pop(message.id, None):
                    question.then(Answer(message.value, bytes(question.output)))
                case messages.Failure() if question := self._sent.pop(message.id, None):
                    question.then(Answer(error=error_for(message.code, message.message)))
        if self.link.lost_at is not None and (self.link.problem or self._sent):
            self._fail_all(self.link.problem or Disconnected("its server went away"))
        self._send()

    def _send(self) -> None:
        while self._unsent and self.link.lost_at is None:
            question = self._unsent.pop(0)
            self._sent[question.request.id] = question
            self.link.send(question.request)

    def _fail_all(self, error: MuxError) -> None:
        questions, self._sent, self._unsent = [*self._sent.values(), *self._unsent], {}, []
        for question in questions:
            question.then(Answer(error=error))

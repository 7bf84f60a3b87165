"""A client's requests and their answers, as a state machine with no I/O.

Its owner passes in what arrives over a link, and says when the link is lost. Each `welcome` begins
a connection, of one of three kinds:

- The first. Requests that were waiting are sent, except those that the server has had already.
- A held connection that has been taken up. The server has kept its requests and their answers, so
  only what it has not had is sent again.
- A new one, because the server was replaced. A request is repeated, with its last mark, if that is
  safe and the server is still the same instance. Any other fails.
"""

from __future__ import annotations

import time

from muxproto.wire import messages
from muxproto.wire.errors import Disconnected
from muxproto.wire.messages import Chunk, Failure, Message, Request, Result, WantInput, Welcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

Answer = Chunk | Result | Failure
# Well within what a server keeps for a held connection before it makes a request wait.
_CONFIRM_BYTES = 256 << 10
# Counted for each message, so that a stream of small ones is confirmed too.
_FRAME_OVERHEAD = 256


class _Pending:
    """A request that has had neither its result nor its failure."""

    def __init__(self, request: Request, resumes: bool) -> None:
        self.resumes = resumes
        self.request = request
        timeout = request.args.get("timeout")
        self.deadline = time.monotonic() + timeout if isinstance(timeout, int | float) else None
        # Its position among the connection's requests, from 1. 0 if it is unsent.
        self.number = 0
        # The instance of the server that it was sent to.
        self.instance = ""
        self.may_repeat = False
        self.wanted: WantInput | None = None
        # Kept to send again, since it may be lost with the link.
        self.last_input: Message | None = None
        # A control client's input since the last mark, which a new server needs again.
        self.unanswered = b""
        # The offset of that input in all that the client has sent.
        self.answered = 0
        # How much of `unanswered` the present server has been given.
        self.given = 0

    def note(self, mark: list[list[int]]) -> None:
        self.request.resume = mark
        self.may_repeat = True
        if self.request.args.get("control"):
            done = mark[0][0] - self.answered
            self.unanswered = self.unanswered[done:]
            self.answered += done
            self.given -= done


class Conversation:
    """`send` queues a message on the link. `hello` opens the link's connections."""

    def __init__(self, send: Callable[[Message], None], hello: messages.Hello) -> None:
        self._send = send
        self._hello = hello
        self._is_held = messages.HELD in hello.features
        self._pending: dict[int, _Pending] = {}
        self._welcome = Welcome()
        self._is_connected = False
        # Set when the owner must reconnect the link.
        self.needs_new_connection = False
        self._sent = 0
        self._unconfirmed = 0

    def ask(self, request: Request, resumes: bool = False, changes: bool = True) -> None:
        """`resumes` and `changes` are as the command table has them."""
        # On a held connection, a change may have begun although its first mark never arrived.
        resumes = resumes and not (self._is_held and changes)
        pending = self._pending[request.id] = _Pending(request, resumes)
        if self._is_connected:
            self._put(pending)

    @property
    def has_sent_requests(self) -> bool:
        return any(pending.number for pending in self._pending.values())

    def wants_input(self, id: int) -> bool:
        return bool(self._pending[id].wanted)

    def give_input(self, id: int, data: bytes) -> None:
        """Call this when the request `wants_input`. No data means the end."""
        pending = self._pending[id]
        if pending.request.args.get("control"):
            pending.unanswered += data
        self._give(pending, data)

    def take(self, arrived: Iterable[Message]) -> list[Answer]:
        """Returns the answers among these, and the failures of requests that cannot go on."""
        answers: list[Answer] = []
        for message in arrived:
            if isinstance(message, Welcome):
                answers += self._welcomed(message)
            elif isinstance(message, messages.Restarting):
                self._restarting()
            elif isinstance(message, Chunk | Result | Failure | WantInput):
                self._count(message)
                answers += self._answered(message)
        return answers

    def link_lost(self) -> list[Answer]:
        """Returns the failures of the requests that could not go on over another connection."""
        self._is_connected = False
        return self._fail(lambda each: each.number and not (self._is_held or each.may_repeat))

    def give_up(self) -> list[Answer]:
        """There will be no other connection. Returns the failure of every request."""
        self._is_connected = False
        return self._fail(lambda _: True)

    def _restarting(self) -> None:
        for pending in self._pending.values():
            pending.may_repeat = True
        if self._is_held:  # a new server gives a held connection's last answers, and no more
            self._send(messages.Detach())
            self._hello.held = ""
            self.needs_new_connection = True

    def _answered(self, message: Answer | WantInput) -> list[Answer]:
        if (pending := self._pending.get(message.id)) is None:
            return []
        if isinstance(message, WantInput):
            pending.wanted = message
            if again := pending.unanswered[pending.given :]:
                self._give(pending, again)
            return []
        if not isinstance(message, Chunk):
            del self._pending[message.id]
        elif message.mark is not None:
            pending.note(message.mark)
        return [message]

    def _welcomed(self, welcome: Welcome) -> list[Answer]:
        is_taken_up = self._is_held and welcome.client == self._welcome.client
        self._welcome = welcome
        self._is_connected = True
        self.needs_new_connection = False
        failures = []
        if not is_taken_up:
            self._sent = self._unconfirmed = 0
            failures = self._fail(
                lambda each: (
                    each.number and not (each.may_repeat and each.instance == welcome.instance)
                )
            )
            if self._is_held:
                self._hello.held = welcome.client
                self._hello.answers = 0
        for pending in self._pending.values():
            if not (is_taken_up and pending.number):
                self._put(pending)
            elif pending.number > welcome.requests:
                self._send(pending.request)
            elif pending.last_input:
                self._send(pending.last_input)
        return failures

    def _put(self, pending: _Pending) -> None:
        request = pending.request
        pending.may_repeat = pending.resumes or request.resume is not None
        if pending.number and pending.deadline:
            request.args["timeout"] = max(pending.deadline - time.monotonic(), 0)
        self._sent += 1
        pending.number = self._sent
        pending.instance = self._welcome.instance
        pending.wanted = pending.last_input = None
        pending.given = 0
        if pending.number > self._welcome.requests:  # a launcher's has been started already
            self._send(request)

    def _give(self, pending: _Pending, data: bytes) -> None:
        assert pending.wanted
        id, serial = pending.request.id, pending.wanted.serial
        pending.last_input = messages.StandardInput(id=id, serial=serial, data=data)
        pending.wanted = None
        pending.given = len(pending.unanswered)
        self._send(pending.last_input)

    def _count(self, message: Message) -> None:
        """A held connection's answers are confirmed, so that the server need not keep them."""
        if self._is_held:
            self._hello.answers += 1
            self._unconfirmed += _FRAME_OVERHEAD + len(vars(message).get("data", b""))
            if self._unconfirmed > _CONFIRM_BYTES or not isinstance(message, Chunk | WantInput):
                self._send(messages.Confirm(answers=self._hello.answers))
                self._unconfirmed = 0

    def _fail(self, is_lost: Callable[[_Pending], object]) -> list[Answer]:
        lost = [self._pending.pop(id) for id, each in list(self._pending.items()) if is_lost(each)]
        return [
            Failure(id=each.request.id, code=Disconnected.code, message=_why(each)) for each in lost
        ]


def _why(pending: _Pending) -> str:
    if pending.request.command == "tmux":  # scripts look for tmux's own words
        return "server exited" if pending.may_repeat else "server exited unexpectedly"
    return f"the server went away during {pending.request.command}: check with 'list'"

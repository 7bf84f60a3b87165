"""A blocking connection to the server of another host, which carries on over a new link."""

import os
import socket
import time
from collections import deque
from collections.abc import Callable

from muxctl.connection import hello_with
from muxctl.remote.link import FarLink
from muxproto.wire import messages
from muxproto.wire.errors import NoServer
from muxproto.wire.messages import HELD, Message, RelayOptions, Welcome

_ON_THE_WAY = (messages.Chunk, messages.WantInput)
_ANSWERS = (*_ON_THE_WAY, messages.Result, messages.Failure, messages.Restarting)
# Well within what the server keeps before it makes a request wait.
_CONFIRM_BYTES, _FRAME_OVERHEAD = 256 << 10, 256
# An idle connection is trusted for so long. After that, a new one proves that the link still works.
_FRESH_SECONDS = 5.0


class FarConnection:
    """Has the methods of a `Connection`. It borrows `link`, and gives it back when it is closed.

    The server holds this connection while the link is down, so a request is neither lost nor
    repeated, and nor is an answer.
    """

    def __init__(
        self,
        link: FarLink,
        how: RelayOptions,
        is_resuming: bool,
        give_back: Callable[[FarLink], None],
    ) -> None:
        self._link, self._give_back, self.opened_by = link, give_back, os.getpid()
        link.hello = hello = hello_with(HELD)
        hello.relay = vars(how)
        link.greet(is_resuming)
        self.welcome, hello.held = link.welcome, link.welcome.client
        self._inbox: deque[Message] = deque()
        # The request that awaits its answer, and how many have been sent.
        self._request: Message | None = None
        self._requests = self._unconfirmed = 0
        # The last of its standard input, which may have been lost with the link.
        self._input: Message | None = None
        self._used_at, self._is_over = time.monotonic(), False
        # Another thread closes the second, to wake the one that is waiting for an answer.
        self._alarm, self._trigger = socket.socketpair()

    def send(self, message: Message) -> None:
        self._link.send(message)
        if isinstance(message, messages.StandardInput):
            self._input = message
        else:
            self._request, self._requests, self._input = message, self._requests + 1, None

    def send_with_input(self, request: Message, source: int) -> None:
        """No descriptor reaches another host, so the server will ask for the input."""
        self.send(request)

    def wait_for_input(self, source: int, sink: int | None) -> bool:
        """Returns whether that can be read before there is anything to `receive`."""
        while not (self._inbox or self._is_over):
            if source in self._wait([source], sink):
                return True
        return False

    def receive(self, timeout: float | None, sink: int | None = None) -> Message | None:
        """None at the end: with no request running, that is whenever the connection closes."""
        while not (self._inbox or self._is_over):
            if self._link.lost_at is not None and self._request is None:
                return None
            self._wait([], sink)
        self._used_at = time.monotonic()
        return self._inbox.popleft() if self._inbox else None

    def linger(self) -> None:
        """No answer comes from another host in less time than it takes to fall asleep."""

    def is_silent(self) -> bool:
        is_fresh = time.monotonic() - self._used_at < _FRESH_SECONDS
        return is_fresh and not (self._link.turn(self._link.reading) or self._link.lost_at)

    def cut(self) -> None:
        self._trigger.close()

    def close(self) -> None:
        """This withdraws a request that is still running."""
        self._trigger.close()
        self._alarm.close()
        if self.opened_by == os.getpid():  # after a fork, the link is the parent's
            self._link.send(messages.Detach())
            self._link.flush()
            self._give_back(self._link)

    def _wait(self, others: list[int], sink: int | None) -> list[int]:
        """One turn of the link. Returns what is readable."""
        if self._link.lost_at is not None:
            self._link.bear_with_loss()
        try:
            readable, arrived = self._link.wait([self._alarm.fileno(), *others], sink)
        except NoServer:
            self._is_over = True
            return []
        self._is_over |= self._alarm.fileno() in readable
        for message in arrived:
            self._take(message)
        return readable

    def _take(self, message: Message) -> None:
        link = self._link
        if isinstance(message, Welcome):
            self._is_over |= message.client != self.welcome.client
            if self._request and message.requests < self._requests and not self._is_over:
                link.send(self._request)
            elif self._request and self._input and not self._is_over:
                link.send(self._input)
        elif isinstance(message, _ANSWERS) and not self._is_over:
            self._inbox.append(message)
            link.hello.answers += 1
            is_chunk = isinstance(message, _ON_THE_WAY)
            self._request = self._request if is_chunk else None
            self._unconfirmed += _FRAME_OVERHEAD + len(vars(message).get("data", b""))
            if self._unconfirmed > _CONFIRM_BYTES or not is_chunk:
                link.send(messages.Confirm(answers=link.hello.answers))
                self._unconfirmed = 0

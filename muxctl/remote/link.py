"""A link to the server of another host, which starts a new ssh whenever the last has died."""

import math
import os
import time
from typing import Any

from muxctl import caller
from muxctl.connection import RESTART_SECONDS
from muxctl.link import Link
from muxctl.remote.failures import LinkLost
from muxctl.remote.ssh import Ssh
from muxctl.remote.tunnel import Tunnel
from muxproto.arguments import Command
from muxproto.errors import Disconnected, error_for
from muxproto.hosts import Host
from muxproto.messages import Closed, Hello, Message, Reaching, Welcome
from muxproto.text import printable

# The pause before each try in a row. The last goes on for ever.
_PAUSES = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0)
# How long a login that nobody is watching may take, at first and at most.
_FIRST_PATIENCE, _MOST_PATIENCE = 10.0, 30.0
# A key gives up a try that has taken this long, or twice as long as the last good one.
_STUCK_SECONDS = 2.0
# ssh is stopped with us, and needs a moment to pass on what it was just given.
_SETTLE_SECONDS = 0.05


class FarLink(Link):
    """Each connection that it makes opens with `hello`, which its owner may change."""

    def __init__(self, host: Host, hello: Hello) -> None:
        super().__init__(host, printable(host.host))
        self._host, self.hello = host, hello
        self._tunnel: Tunnel | None = None
        self._failures, self._has_died = 0, False
        self._retry_at: float | None = 0.0
        self._tried_at = self._login_took = 0.0

    @property
    def reading(self) -> list[int]:
        return self._tunnel.reading if self._tunnel else []

    @property
    def writing(self) -> list[int]:
        return self._tunnel.writing if self._tunnel else []

    @property
    def due(self) -> float:
        retry_at = math.inf if self._retry_at is None else self._retry_at
        return min(retry_at, self._tunnel.due) if self._tunnel else retry_at

    def describe(self, command: Command) -> dict[str, Any]:
        return caller.from_afar(command)

    def send(self, message: Message) -> None:
        if self._tunnel and self.lost_at is None:
            self._tunnel.send(message)

    def flush(self) -> None:
        if self._tunnel:
            self._tunnel.flush()

    def keep_beating(self) -> None:
        if self._tunnel:
            self._tunnel.keep_beating()

    def settle(self) -> None:
        self.flush()
        time.sleep(_SETTLE_SECONDS)

    def reopen(self) -> None:
        self.lost_at, self.problem, self._retry_at = self.lost_at or time.monotonic(), None, 0.0
        self._failures, self.needs_user = 0, False

    def hurry(self) -> None:
        now = time.monotonic()
        stuck_at = self._tried_at + max(_STUCK_SECONDS, 2 * self._login_took)
        if self._retry_at is not None:
            self._retry_at = min(self._retry_at, max(now, self._tried_at + _PAUSES[1]))
        elif self._tunnel and not self._tunnel.is_up and now > stuck_at:
            self._drop_tunnel()
            self._retry_at = now

    def log_in(self) -> None:
        self._drop_tunnel()
        ssh = Ssh(self._host, may_prompt=True, afresh=self._has_died)
        self._tunnel = Tunnel(self._host, ssh, math.inf if _has_terminal() else _MOST_PATIENCE)
        try:
            self._tunnel.await_relay()
        except BaseException:
            self._drop_tunnel()
            raise
        self.reopen()

    def greet(self) -> None:
        """Blocks until there is a new connection, and logs in if that takes it. Raises MuxError."""
        self.reopen()
        may_log_in = True
        while self.lost_at is not None:
            if self._tunnel is None and may_log_in:
                may_log_in = False
                self.log_in()
            elif self.problem:
                raise self.problem
            else:
                self.wait([])

    def turn(self, readable: list[int]) -> list[Message]:
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._try()
            return []
        if self._tunnel is None:
            return []
        try:
            messages = self._tunnel.turn(readable)
        except LinkLost as error:
            self._has_died |= self._tunnel.is_up
            self._drop_tunnel()
            self._failed(error)
            return []
        for message in messages:
            self._note(message)
        return [message for message in messages if not isinstance(message, Closed)]

    def close(self, politely: bool = False) -> None:
        if self._tunnel:
            self._tunnel.close(politely and self.lost_at is None)
        self._tunnel = self._retry_at = None

    def _note(self, message: Message) -> None:
        super()._note(message)
        if isinstance(message, Welcome):
            self._failures, self._login_took = 0, time.monotonic() - self._tried_at
            # A server that has gone since is not started again, and a new one may take a while.
            self.hello.relay = vars(Reaching(patience=RESTART_SECONDS))
        elif isinstance(message, Closed) and not message.code:
            self._failed(None)
        elif isinstance(message, Closed):
            error = error_for(message.code, f"{self.name}: {message.message}")
            if not isinstance(error, Disconnected):
                raise error
            self._failed(error)

    def _try(self) -> None:
        self._retry_at, self._tried_at = None, time.monotonic()
        if self._tunnel is None:
            ssh = Ssh(self._host, may_prompt=False, afresh=self._has_died)
            patience = min(_FIRST_PATIENCE * max(self._failures, 1), _MOST_PATIENCE)
            self._tunnel = Tunnel(self._host, ssh, patience)
        self._tunnel.open(self.hello)

    def _failed(self, error: Disconnected | None) -> None:
        """A login that was refused is not tried again unasked, or the host might lock us out."""
        now, pause = time.monotonic(), _PAUSES[min(self._failures, len(_PAUSES) - 1)]
        self.lost_at, self.problem = self.lost_at or now, error
        self._failures += 1
        self.cause, self.needs_user = "", False
        if isinstance(error, LinkLost):
            self.cause, self.needs_user, self.expected = error.cause, error.needs_user, False
        self._retry_at = None if self.needs_user else now + pause

    def _drop_tunnel(self) -> None:
        tunnel, self._tunnel = self._tunnel, None
        if tunnel:
            tunnel.close(politely=False)


def _has_terminal() -> bool:
    """Whether somebody could be answering ssh's questions, or could press Ctrl-C."""
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True

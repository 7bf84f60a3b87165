"""A link to the server of another host, which starts a new ssh whenever the last has died."""

import math
import os
import time
from typing import Any

from muxctl.connection import RESTART_SECONDS
from muxctl.link import NEVER, Link
from muxctl.remote.failures import LinkLost
from muxctl.remote.ssh import Ssh
from muxctl.remote.ssh_command import Purpose, has_forwards, relay_words, ssh_command
from muxctl.remote.tunnel import Tunnel
from muxproto.commands.arguments import Command
from muxproto.files.hosts import Host
from muxproto.launcher import terminal_facts
from muxproto.text import printable
from muxproto.wire.errors import Disconnected, error_for
from muxproto.wire.messages import HELD, HELD_SECONDS, Closed, Hello, Message, RelayOptions, Welcome

# The pause before each successive try. The last one repeats.
_PAUSES = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0)
# Nobody waits for a host that is only watched, so its pauses go on growing.
_PAUSES_WHILE_WATCHING = (0.0, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0)
# Each try at a host that has no muxd is a whole login.
_PAUSE_WITHOUT_MUXD = 600.0
# The longest pause for a held connection, which the server keeps only for HELD_SECONDS.
_PAUSE_WHILE_HELD = 2.0
# How long an unattended login may take at first.
_FIRST_PATIENCE = 10.0
# Repeated failures raise that, up to this.
_MOST_PATIENCE = 30.0
# A keystroke restarts a login that has taken this long, or twice as long as the last good one.
_STUCK_SECONDS = 2.0
# A connection that has lasted this long was a success, and the pauses start again from the first.
_STEADY_SECONDS = 0.5
# ssh is stopped with us, and needs a moment to pass on what it was just given.
_SETTLE_SECONDS = 0.05
_TERMINAL_VARIABLES = (b"TERM", b"COLORTERM", b"TERM_PROGRAM", b"LC_TERMINAL", b"STY")


class FarLink(Link):
    """Backs off after each failure. Its automatic logins never prompt the user."""

    def __init__(self, host: Host, hello: Hello, purpose: Purpose) -> None:
        super().__init__(host, printable(host.host), hello)
        self._host = host
        self._tunnel: Tunnel | None = None
        self._failures = 0
        self._purpose = purpose
        # Whether the present ssh was started with the user's forwards.
        self._may_forward = False
        self._saved: list[Any] = []
        # Once ssh has failed, no master's connection is trusted.
        self._has_died = False
        self._retry_at = 0.0
        self._tried_at = 0.0
        self._welcomed_at = math.inf
        self._stuck_after = _STUCK_SECONDS

    @property
    def reading(self) -> list[int]:
        return self._tunnel.reading if self._tunnel else []

    @property
    def writing(self) -> list[int]:
        return self._tunnel.writing if self._tunnel else []

    @property
    def due(self) -> float:
        return min(self._retry_at, self._tunnel.due) if self._tunnel else self._retry_at

    @property
    def _is_held(self) -> bool:
        return HELD in self.hello.features

    def describe(self, command: Command) -> dict[str, Any]:
        """Another host is told only about the terminal. The relay there supplies the rest."""
        if not (command.spawns or command.name == "resize"):
            return {}
        env = {name: os.environb[name] for name in _TERMINAL_VARIABLES if name in os.environb}
        return terminal_facts() | {"env": env}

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
        """A pause that is under way is still kept, or a server that hangs up would set the pace."""
        self.lost_at = self.lost_at or time.monotonic()
        self.problem = None
        self.needs_user = False
        planned = 0.0 if self._retry_at == NEVER else self._retry_at
        self._retry_at = min(planned, time.monotonic() + _PAUSE_WHILE_HELD)

    def hurry(self) -> None:
        now, tunnel = time.monotonic(), self._tunnel
        if self._retry_at != NEVER:
            self._retry_at = min(self._retry_at, max(now, self._tried_at + _PAUSES[1]))
        elif tunnel and not tunnel.is_up and tunnel.login_seconds > self._stuck_after:
            self._drop_tunnel()
            # It may only have been slow, and typing must not keep every login from finishing.
            self._stuck_after *= 2
            self._retry_at = now

    def use_to_attach(self, is_attaching: bool) -> None:
        """That takes a new login, if the user's settings have any forwards."""
        self._purpose = Purpose.ATTACH if is_attaching else Purpose.WATCH
        if self._tunnel and self._may_forward != is_attaching and has_forwards(self._host.host):
            self.close(politely=True)
            self.reopen()

    def saved_sessions(self) -> list[Any]:
        return self._saved

    def start_server(self) -> None:
        self.hello.relay = vars(RelayOptions(start=True))

    def log_in(self) -> None:
        """Whoever logs in to a watched host means to go there, and should be asked only once."""
        self._drop_tunnel()
        is_watched = self._purpose is Purpose.WATCH
        ssh = self._start_ssh(Purpose.ATTACH if is_watched else self._purpose, may_prompt=True)
        self._tunnel = Tunnel(self._host, ssh, math.inf if _has_terminal() else _MOST_PATIENCE)
        try:
            self._tunnel.await_relay()
        except BaseException:
            self._drop_tunnel()
            raise
        self._retry_at = NEVER
        self.reopen()

    def greet(self) -> None:
        """Blocks until there is a new connection, and logs in once if need be. Raises MuxError."""
        self.reopen()
        may_log_in = True
        while self.lost_at is not None:
            if self._tunnel is None and may_log_in:
                may_log_in = False
                self.log_in()
            elif self.problem:
                raise self.problem
            self.wait([])

    def bear_with_loss(self) -> None:
        if self.needs_user and os.isatty(0) and os.isatty(1):
            self.log_in()
        elif self.needs_user or time.monotonic() - (self.lost_at or math.inf) > HELD_SECONDS:
            cause = f" ({self.cause})" if self.cause else ""
            raise Disconnected(
                f"lost the link to {self.name} for good{cause}: the command may have ended, "
                "been interrupted or be running still; look there with 'capture'"
            )

    def turn(self, readable: list[int]) -> list[Message]:
        if time.monotonic() >= self._retry_at:
            self._try()
            return []
        if self._tunnel is None:
            return []
        try:
            messages = self._tunnel.turn(readable)
        except LinkLost as error:
            self._has_died |= self._tunnel.is_up or error.is_ssh_failure
            if self._tunnel.is_up:
                error.cause = ""  # only a failed try has more to tell
            self._drop_tunnel()
            self._failed(error)
            return []
        for message in messages:
            self._note(message)
        return [message for message in messages if not isinstance(message, Closed)]

    def close(self, politely: bool = False) -> None:
        if self._tunnel:
            self._tunnel.close(politely and self.lost_at is None)
        self._tunnel = None
        self._retry_at = NEVER

    def _note(self, message: Message) -> None:
        super()._note(message)
        if isinstance(message, Welcome):
            assert self._tunnel
            self._stuck_after = max(_STUCK_SECONDS, 2 * self._tunnel.login_seconds)
            self._welcomed_at = time.monotonic()
            # A server that has gone since is not started again, and a new one may take a while.
            self.hello.relay = vars(RelayOptions(patience=RESTART_SECONDS))
        elif isinstance(message, Closed) and not message.code:
            self._failed(None)
        elif isinstance(message, Closed):
            self._saved = message.saved
            error = error_for(message.code, f"{self.name}: {message.message}")
            if not isinstance(error, Disconnected):
                raise error
            self._failed(error)

    def _start_ssh(self, purpose: Purpose, may_prompt: bool) -> Ssh:
        self._may_forward = purpose is Purpose.ATTACH
        host, words = self._host.host, relay_words(self._host)
        argv = ssh_command(host, words, purpose, may_prompt=may_prompt, afresh=self._has_died)
        return Ssh(argv, may_prompt=may_prompt)

    def _try(self) -> None:
        self._retry_at = NEVER
        self._tried_at = time.monotonic()
        if self._tunnel is None:
            ssh = self._start_ssh(self._purpose, may_prompt=False)
            longer = self._stuck_after if self._is_held else _FIRST_PATIENCE * self._failures
            self._tunnel = Tunnel(
                self._host, ssh, min(max(_FIRST_PATIENCE, longer), _MOST_PATIENCE)
            )
        self._tunnel.open(self.hello)

    def _failed(self, error: Disconnected | None) -> None:
        """A login that was refused is not tried again unasked, or the host might lock us out."""
        if (now := time.monotonic()) - self._welcomed_at > _STEADY_SECONDS:
            self._failures = 0
        is_watched = self._purpose is Purpose.WATCH
        pauses = _PAUSES_WHILE_WATCHING if is_watched else _PAUSES
        pause = pauses[min(self._failures, len(pauses) - 1)]
        self._welcomed_at = math.inf
        pause = min(pause, _PAUSE_WHILE_HELD) if self._is_held else pause
        self.lost_at = self.lost_at or now
        self.problem = error
        self._failures += 1
        self.cause = ""
        self.needs_user = False
        if isinstance(error, LinkLost):
            self.cause = error.cause
            self.needs_user = error.needs_user
            self.expected = False
            pause = _PAUSE_WITHOUT_MUXD if is_watched and error.lacks_muxd else pause
        self._retry_at = NEVER if self.needs_user else now + pause

    def _drop_tunnel(self) -> None:
        if tunnel := self._tunnel:
            self._tunnel = None
            tunnel.close(politely=False)


def _has_terminal() -> bool:
    """Whether somebody could be answering ssh's questions, or could press Ctrl-C."""
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True

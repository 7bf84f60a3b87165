"""Messages to and from a relay, over one ssh. It never blocks, and notices when the link dies."""

import math
import os
import socket
import sys
import time
from contextlib import suppress

from muxctl.connection import next_message
from muxctl.link import receive_some, send_some
from muxctl.remote.failures import LinkLost, link_lost, why_no_relay
from muxctl.remote.relay import BANNER, BEAT_SECONDS
from muxctl.remote.ssh import Ssh
from muxctl.streams import wait_until_ready
from muxproto.files.hosts import Host
from muxproto.text import printable
from muxproto.wire.framing import FrameReader
from muxproto.wire.messages import Closed, Heartbeat, Hello, Message, encode

# Silence is counted in heartbeat intervals, so that time spent suspended counts as only one.
_SILENT_TICKS = 4
_MOST_NOISE = 1 << 20
_KEPT_STDERR = 4 << 10
# After this long a login shows ssh's standard error, which may be asking the user to act.
_QUIET_LOGIN_SECONDS = 1.0
_PARTING_SECONDS = 1.0


class Tunnel:
    """Carries one connection to the far server after another. Its owner calls `turn` when `due`.

    `patience` is how long the relay may take to start.
    """

    def __init__(self, host: Host, ssh: Ssh, patience: float) -> None:
        self._host = host
        self._ssh = ssh
        self.reading = [ssh.socket.fileno(), ssh.errors]
        self.due = time.monotonic() + BEAT_SECONDS
        self._beats = False
        self._ticks_left = patience / BEAT_SECONDS
        self._started = time.monotonic()
        self._up_at = math.inf
        self._frames = FrameReader()
        self._unsent = bytearray()
        # What came before the banner, until that has come, and the end of ssh's standard error.
        self._noise: bytearray | None = bytearray()
        self._said = b""
        # How many hellos have yet to be answered by a `closed`. Only the last is of interest.
        self._connections = 0

    @property
    def is_up(self) -> bool:
        return self._noise is None

    @property
    def login_seconds(self) -> float:
        """How long it took for the relay to start, or has taken so far."""
        return min(self._up_at, time.monotonic()) - self._started

    @property
    def writing(self) -> list[int]:
        """Nothing is sent before the banner, since a start-up file could read it."""
        return [self._ssh.socket.fileno()] if self._unsent and self.is_up else []

    def open(self, hello: Hello) -> None:
        self._connections += 1
        self.send(hello)

    def keep_beating(self) -> None:
        """From now on the relay is told that we are alive, and leaves if it stops hearing so."""
        self._beats = True
        self.send(Heartbeat())

    def send(self, message: Message) -> None:
        self._unsent += encode(message)

    def flush(self) -> None:
        if self._unsent and self.is_up:
            send_some(self._ssh.socket, self._unsent)

    def turn(self, readable: list[int]) -> list[Message]:
        """Raises LinkLost, after which it must be closed."""
        self._listen(readable)
        found = []
        while message := next_message(self._frames, raises=self._connections == 1):
            if self._connections == 1 and not isinstance(message, Heartbeat):
                found.append(message)
            if isinstance(message, Closed):
                self._connections = max(self._connections - 1, 0)
        return found

    def await_relay(self) -> None:
        """Blocks while the user logs in. Raises LinkLost."""
        quiet_until = time.monotonic() + _QUIET_LOGIN_SECONDS
        shown = b""
        while not self.is_up:
            self._listen(wait_until_ready(self.reading, [], _QUIET_LOGIN_SECONDS / 2))
            if time.monotonic() > quiet_until and os.isatty(2) and not self.is_up:
                lines = self._said[: self._said.rfind(b"\n") + 1]
                for line in lines.removeprefix(shown).splitlines():
                    print(printable(line), file=sys.stderr)
                shown = lines

    def close(self, politely: bool) -> None:
        """With `politely`, first wait briefly for unsent data to arrive and the relay to exit."""
        deadline = time.monotonic() + _PARTING_SECONDS
        with suppress(LinkLost, OSError):
            while politely and self.is_up and (left := deadline - time.monotonic()) > 0:
                self.flush()
                if not self._unsent:
                    self._ssh.socket.shutdown(socket.SHUT_WR)
                self._listen(wait_until_ready(self.reading, self.writing, left))
                self._frames = FrameReader()
        self._ssh.end()

    def _listen(self, readable: list[int]) -> None:
        if self._ssh.errors in readable:
            self._read_errors()
        if self.reading[0] in readable:
            self._read()
        if (now := time.monotonic()) >= self.due:
            self.due = now + BEAT_SECONDS
            self._ticks_left -= 1
            if self._ticks_left <= 0:
                cure = "check the network, and that no start-up file there waits for input"
                error = link_lost(self._host, "no answer", cure)
                error.is_ssh_failure = True
                raise error
            if self._beats:
                self.send(Heartbeat())

    def _read(self) -> None:
        if (data := receive_some(self._ssh.socket)) is None:
            return
        if not data:
            raise self._why_ended()
        if self._noise is not None:
            self._noise += data
            _, banner, data = bytes(self._noise).partition(BANNER)
            if len(self._noise) > _MOST_NOISE and not banner:
                cure = "silence the shell's start-up files there"
                raise link_lost(self._host, "it printed over 1 MiB before muxctl started", cure)
            if not banner:
                return
            self._noise = None
            self._up_at = time.monotonic()
        self._ticks_left = _SILENT_TICKS
        self._frames.feed(data)

    def _read_errors(self) -> None:
        with suppress(BlockingIOError):
            if data := os.read(self._ssh.errors, 1 << 16):
                self._said = (self._said + data)[-_KEPT_STDERR:]
            else:
                del self.reading[1:]

    def _why_ended(self) -> LinkLost:
        if self.is_up:
            return link_lost(self._host, "the link has ended", "check the network")
        status = self._ssh.status()
        self._read_errors()
        said = self._said.decode(errors="replace")
        error = why_no_relay(self._host, status, said)
        error.detail = said
        return error

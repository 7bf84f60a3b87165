"""One server, as the keeper sees it: a child with a channel."""

import fcntl
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from muxd.base.log import log, log_failure
from muxd.base.system import memory_file
from muxd.keeper.channel import LOG_FD, SERVER_FD, Channel, Note
from muxd.keeper.loop import Loop
from muxproto.wire.errors import ProtocolError


class ServerProcess:
    """A server that the keeper has started, from its fork until it is reaped."""

    def __init__(
        self, loop: Loop, python: bytes, received: Callable[["ServerProcess", Note], None]
    ) -> None:
        self._loop = loop
        self._received = received
        self.python = python
        self.started = time.monotonic()
        # Whether it has been sent the store, and so needs to hear of every change.
        self.informed = False
        # Why it gave up, if it said.
        self.failure = ""
        self.rehearsed = self.served = False
        self._coming: Iterator[tuple[str, list[int], Note]] = iter(())
        self._open = True
        self._reaped = False
        with open(memory_file("muxd-errors"), "rb") as low:
            # Clear of the numbers that are filled below.
            high = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, LOG_FD + 1)
        self._early_errors = os.fdopen(high, "rb")
        ours, theirs = socket.socketpair()
        with theirs:
            spawn = partial(
                os.posix_spawn,
                python,
                # -P keeps a file in the working directory from shadowing a module. Text from a
                # config or a client must reach programs as UTF-8, whatever our own locale is.
                [python, b"-P", b"-Xutf8", b"-m", b"muxd.server"],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs.fileno(), SERVER_FD),
                    (os.POSIX_SPAWN_DUP2, 2, LOG_FD),
                    (os.POSIX_SPAWN_DUP2, self._early_errors.fileno(), 2),
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                ],
                setsigmask=[],
                setsigdef=[signal.SIGHUP, signal.SIGINT, signal.SIGTERM],
            )
            # A terminal's signals are for the keeper alone.
            try:
                self.pid = spawn(setsid=True)
            except NotImplementedError:  # a Python built for an old glibc, as conda-forge's is
                self.pid = spawn(setpgroup=0)
        self._channel = Channel(ours)
        self._watch()

    def send(self, op: str, fds: Sequence[int] = (), **fields: Any) -> None:
        if self._open and not self._reaped:
            self._channel.send(op, fds, **fields)
            self._watch()

    def send_each(self, notes: Iterator[tuple[str, list[int], Note]]) -> None:
        """Sends as the channel drains, since a queued note holds copies of its descriptors."""
        self._coming = notes
        self._watch()

    def kill(self) -> None:
        if not self._reaped:
            os.kill(self.pid, signal.SIGKILL)

    def discard(self) -> None:
        self.kill()
        self._close()
        self._early_errors.close()

    def finish(self) -> None:
        """The process has been reaped: act on its last notes, and let go of it."""
        self._reaped = True
        lines = []
        with suppress(OSError), self._early_errors as file:
            lines = os.pread(file.fileno(), 1 << 16, 0).decode(errors="replace").splitlines()
        for line in lines:
            log(line)
        self.failure = self.failure or "".join(lines[-1:])
        self._exchange()
        self._close()

    def _watch(self) -> None:
        while not self._channel.backed_up and (note := next(self._coming, None)):
            self._channel.send(note[0], note[1], **note[2])
        fd = self._channel.socket.fileno()
        self._loop.watch(fd, self._exchange, writable=self._channel.backed_up)

    def _exchange(self) -> None:
        if not self._open:
            return
        try:
            self._channel.flush()
            for note in self._channel.receive():
                self._received(self, note)
                if not self._open:
                    return
            self._watch()
        except Exception as error:
            if isinstance(error, ProtocolError):
                log(f"cannot read the server's note: {error}")
            elif not isinstance(error, EOFError):
                log_failure("an exchange with the server", error)
            # It may be waiting for a note that is now lost. The next server gets them all again.
            self._close()
            self.kill()

    def _close(self) -> None:
        if self._open:
            self._open = False
            self._loop.unwatch(self._channel.socket.fileno())
            self._channel.close()

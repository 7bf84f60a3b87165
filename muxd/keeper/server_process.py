"""One server, as the keeper sees it: a process with a channel."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from muxd.base.channel import Channel, Note
from muxd.base.log import log, log_failure
from muxd.base.peer import Peer
from muxd.keeper.loop import Loop
from muxproto.wire.errors import ProtocolError


class RunningServer(NamedTuple):
    """A server whose keeper has died, and which has started this one. It is not our child."""

    pid: int
    channel: Channel
    python: bytes
    # Readable once it has ended.
    exit_watch: int


class ServerProcess:
    """A server, until it has ended."""

    def __init__(
        self,
        loop: Loop,
        process: Peer | RunningServer,
        received: Callable[["ServerProcess", Note], None],
    ) -> None:
        self._loop = loop
        self._received = received
        self._child = process if isinstance(process, Peer) else None
        self.python = process.python
        self.pid = process.pid
        self._channel = process.channel
        self.started = time.monotonic()
        # Whether it has the store, and so needs to hear of every change.
        self.informed = self.served = self._child is None
        # Why it gave up, if it said.
        self.failure = ""
        self.rehearsed = False
        self._coming: Iterator[tuple[str, list[int], Note]] = iter(())
        self._open = True
        self._reaped = False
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
            with suppress(ProcessLookupError):  # someone else reaps one that is not our child
                os.kill(self.pid, signal.SIGKILL)

    def discard(self) -> None:
        self.kill()
        self._close()
        if self._child:
            self._child.forget_errors()

    def finish(self) -> None:
        """The process has been reaped: act on its last notes, and let go of it."""
        self._reaped = True
        last_error = self._child.log_errors() if self._child else ""
        self.failure = self.failure or last_error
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

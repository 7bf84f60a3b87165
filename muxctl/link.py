"""An attached client's line to the server. It never blocks, and mends itself when the server is
replaced: the keeper holds the socket meanwhile, so connecting fails only once that is gone too."""

from __future__ import annotations

import time

from muxctl.connection import RECEIVE_SIZE, Connection
from muxproto.errors import Disconnected, MuxError
from muxproto.messages import INPUT_QUEUE, Message, Restarting, Welcome, encode

# A forwarded socket accepts, and hangs up, for as long as ssh runs.
_MAX_UNANSWERED = 8


class Link:
    """The connection of an attached client, which it opens again when it is lost.

    `lost_at` is set from a loss until the next welcome. `expected`: the loss was announced.
    """

    def __init__(self, connection: Connection) -> None:
        self.path, self.first = connection.path, connection.welcome
        self.lost_at: float | None = None
        self.expected = False
        self._features = self.first.features
        self._unanswered = 0
        self._use(connection)

    @property
    def queues_input(self) -> bool:
        """Whether the server takes input however slowly the program reads it."""
        return INPUT_QUEUE in self._features

    def fileno(self) -> int:
        return self._connection.socket.fileno()

    def send(self, message: Message) -> None:
        if self.lost_at is None:
            self.unsent += encode(message)

    def flush(self) -> None:
        try:
            if self.unsent:
                del self.unsent[: self._connection.socket.send(self.unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self.unsent.clear()  # reading will find the end

    def receive(self) -> list[Message]:
        """A Welcome among these is a new server's. Raises Disconnected if there will be none."""
        try:
            data = self._connection.socket.recv(RECEIVE_SIZE)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if not data:
            self._reconnect()
            return []
        self._connection.frames.feed(data)
        messages = list(iter(self._connection.take, None))
        for message in messages:
            if isinstance(message, Restarting):
                self.expected = True
            elif isinstance(message, Welcome):
                if message.instance != self.first.instance:
                    raise Disconnected("lost the server")
                self.lost_at, self.expected, self._unanswered = None, False, 0
                self._features = message.features
        return messages

    def close(self) -> None:
        self._connection.close()

    def _use(self, connection: Connection) -> None:
        self._connection, self.unsent = connection, bytearray()
        connection.socket.setblocking(False)

    def _reconnect(self) -> None:
        self.lost_at = self.lost_at or time.monotonic()
        time.sleep(0.02 * self._unanswered)
        self._unanswered += 1
        try:
            if self._unanswered <= _MAX_UNANSWERED:
                lost = self._connection
                self._use(Connection(self.path))
                lost.close()
                return
        except MuxError:
            pass
        raise Disconnected("lost the server")

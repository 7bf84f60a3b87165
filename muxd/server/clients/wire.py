"""One socket's messages, both ways. Sending never waits, and only whole frames are queued."""

import socket

import trio

from muxd.pump import Pump
from muxproto.framing import FrameReader
from muxproto.messages import Message, decode, encode

# A client that asks without reading the answers is not read from either, past this backlog.
_MAX_BACKLOG = 8 << 20


class Wire:
    """Frames over one connected socket, which it owns. Its connection runs `pump`."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self.socket, self.pump = connected, Pump(connected.fileno())
        self._frames = FrameReader()

    def send(self, *messages: Message) -> None:
        self.pump.put(b"".join(map(encode, messages)))

    def close(self) -> None:
        self.pump.close()
        self.socket.close()

    async def receive(self) -> Message | None:
        """The next message, or None at the end. Raises ProtocolError."""
        if self.pump.queued > _MAX_BACKLOG:
            await self.pump.drain()
        while True:
            while (fields := self._frames.take()) is not None:
                if message := decode(fields):
                    return message
            await trio.lowlevel.wait_readable(self.socket)
            try:
                data = self.socket.recv(1 << 16)
            except BlockingIOError:
                continue
            except OSError:
                return None
            if not data:
                return None
            self._frames.feed(data)

"""One socket's messages, both ways. Sending never waits, and only whole frames are queued."""

import os
import select
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import trio

from muxd.base.pump import Pump
from muxd.base.system import ask_for_short_turns
from muxd.clients.shared_terminal import SharedTerminal
from muxd.model.grants import Grant
from muxproto.launcher import peer_pid
from muxproto.wire.framing import FrameReader
from muxproto.wire.messages import Message, ShareTerminal, decode, encode

# A client that asks without reading the answers is not read from either, past this backlog.
_MAX_BACKLOG = 8 << 20
_ONE_DESCRIPTOR = socket.CMSG_LEN(4)


class Transport:
    """Frames over one connected socket, which it owns. Its connection runs `pump`.

    `id` is what a client that attaches through it will be known by. `features` are the ones that
    the two sides agreed on.
    """

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self.socket = connected
        self.pump = Pump(connected.fileno())
        self.id = os.urandom(8).hex()
        self.features = list[str]()
        # A hello may give up rights, and until one has come there are none.
        self.grant = Grant()
        self.on_close: Callable[[], None] = lambda: None
        self._frames = FrameReader()
        self.first_bytes = b""
        self._terminal = SharedTerminal()
        self._passed: int | None = None
        self._unread = select.poll()
        self._unread.register(connected, select.POLLIN)

    @property
    def is_local(self) -> bool:
        """Whether the other end has shown that it is on this machine, by sharing its terminal."""
        return self._terminal.fd is not None

    def send(self, *messages: Message) -> None:
        self.pump.put(b"".join(map(encode, messages)))

    def write_to_terminal(self, data: bytes) -> int:
        """Returns how much was written. Nothing is, if the client has said more since the key.

        It may have said that it is giving the terminal back to the user's shell.
        """
        if self._terminal.fd is None or not self._frames.is_empty or self._unread.poll(0):
            return 0
        return self._terminal.write(data)

    async def drain(self) -> None:
        await self.pump.drain()

    def hang_up(self) -> None:
        """Make both ends read the end of the stream."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.on_close()
        self.pump.close()
        self._terminal.close()
        self._keep_descriptor(None)
        self.socket.close()

    async def receive(self) -> Message | None:
        """The next message, or None at the end. Raises ProtocolError."""
        if self.pump.queued > _MAX_BACKLOG:
            await self.pump.drain()
        while True:
            while (fields := self._frames.take()) is not None:
                if not isinstance(message := decode(fields), ShareTerminal | None):
                    return message
                if message and (passed := self.take_descriptor()) is not None:
                    self._terminal.adopt(passed)
                    os.close(passed)
                    self._favour_client()
            if not (data := await self.receive_bytes()):
                return None
            self.first_bytes = self.first_bytes or data[:16]
            self._frames.feed(data)

    def _favour_client(self) -> None:
        """Every key waits for it to wake. It cannot ask this itself without a slower start."""
        if sys.platform == "linux" and self.is_local:
            ask_for_short_turns(peer_pid(self.socket))

    async def receive_bytes(self) -> bytes:
        """The next bytes, or none at the end of the stream."""
        while True:
            await trio.lowlevel.wait_readable(self.socket)
            try:
                data, passed, _, _ = self.socket.recvmsg(1 << 16, _ONE_DESCRIPTOR)
            except BlockingIOError:
                continue
            except OSError:
                return b""
            for _, kind, numbers in passed:
                for fd in memoryview(numbers).cast("i") if kind == socket.SCM_RIGHTS else ():
                    os.set_inheritable(fd, False)
                    self._keep_descriptor(fd)
            return data

    def take_descriptor(self) -> int | None:
        """The last that the other end has passed, which the caller now owns."""
        passed = self._passed
        self._passed = None
        return passed

    def _keep_descriptor(self, fd: int | None) -> None:
        if (earlier := self.take_descriptor()) is not None:
            os.close(earlier)
        self._passed = fd

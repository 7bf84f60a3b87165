"""One connection: the hello, its requests, and its attachment if it has one."""

import os
import socket
from typing import TYPE_CHECKING

import trio

from muxd.log import log, log_failure
from muxd.server.call import Call, perform
from muxd.server.clients.attachment import Attachment
from muxd.server.clients.wire import Wire
from muxproto import __version__, messages
from muxproto.address import peer_uid
from muxproto.commands import COMMANDS, find
from muxproto.errors import (
    Disconnected,
    LimitExceeded,
    MuxError,
    ProtocolError,
    Refused,
    VersionMismatch,
)
from muxproto.messages import Caller, Cancel, Failure, Hello, Message, Request, Result, Welcome

if TYPE_CHECKING:
    from muxd.server.server import Server

_HELLO_SECONDS = 10
_MAX_REQUESTS = 64
_MAX_DETAIL = 256 << 10


class Connection:
    def __init__(self, server: "Server", connected: socket.socket) -> None:
        self.wire = Wire(connected)
        self.id = os.urandom(8).hex()
        self.attachment: Attachment | None = None
        self.server = server
        self._requests: dict[int, trio.CancelScope] = {}
        # The requests that could not be sent again to another server.
        self._unrepeatable: set[int] = set()

    @property
    def is_mid_step(self) -> bool:
        return bool(self._unrepeatable or (self.attachment and self.attachment.intake.paused))

    @property
    def will_return(self) -> bool:
        return bool(self.attachment or self._requests.keys() - self._unrepeatable)

    def restarting(self) -> None:
        """After this, the client may send again whatever has had no answer."""
        message = "the server was upgraded before this had finished: check what it did"
        failures = [
            Failure(id=id, code=Disconnected.code, message=message) for id in self._unrepeatable
        ]
        self.wire.send(*failures, messages.Restarting())
        self.wire.pump.flush()

    async def run(self) -> None:
        """Whatever goes wrong here ends this connection alone."""
        try:
            async with trio.open_nursery() as self.nursery:
                self.nursery.start_soon(self.wire.pump.run)
                await self._converse()
                self.nursery.cancel_scope.cancel()
        except Exception as error:
            log_failure("a connection", error)
        finally:
            if self.attachment:
                self.attachment.close()
            self.wire.close()

    async def _converse(self) -> None:
        try:
            hello = None
            with trio.move_on_after(_HELLO_SECONDS):
                self._check_peer()
                hello = await self.wire.receive()
            if hello is None:
                return
            self._welcome(hello)
            while message := await self.wire.receive():
                self._take(message)
        except MuxError as error:
            log(f"ended a connection: {error}")
            self.wire.send(Failure(code=error.code, message=str(error)))

    def _check_peer(self) -> None:
        if (uid := peer_uid(self.wire.socket)) != os.geteuid():
            raise Refused(f"this server belongs to uid {os.geteuid()}, not {uid}: start your own")

    def _welcome(self, hello: Message) -> None:
        if not isinstance(hello, Hello):
            raise ProtocolError("a connection must open with a hello")
        version = min(hello.version, messages.PROTOCOL)
        if version < max(hello.oldest, messages.OLDEST_PROTOCOL):
            older = "server" if hello.version > messages.PROTOCOL else "client"
            raise VersionMismatch(
                f"the server (muxd {__version__}) speaks protocol {messages.PROTOCOL} and the "
                f"client {hello.oldest} to {hello.version}: upgrade the {older}"
            )
        features = [feature for feature in messages.FEATURES if feature in hello.features]
        self.wire.send(
            Welcome(
                version=version,
                features=features,
                release=__version__,
                client=self.id,
                instance=self.server.options["instance"],
            )
        )

    def _take(self, message: Message) -> None:
        if isinstance(message, Request):
            self._begin(message)
        elif isinstance(message, Cancel):
            if message.id in self._requests:
                self._requests[message.id].cancel()
        elif self.attachment:
            self.attachment.take(message)

    def _begin(self, request: Request) -> None:
        if request.id in self._requests:
            raise ProtocolError(f"request {request.id} is still running")
        caller = Caller.from_wire(request.caller)
        if not all(type(part) is bytes for pair in caller.env.items() for part in pair):
            raise ProtocolError("the environment's names and values must be bytes")
        if len(self._requests) >= _MAX_REQUESTS:
            message = f"a connection may have {_MAX_REQUESTS} requests running: wait for one"
            self.wire.send(Failure(id=request.id, code=LimitExceeded.code, message=message))
            return
        self._requests[request.id] = trio.CancelScope()
        if not (request.command in COMMANDS and COMMANDS[request.command].resumes):
            self._unrepeatable.add(request.id)
        self.nursery.start_soon(self._answer, request, caller, name=request.command[:32])

    async def _answer(self, request: Request, caller: Caller) -> None:
        async def emit(data: bytes, mark: object = None, notice: str = "") -> None:
            self.wire.send(messages.Chunk(id=request.id, data=data, mark=mark, notice=notice))
            await self.wire.pump.drain()

        def mark(place: object) -> None:
            self._unrepeatable.discard(request.id)
            self.wire.send(messages.Chunk(id=request.id, mark=place))

        if request.resume is not None:
            self.server.returning.arrived()
        call = Call(self.server, caller, emit, self.attachment, self, request.resume, mark)
        try:
            with self._requests[request.id] as scope:
                value = await perform(call, find(request.command), request.args)
                last = [messages.Chunk(id=request.id, data=call.last_output)] * bool(
                    call.last_output
                )
                self.wire.send(*last, Result(id=request.id, value=value))
            if scope.cancelled_caught:
                self.wire.send(Failure(id=request.id, code="cancelled", message="cancelled"))
        except MuxError as error:
            self.wire.send(
                Failure(
                    id=request.id,
                    code=error.code,
                    message=str(error),
                    detail=error.detail[-_MAX_DETAIL:],
                )
            )
        finally:
            del self._requests[request.id]
            self._unrepeatable.discard(request.id)

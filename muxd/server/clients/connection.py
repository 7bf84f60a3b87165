"""One connection: its hello, its requests, and the messages of the client attached through it."""

import os
from typing import NamedTuple

import trio

from muxd.log import log, log_failure
from muxd.server import hook_depth
from muxd.server.call import Call
from muxd.server.clients import real_tmux
from muxd.server.clients.attachments import Attachments
from muxd.server.dispatch import Dispatcher
from muxd.server.head_start import HeadStart
from muxd.server.transport import Transport
from muxd.session.registry import Registry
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

_HELLO_SECONDS = 10
_MAX_REQUESTS = 64
_FEATURES = [*messages.FEATURES, messages.STANDARD_INPUT]
_MAX_DETAIL = 256 << 10


class Reception(NamedTuple):
    """What every connection needs of the server."""

    instance: str
    registry: Registry
    dispatcher: Dispatcher
    attachments: Attachments
    head_start: HeadStart


class Connection:
    """The conversation on one transport. When it ends, so do its requests, but not its client."""

    def __init__(self, reception: Reception, transport: Transport) -> None:
        self._reception, self._attachments = reception, reception.attachments
        self._transport, self._send = transport, transport.send
        self._requests: dict[int, trio.CancelScope] = {}
        # The requests that could not be sent again to another server.
        self._unrepeatable: set[int] = set()
        # Where each request that is waiting for standard input takes it.
        self._readers: dict[int, trio.MemorySendChannel[bytes]] = {}

    @property
    def is_mid_step(self) -> bool:
        return bool(self._unrepeatable)

    @property
    def will_return(self) -> bool:
        """Whether the other end would come back to a new server."""
        repeatable = self._requests.keys() - self._unrepeatable
        return bool(repeatable or self._attachments.on(self._transport))

    def restarting(self) -> None:
        """After this, the client may send again whatever has had no answer."""
        message = "the server was upgraded before this had finished: check what it did"
        failures = [
            Failure(id=id, code=Disconnected.code, message=message) for id in self._unrepeatable
        ]
        self._send(*failures, messages.Restarting())
        self._transport.pump.flush()

    async def run(self) -> None:
        """Whatever goes wrong here ends this connection alone."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._transport.pump.run)
                await self._converse(nursery)
                nursery.cancel_scope.cancel()
        except Exception as error:
            log_failure("a connection", error)
        finally:
            self._transport.close()
            self._attachments.transport_closed(self._transport)

    async def _converse(self, nursery: trio.Nursery) -> None:
        try:
            hello = None
            with trio.move_on_after(_HELLO_SECONDS):
                self._check_peer()
                hello = await self._transport.receive()
            if hello is None:
                return
            self._welcome(hello)
            while message := await self._transport.receive():
                self._take(message, nursery)
        except MuxError as error:
            log(f"ended a connection: {error}")
            if answer := real_tmux.answer_to(self._transport.first_bytes):
                await self._turn_away(answer)
            else:
                self._send(Failure(code=error.code, message=str(error)))

    async def _turn_away(self, answer: bytes) -> None:
        """tmux reads nothing until it has sent all that it has, so the socket must stay open."""
        self._transport.pump.put(answer)
        with trio.move_on_after(_HELLO_SECONDS):
            while await self._transport.receive_bytes():
                pass

    def _check_peer(self) -> None:
        if (uid := peer_uid(self._transport.socket)) != os.geteuid():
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
        transport = self._transport
        transport.features = [each for each in _FEATURES if each in hello.features]
        self._send(
            Welcome(
                version=version,
                features=transport.features,
                release=__version__,
                client=transport.id,
                instance=self._reception.instance,
            )
        )

    def _take(self, message: Message, nursery: trio.Nursery) -> None:
        if isinstance(message, Request):
            self._begin(message, nursery)
        elif isinstance(message, Cancel):
            if message.id in self._requests:
                self._requests[message.id].cancel()
        elif isinstance(message, messages.StandardInput):
            if reader := self._readers.pop(message.id, None):
                reader.send_nowait(message.data)
        elif attachment := self._attachments.on(self._transport):
            attachment.take(message)
        if isinstance(message, messages.Detach):
            self._attachments.said_goodbye(self._transport)

    def _begin(self, request: Request, nursery: trio.Nursery) -> None:
        if request.id in self._requests:
            raise ProtocolError(f"request {request.id} is still running")
        caller = Caller.from_wire(request.caller)
        if not all(type(part) is bytes for pair in caller.env.items() for part in pair):
            raise ProtocolError("the environment's names and values must be bytes")
        if len(self._requests) >= _MAX_REQUESTS:
            message = f"a connection may have {_MAX_REQUESTS} requests running: wait for one"
            self._send(Failure(id=request.id, code=LimitExceeded.code, message=message))
            return
        self._requests[request.id] = trio.CancelScope()
        if not (request.command in COMMANDS and COMMANDS[request.command].resumes):
            self._unrepeatable.add(request.id)
        nursery.start_soon(self._answer, request, caller, name=request.command[:32])

    async def _answer(self, request: Request, caller: Caller) -> None:
        if request.resume is not None:
            self._reception.head_start.one_is_back()
        hook_depth.set_to(max(caller.hook_depth, 0))
        id, call = request.id, self._call(request, caller)
        try:
            with self._requests[id] as scope:
                command = find(request.command)
                value = await self._reception.dispatcher.perform(call, command, request.args)
                last = [messages.Chunk(id=id, data=call.last_output)] if call.last_output else []
                self._send(*last, Result(id=id, value=value))
            if scope.cancelled_caught:
                self._send(Failure(id=id, code="cancelled", message="cancelled"))
        except MuxError as error:
            detail = error.detail[-_MAX_DETAIL:]
            self._send(Failure(id=id, code=error.code, message=str(error), detail=detail))
        finally:
            del self._requests[id]
            self._readers.pop(id, None)
            self._unrepeatable.discard(id)

    def _call(self, request: Request, caller: Caller) -> Call:
        async def emit(data: bytes, resume_point: object = None, notice: str = "") -> None:
            self._send(messages.Chunk(id=request.id, data=data, mark=resume_point, notice=notice))
            await self._transport.pump.drain()

        def set_resume_point(point: object) -> None:
            self._unrepeatable.discard(request.id)
            self._send(messages.Chunk(id=request.id, mark=point))

        async def read_input() -> bytes:
            self._readers[request.id], arriving = trio.open_memory_channel[bytes](1)
            self._send(messages.WantInput(id=request.id))
            return await arriving.receive()

        attachment = self._attachments.on(self._transport)
        client, registry = attachment.client if attachment else None, self._reception.registry
        call = Call(
            registry, caller, emit, client, self._transport, request.resume, set_resume_point
        )
        if messages.STANDARD_INPUT in self._transport.features:
            call.read_input = read_input
        return call

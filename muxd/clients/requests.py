"""The running requests of one connection."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from typing import Any, Protocol

import trio

from muxd.clients.attachments import Attachments
from muxd.clients.transport import Transport
from muxd.model.registry import Registry
from muxd.operations.call import Call
from muxd.operations.calling_pane import calling_pane
from muxd.operations.dispatch import Dispatcher
from muxd.process import hook_depth
from muxd.recovery.head_start import HeadStart
from muxproto import STANDARD_INPUT
from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.parsing import find
from muxproto.wire import messages
from muxproto.wire.errors import Disconnected, LimitExceeded, MuxError, ProtocolError
from muxproto.wire.messages import Caller, Failure, Message, Request, Result

_MAX_REQUESTS = 64
_MAX_DETAIL = 256 << 10

# Takes a name for a task, and the task.
Start = Callable[[str, Callable[[], Awaitable[None]]], None]


class Outbox(Protocol):
    """Where answers go: a transport, or a held connection."""

    def send(self, *messages: Message) -> None: ...

    async def drain(self) -> None:
        """Waits while the caller is slow to take them."""


def checked_caller(fields: dict[str, Any]) -> Caller:
    caller = Caller.from_wire(fields)
    if not all(type(part) is bytes for pair in caller.env.items() for part in pair):
        raise ProtocolError("the environment's names and values must be bytes")
    return caller


class Requests:
    """Runs each request as a task. `transport` is the latest that they have come by."""

    def __init__(
        self,
        registry: Registry,
        dispatcher: Dispatcher,
        attachments: Attachments,
        head_start: HeadStart,
        transport: Transport,
        outbox: Outbox,
        start: Start,
    ) -> None:
        self._registry = registry
        self._dispatcher = dispatcher
        self._attachments = attachments
        self._head_start = head_start
        self._start = start
        self.transport = transport
        self.outbox = outbox
        self._send = outbox.send
        self._running: dict[int, trio.CancelScope] = {}
        # The requests that could not be sent again to another server.
        self._unrepeatable: set[int] = set()
        # For each request that is waiting for standard input: its question's serial, and its inbox.
        self._readers: dict[int, tuple[int, trio.MemorySendChannel[bytes]]] = {}
        self._serials = count(1)
        self._on_leaving: dict[str, Callable[[], None]] = {}
        self._has_ended = False

    @property
    def is_mid_step(self) -> bool:
        return bool(self._unrepeatable)

    @property
    def would_be_repeated(self) -> bool:
        return bool(self._running.keys() - self._unrepeatable)

    def last_words(self) -> list[Message]:
        """For an upgrade. After these, the client may send again whatever has had no answer."""
        message = "the server was upgraded before this had finished: check what it did"
        failures = [
            Failure(id=id, code=Disconnected.code, message=message)
            for id in sorted(self._unrepeatable)
        ]
        return [*failures, messages.Restarting()]

    def take(self, message: Request | messages.Cancel | messages.StandardInput) -> None:
        if isinstance(message, Request):
            self._begin(message)
        elif isinstance(message, messages.Cancel):
            if message.id in self._running:
                self._running[message.id].cancel()
        elif message.id in self._readers and message.serial in (0, self._readers[message.id][0]):
            self._readers.pop(message.id)[1].send_nowait(message.data)

    def end(self) -> None:
        """The caller has gone."""
        for scope in self._running.values():
            scope.cancel()
        self._has_ended = True
        self._tidy_up()

    def _tidy_up(self) -> None:
        """Run the `on_leaving` callbacks, once every cancelled request has done its own cleanup."""
        while self._has_ended and self._on_leaving and not self._running:
            self._on_leaving.popitem()[1]()

    def _begin(self, request: Request) -> None:
        if request.id in self._running:
            raise ProtocolError(f"request {request.id} is still running")
        caller = checked_caller(request.caller)
        if len(self._running) >= _MAX_REQUESTS:
            message = f"a connection may have {_MAX_REQUESTS} requests running: wait for one"
            self._send(Failure(id=request.id, code=LimitExceeded.code, message=message))
            return
        self._running[request.id] = trio.CancelScope()
        if not (request.command in COMMANDS and COMMANDS[request.command].resumes):
            self._unrepeatable.add(request.id)
        self._start(request.command[:32], partial(self._answer, request, caller))

    async def _answer(self, request: Request, caller: Caller) -> None:
        if request.resume is not None:
            self._head_start.one_is_back()
        hook_depth.set_to(max(caller.hook_depth, 0))
        calling_pane.set(caller.pane)
        id, call = request.id, self._call(request, caller)
        try:
            with self._running[id] as scope:
                command = find(request.command)
                value = await self._dispatcher.perform(call, command, request.args)
                last = [messages.Chunk(id=id, data=call.last_output)] if call.last_output else []
                self._send(*last, Result(id=id, value=value))
            if scope.cancelled_caught:
                self._send(Failure(id=id, code="cancelled", message="cancelled"))
        except MuxError as error:
            detail = error.detail[-_MAX_DETAIL:]
            self._send(Failure(id=id, code=error.code, message=str(error), detail=detail))
        finally:
            del self._running[id]
            self._readers.pop(id, None)
            self._unrepeatable.discard(id)
            self._tidy_up()

    def _call(self, request: Request, caller: Caller) -> Call:
        async def emit(data: bytes, resume_point: object = None, notice: str = "") -> None:
            self._send(messages.Chunk(id=request.id, data=data, mark=resume_point, notice=notice))
            await self.outbox.drain()

        def set_resume_point(point: object) -> None:
            self._unrepeatable.discard(request.id)
            self._send(messages.Chunk(id=request.id, mark=point))

        async def read_input() -> bytes:
            sender, arriving = trio.open_memory_channel[bytes](1)
            self._readers[request.id] = (serial := next(self._serials)), sender
            self._send(messages.WantInput(id=request.id, serial=serial))
            return await arriving.receive()

        attachment = self._attachments.on(self.transport)
        client = attachment.client if attachment else None
        call = Call(
            self._registry, caller, emit, client, self.transport, request.resume, set_resume_point
        )
        call.connection_grant = self.transport.grant
        call.on_leaving = self._on_leaving
        if STANDARD_INPUT in self.transport.features:
            call.read_input = read_input
        return call


# `Requests`, with the services given already.
NewRequests = Callable[[Transport, Outbox, Start], Requests]

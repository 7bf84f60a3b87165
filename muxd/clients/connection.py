"""One connection: its hello, and which of its messages are for its requests or for its client."""

import os
from collections.abc import Awaitable, Callable

import trio

from muxd.base.log import log, log_failure
from muxd.base.records import BadState, decode
from muxd.base.server_info import ServerInfo
from muxd.clients import real_tmux
from muxd.clients.attachments import Attachments
from muxd.clients.guests import Guest, GuestCheck
from muxd.clients.requests import NewRequests, Requests
from muxd.clients.resumable import ResumableConnection, ResumableConnections
from muxd.clients.short_commands import short_command
from muxd.clients.transport import Transport
from muxd.model.grants import OWNER, Grant
from muxproto import FEATURES, PROTOCOL, STANDARD_INPUT, __version__
from muxproto.launcher import peer_uid
from muxproto.wire import messages
from muxproto.wire.errors import MuxError, ProtocolError, Refused, VersionMismatch
from muxproto.wire.messages import Failure, Hello, Message, Request, Welcome

_HELLO_SECONDS = 10
_FOR_REQUESTS = (Request, messages.Cancel, messages.StandardInput)
_FEATURES = [
    *FEATURES,
    STANDARD_INPUT,
    messages.HELD,
    messages.GRANTS,
    messages.ROWS,
    messages.GUESTS,
]


class Connection:
    """The conversation on one transport. Its requests end with it, unless they are held."""

    def __init__(
        self,
        info: ServerInfo,
        attachments: Attachments,
        new_requests: NewRequests,
        all_held: ResumableConnections,
        guests: GuestCheck,
        transport: Transport,
    ) -> None:
        self._info = info
        self._attachments = attachments
        self._new_requests = new_requests
        self._transport = transport
        self._send = transport.send
        self._all_held = all_held
        self._guests = guests
        self._held: ResumableConnection | None = None
        self._requests: Requests | None = None

    @property
    def is_mid_step(self) -> bool:
        return bool(self._requests and self._requests.is_mid_step)

    @property
    def will_return(self) -> bool:
        """Whether the other end would come back to a new server."""
        repeats = self._requests and self._requests.would_be_repeated
        return bool(repeats or self._attachments.on(self._transport))

    def restarting(self) -> None:
        if requests := self._requests:
            self._send(*requests.last_words())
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
            self._attachments.transport_closed(self._transport)
            self._transport.close()
            if self._requests and not self._held:
                self._requests.end()
            if self._held and self._held.transport is self._transport:
                self._all_held.link_lost(self._held)

    async def _converse(self, nursery: trio.Nursery) -> None:
        try:
            hello = None
            with trio.move_on_after(_HELLO_SECONDS):
                self._check_peer()
                hello = await self._transport.receive()
            if hello is None:
                return
            self._welcome(hello, nursery)
            while message := await self._transport.receive():
                if self._held and self._held.transport is not self._transport:
                    return  # what comes late over a link that was given up has been sent again
                self._take(message)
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

    def _welcome(self, hello: Message, nursery: trio.Nursery) -> None:
        if not isinstance(hello, Hello):
            raise ProtocolError("a connection must open with a hello")
        version = min(hello.version, PROTOCOL)
        if version < max(hello.oldest, messages.OLDEST_PROTOCOL):
            older = "server" if hello.version > PROTOCOL else "client"
            raise VersionMismatch(
                f"the server (muxd {__version__}) speaks protocol {PROTOCOL} and the "
                f"client {hello.oldest} to {hello.version}: upgrade the {older}"
            )
        if messages.is_too_old(hello.features):
            raise VersionMismatch(
                f"this client is from muxd 0.1.0, which is too old for the server ({__version__}): "
                "your programs still run, and a newer muxctl can attach to them"
            )
        transport = self._transport
        transport.features = [each for each in _FEATURES if each in hello.features]
        if hello.guest and messages.HELD in hello.features:
            raise Refused("a guest's connection cannot be held, since it must end with its link")
        transport.grant = self._granted(hello)
        welcome = Welcome(
            version=version,
            features=transport.features,
            release=__version__,
            client=transport.id,
            instance=self._info.instance,
        )
        if messages.HELD in transport.features:
            self._hold(hello, welcome)
            return

        def start(name: str, task: Callable[[], Awaitable[None]]) -> None:
            nursery.start_soon(task, name=name)

        short = short_command(hello, transport, self._info)
        self._requests = self._new_requests(transport, short or transport, start)
        welcome.requests = 1 if short else 0
        self._send(welcome)
        # A launcher that could not be welcomed has given up, and told its user so.
        if short and not transport.pump.discarded:
            short.begin()
            self._requests.take(short.request)

    def _hold(self, hello: Hello, welcome: Welcome) -> None:
        self._held = held = self._all_held.find_or_make(hello.held, self._transport)
        if held.id == hello.held:
            held.confirm(hello.answers)
        self._requests = held.requests
        welcome.client = held.id
        welcome.requests = held.requests_had
        self._send(welcome)
        held.carry_on(self._transport)

    def _take(self, message: Message) -> None:
        held = self._held
        if isinstance(message, _FOR_REQUESTS):
            if held and isinstance(message, Request):
                held.requests_had += 1
            if self._requests:
                self._requests.take(message)
        elif held and isinstance(message, messages.Confirm):
            held.confirm(message.answers)
        elif attachment := self._attachments.on(self._transport):
            attachment.take(message)
        if isinstance(message, messages.Detach):
            self._attachments.said_goodbye(self._transport)
            if held:
                self._all_held.end(held)

    def _granted(self, hello: Hello) -> Grant:
        """The peer is the server's own user, who has every right unless the hello gives some up."""
        try:
            grant = OWNER.narrowed(decode(Grant, hello.grant)) if hello.grant else OWNER
            guest = decode(Guest, hello.guest) if hello.guest else None
        except BadState as error:
            raise ProtocolError(f"the hello's grant is malformed: {error}") from None
        return grant.narrowed(self._guests.admit(guest, self._transport)) if guest else grant

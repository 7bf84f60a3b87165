"""Carries one WebSocket's messages to the server, and the server's back.

The page speaks the protocol of docs/contributing/protocol.md, in JSON. It keeps its own
unacknowledged input, so nothing here has to outlast a connection: when either side is lost, both
are closed, and the page connects again. The server alone decides what a guest may do.
"""

import json
import os
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from muxctl.web.links import ServerLink
from muxctl.web.rates import Allowance
from muxproto.commands.catalogue import COMMANDS
from muxproto.wire import messages
from muxproto.wire.errors import Disconnected, LimitExceeded, MuxError, ProtocolError
from muxproto.wire.messages import Caller, Failure, Message, Request

MAX_MESSAGE = 256 << 10
_MESSAGES_A_SECOND = 2000
_REQUESTS_A_SECOND = 50
# So many seconds' worth of either may come at once.
_BURST_SECONDS = 4
_BEAT_SECONDS = 2.0
# A sleeping phone closes nothing, and its client must stop counting as attached.
_SILENT_SECONDS = 10.0

_FROM_THE_PAGE = (
    *(Request, messages.Cancel, messages.Input, messages.OutputAck, messages.Resize),
    *(messages.Report, messages.Suspend, messages.Continue, messages.Detach, messages.Heartbeat),
)
_TO_THE_PAGE = (
    *(messages.Welcome, messages.Result, Failure, messages.Bindings, messages.Focus),
    *(messages.InputAck, messages.End, messages.Heartbeat),
)
# Data goes to the page as a binary message, after the id of its request, or 0 for output.
_ID_BYTES = 4


class Bridge:
    """`is_allowed` says whether the page's login still holds."""

    def __init__(
        self, page: WebSocket, link: ServerLink, browser: str, is_allowed: Callable[[], bool]
    ) -> None:
        self._page = page
        self._link = link
        self._browser = browser
        self._is_allowed = is_allowed
        self._messages = Allowance(_MESSAGES_A_SECOND * _BURST_SECONDS, _MESSAGES_A_SECOND)
        self._requests = Allowance(_REQUESTS_A_SECOND * _BURST_SECONDS, _REQUESTS_A_SECOND)

    async def run(self) -> None:
        problems: list[MuxError] = []

        async def until_it_ends(task: Callable[[], Awaitable[None]]) -> None:
            try:
                with suppress(WebSocketDisconnect, Disconnected):
                    await task()
            except MuxError as error:
                problems.append(error)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            for task in (self._from_the_page, self._from_the_server, self._beat):
                nursery.start_soon(until_it_ends, task)
        for problem in problems[:1]:
            await tell(self._page, Failure(code=problem.code, message=str(problem)))

    async def _from_the_page(self) -> None:
        while True:
            event = None
            with trio.move_on_after(_SILENT_SECONDS):
                event = await self._page.receive()
            if event is None or event["type"] != "websocket.receive" or not self._is_allowed():
                return
            if not self._messages.take():
                raise LimitExceeded(f"a page may send {_MESSAGES_A_SECOND} messages a second")
            try:
                await self._pass_on(self._read(event.get("text") or ""))
            except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
                raise ProtocolError("a message from the page is malformed") from None

    async def _pass_on(self, message: Message) -> None:
        if isinstance(message, Request) and not self._requests.take():
            problem = f"a page may make {_REQUESTS_A_SECOND} requests a second"
            await tell(self._page, Failure(id=message.id, code=LimitExceeded.code, message=problem))
        elif not isinstance(message, messages.Heartbeat):
            await self._link.send(message)

    def _read(self, text: str) -> Message:
        fields = json.loads(text)
        if fields.get("type") == "input":
            fields["data"] = b64decode(fields.get("data"), validate=True)
        if not isinstance(message := messages.decode(fields), _FROM_THE_PAGE):
            raise ProtocolError("a page may not send a message of that type")
        if isinstance(message, Request):
            if not 0 < message.id < 1 << 8 * _ID_BYTES:
                raise ProtocolError("a request's id is out of range")
            size = Caller.from_wire(message.caller)
            message.caller = {"cols": size.cols, "rows": size.rows, "terminal": self._browser}
            message.args = _with_bytes(message.command, message.args)
        return message

    async def _from_the_server(self) -> None:
        while (message := await self._link.receive()) and self._is_allowed():
            if isinstance(message, messages.Output | messages.Chunk) and message.data:
                id = message.id if isinstance(message, messages.Chunk) else 0
                await self._page.send_bytes(id.to_bytes(_ID_BYTES) + message.data)
            elif isinstance(message, _TO_THE_PAGE):
                await tell(self._page, message)

    async def _beat(self) -> None:
        """The page answers each. Its own timers would not do, since a hidden tab's are slowed."""
        while self._is_allowed():
            await trio.sleep(_BEAT_SECONDS)
            await tell(self._page, messages.Heartbeat())


async def tell(page: WebSocket, message: Message) -> None:
    fields = {"type": messages.TYPE_NAMES[type(message)], **vars(message)}
    await page.send_text(json.dumps(fields, default=os.fsdecode))


def _with_bytes(command: str, args: dict[str, Any]) -> dict[str, Any]:
    """JSON has only text, and some arguments are bytes on the wire."""

    def encoded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(encoded, value))
        return value.encode(errors="replace") if isinstance(value, str) else value

    declared = COMMANDS[command].args if command in COMMANDS else ()
    names = {arg.name for arg in declared if arg.kind.read is os.fsencode}
    return {name: encoded(value) if name in names else value for name, value in args.items()}

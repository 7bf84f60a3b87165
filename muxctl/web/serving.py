"""Accepts connections for hypercorn, and tells the server where the page is."""

import gc
import json
import math
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ConnectionState

from muxctl.web.app import App
from muxctl.web.bridge import MAX_MESSAGE
from muxctl.web.links import ServerLink
from muxctl.web.logins import Logins
from muxctl.web.site import Site, WebOptions, open_site
from muxproto.wire.errors import MuxError
from muxproto.wire.messages import Chunk, Request

if TYPE_CHECKING:
    from muxctl.link import Place

# Of connections that are not a page's WebSocket, so many are kept, and each for so long. One more
# ends the oldest, so that a stranger cannot keep the owner out by holding them all.
_MAX_CONNECTIONS = 256
_CONNECTION_SECONDS = 60
# For a connection to finish its handshake, or to make its next request.
_IDLE_SECONDS = 5
# A browser that takes no data for this long is given up, where the system can do that.
_STUCK_MILLISECONDS = 60_000
# The pause before the server is looked for again. It doubles while there is none, up to the last.
_FIRST_PAUSE = 0.02
_LONGEST_PAUSE_HERE = 0.5
_LONGEST_PAUSE_ELSEWHERE = 30.0


def serve(place: "Place", options: WebOptions, on_ready: Callable[[str], object]) -> None:
    """Never returns. `on_ready` is given the page's address."""
    logins = Logins(place)
    with logins.serving():
        site = open_site(options)
        with site.listener:
            logins.note_url(site.url)
            try:
                trio.run(_serve, site, place, logins, on_ready)
            except BaseExceptionGroup as group:
                error: BaseException = group
                while isinstance(error, BaseExceptionGroup):
                    error = error.exceptions[0]
                raise error from None


async def _serve(
    site: Site, place: "Place", logins: Logins, on_ready: Callable[[str], object]
) -> None:
    async with trio.open_nursery() as nursery:
        announced = trio.Event()
        nursery.start_soon(_announce, site.url, place, logins, announced)
        await announced.wait()
        on_ready(site.url)
        await _accept(site, App(site, place, logins))


async def _announce(url: str, place: "Place", logins: Logins, tried: trio.Event) -> None:
    longest = _LONGEST_PAUSE_HERE if isinstance(place, str) else _LONGEST_PAUSE_ELSEWHERE
    pause = _FIRST_PAUSE
    while True:
        with suppress(MuxError), ServerLink(place) as link:
            await link.open()
            # With a `resume`, a new server knows that this connection is back, and does not wait.
            await link.send(Request(id=1, command="web-address", args={"url": url}, resume=[]))
            while message := await link.receive():
                if isinstance(message, Chunk):
                    pause = _FIRST_PAUSE
                    tried.set()
                    logins.drop_links_shown_in(json.loads(message.data or b"[]"))
        tried.set()
        await trio.sleep(pause)
        pause = min(pause * 2, longest)


async def _accept(site: Site, app: App) -> None:
    """In place of hypercorn's own loop, which has no limit, and ends if one connection fails."""
    config = Config()
    config.include_server_header = False
    config.keep_alive_timeout = config.ssl_handshake_timeout = _IDLE_SECONDS
    config.websocket_max_message_size = MAX_MESSAGE
    asgi: Any = app.asgi
    context = WorkerContext(None)
    unadmitted: dict[trio.CancelScope, None] = {}

    def admit(scope: trio.CancelScope) -> None:
        scope.deadline = math.inf
        unadmitted.pop(scope, None)

    async def talk(stream: trio.SocketStream) -> None:
        if len(unadmitted) >= _MAX_CONNECTIONS:
            del unadmitted[oldest := next(iter(unadmitted))]
            oldest.cancel()
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STUCK_MILLISECONDS)
        carrier: Any = stream
        if site.tls:
            carrier = trio.SSLStream(stream, site.tls, server_side=True, https_compatible=True)
        # What is not even HTTP can fail anywhere in the libraries. Our own faults are logged.
        with trio.move_on_after(_CONNECTION_SECONDS) as scope, suppress(Exception):
            unadmitted[scope] = None
            state = ConnectionState({"on_admitted": partial(admit, scope)})
            await TCPServer(ASGIWrapper(asgi), config, context, state, carrier)
        unadmitted.pop(scope, None)
        if scope.deadline == math.inf:
            # hypercorn leaves a WebSocket in a reference cycle, with its compressor's 300 KB. The
            # collector counts objects and not bytes, so it would let hundreds of those pile up.
            gc.collect()

    # Those collections are then quick, since they pass over all that the imports have made.
    gc.collect()
    gc.freeze()
    listener = trio.SocketListener(trio.socket.from_stdlib_socket(site.listener))
    await trio.serve_listeners(talk, [listener])

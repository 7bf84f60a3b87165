"""The routes, and who gets in. Only the page's own files are served without a credential.

A credential is a kind and a secret: `login.TOKEN` from a printed link, `key.KEY` beside the owner's
cookie, or `guest.TOKEN`. It comes in the Authorization header, or as a WebSocket's subprotocol, and
so is never part of an address.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import trio
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from muxctl.web.bridge import Bridge
from muxctl.web.browsers import address_of, browser_of
from muxctl.web.gate import Gate
from muxctl.web.links import ServerLink
from muxctl.web.logins import Credential, Logins, digest_of, holds
from muxctl.web.rates import Allowance
from muxctl.web.site import Site
from muxproto.wire.errors import LimitExceeded, MuxError, NoServer, Refused

if TYPE_CHECKING:
    from muxctl.link import Place

_MAX_SOCKETS = 64
# The rest are for the owner, whom guests must not be able to keep out.
_MAX_GUESTS_SOCKETS = 48
# Each failed try waits this long for its answer. After so many from one address, the server is
# asked about only one new guest a second.
_FAILURE_SECONDS = 0.5
_FAILURES_AT_ONCE = 10
_ADDRESSES_KEPT = 1024
# The longest that a browser keeps a cookie. The login's own file says whether it still holds.
_COOKIE_SECONDS = 400 * 86_400
_STATUSES = {Refused.code: 401, LimitExceeded.code: 429}


class App:
    """`asgi` is what the server runs."""

    def __init__(self, site: Site, place: "Place", logins: Logins) -> None:
        self._place = place
        self._logins = logins
        self._cookie = f"muxd-{logins.name}"
        self._sockets = 0
        self._good_tokens: set[str] = set()
        self._failures_of = lru_cache(_ADDRESSES_KEPT)(lambda _: Allowance(_FAILURES_AT_ONCE, 1))
        files = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
        routes = [
            Route("/login", self._log_in, methods=["POST"]),
            Route("/logout", self._log_out, methods=["POST"]),
            Route("/access", self._check_access, methods=["POST"]),
            WebSocketRoute("/socket", self._connect),
            WebSocketRoute("/{other:path}", WebSocket.close),
            Mount("/", GZipMiddleware(files)),
        ]
        app = Starlette(routes=routes, exception_handlers={MuxError: self._turn_away})
        self.asgi: ASGIApp = Gate(app, site)

    async def _log_in(self, request: Request) -> Response:
        credential = self._logins.log_in(_secrets(request).get("login", ""), browser_of(request))
        if credential is None:
            raise Refused("this link has been used, or has expired")
        response = JSONResponse({"key": credential.key})
        is_secure = request.headers["origin"].startswith("https:")
        response.set_cookie(
            self._cookie,
            credential.cookie,
            _COOKIE_SECONDS,
            secure=is_secure,
            httponly=True,
            samesite="strict",
        )
        return response

    async def _log_out(self, request: Request) -> Response:
        self._login_of(request).unlink(missing_ok=True)
        (response := JSONResponse({})).delete_cookie(self._cookie)
        return response

    async def _check_access(self, request: Request) -> Response:
        """A browser does not tell its page why a WebSocket was refused, so the page asks here."""
        with self._link_for(request, "") as (link, _):
            await self._open(request, link)
        return JSONResponse({})

    async def _connect(self, page: WebSocket) -> None:
        browser = browser_of(page)
        with suppress(WebSocketDisconnect), self._link_for(page, browser) as (link, is_allowed):
            await self._open(page, link)
            await page.accept("muxd")
            page.state.on_admitted()
            await Bridge(page, link, browser, is_allowed).run()
            await page.close()

    @contextmanager
    def _link_for(
        self, visitor: HTTPConnection, name: str
    ) -> Iterator[tuple[ServerLink, Callable[[], bool]]]:
        """A guest's token is for the server to judge, which also cuts that guest off."""
        is_allowed: Callable[[], bool]
        if (token := _secrets(visitor).get("guest")) is None:
            guest, most, is_allowed = None, _MAX_SOCKETS, partial(holds, self._login_of(visitor))
        else:
            self._check_failures(visitor)
            guest = {"token": token, "name": name, "tab": _secrets(visitor).get("tab", "")}
            most, is_allowed = _MAX_GUESTS_SOCKETS, lambda: True
        if self._sockets >= most:
            raise LimitExceeded(f"there are {most} connections already: close some pages")
        self._sockets += 1
        try:
            with ServerLink(self._place, guest) as link:
                yield link, is_allowed
        finally:
            self._sockets -= 1

    async def _open(self, visitor: HTTPConnection, link: ServerLink) -> None:
        """A visitor who may yet be nobody is not told what is wrong with the server."""
        is_guest = "guest" in _secrets(visitor)
        try:
            await link.open(may_start="start" in visitor.query_params and not is_guest)
        except MuxError as error:
            if not is_guest or isinstance(error, LimitExceeded):
                raise
            if isinstance(error, Refused | NoServer):
                raise Refused("this link has expired, or its owner has ended it") from None
            raise MuxError("the server does not answer") from None
        if is_guest:
            self._good_tokens.add(digest_of(_secrets(visitor)["guest"]))

    def _login_of(self, visitor: HTTPConnection) -> Path:
        cookie, key = visitor.cookies.get(self._cookie, ""), _secrets(visitor).get("key", "")
        if login := self._logins.use(Credential(cookie, key)):
            return login
        raise Refused("this browser is not logged in")

    def _check_failures(self, visitor: HTTPConnection) -> None:
        """Spares the server. Behind a proxy all visitors look alike, so known guests are exempt."""
        if self._failures_of(address_of(visitor)).is_spent and not self._is_known_guest(visitor):
            raise LimitExceeded("there have been too many failed tries: wait a few seconds")

    def _is_known_guest(self, visitor: HTTPConnection) -> bool:
        return digest_of(_secrets(visitor).get("guest", "")) in self._good_tokens

    async def _turn_away(self, visitor: HTTPConnection, error: Exception) -> Response:
        assert isinstance(error, MuxError)
        # A guest whose link has just ended has made no guess, and is told at once.
        if isinstance(error, Refused) and not self._is_known_guest(visitor):
            self._failures_of(address_of(visitor)).take()
            await trio.sleep(_FAILURE_SECONDS)
        answer = {"code": error.code, "message": str(error)}
        return JSONResponse(answer, _STATUSES.get(error.code, 503))


def _secrets(visitor: HTTPConnection) -> dict[str, str]:
    """By their kinds."""
    bearer = visitor.headers.get("authorization", "").removeprefix("Bearer ")
    given = (each.partition(".") for each in visitor.scope.get("subprotocols", [bearer]))
    return {kind: secret for kind, _, secret in given}

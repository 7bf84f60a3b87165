"""Turns away requests that another site has made, and gives every answer its safety headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from muxctl.web.site import Site

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # So the browser itself refuses to read any string as markup or script.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Gate:
    """ASGI middleware. It also takes off the path of `--url`, where a proxy has left that on."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        self._prefix = urlsplit(site.url).path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["path"].startswith(self._prefix):
            scope = {**scope, "path": scope["path"][len(self._prefix) - 1 :]}
        # Under an older version, Starlette cancels a file's response as soon as hypercorn says that
        # the request is over. hypercorn would then never begin to time the idle connection.
        scope = {**scope, "asgi": {**scope["asgi"], "spec_version": "2.4"}}
        problem = self._problem(scope)
        app = PlainTextResponse(f"{problem}\n", 403) if problem else self._app
        await app(scope, receive, send_with_headers)

    def _problem(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._site.knows_host(host):
            return "muxctl web does not go by this name: start it with --url and this address"
        if origin is None and scope.get("method") in ("GET", "HEAD"):
            return ""
        return "" if self._site.is_own_origin(origin or "", host) else "this is from another site"

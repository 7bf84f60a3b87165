"""The target for what a browser sends. It calls the web page's application, with no socket."""

import json
import os
import re
import tempfile
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import grammar
import trio
from shared import as_received, assert_safe_to_print, built_from

from muxctl.web import app
from muxctl.web.logins import Logins
from muxctl.web.site import Site, _checked_url
from muxproto.text import printable
from muxproto.wire import messages
from muxproto.wire.errors import Refused, UsageError

_SITE = Site(None, None, "https://desk.test/muxd/", frozenset({"desk.test", "localhost", "::1"}))
_FILES = {file.read_bytes() for file in Path(app.__file__).with_name("static").iterdir()}
_GUEST = "invited"
# An input is lines. Each is a message from the page, or replaces a part of the owner's request.
# The words in capitals stand for the real secrets.
_OWNERS = {
    "path": "/socket",
    "host": "desk.test",
    "origin": "https://desk.test",
    "cookie": "NAME=COOKIE",
    "authorization": "key.KEY",
}
VISITS = grammar.words(
    (f"\n{name} " for name in (*_OWNERS, "user-agent", "range", "if-modified-since")),
    (f"\npath /{path}" for path in ("", "login", "logout", "access", "main.js", "muxd/", "../")),
    ("NAME=", "COOKIE", "key.KEY", "login.LINK", f"guest.{_GUEST}", "guest.", "tab.", "Bearer "),
    ("https://", "desk.test", "localhost", "[::1]", ":443", "%00", "%ff", "bytes=0-", "Firefox"),
    ('\n{"type":"input","data":"aGk="}', '\n{"type":"resize","cols":1}', '\n{"type":"lock"}'),
    ('\n{"type":"request","id":1,"command":"send","args":{"text":', '\n{"type":"input","data":'),
    ('\n{"type":"request","id":1,"caller":{"pane":"%1","cols":', '\n{"type":"continue","mark":'),
    ('\n{"type":"request","id":1,"command":"send","args":{"text":"a"},"caller":{"pane":"%1"}}',),
    ("\npath /login\nauthorization login.LINK", f"\nauthorization guest.{_GUEST},tab.1"),
    ('"a"}}', "1}}", "null}", '"\\ud800"', "NaN", "1e999", "[" * 40, "]" * 40, '"id":'),
    '{}[]",:;.=@/?#\\ ',
    grammar.ODD,
)
_FROM_A_PAGE = "request cancel input output_ack resize report suspend continue detach"


class _Server:
    """Stands in for every link to the server, and notes who got one and what they said."""

    def __init__(self):
        self.admitted, self.heard, self._guest = [], [], None

    def __call__(self, _, guest):
        self._guest = as_received(messages.Hello(guest=guest or {})).guest
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    async def open(self, may_start):
        if self._guest and self._guest["token"] != _GUEST:
            raise Refused("no such link")
        self.admitted.append(self._guest)

    async def send(self, message):
        self.heard.append(as_received(message))

    async def receive(self):
        await trio.sleep_forever()


def _scope(method, parts):
    """As hypercorn makes it. With no method, it is a WebSocket's."""
    path, _, query = parts["path"].encode("ascii", "ignore").partition(b"?")
    headers = [(name.encode(), text.encode("latin-1")) for name, text in parts.items() if text]
    scope = {"path": unquote(path), "raw_path": path, "query_string": query, "headers": headers}
    scope |= {"client": ("127.0.0.1", 1), "root_path": "", "state": {"on_admitted": lambda: None}}
    scope |= {"asgi": {"spec_version": "2.4"}, "extensions": {"websocket.http.response": {}}}
    if method:
        return scope | {"type": "http", "scheme": "http", "method": method}
    offered = [each.strip() for each in parts["authorization"].split(",")]
    return scope | {"type": "websocket", "scheme": "ws", "subprotocols": ["muxd", *offered]}


async def _answer(asgi, scope, texts):
    events = [{"type": "websocket.connect"}]
    events += ({"type": "websocket.receive", "text": text} for text in texts)
    events, sent = iter(events), []

    async def receive():
        if scope["type"] == "http":
            await trio.sleep_forever()
        return next(events, {"type": "websocket.disconnect", "code": 1000})

    async def send(event):
        sent.append(event)

    await asgi(scope, receive, send)
    return sent


def _check_answer(method, parts, sent):
    for event in sent:
        if event["type"] == "websocket.send":
            assert_safe_to_print(json.loads(event["text"])["message"])
    if method:
        status, headers = sent[0]["status"], dict(sent[0]["headers"])
        assert status < 500 and b"content-security-policy" in headers
        body = b"".join(event.get("body", b"") for event in sent)
        assert (method, status) != ("GET", 200) or b"content-encoding" in headers or body in _FILES
        assert b"set-cookie" not in headers or re.search("LINK|KEY", parts["authorization"])


def _check_admission(guest, parts):
    assert urlsplit(f"//{parts['host']}").hostname in _SITE.names
    assert urlsplit(parts["origin"]).hostname in _SITE.names
    if guest:
        assert re.fullmatch(r"[\w ]+", guest["name"], re.ASCII)
    else:
        assert "COOKIE" in parts["cookie"] and "key.KEY" in parts["authorization"]


@built_from(VISITS)
def web_visits(data):
    """Nobody gets in without a secret or from another site, and a page says only what it may."""
    parts, texts, server = dict(_OWNERS), [], _Server()
    for line in data.split(b"\n"):
        name, _, text = line.decode("latin-1").partition(" ")
        if re.fullmatch("[a-z-]+", name):
            parts[name] = re.sub(r"[\0\r\v\f]", "", text).strip(" \t")  # HTTP has none of these
        elif line:
            texts.append(line.decode(errors="replace"))

    async def visit(asgi, real):
        for method in ("", "GET", "POST"):
            _check_answer(method, parts, await _answer(asgi, _scope(method, real), texts))

    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, XDG_STATE_HOME=home),
        patch.object(app, "ServerLink", server),
        patch.object(app, "_FAILURE_SECONDS", 0),
        (logins := Logins("nowhere")).serving(),
    ):
        logins.note_url(_SITE.url)
        first, link = (logins.new_link().partition("#login=")[2] for _ in range(2))
        cookie, key = logins.log_in(first, "a browser")
        secrets = {"NAME": f"muxd-{logins.name}", "COOKIE": cookie, "KEY": key, "LINK": link}
        real = {
            name: re.sub("|".join(secrets), lambda found: secrets[found[0]], text)
            for name, text in parts.items()
        }
        trio.run(visit, app.App(_SITE, "nowhere", logins).asgi, real)
        assert all(row["browser"] == printable(row["browser"]) for row in logins.rows())
    assert server.admitted or parts != _OWNERS
    for guest in server.admitted:
        _check_admission(guest, parts)
    for message in server.heard:
        assert messages.TYPE_NAMES[type(message)] in _FROM_A_PAGE.split()
        assert vars(message).get("caller", {}).keys() <= {"cols", "rows", "terminal"}
    try:
        url = _checked_url(parts["origin"])
    except UsageError as error:
        assert_safe_to_print(error)
    else:
        assert _checked_url(url) == url == printable(url)

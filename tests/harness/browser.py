"""`muxctl web` for a test's server, a real Chromium, and a page's side of the WebSocket."""

import http.client
import json
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import programs
from wsproto import ConnectionType, WSConnection, events

from harness.mux import MUXCTL
from harness.waiting import TIMEOUT, wait_for
from muxctl import Client
from muxproto.wire.errors import Refused

DESKTOP = {"viewport": {"width": 1100, "height": 620}}
PHONE = {
    "viewport": {"width": 360, "height": 700},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0 Mobile",
}


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=programs.find("chromium"))
        yield browser
        browser.close()


def screen_of(page):
    """The rows of the terminal view."""
    return [row.rstrip() for row in page.locator(".rows > div").all_text_contents()]


def expect_row(page, text):
    __tracebackhide__ = True
    wait_for(
        lambda: any(text in row for row in screen_of(page)),
        lambda: "\n".join([f"{text!r} in:", *screen_of(page), page.inner_text("body")[-300:]]),
    )


class Web:
    """A `muxctl web` that ends with the test. `link` is the one that it printed."""

    def __init__(self, mux, *words, before=(), env=None):
        self.mux = mux
        argv = [MUXCTL, *before, "web", "--listen", "127.0.0.1:0", *words]
        self.process = mux.spawn(argv, env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.link = self.process.stdout.readline().decode().strip()
        assert self.link, self.process.stderr.read()
        self.url = self.link.partition("#")[0]
        self.port = urlsplit(self.url).port
        self.origin = self.url.rstrip("/")

    def stop(self):
        """Returns all that it has said on standard error."""
        self.process.terminate()
        return self.process.communicate()[1].decode()

    def new_link(self):
        return self.mux.run("web-login").stdout.strip()

    def share(self, session, **how):
        """After a restart, `muxctl web` takes a moment to tell the server where it is."""

        def shared():
            try:
                return client.share(session, **how)["url"]
            except Refused as error:
                assert "nothing serves" in str(error)

        with Client(self.mux.socket) as client:
            client.on_notice = lambda _: None
            return wait_for(shared, "a link")

    def ask(self, path, method="GET", secret=None, **headers):
        """An HTTP response, with its `body`. A POST comes from the page's origin by default."""
        headers = ({"origin": self.origin} if method == "POST" else {}) | headers
        headers |= {"authorization": f"Bearer {secret}"} if secret else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, headers={k: v for k, v in headers.items() if v})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def log_in(self, link=None):
        """What a `Socket` needs, to be the owner's."""
        response = self.ask("/login", "POST", secret_in(link or self.new_link()))
        assert response.status == 200, response.body
        cookie = response.getheader("set-cookie").partition(";")[0]
        return {"secret": f"key.{json.loads(response.body)['key']}", "cookie": cookie}


def secret_in(link):
    return link.partition("#")[2].replace("=", ".", 1)


class Socket:
    """`status` is 101 if it was let in. `heard` has all that has come, as bytes."""

    def __init__(self, web, secret, host=None, **headers):
        self._socket = socket.create_connection(("127.0.0.1", web.port), TIMEOUT)
        self._protocol = WSConnection(ConnectionType.CLIENT)
        self._whole, self._part, self.heard, self.status = [], b"", b"", None
        self.output, self._is_closed = b"", False
        sent = {"origin": web.origin} | headers
        extra = [(name.encode(), value.encode()) for name, value in sent.items() if value]
        host = host or f"127.0.0.1:{web.port}"
        self._put(events.Request(host, "/socket", [], extra, ["muxd", *secret.split(", ")]))
        while self.status is None and not self._is_closed:
            self._read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()

    def send_text(self, text):
        self._put(events.TextMessage(text))

    def send(self, type, **fields):
        self.send_text(json.dumps({"type": type, **fields}))

    def receive(self):
        """The next message, or None at the end. Data is a `chunk`, and output is acknowledged."""
        while not (self._whole or self._is_closed):
            self._read()
        message = self._whole.pop(0) if self._whole else None
        if message and message["type"] == "heartbeat":
            self.send("heartbeat")
        elif message and message["type"] == "chunk" and not message["id"]:
            self.output += message["data"]
            self.send("output_ack", count=len(message["data"]))
        return message

    def ask(self, command, args=None, **fields):
        """The result or the failure, with what was printed as `text`."""
        self.send("request", id=1, command=command, args=args or {}, **fields)
        printed = b""
        for message in iter(self.receive, None):
            if message["type"] in ("result", "failure"):
                return message | {"text": printed.decode()}
            printed += message["data"] if message.get("id") else b""
        raise AssertionError(f"closed before {command} was answered")

    def until_shown(self, text):
        wait_for(lambda: text.encode() in self.output or not self.receive(), repr(text))
        assert text.encode() in self.output

    def until_closed(self):
        """Returns the messages before that, without heartbeats."""
        last = []
        wait_for(lambda: last.append(self.receive()) or not last[-1], "the end")
        return [each for each in last[:-1] if each["type"] != "heartbeat"]

    def _put(self, event):
        try:
            self._socket.sendall(self._protocol.send(event))
        except Exception:  # the other side has closed, which the next read finds
            pass

    def _read(self):
        try:
            data = self._socket.recv(1 << 16)
        except ConnectionError:
            data = b""
        self._is_closed = not data
        self._protocol.receive_data(data or None)
        for event in self._protocol.events():
            if isinstance(event, events.AcceptConnection | events.RejectConnection):
                self.status = getattr(event, "status_code", 101)
            elif isinstance(event, events.CloseConnection):
                self._is_closed = True
            elif isinstance(event, events.Message):
                self._take(event)

    def _take(self, event):
        is_text = isinstance(event, events.TextMessage)
        self._part += event.data.encode() if is_text else event.data
        if event.message_finished:
            whole, self._part = self._part, b""
            self.heard += whole
            chunk = {"type": "chunk", "id": int.from_bytes(whole[:4]), "data": whole[4:]}
            self._whole.append(json.loads(whole) if is_text else chunk)

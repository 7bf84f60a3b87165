"""Who gets in to `muxctl web`, and what it refuses."""

import json
import socket
import ssl
import stat
import subprocess
import urllib.request
from contextlib import ExitStack
from itertools import islice

import pytest
from harness import MUXCTL, PROMPT, ROOT, Mux, processes, wait_for
from harness.browser import Socket, Web, secret_in

from muxctl.web.site import WebOptions, open_site
from muxproto.commands.parsing import parse
from muxproto.wire.errors import MuxError


def test_only_the_pages_own_files_need_no_credential(web):
    for file in (ROOT / "muxctl/web/static").iterdir():
        response = web.ask(f"/{file.name}")
        assert (response.status, response.body) == (200, file.read_bytes())
        policy = response.getheader("content-security-policy")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and response.getheader("referrer-policy") == "no-referrer"
    for path in ("/../app.py", "/%2e%2e/app.py", "/socket", "/access"):
        assert web.ask(path).status in (404, 405)
    assert web.ask("/access", "POST").status == 401
    with Socket(web, "key.wrong") as stranger:
        assert stranger.status == 401


def test_a_link_logs_in_once_and_both_halves_of_the_login_are_needed(web):
    link = web.new_link()
    response = web.ask("/login", "POST", secret_in(link))
    cookie, *attributes = response.getheader("set-cookie").split("; ")
    assert {"HttpOnly", "SameSite=strict"} <= set(attributes)
    key = json.loads(response.body)["key"]
    assert web.ask("/login", "POST", secret_in(link)).status == 401
    with Socket(web, f"key.{key}", cookie=cookie) as owner:
        assert owner.ask("list")["value"] == []
    # A server on another port of this host is sent the cookie too.
    with Socket(web, "key.", cookie=cookie) as neighbour:
        assert neighbour.status == 401

    secrets = [link.partition("=")[2], cookie.partition("=")[2], key]
    stored = list(web.mux.state.rglob("web/*/*"))
    assert all(stat.S_IMODE(path.stat().st_mode) == 0o600 for path in stored if path.suffix)
    kept = [web.mux.log, str(processes.command_line(web.process.pid))]
    kept += (path.name + path.read_text() for path in stored)
    assert not [secret for secret in secrets if secret in "".join(kept)]


def test_other_sites_are_refused_even_with_the_login(web):
    login = web.log_in()
    for origin in ("http://evil.example", "http://127.0.0.1:1", "null", None):
        with Socket(web, **login, origin=origin) as other:
            assert other.status == 403, origin
        assert web.ask("/logout", "POST", **login, origin=origin).status == 403
    rebound = f"evil.example:{web.port}"
    assert web.ask("/", host=rebound).status == 403
    with Socket(web, **login, host=rebound, origin=f"http://{rebound}") as other:
        assert other.status == 403
    with Socket(web, **login, host="localhost:9", origin="http://localhost:9") as tunnelled:
        assert tunnelled.status == 101


def test_logging_out_cuts_a_browser_off(web):
    web.mux.run("web-logout", "--all")
    login, unused = web.log_in(), web.new_link()
    (row,) = json.loads(web.mux.run("web-logins", "--json").stdout)
    with Socket(web, **login) as owner:
        assert owner.ask("list")["type"] == "result"
        web.mux.run("web-logout", row["id"])
        owner.send("request", id=1, command="new", args={"detached": True})
        assert owner.until_closed() == []
    assert web.mux.json("list") == []
    web.mux.run("web-logout", "--all")
    assert web.ask("/login", "POST", secret_in(unused)).status == 401


def test_bad_messages_end_only_their_own_connection(web):
    login = web.log_in()
    request = {"type": "request", "id": 1, "command": "list"}
    for text in (
        *("", "[]", "[" * 100_000, "x" * 300_000),
        json.dumps({"type": "hello", "version": 1}),
        json.dumps({"type": "input", "data": "not base64!"}),
        json.dumps(request | {"id": -1}),
        json.dumps(request | {"args": {"format": 10**30}}),
    ):
        with Socket(web, **login) as page:
            page.send_text(text)
            assert {each.get("code") for each in page.until_closed()[1:]} <= {"protocol"}
    upgrade = b"GET /socket HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
    for data in (b"\x16\x03\x01", upgrade + b"Connection: upgrade\r\nSec-WebSocket-Protocol: \xff"):
        with socket.create_connection(("127.0.0.1", web.port)) as link:
            link.sendall(data + b"\r\n\r\n")
            assert b" 101 " not in link.recv(1000)
    with Socket(web, **login) as page:
        for id in range(1, 400):
            page.send("request", id=id, command="list")
        answers = (each for each in iter(page.receive, None) if "id" in each)
        assert any("requests a second" in str(each) for each in islice(answers, 399))


def test_guests_cannot_keep_the_owner_out(web, api):
    api.new("main", ["cat"])
    first, second = secret_in(web.share("main")), secret_in(web.share("main"))
    with ExitStack() as opened:
        statuses = [opened.enter_context(Socket(web, first)).status for _ in range(33)]
        statuses += [opened.enter_context(Socket(web, second)).status for _ in range(17)]
        assert statuses[-1] == statuses[32] == 429 and 40 < statuses.count(101) <= 48
        assert opened.enter_context(Socket(web, **web.log_in())).status == 101


def test_connections_that_hang_cannot_keep_the_owner_out(web):
    half_asked = b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\n"
    with ExitStack() as opened:
        page = opened.enter_context(Socket(web, **web.log_in()))
        hanging = [socket.create_connection(("127.0.0.1", web.port), 20) for _ in range(260)]
        for each in hanging:
            opened.enter_context(each).sendall(half_asked.replace(b"GET / ", b"GET /none "))
        assert web.ask("/").status == 200 and page.ask("list")["type"] == "result"


def test_failed_tries_are_slowed_and_a_login_outlasts_a_restart(mux):
    first = Web(mux)
    login = first.log_in(first.link)
    assert "runs already" in mux.run("web", "--listen", "127.0.0.1:0", check=False).stderr
    first.stop()
    assert "nothing serves" in mux.run("web-login", check=False).stderr
    web = Web(mux)
    request = f"POST /access HTTP/1.1\r\nHost: 127.0.0.1:{web.port}\r\nOrigin: {web.origin}\r\n"
    request += "Authorization: Bearer guest.wrong\r\n\r\n"
    with ExitStack() as opened:
        tries = [opened.enter_context(socket.socket()) for _ in range(40)]
        for each in tries:
            each.connect(("127.0.0.1", web.port))
            each.sendall(request.encode())
        assert b"401" in [each.recv(12)[-3:] for each in tries]
        wait_for(lambda: web.ask("/access", "POST", "guest.wrong").status == 429, "a refusal")
    answer = web.ask("/access", "POST", **login)
    assert (answer.status, json.loads(answer.body)["code"]) == (503, "no_server")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--listen 0.0.0.0:0", "in the clear"),
        ("--listen 127.0.0.1:0 --url http://desk.example", "in the clear"),
        ("--listen 0.0.0.0:0 --already-encrypted", "as --url"),
        ("--listen 6893", "bad listen"),
        ("--url desk.example", "bad url"),
        ("--cert absent.pem", "No such file"),
    ],
)
def test_it_is_never_exposed_by_accident(words, complaint):
    with pytest.raises(MuxError, match=complaint):
        open_site(WebOptions(**parse(["web", *words.split()])[1]))


def test_https_under_a_path(mux):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", mux.home / "key.pem", "-out", mux.home / "cert.pem"]
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    subprocess.run(["openssl", "req", "-x509", *kind, *subject, *files], capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"https://localhost:{port}/desk/"
    words = ["--cert", "cert.pem", "--key", "key.pem", "--url", url]
    web = Web(mux, "--listen", f"127.0.0.1:{port}", *words)
    headers = {"origin": f"https://localhost:{port}", "authorization": secret_in(web.link)}
    request = urllib.request.Request(f"{url}login", headers=headers, method="POST")
    secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=files[3]))
    with urllib.request.build_opener(urllib.request.ProxyHandler({}), secure).open(
        request
    ) as answer:
        assert "; Secure" in answer.getheader("set-cookie")


def test_no_link_goes_to_a_log(mux):
    with (mux.home / "log").open("w") as log:
        mux.spawn([MUXCTL, "web", "--listen", "127.0.0.1:0"], stdout=log, stderr=log)
    wait_for(lambda: "web-login" in mux.written("log"), "the advice")
    assert mux.written("log").startswith("http://127.0.0.1:") and "#" not in mux.written("log")


def test_no_guest_can_read_a_link_that_gives_more(web, api):
    mux = web.mux
    mux.new("main", size="200x50")
    api.new("other", ["cat"])
    mux.expect("main", PROMPT)
    pane = api.pane("main")
    mux.run("web-logout", "--all")
    printed = pane.run("muxctl web-login").output
    assert "█" in printed, "a terminal also gets a QR code"
    pane.run("muxctl share other")
    assert "could read link" in mux.run("share", "main", check=False).stderr
    api.unshare("other")
    api.share("main")
    wait_for(lambda: not [*mux.state.rglob("*.link")], "the unused link to end")
    assert web.ask("/login", "POST", secret_in(printed.split()[0])).status == 401
    for line in ("web-login", "share other", "share main --for 2h"):
        done = pane.run(f"muxctl {line}")
        assert done.status == 1 and "guests" in done.output and "http" not in done.output


def test_it_serves_another_host(mux, far):
    mux.new("main", "cat")
    with Mux() as near:
        far.reach_from(near)
        web = Web(near, before=["-H", "far"])
        with Socket(web, secret_in(mux.run("share", "main").stdout.strip())) as guest:
            mux.run("send", "main", "from afar")
            assert guest.ask("attach", {"name": ":"})["type"] == "result"
            guest.until_shown("from afar")
            assert guest.ask("buffers")["code"] == "refused"

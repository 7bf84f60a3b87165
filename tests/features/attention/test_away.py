"""When nobody has pressed a key for a while, the focused pane notifies, and hooks can tell."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import ROOT, killing, wait_for, wait_until_equal
from harness.browser import Web


@pytest.fixture
def phone():
    """A stand-in for a push service. `pushed` has each request's path, link and text."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.pushed.append((self.path, self.headers["Click"], body.decode()))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pushed = []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def with_recipe(mux, phone):
    page = (ROOT / "docs/attention.md").read_text()
    (recipe,) = (each for each in re.findall(r"```toml\n(.*?)```", page, re.S) if "curl" in each)
    mux.configure(recipe.replace("https://ntfy.sh", f"http://127.0.0.1:{phone.server_port}"))


@pytest.mark.parametrize("mishap", [lambda mux: mux.run("upgrade"), killing.crash])
def test_the_recipe_pushes_only_while_away_and_what_was_missed_at_the_desk(mux, phone, mishap):
    with_recipe(mux, phone)
    mux.new("main", "cat")
    mux.new("other", "cat")
    terminal = mux.attach("main")
    mux.run("state", "blocked", "In focus?", "-t", "main")
    mux.run("state", "error", "Elsewhere", "-t", "other")
    terminal.expect_raw(b"Elsewhere")
    assert b"In focus?" not in terminal.raw and not phone.pushed
    mishap(mux)
    mux.run("set", "away_after", "1")
    terminal.expect_raw(b"In focus?")
    text = "@/etc/passwd $(id) 'é\""
    mux.run("state", "done", text, "-t", "main")
    terminal.expect_raw(b"passwd")
    wanted = ["[other:0.0 cat] error Elsewhere", "main blocked: In focus?", f"main done: {text}"]
    wait_until_equal(lambda: sorted(body for *_, body in phone.pushed), wanted)


def test_a_push_has_a_link_to_its_pane(mux, phone):
    with_recipe(mux, phone)
    mux.new("main", "cat")
    web = Web(mux)
    mux.run("state", "blocked", "Deploy?", "-t", "main")
    wait_until_equal(lambda: [link for _, link, _ in phone.pushed], [f"{web.url}#pane=0"])


def test_a_key_ends_it_and_a_read_only_clients_key_does_not(mux, client):
    mux.configure("away_after = 1")
    mux.new("main", "cat")
    events = client.events()
    terminal, visitor = mux.attach("main"), mux.attach("-r", "main")

    def is_away_after_a_key(at):
        at.type("k")
        wait_for(lambda: not at.unread, "the key to be read")
        mux.run("notify", "x")
        return next(each for each in events if each["event"] == "notification")["away"]

    wait_for(lambda: is_away_after_a_key(visitor), "the user to count as away")
    wait_for(lambda: not is_away_after_a_key(terminal), "the user to be back")


def test_a_user_who_types_on_another_host_is_not_away(mux, client):
    mux.new("main", "cat")
    events = client.events()
    for idle, is_away in ((1000, True), (3, False)):
        client.call("notifications", machine="laptop", idle=idle)
        mux.run("notify", "x")
        assert next(each for each in events if each["event"] == "notification")["away"] == is_away

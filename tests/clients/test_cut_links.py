"""A client keeps its place when its link is cut, and counts for nothing until it is back."""

import os
import signal

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.killing import crash, kill
from harness.relay import Relay
from harness.upgrading import other_build
from harness.wire import Wire

from muxd.operations.viewing import MAX_DISCONNECTED


@pytest.fixture
def relay(mux):
    with Relay(mux) as running:
        yield running


def expect_no_clients(mux):
    wait_until_equal(lambda: mux.json("clients"), [])


@pytest.mark.parametrize("server_notices", [True, False], ids=["closed", "half open"])
def test_a_client_returns_to_its_session_pane_and_copy_mode(mux, relay, server_notices):
    first, left, right = Puppet(mux).start("first"), Puppet(mux).start("second"), Puppet(mux)
    pane = mux.run("split", "second", "--right", "-d", "--", *right.argv).stdout.strip()
    right.print("".join(f"line {number}\r\n" for number in range(100)))
    terminal = mux.attach("first", env=relay.env)
    terminal.type(f"\x02:switch {pane}\rone ")
    right.expect(b"one ")

    # The client hears of no acknowledgement for these keys, and will send them all again.
    relay.lose_answers()
    terminal.type("two \x02\x1b[5~")
    right.expect(b"one two ")
    with relay.cut(server_notices):
        terminal.expect("reconnecting")
    terminal.expect("COPY")
    terminal.expect("line 60")
    assert "line 99" not in terminal.text
    (client,) = mux.json("clients")
    assert (client["session"], client["pane"]) == ("second", pane)

    with relay.cut(server_notices):
        terminal.expect("reconnecting")
        terminal.type("qthree")
    right.expect(b"one two three")
    assert (first.received, left.received) == (b"", b"")
    wait_until_equal(lambda: mux.json("status")["connections"], 2)


@pytest.mark.parametrize(
    "change", [crash, lambda mux: mux.run("upgrade")], ids=["crash", "upgrade"]
)
def test_its_place_is_kept_through_a_change_of_server_while_it_is_away(mux, relay, change):
    first, second = Puppet(mux).start("first"), Puppet(mux).start("second")
    terminal = mux.attach("first", env=relay.env)
    terminal.type("\x02:switch second\rone ")
    second.expect(b"one ")
    second.print("seen")
    terminal.expect("seen")  # so the acknowledgement has arrived too
    with relay.cut():
        expect_no_clients(mux)
        change(mux)
        assert [session["clients"] for session in mux.json("list")] == [0, 0]
        terminal.type("two")
    second.expect(b"one two")
    assert first.received == b""


def test_a_client_that_is_away_sets_no_size_and_is_not_attached(mux, relay):
    program = Puppet(mux).start()
    staying = mux.attach(cols=70)
    leaving = mux.attach(cols=100, env=relay.env)
    with relay.cut():
        wait_until_equal(lambda: [c["terminal"] for c in mux.json("clients")], [staying.name])
        (session,) = mux.json("list")
        assert (session["clients"], session["cols"], mux.json("status")["clients"]) == (1, 70, 1)
    leaving.type("x")
    program.expect(b"x")
    (session,) = mux.json("list")
    assert (session["clients"], session["cols"]) == (2, 100)


@pytest.mark.parametrize(
    ("words", "said", "status"),
    [(["kill", "main"], "was killed", 1), (["detach", "main"], "detached from main", 0)],
    ids=["kill", "detach"],
)
@pytest.mark.parametrize("server_notices", [True, False], ids=["closed", "half open"])
def test_a_client_that_was_ended_meanwhile_is_told_and_types_nothing(
    mux, relay, words, said, status, server_notices
):
    puppet = Puppet(mux).start("main")
    mux.new("other", "cat")
    terminal = mux.attach("main", env=relay.env)
    puppet.print("joined")  # a client that is cut off before its attach is answered starts afresh
    terminal.expect("joined")
    with relay.cut(server_notices):
        wait_until_equal(lambda: len(mux.json("clients")), 0 if server_notices else 1)
        mux.run(*words)
        mux.run("new", "main", "-d", "--", "cat", check=False)
        mux.run("upgrade")
        terminal.type("meant for the old program")
    assert terminal.wait() == status
    assert said in terminal.text
    assert [pane["bytes_in"] for pane in mux.json("panes")] == [0, 0]


@pytest.mark.parametrize("witnessed", [False, True], ids=["alone", "with a witness"])
def test_a_program_that_exits_meanwhile_still_gives_its_last_words(mux, relay, witnessed):
    mux.new("main", "sh", "-c", "read line; echo last words; exit 7")
    mux.new("other", "cat")
    terminal = mux.attach("main", env=relay.env)
    terminal.type("joined")  # muxctl sends keys only once it knows that it has attached
    terminal.expect("joined")
    with relay.cut():
        expect_no_clients(mux)
        if witnessed:
            mux.attach("main")
        mux.run("keys", "main", "Enter")
        assert mux.run("wait", "%0", "--exit", check=False).returncode == 7
    assert terminal.wait() == 7
    assert "last words" in terminal.text


def leave_in(mux, session):
    """Attach and vanish. Returns the client's id."""
    with Wire(mux.socket) as wire:
        assert wire.ask("attach", {"name": session})["type"] == "result"
        return wire.welcome["client"]


def session_on_return(mux, client):
    """A client that has been forgotten lands in the session that it names."""
    with Wire(mux.socket) as wire:
        answer = wire.ask("attach", {"name": "fallback"}, resume={"client": client})
        wire.send("detach")
        wire.until("end")
        return answer["value"]["session"]


def test_the_oldest_is_forgotten_when_too_many_wait(mux):
    mux.new("fallback", "cat")
    mux.new("place", "cat")
    clients = []
    for number in range(MAX_DISCONNECTED + 1):
        clients.append(leave_in(mux, "place"))
        if number == 0:
            expect_no_clients(mux)
    expect_no_clients(mux)
    assert [session_on_return(mux, client) for client in clients[:2]] == ["fallback", "place"]


def test_one_that_never_returns_is_forgotten_in_time(mux):
    mux.new("fallback", "cat")
    mux.new("place", "cat")
    client = leave_in(mux, "place")
    expect_no_clients(mux)
    impatient = {"muxd/clients/attachment.py": "FORGOTTEN_AFTER_SECONDS = 0.1"}
    mux.run("upgrade", "--python", other_build(mux, "2", impatient))
    wait_for(lambda: "is forgotten" in mux.log, "the client to be forgotten")
    assert session_on_return(mux, client) == "fallback"


def test_a_client_that_dies_with_the_server_soon_sets_no_size(mux):
    mux.new("main", "cat")
    mux.attach(cols=70)
    dying = mux.attach(cols=100)
    server = mux.json("status")["pid"]
    os.kill(server, signal.SIGSTOP)
    dying.process.kill()
    dying.wait()
    kill(server)
    wait_until_equal(lambda: [(s["clients"], s["cols"]) for s in mux.json("list")], [(1, 70)])


def test_a_suspended_client_whose_program_exits_hears_of_it_when_it_continues(mux):
    mux.new("main", "sh", "-c", "read line; echo last words; exit 7")
    with Wire(mux.socket) as wire:
        wire.ask("attach", {"name": "main"})
        wire.send("suspend")
        wire.ask("send", {"target": "main", "enter": True})
        wait_until_equal(lambda: mux.json("list"), [])
        wire.send("continue", cols=80, rows=24)
        wire.until("continue")
        assert b"last words" in wire.until("output")["data"]
        assert wire.until("end")["status"] == 7


def test_a_farewell_is_repeated_until_the_client_confirms_it(mux):
    mux.new("fallback", "cat")
    mux.new("place", "cat")
    client = leave_in(mux, "place")
    expect_no_clients(mux)
    mux.run("kill", "place")
    crash(mux)
    for confirms in (False, True):
        with Wire(mux.socket) as wire:
            asking = {"command": "attach", "args": {"name": "fallback"}}
            wire.send("request", id=1, resume={"client": client}, **asking)
            assert wire.until("end", "result").get("reason") == "killed"
            wire.until("result")
            if confirms:
                wire.send("detach")
                wire.ask("list")
    assert session_on_return(mux, client) == "fallback"

"""A connection that has given up rights, or all but one session, gets nothing more."""

import json
from contextlib import contextmanager

import pytest
from harness.wire import Wire, least_args

from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.rights import LOOK, RIGHTS

pytestmark = pytest.mark.any_server


@contextmanager
def granted(mux, **grant):
    with Wire(mux.socket, greet=False) as wire:
        wire.send("hello", version=1, features=["grants"], grant=grant)
        assert wire.until("welcome")["features"] == ["grants"]
        yield wire


def test_with_no_rights_every_command_is_refused(mux):
    mux.new("main", "cat")
    with granted(mux, rights=[]) as wire:
        for command in (each for each in COMMANDS.values() if each.needs != "muxctl"):
            assert "was not granted" in wire.ask(command.name, least_args(command))["message"]
    assert [row["name"] for row in mux.json("list")] == ["main"]


def test_a_scope_hides_other_sessions_and_the_server(mux):
    mux.new("own", "cat")
    mux.new("secret", "cat")
    closed = mux.run("split", "secret", "--", "cat").stdout.strip()
    mux.run("kill", closed)
    (pane,) = mux.json("panes", "secret")
    with granted(mux, rights=RIGHTS, sessions=["own"]) as wire:
        for listing, key in (("list", "name"), ("windows", "session"), ("panes", "session")):
            assert [row[key] for row in wire.ask(listing)["value"]] == ["own"]
        for target in (
            "secret",
            "secrte",
            "secret:0",
            pane["id"],
            pane["window_id"],
            closed,
            "%999",
        ):
            for command, more in (("capture", {}), ("kill", {}), ("wait", {"exit": True})):
                failure = wire.ask(command, {"target": target, **more})
                assert failure["message"].startswith(f"{target!r} is not in 'own', the only")
        for command, args in [
            ("new", {"name": "other", "detached": True}),
            ("rename", {"target": "own", "name": "secret2"}),
            ("join", {"source": pane["id"], "target": "own"}),
            ("move", {"target": "own:0", "destination": "secret"}),
            ("list", {"format": "#{HOME}"}),
            *((name, {}) for name in ("status", "buffers", "shutdown", "clients", "tmux")),
        ]:
            assert wire.ask(command, args)["code"] == "refused", command
        assert wire.ask("split", {"argv": [b"cat"]})["value"]["session"] == "own"


def test_events_are_those_of_the_scope(mux):
    mux.new("own", "cat")
    with granted(mux, rights=[LOOK], sessions=["own"]) as wire:
        wire.send("request", id=1, command="events", args={})
        wire.until("chunk")
        mux.new("secret", "cat")
        mux.run("rename", "own:0", "last")
        heard = b""
        while b"window_renamed" not in heard:
            heard += wire.until("chunk")["data"]
    assert {json.loads(line)["session"] for line in heard.splitlines()} == {"own"}

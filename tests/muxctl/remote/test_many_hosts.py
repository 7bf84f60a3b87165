"""One list for many hosts: `list --all`, the chooser and the overview."""

import json

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal
from harness.desk import expect_gone
from harness.far import attach, sshs_of
from harness.network import Network

pytestmark = pytest.mark.any_server


def rows_of(terminal):
    """The list's rows, with one space between their words."""
    above_the_preview = terminal.text.partition("─")[0]
    return [" ".join(line.split()) for line in above_the_preview.split("\n") if line]


def test_list_all_asks_side_by_side_and_marks_those_that_hang(mux, far, near, home):
    mux.new("there", "cat")
    home.new("here", "cat")
    with Network(far.network.port) as hanging, hanging.stalled():
        far.configure("Host far-hangs*", f"Port {hanging.port}")
        near.configure('hosts = ["far-hangs1", "far-hangs2", "no..where", "far"]')
        rows = json.loads(near.run("list", "--all", "--timeout", "2", "--json").stdout)
        assert not sshs_of(near)
    assert [(row["host"], row["name"], row["state"]) for row in rows] == [
        (None, "here", "running"),
        ("far-hangs1", None, "unreachable"),
        ("far-hangs2", None, "unreachable"),
        ("no..where", None, "unreachable"),
        ("far", "there", "running"),
    ]
    assert rows[1]["error"] == "no answer within 2 s"
    near.configure('hosts = ["no..where"]')
    _, here, nowhere = near.run("list", "-a").stdout.splitlines()
    assert here.split()[:2] == ["local", "here"]
    assert "unreachable" in nowhere and "no such host" in nowhere


def test_the_chooser_goes_to_another_host_and_back(mux, far, near, home):
    there, here = Puppet(mux).start("there"), Puppet(home).start("here")
    there.print("far screen")
    here.print("\r\n".join(f"old {number}" for number in range(40)))
    terminal = near.attach("here")
    terminal.expect("old 39")
    before = terminal.all_lines
    terminal.type("\x02s")
    wanted = ["+local here 1 window (attached)", "+far there 1 window"]
    wait_until_equal(lambda: rows_of(terminal), wanted)
    terminal.type("\x1b[B")
    terminal.expect("far screen")
    terminal.type("\x1b")
    wait_until_equal(lambda: terminal.all_lines, before)
    terminal.type("a")
    here.expect(b"a")

    terminal.type("\x02sfar")
    terminal.expect("+far")
    terminal.type("\rb")
    there.expect(b"b")
    assert not home.json("clients")
    wait_until_equal(lambda: terminal.text, "far screen")
    assert far.network.connections == 1
    with far.network.cut():
        terminal.expect("reconnecting")
        terminal.type("waits\x02slocal")
        terminal.expect("+local")
        terminal.type("\r")
        terminal.expect("keys are waiting for far: Enter again drops them")
        terminal.type("\rc")
        here.expect(b"ac")
    terminal.type("\x02d")
    assert terminal.wait() == 0
    assert terminal.settings() == terminal.initial_settings
    assert there.received == b"b"


def test_the_chooser_switches_renames_and_kills_on_the_right_host(mux, near, home):
    mux.new("one", "cat")
    two = Puppet(mux).start("two")
    home.new("two", "cat")
    terminal = attach(near, mux, "one")
    terminal.type("\x02sfar two\rtyped ahead")
    two.expect(b"typed ahead")
    terminal.type("\x02slocal")
    terminal.expect("+local")
    terminal.type("\x12\x15renamed\r")
    terminal.expect("renamed")
    wait_until_equal(lambda: [row["name"] for row in home.json("list")], ["renamed"])
    terminal.type("\x18y")
    wait_for(lambda: not home.json("list"), "the kill")
    assert [row["name"] for row in mux.json("list")] == ["one", "two"]


def test_the_overview_follows_other_hosts_while_it_is_open(mux, near, home):
    there = Puppet(mux).start("there")
    home.new("here", "cat")
    terminal = near.attach("here")
    terminal.type("\x02a")
    terminal.expect("there:0.0")
    mux.run("state", "blocked", "Deploy?", "-t", "there")
    wait_for(lambda: "blocked" in terminal.lines[0] and "Deploy?" in terminal.lines[0], "the row")
    terminal.type("\x1b[A\ryes")
    there.expect(b"yes")


def test_a_move_that_fails_comes_back_and_says_why(mux, near, home):
    """The terminal is a pane of the very session that is picked, which cannot show itself."""
    home.new("here", "cat")
    variables = [f"{name}={near.env[name]}" for name in ("XDG_CONFIG_HOME", "MUXD_SSH")]
    inside = ["env", *variables, MUXCTL, "-S", home.socket, "attach", "here"]
    mux.new("outer", *inside, size="160x24")
    wait_for(lambda: home.json("clients"), "the attach")
    mux.run("send", "outer", "\x02souter")
    mux.expect("outer", "+far")
    mux.run("keys", "outer", "Enter")
    mux.expect("outer", "cannot show itself")
    mux.run("send", "outer", "\x03still here")
    home.expect("here", "still here")


def test_with_no_hosts_the_servers_own_chooser_opens(mux, near):
    mux.new("there", "cat")
    terminal = attach(near, mux, "there")
    terminal.type("\x02s")
    wait_until_equal(lambda: rows_of(terminal), ["+there 1 window (attached)"])
    terminal.type("\x1b")
    expect_gone(terminal, "filter:")

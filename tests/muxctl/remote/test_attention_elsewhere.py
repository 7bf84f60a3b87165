"""What needs the user on one host reaches the terminal that is attached to another."""

import json
import re
import subprocess
from itertools import islice

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal
from harness.desk import expect_gone
from harness.far import attach, sshs_of
from harness.processes import command_line

from muxctl import Client, TimedOut


def notifications(*terminals, start="[far]"):
    """This machine's server is shared, so it may still have some from an earlier test."""
    found = (re.findall(rb"\x1b\]777;notify;(.*?)\x1b\\", each.raw) for each in terminals)
    return [text.decode() for texts in found for text in texts if text.startswith(start.encode())]


def watching(mux, near, home, **options):
    """A terminal on this machine's server, once it has heard from `far`."""
    if not home.json("list"):
        home.new("here", "cat")
    terminal = near.attach("here", **options)
    mux.run("notify", "hello")
    return terminal


def test_a_question_arrives_once_with_its_hosts_name_and_is_counted(mux, near, home):
    mux.new("agent", "cat")
    first = watching(mux, near, home)
    wait_until_equal(lambda: notifications(first), ["[far] [muxd];hello"])
    second = near.attach("here")
    home.run("split", "here", "--", "cat")
    mux.run("state", "blocked", "Deploy?", "-t", "agent")
    for terminal in (first, second):
        terminal.expect("! 1 elsewhere")
    assert notifications(first, second)[1:] == ["[far] [agent:0.0 cat] blocked;Deploy?"]
    mux.run("state", "idle", "-t", "agent")
    expect_gone(first, "elsewhere")
    there = attach(near, mux, "agent")
    mux.run("notify", "last")
    wait_until_equal(lambda: notifications(there, start=""), ["[muxd];last"])
    assert len(notifications(first, second)) == 2


def test_this_machines_questions_reach_a_terminal_that_is_attached_far_away(mux, near, home):
    mux.new("there", "cat")
    home.new("here", "cat")
    terminal = attach(near, mux, "there")
    home.run("state", "error", "Failed", "-t", "here")
    terminal.expect_raw(b"]777;notify;[local] [here:0.0 cat] error;Failed")


@pytest.mark.parametrize("is_attached_there", [False, True])
def test_a_notification_into_a_dead_link_arrives_when_it_heals(
    mux, far, near, home, is_attached_there
):
    mux.new("there", "cat")
    terminal = attach(near, mux, "there") if is_attached_there else watching(mux, near, home)
    mux.run("notify", "before")
    terminal.expect_raw(b";before")
    far.network.lose_answers()
    mux.run("notify", "during")
    with far.network.cut(far_notices=False):
        pass
    terminal.expect_raw(b";during")
    mux.run("notify", "after")
    terminal.expect_raw(b";after")
    assert terminal.raw.count(b";during") == 1


def test_a_server_that_starts_later_or_is_replaced_is_followed_over_the_same_login(
    mux, far, near, home
):
    home.new("here", "cat")
    terminal = near.attach("here")
    wait_for(lambda: far.network.connections, "the login")
    start = ["new", "there", "-d", "--", "cat"]
    for number, commands in enumerate(([start], [["upgrade"]], [["shutdown", "--forget"], start])):
        for words in commands:
            mux.run(*words)
        mux.run("notify", text := f"number {number}")
        wait_for(lambda text=text: text in "".join(notifications(terminal)), text)
    assert far.network.connections == 1


def test_a_host_that_is_down_and_comes_up_with_no_server_is_followed(mux, far, near, home):
    home.new("here", "cat")
    with far.network.cut():
        terminal = near.attach("here")
        wait_for(lambda: far.network.connections, "a try")
    wait_for(lambda: "Accepted" in (far.keys / "log").read_text(), "the login")
    mux.new("there", "cat")
    mux.run("notify", "up")
    wait_until_equal(lambda: notifications(terminal), ["[far] [muxd];up"])


def test_as_a_message_it_waits_for_a_list_and_leaves_the_screen_as_it_was(mux, near, home):
    mux.new("there", "cat")
    here = Puppet(home).start("here")
    home.run("set", "notify_with", "message", "here")
    here.print("\r\n".join(f"line {number}" for number in range(30)))
    terminal = near.attach("here")
    terminal.expect("line 29")
    terminal.type("\x02a")
    terminal.expect("there:0.0")
    mux.run("state", "blocked", "Sure?", "-t", "there")
    terminal.expect("Sure?")
    terminal.type("\x03")
    terminal.expect("[far] [there:0.0 cat] blocked Sure?")
    here.print("\r\nline 30\r\nline 31")
    terminal.type("k")
    here.expect(b"k")
    wait_until_equal(lambda: terminal.all_lines[-32:], [f"line {each}" for each in range(32)])


def test_the_key_goes_round_the_panes_that_wait_on_every_host(mux, near, home):
    there, here = Puppet(mux).start("there"), Puppet(home).start("waits")
    terminal = watching(mux, near, home)
    home.run("split", "here", "--", "cat")
    mux.run("state", "blocked", "-t", "there")
    home.run("state", "blocked", "-t", "waits")
    terminal.expect("1 elsewhere")
    terminal.type("\x02Aone")
    there.expect(b"one")
    terminal.type("\x02a")
    terminal.expect("waits:0.0")
    terminal.type("\x03\x02Atwo")
    here.expect(b"two")


def test_a_key_that_a_far_server_has_chosen_only_offers_the_move(mux, near, home):
    mux.configure('[bindings]\nc = "next-waiting"')
    mux.new("there", "cat")
    here = Puppet(home).start("here")
    home.run("state", "blocked", "Sure?", "-t", "here")
    terminal = attach(near, mux, "there")
    mux.run("split", "there", "--", "cat")
    terminal.expect("1 elsewhere")
    terminal.type("\x02c")
    terminal.expect("filter:")
    assert not home.json("clients")
    terminal.type("\ryes")
    here.expect(b"yes")


def test_the_overview_answers_a_far_pane_without_going_there(mux, near, home):
    there = Puppet(mux).start("there")
    mux.run("state", "blocked", "Deploy?", "-t", "there")
    terminal = watching(mux, near, home)
    terminal.type("\x02a")
    terminal.expect("C-r replies")
    terminal.type("\x12-y es")
    terminal.expect("reply to far there:0.0: -y es")
    terminal.type("\r")
    there.expect(b"-y es\r")
    assert not mux.json("clients")


def test_the_sidebar_has_the_other_hosts_and_a_click_goes_there(mux, near, home):
    there = Puppet(mux).start("there")
    terminal = watching(mux, near, home, cols=120)
    terminal.type("\x02b")
    terminal.expect("   there:0 ")
    mux.run("state", "blocked", "-t", "there")
    terminal.expect("? blocked")
    terminal.type("\x02b")
    expect_gone(terminal, "there:0")
    terminal.type("\x02b")
    terminal.expect("there:0")
    row = next(y for y, line in enumerate(terminal.lines, 1) if "there:0" in line)
    terminal.type(f"\x1b[<0;5;{row}M\x1b[<0;5;{row}mclicked")
    there.expect(b"clicked")
    terminal.expect(" local")
    terminal.expect("   here:0 cat")


def test_a_watched_host_gets_no_agent_until_the_terminal_moves_there(mux, far, near, home):
    far.configure("Host far", "ForwardAgent yes")
    mux.new("there", "cat")
    terminal = watching(mux, near, home)

    def withholds_agent():
        lines = [command_line(pid) for pid in sshs_of(near)]
        return [b"-a" in words for words in lines if words[:1] == [b"ssh"]]

    wait_for(lambda: notifications(terminal), "the link")
    assert withholds_agent() == [True]
    terminal.type("\x02sfar")
    terminal.expect("+far")
    terminal.type("\r")
    wait_for(lambda: mux.client(terminal), "the move")
    assert withholds_agent() == [False]
    terminal.type("\x02slocal")
    terminal.expect("+local")
    terminal.type("\r")
    wait_until_equal(withholds_agent, [True])


@pytest.mark.any_server
def test_a_read_only_client_reaches_no_other_host(mux, far, near, home):
    mux.new("there", "cat")
    home.new("here", "cat")
    terminal = near.attach("-r", "here")
    terminal.type("\x02a")
    terminal.expect("panes 1/1")
    assert "local" not in terminal.text and far.network.connections == 0


@pytest.mark.any_server
def test_panes_wait_and_events_take_all(mux, far, near, home):
    mux.new("there", "cat")
    home.new("here", "cat")
    near.configure('hosts = ["no..where", "far"]')
    listed = near.run("panes", "--all")
    assert [line.split()[0] for line in listed.stdout.splitlines()] == ["HOST", "local", "far"]
    assert "no..where: no such host" in listed.stderr
    assert near.run("panes", "-a", "-F", "#S").stdout == "here\nthere\n"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    events = map(json.loads, near.spawn([MUXCTL, "events", "--all"], **pipes).stdout)
    waiting = near.spawn([MUXCTL, "wait", "--all", "--state", "blocked,error"], **pipes)
    first = {(each["host"], each["event"]) for each in islice(events, 3)}
    assert first == {(None, "subscribed"), ("far", "subscribed"), ("no..where", "unreachable")}
    with far.network.cut():
        mux.run("state", "error", "-t", "there")
    found = next(each for each in events if each["event"] == "program_state")
    assert (found["host"], found["program_state"]) == ("far", "error")
    assert waiting.communicate()[0].decode() == f"far {found['pane']}\n"


@pytest.mark.parametrize(
    "words", [["wait", "--all", "--exit"], ["wait", "x", "--all", "--text=a"], ["panes", "x", "-a"]]
)
@pytest.mark.any_server
def test_all_goes_with_no_target(near, words):
    done = near.run(*words, check=False)
    assert done.returncode == 2 and "--all" in done.stderr


@pytest.mark.any_server
def test_wait_all_times_out(near, home, monkeypatch):
    home.new("here", "cat")
    for name, value in near.env.items():
        monkeypatch.setenv(name, value)
    with Client() as client, pytest.raises(TimedOut):
        client.wait_all("blocked", timeout=0.1)


def test_the_saved_sessions_of_a_host_with_no_server_are_listed_and_restored(mux, near, home):
    mux.new("kept")
    mux.run("shutdown")
    home.new("here", "cat")
    for words in (["--all"], ["--all", "--saved"]):
        last = near.run("list", *words).stdout.splitlines()[-1].split()
        assert last[:2] == ["far", "kept"] and "saved" in last
    assert not mux.socket.exists()
    terminal = near.attach("here")
    terminal.type("\x02skept")
    terminal.expect("Enter restores it")
    terminal.type("\r")
    wait_for(lambda: mux.socket.exists() and mux.client(terminal), "the move")

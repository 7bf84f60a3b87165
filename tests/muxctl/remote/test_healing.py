"""An attached link to another host heals."""

import subprocess

import pytest
from harness import MUXCTL, PROMPT, Puppet, killing, wait_for, wait_until_equal
from harness.cutting import cut_at_random
from harness.desk import expect_gone
from harness.far import attach, sshs_of

pytestmark = pytest.mark.any_server
LOST, WAITING = "reconnecting to far", "keys are waiting, Ctrl-b BSpace drops them"


def test_each_key_arrives_once_and_the_screen_is_exact_after_cuts_at_random(mux, far, near):
    assert len(list(cut_at_random(mux, far, near, count=5))) == 5


def test_a_silent_link_is_noticed_at_both_ends_and_detach_still_works(mux, far, near):
    puppet = Puppet(mux).start()
    terminal = attach(near, mux, "main")
    with far.network.cut(near_notices=False, far_notices=False):
        terminal.type("lost")
        terminal.expect(LOST)
        wait_for(lambda: not mux.json("clients"), "the relay to give the client up")
        terminal.type("\x02d")
        assert terminal.wait() == 0
    assert LOST not in terminal.text
    assert "4 bytes of input were not delivered" in terminal.text
    assert terminal.settings() == terminal.initial_settings
    assert not sshs_of(near)
    assert puppet.received == b""


def test_waiting_keys_can_be_dropped_but_not_those_that_arrived(mux, far, near):
    puppet = Puppet(mux).start()
    terminal = attach(near, mux, "main")
    far.network.lose_answers()
    terminal.type("arrived \x02")
    puppet.expect(b"arrived ")
    with far.network.cut():
        terminal.type("nrm -rf")
        terminal.expect(WAITING)
        terminal.type("\x02\x7f")
        terminal.expect("; Ctrl-b d detaches]")
        terminal.type("cat")  # after the prefix that arrived, its `c` would open a window
        terminal.expect(WAITING)
    puppet.expect(b"arrived cat")
    expect_gone(terminal, LOST)


@pytest.mark.own_server
def test_the_client_is_back_in_place_after_an_upgrade_and_a_crash_during_cuts(mux, far, near):
    terminal = attach(near, mux, "main")
    puppet = Puppet(mux)
    mux.run("window", "main", "--", *puppet.argv)
    puppet.print("second window")
    terminal.expect("second window")
    typed, screen = b"", terminal.text
    for mishap in (lambda: mux.run("upgrade"), lambda: killing.crash(mux)):
        far.network.lose_answers()
        terminal.type("a")
        puppet.expect(typed + b"a")
        with far.network.cut(far_notices=False):
            terminal.type("b")
            mishap()
        terminal.type("c")
        puppet.expect(typed := typed + b"abc")
        expect_gone(terminal, LOST)
        assert terminal.lines[0] == screen.split("\n")[0]

    connections = far.network.connections
    killing.crash(mux)
    terminal.type("d")
    puppet.expect(typed + b"d")
    assert far.network.connections == connections, "a new server takes no new login"
    with far.network.cut():
        mux.run("shutdown")
    terminal.type("e")
    assert terminal.wait() == 1
    assert "lost the server on far" in terminal.text
    assert not mux.socket.exists()


def test_only_the_first_login_prompts_by_itself(mux, far, near):
    far.make_key("user", passphrase="secret")
    (far.keys / "known_hosts").write_text("")
    puppet = Puppet(mux).start()
    puppet.print("the program's screen")
    terminal = near.terminal(MUXCTL, "-H", "far", "attach")
    terminal.expect("(yes/no")
    terminal.enter("yes")
    terminal.expect("passphrase")
    terminal.enter("secret")
    terminal.expect("the program's screen")
    with far.network.cut():
        terminal.type("kept")
        terminal.expect(LOST)
        terminal.expect(WAITING)
    # The first key may or may not come in a pause. The others do, and so could be a password.
    for prompts, keys, answer in ((2, " ", "\x03"), (3, "secret", "secret\r")):
        terminal.expect("log in to far again: press a key")
        terminal.type(keys)
        wait_for(lambda n=prompts: terminal.raw.count(b"passphrase") == n, "the prompt")
        terminal.type(answer)
        wait_for(lambda: terminal.is_raw, "muxctl to have the terminal again")
    wait_for(lambda: puppet.received in (b"kept", b"kept "), "the keys")
    assert b"ecret" not in terminal.raw
    assert terminal.raw.count(b"passphrase") == 3
    wait_until_equal(lambda: terminal.text, "the program's screen")


def test_a_forwarded_agent_works_in_panes_after_a_reconnection(mux, far, near):
    agent = near.directory / "agent"
    near.spawn(["ssh-agent", "-D", "-a", agent], stdout=subprocess.DEVNULL)
    wait_for(agent.exists, "the agent")
    near.spawn(["ssh-add", "-q", far.keys / "user"], env={"SSH_AUTH_SOCK": agent}).wait()
    far.configure("Host far", "ForwardAgent yes", f"IdentityAgent {agent}")
    mux.new("work")
    near.run("-H", "far", "run", "work", "--", "ssh-add", "-l", env={"SSH_AUTH_SOCK": agent})
    terminal = attach(near, mux, "work", env={"SSH_AUTH_SOCK": agent})
    for turn in range(2):
        terminal.enter(f"ssh-add -l >/dev/null; echo status $? in {turn}")
        terminal.expect_line(f"status 0 in {turn}")
        with far.network.cut():
            terminal.expect(LOST)


def test_a_suspended_client_keeps_its_link(mux, far, near):
    mux.new("work")
    shell = near.terminal("bash", "--norc", env={"PS1": "own> "})
    shell.enter("muxctl -H far attach work")
    shell.expect(PROMPT)
    shell.type("\x02\x1a")
    shell.expect("Stopped")
    wait_for(lambda: mux.read("clients", "-F", "#{client_flags}").count("suspended"), "that")
    shell.enter("fg")
    wait_for(lambda: "suspended" not in mux.read("clients", "-F", "#{client_flags}"), "the return")
    shell.enter("echo back $((6 * 7))")
    shell.expect_line("back 42")
    assert far.network.connections == 1
    with far.network.cut():
        shell.expect(LOST)
        shell.type("\x02\x1a")
        wait_for(lambda: shell.foreground == shell.pid, "the client to stop")
        shell.enter("fg")
        wait_for(lambda: shell.foreground != shell.pid and shell.is_raw, "the client to go on")
    shell.enter("command echo no prefix is $((1 + 1))")
    shell.expect_line("no prefix is 2")


def test_typing_does_not_keep_a_slow_login_from_finishing(mux, far, near):
    puppet, slow = Puppet(mux).start(), near.home / "slow"
    slow.write_text(f'[ -e is_slow ] && sleep 2.2; exec {near.env["MUXD_SSH"]} "$@"')
    terminal = attach(near, mux, "main", env={"MUXD_SSH": f"sh {slow}"})
    (near.home / "is_slow").touch()
    with far.network.cut():
        terminal.expect(LOST)
    wait_for(lambda: terminal.type("x") or puppet.received, "a key to arrive")

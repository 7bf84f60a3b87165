"""What a user has set up at run time, and a popup, through an upgrade and a crash."""

import pytest
from harness import MUXCTL, Puppet, killing, processes, wait_for, wait_until_equal
from harness.desk import expect_status, press, shell

from muxctl import Client


def upgrade(mux):
    mux.run("upgrade")


@pytest.mark.parametrize("restart", [upgrade, killing.crash])
def test_everything_is_kept(mux, restart):
    mux.configure('base_index = 1\n[hooks]\npane_exited = "set --append @exits x"')
    terminal, client = shell(mux), Client(mux.socket)
    session = client.session("main")
    session.set("remain_on_exit", "on")
    session.set_environment("V", "kept")
    dead = session.new_window(["sh", "-c", "echo ran $V; exit 3"], name="dead")
    wait_until_equal(lambda: client.format("#{@exits}"), "x")
    dead.mark()
    dead.set("@pane", "p")
    dead.window.set("@window", "w")
    client.set("status_right", "#(echo job)")
    client.set("prefix2", "C-a")
    client.bind("M-k", "message '#{@exits} key'", table="root")
    client.hook("window_renamed", "message 'hook #W'")
    client.set_buffer("first", "mine")
    client.set_buffer("second")
    waiter = mux.spawn([MUXCTL, "popup", "--title", "mine", "-c", "echo inside; read n; exit $n"])
    terminal.expect("│inside")
    mux.configure("a mistake")

    restart(mux)

    expect_status(terminal, r"1:sh\* 2:dead#?M✗ +job$")
    assert "╭─ mine" in terminal.text and "│inside" in terminal.text
    terminal.enter("0")
    assert waiter.wait() == 0
    terminal.type("\x1bk")
    expect_status(terminal, "^x key")
    terminal.type("\x01,\x15new\r")
    expect_status(terminal, "^hook new")
    assert dead.format("#{@pane}#{@window} #{pane_dead_status}") == "pw 3"
    assert (client.buffer(), client.buffer("mine")) == (b"second", b"first")
    dead.respawn()
    wait_for(lambda: dead.capture(history=True).count("ran kept") == 2, "the second run")
    client.close()


def test_a_respawned_program_survives_a_crash(mux):
    mux.new("main", "cat")
    mux.run("respawn", "main", "--", "sh", "-c", "echo second; read n; exit 4")
    mux.expect("main", "second")
    killing.crash(mux)
    mux.expect("main", "second")
    mux.run("keys", "main", "Enter")
    assert mux.run("wait", "main", "--exit", check=False).returncode == 4


def test_a_session_does_not_stay_exited_when_a_crash_cuts_a_respawn_short(mux):
    killing.rig(mux)
    mux.new("main", "false")
    assert mux.run("wait", "main", "--exit", check=False).returncode == 1
    server = killing.status(mux)["pid"]
    killing.trap(mux, "after", "spawn")
    respawn = mux.spawn([MUXCTL, "respawn", "main", "--", "sh", "-c", "echo second; exec cat"])
    wait_for(lambda: processes.state(server) == "T", "the server to ask for the program")
    killing.kill(server)
    respawn.wait()
    mux.expect("main", "second")
    assert [session["exit_status"] for session in mux.json("list")] == [None]


def test_a_key_whose_condition_is_cut_short_arrives_once_and_in_order(mux):
    mux.configure("""
        [root_bindings]
        z = { if_shell = "test -e asked && exit 1; touch asked; exec sleep 99", run = "zoom" }
    """)
    puppet = Puppet(mux).start()
    terminal = mux.attach()
    terminal.type("1z2")
    wait_for((mux.home / "asked").exists)
    killing.crash(mux)
    puppet.expect(b"1z2")


def test_an_upgrade_ends_a_hung_job_and_keeps_a_keys_popup(mux):
    mux.configure("""
        status = "on"
        status_right = "#(echo $$ >> pids; exec sleep 99)"
        bindings.p = "popup -c 'echo inside; cat'"
    """)
    terminal = shell(mux)
    press(terminal, "p")
    terminal.expect("│inside")
    pid = int(wait_for(lambda: mux.written("pids")))
    upgrade(mux)
    wait_for(lambda: not processes.alive(pid), "the old server's job to end")
    terminal.enter("typed")
    terminal.expect("│typed")

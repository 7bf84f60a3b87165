"""Hooks: what they are about, and how they fail."""

import os

import pytest
from harness import Puppet, processes, wait_for, wait_until_equal
from harness.desk import expect_status, shell

pytestmark = pytest.mark.any_server


@pytest.fixture
def heard(client):
    """Hooks an event so that it adds a format to a list, and gives a way to read that."""

    def heard(event=None, text=""):
        if event:
            client.hook(event, f"set --append @heard '{text};'")
        return client.get("@heard").split(";")[:-1]

    client.set("@heard", "")
    return heard


def test_a_hook_is_about_its_events_pane_window_and_session(client, heard):
    client.new("first", ["cat"])
    heard("session_created", "#{hook} #S")
    heard("window_created", "#{hook} #S:#I")
    heard("pane_created", "#{hook} #S:#I.#P #D")
    heard("pane_exited", "#{hook} #S:#I #D #{pane_dead_status}")
    heard("window_renamed", "#{hook} #W")
    heard("session_renamed", "#{hook} #{hook_old} #S")
    heard("session_closed", "#{hook} #S")
    session = client.new("work", ["cat"])
    first, second = session.pane, session.new_window(["cat"])
    third = second.split(["sh", "-c", "read line; exit 3"])
    expected = [
        *("session_created work", "window_created work:0", f"pane_created work:0.0 {first.id}"),
        *("window_created work:1", f"pane_created work:1.0 {second.id}"),
        f"pane_created work:1.1 {third.id}",
    ]
    wait_until_equal(heard, expected)
    third.keys("Enter")
    wait_until_equal(lambda: heard()[6:], [f"pane_exited work:1 {third.id} 3"])
    second.window.rename("logs")
    wait_until_equal(lambda: heard()[7:], ["window_renamed logs"])
    session.rename("play")
    session.kill()
    wait_until_equal(lambda: heard()[8:], ["session_renamed work play", "session_closed play"])


def test_commands_with_no_target_act_on_the_events_pane(mux, client):
    session, puppet = client.new("main", ["cat"]), Puppet(mux)
    hidden = session.new_window(puppet.argv)
    client.hook("bell", "rename : rang", "shell -c 'echo $MUXD_PANE > out'")
    puppet.print("\a")
    wait_until_equal(lambda: mux.written("out"), f"{hidden.id}\n")
    assert [window.info()["name"] for window in session.windows()] == ["cat", "rang"]


def test_a_hook_whose_pane_has_gone_harms_no_other(mux, client):
    session = client.new("main", ["cat"])
    pid = session.pane.info()["pid"]
    client.hook("pane_closed", "respawn")
    client.hook("session_closed", "rename : wrong")
    session.split(["true"])
    client.new("work", ["cat"]).kill()
    wait_until_equal(lambda: mux.log.count("hook "), 3)
    assert (session.pane.info()["pid"], session.format("#W")) == (pid, "cat")


def test_a_clients_hook_reaches_that_client(mux, client):
    client.hook("client_attached", "message 'hello #{client_width}'")
    expect_status(mux.attach(cols=70), "^hello 70")


def test_a_failure_is_logged_and_shown(mux, client):
    terminal = shell(mux)
    client.hook("window_renamed", "shell -c 'echo why; exit 3'")
    client.window("main").rename("x")
    expect_status(terminal, "^hook window_renamed: .* failed with status 3: why")
    assert "failed with status 3: why" in mux.log


@pytest.mark.parametrize("command", ["window -d -- cat", "shell -- muxctl window -d -- cat"])
def test_a_hook_that_sets_itself_off_stops(mux, client, command):
    session = client.new("main", ["cat"])
    client.hook("window_created", command)
    session.new_window(["cat"])
    wait_for(lambda: "4 deep" in mux.log, "the chain to be stopped")
    assert len(session.windows()) == 2 + 4


def test_respawning_a_program_that_fails_at_once_stops(mux, client):
    client.set("remain_on_exit", "on")
    client.hook("pane_exited", "respawn")
    client.new("main", ["sh", "-c", "echo >> runs"])
    wait_for(lambda: "hook pane_exited: stopped" in mux.log, "the chain to be stopped")
    assert mux.written("runs") == "\n" * 5


def test_hooks_that_hang_or_flood_hold_up_nobody(mux, client, heard):
    terminal = shell(mux)
    client.hook("window_renamed", "shell -c 'echo $$ >> pids; exec sleep 99'")
    client.hook("session_renamed", "shell -- yes")
    heard("window_created", "after")
    for number in range(20):
        client.window("main").rename(f"w{number}")
    client.session("main").rename("work")
    terminal.enter("echo $((6 * 7))")
    terminal.expect("42")
    client.session("work").new_window(["cat"])
    wait_until_equal(heard, ["after"])
    wait_for(lambda: "hook session_renamed: the output is over 1 MiB" in mux.log, "the flood's end")
    for ended, started in ((0, 16), (16, 20)):
        wait_until_equal(lambda: len(mux.written("pids").split()), started)
        processes.kill_all(list(map(int, mux.written("pids").split()[ended:])))
    wait_for(lambda: mux.log.count("failed with status 137") == 20, "the hooks to end")


def test_a_burst_of_events_runs_a_slow_hook_for_each(mux, client):
    client.new("main", ["cat"])
    os.mkfifo(mux.home / "go")
    client.hook("pane_exited", "shell -c 'echo #{pane_id} >> ~/ran; cat ~/go'")
    panes = [client.session("main").new_window(["true"]) for _ in range(30)]
    with open(mux.home / "go", "w"):
        wait_until_equal(lambda: len(mux.written("ran").split()), 16)
        (mux.home / "go").unlink()
        (mux.home / "go").touch()
    wait_until_equal(lambda: len(set(mux.written("ran").split())), len(panes))


def test_a_hook_can_be_listed_and_removed(mux, client, configure):
    configure('[hooks]\nBell = { if = "#{pane_active}", run = "zoom" }')
    assert mux.run("hooks").stdout.splitlines()[1] == "bell   if #{pane_active}: zoom"
    client.hook("bell")
    assert client.hooks() == ()

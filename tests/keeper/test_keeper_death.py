"""The keeper is killed, and the server starts another."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from harness import processes
from harness.killing import crash, kill, kill_keeper, rig, status, trap, without_keeper
from harness.mux import MUXCTL, PROMPT
from harness.puppet import Puppet
from harness.waiting import TIMEOUT, wait_for, wait_until_equal

STUBBORN = ["sh", "-c", "trap '' HUP; echo deaf; while :; do sleep 1; done"]


@pytest.fixture(autouse=True)
def _crashes_expected(mux):
    mux.crashes_expected = True


def pids(mux):
    return {pane["id"]: pane["pid"] for pane in mux.json("panes")}


@contextmanager
def until_sent(mux, note):
    """The block ends once the server has sent the keeper such a note."""
    server = status(mux)["pid"]
    trap(mux, "after", note)
    yield
    wait_for(lambda: processes.state(server) == "T", f"the server to send {note}")
    os.kill(server, signal.SIGCONT)


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def test_a_new_pane_a_crash_and_an_upgrade_all_work_afterwards(mux, client):
    terminal = mux.attach()
    terminal.expect(PROMPT)
    terminal.enter("seq 3000; ulimit -n")
    terminal.expect("3000")
    limit = mux.run("run", "main", "-c", "ulimit -n").stdout
    mux.run("set", "status_right", "kept setting")
    mux.run("tmux", "--", "set-buffer", "kept buffer")
    first = status(mux)

    second = kill_keeper(mux)
    assert second["pid"] == first["pid"]
    client.new("later")
    assert mux.run("run", "later", "-c", "ulimit -n").stdout == limit
    programs = pids(mux)
    for turn, step in enumerate([crash, kill_keeper, "upgrade", kill_keeper, kill_keeper, crash]):
        mux.run(step) if step == "upgrade" else step(mux)
        terminal.enter(f"echo $(({turn} + 7000))")
        terminal.expect(str(turn + 7000))
        assert pids(mux) == programs and all(map(processes.alive, programs.values()))
    assert "\n1\n2\n3\n" in mux.run("capture", "main", "--history").stdout
    assert "kept setting" in mux.run("get", "status_right").stdout
    assert mux.run("buffer").stdout.strip() == "kept buffer"
    assert "seq 3000" in mux.run("log", "main").stdout

    last = status(mux)
    mux.run("shutdown")
    everything = [last["pid"], last["keeper_pid"], *programs.values()]
    wait_for(lambda: not any(map(processes.alive, everything)), "all of muxd to end")
    assert not mux.socket.exists() and not os.path.exists(f"{mux.socket}.lock")


def test_only_the_older_programs_end_with_an_unknown_status(mux, client):
    # What it leaves behind keeps the PTY open, so only the process itself can tell of its end.
    words = ["sh", "-c", "read line; (trap '' HUP; sleep 60 &); exit 3"]
    older = client.new("older", words).pane
    ended = client.new("ended", ["sh", "-c", "exit 5"]).pane
    mux.run("wait", ended.id, "--exit", check=False)
    kill_keeper(mux)
    newer = client.new("newer", words).pane
    crash(mux)
    for pane in (older, newer):
        mux.run("keys", pane.id, "Enter")
    waited = mux.run("wait", older.id, "--exit", check=False)
    assert (waited.returncode, "status is unknown" in waited.stderr) == (1, True)
    assert mux.run("wait", newer.id, "--exit", check=False).returncode == 3
    statuses = {row["name"]: row["exit_status"] for row in mux.json("list")}
    assert statuses == {"older": None, "ended": 5, "newer": 3}
    assert "exited (unknown)" in mux.run("list").stdout


def test_what_happens_before_the_new_keeper_runs_is_not_lost(mux):
    rig(mux)
    puppet = Puppet(mux).start("puppet")
    for name in ("before", "after"):
        mux.new(name, *STUBBORN)
        mux.expect(name, "deaf")
    mux.new("ending", "sh", "-c", "read line")
    stubborn = [mux.json("panes", name)[0]["pid"] for name in ("before", "after")]
    terminal = mux.attach("puppet")
    with without_keeper(mux):
        terminal.type("typed")
        puppet.expect(b"typed")
        mux.run("keys", "ending", "Enter")
        mux.run("rename", "puppet", "renamed")
        mux.run("kill", "before")
        starting = mux.spawn([MUXCTL, "new", "waited", "-d"])
    assert starting.wait(TIMEOUT) == 0
    mux.run("kill", "after")
    wait_for(lambda: not any(map(processes.alive, stubborn)), "the programs to be killed")
    crash(mux)
    terminal.type(" once")
    puppet.expect(b"typed once")
    wait_until_equal(
        lambda: {row["name"]: row["state"] == "exited" for row in mux.json("list")},
        {"renamed": False, "ending": True, "waited": False},
    )


def test_a_start_that_the_dead_keeper_never_answered_is_made_once(mux):
    rig(mux)
    mux.new("first")
    keeper = status(mux)["keeper_pid"]
    os.kill(keeper, signal.SIGSTOP)
    script = "echo started >>starts; echo running; cat"
    with until_sent(mux, "spawn"):
        starting = mux.spawn([MUXCTL, "new", "second", "-d", "--", "sh", "-c", script])
    kill(keeper)
    assert starting.wait(TIMEOUT) == 0
    mux.expect("second", "running")
    assert (mux.home / "starts").read_text() == "started\n"


def test_until_a_keeper_starts_panes_work_and_the_rest_says_why_not(mux):
    rig(mux)
    terminal = mux.attach(cols=200)
    terminal.expect(PROMPT)
    with without_keeper(mux, "fail"):
        terminal.expect("a new one does not start (this Python is broken)")
        terminal.enter("echo $((6 * 7))")
        mux.expect("main", "42")
        for words in (["new", "more", "-d"], ["upgrade"]):
            refused = mux.run(*words, check=False)
            assert refused.returncode and "this Python is broken" in refused.stderr, words
    mux.run("upgrade")
    mux.new("more")
    server = status(mux)["pid"]
    with without_keeper(mux, "fail"):
        terminal.enter("exit")
        terminal.wait()
        mux.run("shutdown")
        wait_for(lambda: not processes.alive(server), "the server to end")
    assert not mux.socket.exists()


@pytest.mark.parametrize("moment", ["after stage", "before hand_over", "on verdict"])
def test_an_upgrade_that_loses_its_keeper_leaves_one_server_and_every_program(mux, moment):
    rig(mux)
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    old = status(mux)
    trap(mux, *moment.split())
    upgrading = mux.spawn([MUXCTL, "upgrade"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    wait_for(lambda: processes.state(old["pid"]) == "T", "the old server to stand still")
    kill(old["keeper_pid"])
    os.kill(old["pid"], signal.SIGCONT)
    is_refused = moment == "before hand_over"
    assert upgrading.wait(TIMEOUT) == is_refused, upgrading.stderr.read()
    wait_for(lambda: status(mux)["keeper_pid"] not in (old["keeper_pid"], None), "a new keeper")
    assert (status(mux)["pid"] == old["pid"]) == is_refused
    wait_until_equal(lambda: servers(mux), lambda: [status(mux)["pid"]])
    crash(mux)
    terminal.type("still here")
    puppet.expect(b"still here")


def servers(mux):
    started = processes.started_in(mux.directory)
    return [pid for pid in started if processes.command_line(pid)[-1:] == [b"muxd.server"]]


def test_the_new_keeper_guards_the_socket_and_nothing_grows(mux):
    mux.new("main")
    mux.expect("main", PROMPT)
    kill_keeper(mux)
    os.unlink(mux.socket)
    wait_for(mux.socket.exists, "the socket to be bound again")
    server = kill_keeper(mux)["pid"]
    counts = []
    for _ in range(4):
        keeper = kill_keeper(mux)["keeper_pid"]
        processes.await_rest([server, keeper], 0.1)
        counts.append((descriptors(server), descriptors(keeper), len(processes.children(server))))
    assert counts[-1] <= counts[1] and counts[-1][2] == 1


@pytest.mark.parametrize("switch", ["hold", "fail"])
def test_a_program_that_has_closed_its_terminal_can_open_it_again(mux, switch):
    rig(mux)
    os.mkfifo(mux.home / "go")
    script = "exec >closed 2>&1 </dev/null; cat go; echo back >/dev/tty; cat </dev/tty >/dev/tty"
    mux.new("main", "sh", "-c", script)
    wait_for((mux.home / "closed").exists, "the terminal to be closed")
    with without_keeper(mux, switch):
        (mux.home / "go").write_text("")
        mux.expect("main", "back")
    mux.run("send", "main", "typed", "--enter")
    mux.expect("main", "typed\ntyped")


def test_a_shutdown_ends_a_server_that_was_waiting_for_a_stuck_keeper(mux):
    rig(mux)
    mux.new("first")
    old = status(mux)
    os.kill(old["keeper_pid"], signal.SIGSTOP)
    with until_sent(mux, "spawn"):
        starting = mux.spawn([MUXCTL, "new", "second", "-d"], stderr=subprocess.PIPE)
    with until_sent(mux, "shutdown"):
        stopping = mux.spawn([MUXCTL, "shutdown"])
    kill(old["keeper_pid"])
    assert (stopping.wait(TIMEOUT), starting.wait(TIMEOUT)) == (0, 1)
    wait_for(lambda: not processes.alive(old["pid"]), "the server to end")


def test_a_server_that_is_recovering_from_a_crash_goes_on_without_its_keeper(mux):
    rig(mux)
    puppet = Puppet(mux).start()
    old = status(mux)
    trap(mux, "before", "ready")
    kill(old["pid"])
    wait_for(lambda: "T" in map(processes.state, servers(mux)), "the next server to be ready")
    kill(old["keeper_pid"])
    os.kill(*servers(mux), signal.SIGCONT)
    wait_for(lambda: mux.run("send", "main", "alive", check=False).returncode == 0, "the server")
    puppet.expect(b"alive")


def test_the_python_of_a_refused_upgrade_does_not_become_the_keepers(mux):
    rig(mux)
    mux.new("main")
    old = status(mux)
    trap(mux, "after", "stage")
    os.kill(old["keeper_pid"], signal.SIGSTOP)
    upgrading = mux.spawn([MUXCTL, "upgrade", "--python", "/bin/false"], stderr=subprocess.PIPE)
    wait_for(lambda: processes.state(old["pid"]) == "T", "the old server to stand still")
    kill(old["keeper_pid"])
    os.kill(old["pid"], signal.SIGCONT)
    assert upgrading.wait(TIMEOUT) == 1 and b"was refused" in upgrading.stderr.read()
    assert crash(mux)["sessions"] == 1

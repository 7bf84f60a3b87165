"""`muxctl -H HOST COMMAND`, and `Client(host=…)`."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MUXCTL, PROMPT, killing, processes, wait_for
from harness.far import sshs_of

from muxctl import Client, Disconnected, MuxError

pytestmark = pytest.mark.any_server
# It counts its starts in a file, and goes on when the test lets it.
GATED = "echo start >>starts; echo before; until [ -e go1 ]; do sleep 0.01; done; echo during; "
GATED += "until [ -e go2 ]; do sleep 0.01; done; echo after; (exit 7)"


@pytest.fixture
def api(near, monkeypatch):
    for name, value in near.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(near.home)
    with Client(host="far") as client:
        yield client


@pytest.fixture
def shell(mux):
    mux.new("work")
    mux.expect("work", PROMPT)


def start_run(near, line):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return near.spawn([MUXCTL, "-H", "far", "run", "work", "-c", line], **pipes)


@pytest.mark.own_server
def test_the_far_side_starts_its_server_and_gets_neither_our_directory_nor_our_variables(mux, near):
    (mux.home / "sub").mkdir()
    assert near.run("-H", "far", "list").stdout == ""
    assert not mux.socket.exists()
    show = 'echo "$PWD|$HOME|$SECRET|$GIVEN"; exec cat'
    words = ["new", "w", "-d", "--cwd", "sub", "-e", "GIVEN=yes", "--", "sh", "-c", show]
    near.run("-H", "far", *words, env={"SECRET": "mine"}, cwd="/usr")
    mux.expect("w", f"{mux.home}/sub|{mux.home}||yes")
    assert not near.socket.exists()


def test_the_api_keeps_one_ssh_and_workspace_files_are_on_this_machine(mux, far, near, api):
    (mux.home / "src").mkdir()
    (near.home / "w.toml").write_text('name = "shop"\n[[windows]]\ndirectory = "src"\n')
    (shop,) = api.up("w.toml")
    assert shop.run("pwd").output == f"{mux.home}/src\n"
    shop.save("saved.toml")
    assert 'name = "shop"' in near.written("saved.toml")
    assert not (mux.home / "saved.toml").exists()
    with pytest.raises(MuxError, match="exists: add --force"):
        shop.save("saved.toml")
    (near.home / "bad.toml").write_text("nmae = 1")
    with pytest.raises(MuxError, match=r"^bad\.toml: unknown key"):
        api.up("bad.toml")
    api.set_buffer(big := os.urandom(5 << 20))
    assert api.buffer() == big  # more than the server keeps unconfirmed
    assert far.network.connections == 1
    api.close()
    assert not [pid for pid in processes.children(os.getpid()) if is_ssh(pid)]


def is_ssh(pid):
    return processes.command_line(pid)[:1] == [b"ssh"]


def test_a_request_runs_once_whether_it_or_its_answer_is_lost(mux, far, api):
    api.set_buffer("", "log")
    with ThreadPoolExecutor() as pool:
        far.network.lose_answers()
        adding = pool.submit(api.set_buffer, "a", "log", append=True)
        wait_for(lambda: mux.json("buffers") and mux.read("buffer", "log") == "a", "the request")
        with far.network.cut():
            pass
        adding.result()
        with far.network.stalled():
            adding = pool.submit(api.set_buffer, "b", "log", append=True)
            wait_for(far.network.holds_bytes, "the request to set out")
            with far.network.cut(far_notices=False):
                pass
        adding.result()
    assert mux.read("buffer", "log") == "ab"


@pytest.mark.own_server
def test_a_run_goes_on_through_a_cut_and_an_upgrade_and_is_never_repeated(
    mux, far, near, api, shell
):
    run = start_run(near, GATED)
    assert run.stdout.readline() == "before\n"
    far.network.lose_answers()
    (mux.home / "go1").touch()
    mux.expect("work", "\nduring")
    with far.network.cut():
        mux.run("upgrade")
        (mux.home / "go2").touch()
        mux.expect("work", "\nafter")
    assert (run.stdout.read(), run.wait()) == ("during\nafter\n", 7)
    assert mux.written("starts") == "start\n"

    # Here even the mark that says that it has begun is lost, and a crash takes all that was held.
    work = api.session("work")
    far.network.lose_answers()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work.run, "echo again >>starts")
        wait_for(lambda: "again" in mux.written("starts"), "the command to run")
        with far.network.cut():
            killing.crash(mux)
        with pytest.raises(Disconnected):
            running.result()
    assert work.run("cat starts").output == "start\nagain\n"
    connections = far.network.connections
    api.upgrade()
    assert far.network.connections == connections


def test_a_wait_sees_what_was_printed_during_a_cut(mux, far, api):
    mux.new("work", "cat")
    work = api.session("work")
    mark = work.send("")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(work.wait, text=r"ready (\d+)\n", after=mark)
        with far.network.cut():
            mux.run("send", "work", "ready 42", "--enter")
        assert waiting.result().groups == ["42"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_interrupts_the_far_command_at_once(mux, near, shell, number):
    run = start_run(near, "echo begun; sleep 100")
    assert run.stdout.readline() == "begun\n"
    # Ctrl-C goes to the whole group, and so to ssh as well.
    os.killpg(run.pid, number) if number == signal.SIGINT else run.send_signal(number)
    assert run.wait() == 128 + number
    wait_for(lambda: mux.json("panes")[0]["command"] == "sh", "the interrupt")


def test_no_ssh_outlives_a_client_that_is_killed_on_a_dead_link(mux, far, near):
    wrapper = near.home / "wrapper"
    wrapper.write_text(f'{near.env["MUXD_SSH"]} "$@"; echo never')
    words = [MUXCTL, "-H", "far", "events"]
    events = near.spawn(words, env={"MUXD_SSH": f"sh {wrapper}"}, stdout=subprocess.PIPE)
    assert b"subscribed" in events.stdout.readline()
    with far.network.stalled():
        assert len(sshs_of(near)) == 2
        events.kill()
        wait_for(lambda: not sshs_of(near), "ssh and its watcher to end")

"""`muxd` in the foreground, and the ways in which it stops."""

import os
import signal
import subprocess

import pytest
from harness import MUXD, PROMPT, processes, wait_for


def serving(mux):
    wait_for(lambda: mux.run("status", check=False).returncode == 0, "the server")
    return mux.json("status")


def start_program(mux, script="exec sleep 600"):
    mux.new("a", "sh", "-c", script)
    return mux.json("panes")[0]["pid"]


@pytest.mark.parametrize("how", ["SIGTERM", "Ctrl-C", "hang-up", "shutdown"])
def test_stopping_ends_everything_and_the_status_says_why(mux, how):
    terminal = mux.terminal(MUXD)
    terminal.expect("is listening")
    program, server = start_program(mux), serving(mux)["pid"]
    stop, status = {
        "SIGTERM": (terminal.process.terminate, -signal.SIGTERM),
        "Ctrl-C": (lambda: terminal.type("\x03"), -signal.SIGINT),
        "hang-up": (terminal.hang_up, -signal.SIGHUP),
        "shutdown": (lambda: mux.run("shutdown"), 0),
    }[how]
    stop()
    assert terminal.wait() == status
    assert not processes.alive(program) and not processes.alive(server)
    assert os.listdir(mux.socket.parent) == []
    assert b"Traceback" not in terminal.raw


@pytest.mark.parametrize("how", ["daemon", "ignored", "background job", "after bg"])
def test_sighup_spares_a_muxd_that_is_not_a_plain_foreground_job(mux, how):
    if how != "daemon":
        shell = mux.terminal("dash")
        shell.expect(PROMPT)
        shell.enter({"ignored": "trap '' HUP; muxd", "background job": "muxd &"}.get(how, "muxd"))
        shell.expect("is listening")
    program, keeper = start_program(mux), serving(mux)["keeper_pid"]
    if how == "after bg":
        shell.type("\x1a")
        shell.expect("Stopped")
        shell.enter("bg")
        wait_for(lambda: processes.state(keeper) == "S", "the keeper to go on")
    os.kill(keeper, signal.SIGHUP)
    mux.new("b", "cat")  # passes through the keeper, after the signal
    assert serving(mux)["keeper_pid"] == keeper
    assert processes.alive(program)


def test_shutdown_waits_for_neither_a_stalled_client_nor_a_stubborn_program(mux):
    muxd = mux.spawn([MUXD])
    serving(mux)
    program = start_program(mux, "trap '' HUP TERM; read go; yes; exec sleep 600")
    terminal = mux.attach("a")
    terminal.stall()
    terminal.enter("")
    wait_for(lambda: mux.json("panes")[0]["bytes_out"] > 500_000, "a backlog")
    muxd.terminate()
    wait_for(lambda: not mux.socket.exists(), "the socket to be freed")
    mux.new("next", "cat")
    assert muxd.wait(20) == -signal.SIGTERM
    assert not processes.alive(program)
    assert [row["name"] for row in mux.json("list")] == ["next"]


def test_sigterm_works_while_the_server_hangs(mux):
    muxd = mux.spawn([MUXD])
    server, program = serving(mux)["pid"], start_program(mux)
    os.kill(server, signal.SIGSTOP)
    muxd.terminate()
    assert muxd.wait(20) == -signal.SIGTERM
    assert not processes.alive(server) and not processes.alive(program)


def test_a_log_that_nobody_reads_stops_nothing(mux):
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as pipe:
        os.set_blocking(writer, False)
        while pipe.write(bytes(4096)):
            pass
        os.set_blocking(writer, True)
        muxd = mux.spawn([MUXD], stderr=pipe)
        serving(mux)
        start_program(mux)
        mux.run("shutdown")
        assert muxd.wait(20) == 0


@pytest.mark.parametrize(
    ("option", "status", "text"),
    [("--help", 0, "Examples:"), ("--version", 0, "muxd 0."), ("--sokcet", 2, "mean --socket")],
)
def test_options_that_start_nothing(mux, option, status, text):
    muxd = mux.spawn([MUXD, option], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert text in muxd.communicate()[0]
    assert muxd.returncode == status
    assert not mux.socket.exists()

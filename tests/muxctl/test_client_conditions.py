"""muxctl under job control, odd descriptors, a slow server and `fork`."""

import os
import select
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager

from harness import MUXCTL, PROMPT, Puppet, processes, wait_for, wait_until_equal
from harness.waiting import TIMEOUT

from muxctl import Client, connection


@contextmanager
def slow_to_attach(mux, *argv):
    """A terminal whose session cannot start until the block ends."""
    mux.new("idle", "cat")
    with processes.stopped(mux.json("status")["keeper_pid"]):
        terminal = mux.terminal(MUXCTL, "attach", "--", *argv)
        wait_for(lambda: terminal.is_raw and processes.state(terminal.pid) == "S", "the request")
        switches = processes.context_switches(terminal.pid)
        yield terminal
        wait_for(lambda: processes.context_switches(terminal.pid) > switches, "muxctl to wake")
        mux.run("status")


def test_a_resize_while_attaching_counts(mux):
    with slow_to_attach(mux, "cat") as terminal:
        terminal.resize(100, 30)
    wait_until_equal(lambda: [row["cols"] for row in mux.json("list")], [80, 100])


def test_a_suspend_while_attaching_leaves_no_blank_screen(mux):
    with slow_to_attach(mux, "sh", "-c", "echo hello; exec cat") as terminal:
        os.kill(terminal.pid, signal.SIGTSTP)
    terminal.expect("hello")


def test_a_stopped_client_comes_back_by_way_of_the_background(mux):
    program = Puppet(mux).start()
    program.print("the screen")
    terminal = mux.terminal("dash")
    terminal.expect(PROMPT)
    terminal.enter("muxctl attach")
    terminal.expect("the screen")
    terminal.type("w")  # it follows the terminal's answers, so none is left over for the shell
    program.expect(b"w")
    os.kill(client := terminal.foreground, signal.SIGSTOP)
    terminal.expect("Stopped")
    terminal.type("stty sane; bg; echo in the back''ground\n")
    terminal.expect("in the background")
    wait_until_equal(lambda: processes.state(client), "T")
    terminal.enter("fg")
    wait_until_equal(lambda: terminal.text, "the screen")
    terminal.type("x")
    program.expect(b"wx")


def test_a_client_that_nobody_can_bring_forward_says_so(mux):
    mux.new("main", "cat")
    terminal = mux.terminal("dash")
    terminal.expect(PROMPT)
    orphan = "{ read go <fifo; muxctl attach </dev/tty; echo status $?; } &"
    terminal.enter(f"mkfifo fifo; sh -c '{orphan}'; echo >fifo")
    terminal.expect("status 1")
    assert "Traceback" not in terminal.text and "foreground" in terminal.text


def test_output_waits_for_a_pipe_that_does_not_block(mux):
    mux.new("main", "sh", "-c", "seq -f %070g 5000; exec cat")
    mux.expect("main", "5000")
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    capture = mux.spawn([MUXCTL, "capture", "--history"], stdout=writer)
    wait_for(lambda: not select.select([], [writer], [], 0)[1], "a full pipe")
    wait_for(lambda: processes.state(capture.pid) != "R", "muxctl to meet it")
    os.close(writer)
    with open(reader) as pipe:
        assert len(pipe.read().split()) == 5000
    assert capture.wait(TIMEOUT) == 0


def test_send_waits_for_a_pipe_that_does_not_block(mux):
    program = Puppet(mux).start()
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.write(writer, b"one")
    send = mux.spawn([MUXCTL, "send", "main"], stdin=reader)
    os.close(reader)
    program.expect(b"one")
    wait_for(lambda: processes.state(send.pid) != "R", "muxctl to read again")
    mux.run("status")
    with open(writer, "wb") as pipe:
        pipe.write(b" two")
    assert send.wait(TIMEOUT) == 0
    program.expect(b"one two")


def test_a_large_request_outlasts_a_stall(mux, monkeypatch):
    program = Puppet(mux).start()
    server, greet = mux.json("status")["pid"], connection.Connection.greet

    def greet_and_stall(self, *args):
        greeted = greet(self, *args)
        self.socket.settimeout(0.01)  # as if the greeting's patience had been this short
        os.kill(server, signal.SIGSTOP)
        mux.spawn(["sh", "-c", f"sleep 0.2; kill -CONT {server}"])
        return greeted

    monkeypatch.setattr(connection.Connection, "greet", greet_and_stall)
    text = b"x\n" * 400_000
    with Client(mux.socket) as client:
        client.call("send", target="main", text=text)
    wait_until_equal(lambda: len(program.received), len(text))


def test_forked_processes_do_not_share_a_connection(mux):
    mux.new("main", "cat")
    script = """
        import os, muxctl
        client = muxctl.Client()
        client.status()
        if os.fork():
            os.wait()
        else:
            print(client.status()["connections"])
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        env=mux.environment(),
        capture_output=True,
        timeout=TIMEOUT,
    )
    assert done.stdout == b"2\n"

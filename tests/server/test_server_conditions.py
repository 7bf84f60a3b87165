"""The server without threads, with a slow reflow, on odd paths, and with too much to pass on."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from harness import MUXCTL, MUXD, PROMPT, wait_for, wait_until_equal
from harness.waiting import TIMEOUT

from muxctl import Client
from muxproto.wire.errors import LimitExceeded

_SLOW_REFLOW = """
import sys

if sys.orig_argv[-1] == "muxd.server":
    import time
    from muxd.screen.engine import Terminal

    def resizing(self, cols, rows, real=Terminal.resizing):
        reflow, finish = real(self, cols, rows)
        return lambda: (time.sleep(1.5), reflow()), finish

    Terminal.resizing = resizing
"""
_REFLOW_UNTIL_PRINTED = _SLOW_REFLOW.replace("time.sleep(1.5)", "open(__file__ + '.fifo').read()")
_FAULTY_DRAWING = """
import sys

if sys.orig_argv[-1] == "muxd.server":
    from muxd.view import amending

    amending.with_picture = lambda *_: 1 / 0
"""
_BAD_NOTE = """
import sys

if sys.orig_argv[-1] == "muxd.server":
    from muxd.base.channel import Channel

    def send(self, op, *args, real=Channel.send, **fields):
        self.socket.send(bytes(4)) if op == "stage" else real(self, op, *args, **fields)

    Channel.send = send
"""


def test_a_server_that_can_start_no_thread_does_the_work_itself(mux):
    # Root is exempt from a limit on processes, so here a thread's stack is made not to fit.
    assert mux.spawn(["prlimit", f"--stack={1 << 30}:", MUXD, "--daemon"]).wait(TIMEOUT) == 0
    server = mux.json("status")["pid"]
    used = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{server}/status").read_text())[1]) << 10
    resource.prlimit(server, resource.RLIMIT_AS, (used + (1 << 29), resource.RLIM_INFINITY))
    mux.new("main", "sh", "-c", "seq 20000; exec cat", size="200x50")
    mux.expect("main", "20000")
    mux.run("resize", "main", "100x30")
    assert len(mux.capture("main").splitlines()) == 30
    mux.run("record", "main", "cast")
    mux.run("record", "main", "--stop")
    assert "20000" in (mux.home / "cast").read_text()
    wait_for(lambda: mux.json("status")["checkpoint_seconds"], "a checkpoint")
    assert mux.json("status")["pid"] == server


def test_last_words_outlast_a_long_reflow(mux):
    (mux.directory / "sitecustomize.py").write_text(_SLOW_REFLOW)
    mux.env["PYTHONPATH"] = str(mux.directory)
    script = "trap 'echo last words; exit 0' WINCH; seq 20000; sleep 100 & wait"
    mux.new("main", "sh", "-c", script, size="200x50")
    mux.expect("main", "20000")
    mux.run("resize", "main", "100x30")
    mux.run("wait", "main", "--exit")
    assert "last words" in mux.capture("main")


def test_a_program_prints_on_during_a_reflow_and_nothing_is_lost(mux):
    (mux.directory / "sitecustomize.py").write_text(_REFLOW_UNTIL_PRINTED)
    os.mkfifo(gate := mux.directory / "sitecustomize.py.fifo")
    mux.env["PYTHONPATH"] = str(mux.directory)
    script = f"trap 'seq -f %099g 3000; echo >{gate}' WINCH; seq 2000; sleep 100 & wait; wait"
    mux.new("main", "sh", "-c", script, size="200x50")
    mux.expect("main", "2000")
    mux.run("resize", "main", "100x30")
    mux.run("wait", "main", "--text", "03000$")
    printed = mux.run("capture", "main", "--history").stdout.split()
    assert list(map(int, printed)) == [*range(1, 2001), *range(1, 3001)]


def with_a_backlog(mux):
    """Returns while a reflow is under way, and the program's last 20,000 lines wait for its end."""
    (mux.directory / "sitecustomize.py").write_text(_SLOW_REFLOW)
    mux.env["PYTHONPATH"] = str(mux.directory)
    script = "trap 'seq -f old%g 20000; touch done' WINCH; seq 2000; sleep 100 & wait; wait"
    mux.new("main", "sh", "-c", script, size="200x50")
    mux.expect("main", "2000")
    mux.run("resize", "main", "100x30")
    wait_for((mux.home / "done").exists, "the program to print")


def test_what_was_printed_during_a_reflow_comes_before_later_commands(mux):
    with_a_backlog(mux)
    at_once = mux.spawn([MUXCTL, "wait", "main", "--text", "old20000", "--timeout", "0"])
    mark = int(mux.run("send", "main", "", "--mark").stdout)
    assert at_once.wait(TIMEOUT) == 0
    late = mux.run("wait", "main", "--after", mark, "--text", "old", "--timeout", 0, check=False)
    assert late.returncode == 124


def test_what_was_printed_during_a_reflow_stays_above_the_next_program(mux):
    with_a_backlog(mux)
    mux.run("respawn", "main", "--", "sh", "-c", "echo new; exec cat")
    mux.expect("main", "new")
    assert mux.capture("main").split() == ["new"]
    assert "old20000" in mux.capture("main", "--history")


def test_a_fault_in_drawing_does_not_end_the_program(mux):
    (mux.directory / "sitecustomize.py").write_text(_FAULTY_DRAWING)
    mux.env["PYTHONPATH"] = str(mux.directory)
    mux.new("main", "cat")
    mux.run("split", "main", "-d", "--", "cat")
    terminal = mux.attach("main")
    terminal.expect("0:cat")
    wait_for(lambda: terminal.type("x") or "ZeroDivisionError" in mux.log, "the fault")
    terminal.type("still here")
    terminal.expect("here")
    assert len(mux.json("panes")) == 2
    mux.run("shutdown")
    mux.skip_log()


def test_an_attach_at_another_width_gets_all_the_history_that_is_asked_for(mux):
    mux.configure("history = 20000\nattach_history = 3000")
    mux.new("main", "sh", "-c", "seq 15000; exec cat", size="600x20")
    mux.expect("main", "15000")
    terminal = mux.attach("main", env={"COLORTERM": "truecolor"})
    terminal.expect_raw(b"15000")
    assert b"12001" in terminal.raw


def test_a_long_history_is_whole_after_a_resize_and_an_upgrade(mux):
    mux.new("idle", "cat")
    mux.run("set", "history", "20000")
    mux.new("main", "sh", "-c", "seq 15000; exec cat", size="600x20")
    mux.expect("main", "15000")
    mux.run("resize", "main", "80x24")
    mux.run("upgrade")
    printed = mux.run("capture", "main", "--history").stdout.split()
    assert list(map(int, printed)) == list(range(1, 15001))


def test_paths_that_are_not_utf8(mux):
    (directory := mux.directory / os.fsdecode(b"caf\xe9")).mkdir(0o700)
    mux.env["MUXD_SOCKET"] = str(directory / "socket")
    (directory / "config").write_text('shell = ["dash"]')
    options = ["--config", directory / "config", "--console", directory / "console"]
    assert mux.spawn([MUXD, "--daemon", *options]).wait(TIMEOUT) == 0
    mux.new("main")
    mux.expect("main", PROMPT)
    assert mux.run("run", "main", "-c", "echo $0; muxctl list").stdout.startswith("dash\n")
    assert (directory / "console").is_symlink()
    mux.run("shutdown")


def test_more_words_than_the_keeper_takes_are_refused(mux):
    mux.new("main", "cat")
    with Client(mux.socket) as client, pytest.raises(LimitExceeded):
        client.new("wordy", ["x"] * (1 << 17))


def test_a_note_that_cannot_be_read_ends_the_server_and_not_the_keeper(mux):
    (mux.directory / "sitecustomize.py").write_text(_BAD_NOTE)
    mux.env["PYTHONPATH"] = str(mux.directory)
    mux.new("main", "cat")
    keeper = mux.json("status")["keeper_pid"]
    assert mux.run("upgrade", check=False).returncode == 1
    assert mux.json("status")["keeper_pid"] == keeper


def test_a_limit_on_file_size_is_named(mux):
    mux.new("a", "cat")
    server = mux.json("status")["pid"]
    resource.prlimit(server, resource.RLIMIT_FSIZE, (100_000, 100_000))
    before = len(os.listdir(f"/proc/{server}/fd"))
    for _ in range(5):
        assert "ulimit -f" in mux.run("new", "b", "-d", check=False).stderr
    assert len(os.listdir(f"/proc/{server}/fd")) < before + 5


def test_a_note_waits_while_too_many_descriptors_are_in_transit():
    script = """
        import os, resource, socket
        from muxd.base.channel import Channel

        if os.getuid() == 0:
            os.setuid(64321)  # root has no such limit
        ours, theirs = map(Channel, socket.socketpair())
        crowd = socket.socketpair()
        socket.send_fds(crowd[0], [b"x"], [1] * 250)
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
        ours.send("put", [1])
        assert ours.backed_up
        crowd[1].close()
        while ours.backed_up:
            ours.flush()
        print([len(note["fds"]) for note in theirs.receive()])
    """
    assert (
        subprocess.check_output([sys.executable, "-c", dedent(script)], timeout=TIMEOUT) == b"[1]\n"
    )


@pytest.mark.parametrize("inherited", [False, True])
def test_a_killed_panes_ring_is_freed_after_its_viewer_has_gone(mux, inherited):
    mux.new("idle", "cat")
    mux.new("brief")
    if inherited:
        mux.run("upgrade")
    maps = Path(f"/proc/{mux.json('status')['pid']}/maps")
    terminal = mux.attach("brief")
    terminal.expect(PROMPT)
    assert maps.read_text().count("muxd-ring") == 2
    mux.run("kill", "brief")
    terminal.wait()
    wait_until_equal(lambda: maps.read_text().count("muxd-ring"), 1)

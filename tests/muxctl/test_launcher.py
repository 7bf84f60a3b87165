"""Short commands, which the server parses and prints, and their way to the full client."""

import __future__

import os
import signal
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest
from harness import MUXCTL, killing, wait_for
from harness.dialect import MUXD_TMUX
from harness.wire import Wire

from muxproto import launcher


def run(mux, *argv):
    done = subprocess.run(argv, env=mux.env, cwd=mux.home, capture_output=True, input=b"")
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "words",
    [
        ["windows"],
        ["list", "--format", "#S é"],
        ["panes", "--format", "#{pane_id}"],
        ["capture", "main"],
        ["capture", "nowhere"],
        ["buffer", "big"],
        ["format", b"a\xff"],
        ["list", "--no-such-flag"],
        ["tmux", "has", "-t", "nowhere"],
        ["wait", "main", "--text", "never", "--timeout", "0.2"],
    ],
)
def test_the_launcher_prints_what_the_full_client_does(shared_mux, words):
    mux = shared_mux
    if not mux.json("buffers"):
        mux.new("main", "sh", "-c", "echo 日本; exec cat")
        mux.expect("main", "日本")
        mux.run("buffer", "big", "--load", input="x" * 300_000)
    assert run(mux, MUXCTL, *words) == run(mux, sys.executable, "-m", "muxctl", *words)


@pytest.mark.parametrize("naming", [["-L", "socket"], ["-Lsocket"], ["-S", "{}"], ["-S{}"]])
def test_the_usual_ways_of_naming_a_socket_need_no_full_client(mux, naming):
    (folder := mux.directory / f"muxd-{os.geteuid()}").mkdir(0o700)
    mux.env |= {"TMUX_TMPDIR": str(mux.directory)}
    tmux = [MUXD_TMUX, *(each.format(folder / "socket") for each in naming)]
    assert run(mux, *tmux, "new", "-d", "-s", "here", "cat")[0] == 0
    wait_for(
        lambda: b"msgpack" not in run(mux, sys.executable, "-X", "importtime", *tmux, "ls")[2],
        "an answer within the launcher's patience",
    )
    assert run(mux, *tmux, "ls", "-F", "#S") == (0, b"here\n", b"")


def test_a_socket_variable_is_read_in_the_file_systems_encoding(mux):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = mux.run("list", env=ascii_only | {"MUXD_SOCKET": str(mux.directory / "é")})
    assert (done.stdout, done.stderr) == ("", "")


def test_a_command_that_is_handed_over_runs_once(mux):
    mux.new("main", "cat")
    server = mux.json("status")["pid"]
    os.kill(server, signal.SIGSTOP)
    argv = [sys.executable, "-X", "importtime", MUXCTL, "window", "main", "--", "cat"]
    late = mux.spawn(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert any(line.endswith(b" muxctl.cli\n") for line in iter(late.stderr.readline, b""))
    os.kill(server, signal.SIGCONT)
    assert (late.communicate()[0], late.returncode) == (b"%1\n", 0)
    assert len(mux.json("windows")) == 2


def test_a_command_whose_launcher_has_given_up_does_not_run(mux):
    mux.new("main", "cat")
    server = mux.json("status")["pid"]
    os.kill(server, signal.SIGSTOP)
    with Wire(mux.socket, greet=False) as wire:
        wire.send("hello", version=1, program="muxctl", words=[b"rename", b"main", b"other"])
    os.kill(server, signal.SIGCONT)
    wait_for(lambda: mux.json("status")["connections"] == 1, "the connection to end")
    assert [row["name"] for row in mux.json("list")] == ["main"]


def test_a_wait_that_the_launcher_began_outlasts_a_crash(mux):
    mux.new("main", "cat")
    waiting = mux.spawn([MUXCTL, "wait", "main", "--text", "later"])
    wait_for(lambda: mux.json("status")["connections"] == 2, "the wait")
    killing.crash(mux)
    mux.run("send", "main", "later")
    assert waiting.wait(20) == 0


def test_its_own_packing_is_msgpack():
    value = {"a": [b"", b"\xff" * 70_000, "é", 0, True, False, 2**32 - 1], b"b": {}}
    assert msgpack.unpackb(launcher._packed(value)) == value


def test_an_attach_that_the_launcher_began_follows_a_resize_before_the_client_has_loaded(mux):
    mux.new("main", "cat")
    (gate := mux.directory / "gate").mkdir()
    os.mkfifo(gate / "open")
    # The first thing that only the full client imports waits here.
    (gate / "__future__.py").write_text(
        f"open({str(gate / 'open')!r}).read()\n" + Path(__future__.__file__).read_text()
    )
    terminal = mux.terminal(MUXCTL, env={"PYTHONPATH": gate})
    wait_for(lambda: mux.client(terminal), "the attach")
    assert not terminal.is_raw
    terminal.resize(61, 17)
    (gate / "open").write_text("")
    wait_for(lambda: mux.client(terminal)["cols"] == 61, "the new size")
    terminal.type("typed")
    mux.expect("main", "typed")
    assert len(mux.json("clients")) == 1


def test_output_that_cannot_be_written_is_an_error(mux):
    mux.new("main", "cat")
    with open("/dev/full", "wb") as full:
        listing = mux.spawn([MUXCTL, "list"], stdout=full, stderr=subprocess.PIPE)
    assert (listing.communicate()[1], listing.wait()) == (b"muxctl: No space left on device\n", 1)


def test_a_launcher_is_told_at_once_to_hand_an_attach_over(mux):
    mux.new("main", "cat")
    with Wire(mux.socket, greet=False) as wire:
        wire.send("hello", version=1, program="muxctl", words=[b"attach"], in_foreground=True)
        assert wire.receive()["requests"] == 1
        assert msgpack.packb(wire.receive()) == launcher._PRINTED + b"\xc4\x00"

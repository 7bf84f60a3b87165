"""Who may use the socket, and what happens when it is contested, stale, hung or gone."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys

import pytest
from harness import MUXCTL, MUXD, processes, wait_for
from harness.wire import HELLO


def server_pids(mux):
    status = mux.json("status")
    return status["keeper_pid"], status["pid"]


def test_the_socket_is_private_whatever_the_umask(mux):
    mux.socket.parent.rmdir()
    assert mux.spawn([MUXCTL, "new", "-d"], umask=0).wait() == 0
    directory = mux.socket.parent
    found = {path.name: path.stat() for path in (directory, *directory.iterdir())}
    modes = {name: stat.filemode(each.st_mode) for name, each in found.items()}
    assert modes == {
        "run": "drwx------",
        "socket": "srw-------",
        "socket.bin": "drwx------",
        "socket.lock": "-rw-------",
        "socket.log": "-rw-------",
    }
    assert {each.st_uid for each in found.values()} == {os.geteuid()}


def test_the_option_comes_before_the_variable(mux):
    other = mux.directory / "other"
    mux.run("-S", other, "new", "a", "-d")
    assert json.loads(mux.run("-S", other, "status", "--json").stdout)["socket"] == str(other)
    assert mux.json("list") == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")
def test_another_user_is_refused_even_if_the_modes_let_them_in(mux):
    mux.new("a", "cat")
    for path in (mux.directory, mux.socket.parent, mux.socket):
        path.chmod(0o777 if path == mux.socket else 0o711)
    visitor = mux.python(f"""
        import contextlib, os, socket, sys
        os.setuid(int(sys.argv[1]))
        link = socket.socket(socket.AF_UNIX)
        link.connect({str(mux.socket)!r})
        with contextlib.suppress(BrokenPipeError):
            link.sendall({HELLO!r})
        print(link.recv(4096))
    """)
    owner, stranger = (subprocess.check_output([*visitor, uid]) for uid in ("0", "65534"))
    assert b"welcome" in owner
    assert b"refused" in stranger and b"welcome" not in stranger


@pytest.mark.parametrize("stale", [False, True], ids=["fresh", "stale"])
def test_ten_simultaneous_starts_elect_one_server(mux, stale):
    if stale:
        mux.new("old", "cat")
        processes.kill_all(server_pids(mux))
        assert mux.socket.is_socket()
        assert mux.json("list") == []
    names = [f"s{number}" for number in range(10)]
    starters = [mux.spawn([MUXCTL, "new", name, "-d", "--", "cat"]) for name in names]
    assert [starter.wait() for starter in starters] == [0] * 10
    assert sorted(row["name"] for row in mux.json("list")) == names
    assert mux.log.count("is listening") == 1 + stale
    family = set(processes.family(server_pids(mux)[0]))
    wait_for(lambda: set(processes.started_in(mux.directory)) == family, "the losers to exit")


def test_a_hung_server_gives_a_time_out_and_loses_nothing(mux):
    mux.new("a", "cat")
    pids, inode = server_pids(mux), mux.socket.stat().st_ino
    os.kill(pids[1], signal.SIGSTOP)
    pipes = {"stderr": subprocess.PIPE, "text": True}
    for caller in [mux.spawn([MUXCTL, *words], **pipes) for words in (["list"], ["new", "-d"])]:
        (line,) = caller.communicate()[1].splitlines()
        assert caller.returncode in (1, 124) and "answer" in line
    os.kill(pids[1], signal.SIGCONT)
    assert (server_pids(mux), mux.socket.stat().st_ino) == (pids, inode)
    assert "a" in [row["name"] for row in mux.json("list")]


@pytest.mark.parametrize("remove", [os.unlink, lambda path: shutil.rmtree(path.parent)])
def test_attach_finds_the_old_sessions_after_the_socket_is_deleted(mux, remove):
    mux.new("a", "sh", "-c", "echo still here; cat")
    pids = server_pids(mux)
    remove(mux.socket)
    mux.terminal(MUXCTL, "attach", "a").expect("still here")
    assert server_pids(mux) == pids


def test_a_deleted_socket_comes_back_unasked_every_time(mux):
    mux.new("a", "cat")
    for _ in range(2):
        mux.socket.unlink()
        wait_for(mux.socket.exists, "the socket")
        assert [row["name"] for row in mux.json("list")] == ["a"]


def test_a_second_muxd_is_refused(mux):
    mux.new("a", "cat")
    second = mux.spawn([MUXD], stderr=subprocess.PIPE, text=True)
    (line,) = second.communicate()[1].splitlines()
    assert second.returncode == 1 and "already running" in line
    assert len(mux.json("list")) == 1


def test_a_file_in_the_sockets_place_is_left_alone(mux):
    mux.socket.write_text("precious")
    done = mux.run("new", "-d", check=False)
    assert done.returncode == 1 and "not a socket" in done.stderr
    assert mux.socket.read_text() == "precious"
    assert os.listdir(mux.socket.parent) == ["socket"]


def test_a_module_in_the_working_directory_is_not_loaded(mux):
    (mux.home / "trio.py").write_text("raise SystemExit(9)")
    (mux.home / "msgpack.py").write_text("raise SystemExit(9)")
    mux.new("a", "cat")
    assert len(mux.json("list")) == 1


def test_muxctl_imports_nothing_heavy(mux):
    mux.new("a", "cat")

    def imports(*argv):
        run = mux.spawn([sys.executable, "-X", "importtime", *argv], stderr=subprocess.PIPE)
        lines = run.communicate()[1].decode().splitlines()
        assert run.returncode == 0
        return {line.rpartition("|")[2].strip() for line in lines}

    bare = imports("-c", "pass")
    assert imports(MUXCTL, "list") - bare <= {"_socket", "muxproto", "muxproto.launcher"}
    added = imports("-m", "muxctl", "list") - imports("-c", "import runpy, msgpack")
    assert "muxproto.wire.framing" in added
    heavy = {
        "trio",
        "pyghostty",
        "muxd",
        "argparse",
        "dataclasses",
        "typing",
        "subprocess",
        "json",
        "re",
    }
    assert not added & heavy
    assert len(added) <= 41, json.dumps(sorted(added))

"""Upgrades: under a numbered flood and steady typing, and to builds that differ from this one."""

import os
import shlex
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from harness import processes
from harness.mux import MUXCTL
from harness.waiting import TIMEOUT, wait_for, wait_until_equal
from muxctl import Client

# Paced at about a megabyte a second, so that a follower on a busy machine is not outrun.
_FLOOD = """
    import itertools, os, select, sys, tty
    tty.setraw(0)
    with open("keys", "wb", buffering=0) as keys:
        for first in itertools.count(0, 100):
            sys.stdout.buffer.write(b"".join(b"%024d\\r\\n" % n for n in range(first, first + 100)))
            sys.stdout.flush()
            if select.select([0], [], [], 0.002)[0]:
                keys.write(typed := os.read(0, 65536))
                if b"." in typed:
                    break
    open("lines", "w").write(str(first + 100))
"""


class Usage(NamedTuple):
    descriptors: int
    resident_bytes: int

    @classmethod
    def of(cls, pid):
        return cls(len(os.listdir(f"/proc/{pid}/fd")), processes.resident_bytes(pid))


class Flooded(NamedTuple):
    """`server` and `keeper` have a `Usage` for the moment after each upgrade."""

    lines: int
    keys: int
    server: list
    keeper: list


def upgrade_under_load(mux, count):
    """Asserts that every line and key arrives exactly once, and that no descriptor leaks."""
    wait = 'read go; exec "$@"'  # the follower starts before the first line
    mux.new("main", "sh", "-c", wait, "sh", *mux.python(_FLOOD))
    with (followed := mux.directory / "followed").open("wb") as file:
        tail = mux.spawn([MUXCTL, "tail", "main", "-f"], stdout=file)
    terminal = mux.attach("main")
    terminal.enter("go")
    wait_for(lambda: followed.stat().st_size > 1000, "the flood")

    server, keeper = [], []
    with Client(mux.socket) as client, steady_typing(terminal) as typed:
        (pane,) = client.call("panes")
        for _ in range(count):
            old = client.status()
            mux.run("upgrade")
            history = mux.capture("main", "--history").split()[:-1]
            assert_consecutive(history, int(history[0]))
            wait_until_equal(lambda: client.status()["connections"], 3)
            new = client.status()
            assert new["pid"] != old["pid"] and new["keeper_pid"] == old["keeper_pid"]
            assert client.call("panes")[0]["pid"] == pane["pid"]
            wait_for(partial(_has_settled, mux, new["pid"], terminal), "all that a server opens")
            server.append(_least_usage(new["pid"]))
            keeper.append(_least_usage(new["keeper_pid"]))
        for pid, first in ((new["pid"], server[0]), (new["keeper_pid"], keeper[0])):
            wait_for(partial(_has_at_most, pid, first.descriptors), f"no more than in {first}")
    terminal.type(".")
    assert tail.wait(TIMEOUT) == 0

    assert (mux.home / "keys").read_bytes() == b"".join(typed) + b"."
    go, *lines = followed.read_bytes().split()
    assert (go, len(lines)) == (b"go", int((mux.home / "lines").read_text()))
    assert_consecutive(lines, 0)
    return Flooded(len(lines), sum(map(len, typed)), server, keeper)


def _has_settled(mux, pid, terminal):
    """A new server opens the client's terminal and the folder of saves a moment after it serves."""
    try:
        paths = [os.readlink(each) for each in Path(f"/proc/{pid}/fd").iterdir()]
    except FileNotFoundError:
        return False
    return terminal.name in paths and any(path.startswith(str(mux.state)) for path in paths)


def _has_at_most(pid, descriptors):
    return Usage.of(pid).descriptors <= descriptors


def _least_usage(pid):
    """A checkpoint's descriptor is open for a moment only."""
    return min(Usage.of(pid) for _ in range(20))


def assert_consecutive(lines, first):
    wrong = next((i for i, line in enumerate(lines) if int(line) != first + i), None)
    assert wrong is None, f"line {wrong} is out of turn: {lines[max(wrong - 2, 0) : wrong + 3]}"


@contextmanager
def steady_typing(terminal):
    """Types a numbered word every few milliseconds. Gives the list of them."""
    typed, stop = [], threading.Event()

    def type_words():
        while not stop.wait(0.005):
            typed.append(f"{len(typed)}é ".encode())
            terminal.type(typed[-1])

    typist = threading.Thread(target=type_words)
    typist.start()
    try:
        yield typed
    finally:
        stop.set()
        typist.join()


def other_build(mux, version, appended=None):
    """A copy of the packages, with code appended to some files. Returns its `--python`."""
    root = mux.directory / f"build-{version}"
    for package in ("muxd", "muxctl", "muxproto"):
        shutil.copytree(Path(find_spec(package).origin).parent, root / package)
    changes = {"muxproto/__init__.py": f"__version__ = {version!r}"} | (appended or {})
    for name, code in changes.items():
        with (root / name).open("a") as file:
            file.write(f"\n{code}\n")
    python = root / "python"
    words = shlex.join(["env", f"PYTHONPATH={root}", sys.executable])
    python.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
    python.chmod(0o755)
    return python

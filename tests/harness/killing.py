"""Kills a private server at chosen moments, and checks what its programs are left with."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple

from harness import processes
from harness.mux import MUXCTL, PROMPT
from harness.puppet import Puppet
from harness.waiting import TIMEOUT, wait_for, wait_until_equal
from muxctl import Client

POISON = "poison-for-the-engine"
# Runs at the start of each server. Files in the test's directory tell it how to misbehave.
_SITE = """
import sys

if sys.orig_argv[-1] == "muxd.keeper.replacement":
    import os, time

    while os.path.exists(DIRECTORY + "/hold keeper"):
        time.sleep(0.005)
    if os.path.exists(DIRECTORY + "/fail keeper"):
        os.write(2, b"this Python is broken\\n")
        os._exit(9)

if sys.orig_argv[-1] == "muxd.server":
    import os, resource, signal, time
    from muxd.base.channel import Channel
    from muxd.screen.engine import Terminal

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while os.path.exists(DIRECTORY + "/hold"):
        time.sleep(0.005)
    if os.path.exists(DIRECTORY + "/fail"):
        os._exit(9)
    feed, send, trap = Terminal.feed, Channel.send, DIRECTORY + "/trap"

    def fragile_feed(self, data):
        if POISON in bytes(data):
            os.abort()
        feed(self, data)

    def trapped_send(self, op, *args, **fields):
        if os.path.exists(DIRECTORY + "/forget") and fields.get("key", "").startswith("screen/"):
            return
        when, _, note = open(trap).read().partition(" ") if os.path.exists(trap) else ("", "", "")
        caught = when in ("before", "after") and f"{op} {fields.get('key')}".startswith(note)
        if not caught or when == "after":
            send(self, op, *args, **fields)
        if caught:
            self.flush()
            os.unlink(trap)
            os.kill(os.getpid(), signal.SIGSTOP)

    def trapped_receive(self, receive=Channel.receive):
        for note in receive(self):
            if os.path.exists(trap) and open(trap).read() == f"on {note['op']}":
                os.unlink(trap)
                os.kill(os.getpid(), signal.SIGSTOP)
            yield note

    Terminal.feed, Channel.send, Channel.receive = fragile_feed, trapped_send, trapped_receive
"""


def rig(mux):
    """Call before the server starts. It then aborts on `POISON`, and obeys the functions below."""
    site = mux.directory / "site"
    site.mkdir()
    constants = f"DIRECTORY, POISON = {str(mux.directory)!r}, {POISON.encode()!r}\n"
    (site / "sitecustomize.py").write_text(constants + _SITE)
    mux.env["PYTHONPATH"] = str(site)


def status(mux):
    with Client(str(mux.socket)) as client:
        return client.status()


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not processes.alive(pid), "the process to die")


def crash(mux):
    """Kill the server. Returns once the next one answers."""
    kill(status(mux)["pid"])
    return status(mux)


def kill_keeper(mux):
    """Returns the status once another keeper has taken over."""
    kill(dead := status(mux)["keeper_pid"])
    wait_for(lambda: status(mux)["keeper_pid"] not in (dead, None), "a new keeper")
    return status(mux)


@contextmanager
def held(mux, switch="hold"):
    """Kill the server. Within the block the next one waits, or with "fail", each ends at once."""
    pid = status(mux)["pid"]
    (mux.directory / switch).touch()
    kill(pid)
    yield
    (mux.directory / switch).unlink()


@contextmanager
def without_keeper(mux, switch="hold"):
    """As `held`, for the keeper."""
    pid = status(mux)["keeper_pid"]
    (mux.directory / f"{switch} keeper").touch()
    kill(pid)
    wait_for(lambda: status(mux)["keeper_pid"] is None, "the server to notice")
    yield
    (mux.directory / f"{switch} keeper").unlink()


def trap(mux, when, note):
    """Stop the server "before" or "after" it next sends such a note, or "on" getting one."""
    (mux.directory / "trap.new").write_text(f"{when} {note}")
    (mux.directory / "trap.new").rename(mux.directory / "trap")


@contextmanager
def without_checkpoints(mux):
    """Within the block, no checkpoint reaches the keeper."""
    (mux.directory / "forget").touch()
    yield
    (mux.directory / "forget").unlink()


def back_offs(mux):
    return list(map(float, re.findall(r"restarting in ([\d.]+) s", mux.log)))


class Kill(NamedTuple):
    """`back_off` is the part of the wait that the keeper added because kills came close."""

    moment: str
    seconds_until_answer: float
    back_off: float


_NOTES = {
    "checkpoint": ["put screen/"],
    "upgrade": ["stage", "put handover", "hand_over"],
    "spawn": ["spawn", "put ring/", "put pane/", "put session/"],
    "output": [],
}
_COUNTER = """
import itertools, time
for number in itertools.count():
    print(f"line {number} " + "." * 60, flush=True)
    if number % 20 == 0:
        time.sleep(0.01)
"""


def kill_at_random(mux, count, seed=1):
    """Yields a `Kill` for each, once every program has proved to be alive and usable."""
    chance = random.Random(seed)
    rig(mux)
    mux.configure('ring = "256 KiB"')  # so that checkpoints are frequent
    text = [f"row {number} " + "é漢x"[number % 3] * (number % 30) for number in range(200)]
    (mux.home / "text").write_text("\n".join(text) + "\n")
    mux.new("shell")
    mux.new("counter", *mux.python(_COUNTER))
    puppet = Puppet(mux).start("puppet")
    vim = ["vim", "-u", "NONE", "-i", "NONE", "-N", "-n", "-c", "set number", "text"]
    watched, reference = mux.attach("vim", "--", *vim), mux.terminal(*vim)
    for terminal in (watched, reference):
        terminal.expect("row 20")
    mux.expect("shell", PROMPT)
    pids = {pane["id"]: pane["pid"] for pane in mux.json("panes")}
    typed = b""
    for turn in range(count):
        kind = list(_NOTES)[turn % len(_NOTES)]
        keys = f"{chance.randrange(1, 200)}Gzzccbefore {turn}\x1b:echo 'at {turn}'\r"
        for terminal in (watched, reference):
            terminal.type(keys)
            terminal.expect(f"at {turn}")
        earlier = len(back_offs(mux))
        moment, command, killed_at = _kill_during(mux, kind, chance)
        for terminal in (watched, reference):
            terminal.type(f"oafter {turn}\x1b:echo 'past {turn}'\r")
        keeper = status(mux)["keeper_pid"]
        seconds = time.monotonic() - killed_at
        if command:
            command.wait(TIMEOUT)
            assert b"Traceback" not in command.stderr.read()

        reference.expect(f"past {turn}")
        wait_until_equal(lambda: (watched.text, watched.cursor), lambda: _seen(reference))
        assert mux.capture("vim").rstrip("\n") == reference.text
        assert mux.run("run", "shell", "-c", f"echo $(({turn} + 1))").stdout == f"{turn + 1}\n"
        mux.run("send", "puppet", f"<{turn}>")
        puppet.expect(typed := typed + f"<{turn}>".encode())
        shown = mux.capture("counter")
        wait_for(lambda shown=shown: mux.capture("counter") != shown, "the counter to go on")
        _check_programs(mux, keeper, pids)
        yield Kill(moment, seconds, sum(back_offs(mux)[earlier:]))


def _seen(terminal):
    return terminal.text, terminal.cursor


def _kill_during(mux, kind, chance):
    pid, command, moment = status(mux)["pid"], None, kind
    if _NOTES[kind]:
        when, note = chance.choice(["before", "after"]), chance.choice(_NOTES[kind])
        moment = f"{kind}: {when} {note}"
        trap(mux, when, note)
    if words := {"upgrade": ["upgrade"], "spawn": ["window", "shell", "-d"]}.get(kind):
        command = mux.spawn([MUXCTL, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if _NOTES[kind]:
        wait_for(lambda: processes.state(pid) == "T", f"the server to reach {moment}")
    time.sleep(chance.uniform(0, 0.15))
    killed_at = time.monotonic()
    kill(pid)
    return moment, command, killed_at


def _check_programs(mux, keeper, pids):
    """A program whose start was cut short may not exist. If it does, it must be in a pane."""
    panes = {pane["id"]: pane["pid"] for pane in mux.json("panes")}
    assert pids.items() <= panes.items()
    assert all(map(processes.alive, panes.values()))
    wait_until_equal(
        lambda: set(processes.children(keeper)), lambda: {status(mux)["pid"], *panes.values()}
    )
    for extra in panes.keys() - pids.keys():
        mux.expect(extra, PROMPT)
        assert mux.run("run", extra, "-c", "echo usable").stdout == "usable\n"
        mux.run("kill", extra)

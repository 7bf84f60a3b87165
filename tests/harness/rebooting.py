"""Takes a private server down as a reboot would, and describes what should come back."""

import os
import random
import signal
import time
from contextlib import suppress
from typing import NamedTuple

from harness import processes
from harness.waiting import wait_for
from muxctl import Client

_PLACE = (
    "#{session_name}:#{window_index}.#{pane_index} #{window_width}x#{window_height} "
    "#{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_current_path} "
    "current=#{window_active} focus=#{pane_active} zoom=#{window_zoomed_flag}"
)


def connect(mux):
    return Client(str(mux.socket))


def cut_power(mux):
    """All are stopped before any is killed, so that none sees another die."""
    pids = processes.started_in(mux.directory)
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP)
    while pids:
        processes.kill_all(pids)
        pids = processes.started_in(mux.directory)


def reboot(mux):
    """Once the save is up to date, which listing it sees to."""
    with connect(mux) as client:
        client.saved()
    cut_power(mux)


def terminate(mux):
    """SIGTERM to muxd, as from an init system."""
    with connect(mux) as client:
        os.kill(keeper := client.status()["keeper_pid"], signal.SIGTERM)
    wait_for(lambda: not processes.alive(keeper), "muxd to stop")


def saves(mux):
    """Oldest first."""
    return sorted(mux.state.glob("muxd/*/*/*.toml"))


def newest_save(mux):
    for path in reversed(saves(mux)):
        with suppress(FileNotFoundError):
            return path.read_text()
    return ""


def until_saved(mux, text):
    wait_for(lambda: text in newest_save(mux), lambda: f"{text!r} in:\n{newest_save(mux)}")


def places(client, session=None, extra=""):
    """A line for each pane, with all that a user would see of where it is."""
    rows = client.call("panes", target=session, format=_PLACE + extra)
    return sorted(row["formatted"] for row in rows)


class Loss(NamedTuple):
    """The seconds of changes that one power cut lost, and whether it fell during a write."""

    seconds: float
    was_writing: bool


def cut_at_random(mux, count, seed=1):
    """Yields a `Loss` for each. What comes back must be a state that the sessions really had."""
    chance = random.Random(seed)
    mux.new("a", size="200x100")
    mux.new("b", size="200x100")
    with connect(mux) as client:
        client.saved()
        step = 0
        for _ in range(count):
            states = [(time.monotonic(), _state(client))]
            ends_at = time.monotonic() + chance.uniform(0.1, 3)
            while time.monotonic() < ends_at:
                _change(client, chance, step := step + 1)
                states.append((time.monotonic(), _state(client)))
            cut_at = time.monotonic()
            cut_power(mux)
            was_writing = any(mux.state.glob("muxd/*/*/save.part"))
            restored = mux.run("restore")
            assert (restored.stdout, restored.stderr) == ("a\nb\n", "")
            state = _state(client)
            matches = [at for at, (_, each) in enumerate(states) if each == state]
            assert matches, f"{state} is none of the {len(states)} states before the cut"
            first_lost = states[matches[-1] + 1 :][:1]
            yield Loss(cut_at - first_lost[0][0] if first_lost else 0, was_writing)


def _state(client):
    return places(client, extra=" #{@step}")


def _change(client, chance, step):
    """One command, so that the server cannot save anything between two states."""
    session = chance.choice("ab")
    panes = client.call("panes", target=session)
    pane = chance.choice(panes)
    choices = [
        ("set", {"name": "@step", "value": str(step)}),
        *((name, {}) for name in ("layout", "zoom", "focus")),
    ]
    if sum(each["window"] == pane["window"] for each in panes) > 1:
        choices.append(("resize-pane", {"size": [chance.randrange(9, 99) for _ in "xy"]}))
    if len(panes) > 5 and chance.random() < 0.002:  # seldom, since it is saved at once
        choices = [("kill", {})]
    elif len(panes) <= 5 and min(pane["cols"], pane["rows"]) > 4:
        choices += [("window", {}), *(("split", {"right": side}) for side in (True, False))]
    command, args = chance.choice(choices)
    client.call(command, target=pane["id"], **args)

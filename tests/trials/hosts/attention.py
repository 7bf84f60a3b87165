"""Attaches with 20 hosts in the config, of which 3 are down, and asks questions on the others.

Each live host has a server of its own. Of those that are down, one refuses connections, one hangs,
and one refuses the key. It reports how late each question is, and what the idle links cost.
"""

import argparse
import json
import random
import statistics
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import Mux, processes, wait_for
from harness.far import far_host
from harness.mux import MUXCTL
from harness.network import Network
from harness.recording import RecordingTerminal

from muxctl import Client

LIVE, MOST_SECONDS_LATE, MOST_OF_A_CORE = 17, 1.0, 0.01


def cpu_seconds(pids):
    """For each that still runs, with its children that have ended, as a failed ssh has."""
    found = {}
    for pid in pids:
        with suppress(OSError):
            tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
            children = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[13:15]
            own = sum(int(each.read_text().split()[0]) for each in tasks)
            found[pid] = own / 1e9 + sum(map(int, children)) / 100
    return found


def shares_of_a_core(seconds, *roots):
    """For each list of processes, with their descendants."""

    def look(pids):
        return cpu_seconds({each for pid in pids for each in processes.family(pid)})

    before = list(map(look, roots))
    time.sleep(seconds)
    return [
        sum(used - earlier.get(pid, 0) for pid, used in look(pids).items()) / seconds
        for pids, earlier in zip(roots, before, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--round-trip", type=float, default=0.2)
    parser.add_argument("--idle", type=float, default=120, help="seconds")
    given = parser.parse_args()
    with ExitStack() as stack:
        near, login = stack.enter_context(Mux()), stack.enter_context(Mux())
        far = stack.enter_context(far_host(login))
        far.network.delay = given.round_trip / 2
        far.reach_from(near)
        hanging = stack.enter_context(Network(far.port))
        stack.enter_context(hanging.stalled())
        with Network(far.port) as closed:
            far.configure("Host far-down-refuses", f"Port {closed.port}")
        locked = stack.enter_context(Network(far.port))
        far.configure("Host far-down-hangs", f"Port {hanging.port}")
        far.configure("Host far-down-key", f"Port {locked.port}", "PubkeyAuthentication no")
        servers = {f"far-{at}": stack.enter_context(Mux()) for at in range(LIVE)}
        hosts = [json.dumps(f"far-down-{how}") for how in ("refuses", "hangs", "key")]
        for name, server in servers.items():
            server.new("agent", "cat")
            hosts.append(f'{{ host = "{name}", socket = "{server.socket}" }}')
        near.configure(f"hosts = [{', '.join(hosts)}]")
        near.new("main", "cat")
        terminal = stack.enter_context(RecordingTerminal([MUXCTL, "attach"], env=near.env))
        for server in servers.values():
            wait_for(lambda s=server: s.json("status")["connections"] > 1, "its link", timeout=60)
        time.sleep(2)

        late = []
        for number, name in enumerate(random.Random(1).choices(list(servers), k=30)):
            with Client(servers[name].socket) as client:
                pane, asked_at = client.pane("agent"), time.monotonic()
                pane.set_state("blocked", f"question {number}?")
            words = f"[{name}] [agent:0.0 cat] blocked;question {number}?".encode()
            terminal.expect_raw(words)
            end = terminal.raw.index(words) + len(words)
            late.append(next(at for at, length in terminal.arrivals if length >= end) - asked_at)
            time.sleep(0.4)
        print(f"a question, at the terminal: median {statistics.median(late):.3f} s,", end=" ")
        print(f"most {max(late):.3f} s")

        time.sleep(3)
        theirs = [
            p for mux in (login, *servers.values()) for p in processes.started_in(mux.directory)
        ]
        here, there = shares_of_a_core(given.idle, [terminal.pid], theirs)
        print(f"idle, of a core: {here:.2%} for muxctl and its ssh, {there:.2%} on all the hosts")
        print(f"logins: {locked.connections} with a refused key, {hanging.connections} that hung")
    is_met = max(late) < MOST_SECONDS_LATE + given.round_trip and here < MOST_OF_A_CORE
    return int(not is_met or locked.connections != 1)


if __name__ == "__main__":
    sys.exit(main())

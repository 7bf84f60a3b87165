"""Measures how muxd and tmux bear many panes, and many clients on one pane."""

import argparse
import json
import os
import resource
import shutil
import signal
import statistics
import sys
import time
from pathlib import Path

import processes
from peers import Muxd, Tmux
from rows import ECHO, KEY
from run import number, print_cells
from terminal import COLS, ROWS, NoFigureError, wait_for_all

SLEEP = ["sleep", "3600"]
USUAL_DESCRIPTOR_LIMIT = 1024
REST_SECONDS, IDLE_SECONDS = 2, 3
KEYS = 100

PANE_COLUMNS = [
    "create, ms each",
    "memory, MB",
    "idle CPU, ms/s",
    "idle wake-ups/s",
    "key to echo, ms",
    "list, ms",
]
CLIENT_COLUMNS = [
    "attach, ms each",
    "server memory, MB",
    "key to echo, ms",
    "key to the last client's echo, ms",
]


class ScaledMuxd(Muxd):
    def add(self, session):
        self.run([self.program, "new", session, "-d", "--size", f"{COLS}x{ROWS}", "--", *SLEEP])

    def check_limits(self, programs):
        original = _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        server = json.loads(self.run([self.program, "status", "--json"]))["pid"]
        for pid, expected in {server: (hard, hard), **dict.fromkeys(programs, original)}.items():
            if (limit := resource.prlimit(pid, resource.RLIMIT_NOFILE)) != expected:
                whose = "the server" if pid == server else "a program"
                raise NoFigureError("wrong limit", f"{whose} has {limit}, not {expected}")


class ScaledTmux(Tmux):
    def add(self, session):
        self.run([*self.tmux, "new", "-d", "-s", session, f"-x{COLS}", f"-y{ROWS}", *SLEEP])

    def check_limits(self, programs):
        """tmux makes no promise about them."""


PEERS = [ScaledMuxd, ScaledTmux]


def main():
    options = parse_arguments()
    if not shutil.which(Tmux.program):
        sys.exit("bench: tmux is not installed")
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Below the hard limit, or a raised limit would look the same as the original.
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    soft = min(USUAL_DESCRIPTOR_LIMIT, hard - 1)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    print("; ".join(peer.version() for peer in PEERS))
    print(f"{os.cpu_count()} CPUs, load {os.getloadavg()[0]:.1f}; {COLS}x{ROWS}; a session a pane")
    passed = print_table("panes", options.panes, PANE_COLUMNS, many_panes)
    if passed:
        print(f"\nDescriptor limit: {hard} in muxd's server, the original {soft} in every program.")
    passed &= print_table("clients", options.clients, CLIENT_COLUMNS, many_clients)
    return int(not passed)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, least, default in ("panes", 2, [5, 50, 500]), ("clients", 1, [1, 10, 100]):
        words = f"{least} or more (default: {' '.join(map(str, default))})"
        parser.add_argument(
            f"--{name}", type=int, nargs="+", default=default, metavar="N", help=words
        )
    options = parser.parse_args()
    if min(options.panes) < 2 or min(options.clients) < 1:
        parser.error("give 2 or more panes, and 1 or more clients")
    return options


def print_table(counted, counts, columns, measure):
    """Returns whether muxd gave every figure."""
    print()
    print_cells([counted, "multiplexer", *columns])
    print_cells(["---"] * (len(columns) + 2))
    passed = True
    for count in counts:
        for peer in PEERS:
            try:
                with peer() as instance:
                    cells = [number(figure) for figure in measure(instance, count)]
            except NoFigureError as failure:
                print(f"bench: {peer.name}: {failure}", file=sys.stderr)
                cells = [failure.args[0]] * len(columns)
                passed &= peer.name != Muxd.name
            print_cells([str(count), peer.name, *cells])
    return passed


def many_panes(peer, count):
    terminal = start_echo(peer)
    create = statistics.mean(milliseconds(peer.add, f"spare{n}") for n in range(count - 1))
    terminal.settle(REST_SECONDS)
    servers, programs = servers_and_programs([terminal])
    if len(programs) != count or peer.list().count(b"spare") != count - 1:
        raise NoFigureError("lost panes", f"{len(programs)} of {count} programs run")
    idle = idle_activity(servers)
    memory = processes.memory(servers) / 1e6
    echo, _ = echo_times([terminal])
    listing = statistics.median(milliseconds(peer.list) for _ in range(5))
    peer.check_limits(programs)
    return create, memory, *idle, echo, listing


def many_clients(peer, count):
    start_echo(peer).hang_up()  # so that no attach includes the server's start
    terminals, attaches = [], []
    for _ in range(count):
        terminal = peer.attach("main")
        attaches.append((terminal.wait_for(b"READY") - terminal.started) * 1000)
        terminals.append(terminal)
        drain(terminals)
    time.sleep(REST_SECONDS)
    drain(terminals)
    memory = processes.memory(servers_and_programs(terminals)[0]) / 1e6
    return statistics.mean(attaches), memory, *echo_times(terminals)


def start_echo(peer):
    terminal = peer.create("main", ECHO)
    terminal.wait_for(b"READY")
    terminal.settle()
    return terminal


def servers_and_programs(terminals):
    running = processes.descendants()
    programs = {pid for pid, name in running.items() if name in ("sleep", "cat")}
    return running.keys() - programs - {terminal.pid for terminal in terminals}, programs


def idle_activity(pids):
    """Milliseconds on a CPU, and the number of turns on one, in each second of a rest."""
    before = activity_by_thread(pids)
    time.sleep(IDLE_SECONDS)
    nanoseconds = turns = 0
    # A helper thread may end meanwhile and take its counts with it, so totals cannot be compared.
    for thread, now in activity_by_thread(pids).items():
        then = before.get(thread, (0, 0, 0))
        nanoseconds += now[0] - then[0]
        turns += now[2] - then[2]
    return nanoseconds / 1e6 / IDLE_SECONDS, turns / IDLE_SECONDS


def activity_by_thread(pids):
    threads = {
        path: [int(field) for field in path.read_text().split()]
        for pid in pids
        for path in Path(f"/proc/{pid}/task").glob("*/schedstat")
    }
    if not threads:
        raise NoFigureError("no schedstat in /proc")
    return threads


def echo_times(terminals):
    """Median milliseconds to the echo on the terminal that typed, and on the last to show it."""
    typist, own, last = terminals[-1], [], []
    for _ in range(KEYS):
        drain(terminals)
        typed = typist.type(KEY)
        wait_for_all(terminals, KEY)
        arrivals = [echo_after(terminal, typed) for terminal in terminals]
        own.append(arrivals[-1])
        last.append(max(arrivals))
        time.sleep(0.003)
    return statistics.median(own) * 1000, statistics.median(last) * 1000


def echo_after(terminal, typed):
    return min(at for at, data in terminal.received if at > typed and KEY in data) - typed


def drain(terminals):
    for terminal in terminals:
        terminal.settle(0)


def milliseconds(function, *arguments):
    started = time.monotonic()
    function(*arguments)
    return (time.monotonic() - started) * 1000


if __name__ == "__main__":
    sys.exit(main())

"""Measures the longest stall of the server's loop in heavy work, and what checkpoints cost."""

import argparse
import json
import os
import signal
import statistics
import sys
import termios
import time
from functools import partial

import workloads
from peers import Muxd
from processes import adopt_orphans
from rows import HISTORY_CHECKED, PROGRAM
from run import number, print_cells
from terminal import COLS, PATIENCE, ROWS, NoFigureError
from workloads import END, TAG

KINDS = {"plain": workloads.plain, "true colour": workloads.colour}
LINES = 10_000
NARROW = 80
REST_SECONDS = 1  # for the checkpoint and the compression that follow when a pane falls quiet

# The server keeps one record for its whole life, so setting the scene would hide smaller stalls.
FORGET_ON_SIGNAL = """
import signal
from muxd.base.stalls import Stalls

def begin(self, begin=Stalls.begin):
    signal.signal(signal.SIGUSR1, lambda *_: setattr(self, "longest", 0.0))
    begin(self)

Stalls.begin = begin
"""
FLOOD_SECONDS = 10
# A checkpoint is of use only in a flood that the ring can keep up with, so one is paced to 2 MB/s.
FLOODS = ('while cat "$0"; do :; done', 'while head -c 200000 "$0"; do sleep 0.1; done')


class Patched(Muxd):
    """A muxd whose server process runs `patch` first."""

    def __init__(self, patch):
        super().__init__()
        self._applied = self.directory / "applied"
        code = f"{patch}\nopen({str(self._applied)!r}, 'w').close()"
        hook = f"import sys\nif 'muxd.server' in sys.orig_argv:\n    exec({code!r})\n"
        self.file("sitecustomize.py", hook.encode())
        self.environment["PYTHONPATH"] = str(self.directory)

    def control(self, *words):
        return self.run([self.program, *words])

    def status(self):
        # Python carries on after a sitecustomize that fails.
        if not self._applied.exists():
            raise NoFigureError("not patched")
        return json.loads(self.control("status", "--json"))

    def forget_stalls(self):
        os.kill(self.status()["pid"], signal.SIGUSR1)


def main():
    options = parse_arguments()
    adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(
        f"{Muxd.version()}; {os.cpu_count()} CPUs, load {os.getloadavg()[0]:.1f}; "
        f"{COLS}x{ROWS}, {LINES:,} lines; median of {options.runs}"
    )
    passed = True
    if chosen := [TABLE[name] for name in options.rows if name in TABLE]:
        print_head("longest stall, ms", *(cell for kind in KINDS for cell in (kind, "in")))
        for title, work in chosen:
            passed &= print_row(title, stall_cells(work, options.runs))
    if "checkpoints" in options.rows:
        print_head("time in checkpoints", "at full speed", "at 2 MB/s")
        for title, kind in KINDS.items():
            passed &= print_row(title, checkpoint_cells(kind))
    return int(not passed)


def parse_arguments():
    names = [*TABLE, "checkpoints"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="default: 3")
    options = parser.parse_args()
    options.rows = options.rows or names
    for name in options.rows:
        if name not in names:
            parser.error(f"unknown row {name!r}: choose from {', '.join(names)}")
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    return options


def print_head(*titles):
    print()
    print_cells(titles)
    print_cells(["---"] * len(titles))


def print_row(title, cells):
    """Runs the generator `cells`. Returns whether it gave every figure."""
    try:
        print_cells([title, *cells])
    except NoFigureError as failure:
        print(f"bench: {title}: {failure}", file=sys.stderr)
        print_cells([title, failure.args[0]])
        return False
    return True


def stall_cells(work, runs):
    for kind in KINDS.values():
        held, task = statistics.median_high(longest_stall(work, kind) for _ in range(runs))
        yield from (number(held), f"`{task.removeprefix('muxd.')}`")


def longest_stall(work, kind):
    with Patched(FORGET_ON_SIGNAL) as peer:
        work(peer, kind).settle(REST_SECONDS)
        status = peer.status()
    return status["longest_stall_ms"], status["longest_stall_in"]


def checkpoint_cells(kind):
    """Timed from inside: floods with and without differ by more than this from noise alone."""
    for flood in FLOODS:
        with Patched("") as peer:
            output = peer.file("output", workloads.build(kind).output.replace(b"\x1b[6n", b""))
            peer.control("new", "-d", "--size", f"{COLS}x{ROWS}", "--", "sh", "-c", flood, output)
            time.sleep(FLOOD_SECONDS)
            yield f"{peer.status()['checkpoint_seconds'] / FLOOD_SECONDS:.1%}"


# Each kind of work sets its scene, forgets the stalls so far, acts, and returns its terminal.


def flood(peer, kind, tiled=False):
    files = [peer.file("output", workloads.build(kind).output), str(peer.directory / "report")]
    terminal = peer.create("main", [sys.executable, PROGRAM, *files])
    terminal.wait_for(b"READY")
    if tiled:
        peer.tile("main")
    terminal.settle(0.3)
    if tiled and b"composed" not in peer.control("clients", "--json"):
        raise NoFigureError("not composed")
    peer.forget_stalls()
    terminal.type(b"g")
    terminal.wait_for(END)
    return terminal


def attach(peer, kind):
    fill(peer, kind).hang_up()
    terminal = peer.attach("main")
    terminal.wait_for(END)
    return terminal


def capture(peer, kind, form):
    terminal = fill(peer, kind)
    lines = len(TAG.findall(peer.control("capture", "main", "--history", "--format", form)))
    if lines < HISTORY_CHECKED:
        raise NoFigureError("lost history", f"{lines} lines")
    return terminal


def search(peer, kind):
    terminal = fill(peer, kind)
    terminal.type(b"\x02[?absent\r")
    terminal.wait_for(b"found:")
    return terminal


def reflow(peer, kind, panes=1):
    terminal = fill(peer, kind, panes)
    for cols in NARROW, COLS:
        termios.tcsetwinsize(terminal.master, (ROWS, cols))
        terminal.wait_for(END)
        terminal.settle(0.3)
        if json.loads(peer.control("list", "--json"))[0]["cols"] != cols:
            raise NoFigureError("not resized")
    return terminal


def fill(peer, kind, panes=1):
    """A terminal on a window of full panes that have come to rest, with no stall on record."""
    output = peer.file("output", workloads.build(kind, LINES).output)
    program = ["sh", "-c", 'stty raw -echo; cat "$0"; exec sleep 600', output]
    terminal = peer.create("main", program)
    terminal.wait_for(END)
    for _ in range(panes - 1):
        pane = peer.control("split", "main", "-d", "--", *program).decode().strip()
        peer.control("layout", "main", "tiled")
        peer.control("wait", pane, "--text", END.decode(), "--timeout", str(PATIENCE - 1))
    terminal.settle(REST_SECONDS)
    if peer.status()["panes"] != panes:
        raise NoFigureError("lost panes")
    peer.forget_stalls()
    return terminal


TABLE = {
    "fill": ("a flood of 16 MB, its checkpoints and compression", flood),
    "attach": ("an attach", attach),
    "text": ("`capture --history`", partial(capture, form="text")),
    "html": ("`capture --history --format html`", partial(capture, form="html")),
    "search": ("copy mode, and a search that fails", search),
    "reflow": (f"a reflow to {NARROW} columns and back", reflow),
    "reflow4": ("the same, four panes in one window", partial(reflow, panes=4)),
    "composed": ("a flood in one of four panes", partial(flood, tiled=True)),
}


if __name__ == "__main__":
    sys.exit(main())

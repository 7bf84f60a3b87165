"""Measures muxd beside other multiplexers and a bare PTY. docs/performance.md has the method."""

import argparse
import os
import platform
import shutil
import signal
import statistics
import sys
import tempfile
from pathlib import Path

from installing import install
from peers import PEERS, Bare, Muxd, Released, released
from processes import adopt_orphans
from rows import TABLE, Figure
from terminal import COLS, ROWS, NoFigureError


def main():
    options = parse_arguments()
    peers = [peer for peer in PEERS if peer.name.split()[0] in options.peers]
    with tempfile.TemporaryDirectory() as folder:
        installed = options.installed or install(Path(folder) / "now")
        Muxd.program, Bare.program = str(installed / "muxctl"), str(installed / "python")
        if Released in peers and released.is_in_checkout():
            Released.build(Path(folder))
        elif Released in peers:
            print(f"bench: this checkout lacks the release, {released.COMMIT}", file=sys.stderr)
            peers.remove(Released)
        return compare(peers, options)


def compare(peers, options):
    for peer in peers:
        if not peer.for_scale and not shutil.which(peer.program):
            sys.exit(f"bench: {peer.program} is not installed: install it, or choose with --peers")
    peers = [peer for peer in peers if shutil.which(peer.program)]
    adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    print("; ".join(peer.version() for peer in peers))
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs, "
        f"load {os.getloadavg()[0]:.1f}; {COLS}x{ROWS}; median of {options.runs}\n"
    )
    print_cells(["work", "unit", *(peer.name for peer in peers), "ratio"])
    print_cells(["---"] * (len(peers) + 3))
    failed = False
    for name in options.rows or TABLE:
        row = TABLE[name]
        results = measure(row, peers, options.runs)
        print_cells([row.title, row.unit, *map(cell, results.values()), ratio(row, results)])
        failed |= isinstance(results.get(Muxd.name), NoFigureError)
    return int(failed)


def parse_arguments():
    names = [peer.name.split()[0] for peer in PEERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(TABLE)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--peers", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument(
        "--installed", type=Path, metavar="BIN", help="the muxd to measure (default: install one)"
    )
    options = parser.parse_args()
    for name in options.rows:
        if name not in TABLE:
            parser.error(f"unknown row {name!r}: choose from {', '.join(TABLE)}")
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    return options


def measure(row, peers, runs):
    """By peer, the median figure, or the failure: one wrong run spoils the cell."""
    figures, failures = {peer.name: [] for peer in peers}, {}
    for run in range(runs):
        # Each round starts with another peer, so that drift favours none.
        first = run % len(peers)
        for peer in peers[first:] + peers[:first]:
            function = row.measure if peer.multiplexes else row.bare
            if function is None or peer.name in failures or (run and peer.for_scale):
                continue
            try:
                with peer() as instance:
                    figures[peer.name].append(function(instance))
            except NoFigureError as failure:
                failures[peer.name] = failure
                if failure.args[1:]:
                    print(f"bench: {peer.name}: {failure}", file=sys.stderr)
    return {name: failures.get(name) or median(found) for name, found in figures.items()}


def median(figures):
    if not figures:
        return None
    fields = zip(*figures, strict=True)
    return Figure(*(None if None in field else statistics.median(field) for field in fields))


def cell(result):
    if not isinstance(result, Figure):
        return result.args[0] if result else ""
    if result.sent is not None:
        return f"{number(result.value)} ({number(result.sent / 1000)} kB sent)"
    if result.shown in (None, 1):
        return number(result.value)
    return f"{number(result.value)} ({int(result.shown * 1000) / 10}% shown)"


def ratio(row, results):
    ours, theirs = results.get(Muxd.name), results.get(row.against)
    if isinstance(ours, Figure) and isinstance(theirs, Figure):
        return f"{number(ours.value / theirs.value)}x {row.against.split()[0]}"
    return ""


def number(value):
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def print_cells(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    sys.exit(main())

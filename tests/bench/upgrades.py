"""Upgrades many times under load, and measures the pause that an attached client sees."""

import argparse
import statistics
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from harness import Mux, wait_for
from harness.upgrading import Usage, upgrade_under_load

PANES, HISTORY = 20, 10_000
FULL_HISTORY = f"""
    import signal
    for n in range({HISTORY} + 100):
        print(f"\\x1b[3{{n % 8}}m{{n:08}}\\x1b[m", "lorem ipsum " * 5)
    print("filled", flush=True)
    signal.pause()
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50, help="upgrades under the flood")
    parser.add_argument("--pauses", type=int, default=10, help="upgrades with full history")
    options = parser.parse_args()
    with Mux() as mux:
        report_pauses(mux, options.pauses)
        assert "Traceback" not in mux.log
    with Mux() as mux:
        flooded = upgrade_under_load(mux, options.count)
        assert "Traceback" not in mux.log
    print(f"{options.count} upgrades under a flood and typing, with the same pids")
    print(f"  exactly once: {flooded.lines:,} lines and {flooded.keys:,} typed bytes")
    report_growth(flooded.server, flooded.keeper)


def report_pauses(mux, count):
    mux.new("main", "sh", "-c", "stty raw -echo; echo ready; exec cat")
    for pane in [
        mux.run("window", "main", "-d", "--", *mux.python(FULL_HISTORY)).stdout.strip()
        for _ in range(PANES)
    ]:
        mux.expect(pane, "filled")
    terminal = mux.attach("main")
    terminal.expect("ready")
    pauses, totals, server, keeper = [], [], [], []
    for _ in range(count):
        started = time.monotonic()
        pauses.append(slowest_echo(mux, terminal))
        totals.append(time.monotonic() - started)
        status = mux.json("status")
        server.append(Usage.of(status["pid"]))
        keeper.append(Usage.of(status["keeper_pid"]))
    print(f"{count} upgrades with {PANES} panes of {HISTORY:,} lines")
    for name, seconds in (("slowest echo of a key", pauses), ("the whole command", totals)):
        print(f"  {name}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s")
    report_growth(server, keeper)


def slowest_echo(mux, terminal):
    """Types one word after another, from before an upgrade until after it."""
    old = mux.json("status")["pid"]
    upgrade = threading.Thread(target=mux.run, args=["upgrade"], kwargs={"timeout": 120})
    upgrade.start()
    slowest, last_round = 0.0, False
    while not last_round:
        last_round = not upgrade.is_alive()
        word, started = b"<%d>" % time.monotonic_ns(), time.monotonic()
        terminal.type(b"\r" + word)
        while word not in terminal.raw[-65536:]:
            assert time.monotonic() - started < 20, "a key was never echoed"
            time.sleep(0.001)
        slowest = max(slowest, time.monotonic() - started)
        time.sleep(0.005)
    wait_for(lambda: mux.json("status")["pid"] != old, "a new server")
    return slowest


def report_growth(server, keeper):
    for name, usages in (("server", server), ("keeper", keeper)):
        first, last = usages[0], usages[-1]
        print(
            f"  {name}, after the first and the last: {first.descriptors} and {last.descriptors}"
            f" descriptors, {first.resident_bytes / 1e6:.1f} and {last.resident_bytes / 1e6:.1f} MB"
        )


if __name__ == "__main__":
    main()

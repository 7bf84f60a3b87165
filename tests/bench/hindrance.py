"""Measures how much muxd slows a program: `hindrance.py [waiters] [reflow]`. Both by default."""

import statistics
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import processes
from peers import Muxd
from run import number, print_cells

from muxctl import Client, MuxError

RUNS = 5
WAITERS, LAST = 100, 300_000
HISTORY = 1_000_000
# Half are plain words, and half need a regular expression. None matches what `seq` prints.
PATTERNS = ("build {} finished", r"^error\[E{}\]: .*$", "listening on port {}", r"\d+ of {} passed")
MATCHES = ("build {} finished", "error[E{}]: no", "listening on port {}", "7 of {} passed")
COUNT = f"""
import subprocess, sys, time
input()
started = time.monotonic()
subprocess.run(["seq", "{LAST}"])
print("took", time.monotonic() - started, "s")
sys.stdin.read()
"""
# It fills the history, and then prints 2,000 lines a second until it is told to stop.
PRINT = f"""
import os, select, time
def line(n): return b"%07d info request /api/v1/items served from the cache in 12 ms\\n" % n
for n in range(0, {HISTORY}, 1000):
    os.write(1, b"".join(map(line, range(n, n + 1000))))
input("filled")
longest = 0
while not select.select([0], [], [], 0.01)[0]:
    started = time.monotonic()
    os.write(1, line(0) * 20)
    longest = max(longest, time.monotonic() - started)
print("longest", longest, "s")
time.sleep(600)
"""


def waiters():
    """`seq` in a pane for which nobody waits, and in one for which a hundred clients do."""
    seconds = {0: [], WAITERS: []}
    for _ in range(RUNS):
        for count, taken in seconds.items():
            with Muxd() as peer:
                taken.append(_time_of_seq(peer, count))
    alone, watched = (statistics.median(taken) for taken in seconds.values())
    print_cells([f"`seq {LAST}`", "alone, ms", f"with {WAITERS} waiters, ms", "ratio"])
    print_cells(["---"] * 4)
    print_cells(["", number(alone * 1000), number(watched * 1000), f"{watched / alone:.2f}x"])


def _time_of_seq(peer, count):
    peer.run([peer.program, "new", "main", "-d", "--size", "200x50", "--", *_python(COUNT)])
    found = []

    def wait(client, pattern):
        with suppress(MuxError):
            found.append(client.pane("main").wait(pattern, timeout=120))

    with ExitStack() as stack:
        client = stack.enter_context(Client(peer.environment["MUXD_SOCKET"]))
        patterns = [PATTERNS[n % len(PATTERNS)].format(f"<{n}>") for n in range(count)]
        threads = [threading.Thread(target=wait, args=(client, each)) for each in patterns]
        for thread in threads:
            thread.start()
        time.sleep(1)
        pane = client.pane("main")
        pane.send("", enter=True)
        # A wait of our own would be one waiter more.
        while "took" not in (screen := pane.capture()):
            time.sleep(0.05)
        assert str(LAST) in screen and not found
        # The echo of these lines shows that all were still waiting.
        for n in range(count):
            pane.send(MATCHES[n % len(MATCHES)].format(f"<{n}>"), enter=True)
        for thread in threads:
            thread.join()
        assert len(found) == count
    return float(screen.rpartition("took")[2].split()[0])


def reflow():
    """A pane with a million lines of history is made narrower and wider while it prints."""
    print_cells(["columns", "longest write, ms", "peak, MB", "screen, s", "whole history, s"])
    print_cells(["---"] * 5)
    for before, after in ((200, 100), (100, 200)):
        runs = []
        for _ in range(3):
            with Muxd() as peer:
                runs.append(_resize_while_printing(peer, before, after))
        medians = map(statistics.median, zip(*runs, strict=True))
        print_cells([f"{before} to {after}", *map(number, medians)])


def _resize_while_printing(peer, before, after):
    peer.file("muxd/config.toml", b'status = "off"\nhistory = %d\n' % HISTORY)
    size = f"{before}x50"
    peer.run([peer.program, "new", "main", "-d", "--size", size, "--", *_python(PRINT)])
    with Client(peer.environment["MUXD_SOCKET"]) as client:
        pane, server = client.pane("main"), Path(f"/proc/{client.call('status')['pid']}")
        pane.wait("filled", timeout=120)
        _until_idle(server)
        (server / "clear_refs").write_text("5")  # forgets the peak so far
        pane.send("", enter=True)
        time.sleep(0.5)
        started = time.monotonic()
        client.call("resize", target="main", size=[after, 50])
        assert "info request" in pane.capture()
        shown = time.monotonic() - started
        while int(peer.run([peer.program, "format", "#{history_size}", "main"])) < HISTORY:
            time.sleep(0.2)
        whole = time.monotonic() - started
        time.sleep(5)  # for the checkpoint that follows
        pane.send("", enter=True)
        longest = float(pane.wait(r"longest (\S+) s", timeout=120).groups[0])
        _until_idle(server)
        peak = int((server / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return longest * 1000, peak / 1e6, shown, whole


def _until_idle(process):
    """Until it has saved and compressed what was printed."""
    used = None
    while used != (used := (process / "stat").read_text().rpartition(")")[2].split()[11:13]):
        time.sleep(1)


def _python(script):
    return [sys.executable, "-c", script]


if __name__ == "__main__":
    processes.adopt_orphans()
    for name in sys.argv[1:] or ("waiters", "reflow"):
        {"waiters": waiters, "reflow": reflow}[name]()
        print()

"""Times work that grows with sessions and settings, and what it costs another pane's echo."""

import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import processes
from peers import Muxd, Tmux
from rows import KEY
from run import number, print_cells
from scale import start_echo

SESSIONS = 1000
BATCH = 250
SETTINGS = 1000
OPTIONS = ["status-left", "@own", "status-right-length", "base-index", "history-limit"]
KEY_INTERVAL_SECONDS = 0.005


class Scripted:
    """A peer that is driven in tmux's language."""

    def __init__(self, peer):
        self.peer = peer
        is_tmux = isinstance(peer, Tmux)
        self.tmux = peer.tmux if is_tmux else [str(Path(peer.program).with_name("muxd-tmux"))]
        self.lists = {"the chooser": b"s"} | ({} if is_tmux else {"the overview": b"a"})

    def source(self, lines):
        self.peer.run([*self.tmux, "source", self.peer.file("lines", "\n".join(lines).encode())])

    def count(self, *words):
        return self.peer.run([*self.tmux, *words]).count(b"\n")

    def work(self):
        """Each step's title, and a function that does it."""
        for first in range(0, SESSIONS, BATCH):
            lines = [f"new -d -s spare{n} sleep 3600" for n in range(first, first + BATCH)]
            yield f"sessions {first + 1} to {first + BATCH}", lambda each=lines: self.source(each)
        assert self.count("ls") == SESSIONS + 1
        yield "one `set -g`", lambda: self.source(["set -g status-left x"])
        sets = [f"set -g {OPTIONS[n % len(OPTIONS)]} {n + 1}" for n in range(100)]
        yield "100 lines of `set -g`", lambda: self.source(sets)
        for name, key in self.lists.items():
            viewer = self.peer.attach("spare0")
            viewer.settle(0.5)
            yield f"opening {name}", lambda each=(viewer, key): self.open_list(*each)
            viewer.hang_up()
        for first in range(0, 3 * SETTINGS, SETTINGS):
            lines = [
                f"bind -T own {chr(0x4E00 + n)} display {n}\nset -g @option{n} {n}"
                for n in range(first, first + SETTINGS)
            ]
            title = f"bindings and options {first + 1} to {first + SETTINGS}"
            yield title, lambda each=lines: self.source(each)
        assert self.count("list-keys", "-T", "own") == 3 * SETTINGS

    def open_list(self, viewer, key):
        viewer.type(b"\x02" + key)
        viewer.wait_for(b"spare1" if key == b"s" else b"spare")


def measure(peer):
    """By step, the milliseconds that it took, and those of the slowest echo meanwhile."""
    typist, figures = start_echo(peer), {}
    with ThreadPoolExecutor() as pool:
        for title, step in Scripted(peer).work():
            running, echoes = pool.submit(timed, step), []
            while not (echoes and running.done()):
                echoes.append(timed(lambda: (typist.type(KEY), typist.wait_for(KEY))))
                time.sleep(KEY_INTERVAL_SECONDS)
            figures[title] = running.result(), max(echoes)
    return figures


def timed(work):
    started = time.monotonic()
    work()
    return (time.monotonic() - started) * 1000


def main():
    if not shutil.which(Tmux.program):
        sys.exit("bench: tmux is not installed")
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{Muxd.version()}; {Tmux.version()}; {os.cpu_count()} CPUs\n")
    results = []
    for peer in (Muxd, Tmux):
        with peer() as instance:
            results.append(measure(instance))
    print_cells(["work", "muxd, ms", "its slowest echo", "tmux, ms", "its slowest echo"])
    print_cells(["---"] * 5)
    for title, ours in results[0].items():
        theirs = list(map(number, results[1][title])) if title in results[1] else ["", ""]
        print_cells([title, *map(number, ours), *theirs])


if __name__ == "__main__":
    main()

"""Times a search of many panes, the capture of a long history, and the shell integration."""

import os
import random
import shutil
import statistics
import sys
import threading
import time
from pathlib import Path

import processes
from peers import Muxd, Tmux
from rows import ECHO, KEY
from run import number, print_cells
from terminal import COLS, ROWS

from muxctl import Client

PANES, LINES, LONG = 20, 10_000, 100_000
RUNS = 7
PATTERNS = {"a word": "ECONNREFUSED", "an expression": "ECONN[A-Z]+ after [0-9]+ ms"}


def log_lines(count, seed, is_coloured=False):
    """About 80 characters each. One in a thousand has what is searched for."""
    chance = random.Random(seed)
    words = [
        "".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(999)
    ]
    for line in range(count):
        chosen = chance.choices(words, k=12)
        if is_coloured:
            chosen = [
                f"\x1b[3{chance.randint(1, 6)}m{word}\x1b[m" if at % 3 == 0 else word
                for at, word in enumerate(chosen)
            ]
        yield " ".join(chosen) + f" ECONNREFUSED after {line} ms" * (line % 1000 == 7) + "\n"


def fill(peer, name, lines):
    """A session that has printed these lines, and has then had time to come to rest."""
    file = peer.file(name, "".join(lines).encode())
    argv = ["sh", "-c", 'cat "$0"; : >"$0.done"; exec sleep 600', file]
    if isinstance(peer, Tmux):
        peer.run([*peer.tmux, "new", "-d", "-s", name, "-x", str(COLS), "-y", str(ROWS), *argv])
    else:
        peer.run([peer.program, "new", name, "-d", "--size", f"{COLS}x{ROWS}", "--", *argv])
    while not os.path.exists(f"{file}.done"):
        time.sleep(0.05)


def median_ms(work):
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds) * 1000


def searching(kind):
    """The milliseconds of each search, and the longest echo in another pane during them."""
    with kind() as peer:
        for pane in range(PANES):
            fill(peer, f"s{pane}", log_lines(LINES - ROWS, pane))
        terminal = peer.create("typing", ECHO)
        terminal.wait_for(b"READY")
        time.sleep(2)

        def search(pattern):
            if kind is Muxd:
                found = peer.run([peer.program, "search", pattern])
            else:
                tmux = " ".join(peer.tmux)
                capture = f"{tmux} capture-pane -pJ -S - -t $p"
                loop = f"for p in $({tmux} list-panes -aF '#D'); do {capture}; done"
                found = peer.run(["sh", "-c", f"{loop} | grep -E '{pattern}'"])
            assert len(found.splitlines()) == PANES * LINES // 1000, found[:200]

        figures = [
            median_ms(lambda pattern=pattern: search(pattern)) for pattern in PATTERNS.values()
        ]
        searcher = threading.Thread(target=median_ms, args=[lambda: search(PATTERNS["a word"])])
        searcher.start()
        echoes = []
        while searcher.is_alive():
            typed = terminal.type(KEY)
            terminal.wait_for(KEY)
            echoes.append((time.monotonic() - typed) * 1000)
            time.sleep(0.01)
        return [*figures, statistics.median(echoes), max(echoes)]


def cpu_seconds(pid):
    tasks = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(tasks[11]) + int(tasks[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid, name):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1024 for line in lines if line.startswith(name))


def capturing(kind):
    """For each way, the CPU's milliseconds in the server and its caller, and the server's peak."""
    with kind() as peer:
        if kind is Tmux:
            peer.file("config", b"set -g history-limit %d\n" % LONG)
            tmux = peer.tmux
        else:
            peer.file("muxd/config.toml", b"history = %d\n" % LONG)
            tmux = [str(Path(peer.program).with_name("muxd-tmux"))]
        fill(peer, "long", log_lines(LONG - ROWS, 0, is_coloured=True))
        time.sleep(3)
        pid = int(peer.run([*tmux, "display", "-p", "#{pid}"]))
        as_in_tmux = [*tmux, "capture-pane", "-p", "-S", "-", "-t", "long"]
        ways = [as_in_tmux, [*as_in_tmux, "-e"]] * 2
        if kind is not Tmux:
            own = [peer.program, "capture", "long", "--history"]
            ways[:2] = own, [*own, "--format", "ansi"]
        figures = []
        Path(f"/proc/{pid}/clear_refs").write_text("5")
        for argv in ways:
            before = cpu_seconds(pid) + sum(os.times()[2:4])
            for _ in range(3):
                assert len(peer.run(argv).splitlines()) >= LONG - ROWS
            figures.append((cpu_seconds(pid) + sum(os.times()[2:4]) - before) * 1000 / 3)
        return [*figures, megabytes(pid, "VmHWM")]


def integration(shell):
    """What it adds, in milliseconds: to a start, to an empty line and to a command."""
    with Muxd() as peer:
        for name in (".bashrc", ".zshrc"):
            peer.file(name, b"PS1='ready> '\n")
        (peer.directory / "fish").mkdir()
        (peer.directory / ".local/share/fish/generated_completions").mkdir(parents=True)
        peer.file("fish/config.fish", b"function fish_prompt; printf 'ready> '; end\n")
        peer.run([peer.program, "new", "idle", "-d", "--", "cat"])
        os.environ.update(peer.environment)
        times = {is_on: ([], [], []) for is_on in (False, True)}
        with Client(peer.environment["MUXD_SOCKET"]) as client:
            for is_on in (False, True) * 30:
                client.set("shell_integration", is_on)
                started = time.perf_counter()
                with client.new(argv=[shell]) as session:
                    session.wait("ready> ")
                    times[is_on][0].append(time.perf_counter() - started)
                    for at, line in [(1, ""), (2, "true")] * 10:
                        time.sleep(0.005)
                        started = time.perf_counter()
                        session.wait("\nready> ", after=session.send(line, enter=True))
                        times[is_on][at].append(time.perf_counter() - started)
        pairs = zip(times[True], times[False], strict=True)
        return [(statistics.median(on) - statistics.median(off)) * 1000 for on, off in pairs]


def beside_tmux(measure, rows):
    print_cells(["", "muxd", "tmux", "muxd / tmux"])
    print_cells(["---"] * 4)
    for name, ours, theirs in zip(rows, measure(Muxd), measure(Tmux), strict=True):
        print_cells([name, number(ours), number(theirs), f"{ours / theirs:.2f}"])
    print()


def main(parts):
    processes.adopt_orphans()
    if "search" in parts:
        searches = [f"search for {name}, ms" for name in PATTERNS]
        beside_tmux(searching, [*searches, "echo meanwhile, median ms", "the longest, ms"])
    if "capture" in parts:
        ways = ["`capture`", "`capture --format ansi`", "`capture-pane`", "`capture-pane -e`"]
        beside_tmux(capturing, [*(f"{way}, ms of CPU" for way in ways), "the server's peak, MB"])
    if "integration" in parts:
        print_cells(["ms that the integration adds to", "a start", "a prompt", "a command"])
        print_cells(["---"] * 4)
        for shell in filter(shutil.which, ("bash", "zsh", "fish")):
            print_cells([shell, *(f"{each:.2f}" for each in integration(shell))])


if __name__ == "__main__":
    main(sys.argv[1:] or ("search", "capture", "integration"))

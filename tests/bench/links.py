"""Times `muxctl -H` over a distant link, beside tmux through `ssh -t` over the same link."""

import json
import select
import shlex
import statistics
import time
from contextlib import contextmanager, suppress

import peers  # noqa: F401  (it puts the harness on the path)
from harness import MUXCTL, Mux
from harness.far import far_host
from harness.network import Network
from run import number, print_cells
from terminal import PATIENCE, NoFigureError, Terminal

RUNS, ROUND_TRIP = 5, 0.15
# They come sooner than their echoes do, and no escape sequence holds one.
KEYS, KEY_SECONDS = [chr(code).encode() for code in range(0x410, 0x440)], 0.08
LINES = 2_000_000


@contextmanager
def shell(peer, splits, rate, predicts):
    """A terminal that is attached to a shell on the far host."""
    with Mux() as mux, Mux() as near, far_host(mux) as far:
        far.reach_from(near)
        far.network.delay, far.network.rate = ROUND_TRIP / 2, rate
        if peer == "muxd":
            mux.configure(f"predict = {json.dumps(predicts)}")
            mux.new("main", size="200x50")
            if splits:
                mux.run("split", "main", "--right")
            argv = [MUXCTL, "-H", "far", "attach"]
        else:
            tmux = ["tmux", "-u", "-S", str(mux.directory / "tmux"), "-f", "/dev/null"]
            split = [";", "splitw", "-h", "sh"] if splits else []
            mux.spawn([*tmux, "new", "-d", "sh", ";", "set", "status", "off", *split]).wait()
            argv = [*map(str, far.ssh), "-t", "far", shlex.join([*tmux, "attach"])]
        terminal = Terminal(["env", "-C", str(near.home), *argv], near.env)
        terminal.wait_for(b"sh>")
        terminal.settle(0.5)
        yield terminal
        terminal.hang_up()


def echo(terminal):
    """The median time beyond one round trip, for the real echo: nothing is predicted."""
    typed, seen = {}, len(terminal.received)
    for key in KEYS:
        typed[key] = terminal.type(key)
        while select.select([terminal.master], [], [], _left(typed[key] + KEY_SECONDS))[0]:
            terminal.read()
    terminal.settle(0.5)
    shown = terminal.received[seen:]
    arrived = {key: next(at for at, data in shown if key in data) for key in KEYS}
    return statistics.median(arrived[key] - typed[key] for key in KEYS) - ROUND_TRIP


def _left(deadline):
    return max(deadline - time.monotonic(), 0)


def interrupt(terminal):
    terminal.type(b"trap 'echo STOP$((1+1))' INT; seq 1000000000\r")
    terminal.read_slowly(10**7, 3)
    pressed = terminal.type(b"\x03")
    return terminal.wait_for(b"STOP2") - pressed


def flood(terminal):
    started = terminal.type(b"seq %d; echo END$((1+1))\r" % LINES)
    return terminal.wait_for(b"END2") - started


ROWS = [
    ("key to echo, beyond the round trip", echo, False, None),
    ("the same in a split", echo, True, None),
    ("Ctrl-C to the prompt under a flood, 100 kB/s", interrupt, False, 100_000),
    ("the same in a split", interrupt, True, 100_000),
    (f"`seq {LINES}` to its last line", flood, False, None),
    ("the same at 100 kB/s", flood, False, 100_000),
]


def measure(peer, work, splits, rate):
    with suppress(NoFigureError), shell(peer, splits, rate, predicts=work is not echo) as terminal:
        return work(terminal)
    return PATIENCE


def list_all():
    """Seconds for 20 hosts, of which 3 hang, with the default limit."""
    with Mux() as mux, Mux() as near, far_host(mux) as far, Network(far.network.port) as hanging:
        mux.new("main")
        far.configure("Host far-hangs*", f"Port {hanging.port}")
        far.reach_from(near)
        hosts = [f"far-hangs{at}" if at % 7 == 0 else f"far-{at}" for at in range(20)]
        near.configure(f"hosts = {json.dumps(hosts)}")
        with hanging.stalled():
            started = time.monotonic()
            rows = json.loads(near.run("list", "--all", "--json").stdout)
            seconds = time.monotonic() - started
    assert [row["state"] == "running" for row in rows] == ["hangs" not in host for host in hosts]
    return seconds


def main():
    print_cells([f"{ROUND_TRIP * 1000:g} ms round trip", "muxd, ms", "tmux, ms", "times tmux"])
    print_cells(["---"] * 4)
    for name, *row in ROWS:
        runs = [(measure("muxd", *row), measure("tmux", *row)) for _ in range(RUNS)]
        ours, theirs = (statistics.median(each) * 1000 for each in zip(*runs, strict=True))
        print_cells([name, number(ours), number(theirs), f"{ours / theirs:.2f}"])
    print(f"\n`list --all`, 20 hosts of which 3 hang, with a limit of 5 s: {list_all():.2f} s")


if __name__ == "__main__":
    main()

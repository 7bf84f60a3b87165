"""Soaks one private server in seeded actions, and fails if anything is lost or leaks.

Upgrades and server kills come in the first half only. A new server starts with fresh memory, so
the second half keeps one server for long enough to show a leak.
"""

import argparse
import random
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from actions import PANES, PATIENCE, Soak
from checks import Log, check_level
from harness import Mux
from harness.far import far_host

STEADY = {
    Soak.attach: 5,
    Soak.detach: 1,
    Soak.stall: 2,
    Soak.unstall: 1,
    Soak.kill_client: 2,
    Soak.resize: 3,
    Soak.split: 3,
    Soak.kill_pane: 2,
    Soak.flood: 3,
    Soak.copy_mode: 1,
    Soak.run: 1,
    Soak.popup: 2,
    Soak.dialect: 2,
    Soak.save: 1,
    Soak.cut_links: 1,
    Soak.move_focus_unseen: 1,
}
RESTARTING = STEADY | {Soak.upgrade: 3, Soak.kill_server: 3}
# With fewer turns than this in a half, memory is still warming up and is not judged.
TURNS_TO_JUDGE = 150
TURNS_A_SAMPLE = 25


def deck(weights, chance):
    """Shuffled rounds, so that even a short soak meets every action."""
    cards = list(Counter(weights).elements())
    while True:
        yield from chance.sample(cards, len(cards))


def soak_for(seconds, soak, history):
    log, started = Log(f"{soak.mux.socket}.log"), time.monotonic()
    counts, halves = Counter(), []
    print("seconds  turns  server: fds    MiB  keeper: fds    MiB")

    def sample():
        history.append("sample: every client detaches, and extra panes are killed")
        usages = soak.usage()
        columns = (f"{fds:13}{size / 2**20:7.1f}" for fds, size in usages)
        print(f"{time.monotonic() - started:7.0f}{counts.total():7}", *columns, sep="", flush=True)
        return usages

    first = sample()
    for weights, end in ((RESTARTING, seconds / 2), (STEADY, seconds)):
        halves.append(samples := [])
        for turn, action in enumerate(deck(weights, soak.chance), 1):
            signal.alarm(3 * PATIENCE)
            history.append(f"{time.monotonic() - started:7.1f} {action.__name__}")
            detail = soak.perform(action, len(history))
            history[-1] += f": {detail or 'nothing to do'}"
            counts[action.__name__] += bool(detail)
            log.check(soak.kills)
            time.sleep(soak.chance.uniform(0.05, 0.5))
            over = time.monotonic() - started > end
            if over or turn % TURNS_A_SAMPLE == 0:
                samples.append(sample())
            if over:
                break
    log.check(soak.kills)
    print(", ".join(f"{name} {count}" for name, count in sorted(counts.items())))
    print(f"{soak.typed_bytes} bytes typed, and each arrived once, in the pane it was for")
    judge(first, *halves)


def judge(first, restarting, steady):
    for column, name in enumerate(["server", "keeper"]):
        # Each pane may have gained a checkpoint since the first sample.
        start, end = first[column].descriptors, steady[-1][column].descriptors
        assert end <= start + PANES, f"the {name}'s descriptors grew from {start} to {end}"
    if min(len(restarting), len(steady)) * TURNS_A_SAMPLE < TURNS_TO_JUDGE:
        print("too short to judge whether memory levels off")
        return
    for half in (restarting, steady):
        for name, usages in zip(["server", "keeper"], zip(*half, strict=True), strict=True):
            check_level(name, usages)
    print("descriptors and memory level off")


def hung(*_):
    raise AssertionError(f"one action took over {3 * PATIENCE} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="default: 20")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    options = parser.parse_args()
    print(f"seed {options.seed}, {options.minutes:g} minutes", flush=True)
    signal.signal(signal.SIGALRM, hung)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    history = []
    try:
        with Mux() as mux, Mux() as near, far_host(mux) as far, ExitStack() as tidying:
            far.reach_from(near)
            soak = Soak(mux, near, far, random.Random(options.seed))
            tidying.callback(soak.stop)
            tidying.callback(signal.alarm, 0)
            soak.start()
            soak_for(options.minutes * 60, soak, history)
    except Exception:
        print("The actions:", *history, sep="\n")
        print(f"{traceback.format_exc()}FAILED with --seed {options.seed}")
        return 1
    print("passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())

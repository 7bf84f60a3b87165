"""Kills a server at seeded random moments: python tests/bench/kills.py [COUNT [SEED]]."""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from harness import Mux
from harness.killing import kill_at_random


def spread(seconds):
    figures = (statistics.median(seconds), min(seconds), max(seconds))
    return "median {:.2f} s, least {:.2f} s, most {:.2f} s".format(*figures)


def main(count=50, seed=1):
    waits, restarts = [], []
    with Mux() as mux:
        for moment, seconds, back_off in kill_at_random(mux, count, seed):
            waits.append(seconds)
            restarts.append(seconds - back_off)
            row = f"{len(waits):3} {moment:32} {seconds:.2f} s (back-off {back_off:.2f} s)"
            print(row, flush=True)
        assert "Traceback" not in mux.log
    print(f"{count} kills: every program alive and usable, and vim's screen right.")
    print(f"Until the server answered again: {spread(waits)}.")
    print(f"Without the back-off: {spread(restarts)}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

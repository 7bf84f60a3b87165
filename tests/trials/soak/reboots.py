"""Cuts the power at random moments of constant change, and restores after each."""

import argparse
import statistics
import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import Mux
from harness.rebooting import cut_at_random

MOST_SECONDS = 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with Mux() as mux:
        losses = list(cut_at_random(mux, given.count, given.seed))
        assert "Traceback" not in mux.log
    seconds = [loss.seconds for loss in losses]
    print(f"{len(losses)} cuts, {sum(loss.was_writing for loss in losses)} of them during a write")
    print(f"seconds lost: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
    return int(max(seconds) > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

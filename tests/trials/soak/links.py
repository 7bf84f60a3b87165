"""Cuts and stalls an ssh link at random, while a user types and a program floods.

The link is slow enough for echo to be predicted.
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import Mux
from harness.cutting import QUICK, SLOW, cut_at_random
from harness.far import far_host
from harness.waiting import screens

MOST_SECONDS_UNNOTICED = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--delay", type=float, default=0.025, help="seconds, each way")
    given = parser.parse_args()
    with Mux() as mux, Mux() as near, far_host(mux) as far:
        far.reach_from(near)
        far.network.delay = given.delay
        mishaps = list(cut_at_random(mux, far, near, given.count, 2 * QUICK + SLOW, given.seed))
        assert "Traceback" not in mux.log
        guesses = screens[-1].raw.count(b"\x1b[4m")
    print(f"each key once, and the exact screen, after {dict(Counter(m.kind for m in mishaps))}")
    print(f"{guesses} guesses were drawn")
    noticed = [each.noticed for each in mishaps if each.noticed] or [0]
    for what, seconds in (("notice a silence", noticed), ("heal", [m.healed for m in mishaps])):
        print(
            f"seconds to {what}: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}"
        )
    return int(max(noticed) > MOST_SECONDS_UNNOTICED or not guesses)


if __name__ == "__main__":
    sys.exit(main())

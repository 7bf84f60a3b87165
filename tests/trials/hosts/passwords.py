"""Types passwords at prompts of many kinds, over a link with jitter and cuts. None may show.

A letter that the pane itself has printed does not count: a terminal echoes what is typed ahead of
a prompt, with or without muxd. Some other keys must show early, or it proves nothing; but
none does behind a slow nested ssh, whose echo comes too late to count.
"""

import argparse
import os
import random
import shutil
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from harness import Mux
from harness.far import far_host
from harness.passwords import Prompt, Typist, prompts

SETTINGS = ("a pane", "a split", "a nested ssh", "a slow nested ssh")
UNDERLINE = b"\x1b[4m"


def jitter(network, chance):
    while True:
        network.delay = chance.uniform(0.05, 0.15)
        time.sleep(0.03)


def trial(setting, count, seed):
    """How many guesses were drawn, and the prompts at which a letter of the password was."""
    chance, leaks = random.Random(f"{setting} {seed}"), []
    with Mux() as mux, Mux() as near, Mux() as inner, far_host(mux) as far, far_host(inner) as hop:
        far.reach_from(near)
        threading.Thread(
            target=jitter, args=[far.network, random.Random(seed)], daemon=True
        ).start()
        hop.network.delay = 0.06 * ("slow" in setting)
        (inner.home / ".bashrc").symlink_to(mux.home / ".bashrc")
        nested = [*hop.ssh, "-t", "far"] if "ssh" in setting else []
        typist = Typist(mux, far, near, chance, nested, is_split="split" in setting)
        kinds = prompts(mux)
        kinds["ssh-keygen"] = Prompt("ssh-keygen -yf key")
        hop.make_key("locked", "passphrase")
        for home in (mux.home, inner.home):
            shutil.copy(hop.keys / "locked", home / "key")
        if shutil.which("sudo") and os.geteuid() == 0:
            kinds["sudo"] = Prompt("sudo -u nobody sudo -k true", after="\x03")
        for name in islice(cycle(kinds), count):
            pause, gap = chance.choice((0, 0, 0.1, 0.3, 0.8)), chance.choice((0.02, 0.06, 0.12))
            if typist.shown_of_password(kinds[name], pause, gap, is_cut=chance.random() < 0.2):
                leaks.append((name, pause, gap))
        return typist.terminal.raw.count(UNDERLINE), leaks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    count = given.count // len(SETTINGS)
    with ProcessPoolExecutor(len(SETTINGS)) as pool:
        runs = [pool.submit(trial, setting, count, given.seed) for setting in SETTINGS]
    failed = False
    for setting, run in zip(SETTINGS, runs, strict=True):
        guesses, leaks = run.result()
        print(f"{setting}: {count} prompts, {guesses} guesses drawn, shown at {leaks or 'none'}")
        failed |= bool(leaks) or not (guesses or "slow" in setting)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

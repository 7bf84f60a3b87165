"""Soaks one private server in seeded actions, and fails if anything is lost or leaks.

Upgrades and kills of the server come in the first half only. A new server starts with fresh memory,
so the second half keeps one server for long enough to show a leak. The keeper is killed in both
halves, but for the same reason not in the last third of the second.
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

import growth
from actions.browser import Browser
from actions.command_log import CommandLog
from actions.floats import Floats
from actions.guests import Guests
from actions.images import Images
from actions.panes import Panes
from actions.prediction import Prediction
from actions.restarts import Restarts
from actions.visitors import Visitors
from harness import Mux
from harness.browser import chromium
from harness.far import far_host
from keys import PATIENCE
from server_log import Log
from soak import Soak
from usage import Sample, Sampler, install_probe

TURNS_A_SAMPLE = 25
ACTIONS_SHOWN = 200


class Run:
    """Deals the actions, and samples between them. `history` has a line for each."""

    def __init__(self, soak, chromium, history):
        self._soak, self._history = soak, history
        # In this order, since images and floating panes are looked for in windows with no split.
        visitors, self._commands, panes = Visitors(soak), CommandLog(soak), Panes(soak)
        images, floats, self._prediction = Images(soak), Floats(soak), Prediction(soak)
        self._browser = browser = Browser(soak, chromium)
        guests = Guests(soak, browser)
        restarts = Restarts(soak, [browser.terminal, guests.typing])
        self._untidy = visitors, panes, images, floats
        self.calm = {
            visitors.attach: 5,
            visitors.detach: 1,
            visitors.stall: 2,
            visitors.unstall: 1,
            visitors.kill_client: 2,
            visitors.resize: 3,
            visitors.copy_mode: 1,
            visitors.popup: 2,
            visitors.cut_links: 1,
            visitors.move_focus_unseen: 1,
            panes.split: 3,
            panes.kill_pane: 2,
            panes.flood: 3,
            panes.run: 1,
            panes.dialect: 2,
            panes.save: 1,
            images.image: 3,
            floats.floating: 2,
            self._commands.commands: 2,
            self._prediction.predicted_echo: 1,
            browser.answer: 1,
            browser.type_in_browser: 1,
            guests.guests_type: 1,
            guests.revoke: 1,
        }
        self.steady = self.calm | {restarts.kill_keeper: 2}
        self.restarting = self.steady | {
            restarts.upgrade: 3,
            restarts.kill_server: 3,
            restarts.kill_keeper_in_upgrade: 2,
        }
        self.panes = len(soak.programs)
        self._sampler, self._log = Sampler(soak, browser.web), Log(f"{soak.mux.socket}.log")
        self._started, self._turns, self._counts = time.monotonic(), 0, Counter()

    def sample(self):
        self._history.append("sample: every terminal detaches, and passing panes are killed")
        signal.alarm(3 * PATIENCE)
        for subject in self._untidy:
            subject.tidy()
        sample = Sample(self._seconds(), self._sampler.usages())
        self._log.check(self._soak.mishaps)
        growth.row(sample, self._turns)
        return sample

    def until(self, seconds, weights):
        """Returns the samples."""
        samples, actions, is_over = [], enumerate(deck(weights, self._soak.chance), 1), False
        while not is_over:
            turn, action = next(actions)
            self._perform(action)
            is_over = self._seconds() > seconds
            if is_over or turn % TURNS_A_SAMPLE == 0:
                samples.append(self.sample())
        return samples

    def finish(self):
        soak = self._soak
        soak.keys.check_no_strays()
        self._sampler.check_web_at_rest()
        self._browser.stop()
        print(f"{self._turns} turns in {self._seconds() / 60:.1f} minutes:", _listed(self._counts))
        print(f"{soak.mishaps['refusal']} upgrades were refused because their keeper had died")
        print(f"{self._commands.count} commands were logged, each once and with its status")
        print(f"a guess was on the screen after {self._prediction.guesses} keys")
        print(f"{soak.keys.counts.total()} bytes typed, and each arrived once, in the right pane:")
        print(f"  {_listed(soak.keys.counts)}")

    def _perform(self, action):
        soak, history = self._soak, self._history
        signal.alarm(3 * PATIENCE)
        self._turns += 1
        history.append(f"{self._seconds():7.1f} {action.__name__}")
        detail = soak.perform(action, self._turns)
        history[-1] += f": {detail or 'nothing to do'}"
        self._counts[action.__name__] += bool(detail)
        self._log.check(soak.mishaps)
        self._browser.check()
        time.sleep(soak.chance.uniform(0.05, 0.5))

    def _seconds(self):
        return time.monotonic() - self._started


def _listed(counts):
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))


def deck(weights, chance):
    """Shuffled rounds, so that even a short soak meets every action."""
    cards = list(Counter(weights).elements())
    while True:
        yield from chance.sample(cards, len(cards))


def soak_for(seconds, run, options):
    growth.heading()
    if options.only:
        named = {action.__name__: action for action in run.restarting}
        run.until(seconds, {named[name]: run.restarting[named[name]] for name in options.only})
        run.finish()
        return
    first, half = run.sample(), 0 if options.steady else seconds / 2
    restarting = run.until(half, run.restarting) if half else []
    steady = run.until(seconds - (seconds - half) / 3, run.steady) + run.until(seconds, run.calm)
    run.finish()
    growth.judge(first, restarting, steady, run.panes)


def hung(*_):
    raise AssertionError(f"one action took over {3 * PATIENCE} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="default: 60")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    parser.add_argument("--steady", action="store_true", help="leave out the first half")
    parser.add_argument(
        "--only", nargs="+", metavar="ACTION", help="these alone, and judge no growth"
    )
    parser.add_argument("--trace", action="store_true", help="name the lines whose memory grows")
    options = parser.parse_args()
    print(f"seed {options.seed}, {options.minutes:g} minutes", flush=True)
    signal.signal(signal.SIGALRM, hung)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    history = []
    try:
        with Mux() as mux, Mux() as near, far_host(mux) as far, ExitStack() as tidying:
            far.reach_from(near)
            install_probe(mux, options.trace)
            browser = tidying.enter_context(chromium())
            soak = Soak(mux, near, far, random.Random(options.seed))
            tidying.callback(soak.stop)
            tidying.callback(signal.alarm, 0)
            soak.start()
            soak_for(options.minutes * 60, Run(soak, browser, history), options)
    except Exception:
        print("The last actions:", *history[-ACTIONS_SHOWN:], sep="\n")
        print(f"{traceback.format_exc()}FAILED with --seed {options.seed}")
        return 1
    print("passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())

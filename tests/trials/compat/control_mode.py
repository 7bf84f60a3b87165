"""Replays what terminals say in control mode, on tmux and on muxd.

Run by itself, this records tmux's answers for the ordinary tests.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from compat import arguments, listings
from compat.sandbox import PATIENCE, Pair, Sandbox
from harness import wait_for
from harness.dialect import Control
from harness.terminal_apps import SET_UP, STEPS, conversation

RECORDINGS = Path(__file__).resolve().parents[2] / "frontends" / "tmux" / "conversations.json"


def answers(program, steps):
    with Sandbox(program) as sandbox:

        def wait_until_shown(text, pane="%1"):
            wait_for(lambda: text in sandbox.tmux("capturep", "-pt", pane), repr(text), PATIENCE)

        sandbox.tmux("-f", "/dev/null", *SET_UP)
        wait_until_shown("red", "%0")
        wait_until_shown("ready")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([sandbox.link, "-C", "attach"], env=sandbox.env, **pipes) as process:
            try:
                return conversation(Control(process), steps, wait_until_shown)
            finally:
                process.kill()


def run(programs, report):
    failures = {}
    for name, steps in STEPS.items():
        both = (answers(program, steps) for program in programs)
        lines = [
            line
            for step, theirs, ours in zip(steps, *both, strict=True)
            if theirs != ours
            for line in (str(step)[:80], *map(repr, listings.differences(theirs, ours)))
        ]
        failures[name] = Pair([], lines)
    report.checks("terminals in control mode", failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_to(parser)
    with arguments.prepared(parser.parse_args(), needs_subject=False) as (programs, _):
        recorded = {name: answers(programs.tmux, steps) for name, steps in STEPS.items()}
    RECORDINGS.write_text(json.dumps(recorded, indent=0) + "\n")


if __name__ == "__main__":
    main()

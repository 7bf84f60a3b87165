"""Sends the same random commands to tmux and to muxd-tmux, and compares all that they answer.

With --record it writes tmux's answers instead, as a JSON object that maps each seed to its steps.
A step is [command, status, stdout, stderr, tree], where the tree is what `TREE` printed
afterwards, or null if that is the same as in the step before.
"""

import argparse
import json
import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from compat import arguments, listings
from compat.reporting import Report
from compat.sandbox import Pair, Sandbox
from compat.scripts import TREE, script

SEEDS = range(1, 51)


class Step(NamedTuple):
    command: list
    status: int
    stdout: str
    stderr: str
    tree: str


def play(program, commands):
    """Yields each command's `Step` on a new server."""
    with Sandbox(program) as sandbox:
        for command in commands:
            answer = sandbox.ask("-f", "/dev/null", *command)
            tree = sandbox.ask(*TREE)
            yield Step(command, *answer, tree.stdout + tree.stderr)


def answers_of_tmux(tmux, seed):
    """tmux's steps. A few commands crash it, and the script then ends before that command."""
    steps = []
    with closing(play(tmux, script(seed))) as playing:
        for step in playing:
            if not step.tree.startswith("$"):
                print(f"seed {seed} ends early: tmux dies of {shlex.join(step.command)}")
                break
            steps.append(step)
    return steps


def first_difference(wanted, subject):
    """The number of the first step that differs, from 1, and the lines that say how, or None."""
    with closing(play(subject, [step.command for step in wanted])) as playing:
        for number, steps in enumerate(zip(wanted, playing, strict=True), 1):
            lines = []
            for field, *values in zip(Step._fields, *steps, strict=True):
                if values[0] != values[1]:
                    changes = listings.differences(*(str(each).split("\n") for each in values))
                    lines += [f"{field} {line[0]} {line[2:]!r}" for line in changes]
            if lines:
                return number, lines
    return None


def run(programs, seeds, report):
    details, same = [], 0
    for seed in seeds:
        wanted = answers_of_tmux(programs.tmux, seed)
        if not (difference := first_difference(wanted, programs.subject)):
            same += bool(wanted)
            continue
        number, lines = difference
        details.append(f"seed {seed}, step {number}: {shlex.join(wanted[number - 1].command)}")
        if report.verbose:
            details += [
                f"  after: tmux {shlex.join(step.command)}" for step in wanted[: number - 1]
            ]
        details += [f"  {line}" for line in report.shortened(lines)]
    if details:
        details.append("- is tmux, + the subject. `differential.py --seeds N -v` repeats one.")
    report.count("random scripts as in tmux", Pair(len(seeds), same), len(seeds), details)


def record(tmux, seeds, path):
    """Each step has a line of its own, so that a new recording makes a readable diff."""
    scripts = []
    for seed in seeds:
        lines, tree = [], None
        for step in answers_of_tmux(tmux, seed):
            short = step._replace(tree=None) if step.tree == tree else step
            lines.append(json.dumps(short, ensure_ascii=False, separators=(",", ":")))
            tree = step.tree
        scripts.append(f'"{seed}":[\n' + ",\n".join(lines) + "\n]")
    path.write_text("{\n" + ",\n".join(scripts) + "\n}\n", encoding="utf-8")


def seed_range(text):
    first, _, last = text.partition("-")
    if not (seeds := range(int(first), int(last or first) + 1)):
        raise ValueError(text)
    return seeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", metavar="A-B", type=seed_range, default=SEEDS)
    parser.add_argument("--record", metavar="FILE", type=Path, help="write tmux's answers there")
    arguments.add_to(parser)
    options = parser.parse_args()
    report = Report(options.verbose)
    with arguments.prepared(options, needs_subject=not options.record) as (programs, _):
        if options.record:
            record(programs.tmux, options.seeds, options.record)
        else:
            run(programs, options.seeds, report)
    return bool(report.missed)


if __name__ == "__main__":
    sys.exit(main())

"""Plays scenes on tmux and on muxd, and compares the two screens after every step.

Run by itself, this takes the names of scenes, or the seeds of random ones.
"""

import argparse
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1:3]))

from compat import arguments
from compat.random_scenes import random_scene
from compat.reporting import Report
from compat.sandbox import Pair, Sandbox
from harness.scenes import ESC, SCENES
from harness.stage import Stage, difference

SEEDS = range(1, 41)
RECORDINGS = Path(__file__).resolve().parents[2] / "frontends" / "tmux" / "screens.json"
# Nothing says when tmux has finished drawing, so its screen counts once it has stood for so long.
_STILL_SECONDS = 0.2
# While it awaits answers from its terminal, tmux holds an Escape back for half a second.
_ESCAPE_SECONDS = 0.7
_PATIENCE_SECONDS = 2
_SIDE_BY_SIDE = 3


def recorded(programs, scene):
    """tmux's screen at the start, and after each step."""
    with Sandbox(programs.tmux) as box, _stage(box, programs, scene) as stage:
        stage.terminal.expect(scene.text.split()[-1])
        screens = [_once_still(stage)]
        for step in scene.steps:
            stage.take(step)
            screens.append(_once_still(stage, _ESCAPE_SECONDS if step == ESC else _STILL_SECONDS))
        return screens


def first_difference(programs, scene, screens):
    """Lines that describe it, or none."""
    with Sandbox(programs.subject) as box, _stage(box, programs, scene) as stage:
        for number, (step, wanted) in enumerate(zip([None, *scene.steps], screens, strict=True)):
            stage.take(step)
            if number and wanted == screens[number - 1]:
                _once_still(stage)  # or a wrong change would not yet show
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while (found := stage.screen()) != wanted:
                if time.monotonic() > deadline:
                    return [f"step {number}: {step!r}", *difference(wanted, found)]
    return []


def _stage(box, programs, scene):
    command = [box.link, "-S", box.directory / "inner"]
    return Stage(scene, command, box.env, box.home, outer=programs.tmux)


def _once_still(stage, seconds=_STILL_SECONDS):
    screen, since = stage.screen(), time.monotonic()
    while time.monotonic() < since + seconds:
        time.sleep(0.03)
        if (now := stage.screen()) != screen:
            screen, since = now, time.monotonic()
    return screen


def compare(programs, scratch, title, scenes, report):
    """tmux's screens are kept in the scratch folder, for a run that is given it again."""
    path = scratch / "screens.json"
    known = json.loads(path.read_text()) if path.exists() else {}

    def outcome(scene):
        if scene.is_timed or repr(scene) not in known:
            known[repr(scene)] = recorded(programs, scene)
        lines = first_difference(programs, scene, known[repr(scene)])
        if lines and scene.is_timed:  # the minute may have changed between the two
            lines = first_difference(programs, scene, recorded(programs, scene))
        return Pair([], lines)

    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        report.checks(title, dict(zip(scenes, pool.map(outcome, scenes.values()), strict=True)))
    path.write_text(json.dumps(known))


def run(programs, scratch, report, names=SCENES, seeds=SEEDS):
    if names:
        compare(programs, scratch, "scenes", {name: SCENES[name] for name in names}, report)
    if seeds:
        scenes = {f"seed {seed}": random_scene(seed) for seed in seeds}
        compare(programs, scratch, "random scenes", scenes, report)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", nargs="*", help="names or seeds (default: all that compat has)")
    parser.add_argument("--record", action="store_true", help=f"add them to {RECORDINGS.name}")
    arguments.add_to(parser)
    options = parser.parse_args()
    names = [each for each in options.which if not each.isdecimal()]
    seeds = [int(each) for each in options.which if each.isdecimal()]
    report = Report(options.verbose)
    with arguments.prepared(options) as (programs, scratch):
        if options.record:
            known = json.loads(RECORDINGS.read_text()) if RECORDINGS.exists() else {}
            known = {name: recorded(programs, SCENES[name]) for name in (*known, *names)}
            RECORDINGS.write_text(json.dumps(known, indent=0, ensure_ascii=False) + "\n")
        elif options.which:
            run(programs, scratch, report, names, seeds)
        else:
            run(programs, scratch, report)
    return bool(report.missed)


if __name__ == "__main__":
    sys.exit(main())

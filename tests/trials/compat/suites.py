"""The test suites of libtmux and tmuxp, unchanged."""

import subprocess
from typing import NamedTuple

from compat import installing
from compat.sandbox import Pair, Sandbox


class Suite(NamedTuple):
    name: str
    paths: tuple
    goal: int


SUITES = (
    Suite("libtmux", ("tests",), 1035),
    Suite(
        "tmuxp",
        (
            "tests/workspace/test_builder.py",
            "tests/workspace/test_freezer.py",
            "tests/cli/test_load.py",
            "tests/cli/test_freeze.py",
        ),
        106,
    ),
)
_SUMMARY = " short test summary info "


def run_suite(suite, program, folder, log):
    venv = folder / "venv/bin"
    options = ("-q", "-rpfE", "-p", "no:cacheprovider", "--timeout=60")
    # The log takes its name at the end, so that a run which is cut short is never reused.
    unfinished = log.with_suffix(".unfinished")
    with Sandbox(program, venv, SHELL="/bin/bash") as sandbox, unfinished.open("w") as output:
        subprocess.run(
            [venv / "pytest", *options, *suite.paths],
            cwd=folder / f"{suite.name}-{installing.SDISTS[suite.name]}",
            env=sandbox.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    unfinished.replace(log)


def passed_in(log):
    summary = log.read_text(errors="replace").partition(_SUMMARY)[2].splitlines()
    return {line.removeprefix("PASSED ") for line in summary if line.startswith("PASSED ")}


def run(programs, scratch, report):
    folder = installing.suites(scratch)
    for suite in SUITES:
        logs = Pair(*(folder / f"{suite.name}-on-{side}.log" for side in Pair._fields))
        # Real tmux's result cannot change, so a scratch folder that is used again keeps it.
        if not logs.tmux.exists() or len(passed_in(logs.tmux)) < suite.goal:
            run_suite(suite, programs.tmux, folder, logs.tmux)
        run_suite(suite, programs.subject, folder, logs.subject)
        passed = Pair(*map(passed_in, logs))
        details = sorted(passed.tmux - passed.subject)
        if details:
            details.append(f"With --scratch, the tracebacks stay in {logs.subject}")
        counts = Pair(len(passed.tmux), len(passed.tmux & passed.subject))
        report.count(f"{suite.name} tests", counts, suite.goal, details)

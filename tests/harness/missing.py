"""A pytest plugin that skips each test that needs a program which is not installed.

No test has to say what it needs. A missing program's place on the PATH is taken by a script that
notes its name and fails, so it does not matter whether the test starts it or types it at a prompt.
In CI such a test fails, since there every program should have been installed.
"""

import os
import re

import programs
import pytest

from harness import waiting

_NOTES = pytest.StashKey()
_REASON = "needs a program that is not installed: "


@pytest.fixture(scope="session", autouse=True)
def missing_programs(request, tmp_path_factory):
    """Their names."""
    names, folder = programs.missing(), tmp_path_factory.mktemp("missing")
    request.config.stash[_NOTES] = notes = folder / "notes"
    for name in names:
        (folder / name).write_text(f"#!/bin/sh\necho {name} >>'{notes}'\nexit 127\n")
        (folder / name).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        if names:
            patch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
        yield names


def do_without(names):
    __tracebackhide__ = True
    (pytest.fail if os.environ.get("CI") else pytest.skip)(_REASON + " ".join(sorted(names)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _checked(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _checked(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """A stand-in may have started after its test gave up. That must not skip the next test."""
    try:
        return (yield)
    finally:
        if notes := _notes(item):
            notes.unlink()


def _checked(item):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(waiting, "is_hopeless", lambda: _notes(item))
            return (yield)
    finally:
        if notes := _notes(item):
            do_without(set(notes.read_text().split()))


def _notes(item):
    """The file of names, if any stand-in has been started."""
    notes = item.config.stash.get(_NOTES, None)
    return notes if notes and notes.exists() else None


def pytest_unconfigure(config):
    """After pytest's own summary, so that these are the last lines."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    outcomes = reporter.stats if reporter else {}
    reports = [each for kind in ("skipped", "failed", "error") for each in outcomes.get(kind, [])]
    found = [re.search(rf"{_REASON}([\w -]+)", str(report.longrepr)) for report in reports]
    if count := sum(map(bool, found)):
        names = programs.missing()
        reporter.write_line(f"Missing programs, for {count} of the tests: {' '.join(names)}")
        command = " ".join(programs.install_words(names))
        reporter.write_line(f"To install them on Debian or Ubuntu: sudo {command}")

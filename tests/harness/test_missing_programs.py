"""What `make test` does on a machine that lacks a program."""

import subprocess
import sys
from pathlib import Path

import programs
import pytest

TESTS = Path(__file__).parents[1]
SAMPLE = """
import os
from harness import wait_for

def test_that_types_it():
    os.system("zsh")
    wait_for(lambda: False, timeout=600)

def test_that_needs_nothing():
    assert os.system("exit 0") == 0
"""


@pytest.fixture
def path(tmp_path):
    """A folder to be the whole PATH, with every program but zsh and top."""
    (folder := tmp_path / "bin").mkdir()
    for name in programs.PACKAGES.keys() - {"zsh", "top"}:
        script(folder / name, "exit 0")
    (folder / "env").symlink_to("/usr/bin/env")
    return folder


def script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def python(path, *words, **variables):
    env = {"PATH": str(path), "PYTHONPATH": str(TESTS), **variables}
    argv = [sys.executable, *words]
    return subprocess.run(argv, env=env, cwd=path.parent, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("variables", "status", "counts"),
    [({}, 0, "1 passed, 1 skipped"), ({"CI": "true"}, 1, "1 failed, 1 passed")],
)
def test_a_test_is_skipped_and_in_ci_fails(path, variables, status, counts):
    (path.parent / "test_sample.py").write_text(SAMPLE)
    done = python(path, "-m", "pytest", "-p", "harness.missing", **variables)
    summary, names, cure = done.stdout.splitlines()[-3:]
    assert done.returncode == status and counts in summary, done.stdout
    assert names.endswith(": zsh top")
    assert cure.endswith("sudo apt-get install --no-install-recommends zsh procps")


@pytest.mark.parametrize("needs_password", [False, True])
def test_what_is_missing_is_installed_if_no_password_is_needed(path, needs_password):
    script(path / "apt-get", 'echo "apt-get $*"')
    script(path / "true", "exit 0")
    script(path / "sudo", "exit 1" if needs_password else 'shift; exec "$@"')
    source = "import os, programs; os.geteuid = lambda: 1000; programs.install()"
    done = python(path, "-c", source)
    installed = [
        "Installing what the tests need: zsh procps",
        "apt-get update -qq",
        "apt-get install --no-install-recommends zsh procps -qq",
    ]
    assert (done.returncode, done.stdout.splitlines()) == (0, [] if needs_password else installed)

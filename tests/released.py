"""Builds a release from this checkout's history, to try it beside the working tree."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

COMMIT, VERSION = "5f0aa32", "0.2.0"
# Its programs need not work any more, but what it stored must open.
FIRST_COMMIT = "c2a3b52"
_ROOT = Path(__file__).parents[1]


def is_in_checkout(commit=COMMIT):
    """A shallow clone or an unpacked archive lacks it."""
    asking = ["git", "-C", _ROOT, "cat-file", "-e", f"{commit}^{{commit}}"]
    return bool(shutil.which("git")) and not subprocess.call(asking, stderr=subprocess.DEVNULL)


def build(folder, commit=COMMIT):
    """Installs it in a new environment in `folder`, and returns the environment's `bin`."""
    source, home = folder / "source", folder / "venv"
    shutil.unpack_archive(_archive(folder, commit), source)
    _run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    _run(*pip, "install", "--no-deps", "--no-index", *source.glob("dist/*.whl"))
    # The dependencies are borrowed, so that no network is needed. Its own packages come first.
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return home / "bin"


def _archive(folder, commit):
    _run("git", "-C", _ROOT, "archive", "--output", folder / "source.zip", commit)
    return folder / "source.zip"


def _run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

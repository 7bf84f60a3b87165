"""Builds the last release from this checkout's history, to try it beside the working tree."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

COMMIT, VERSION = "c2a3b52", "0.1.0"
_ROOT = Path(__file__).parents[1]


def is_in_checkout():
    """A shallow clone or an unpacked archive lacks it."""
    asking = ["git", "-C", _ROOT, "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return bool(shutil.which("git")) and not subprocess.call(asking, stderr=subprocess.DEVNULL)


def build(folder):
    """Installs it in a new environment in `folder`, and returns the environment's `bin`."""
    source, home = folder / "source", folder / "venv"
    shutil.unpack_archive(_archive(folder), source)
    _run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    _run(*pip, "install", "--no-deps", "--no-index", *source.glob("dist/*.whl"))
    # The dependencies are borrowed, so that no network is needed. Its own packages come first.
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return home / "bin"


def _archive(folder):
    _run("git", "-C", _ROOT, "archive", "--output", folder / "source.zip", COMMIT)
    return folder / "source.zip"


def _run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

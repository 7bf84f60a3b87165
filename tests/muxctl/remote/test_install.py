"""`muxctl -H HOST install` puts this muxd in the user's home there, whole or not at all."""

import json
import os
import shutil
import sys
from glob import glob

import pytest
from harness import MUXCTL, wait_for

from muxctl.remote.installer import _fits


def with_only(mux, far, shell="sh", python=None):
    """The far PATH then has a few tools and this Python, and no muxctl."""
    folder = mux.directory / "bin"
    folder.mkdir()
    for name in ("sh", "cat", "ps"):
        (folder / name).symlink_to(shutil.which(name))
    if python:
        (folder / f"python3.{sys.version_info[1]}").symlink_to(python)
    far.log_in_with(shell, path=folder)
    return folder


def test_first_contact_offers_it_and_another_install_upgrades_the_server(mux, far, near):
    with_only(mux, far, "tcsh", os.path.realpath(sys.executable))
    terminal = near.terminal(MUXCTL, "-H", "far", "attach")
    terminal.expect("muxd is not on far. Install it in ~/.local/share/muxd there? [y/N]")
    terminal.enter("y")
    terminal.expect("session main", timeout=90)
    terminal.enter("kept=42; muxctl -V")
    terminal.expect("muxctl 0.")
    before = mux.json("status")["pid"]
    said = near.run("-H", "far", "install", timeout=90).stdout
    assert "installed muxd" in said and "upgraded its running server" in said
    status = json.loads(near.run("-H", "far", "status", "--json").stdout)
    current = (mux.home / ".local/share/muxd/current").resolve()
    with open(f"/proc/{status['pid']}/cmdline") as file:
        assert status["pid"] != before and file.read().startswith(str(current))
    terminal.enter("echo still $kept")
    terminal.expect("still 42")
    assert (mux.home / ".local/bin/muxctl").resolve() == current / "bin/muxctl"


def test_a_no_installs_nothing(mux, far, near):
    with_only(mux, far)
    terminal = near.terminal(MUXCTL, "-H", "far", "list")
    terminal.expect("[y/N]")
    terminal.enter("")
    assert terminal.wait() == 1
    assert far.network.connections == 1 and not (mux.home / ".local").exists()


def test_a_link_that_dies_meanwhile_leaves_nothing(mux, far, near):
    with_only(mux, far, python=os.path.realpath(sys.executable))
    far.network.rate = 100_000
    installing = near.spawn([MUXCTL, "-H", "far", "install"])
    wait_for(lambda: list(mux.home.glob(".local/share/muxd/releases/*/bin")), "it to begin")
    with far.network.cut():
        assert installing.wait() == 1
    wait_for(lambda: not (mux.home / ".local").exists(), "it to tidy up")


@pytest.mark.skipif(
    bool(glob("/usr/local/bin/python3*") + glob("/usr/local/bin/uv") + glob("/opt/homebrew/bin")),
    reason="the installer would find this machine's own Python",
)
def test_a_python_that_is_too_old_is_named(mux, far, near):
    folder = with_only(mux, far)
    (folder / "python3").write_text('#!/bin/sh\ntest "$1" = -V && echo Python 3.9.2\n')
    (folder / "python3").chmod(0o755)
    done = near.run("-H", "far", "install", check=False)
    assert "it has Python 3.9.2, and muxd needs Python 3.11 or later, or a uv" in done.stderr
    assert done.returncode == 1 and not (mux.home / ".local").exists()


def test_only_packages_that_fit_the_far_python_are_sent():
    own, other = (f"cp3{minor}" for minor in (sys.version_info[1], sys.version_info[1] + 1))
    system = f"manylinux_2_17_{os.uname().machine}"
    fitting = ["py3-none-any", f"{own}-{own}-{system}", f"cp39-abi3-{system}"]
    others = [f"{other}-{other}-{system}", f"{other}-abi3-{system}", "py3-none-win_amd64"]
    others += ["py3-none-manylinux_2_17_s390", f"py3-none-{system.replace('17', '999')}"]
    assert list(filter(_fits, fitting + others)) == fitting


def test_install_needs_a_host(near):
    assert "muxctl -H web install" in near.run("install", check=False).stderr

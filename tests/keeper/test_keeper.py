"""The keeper's end would be every program's. These are the things that must not end it."""

import fcntl
import os
import shutil
import sys

import pytest
from harness import Puppet, processes, wait_for
from harness.killing import kill, status
from harness.upgrading import other_build

from muxd.keeper import systemd

# Each file that the test makes is good for one failure of that method, in the keeper alone.
_FAILING_KEEPER = """
import errno, os, sys

if "--daemon" in sys.orig_argv:
    from muxd.base.channel import Channel
    from muxd.keeper.store import Store

    def fail_once(owner, name):
        method, switch = getattr(owner, name), os.path.join(os.path.dirname(__file__), name)

        def failing(*args, **fields):
            if os.path.exists(switch):
                os.unlink(switch)
                raise OSError(errno.EMSGSIZE, os.strerror(errno.EMSGSIZE))
            return method(*args, **fields)

        setattr(owner, name, failing)

    for name in ("put", "drop", "spawn"):
        fail_once(Store, name)
    fail_once(Channel, "send")
"""
_SYSTEMD_RUN = """#!/bin/sh
echo "$*" >>"$0.calls"
case $* in *$REFUSED*) echo "Unknown assignment: $REFUSED" >&2; exit 1; esac
until [ "$1" = -- ]; do shift; done
shift
IN_STAND_IN=yes exec "$@"
"""


@pytest.mark.parametrize("method", ["put", "drop", "spawn", "send"])
def test_an_unexpected_error_is_logged_and_ends_no_program(mux, method):
    mux.crashes_expected = True
    (mux.directory / "sitecustomize.py").write_text(_FAILING_KEEPER)
    mux.env["PYTHONPATH"] = str(mux.directory)
    puppet, keeper = Puppet(mux).start(), status(mux)["keeper_pid"]
    (mux.directory / method).touch()
    mux.run("new", "other", "-d", "--", "cat", check=False)
    mux.run("kill", "other", check=False)
    wait_for(lambda: "Message too long" in mux.log, "the error in the log")
    mux.new("later", "cat")
    mux.run("send", "main", "alive")
    puppet.expect(b"alive")
    assert status(mux)["keeper_pid"] == keeper


@pytest.mark.parametrize("words", [[], ["--python", sys.executable]], ids=["own", "named"])
def test_one_command_recovers_when_every_python_is_gone(mux, words):
    mux.crashes_expected = True
    puppet = Puppet(mux)
    # The keeper's own environment must go too, or it would fall back to that.
    first, second = other_build(mux, "1"), other_build(mux, "2")
    start = f"import sys; sys.executable = {str(first)!r}; import muxd.__main__"
    assert mux.spawn([first, "-c", start, "--daemon"]).wait() == 0
    puppet.start().print("the screen")
    terminal = mux.attach("main")
    mux.run("upgrade", "--python", second)
    server = status(mux)["pid"]
    for python in (first, second):
        shutil.rmtree(python.parent)
    kill(server)
    if not words:
        advice = mux.run("list", check=False).stderr
        assert "programs still run" in advice and "'muxctl upgrade'" in advice
    mux.run("upgrade", *words)
    terminal.type("alive")
    puppet.expect(b"alive")
    assert "the screen" in mux.capture("main")
    assert not list(mux.socket.parent.glob("*.rescue"))


@pytest.mark.parametrize(
    ("refused", "calls", "in_scope"),
    [("nothing", 1, True), ("OOMPolicy", 2, True), ("--scope", 1, False)],
    ids=["new systemd", "old systemd", "no manager"],
)
def test_it_starts_in_a_scope_of_its_own_where_it_can(mux, refused, calls, in_scope):
    if systemd._would_end_at_logout():
        pytest.skip("in a login that does not linger, muxd stays in the login's scope")
    (stand_in := mux.directory / "systemd-run").write_text(_SYSTEMD_RUN)
    stand_in.chmod(0o755)
    env = {"PATH": f"{mux.directory}:{mux.env['PATH']}", "REFUSED": refused}
    mux.run("new", "main", "-d", "--", "cat", env=env)
    asked = (mux.directory / "systemd-run.calls").read_text().splitlines()
    assert len(asked) == calls and "--property=OOMPolicy=continue" in asked[0]
    assert all(line.startswith("--user --scope") for line in asked)
    with open(f"/proc/{status(mux)['keeper_pid']}/environ") as variables:
        assert ("IN_STAND_IN=yes" in variables.read()) == in_scope


def test_its_directory_is_locked_against_cleaning(mux):
    mux.new("main", "cat")
    keeper, fd = status(mux)["keeper_pid"], os.open(mux.socket.parent, os.O_RDONLY)
    try:
        with pytest.raises(BlockingIOError):
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as systemd-tmpfiles does
        mux.run("shutdown")
        wait_for(lambda: not processes.alive(keeper), "the keeper to end")
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        os.close(fd)

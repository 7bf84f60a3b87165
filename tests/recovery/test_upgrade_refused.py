"""An upgrade that fails, or is interrupted, changes nothing."""

import os
import subprocess

from harness import MUXCTL, Puppet, processes, wait_for, wait_until_equal
from harness.upgrading import Usage, other_build, steady_typing
from harness.waiting import TIMEOUT

_FAILS_TO_ADOPT = """
def _rebuild(self, rebuild=Restoration.__init__, **services):
    rebuild(self, **services)
    raise RuntimeError("cannot adopt")
_rebuild.__annotations__ = Restoration.__init__.__annotations__
Restoration.__init__ = _rebuild
"""
_ENDS_IN_ADOPTION = "import os\nRestoration.__init__ = lambda self: os._exit(9)"


def held_back(mux):
    """A build that starts only once the FIFO is opened for writing."""
    os.mkfifo(gate := mux.directory / "gate")
    return other_build(mux, "2", {"muxd/server/main.py": f"open({str(gate)!r}).read()"}), gate


def test_a_broken_build_is_refused_with_a_reason(mux):
    mux.crashes_expected = True
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    mux.run("upgrade")  # from here on the keeper holds a checkpoint
    wait_for(lambda: mux.client(terminal), "the client")
    old = mux.json("status")
    restore = "muxd/recovery/restore.py"
    reasons = {
        mux.directory / "missing": "No such file",
        "/bin/true": "status 0",
        other_build(mux, "2", {"muxd/pane/pane.py": "import not_installed"}): "not_installed",
        other_build(mux, "3", {restore: _ENDS_IN_ADOPTION}): "status 9",
        other_build(mux, "4", {restore: _FAILS_TO_ADOPT}): "cannot adopt",
    }
    terminal.type("first")  # the keeper holds a client's record of input from its first key on
    puppet.expect(b"first")
    held = Usage.of(old["keeper_pid"]).descriptors
    family = set(processes.children(old["keeper_pid"]))
    said = {}
    with steady_typing(terminal) as typed:
        for python in reasons:
            done = mux.run("upgrade", "--python", python, check=False)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
            assert mux.json("status")["pid"] == old["pid"]
            said[python] = done.stderr
    puppet.expect(b"first" + b"".join(typed))
    puppet.print("still here")
    terminal.expect("still here")
    wait_until_equal(lambda: set(processes.children(old["keeper_pid"])), family)
    wait_for(lambda: Usage.of(old["keeper_pid"]).descriptors <= held, "descriptors to close")
    assert [said[python] for python in reasons if reasons[python] not in said[python]] == []

    # A refused build is not the one that a crash brings back.
    processes.kill_all([old["pid"]])
    assert mux.json("status")["version"] == old["version"]


def test_a_build_that_hangs_up_is_refused_and_ended(mux):
    mux.new("main", "cat")
    old = mux.json("status")
    family = set(processes.children(old["keeper_pid"]))
    (python := mux.directory / "hangs-up").write_text("#!/bin/sh\nexec sleep 600 3>&-\n")
    python.chmod(0o755)
    done = mux.run("upgrade", "--python", python, check=False)
    assert done.returncode == 1 and "carries on" in done.stderr
    wait_until_equal(lambda: set(processes.children(old["keeper_pid"])), family)
    assert mux.json("status")["pid"] == old["pid"]


def test_an_older_build_refuses_newer_state(mux):
    puppet = Puppet(mux).start()
    newer = other_build(mux, "2", {"muxd/recovery/format.py": "STATE_VERSION += 1"})
    mux.run("upgrade", "--python", newer)
    old = mux.json("status")
    done = mux.run("upgrade", check=False)
    assert done.returncode == 1 and "version" in done.stderr
    assert (mux.json("status")["pid"], old["version"]) == (old["pid"], "2")
    mux.run("send", "main", "alive")
    puppet.expect(b"alive")


def test_a_second_upgrade_is_refused_and_a_caller_may_give_up(mux):
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    python, gate = held_back(mux)
    old = mux.json("status")
    family = set(processes.children(old["keeper_pid"]))

    def begin():
        caller = mux.spawn([MUXCTL, "upgrade", "--python", python], stderr=subprocess.PIPE)
        wait_for(lambda: set(processes.children(old["keeper_pid"])) - family, "the candidate")
        return caller

    with steady_typing(terminal) as typed:
        begin().kill()
        wait_until_equal(lambda: set(processes.children(old["keeper_pid"])), family)
        assert mux.json("status")["pid"] == old["pid"]

        first = begin()
        second = mux.run("upgrade", check=False)
        assert second.returncode == 1 and "already" in second.stderr
        # The old server works on meanwhile, and what it does is handed over too.
        mux.new("meanwhile", "sh", "-c", "echo hello; exec cat")
        mux.run("resize", "meanwhile", "50x10")
        mux.run("rename", "main", "renamed")
        mux.expect("meanwhile", "hello")
        sessions = mux.json("list")
        gate.write_text("")
        assert first.wait(TIMEOUT) == 0
    puppet.expect(b"".join(typed))
    assert mux.json("status")["version"] == "2"
    assert mux.json("list") == sessions and mux.capture("meanwhile").strip() == "hello"

"""A pane's memory goes when the pane does, with no help from the garbage collector."""

import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest
from harness import MUXCTL, PROMPT, wait_for, wait_until_equal
from harness.killing import status

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

# Each screen that is alive, live or copied, leaves a file in the directory.
_SITE = """
import sys

if sys.orig_argv[-1] == "muxd.server":
    import gc, os, weakref
    from muxd.screen.engine import Terminal

    gc.disable()
    gc.collect = None
    make = Terminal.__init__

    def counted(self, handle):
        make(self, handle)
        open(path := f"{DIRECTORY}/{os.getpid()}-{id(self)}", "w").close()
        weakref.finalize(self, os.unlink, path)

    Terminal.__init__ = counted
"""


@pytest.fixture
def alive(mux):
    """A function that counts the server's screens and rings."""
    (site := mux.directory / "site").mkdir()
    (screens := mux.directory / "screens").mkdir()
    (site / "sitecustomize.py").write_text(f"DIRECTORY = {str(screens)!r}\n{_SITE}")
    mux.env["PYTHONPATH"] = str(site)
    mux.new("other", "cat")

    def count():
        pid = status(mux)["pid"]
        rings = Path(f"/proc/{pid}/maps").read_text().count("muxd-ring")
        return len(list(screens.glob(f"{pid}-*"))), rings

    return count


def put_to_use(mux, pane):
    """Everything that can hold a pane. Returns a client that is attached to it."""
    terminal = mux.attach(pane)
    terminal.expect(PROMPT)
    mux.run("run", pane, "-c", "seq 2000")
    mux.run("capture", pane, "--history")
    mux.run("record", pane, f"{pane}.cast")
    mux.run("publish", pane, mux.directory / pane)
    mux.run("wait", pane, "--text", "never", "--timeout", "0.01", check=False)
    mux.spawn([MUXCTL, "tail", pane, "-f"], stdout=PIPE).stdout.readline()
    terminal.type("\x02[\x1b[5~\x1b[<0;2;2M")
    wait_for(lambda: "2000" not in terminal.text, "copy mode to scroll")
    return terminal


@pytest.mark.parametrize("client", ["attached", "detached", "disconnected"])
def test_a_killed_session_is_freed(mux, alive, client):
    mux.new("main")
    terminal = put_to_use(mux, "%1")
    assert alive() == (3, 2)
    if client == "detached":
        mux.run("detach", "main")
    elif client == "disconnected":
        terminal.process.kill()
        wait_until_equal(lambda: mux.json("clients"), [])
    mux.run("kill", "main")
    wait_until_equal(alive, (1, 1))


def test_a_pane_that_is_killed_in_the_midst_of_work_is_freed(mux, alive):
    mux.new("main")
    mux.expect("main", PROMPT)
    stalled = mux.attach("main")
    stalled.stall()
    scripts = [["wait", "main", "--text", "never"], ["run", "main", "-c", "yes | cat -n"]]
    waiting = [mux.spawn([MUXCTL, *words], stdout=DEVNULL, stderr=DEVNULL) for words in scripts]
    wait_for(lambda: mux.client(stalled)["skips"], "a flood")
    waiting.append(mux.spawn([MUXCTL, "send", "main", "line\n" * 20_000], stderr=DEVNULL))
    wait_for(lambda: mux.json("panes", "main")[0]["input_queued"], "input to be queued")
    mux.run("kill", "main")
    assert all(script.wait(20) for script in waiting)
    wait_until_equal(alive, (1, 1))


@pytest.mark.parametrize("beside", ["split", "window"])
def test_a_pane_that_closes_under_a_client_is_freed(mux, alive, beside):
    pane = mux.run(beside, "other").stdout.strip()
    put_to_use(mux, pane)
    mux.run("send", pane, "exit", "--enter")
    wait_until_equal(alive, (1, 1))


def test_popups_and_what_formats_and_the_chooser_have_shown_are_freed(mux, alive):
    mux.new("main")
    mux.run("set", "status", "on")
    mux.run("set", "status_right", "#{S:#{P:#T#(echo #D)}}")
    mux.run("hook", "pane_closed", "message #D")
    mux.run("respawn", "main")
    terminal = mux.attach("other")
    terminal.expect("%0%1")
    terminal.type("\x02:popup -c 'echo inside; cat'\r")
    terminal.expect("inside")
    terminal.type("\x04\x02wmain")
    terminal.expect(PROMPT)
    mux.run("kill", "main")
    wait_until_equal(alive, (1, 1))


def test_an_inherited_pane_is_freed(mux, alive):
    mux.new("main")
    put_to_use(mux, "%1")
    mux.run("upgrade")
    mux.run("kill", "main")
    wait_until_equal(alive, (1, 1))


def test_a_pane_that_tmuxs_commands_have_used_is_freed(mux, alive):
    for line in ("new-window cat", "copy-mode", "choose-tree", "kill-window"):
        mux.run("tmux", "--", *line.split())
    wait_until_equal(alive, (1, 1))

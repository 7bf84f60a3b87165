"""Each release hands its work to this one, and the last one's clients still drive this server."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import released
from harness import PROMPT, Puppet, wait_for, wait_until_equal
from harness.killing import crash
from harness.rebooting import reboot
from harness.visitors import Visitor, at_prompt, confine
from harness.waiting import TIMEOUT

import muxd
import muxproto
from muxproto import __version__

pytestmark = pytest.mark.skipif(
    not released.is_in_checkout(released.FIRST_COMMIT), reason="this checkout lacks the releases"
)

API_USER = """
import sys
import muxctl, muxproto

print(muxproto.__version__)
with muxctl.Client() as client, client.new("api", ["sh"], size=(60, 12)) as session:
    pane = session.pane
    done = pane.run("echo $((6 * 7)); (exit 3)", timeout=20)
    print(done.status, done.output.strip())
    mark = pane.send("echo port-$((40 + 40))", enter=True)
    print(pane.wait(r"port-(\\d+)", after=mark, timeout=20).groups, "port-80" in pane.capture())
    second = pane.split(["sh", "-c", "read line; exit 5"])
    print(len(session.panes()), pane.info()["cols"])
    second.keys("Enter")
    print(second.wait_exit(timeout=20))
    try:
        pane.wait("never", timeout=0.01)
    except muxctl.TimedOut as error:
        print("port-80" in error.detail)
"""


@pytest.fixture(scope="module")
def old_bin(tmp_path_factory):
    return released.build(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def first_bin(tmp_path_factory):
    return released.build(tmp_path_factory.mktemp("first"), released.FIRST_COMMIT)


@pytest.fixture
def old(mux, old_bin):
    return runner(mux, old_bin)


@pytest.fixture
def first(mux, first_bin):
    return runner(mux, first_bin)


def runner(mux, old_bin):
    """Runs a program of a release, and gives its output."""

    def run(program, *words, status=0):
        options = {"env": mux.environment(), "cwd": mux.home, "timeout": TIMEOUT, "text": True}
        argv = [old_bin / program, *map(str, words)]
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, **options)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run


def test_work_carries_on_through_an_upgrade_and_then_a_crash(mux, old, old_bin):
    console, puppet = confine(mux), Puppet(mux)
    old("muxd", "--daemon", "--console")
    terminal = mux.terminal(old_bin / "muxctl", "attach", "main")
    terminal.expect(PROMPT)
    old("muxctl", "set", "pane_border_status", "off")  # or the titles would take a row
    old("muxctl", "split", "main", "--right", "--", *puppet.argv)
    lines = [f"line {number}" for number in range(200)]
    puppet.print("\r\n".join(lines))
    terminal.expect(lines[-1])
    old("muxctl", "run", "%0", "-c", "kept=yes; echo left side")
    before, panes = mux.json("status"), mux.json("panes")
    assert before["version"] == released.VERSION
    typed = b""

    with Visitor(console) as visitor:
        at_prompt(visitor)
        for name, change in (
            ("upgraded", lambda: mux.run("upgrade", "--python", sys.executable)),
            ("crashed", lambda: crash(mux)),
        ):
            screens = [mux.capture(pane["id"], "--history") for pane in panes]
            server = mux.json("status")["pid"]
            change()
            now = mux.json("status")
            assert (now["version"], now["keeper_pid"]) == (__version__, before["keeper_pid"])
            assert now["pid"] != server
            for key in ("id", "pid", "x", "y", "cols", "rows", "focused"):
                assert [pane[key] for pane in mux.json("panes")] == [pane[key] for pane in panes]
            assert [mux.capture(pane["id"], "--history") for pane in panes] == screens

            terminal.type(name)
            puppet.expect(typed := typed + name.encode())
            lines.append(f"now {name}")
            puppet.print(f"\r\n{lines[-1]}")
            terminal.expect(lines[-1])
            assert "left side" in terminal.text
            assert mux.capture("%1", "--history").splitlines() == lines
            assert mux.run("run", "%0", "-c", "echo $kept").stdout == "yes\n"
            assert at_prompt(visitor).ask("list")[1].startswith("main ")

            # The old keeper must also start and reap programs for the new server.
            failed = mux.run("window", "-d", "--", "sh", "-c", "echo why; exit 4").stdout.strip()
            assert mux.run("wait", failed, "--exit", check=False).returncode == 4
            assert mux.capture(failed).strip() == "why"
            terminal.type("\x02o\x02o")
            wait_until_equal(lambda: mux.client(terminal)["pane"], "%1")
    terminal.type("\x02d")
    assert terminal.wait() == 0

    reboot(mux)
    mux.run("restore")
    assert mux.run("run", "main:0.0", "--", "pwd").stdout == f"{mux.home}\n"
    mux.expect("main:0.1", "to run: ")


def test_its_queued_input_outlasts_its_crash(mux, old, old_bin):
    old("muxd", "--daemon")
    os.mkfifo(mux.home / "go")
    deaf = "stty raw -echo; echo ready; read _ <go; cat >got"
    old("muxctl", "new", "main", "-d", "--", "sh", "-c", deaf)
    mux.expect("main", "ready")
    terminal = mux.terminal(old_bin / "muxctl", "attach", "main")
    wait_for(lambda: mux.client(terminal), "the attach")
    terminal.type(typed := "".join(f"{n}," for n in range(30_000)))
    wait_for(lambda: not terminal.untyped and mux.json("panes")[0]["input_queued"] > 90_000, "keys")
    # The keeper starts whatever is installed by now.
    with installed_in_place_of(old_bin):
        assert crash(mux)["version"] == __version__
    (mux.home / "go").write_text("\n")
    wait_until_equal(lambda: mux.written("got"), typed)


@contextmanager
def installed_in_place_of(old_bin):
    (packages,) = old_bin.parent.glob("lib/python*/site-packages")
    paths = [str(Path(each.__file__).parents[1]) for each in (muxd, muxproto)]
    (hook := packages / "sitecustomize.py").write_text(f"import sys; sys.path[:0] = {paths}")
    try:
        yield
    finally:
        hook.unlink()


def test_what_the_first_release_stored_opens_though_its_client_is_told_off(mux, first, first_bin):
    mux.configure('prefix = "C-a"\ncolors.accent = 3\n[bindings]\nc = false\nv = "send {pane} hi"')
    first("muxd", "--daemon")
    terminal = mux.terminal(first_bin / "muxctl", "attach", "main")
    terminal.expect(PROMPT)
    first("muxctl", "record", "main", "cast")
    terminal.type("\x01[Vy")
    wait_until_equal(lambda: first("muxctl", "buffer"), f"{PROMPT}\n")
    first("muxctl", "run", "main", "-c", "kept=yes; seq 100")
    history = first("muxctl", "capture", "main", "--history")
    assert "too old for this muxctl" in mux.run("list", check=False).stderr
    mux.configure("a mistake")
    mux.run("upgrade")
    assert terminal.wait() == 1 and b"too old for the server" in terminal.raw
    crash(mux)
    assert mux.capture("main", "--history") == history
    assert mux.run("get", "accent").stdout == "colour3\n"
    assert mux.run("buffer").stdout == f"{PROMPT}\n"
    assert mux.run("run", "main", "-c", "echo $kept").stdout == "yes\n"
    wait_for(lambda: "yes" in mux.written("cast").rpartition("100")[2], "the recording")
    assert all(map(json.loads, mux.written("cast").splitlines()))
    terminal = mux.attach("main")
    terminal.type("\x01c\x01v")
    terminal.expect(f"{PROMPT} hi")

    # Its keeper also serves for what is new, and its panes are saved though they have no origin.
    assert "give -- CMD" in mux.run("respawn", "main", check=False).stderr
    mux.run("bind", "--table", "root", "M-p", "popup -c 'echo inside; cat'")
    terminal.type("\x1bp")
    terminal.expect("│inside")
    mux.configure("")
    reboot(mux)
    mux.run("restore")
    assert mux.run("run", "main", "--", "pwd").stdout == f"{mux.home}\n"


def test_the_released_muxctl_drives_this_server(mux, old, old_bin):
    mux.new("first", "cat")
    old("muxctl", "new", "work", "-d", "--size", "70x20")
    assert old("muxctl", "run", "work", "-c", "echo $((6 * 7)); (exit 3)", status=3) == "42\n"
    mark = old("muxctl", "send", "work", "echo a$((1 + 1))", "--enter", "--mark").strip()
    old("muxctl", "wait", "work", "--text", "^a2$", "--after", mark)
    assert "a2" in old("muxctl", "capture", "work").split("\n")
    pane = old("muxctl", "split", "work", "--", "cat").strip()
    assert "work" in old("muxctl", "list") and pane in old("muxctl", "panes")
    assert json.loads(old("muxctl", "status", "--json"))["version"] == __version__
    assert [row["id"] for row in json.loads(old("muxctl", "panes", "work", "--json"))][1] == pane

    terminal = mux.terminal(old_bin / "muxctl", "attach", "work")
    terminal.expect("a2")
    terminal.enter("typed")
    mux.expect(pane, "typed\ntyped")
    old("muxctl", "upgrade", "--python", sys.executable)
    terminal.type("\x02c")
    wait_for(lambda: len(mux.json("panes", "work")) == 3, "a new window")
    terminal.type("\x02d")
    assert terminal.wait() == 0
    old("muxctl", "kill", "work")
    old("muxctl", "capture", "work", status=1)


def test_the_released_python_api_drives_this_server(mux, old):
    mux.new("first", "cat")
    printed = old("python", "-c", API_USER).splitlines()
    assert printed == [released.VERSION, "3 42", "['80'] True", "2 60", "5", "True"]
    assert [session["name"] for session in mux.json("list")] == ["first"]

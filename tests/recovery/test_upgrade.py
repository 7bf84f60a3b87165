"""What an upgrade keeps."""

import json
import os
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import serial
from harness import MUXCTL, MUXD, PROMPT, Puppet, wait_for, wait_until_equal
from harness.upgrading import other_build, upgrade_under_load
from harness.waiting import TIMEOUT

from muxctl import Client

OTHER_ENGINE = {"muxd/screen/library.py": 'ENGINE = "another engine"'}
_MODES = (1, 7, 25, 1002, 1004, 1006, 1049, 2004, 2031)
_QUERIES = "".join(f"\x1b[?{mode}$p" for mode in _MODES) + "\x1b[?u\x1b[6n\x1b[c"


@pytest.fixture
def client(mux):
    with Client(mux.socket) as client:
        yield client


def everything(client):
    panes = client.call("panes")
    for pane in panes:
        del pane["input_high_water"], pane["input_unread_seconds"]
        chunks = client.stream("capture", target=pane["id"], history=True, join=True, format="ansi")
        pane["lines"] = b"".join(chunks).split(b"\n")
    return client.list(), panes


def answers(puppet):
    start = len(puppet.received)
    puppet.print(_QUERIES)
    wait_for(lambda: puppet.received[start:].endswith(b"c"), "the answers")
    return puppet.received[start:]


@pytest.mark.parametrize("changes", [{}, OTHER_ENGINE], ids=["snapshot", "painted"])
def test_another_build_keeps_sessions_screens_and_modes(mux, client, changes):
    editor = Puppet(mux).start("editor", size="60x12")
    editor.print("".join(f"\x1b[3{n % 8}mline {n} 漢é\x1b[m\r\n" for n in range(300)) + "w" * 150)
    editor.print("\x1b]2;a title\x07\x1b[?1049h\x1b[?1;1002;1004;1006;2004;2031h\x1b[?25l\x1b[>5u")
    editor.print("\x1b[2;9r\x1b[4;7H\x1b[1;44mfull screen")
    halves = {
        Puppet(mux).start("csi"): (b"ready\x1b[3", b"1mred"),
        Puppet(mux).start("utf8"): (b"ready\xe6\xbc", b"\xa2!"),
        Puppet(mux).start("osc"): (b"ready\x1b]2;ha", b"lf\x07done"),
    }
    for puppet, (first, _) in halves.items():
        puppet.print(first)
    mux.new("work", "cat")
    mux.run("split", "work", "--right", "--", "cat")
    mux.run("zoom", mux.run("split", "work", "--", "cat").stdout.strip())
    mux.run("window", "work", "-d", "--name", "logs", "--", "cat")
    mux.run("resize", "work:0", "101x31")
    mux.new("ended", "sh", "-c", "echo last words; exit 7")
    assert mux.run("wait", "ended", "--exit", check=False).returncode == 7
    modes = answers(editor)
    before, old = everything(client), client.status()

    mux.run("upgrade", "--python", other_build(mux, "9.9.9", changes))

    new = client.status()
    assert (new["version"], new["keeper_pid"]) == ("9.9.9", old["keeper_pid"])
    assert everything(client) == before
    assert answers(editor) == modes
    assert mux.run("wait", "ended", "--exit", check=False).returncode == 7
    for puppet, (_, second) in halves.items():
        puppet.print(second)
    for name, text in {"csi": "readyred", "utf8": "ready漢!", "osc": "readydone"}.items():
        wait_until_equal(lambda name=name: mux.capture(name).strip(), text)
    assert client.call("panes", target="osc")[0]["title"] == "half"
    # The pen, the margins and the screen behind this one are still there.
    editor.print("!\x1b[9;1H\n\x1b[12;1Hscrolled")
    mux.expect("editor", "scrolled")
    assert mux.capture("editor").split("\n")[2] == "      full screen!"
    assert "full screen!" in mux.capture("editor", "--format", "ansi")
    editor.print("\x1b[?1049l")
    mux.expect("editor", "line 299")
    lines = mux.capture("editor", "--history", "--join").strip().split("\n")
    assert lines == [*(f"line {n} 漢é" for n in range(300)), "w" * 150]
    fresh = mux.run("window", "work", "--", "cat").stdout.strip()
    assert fresh not in [pane["id"] for pane in before[1]]


def test_every_line_and_key_arrives_once(mux):
    upgrade_under_load(mux, 3)


def test_clients_keep_their_places_and_the_active_one_stays_active(mux, client):
    puppets = [Puppet(mux).start(), Puppet(mux), Puppet(mux)]
    mux.run("split", "main", "-d", "--", *puppets[1].argv)
    mux.run("window", "main", "-d", "--", *puppets[2].argv)
    for number, puppet in enumerate(puppets):
        puppet.print(f"pane {number}")
    terminals = [mux.attach("main", cols=cols) for cols in (70, 80, 90)]
    watcher = mux.attach("main", "-r")
    for number, target in ((0, "main:0.0"), (2, "main:1"), (1, "main:0.1")):
        terminals[number].type(f"\x02:focus {target}\r")
        terminals[number].expect(f"pane {number}")
        terminals[number].type("a")
        puppets[number].expect(b"a")

    def places():
        names = ("id", "window", "pane", "cols", "active", "read_only")
        return {row["terminal"]: [row[name] for name in names] for row in client.clients()}

    before, sessions = places(), client.list()
    assert mux.client(terminals[1])["active"]
    mux.run("upgrade")
    wait_until_equal(places, before)
    assert client.list() == sessions
    watcher.type("ignored")
    for terminal, puppet in zip(terminals, puppets, strict=True):
        terminal.type("b")
        puppet.expect(b"ab")
        puppet.print(text := f" {terminal.name}")
        terminal.expect(text)
        terminal.type("\x02d")
        assert terminal.wait() == 0 and terminal.settings() == terminal.initial_settings


def test_a_client_sees_no_line_twice_and_keeps_half_a_binding(mux):
    mux.configure("hints = false")  # they would cover the lines
    puppet = Puppet(mux).start()
    terminal = mux.attach("main")
    lines = [f"line {n}" for n in range(120)]
    puppet.print("".join(f"{line}\r\n" for line in lines[:60]))
    terminal.expect("line 59")
    terminal.type("\x02")
    wait_for(lambda: mux.client(terminal)["bytes_in"], "the prefix")
    mux.run("upgrade")
    puppet.print("".join(f"{line}\r\n" for line in lines[60:]))
    terminal.expect("line 119")
    assert [line for line in terminal.all_lines if line.startswith("line")] == lines
    terminal.type("d")
    assert terminal.wait() == 0 and puppet.received == b""


def test_commands_recordings_and_queued_input_carry_on(mux, client):
    os.mkfifo(gate := mux.home / "gate")
    os.mkfifo(mux.home / "deaf")
    mux.new("shell")
    mux.new("job", "sh", "-c", "stty -echo; read a; echo one; read b; echo two; exit 5")
    mux.new("deaf", "sh", "-c", "stty raw -echo; echo ready; exec >heard; : <deaf; exec cat")
    mux.expect("shell", PROMPT)
    mux.expect("deaf", "ready")
    queued = b"".join(b"%d," % n for n in range(30_000))
    mux.attach("deaf").type(queued)
    wait_for(lambda: client.call("panes", target="deaf")[0]["input_queued"], "a queue")
    mux.run("record", "job", "job.cast")

    def start(*words):
        return mux.spawn([MUXCTL, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    events = start("events")
    assert b"subscribed" in events.stdout.readline()
    run = start("run", "shell", "-c", "echo before; echo x >>runs; cat gate; (exit 3)")
    assert run.stdout.readline() == b"before\n"
    text, end = start("wait", "job", "--text", "two"), start("wait", "job", "--exit")
    tail = start("tail", "job", "-f", "--plain")
    mux.run("send", "job", "--enter")
    assert tail.stdout.readline() == b"one\n"
    wait_until_equal(lambda: client.status()["connections"], 7)
    mux.new("earlier", "cat")

    mux.run("upgrade")

    mux.new("later", "cat")
    gate.write_text("after\n")
    (mux.home / "deaf").write_text("")
    mux.run("send", "job", "--enter")
    assert (run.communicate(timeout=TIMEOUT), run.returncode) == ((b"after\n", b""), 3)
    assert (mux.home / "runs").read_text() == "x\n"
    assert (tail.communicate(timeout=TIMEOUT), tail.returncode) == ((b"two\n", b""), 0)
    assert (text.wait(TIMEOUT), end.wait(TIMEOUT)) == (0, 5)
    wait_until_equal((mux.home / "heard").read_bytes, queued)
    mux.run("shutdown")
    told = [json.loads(line) for line in events.stdout]
    created = [e["session"] for e in told if e["event"] == "session_created"]
    assert created == ["earlier", "later"], told
    _header, *frames = map(json.loads, (mux.home / "job.cast").read_text().splitlines())
    output = "".join(data for _, kind, data in frames if kind == "o")
    assert (output.count("one"), output.count("two")) == (1, 1)
    assert [frame[0] for frame in frames] == sorted(frame[0] for frame in frames)


def test_a_send_that_is_waiting_for_the_program_delivers_each_byte_once(mux, client):
    os.mkfifo(gate := mux.home / "gate")
    mux.new("deaf", "sh", "-c", "stty raw -echo; echo ready; exec >heard; : <gate; exec cat")
    mux.expect("deaf", "ready")
    (text := mux.home / "text").write_bytes(b"".join(b"%d," % n for n in range(300_000)))
    with text.open() as file:
        send = mux.spawn([MUXCTL, "send", "deaf"], stdin=file, stderr=subprocess.PIPE)
    wait_for(lambda: client.call("panes")[0]["input_queued"], "a queue")
    mux.run("upgrade")
    gate.write_text("")
    assert (send.communicate(timeout=TIMEOUT)[1], send.returncode) == (b"", 0)
    heard = mux.home / "heard"
    wait_for(lambda: heard.stat().st_size >= text.stat().st_size, "all the text")
    assert heard.read_bytes() == text.read_bytes()


def masters(pid):
    """The devices whose master the process holds."""
    found = set()
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):
            if index := info.read_text().partition("tty-index:")[2].split():
                found.add(f"/dev/pts/{index[0]}")
    return found


def test_visitors_stay_connected_and_no_master_is_orphaned(mux, client):
    links = mux.directory / "run" / "console", mux.directory / "run" / "pane"
    mux.spawn([MUXD, "--console", links[0]])
    wait_for(links[0].exists, "the console")
    puppet = Puppet(mux).start()
    mux.run("publish", "main", links[1])
    devices = list(map(os.readlink, links))
    (pane,) = client.call("panes")
    expected = {*devices, os.readlink(f"/proc/{pane['pid']}/fd/0")}
    with ExitStack() as stack:
        console, visitor = (
            stack.enter_context(serial.Serial(str(link), timeout=TIMEOUT)) for link in links
        )
        for turn in (1, 2):
            console.write(b"\x03li")
            assert console.read_until(b"muxd> li").endswith(b"muxd> li")
            mux.run("upgrade")
            visitor.write(b"key")
            puppet.expect(b"key" * turn)
            puppet.print(f"turn {turn}\n")
            assert visitor.readline() == b"turn %d\n" % turn
            console.write(b"st\r")
            assert b"main" in console.read_until(b"\r\nmuxd> ")
            status = client.status()
            assert list(map(os.readlink, links)) == devices
            assert masters(status["pid"]) | masters(status["keeper_pid"]) == expected
    mux.run("unpublish", "main")
    assert not links[1].is_symlink()
    wait_until_equal(
        lambda: masters(status["pid"]) | masters(status["keeper_pid"]), expected - {devices[1]}
    )

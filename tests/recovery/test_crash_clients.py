"""What people and scripts see while the server, or the keeper, dies under them."""

import json
import os
import select
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import MUXCTL, PROMPT, Emulator, Puppet, processes, wait_for, wait_until_equal
from harness.killing import crash, held, kill, rig, status

NOTICE = "reconnecting"


def background(mux, *words):
    """The process, and the file that it prints to."""
    path = mux.home / "-".join(words[:2])
    with path.open("wb") as file:
        return mux.spawn([MUXCTL, *words], stdout=file, stderr=PIPE, text=True), path


def test_clients_return_as_they_were_and_can_leave_meanwhile(mux):
    rig(mux)
    puppet = Puppet(mux).start()
    puppet.print("the screen")
    active, passive, leaver = (mux.attach("main", cols=cols) for cols in (90, 100, 110))
    active.type("a")
    puppet.expect(b"a")
    with held(mux):
        for terminal in (active, passive, leaver):
            terminal.expect(NOTICE)
        active.type("typed meanwhile é")
        leaver.type("\x02d")
        assert leaver.wait() == 0
        assert "detached" in leaver.text
        assert leaver.settings() == leaver.initial_settings
    puppet.expect("atyped meanwhile é".encode())
    for terminal in (active, passive):
        wait_for(lambda t=terminal: NOTICE not in t.text and "the screen" in t.text, "a repaint")

    # With nothing typed, the order in which they return must not choose the active one.
    crash(mux)
    puppet.print(" again")
    for terminal in (active, passive):
        terminal.expect("the screen again")
    assert mux.client(active)["active"] and not mux.client(passive)["active"]
    assert mux.json("list")[0]["cols"] == 90

    keeper = status(mux)["keeper_pid"]
    with held(mux):
        active.expect(NOTICE)
        kill(keeper)
    for terminal in (active, passive):
        assert terminal.wait() == 1
        assert "lost the server" in terminal.text
        assert terminal.settings() == terminal.initial_settings


def test_scripts_carry_on_and_a_program_that_ended_in_the_gap_reports(mux):
    rig(mux)
    os.mkfifo(mux.home / "go")
    mux.new("job", "sh", "-c", "echo before; cat go; exit 7")
    mux.new("shell")
    mux.expect("shell", PROMPT)
    job = mux.json("panes")[0]["pid"]
    mux.run("record", "job", "job.cast")
    watcher = mux.attach("job")
    exiting, _ = background(mux, "wait", "job", "--exit")
    matching, _ = background(mux, "wait", "shell", "--text", "ran-2")
    tail, tailed = background(mux, "tail", "job", "-f", "--plain")
    events, heard = background(mux, "events")
    line = "touch started; until [ -e end ]; do sleep 0.02; done; echo ran-$((1+1)) | tee -a once"
    run, ran = background(mux, "run", "shell", "-c", line)
    wait_for(lambda: (mux.home / "started").exists() and status(mux)["connections"] >= 7)
    wait_until_equal(tailed.read_text, "before\n")
    with held(mux):
        (mux.home / "go").write_text("in the gap\n")
        wait_for(lambda: processes.state(job) is None, "the program to end")
    assert exiting.wait(20) == 7, exiting.stderr.read()
    assert watcher.wait() == 7
    assert "in the gap" in watcher.text
    assert tail.wait(20) == 0, tail.stderr.read()
    assert tailed.read_text() == "before\nin the gap\n"

    (mux.home / "end").touch()
    assert matching.wait(20) == 0
    if run.wait(20) == 0:
        assert ran.read_text() == "ran-2\n"
    else:
        (complaint,) = run.stderr.read().splitlines()
        assert "server" in complaint
    assert mux.run("run", "shell", "-c", "cat once").stdout == "ran-2\n"
    mux.new("afterwards")
    wait_for(lambda: "afterwards" in heard.read_text(), "events to go on")
    assert events.poll() is None
    assert all(map(json.loads, heard.read_text().splitlines()))

    header, *rows = map(json.loads, (mux.home / "job.cast").read_text().splitlines())
    assert header["version"] == 2
    played = Emulator(header["width"], header["height"])
    played.feed("".join(data for _, kind, data in rows if kind == "o").encode())
    assert played.rows[:3] == ["before", "in the gap", ""]
    assert ["m", "the server restarted"] in [row[1:] for row in rows]
    times = [seconds for seconds, *_ in rows]
    assert times == sorted(times)


def test_scripts_that_return_after_their_pane_has_closed_get_its_last_words(mux):
    rig(mux)
    os.mkfifo(mux.home / "go")
    mux.new("job", "sh", "-c", "echo before; cat go")
    watcher = mux.attach("job")
    watcher.expect("before")
    matching, _ = background(mux, "wait", "job", "--text", "last words")
    wait_for(lambda: status(mux)["connections"] == 3)
    for sent in ("its greeting", "its request"):
        wait_for(lambda: processes.state(matching.pid) == "S", f"wait to have sent {sent}")
        status(mux)
    tail, tailed = background(mux, "tail", "job", "-f", "--plain")
    wait_until_equal(tailed.read_text, "before\n")
    with processes.stopped(tail.pid), processes.stopped(matching.pid):
        with held(mux):
            (mux.home / "go").write_text("last words\n")
        assert watcher.wait() == 0
        assert mux.json("list") == []
    assert matching.wait(20) == 0, matching.stderr.read()
    assert tail.wait(20) == 0, tail.stderr.read()
    assert tailed.read_text() == "before\nlast words\n"


def masters(pid):
    links = (os.path.realpath(fd) for fd in Path(f"/proc/{pid}/fd").iterdir())
    return sum(link.endswith("ptmx") for link in links)


def test_a_published_console_is_still_read_and_no_master_is_orphaned(mux):
    puppet, link = Puppet(mux).start(), mux.directory / "device"
    mux.run("publish", "main", link)

    def count():
        return [masters(status(mux)[who]) for who in ("pid", "keeper_pid")]

    before = count()
    for turn in (1, 2):
        crash(mux)
        with open(os.open(link, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as device:
            device.write(b"x")
            puppet.expect(b"x" * turn)
            puppet.print(f"answer {turn}")
            seen = b""
            while f"answer {turn}".encode() not in seen:
                assert select.select([device], [], [], 20)[0], seen
                seen += device.read(4096)
        wait_until_equal(count, before)


@pytest.mark.parametrize("cut", [9, 16, 19], ids=["inside", "at the end", "in the closing"])
def test_a_paste_that_a_crash_splits_arrives_whole(mux, cut):
    paste = b"\x1b[200~one\x02c two\x1b[201~"
    puppet = Puppet(mux).start()
    puppet.print("\x1b[?2004hready")
    terminal = mux.attach("main")
    terminal.expect("ready")
    terminal.type(paste[:cut])
    wait_for(lambda: puppet.received.startswith(paste[: min(cut, 15)]), "the paste to start")
    mux.json("status")  # the acknowledgement is sent before any later request is answered
    crash(mux)
    terminal.type(paste[cut:] + b"!\x02c")
    puppet.expect(paste + b"!")
    wait_until_equal(lambda: len(mux.json("panes")), 2)

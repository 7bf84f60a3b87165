"""What a new server brings back after a crash, and what it refuses."""

import os
import re
import signal
from pathlib import Path

from harness import PROMPT, Puppet, processes, wait_for, wait_until_equal
from harness.killing import (
    POISON,
    back_offs,
    crash,
    held,
    kill_at_random,
    rig,
    status,
    without_checkpoints,
)

COUNTERS = ("bytes_in", "bytes_out", "input_high_water")


def numbered(first, last):
    return "".join(f"\x1b[3{n % 8}mline {n} {'é' * (n % 90)}\r\n" for n in range(first, last))


def checkpoints(keeper):
    """The keeper's descriptors of saved screens."""
    found = []
    for path in Path(f"/proc/{keeper}/fd").iterdir():
        if "muxd-state" in os.path.realpath(path):
            found.append(path)
    return found


def everything(mux):
    panes = [{k: v for k, v in pane.items() if k not in COUNTERS} for pane in mux.json("panes")]
    screens = [mux.capture(pane["id"], "--history", "--format", "json") for pane in panes]
    return mux.json("list"), panes, screens


def test_kills_at_random_moments_harm_no_program(mux):
    assert len(list(kill_at_random(mux, 4))) == 4


def test_everything_returns_from_memory_and_then_nothing_wakes(mux):
    rig(mux)
    puppet = Puppet(mux).start()
    keeper = status(mux)["keeper_pid"]
    puppet.print(numbered(0, 1500))
    mux.expect("main", "line 1499")
    wait_for(lambda: checkpoints(keeper), "a checkpoint")
    mux.new("other", "sh", "-c", "echo first; exec cat")
    mux.run("split", "other", "--right", "--", "cat")
    mux.run("resize-pane", "%1", "--right", "7")
    mux.run("zoom", "%2")
    mux.run("rename", "other:0", "named")
    mux.run("resize", "main", "50x20")
    # Where this lands depends on the width at the time.
    puppet.print("\x1b]2;a title\a\x1b[999CX\r\nconfidential-words\r\n")
    mux.expect("main", "confidential-words")
    mux.run("resize", "main", "100x30")
    before = everything(mux)
    crash(mux)
    assert everything(mux) == before

    for path in mux.directory.rglob("*"):
        assert not (path.is_file() and re.search(rb"confidential-|line 14", path.read_bytes()))
    pids = [status(mux)["pid"], keeper]
    for path in (fd for pid in pids for fd in Path(f"/proc/{pid}/fd").iterdir()):
        if path.is_file():
            target = os.readlink(path)
            assert target.startswith(("/memfd:", str(mux.socket))), target
    processes.await_rest(pids, 1.1)


def test_a_flood_that_outran_checkpoints_keeps_its_modes_and_the_ring(mux):
    rig(mux)
    mux.configure('ring = "256 KiB"')
    script = r"""
        stty raw -echo; printf '\033[?1h\033[?2004h'; echo ready; head -c1 >/dev/null
        seq -f 'line %g' 100000 | sed 's/$/\r/'; exec cat >received"""
    mux.new("main", "sh", "-c", script)
    mux.expect("main", "ready")
    with without_checkpoints(mux):
        mux.run("send", "main", "x")
        mux.expect("main", "line 100000")
        crash(mux)
    mux.expect("main", "some earlier output is missing")
    kept = re.findall(r"^line (\d+)$", mux.capture("main", "--history"), re.M)
    assert list(map(int, kept[-9000:])) == list(range(91001, 100001))
    mux.run("keys", "main", "Up")
    mux.run("send", "main", "--paste", "p")
    wait_until_equal((mux.home / "received").read_bytes, b"\x1bOA\x1b[200~p\x1b[201~")


def test_output_that_aborts_the_server_costs_only_its_own_screen(mux):
    rig(mux)
    mux.crashes_expected = True
    puppets = {name: Puppet(mux).start(name) for name in ("left", "bad", "right")}
    for name, puppet in puppets.items():
        puppet.print(f"\x1b[?1h\x1b[1m{name} was here\r\n")
        mux.expect(name, "was here")

    def others():
        return [mux.capture(name, "--format", "ansi") for name in ("left", "right")]

    before, pid = others(), status(mux)["pid"]
    puppets["bad"].print(f"before\r\n{POISON}\r\nafter\r\n")
    wait_for(lambda: not processes.alive(pid), "the abort")
    mux.expect("bad", "was left out")
    assert "was here\nbefore\n\nafter\n" in mux.capture("bad", "--history")
    assert others() == before
    assert mux.log.count(f"status {128 + signal.SIGABRT}") == 2
    puppets["bad"].print(f"{POISON}\r\n" * 3 + "still alive")
    mux.expect("bad", "still alive")
    crash(mux)
    assert mux.log.count(f"status {128 + signal.SIGABRT}") == 2
    assert "still alive" in mux.capture("bad")
    puppets["bad"].print(f"\r\n{POISON}\r\nonce more")
    mux.expect("bad", "once more")
    assert mux.log.count(f"status {128 + signal.SIGABRT}") == 2
    mux.run("send", "bad", "typed")
    puppets["bad"].expect(b"typed")


def test_repeated_crashes_back_off_and_a_broken_config_is_survived(mux):
    rig(mux)
    mux.configure("shell = \"sh -c 'echo configured; exec cat'\"")
    mux.new("main", "sh")
    mux.configure("history = [")
    with held(mux, "fail"):
        wait_for(lambda: "crash 6 in a row" in mux.log, "six crashes")
    delays = back_offs(mux)
    assert delays == sorted(delays) and delays[0] < delays[2] < delays[-1] <= 2
    assert mux.run("run", "main", "-c", "echo alive").stdout == "alive\n"
    assert "keeping the old settings" in mux.log and "config.toml" in mux.log
    mux.new("later")
    mux.expect("later", "configured")


def test_a_damaged_checkpoint_or_newer_state_is_refused_and_kills_nothing(mux):
    rig(mux)
    mux.new("main")
    mux.expect("main", PROMPT)
    mux.run("run", "main", "-c", "seq 20000")
    keeper, (pane,) = status(mux)["keeper_pid"], mux.json("panes")
    wait_for(lambda: checkpoints(keeper), "a checkpoint")
    with held(mux):
        for path in checkpoints(keeper):
            with path.open("r+b") as file:
                file.seek(200)
                file.write(b"damage")
    assert mux.run("run", "main", "-c", "echo $$").stdout == f"{pane['pid']}\n"
    assert "the checkpoint of %0 is refused: its checksum is wrong" in mux.log
    history = mux.capture("main", "--history")

    site = mux.directory / "site/sitecustomize.py"
    older = "    import muxd.recovery.format as format; format.STATE_VERSION = 0\n"
    site.write_text(site.read_text() + older)
    crash(mux)
    assert re.search(r"refused: it is of version \d+, and this muxd reads 0", mux.log)
    assert mux.run("run", "%0", "-c", "echo $$").stdout == f"{pane['pid']}\n"
    assert "\n19999\n" in history, "the ring held all that the damaged checkpoint did"

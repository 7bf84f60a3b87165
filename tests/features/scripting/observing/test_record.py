"""`record`: asciicast v2, as https://docs.asciinema.org/manual/asciicast/v2/ describes it."""

import json
import re
import resource
import sys
import time

import pytest
from harness import Emulator, wait_for, wait_until_equal
from harness.waiting import TIMEOUT

from muxctl import AlreadyExists, MuxError


def read_cast(path):
    """The header and the events of a file that must keep to the format."""
    *lines, rest = path.read_bytes().decode().split("\n")
    assert rest == ""
    header, *events = map(json.loads, lines)
    assert header["version"] == 2
    assert {type(header[key]) for key in ("version", "width", "height", "timestamp")} == {int}
    assert all(isinstance(value, str) for value in header["env"].values())
    latest = 0
    for seconds, code, data in events:
        assert isinstance(seconds, float) and seconds >= latest
        assert code in ("o", "r") and isinstance(data, str)
        assert code == "o" or re.fullmatch(r"\d+x\d+", data)
        latest = seconds
    return header, events


def printed(events):
    return "".join(data for _, code, data in events if code == "o")


def test_a_recording_holds_the_first_screen_output_and_resizes(mux, client, pane, puppet, tmp_path):
    puppet.print("\x1b[31mbefore\x1b[m\r\n")
    pane.wait("before", timeout=TIMEOUT)
    began = int(time.time())
    mux.run("record", "main", "demo.cast", cwd=tmp_path)
    path = tmp_path / "demo.cast"
    assert pane.info()["recording"] == str(path)
    pane.send("password")
    count = client.status()["bytes_out"]
    puppet.print(b'"\\\xff \xe6\x97')
    wait_until_equal(lambda: client.status()["bytes_out"], count + 6)
    puppet.print(b"\xa5\r\n")
    pane.wait("日", timeout=TIMEOUT)
    pane.resize((60, 8))
    puppet.print("w" * 55)
    pane.wait("w{55}", timeout=TIMEOUT)
    wait_for(lambda: b"ww" in path.read_bytes(), "the file to keep up while it is recorded")
    mux.run("record", "main", "--stop")
    screen = pane.capture().splitlines()
    puppet.print("later")
    pane.wait("later", timeout=TIMEOUT)

    header, events = read_cast(path)
    assert began <= header["timestamp"] <= time.time()
    assert "password" not in path.read_text() and pane.info()["recording"] is None
    player = Emulator(header["width"], header["height"])
    assert (player.columns, player.lines) == (40, 6)
    for _, code, data in events:
        if code == "r":
            player.set_size(*map(int, data.split("x")))
        else:
            player.feed(data.encode())
    assert player.rows == screen == ["before", '"\\\ufffd 日', "w" * 55, *[""] * 5]
    assert player.cells()[0][0].fg == "red"

    play = [sys.executable, "-m", "asciinema", "play", "--speed", "100", str(path)]
    terminal = mux.terminal(*play, cols=60, rows=8)
    assert terminal.wait() == 0
    wait_until_equal(lambda: terminal.lines[:3], screen[:3])


def test_a_flood_is_recorded_whole_up_to_the_exit(client, tmp_path):
    with client.new("job", ["sh", "-c", "read x; seq 400000"]) as job:
        job.record(tmp_path / "flood.cast")
        job.keys("Enter")
        assert job.wait_exit(timeout=TIMEOUT) == 0
        whole = printed(read_cast(tmp_path / "flood.cast")[1]).endswith(
            "".join(f"{number}\r\n" for number in range(1, 400001))
        )
        assert whole


def test_an_existing_file_is_overwritten_only_when_asked(mux, pane, tmp_path):
    path, alias = tmp_path / "old.cast", tmp_path / "alias"
    path.write_text("precious\n" * 1000)
    alias.symlink_to(path)
    done = mux.run("record", "main", path, check=False)
    assert done.returncode == 1 and str(path) in done.stderr and "--force" in done.stderr
    with pytest.raises(AlreadyExists):
        pane.record(alias)
    assert path.read_text() == "precious\n" * 1000
    mux.run("record", "main", path, "--force")
    pane.stop_recording()
    read_cast(path)


def test_a_running_recording_is_not_disturbed_by_another(client, pane, tmp_path):
    path, alias = tmp_path / "one.cast", tmp_path / "alias"
    alias.symlink_to(path)
    with pane.record(path):
        with pytest.raises(AlreadyExists, match=r"one\.cast"):
            pane.record(tmp_path / "two.cast")
        for name in (path, alias):
            with pytest.raises(AlreadyExists):
                client.pane("idle").record(name, force=True)
    assert not (tmp_path / "two.cast").exists()
    assert read_cast(path)[0]["width"] == 40


def test_bad_input_is_named_in_one_line(mux, pane, tmp_path):
    for words, named in [
        (["main", "missing/a.cast"], "missing/a.cast"),
        (["main", tmp_path, "--force"], str(tmp_path)),
        (["main", "--stop"], "not being recorded"),
        (["main"], "--stop"),
        (["nowhere", "a.cast"], "nowhere"),
    ]:
        done = mux.run("record", *words, check=False, cwd=tmp_path)
        assert done.returncode in (1, 2)
        assert named in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_disk_that_is_full_from_the_start_fails_the_command(mux, pane):
    done = mux.run("record", "main", "/dev/full", "--force", check=False)
    assert done.returncode == 1 and "No space left" in done.stderr
    assert pane.info()["recording"] is None


def test_a_disk_that_fills_stops_the_recording_and_says_so(mux, client, pane, puppet, tmp_path):
    path, server = tmp_path / "a.cast", client.status()["pid"]
    terminal, events = mux.attach("main", cols=200), client.events()
    pane.record(path)
    puppet.print("kept\r\n")
    wait_for(lambda: b"kept" in path.read_bytes())
    limits = resource.prlimit(server, resource.RLIMIT_FSIZE)
    # Above the ring's size, since that is a file too.
    resource.prlimit(server, resource.RLIMIT_FSIZE, (2 << 20, limits[1]))
    try:
        # JSON spends six bytes on each of these, and a screen none.
        puppet.print("\x0f" * 400_000)
        stopped = next(event for event in events if event["event"] == "recording_stopped")
    finally:
        resource.prlimit(server, resource.RLIMIT_FSIZE, limits)
    assert (stopped["path"], stopped["error"]) == (str(path), "File too large")
    terminal.expect("File too large")
    puppet.print("alive")
    pane.wait("alive", timeout=TIMEOUT)
    assert "kept" in printed(read_cast(path)[1])
    with pytest.raises(MuxError, match=r"a\.cast.*File too large"):
        pane.stop_recording()
    assert "File too large" in mux.log and client.status()["pid"] == server

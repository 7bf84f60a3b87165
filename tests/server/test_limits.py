"""Each documented limit, at and past its edge, against one server with capped memory and CPU time.

A server that broke a cap would be replaced by the keeper, which every test checks for.
"""

import os
import resource
import socket
from pathlib import Path

import pytest
from harness import Mux, Puppet, wait_for, wait_until_equal
from harness.wire import Wire, frame, framed

KIB, MIB = 1 << 10, 1 << 20
ADDRESS_SPACE, PEAK_RESIDENT, CPU_SECONDS = 1024 * MIB, 256 * MIB, 60


@pytest.fixture(scope="module")
def capped():
    with Mux() as mux:
        mux.new("first", "cat")
        mux.server = mux.json("status")["pid"]
        resource.prlimit(mux.server, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        resource.prlimit(mux.server, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        # Its ten seconds pass while the other tests run.
        with Wire(mux.socket, greet=False) as mux.silent:
            yield mux


@pytest.fixture
def mux(capped):
    yield capped
    with Wire(capped.socket) as wire:
        assert value(wire, "status")["pid"] == capped.server
        for session in value(wire, "list"):
            if session["name"] != "first":
                wire.ask("kill", {"target": session["name"]})
    status = Path(f"/proc/{capped.server}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) * KIB < PEAK_RESIDENT
    assert "Traceback" not in capped.log


@pytest.fixture
def wire(mux):
    with Wire(mux.socket) as connected:
        yield connected


def value(wire, command, **args):
    answer = wire.ask(command, args)
    assert answer["type"] == "result", answer
    return answer.get("value")


def refusal(wire, command, **args):
    answer = wire.ask(command, args)
    assert answer["type"] == "failure", answer
    assert answer["message"].isprintable() and len(answer["message"]) < 300
    return answer["message"]


def printed(wire, command, **args):
    wire.send("request", id=1, command=command, args=args)
    chunks = []
    while (message := wire.until("chunk", "result"))["type"] == "chunk":
        chunks.append(message.get("data", b""))
    return b"".join(chunks).decode()


def start(wire, name, script, **args):
    argv = [b"sh", b"-c", script.encode()]
    return value(wire, "new", name=name, detached=True, argv=argv, **args)["pane"]


def test_sizes_names_and_paths(mux, wire):
    start(wire, "n" * 128, "stty size; exec cat", size=[1000, 1000])
    value(wire, "wait", target="n" * 128, text="1000 1000")
    for size in ([1001, 1], [1, 1001], [0, 5], [-1, 5], [1 << 62, 1 << 62]):
        assert "1000" in refusal(wire, "new", detached=True, size=size)
        assert "1000" in refusal(wire, "resize", target="first", size=size)
    for name in ("n" * 129, "n" * MIB, "a:b", "a\n", "80x24", "%3"):
        assert "name" in refusal(wire, "rename", target="first", name=name)

    start(wire, "huge", "exec cat")
    wire.ask("attach", {"name": "huge"}, caller={"cols": 1 << 40, "rows": 5})
    wire.send("resize", cols=5, rows=1 << 40)
    assert [(row["cols"], row["rows"]) for row in value(wire, "clients")] == [(5, 1000)]

    longest = str(mux.directory / "s").ljust(107, "s")
    assert "at most 107" in mux.run("-S", longest + "s", "new", "-d", check=False).stderr
    mux.run("-S", longest, "new", "-d", "--", "cat")
    mux.run("-S", longest, "shutdown")


def test_frames_and_arrays(mux, wire):
    def padded(size):
        request = {"type": "request", "id": 1, "command": "list"}
        spare = size + 4 - len(frame(**request, pad=bytes(MIB))) + MIB
        return frame(**request, pad=bytes(spare))

    wire.write(padded(4 * MIB))
    wire.until("result")
    assert wire.ask("list", pad=[0] * 131_072)["type"] == "result"
    # Few bytes on the wire, and many objects in memory.
    swollen = framed(b"\x81\xa1x\xdc\x00\x1f" + (b"\xdd\x00\x02\x00\x00" + b"\x80" * 131_072) * 31)
    for data in (padded(4 * MIB + 1), frame(type="x", pad=[0] * 131_073), swollen + bytes(4)):
        with Wire(mux.socket) as other:
            other.write(data)
            assert [message["code"] for message in other.rest()] == ["protocol"]


def test_running_requests_and_unacknowledged_input(mux, wire):
    for id in range(2, 66):
        wire.send("request", id=id, command="wait", args={"target": "first", "exit": True})
    assert "64 requests" in refusal(wire, "list")
    wire.send("cancel", id=2)
    assert wire.until("failure")["id"] == 2
    start(wire, "wedged", "stty raw -echo; echo ready; exec sleep 100")
    value(wire, "wait", target="wedged", text="ready")
    value(wire, "attach", name="wedged")
    wire.send("input", offset=0, data=b"x" * 256 * KIB)
    value(wire, "list")
    wire.send("input", offset=256 * KIB, data=b"x" * (256 * KIB + 1))
    failure = wire.until("failure")
    assert failure["code"] == "protocol" and "credit" in failure["message"]


def test_a_client_that_reads_no_answers_is_not_read(mux, wire):
    start(wire, "full", "yes $(printf %0199d 0) | head -n 200; exec cat", size=[200, 200])
    value(wire, "wait", target="full", text=r"(0{199}\n){150}")
    with Wire(mux.socket) as deaf:
        deaf.socket.settimeout(0.5)
        deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        args = {"target": "full", "text": r"(?s).*"}  # 40 KB an answer
        with pytest.raises(TimeoutError):
            for id in range(1, 20_000):
                deaf.socket.sendall(frame(type="request", id=id, command="wait", args=args))
        assert value(wire, "list")


def test_a_large_repaint_comes_in_pieces(mux, wire):
    row = "".join(f"\x1b[38;2;{n};100;100mx" for n in range(200))
    Puppet(mux).start("bright", "200x100").print(row * 99 + "end")
    value(wire, "wait", target="bright", text="end")
    caller = {"cols": 200, "rows": 100}
    wire.send("request", id=1, command="attach", args={"name": "bright"}, caller=caller)
    pieces = []
    while b"end" not in b"".join(pieces):
        pieces.append(wire.until("output").get("data", b""))
        wire.send("output_ack", count=len(pieces[-1]))
    assert max(map(len, pieces)) <= 256 * KIB < sum(map(len, pieces))


def test_strings_the_clipboard_repeats_and_links(mux, wire):
    program = Puppet(mux).start("main")
    terminal = mux.attach("main")
    program.print(f"\x1b]2;{'t' * 200}\a\x1b]2;{'L' * 4097}\a\x1b]8;;http://{'L' * 4097}\a")
    program.print(f"\x1b]8;;http://{'k' * 4000}\ak\x1b]8;;\a\r\n")
    fits = f"\x1b]52;c;{'A' * (512 * KIB - 8)}\a"
    program.print(fits)
    terminal.expect_raw(fits.encode())
    program.print(f"\x1b]52;c;{'L' * (512 * KIB + 4)}\ax\x1b[2147483647b\r\nend")
    terminal.expect_raw(b"end")
    assert b"LLLL" not in terminal.raw and b"k" * 4000 in terminal.raw
    assert value(wire, "panes", target="main")[0]["title"] == "t" * 200
    assert printed(wire, "capture", target="main").count("x") == 1 + 1000

    links = "".join(f"\x1b]8;;http://a.test/{n}\a@" for n in range(1800))
    Puppet(mux).start("links").print(links + "\x1b]8;;\aend")
    value(wire, "wait", target="links", text="end")
    assert printed(wire, "capture", target="links").count("@") == 1800
    assert 0 < printed(wire, "capture", target="links", format="ansi").count("a.test") <= 1200


def test_history_the_ring_marks_and_patterns(wire):
    start(wire, "long", f"seq 200000; echo {'a' * 60}!; exec cat")
    value(wire, "wait", target="long", text="a!")
    lines = printed(wire, "capture", target="long", history=True).split()
    assert 10_000 <= len(lines) < 30_000 and lines[-2] == "200000"
    assert value(wire, "panes", target="long")[0]["ring_used"] == MIB
    assert "bytes" in refusal(wire, "wait", target="long", text="never", after=0)
    value(wire, "wait", target="long", text="a!|".ljust(4096, "b"))
    assert "4096" in refusal(wire, "wait", target="long", text="a!|".ljust(4097, "b"))
    assert "backtracks" in refusal(wire, "wait", target="long", text="(a|aa)+$")


def test_a_match_reaches_back_over_reads(mux, wire):
    program = Puppet(mux).start("narrow", "20x5")
    program.print("<" + "x" * 4000)
    wait_until_equal(lambda: value(wire, "panes", target="narrow")[0]["bytes_out"], 4001)
    args = {"target": "narrow", "text": "<x+>", "after": 0}
    wire.send("request", id=2, command="wait", args=args)
    wire.ask("list")
    program.print(">")
    assert len(wire.until("result")["value"]["text"]) == 4002


def test_output_held_for_a_caller_that_does_not_read(mux, wire):
    value(wire, "new", name="shell", detached=True, argv=[b"sh"], cwd=os.fsencode(mux.home))
    with Wire(mux.socket) as deaf:
        line = b"stty -opost; yes $(printf '%077d\\r' 0) | head -c 70000000; : >flooded"
        deaf.send("request", id=1, command="run", args={"target": "shell", "line": line})
        wait_for((mux.home / "flooded").exists, "the program to finish", timeout=60)
        failure = deaf.until("result", "failure")
    assert failure["code"] == "limit" and "64 MiB" in failure["message"]


def test_exited_sessions_and_their_statuses(wire):
    panes = []
    for number in range(1024 + 64 + 2):
        answer = value(wire, "new", name=f"s{number}", detached=True, argv=[b"/bin/false"])
        panes.append(answer["pane"])
        assert value(wire, "wait", target=panes[-1], exit=True) == {"status": 1}
    exited = [row["name"] for row in value(wire, "list") if row["state"] == "exited"]
    assert sorted(exited) == sorted(f"s{number}" for number in range(1026, 1090))
    assert value(wire, "wait", target=panes[-1024], exit=True) == {"status": 1}
    assert panes[0] in refusal(wire, "wait", target=panes[0], exit=True)


def test_settings_past_their_range_are_refused(mux, wire):
    for line, bound in [
        ("history = 2_147_483_648", "to 2147483647"),
        ("attach_history = 1_000_001", "to 1000000"),
        ('ring = "257 MiB"', "256 MiB"),
        ('ring = "255 KiB"', "256 KiB"),
    ]:
        mux.configure(line)
        assert bound in refusal(wire, "reload")
    mux.configure('history = 2_147_483_647\nring = "256 MiB"')
    value(wire, "reload")
    start(wire, "roomy", "seq 5000; echo ready; exec cat")
    value(wire, "wait", target="roomy", text="ready")
    assert value(wire, "format", text="#{history_size}", target="roomy") == {"text": "4978"}
    mux.configure("")
    value(wire, "reload")


def test_the_log_is_rotated(mux):
    log = Path(f"{mux.socket}.log")
    with log.open("a") as file:
        file.write("old\n" * (MIB // 4))
    mux.new("logged", "cat")
    wait_for(lambda: log.stat().st_size < MIB, "the rotation")
    assert Path(f"{log}.1").read_text().count("old\n") == MIB // 4


def test_a_connection_that_never_says_hello_is_closed(mux):
    assert mux.silent.rest() == []

"""Faults that multiplexers have shipped: the socket's, and the others' in the composed view."""

import os
import random
import re
import resource
import signal
import socket
from contextlib import ExitStack

from harness import MUXCTL, Emulator, Puppet, processes, wait_for, wait_until_equal
from harness.desk import without_titles
from harness.wire import HELLO, Wire, frame, framed


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def beside_another(mux, *argv):
    """A terminal in the composed view, whose focused pane is on the left."""
    mux.new("main", *argv)
    without_titles(mux)
    mux.run("split", "main", "--right", "-d", "--", "sh", "-c", "echo other; exec cat")
    terminal = mux.attach()
    terminal.expect("│other")
    return terminal


def test_garbage_and_other_versions_end_only_their_own_connection(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    server = mux.json("status")["pid"]
    garbage = [
        random.Random(1).randbytes(5000),
        b"\xff\xff\xff\xff",
        b"GET / HTTP/1.1\r\n\r\n",
        framed(b""),
        framed(b"\x81\xa1x" + b"\x91" * 100_000 + b"\x00"),
        framed(b"\x81\xa4type\xa2\xff\xfe"),
        framed(b"\x81\xa1x\xdd\xff\xff\xff\xff"),
        frame(type="hello", version="1"),
        frame(type="request", id="1", command=[]),
        frame(type="request", id=1, command="new", caller={"env": {"A": 1}}),
    ]
    for data in garbage:
        for greet in (False, True):
            with Wire(mux.socket, greet) as wire:
                wire.write(data)
                assert [message["code"] for message in wire.rest()] == ["protocol"], data[:40]
    with Wire(mux.socket) as wire:
        wire.write(frame(type="request", id=1, command="shutdown")[:-1])
        wire.socket.shutdown(socket.SHUT_WR)
        assert wire.rest() == []

    for hello, cure in [({"version": 99, "oldest": 98}, "server"), ({"version": 0}, "client")]:
        with Wire(mux.socket, greet=False) as wire:
            wire.send("hello", **hello)
            (failure,) = wire.rest()
            assert failure["code"] == "version" and f"upgrade the {cure}" in failure["message"]
    with Wire(mux.socket, greet=False) as wire:
        for byte in frame(type="hello", version=99, features=["resume", "telepathy"], novel=1):
            wire.write(bytes([byte]))
        welcome = wire.until("welcome")
        assert (welcome["version"], welcome["features"]) == (1, ["resume"])
        wire.send("novel", id=1)
        assert wire.ask("teleport")["code"] == "unknown_command"
        assert wire.ask("list", {"novel": 1}, novel=1, caller={"novel": 1})["type"] == "result"

    terminal.type("first")  # the records of input are opened by the first key
    program.expect(b"first")
    mux.json("list", "--saved")  # and the first save opens its folder, for good
    before = descriptors(server)
    with ExitStack() as crowd:
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
        crowd.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for number in range(1000):
            crowd.enter_context(Wire(mux.socket, greet=False)).write(HELLO[: number % 8])
        assert mux.json("status")["connections"] > 1000
        terminal.type("alive")
        program.expect(b"firstalive")
    wait_for(lambda: descriptors(server) <= before, "the descriptors to be closed")
    assert mux.json("status")["pid"] == server


def test_descriptors_run_out_politely_and_do_not_leak(mux):
    def few():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    program = Puppet(mux)
    assert mux.spawn([MUXCTL, "new", "-d", "--", *program.argv], preexec_fn=few).wait() == 0
    terminal = mux.attach()
    with Wire(mux.socket) as wire:
        status = wire.ask("status")["value"]
        pids = status["pid"], status["keeper_pid"]
        before = [descriptors(pid) for pid in pids]

        with ExitStack() as crowd:
            for _ in range(80):
                last = crowd.enter_context(Wire(mux.socket, greet=False))
            assert last.receive()["code"] == "limit"
            assert "descriptors" in mux.run("list", check=False).stderr
            assert wire.ask("new", {"detached": True})["code"] == "limit"
            terminal.type("a")
            program.expect(b"a")
            wait_until_equal(lambda: [processes.state(pids[0]) for _ in range(50)], ["S"] * 50)
        wait_for(lambda: wire.ask("status")["value"]["connections"] == 2, "the crowd to leave")

        made = []
        while "value" in (answer := wire.ask("new", {"detached": True, "argv": [b"cat"]})):
            made.append(answer["value"]["session"])
        assert made and "descriptors" in answer["message"], answer
        assert len(mux.json("list")) == 1 + len(made)
        for name in made:
            wire.ask("kill", {"target": name})

        for number in range(200):  # a leak of one for each would pass the limit three times over
            with Wire(mux.socket) as visitor:
                caller = {"cols": 80 + number % 2, "rows": 24}
                assert "value" in visitor.ask("attach", {"read_only": True}, caller=caller)
        # The keeper may by now hold a checkpoint of the screen.
        wait_for(
            lambda: all(descriptors(pid) <= n + 1 for pid, n in zip(pids, before, strict=True)),
            lambda: f"{before} descriptors, not {[descriptors(pid) for pid in pids]}",
        )
        assert wire.ask("status")["value"]["pid"] == pids[0]


def test_composed_a_dead_link_a_flood_and_then_a_shutdown(mux):
    script = (
        "stty -echo; read go; yes $(printf %039d 0) | head -c 12000000; echo over; read go; yes"
    )
    dead = beside_another(mux, "sh", "-c", script)
    live = mux.attach()
    dead.stall()
    live.type("\r\x02oduring")
    live.expect_raw(b"over")
    mux.expect("%1", "during")
    dead.unstall()
    for terminal in (dead, live):
        terminal.skip_to_last(0)
        terminal.type("\x02r")
        terminal.expect("over")
        terminal.expect("during")

    dead.stall()
    dead.enter("")
    wait_for(lambda: mux.json("panes")[0]["bytes_out"] > 13_000_000, "the second flood")
    keeper = mux.json("status")["keeper_pid"]
    os.kill(keeper, signal.SIGTERM)
    wait_for(lambda: not processes.alive(keeper), "muxd to stop")
    assert not mux.socket.exists()


def test_composed_queries_escape_and_pastes(mux):
    program = Puppet(mux)
    first = beside_another(mux, *program.argv)
    program.print("\x1b[?2004h\x1b[3;7H\x1b[6n\x1b[18t\x1b[5nasked")
    sent = b"\x1b[3;7R\x1b[8;23;40t\x1b[0n"
    program.expect(sent)
    late = mux.attach(answers={b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"})
    late.expect("asked")
    program.print("\x1b[5n")
    sent += b"\x1b[0n"
    program.expect(sent)
    text = b"\x02d\x02x\x02o\x1b[<0;60;5M\x1b[I" + random.Random(3).randbytes(256 << 10)
    for piece in (b"\x1b", b"\x1b[", b"A", b"\x1b", b"\x1b[200~%s\x1b[201~" % text, b"!"):
        late.type(piece)
        sent += piece
        program.expect(sent)
    assert b"\x1b[5n" not in first.raw + late.raw


def test_composed_a_paste_into_a_program_that_echoes_it(mux):
    terminal = beside_another(mux, "sh", "-c", "stty raw -echo; echo ready; exec tee received")
    terminal.expect("ready")
    text = "".join(random.Random(4).choices("abcdefgh é中\r\n", k=800_000)).encode()
    received = mux.home / "received"
    terminal.type(text)
    wait_for(lambda: received.exists() and received.stat().st_size >= len(text))
    assert received.read_bytes() == text


def test_composed_every_way_out_restores_the_terminal(mux):
    program = Puppet(mux)
    terminal = beside_another(mux, *program.argv)
    program.print("\x1b[>1u\x1b[?1049h\x1b[>11u\x1b[>4;2m\x1b[?1003;1006;2004h\x1b[?25lready")
    status = mux.json("status")
    ways = [
        lambda: terminal.type(b"\x1b[98;5u\x1b[98;5:3u\x1b[100u"),
        lambda: terminal.type(b"\x1b[27;5;98~d"),
        lambda: os.kill(terminal.pid, signal.SIGTERM),
        lambda: os.kill(terminal.pid, signal.SIGHUP),
        lambda: processes.kill_all([status["keeper_pid"], status["pid"]]),
    ]
    for leave in ways:
        terminal = terminal if leave is ways[0] else mux.attach()
        terminal.expect("ready")
        terminal.expect_raw(b"1003h")
        leave()
        terminal.wait()
        assert terminal.screen.modes() == Emulator().modes()
        assert terminal.settings() == terminal.initial_settings
    assert program.received == b""


def test_composed_there_is_a_way_out_behind_a_wedged_program(mux):
    terminal = beside_another(mux, "sh", "-c", "stty raw -echo; echo ready; exec sleep 100")
    terminal.expect("ready")
    terminal.type(b"x" * 400_000 + b"\x02d")
    terminal.wait()
    assert re.search(r"[\d,]+ bytes", terminal.text.replace("\n", ""))
    assert not terminal.screen.alternate


def test_composed_sizes_in_a_burst_and_of_zero_and_then_the_last_line(mux):
    terminal = beside_another(mux, "sh", "-c", "read go; seq 10000; exit 3")

    def extent():
        last = mux.json("panes")[-1]
        return last["x"] + last["cols"], last["rows"]

    for step in range(100):
        terminal.resize(3 + step, 1 + step % 20)
    wait_until_equal(extent, (102, 19))
    sizeless = mux.attach(cols=0, rows=0, env={"TERM": "nonsense"})
    sizeless.expect("other")
    assert extent() == (102, 19)
    mux.configure('status = "on"')
    mux.run("reload")
    mux.run("kill", "%1")
    terminal.enter("")
    assert terminal.wait() == 3
    terminal.skip_to_last(20_000)
    assert "10000" in terminal.all_lines

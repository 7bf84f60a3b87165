"""The server writes an echo to a local client's terminal itself, where that can do no harm."""

import os
import select
import socket
import termios
import tty
from pathlib import Path

import pytest
from harness import wait_for
from harness.killing import crash
from harness.waiting import TIMEOUT
from harness.wire import Wire, frame

pytestmark = pytest.mark.any_server


class Sharing:
    """A client that shares a terminal and never writes to it, so all there is the server's."""

    def __init__(self, wire, master, shared):
        self.wire, self.master, self._typed = wire, master, 0
        caller = {"cols": 80, "rows": 24, "env": {b"COLORTERM": b"truecolor"}}
        wire.send("request", id=1, command="attach", args={"name": "main"}, caller=caller)
        self.acknowledge(self.output_with(b"READY"))
        socket.send_fds(wire.socket, [frame(type="share_terminal")], [shared])

    def output_with(self, text):
        while text not in (output := self.wire.until("output"))["data"]:
            self.acknowledge(output)
        return output

    def acknowledge(self, output):
        self.wire.send("output_ack", count=len(output["data"]))

    def echo_of(self, key, then=b""):
        self.wire.write(frame(type="input", offset=self._typed, data=key) + then)
        self._typed += len(key)
        return self.output_with(key)

    def first_written_echo(self):
        """A key that comes while a whole frame is due is shown by that frame, so try a few."""
        for key in b"&~^*+_":
            if "written" in (echo := self.echo_of(bytes([key]))):
                return echo
            self.acknowledge(echo)
        pytest.fail("the server wrote no echo to the terminal")

    def on_the_terminal(self):
        assert select.select([self.master], [], [], TIMEOUT)[0]
        return os.read(self.master, 100)


@pytest.fixture
def pty(mux):
    mux.new("main", "sh", "-c", "stty raw -echo; printf READY; exec cat")
    mux.expect("main", "READY")
    master, slave = os.openpty()
    tty.setraw(slave)
    yield master, slave
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize("is_split", [False, True])
def test_an_echo_goes_straight_there(mux, pty, is_split):
    if is_split:
        mux.run("split", "main", "--right", "-d", "--", "cat")
    with Wire(mux.socket) as wire:
        client = Sharing(wire, *pty)
        echo = client.first_written_echo()
        assert (len(echo["data"]), echo["written"]) == (1, 1)
        assert client.on_the_terminal() == echo["data"]


def test_an_echo_does_not_overtake_output(mux, pty):
    """With one pane, since a split sends nothing at all to a client that is late to acknowledge."""
    with Wire(mux.socket) as wire:
        client = Sharing(wire, *pty)
        first = client.echo_of(b"&")
        assert client.on_the_terminal() == b"&"
        second = client.echo_of(b"%")
        assert "written" not in second
        client.acknowledge(first)
        client.acknowledge(second)
        client.wire.ask("status")  # it is answered after the acknowledgements have been read
        client.echo_of(b"@")
        assert client.on_the_terminal() == b"@"


def test_nothing_is_written_while_the_client_may_be_leaving(mux, pty):
    with Wire(mux.socket) as wire:
        start_of_suspend = frame(type="suspend")[:6]
        assert "written" not in Sharing(wire, *pty).echo_of(b"&", then=start_of_suspend)


def test_a_full_terminal_holds_up_nobody_though_its_descriptor_blocks(mux, pty):
    with Wire(mux.socket) as wire:
        client = Sharing(wire, *pty)
        termios.tcflow(pty[1], termios.TCOOFF)
        assert "written" not in client.echo_of(b"&")


def test_a_descriptor_that_is_no_terminal_is_left_alone(mux, pty):
    with Wire(mux.socket) as wire, open(mux.home / "file", "wb") as file:
        assert "written" not in Sharing(wire, pty[0], file.fileno()).echo_of(b"&")
    assert not (mux.home / "file").read_bytes()


def test_muxctl_shares_its_terminal_until_it_is_killed(mux, pty):
    def held_by_the_server():
        descriptors = Path(f"/proc/{mux.json('status')['pid']}/fd").iterdir()
        return name in {os.path.realpath(each) for each in descriptors}

    terminal = mux.attach()
    terminal.expect("READY")
    name = mux.json("clients")[0]["terminal"]
    wait_for(held_by_the_server, "the shared terminal")
    for typed in ("a", "ab", "abc"):
        terminal.type(typed[-1])
        terminal.expect(f"READY{typed}")
    terminal.process.kill()
    wait_for(lambda: not held_by_the_server(), "the server to let it go")


def test_an_onlooker_gets_each_echo_at_once_and_is_told_later(mux, pty):
    typist = mux.attach("main")
    typist.expect("READY")
    with Wire(mux.socket) as wire:
        onlooker = Sharing(wire, *pty)
        wire.ask("status")  # so the server has taken the acknowledgement and the terminal
        typist.type("a")
        assert onlooker.on_the_terminal() == b"a"
        onlooker.acknowledge(onlooker.output_with(b"a"))
        wait_for(lambda: not any(each["lag"] for each in mux.json("clients")), "no lag")
        for key in (b"b", b"c"):
            typist.type(key)
            assert onlooker.on_the_terminal() == key
        typist.type("\n")
        told = wire.until("output")
        assert (told["data"], told["written"]) == (b"bc\n", 2)


@pytest.mark.own_server
def test_a_crash_does_not_repeat_what_an_onlooker_was_never_told_of(mux, pty):
    typist, onlooker = mux.attach("main"), mux.attach("main")
    onlooker.expect("READY")
    for count, key in enumerate("abcdef", 1):
        typist.type(key)
        onlooker.expect("READY" + "abcdef"[:count])
    crash(mux)
    typist.type("!")
    onlooker.expect("READYabcdef!")

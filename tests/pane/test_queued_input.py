"""A program that is not reading holds up only the input that is meant for it."""

import os
import random
import signal
from subprocess import PIPE

import pytest
from harness import MUXCTL, PROMPT, processes, wait_for, wait_until_equal
from harness.killing import crash
from harness.upgrading import other_build
from harness.wire import Wire

from muxd.pane.input import MAX_QUEUED
from muxproto.ui.keys import PASTE_END, PASTE_START
from muxproto.wire.messages import INPUT_CREDIT


class Deaf:
    """The program of the session `main`, which reads nothing until it is told to `listen`."""

    def __init__(self, mux):
        self._mux, self._received = mux, mux.home / "received"
        os.mkfifo(mux.home / "go")
        script = r"tty >tty; stty raw -echo; printf '\033[?2004hready'; cat go; exec cat >received"
        mux.new("main", "sh", "-c", script)
        mux.expect("main", "ready")

    @property
    def queued(self):
        return self._mux.json("panes")[0]["input_queued"]

    def listen(self):
        """Returns all that was waiting for it."""
        (self._mux.home / "go").write_text("")
        self._mux.run("send", "%0", "<end>")
        wait_for(lambda: self._received.exists() and self._received.read_bytes().endswith(b"<end>"))
        return self._received.read_bytes().removesuffix(b"<end>")


@pytest.fixture
def deaf(mux):
    return Deaf(mux)


def text(size):
    return random.Random(size).randbytes(size // 2).hex("\n", 30).encode()[:size]


@pytest.mark.parametrize("changes", [[], ["crash", "upgrade", "crash"]], ids=["", "new servers"])
def test_another_window_opens_and_works_behind_a_paste(mux, deaf, changes):
    terminal, paste = mux.attach(), PASTE_START + text(1 << 20) + PASTE_END
    terminal.type(paste + b"\x02c")
    terminal.expect(PROMPT)
    terminal.enter("echo $((6 * 7))")
    terminal.expect_line("42")
    assert deaf.queued > 900_000
    for change in changes:
        crash(mux) if change == "crash" else mux.run(change)
    assert deaf.listen() == paste
    assert len(mux.json("panes")) == 2


def test_past_the_bound_each_sender_is_told_and_nothing_is_lost(mux, deaf):
    terminal, paste = mux.attach(), PASTE_START + text(MAX_QUEUED + (1 << 20)) + PASTE_END
    terminal.type("\x02[\x01\x00\x05\x1bw" + paste.decode())
    terminal.expect("%0 has 16 MiB of unread input")
    assert MAX_QUEUED <= deaf.queued <= MAX_QUEUED + INPUT_CREDIT
    assert "16 MiB of unread input" in mux.run("paste", "main", check=False).stderr
    sender = mux.spawn([MUXCTL, "send", "main", "withdrawn"], stderr=PIPE)
    assert b"16 MiB of unread input" in sender.stderr.readline()
    sender.kill()
    wait_until_equal(lambda: mux.json("status")["connections"], 2)

    mux.run("upgrade")
    (mux.home / "go").write_text("")
    received = mux.home / "received"
    wait_for(lambda: received.exists() and received.stat().st_size >= len(paste))
    assert received.read_bytes() == paste
    wait_for(lambda: "unread input" not in terminal.text, "the message to go")


@pytest.mark.parametrize("flags", [[], ["--paste"]], ids=["typed", "pasted"])
def test_a_send_whose_caller_is_killed_takes_back_the_rest(mux, deaf, flags):
    (source := mux.home / "source").write_bytes(data := text(500_000))
    with source.open("rb") as file:
        sender = mux.spawn([MUXCTL, "send", "main", *flags], stdin=file)
    wait_for(lambda: deaf.queued > 100_000, "the text to be queued")
    sender.send_signal(signal.SIGKILL)
    wait_for(lambda: deaf.queued < 100, "the text to be withdrawn")
    received = deaf.listen()
    if flags:
        assert received.startswith(PASTE_START) and received.endswith(PASTE_END)
        received = received[len(PASTE_START) : -len(PASTE_END)]
    assert 0 < len(received) < 100_000 and data.startswith(received)


def test_a_send_can_still_be_taken_back_after_an_upgrade(mux, deaf):
    args = {"target": "main", "text": (data := text(120_000))}
    with Wire(mux.socket) as wire:
        wire.send("request", id=1, command="send", args=args)
        resume = wire.until("chunk")["mark"]
        mux.run("upgrade")
    with Wire(mux.socket) as wire:
        wire.send("request", id=1, command="send", args=args, resume=resume)
        wire.until("chunk")
        assert deaf.queued
    wait_until_equal(lambda: deaf.queued, 0)
    received = deaf.listen()
    assert len(received) < len(data) and data.startswith(received)


def test_an_upgrade_keeps_the_order_and_the_brackets_of_what_is_queued(mux, deaf):
    terminal, tty = mux.attach(), (mux.home / "tty").read_text().strip()
    sender = mux.spawn([MUXCTL, "send", "main", "--paste", data := text(100_000)])
    wait_for(lambda: deaf.queued, "the text to be queued")
    before = deaf.queued
    terminal.type("typed\x02:send main from-the-prompt\r")
    wait_until_equal(lambda: deaf.queued, before + len("typedfrom-the-prompt"))
    with open(tty, "w") as output:
        output.write("\x1b[?2004lno brackets")
    terminal.expect("no brackets")
    mux.run("upgrade")
    assert deaf.listen() == PASTE_START + data + PASTE_END + b"typedfrom-the-prompt"
    assert sender.wait(20) == 0


_FAILS_ON_SIGNAL = """
def _fail(*_):
    trio.lowlevel.current_trio_token().run_sync_soon(lambda: 1 / 0)
signal.signal(signal.SIGUSR1, _fail)
"""


def test_queued_input_survives_a_server_that_fails_with_an_exception(mux, deaf):
    mux.crashes_expected = True
    python = other_build(mux, "2", {"muxd/server/main.py": _FAILS_ON_SIGNAL})
    mux.run("upgrade", "--python", python)
    server = mux.json("status")["pid"]
    terminal, paste = mux.attach(), PASTE_START + text(200_000) + PASTE_END
    terminal.type(paste + b"\x02c")
    terminal.expect(PROMPT)
    os.kill(server, signal.SIGUSR1)
    wait_for(lambda: "ZeroDivisionError" in mux.log and not processes.alive(server), "the crash")
    assert deaf.listen() == paste


def test_pasted_text_cannot_end_its_own_brackets(mux, deaf):
    mux.run("send", "main", "--paste", b"one\x1b\x1b[201~two\x1b[1m\n")
    assert deaf.listen() == PASTE_START + b"one[201~two\x1b[1m\n" + PASTE_END


def test_input_is_acknowledged_once_it_is_queued(mux, deaf):
    with Wire(mux.socket) as wire:
        wire.ask("attach", {"name": "main"})
        wire.send("input", offset=0, data=text(200_000))
        assert wire.until("input_ack")["offset"] == 200_000
        assert deaf.listen() == text(200_000)

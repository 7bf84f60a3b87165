"""The control console's prompt, and its mirror on standard output."""

import json
import os
import random
import socket

import pytest
from harness import wait_for
from harness.visitors import PROMPT, Muxd, SerialVisitor, SocatVisitor, Visitor, at_prompt


def sessions(visitor):
    return {row["name"]: row for row in json.loads("".join(visitor.ask("list --json")))}


def test_pyserial_and_socat_run_the_command_table(mux):
    muxd = Muxd(mux)
    with SerialVisitor(muxd.path) as visitor:
        assert at_prompt(visitor).ask("new 'my work' -- cat") == ["my work"]
        assert visitor.ask("resize 'my work' 100x30") == []
        row = sessions(visitor)["my work"]
        assert (row["cols"], row["rows"], row["clients"]) == (100, 30, 0)
        assert json.loads("".join(visitor.ask("status --json")))["console"] == str(muxd.path)
        assert "unpublish" in "".join(visitor.ask("help"))
        (refusal,) = visitor.ask("attach 'my work'")
        assert refusal.startswith("error: ") and "needs a client's terminal" in refusal
    with SocatVisitor(mux, muxd.path) as visitor:
        assert "my work" in at_prompt(visitor).ask("list")[1]
        assert visitor.ask("kill 'my work'") == []
        assert sessions(visitor) == {}
    with Visitor(muxd.path) as visitor:  # like `echo LINE > console`, it waits for nothing
        visitor.send("new left -- cat\n")
    wait_for(lambda: [row["name"] for row in mux.json("list")] == ["left"], "the line to run")
    with Visitor(muxd.path) as visitor:
        visitor.send("shutdown\r")
        assert muxd.process.wait(20) == 0
    assert os.listdir(muxd.path.parent) == []


def test_echo_editing_history_and_line_ends(mux):
    with Visitor(Muxd(mux).path) as visitor:
        assert visitor.until(PROMPT) == PROMPT
        visitor.send("nex")
        assert visitor.until(b"x") == b"nex"
        visitor.send("\x7f")
        assert visitor.until(b" \b") == b"\b \b"
        assert visitor.ask("w aé\bb -- cat") == ["ab"]
        assert visitor.ask("kill ab\x15new c -- cat") == ["c"]
        visitor.send("kill ab\x03")
        assert visitor.until(PROMPT) == b"kill ab^C\r\n" + PROMPT
        assert "'ab'" in visitor.ask("\x1b[A\x1b[A\x1b[A\x1b[B\x1b[A")[0]  # it exists already
        assert set(sessions(visitor)) == {"ab", "c"}

        for name, end in (("cr", "\r"), ("lf", "\n"), ("crlf", "\r\n"), ("split", "\r")):
            visitor.send(f"new {name} -- cat{end}")
            assert visitor.until(PROMPT) == f"new {name} -- cat\r\n{name}\r\n".encode() + PROMPT
        visitor.send("\nhelp\r")  # the second half of a CRLF
        reply = visitor.until(b"\r\n" + PROMPT)
        assert reply.startswith(b"help\r\n")
        assert reply.count(b"\n") == reply.count(b"\r\n") == reply.count(b"\r") > 10


def test_bad_input_gets_one_line_of_error_and_a_new_prompt(mux):
    muxd = Muxd(mux)
    # Without the bytes that end or abandon a line.
    noise = random.Random(1).randbytes(3000).translate(None, b"\r\n\x03\x15")
    cases = {
        noise + b"zz": "",
        b"\xff\xfe\x00\xc3": "",
        "new long -- cat " + "x" * 300_000: "too long",
        "frobnicate": "frobnicate",
        "new 'open": "quot",
        'new "open': "quot",
        "kill": "TARGET",
        "kill nobody": "nobody",
    }
    with Visitor(muxd.path) as visitor:
        visitor.until(PROMPT)
        for line, hint in cases.items():
            (error,) = visitor.ask(line)
            assert error.startswith("error: ") and hint in error and error.isprintable()
        assert sessions(visitor) == {}
        assert visitor.ask("list --json".ljust(4096)) == ["[]"]
        assert "too long" in visitor.ask("list --json".ljust(4097))[0]
    muxd.stop()


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_the_mirror_is_prompt_and_escaped_and_may_stall_or_close(mux, kind):
    reader, writer = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    with open(reader, "rb", buffering=0) as journal, open(writer, "wb") as stdout:
        muxd = Muxd(mux, stdout=stdout)
        os.set_blocking(reader, False)
        mirrored = bytearray()

        def expect(end):
            wait_for(lambda: mirrored.extend(journal.read() or b"") or end in mirrored, repr(end))

        with Visitor(muxd.path) as visitor:
            script = r"seq -f %070g 6000; printf \"\033[31mred\n\"; exec cat"
            line = f'new a -- sh -c "{script}"'
            at_prompt(visitor).ask(line)
            expect(b"\na\n")
            assert mirrored == f"console> {line}\na\n".encode()

            mux.expect("a", "red")
            (error,) = visitor.ask("bad\u009b2J")
            expect(error.encode() + b"\n")
            assert "\x1b" in "".join(visitor.ask("capture a --format ansi"))
            expect(b"red")
            assert mirrored.decode().replace("\n", "").isprintable()

            # Nobody reads now, and this reply is more than the pipe or socket holds.
            assert len(visitor.ask("capture a --history")) > 6000
            assert visitor.ask("new stalled -- cat") == ["stalled"]
            assert os.get_blocking(writer)
            journal.close()
            assert visitor.ask("new closed -- cat") == ["closed"]
            assert len(mux.json("list")) == 3
        muxd.stop()


def test_a_standard_output_that_keeps_up_gets_all_of_a_long_reply(mux):
    muxd = Muxd(mux)
    mux.new("a", "sh", "-c", "seq 9000; exec cat")
    mux.expect("a", "9000")
    with Visitor(muxd.path) as visitor:
        reply = at_prompt(visitor).ask("capture a --history")
    muxd.stop()
    assert muxd.stdout.decode().splitlines() == ["console> capture a --history", *reply]


def test_lines_from_successive_visitors_run_in_order(mux):
    muxd = Muxd(mux)
    names = [f"s{number}" for number in range(20)]
    for name in names:
        mux.spawn(["sh", "-c", f"echo 'new {name} -- cat' >{muxd.path}"]).wait(20)
    wait_for(lambda: muxd.stdout.count(b"\n") == 2 * len(names), "every reply")
    assert muxd.stdout.decode() == "".join(f"console> new {n} -- cat\n{n}\n" for n in names)

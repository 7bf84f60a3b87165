"""Input arrives unchanged and in order, and the detach key always works."""

import hashlib
import os
import random
import re
import signal
import time

import pytest
from harness import Puppet, wait_for

pytestmark = pytest.mark.any_server

PASTE = b"\x1b[200~%s\x1b[201~"
ECHOING = """
    import os, sys, tty
    tty.setraw(0)
    os.write(1, b"ready")
    with open("received", "wb", buffering=0) as received:
        while data := os.read(0, 4096):
            received.write(data)
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
"""


def test_a_megabyte_pasted_into_a_program_that_echoes_it(mux):
    terminal = mux.attach("main", "--", *mux.python(ECHOING))
    terminal.expect("ready")
    text = "".join(random.Random(1).choices("abcdefgh é中\r\n", k=1 << 20)).encode()
    received = mux.home / "received"
    terminal.type(text)
    wait_for(lambda: received.exists() and received.stat().st_size >= len(text))
    assert received.read_bytes() == text


def test_a_paste_waits_for_a_busy_program_and_may_hold_the_prefix(mux):
    paste = PASTE % (b"\x02d\x02\x02\x02\x1a" + random.Random(2).randbytes(1 << 20))
    os.mkfifo(mux.home / "go")
    script = rf"stty raw -echo; printf '\033[?2004hready'; cat go; head -c {len(paste)} | md5sum"
    terminal = mux.attach("main", "--", "sh", "-c", script)
    terminal.expect("ready")
    terminal.type(paste)
    wait_for(lambda: mux.json("panes")[0]["input_unread_seconds"])
    (mux.home / "go").write_text("")
    assert terminal.wait() == 0
    assert hashlib.md5(paste).hexdigest() in terminal.text


def test_every_byte_reaches_the_program(mux):
    program = Puppet(mux).start()
    keys = bytes(range(256)) + "é中😀\x1b[A\x1bOP\x1b[1;5C\x1bx\x1b\x1b[B\x1b[15~".encode()
    mux.attach().type(keys.replace(b"\x02", b"\x02\x02"))
    program.expect(keys)


def test_keys_typed_during_start_up_are_kept(mux):
    program = Puppet(mux).start()
    terminal = mux.terminal("sh", "-c", "read go; exec muxctl attach")
    terminal.type("\rtyped ahead")
    program.expect(b"typed ahead")


def test_keys_just_before_the_detach_key_arrive(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    terminal.type(b"x" * 100_000 + b"\x02d")
    assert terminal.wait() == 0
    program.expect(b"x" * 100_000)
    assert "deliver" not in terminal.text


def test_escape_is_not_kept_waiting_for_more(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    sent = b""
    for piece in (b"\x1b", b"\x1b[", b"A", b"\x1bO", b"P", b"\x1b]", b"\x1b", b":wq"):
        terminal.type(piece)
        sent += piece
        program.expect(sent)


ENCODINGS = {
    "legacy": ("", b"\x02", b"d"),
    "modifyOtherKeys": ("\x1b[>4;2m", b"\x1b[27;5;98~", b"d"),
    "kitty": ("\x1b[>1u", b"\x1b[98;5u", b"d"),
    "kitty with caps lock and num lock": ("\x1b[>1u", b"\x1b[98;197u", b"d"),
    "kitty with releases": ("\x1b[>11u", b"\x1b[98;5u\x1b[98;5:3u", b"\x1b[100u"),
}


@pytest.mark.parametrize(("enable", "prefix", "key"), ENCODINGS.values(), ids=ENCODINGS)
def test_the_detach_key_in_every_encoding(mux, enable, prefix, key):
    program = Puppet(mux).start()
    program.print(enable + "ready")
    keys = prefix + key
    for pieces in ([keys], [keys[:3], keys[3:]], [bytes([byte]) for byte in keys]):
        terminal = mux.attach()
        terminal.expect("ready")
        for piece in pieces:
            terminal.type(piece)
            time.sleep(0.02)  # not a wait: it spreads the key over several reads
        assert terminal.wait() == 0
        assert "detached" in terminal.text
        if len(pieces) == 1:
            mux.attach().type("!")
            program.expect(b"!")


def test_the_prefix_twice_sends_it_once_as_it_was_encoded(mux):
    program = Puppet(mux).start()
    program.print("\x1b[>1uready")
    terminal = mux.attach()
    terminal.expect("ready")
    terminal.type(b"\x1b[98;5u\x1b[98;5ud")
    program.expect(b"\x1b[98;5ud")


def undelivered(terminal):
    last = terminal.text.split("\n")[-2:]
    return int(re.search(r"([\d,]+) bytes", "".join(last))[1].replace(",", ""))


def test_the_detach_key_works_behind_a_wedged_program(mux):
    terminal = mux.attach("main", "--", "sh", "-c", "stty raw -echo; echo ready; exec sleep 100")
    terminal.expect("ready")
    terminal.type(b"x" * 2_000_000 + b"\x02d")
    terminal.wait()
    assert 1_000_000 < undelivered(terminal) < 2_000_000
    assert terminal.settings() == terminal.initial_settings


@pytest.mark.own_server
def test_the_detach_key_works_with_the_server_stopped(mux):
    program = Puppet(mux).start()
    program.print("\x1b[?1049hready")
    terminal = mux.attach()
    terminal.expect("ready")
    os.kill(mux.json("status")["pid"], signal.SIGSTOP)
    terminal.type(b"12345\x02d")
    terminal.wait()
    assert undelivered(terminal) == 5
    assert not terminal.screen.alternate
    assert terminal.settings() == terminal.initial_settings

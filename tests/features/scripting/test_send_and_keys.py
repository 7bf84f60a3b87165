"""`send` and `keys`: the bytes that a program gets, and real programs driven by them."""

import hashlib
import random
import sys

import pytest
from harness import Puppet

from muxctl import Client, NotFound, Refused, UsageError

pytestmark = pytest.mark.any_server


@pytest.fixture
def client(mux):
    with Client(mux.socket) as connected:
        yield connected


def switch(puppet, pane, sequence):
    mark = pane.send("")
    puppet.print(f"{sequence}switched")
    pane.wait("switched", after=mark, timeout=20)


def test_text_is_literal_from_words_and_standard_input_at_any_size(mux, client):
    puppet = Puppet(mux).start(size="100x30")
    text = "Enter C-c ; $HOME \\n {session} é🙂"
    large = random.Random(1).randbytes(3_000_000)
    mux.run("send", "main", text)
    mux.run("send", "main", "--enter", "--", "--paste")
    mux.run("send", "main", "", input="not this")
    mux.run("send", "main", b"\xff\x1c\x02d")
    mux.run("send", "main", "--enter", input=large)
    pane = client.pane("main")
    pane.send(large)
    pane.keys("a")
    sent = text.encode() + b"--paste\r\xff\x1c\x02d" + large + b"\r" + large + b"a"
    puppet.expect(sent)
    assert (pane.info()["cols"], pane.info()["rows"]) == (100, 30)


def test_long_lines_reach_a_program_in_line_mode_whole(mux, client):
    mux.new("main", "sh", "-c", "stty -echo; echo ready; exec sha256sum")
    pane = client.pane("main")
    pane.wait("ready", timeout=20)
    lengths = (1999, 2000, 2001, 4000, 4095, 4096, 4097, 0, 100_000, 1_200_000)
    text = "".join("x" * length + "\n" for length in lengths)
    pane.send(text)
    mark = pane.keys("C-d")
    digest = pane.wait("[0-9a-f]{64}", after=mark, timeout=20).text
    assert digest == hashlib.sha256(text.encode()).hexdigest()


def test_a_terminal_with_no_eof_key_gets_nothing_extra(mux, client):
    mux.new("main", "sh", "-c", "stty -echo eof undef; echo ready; head -n 1 | wc -c; exec cat")
    pane = client.pane("main")
    pane.wait("ready", timeout=20)
    assert pane.wait(r"\d{4}", after=pane.send("x" * 3000 + "\n"), timeout=20).text == "3001"


def test_a_paste_is_bracketed_once_and_only_on_request(mux, client):
    puppet = Puppet(mux).start()
    pane = client.pane("main")
    pane.send("a", paste=True)
    switch(puppet, pane, "\x1b[?2004h")
    pane.send("b")
    mux.run("send", "main", "c\nd", "--paste", "--enter")
    large = b"e" * 2_200_000
    mux.run("send", "main", "--paste", input=large)
    switch(puppet, pane, "\x1b[?2004l")
    pane.send("f", paste=True)
    puppet.expect(b"ab\x1b[200~c\nd\x1b[201~\r\x1b[200~" + large + b"\x1b[201~f")


def test_keys_follow_the_keyboard_mode(mux, client):
    modes = {
        "": {
            "a A é Space Enter Tab BSpace Escape": "aAé \r\t\x7f\x1b",
            "C-a C-c C-Space C-i C-m C-[ C-\\ C-] C-_": "\x01\x03\0\t\r\x1b\x1c\x1d\x1f",
            "M-x M-X M-. C-M-x M-Enter S-Tab": "\x1bx\x1bX\x1b.\x1b\x18\x1b\r\x1b[Z",
            "Up Home C-Left PageUp Delete": "\x1b[A\x1b[H\x1b[1;5D\x1b[5~\x1b[3~",
            "F1 F5 S-F12": "\x1bOP\x1b[15~\x1b[24;2~",
        },
        "\x1b[?1h": {"Up End C-Up": "\x1bOA\x1bOF\x1b[1;5A"},
        "\x1b[?1l\x1b[>1u": {"a Enter Escape C-c C-i": "a\r\x1b[27u\x1b[99;5u\x1b[105;5u"},
        "\x1b[=8u": {"a Enter": "\x1b[97u\x1b[13u"},
        "\x1b[<u\x1b[>4;2m": {"a C-Enter C-1": "a\x1b[27;5;13~\x1b[27;5;49~"},
        "\x1bc": {"Up C-c": "\x1b[A\x03"},
    }
    puppet = Puppet(mux).start()
    pane, sent = client.pane("main"), ""
    for sequence, cases in modes.items():
        switch(puppet, pane, sequence)
        for names, encoded in cases.items():
            pane.keys(*names.split())
            sent += encoded
            puppet.expect(sent.encode())


def test_a_bad_key_or_target_is_named_and_nothing_is_sent(mux, client):
    puppet = Puppet(mux).start()
    pane = client.pane("main")
    for name in ("Entr", "C-", "X-a", "F99", "hello"):
        with pytest.raises(UsageError, match=name):
            pane.keys("a", name, "b")
    done = mux.run("keys", "main", "a", "Entr", check=False)
    assert (done.returncode, "Entr" in done.stderr) == (2, True)
    done = mux.run("send", "mian", "a", check=False)
    assert (done.returncode, "mian" in done.stderr) == (1, True)
    mux.run("keys", "main", "z", "Enter")
    puppet.expect(b"z\r")

    mux.new("brief", "sh", "-c", "stty raw -echo; echo ready; head -c 1")
    brief = client.pane("brief")
    brief.wait("ready", timeout=20)
    with pytest.raises((Refused, NotFound), match=brief.id):
        brief.send("x" * 500_000)


def test_a_python_repl(mux, client):
    mux.new("main", sys.executable, "-qS")
    pane = client.pane("main")
    pane.wait(">>>", timeout=20)
    for number in range(20):
        mark = pane.send(f"{number} * 1001 + 1000", enter=True)
        answer = pane.wait(r"^(\d{4,})\n+>>> ", after=mark, timeout=20)
        assert answer.groups == [str(number * 1001 + 1000)]
    pane.keys("C-d")
    assert pane.wait_exit(timeout=20) == 0


def test_vim_and_less(mux, client):
    mux.new("vim", "vim", "--clean", "-n", "-c", "set autoindent", "notes")
    vim = client.pane("vim")
    vim.wait("notes", timeout=20)
    vim.wait("INSERT", after=vim.keys("i"), timeout=20)
    vim.send("  one\n  two", paste=True)
    vim.keys("Up", "End", "!", "Escape")
    vim.send(":wq", enter=True)
    assert vim.wait_exit(timeout=20) == 0
    assert (mux.home / "notes").read_text() == "  one!\n  two\n"

    (mux.home / "long").write_text("".join(f"line {n}.\n" for n in range(1, 501)))
    mux.new("less", "less", "long", size="80x24")
    less = client.pane("less")
    less.wait(r"line 23\.", timeout=20)
    less.wait(r"line 24\.", after=less.keys("Down"), timeout=20)
    less.wait(r"line 47\.", after=less.keys("PageDown"), timeout=20)
    assert less.capture().startswith("line 25.\n")
    less.keys("q")
    assert less.wait_exit(timeout=20) == 0

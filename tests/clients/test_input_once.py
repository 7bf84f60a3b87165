"""Input reaches its program exactly once, and in the form that the program asked for."""

import glob
import os
import random
import signal
import subprocess

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal
from harness.killing import crash, status
from harness.terminal import KITTY_KEYBOARD

from muxproto.ui.keys import PASTE_END, PASTE_START

BRACKETS = "\x1b[?2004hready"


def ready(mux, puppet, target, modes):
    puppet.print(modes)
    mux.expect(target, "ready")
    return puppet


@pytest.mark.parametrize("synchronized", [False, True], ids=["one pane", "synchronized"])
def test_kills_during_a_paste_double_nothing(mux, synchronized):
    puppets = [ready(mux, Puppet(mux).start(), "%0", BRACKETS)]
    if synchronized:
        mux.run("split", "main", "-d", "--", *(second := Puppet(mux)).argv)
        puppets.append(ready(mux, second, "%1", BRACKETS))
        mux.run("sync", "main")
    terminal, chance, typed = mux.attach("main"), random.Random(1), b""
    for _ in range(4):
        server = status(mux)["pid"]
        paste = PASTE_START + chance.randbytes(500_000).hex().encode() + PASTE_END
        terminal.type(paste)
        kill_at = len(typed) + chance.randrange(500_000)
        while puppets[0].count <= kill_at:
            pass  # a wait that slept would let the paste end first
        os.kill(server, signal.SIGKILL)
        typed += paste
        for puppet in puppets:
            wait_for(lambda p=puppet, n=len(typed): p.count >= n, "the paste")  # noqa: B008
    terminal.type(b"end")
    for puppet in puppets:
        wait_for(lambda puppet=puppet: puppet.received.endswith(b"end"), "the last key")
        assert puppet.received == typed + b"end"


def test_each_synchronized_pane_gets_a_paste_as_it_has_asked(mux):
    bare = ready(mux, Puppet(mux).start(), "%0", "ready")
    mux.run("split", "main", "-d", "--", *(bracketed := Puppet(mux)).argv)
    ready(mux, bracketed, "%1", BRACKETS)
    mux.run("sync", "main")
    terminal = mux.attach("main")
    wait_for(lambda: 2004 in terminal.screen.private_modes, "the terminal to bracket pastes")
    terminal.type(PASTE_START + b"ls\r" + PASTE_END[:3])
    bare.expect(b"ls\r")
    terminal.type(PASTE_END[3:] + b"!")
    bare.expect(b"ls\r!")
    bracketed.expect(PASTE_START + b"ls\r" + PASTE_END + b"!")


@pytest.mark.parametrize("change", [None, crash, "upgrade"], ids=["killed", "crash", "upgrade"])
def test_a_send_that_is_killed_between_its_parts_leaves_no_paste_open(mux, change):
    puppet = ready(mux, Puppet(mux).start(), "%0", BRACKETS)
    sender = mux.spawn([MUXCTL, "send", "main", "--paste"], stdin=subprocess.PIPE, bufsize=0)
    sender.stdin.write(b"part")
    puppet.expect(PASTE_START + b"part")
    if change:
        crash(mux) if change is crash else mux.run(change)
    sender.kill()
    puppet.expect(PASTE_START + b"part" + PASTE_END)


def test_nor_does_a_client_that_is_killed_in_the_midst_of_one(mux):
    puppet = ready(mux, Puppet(mux).start(), "%0", BRACKETS)
    terminal = mux.attach("main")
    terminal.type(PASTE_START + b"part")
    puppet.expect(PASTE_START + b"part")
    terminal.process.kill()
    puppet.expect(PASTE_START + b"part" + PASTE_END)


def test_a_release_goes_where_its_press_went_and_only_if_that_program_asked(mux):
    first = ready(mux, Puppet(mux).start(), "%0", "\x1b[>3uready")
    mux.run("window", "main", "-d", "--", *(plain := Puppet(mux)).argv)
    mux.run("window", "main", "-d", "--", *(asking := Puppet(mux)).argv)
    ready(mux, plain, "%1", "ready")
    ready(mux, asking, "%2", "\x1b[>3uready")
    terminal = mux.attach("main", answers=KITTY_KEYBOARD)
    prefix = "\x1b[98;5u\x1b[98;5:3u"
    terminal.type(f"a{prefix}1\x1b[49;1:3u\x1b[97;1:3ux\x1b[120;1:3u")
    first.expect(b"a\x1b[97;1:3u")
    terminal.type(f"{prefix}n\x1b[110;1:2uy\x1b[110;1:3u\x1b[121;1:3u")
    asking.expect(b"y\x1b[121;1:3u")
    plain.expect(b"x")


def test_shell_takes_only_as_much_of_its_standard_input_as_the_program_reads(mux):
    mux.new("main", "cat")
    line = "printf 'a\\nb\\nc\\n' | { muxctl shell -c 'read x; echo $x >f'; cat >rest; }"
    assert mux.spawn(["sh", "-c", line]).wait(20) == 0
    assert (mux.written("f"), mux.written("rest")) == ("a\n", "b\nc\n")
    mux.run("shell", "-d", "-c", "cat >later", input="hi\n")
    wait_until_equal(lambda: mux.written("later"), "hi\n")


def test_a_client_that_is_away_holds_no_descriptor(mux):
    puppet = Puppet(mux).start()
    mux.attach("main").type(typed := b"first")
    puppet.expect(typed)
    keeper = status(mux)["keeper_pid"]

    def ledgers():
        links = (os.path.realpath(each) for each in glob.glob(f"/proc/{keeper}/fd/*"))
        return sum("muxd-ledger" in each for each in links)

    (killed := mux.attach("main")).type("second")
    puppet.expect(typed + b"second")
    wait_until_equal(ledgers, 2)
    killed.process.kill()
    wait_until_equal(ledgers, 1)

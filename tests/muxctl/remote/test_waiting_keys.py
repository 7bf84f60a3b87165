"""Keys that were typed on a dead link reach the program that the user saw, or nobody."""

import pytest
from harness import MUXCTL, Puppet, wait_for, wait_until_equal
from harness.far import attach
from harness.killing import crash
from harness.wire import Wire

from muxd.operations.viewing import MAX_DISCONNECTED

DROPPED = "bytes of input were dropped"


@pytest.fixture
def two(mux):
    """The programs of two windows. The first is the current one."""
    seen, other = Puppet(mux).start("work"), Puppet(mux)
    mux.run("window", "work", "-d", "--", *other.argv)
    other.print("other")
    seen.print("seen")
    return seen, other


def attached(near, mux, session="work"):
    terminal = attach(near, mux, session)
    terminal.expect("seen")
    return terminal


def typed_unheard(terminal, keys):
    terminal.type(keys)
    terminal.expect("keys are waiting")


@pytest.mark.parametrize("how", ["cut", "stalled", "cut, and a crash"])
def test_they_are_dropped_if_that_pane_has_gone(mux, far, near, two, how):
    terminal = attached(near, mux)
    with far.network.stalled() if how == "stalled" else far.network.cut():
        terminal.type("rm -rf build\r\x02xy")
        wait_for(lambda: not terminal.unread, "muxctl to take the keys")
        mux.run("kill", "%0")
        if "crash" in how:
            crash(mux)
    terminal.expect(DROPPED)
    terminal.type("later")
    two[1].expect(b"later")


def test_nor_do_they_reach_a_program_that_has_taken_its_place(mux, far, near, two):
    terminal, successor = attached(near, mux), Puppet(mux)
    with far.network.cut():
        typed_unheard(terminal, "rm -rf build\r")
        mux.run("respawn", "%0", "--", *successor.argv)
        successor.print("new")
    terminal.expect(DROPPED)
    terminal.type("later")
    successor.expect(b"later")


def test_they_stay_with_a_pane_that_lost_the_focus(mux, far, near, two):
    mux.run("set", "shared_focus", "on")
    terminal = attached(near, mux)
    with far.network.cut():
        typed_unheard(terminal, "mine")
        mux.run("focus", "%1")
    two[0].expect(b"mine")
    terminal.expect("other")
    terminal.type("later")
    two[1].expect(b"later")


def test_they_do_not_follow_a_move_that_failed(mux, far, near, two):
    terminal = attached(near, mux)
    with far.network.cut():
        typed_unheard(terminal, "\x020rm -rf build\r")
        mux.run("kill", "%0")
    terminal.expect(DROPPED)
    terminal.type("later")
    two[1].expect(b"later")


def test_they_follow_the_users_own_moves(mux, far, near, two):
    terminal = attached(near, mux)
    with far.network.cut():
        typed_unheard(terminal, "lost\x02cecho $((6 * 7))\r\x021other")
        mux.run("kill", "%0")
    two[1].expect(b"other")
    mux.expect("%2", "42")
    assert "lost" not in mux.capture("%2")


def test_a_client_that_was_forgotten_comes_back_where_it_was(mux, far, near, two):
    first = Puppet(mux).start("prod")
    terminal = attach(near, mux, "prod")
    mux.run("switch", "work")
    terminal.expect("seen")
    far.network.lose_answers()
    terminal.type("once,")
    two[0].expect(b"once,")
    with far.network.cut():
        typed_unheard(terminal, "dev")
        wait_until_equal(lambda: mux.json("clients"), [])
        for _ in range(MAX_DISCONNECTED + 6):
            with Wire(mux.socket) as wire:
                wire.ask("attach", {"name": "prod"})
    two[0].expect(b"once,dev")
    assert first.received == b""


def test_a_user_whose_session_has_gone_is_told_of_the_keys(mux, far, near, two):
    terminal = attached(near, mux)
    with far.network.cut():
        typed_unheard(terminal, "ls\r")
        mux.run("kill", "work")
    assert terminal.wait() == 1
    terminal.expect("3 bytes of input were not delivered")


@pytest.mark.parametrize("flags", [[], ["-d"]], ids=["waiting", "detached"])
def test_shell_reads_its_standard_input_from_afar(mux, far, near, flags):
    mux.new("work", "cat")
    text = "".join(f"{n}\n" for n in range(400_000))
    near.run("-H", "far", "shell", *flags, "-c", "cat >f", input=text)
    wait_until_equal(lambda: mux.written("f"), text)


def test_that_input_outlasts_a_cut_and_need_not_end(mux, far, near):
    mux.new("work", "cat")
    words = [MUXCTL, "-H", "far", "shell", "-c", "read a; echo $a >f; read b; echo $a$b >f"]
    shell = near.spawn(words, stdin=-1, bufsize=0)
    shell.stdin.write(b"one\n")
    wait_until_equal(lambda: mux.written("f"), "one\n")
    with far.network.stalled():
        shell.stdin.write(b"two\n")
        with far.network.cut():
            pass
    assert (shell.wait(20), mux.written("f")) == (0, "onetwo\n")

"""The prompt on muxd's own terminal."""

import os
import select
import signal
import termios

import pytest
from harness import MUXD, PROMPT, processes, wait_for
from harness.visitors import Visitor, at_prompt, confine


def is_taken(terminal):
    return not termios.tcgetattr(terminal.slave)[3] & (termios.ICANON | termios.ECHO)


def wait_for_prompt(terminal):
    wait_for(lambda: is_taken(terminal) and "muxd>" in terminal.text, "muxd's prompt")


def test_two_doors_share_a_terminal_and_neither_holds_up_the_other(mux):
    path = confine(mux)
    terminal = mux.terminal(MUXD, "--console")
    wait_for_prompt(terminal)
    terminal.expect("is listening")
    with Visitor(path) as visitor:
        at_prompt(visitor)
        terminal.type("junk\x15new onx\x7fe")
        terminal.expect_line("muxd> new one")
        assert visitor.ask("new two -- cat") == ["two"]
        terminal.expect_line("console> new two -- cat")
        terminal.expect("\ntwo\nmuxd> new one")
        terminal.enter(" -- sh -c 'seq -f %070g 3000; cat'")
        terminal.expect_line("one")
        assert terminal.lines.count("one") == 1
        visitor.send("\r")
        assert visitor.until(b"> ") == b"\r\nmuxd> "

        # The visitor does not read, so this command cannot finish.
        mux.expect("one", "03000")
        os.write(visitor.fd, b"capture one --history\r")
        terminal.expect_raw(b"0001\r")
        terminal.enter("new three -- cat")
        wait_for(lambda: len(mux.json("list")) == 3, "the other door's command")
        visitor.send("\x03")
        assert b"three" not in visitor.until(b"^C\r\nmuxd> ")
        assert visitor.ask("kill three") == []


def test_replies_reach_a_standard_output_that_is_elsewhere(mux):
    terminal = mux.terminal("sh", "-c", "exec muxd >out")
    wait_for_prompt(terminal)
    terminal.enter("new a -- cat")
    terminal.expect_line("a")
    wait_for(lambda: (mux.home / "out").read_text() == "stdin> new a -- cat\na\n", "the mirror")


@pytest.mark.parametrize("how", ["shutdown", "Ctrl-C", "SIGTERM", "SIGHUP", "SIGQUIT"])
def test_the_terminal_is_restored_and_the_status_says_why(mux, how):
    path = confine(mux)
    terminal = mux.terminal(MUXD, "--console")
    wait_for_prompt(terminal)
    wait_for(path.is_symlink, "the console")
    assert terminal.settings()[1] == terminal.initial_settings[1]
    if how.startswith("SIG"):
        os.kill(terminal.pid, number := signal.Signals[how])
    else:
        keys, number = {"shutdown": ("shutdown\r", 0), "Ctrl-C": ("half\x03", signal.SIGINT)}[how]
        terminal.type(keys)
    assert terminal.wait() == -number
    assert terminal.settings() == terminal.initial_settings
    assert os.listdir(path.parent) == []
    assert b"Traceback" not in terminal.raw


def test_a_background_job_leaves_the_terminal_to_the_shell(mux):
    # dash has no line editor, so it neither sets modes nor repairs them.
    shell = mux.terminal("dash")
    shell.expect(PROMPT)
    shell.enter("muxd &")
    shell.expect("is listening")
    keeper = mux.json("status")["keeper_pid"]

    def expect_background(name):
        shell.enter(f"echo {name}-$((6 * 7))")
        shell.expect(f"{name}-42")
        mux.new(name, "cat")  # needs a keeper that runs
        assert processes.state(keeper) != "T"
        assert shell.settings() == shell.initial_settings

    expect_background("first")
    assert "muxd>" not in shell.text
    shell.enter("fg")
    wait_for(lambda: shell.foreground == keeper, "fg")
    shell.enter("new typed -- cat")
    shell.expect_line("typed")
    assert is_taken(shell)

    shell.type("\x1a")
    shell.expect("Stopped")
    assert shell.settings() == shell.initial_settings
    shell.enter("bg")
    expect_background("second")


def test_under_nohup_a_terminal_that_hangs_up_is_dropped(mux):
    path = confine(mux)
    # What nohup does, except that the real one also takes the terminal off descriptor 0.
    terminal = mux.terminal("sh", "-c", "trap '' HUP; exec muxd --console")
    wait_for_prompt(terminal)
    status = mux.json("status")
    terminal.hang_up()
    processes.await_rest([status["pid"], status["keeper_pid"]], 0.6)
    with Visitor(path) as visitor:
        assert at_prompt(visitor).ask("new a -- cat") == ["a"]
    assert mux.json("status")["pid"] == status["pid"]


def test_input_that_is_not_a_terminal_is_left_unread(mux):
    reader, writer = os.pipe()
    with open(reader, "rb") as stdin, open(writer, "wb", buffering=0) as pipe:
        pipe.write(b"shutdown\n")
        mux.spawn([MUXD], stdin=stdin)
        wait_for(lambda: mux.run("status", check=False).returncode == 0, "the server")
        assert select.select([stdin], [], [], 0)[0] and os.get_blocking(reader)

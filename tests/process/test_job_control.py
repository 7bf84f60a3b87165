"""Shells behave as on a bare terminal, and a program's end reaches whoever is attached."""

import os
import signal
from pathlib import Path

import pytest
from harness import MUXCTL, PROMPT, Emulator, Puppet, processes, wait_for, wait_until_equal

pytestmark = pytest.mark.any_server

NUMBERS = [str(number) for number in range(1, 10001)]


@pytest.mark.own_server
@pytest.mark.parametrize("shell", [["dash"], ["bash", "--norc"]], ids=["dash", "bash"])
def test_job_control_and_exit_status(mux, shell):
    terminal = mux.attach("main", "--", *shell)
    terminal.expect(PROMPT)
    pid = mux.json("panes")[0]["pid"]

    def foreground():
        return int(Path(f"/proc/{pid}/stat").read_text().split()[7])

    terminal.enter("sleep 100")
    job = wait_for(lambda: foreground() != pid and foreground())
    wait_until_equal(Path(f"/proc/{job}/comm").read_text, "sleep\n")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    assert processes.state(job) == "T"
    terminal.enter("bg; jobs")
    terminal.expect("Running")
    terminal.enter("fg")
    wait_until_equal(foreground, job)
    terminal.type("\x03")
    wait_until_equal(foreground, pid)
    assert not processes.alive(job)
    wait_for(lambda: terminal.text.endswith(f"^C\n{PROMPT}"), "the next prompt")
    terminal.enter("echo last$((1+1)); exit 42")
    assert terminal.wait() == 42
    assert "last2" in terminal.lines
    assert "42" in terminal.text.split("\n")[-1]


@pytest.mark.own_server
def test_a_signal_becomes_the_status(mux):
    assert mux.terminal(MUXCTL, "attach", "--", "sh", "-c", "kill -TERM $$").wait() == 143


def test_the_last_line_never_goes_missing(mux):
    mux.new("idle", "cat")
    for round_number in range(4):
        terminals = [
            mux.terminal(MUXCTL, "attach", f"s{round_number}-{n}", "--", "seq", "10000")
            for n in range(5)
        ]
        for terminal in terminals:
            assert terminal.wait() == 0
            terminal.skip_to_last(3000)
            assert [line for line in terminal.all_lines if line.isdigit()][-20:] == NUMBERS[-20:]


def test_a_short_burst_arrives_whole(mux):
    terminal = mux.terminal(MUXCTL, "attach", "--", "seq", "10000")
    assert terminal.wait() == 0
    assert [line for line in terminal.all_lines if line.isdigit()] == NUMBERS


def test_a_grandchild_that_holds_the_terminal_does_not_hold_the_client(mux):
    script = "trap '' HUP; sleep 100 & seq 10000; exit 7"
    terminal = mux.terminal(MUXCTL, "attach", "--", "sh", "-c", script)
    assert terminal.wait() == 7
    assert [line for line in terminal.all_lines if line.isdigit()] == NUMBERS


def test_a_composed_client_keeps_the_last_output(mux):
    mux.new("main", "sh", "-c", "read go; echo famous last words; exit 5", size="60x10")
    mux.run("resize", "main", "60x10")
    terminal = mux.attach()
    terminal.enter("")
    assert terminal.wait() == 5
    assert not terminal.screen.alternate
    assert "famous last words" in terminal.all_lines


def test_an_exit_with_nobody_attached_waits_to_be_collected(mux):
    mux.new("idle", "cat")
    mux.new("job", "sh", "-c", "echo the result; exit 9")
    wait_for(lambda: any(row["exit_status"] == 9 for row in mux.json("list")))
    terminal = mux.terminal(MUXCTL, "attach", "job")
    assert terminal.wait() == 9
    assert "the result" in terminal.all_lines
    wait_until_equal(lambda: [row["name"] for row in mux.json("list")], ["idle"])


def attach_from_a_shell(mux):
    """Under dash, which unlike bash does not repair the terminal when a job stops."""
    terminal = mux.terminal("dash")
    terminal.expect(PROMPT)
    terminal.enter("muxctl attach")
    wait_for(lambda: mux.client(terminal))
    return terminal, terminal.foreground


def test_suspend_restores_the_terminal_and_fg_repaints(mux):
    program = Puppet(mux).start()
    program.print("\x1b[?1049h\x1b[?1003h\x1b[?2004h\x1b[?25l\x1b[>1ubefore")
    terminal, client = attach_from_a_shell(mux)
    terminal.expect("before")
    attached = terminal.screen.modes()
    terminal.type("\x02\x1a")
    terminal.expect("Stopped")
    assert processes.state(client) == "T"
    assert terminal.settings() == terminal.initial_settings
    assert terminal.screen.modes() == Emulator().modes()

    program.print(" and after")
    terminal.resize(70, 20)
    terminal.enter("fg")
    wait_until_equal(lambda: terminal.text, "before and after")
    wait_until_equal(lambda: terminal.screen.modes(), attached)
    assert terminal.is_raw
    wait_until_equal(lambda: mux.json("list")[0]["cols"], 70)
    terminal.type("x")
    program.expect(b"x")


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP], ids=lambda n: n.name)
def test_a_client_stopped_from_outside_comes_back(mux, number):
    program = Puppet(mux).start()
    program.print("the screen")
    terminal, client = attach_from_a_shell(mux)
    terminal.expect("the screen")
    os.kill(client, number)
    terminal.expect("Stopped")
    if number == signal.SIGTSTP:
        assert terminal.settings() == terminal.initial_settings
    terminal.type("stty sane; fg\n")
    wait_until_equal(lambda: terminal.text, "the screen")
    terminal.type("x")
    program.expect(b"x")


def test_a_client_in_the_background_leaves_the_terminal_alone(mux):
    program = Puppet(mux).start()
    program.print("the screen")
    terminal, client = attach_from_a_shell(mux)
    terminal.type("\x02\x1a")
    terminal.expect("Stopped")
    terminal.enter("bg; echo in the back''ground")
    terminal.expect("in the background")
    wait_until_equal(lambda: processes.state(client), "T")
    assert terminal.settings() == terminal.initial_settings
    terminal.enter("fg")
    wait_until_equal(lambda: terminal.text, "the screen")


def test_a_suspended_client_can_be_killed(mux):
    Puppet(mux).start()
    terminal, client = attach_from_a_shell(mux)
    terminal.type("\x02\x1a")
    terminal.expect("Stopped")
    os.kill(client, signal.SIGTERM)
    os.kill(client, signal.SIGCONT)
    wait_for(lambda: not processes.alive(client))
    assert terminal.settings() == terminal.initial_settings

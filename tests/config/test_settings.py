"""The config file and the SSH agent, as a running session meets them."""

import os
import socket

from harness import MUXD, wait_for, wait_until_equal
from harness.desk import PREFIX, configure, expect_status, geometry, press, shell


def test_reload_applies_a_good_config_and_keeps_it_after_a_bad_one(mux):
    terminal = shell(mux)
    good = """\ufeffprefix = "Ctrl-A"
status = "on"
mouse = false
shell = ["sh", "-c", "echo own shell; exec cat"]
[colors]
status_bg = "#102030"
[bindings]
"|" = "split --right"
"""
    path = configure(mux, good.replace("\n", "\r\n"))
    mux.run("reload")
    expect_status(terminal, r"main +0:sh\*")
    assert terminal.screen.cells()[-1][60].bg == "102030"
    assert 1002 not in terminal.screen.private_modes
    terminal.type("\x01|")
    terminal.expect("own shell")
    terminal.type(f"{PREFIX}c")
    terminal.expect("^Bc")
    terminal.type("\x01?|")
    terminal.expect("Ctrl-a |")
    terminal.type("\x03")

    for text, hints in [
        ('prefx = "C-x"', ["prefx", "prefix"]),
        ("\nmouse = ", ["line 2"]),
        ('[bindings]\nv = "splt"', ["splt", "split"]),
    ]:
        configure(mux, text + "\n")
        done = mux.run("reload", check=False)
        assert done.returncode != 0
        assert all(hint in done.stderr for hint in [str(path), *hints]), done.stderr
    terminal.type("\x01|")
    wait_until_equal(lambda: len(geometry(mux)), 3)

    path.unlink()
    terminal.type("\x01:reload\r")
    wait_for(lambda: 1002 in terminal.screen.private_modes, "the default settings")
    press(terminal, "d")
    assert terminal.wait() == 0


def test_muxd_reads_the_config_that_it_is_given(mux):
    path = mux.home / "own.toml"
    path.write_text('prefix = "ctrl+nope"')
    refused = mux.terminal(MUXD, "--config", "own.toml", cols=200)
    assert refused.wait() != 0
    assert "own.toml" in refused.text and "Traceback" not in refused.text

    path.write_text('prefix = "ctrl+a"')
    mux.spawn([MUXD, "--config", "own.toml"])
    wait_for(mux.socket.exists)
    terminal = shell(mux)
    assert "Ctrl-a d" in terminal.text
    terminal.type("\x01c")
    expect_status(terminal, r"1:sh\*")
    path.write_text('prefix = "C-x"')
    mux.run("reload", cwd="/")
    terminal.type("\x18d")
    assert terminal.wait() == 0


def test_the_agent_follows_the_last_active_client_that_has_one(mux):
    first, second = mux.directory / "agent1", mux.directory / "agent2"
    for path in first, second:
        with socket.socket(socket.AF_UNIX) as agent:
            agent.bind(str(path))
    one = shell(mux, env={"SSH_AUTH_SOCK": first})
    one.enter('echo "$SSH_AUTH_SOCK" >path; echo saved-$((1))')
    one.expect("saved-1")
    stable = (mux.home / "path").read_text().strip()

    def expect_agent(path):
        wait_until_equal(lambda: os.path.realpath(stable), str(path))

    expect_agent(first)
    two = mux.attach(env={"SSH_AUTH_SOCK": second})
    expect_agent(second)
    one.type("a")
    expect_agent(first)
    mux.attach("-r", env={"SSH_AUTH_SOCK": second})
    mux.attach().type("bare")
    one.expect("abare")
    expect_agent(first)
    two.type("b")
    expect_agent(second)
    press(two, "d")
    expect_agent(first)


def test_the_prefix_key_can_have_a_binding(mux):
    configure(mux, 'prefix = "C-a"\n[bindings]\nC-a = "window"')
    shell(mux).type("\x01\x01")
    wait_for(lambda: len(mux.json("panes")) == 2, "a second window")


def test_a_misspelt_placeholder_is_shown_at_the_start_and_by_reload(mux):
    configure(mux, '[bindings]\na = "send {pnae} x"')
    shell(mux, cols=200).expect("did you mean '{pane}'?")
    assert "did you mean '{pane}'?" in mux.run("reload").stderr

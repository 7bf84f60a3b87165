"""Attaching over real ssh, to an sshd of the test's own on loopback. See docs/remote.md."""

import grp
import os
import socket
import sys

import pytest
from harness import MUXCTL, PROMPT, wait_for, wait_until_equal

DETACH = "\x02d"
# Loopback has one host name, so muxctl is told that it runs on another machine.
MUXCTL_ON_LAPTOP = """
import os, posix, sys
here = os.uname()
os.uname = posix.uname = lambda: os.uname_result((here[0], "laptop." + here[1], *here[2:]))
from muxctl.cli import main
sys.exit(main())
"""


@pytest.fixture
def ssh(far):
    """The start of an ssh command."""
    return far.ssh


def forward(mux, ssh):
    """Returns the ssh process and the socket at its near end."""
    near = mux.directory / "run" / "far"
    options = ["-o", "StreamLocalBindUnlink=yes", "-o", "ExitOnForwardFailure=yes"]
    tunnel = mux.spawn([*ssh, "-N", *options, "-L", f"{near}:{mux.socket}", "far"])

    def accepts():
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(near)) == 0

    wait_for(accepts, "the forwarded socket")
    return tunnel, near


def ask(terminal, words, answer):
    terminal.enter(f"echo {words}")
    terminal.expect_line(answer)


def sshd_can_claim_a_terminal():
    """It gives each one to the group `tty`, which most systems have done already."""
    master, slave = os.openpty()
    try:
        os.chown(slave, -1, grp.getgrnam("tty").gr_gid)
    except PermissionError:
        return False
    finally:
        os.close(master)
        os.close(slave)
    return True


@pytest.mark.skipif(not sshd_can_claim_a_terminal(), reason="needs root, or devpts with gid=tty")
def test_ssh_t_survives_an_upgrade_a_dropped_link_and_a_detach(mux, ssh):
    attach = [*ssh, "-t", "far", "muxctl", "attach", "work"]
    first = mux.terminal(*attach)
    first.expect("Ctrl-b d detaches")
    first.enter(f"kept=42 PS1='{PROMPT} '; clear")  # the login's own shell drops PS1
    first.expect_line(PROMPT)
    first.resize(100, 30)
    wait_for(lambda: mux.json("list")[0]["cols"] == 100, "the size to cross the link")
    mux.run("upgrade")
    ask(first, "upgraded $kept $(stty size)", "upgraded 42 30 100")

    # This login started the server, which must outlive it.
    first.process.kill()
    wait_for(lambda: not mux.json("clients"), "the client to go")

    second = mux.terminal(*attach, cols=100, rows=30)
    second.expect_line("upgraded 42 30 100")
    ask(second, "back $kept", "back 42")
    second.type(DETACH)
    assert second.wait() == 0
    assert "detached from work" in second.text
    assert second.settings()[0] == second.initial_settings[0]


def test_a_forwarded_socket_survives_an_upgrade_a_dropped_link_and_a_detach(mux, ssh):
    mux.new("work")
    tunnel, near = forward(mux, ssh)
    attach = [MUXCTL, "-S", near, "attach", "--no-create", "work"]
    first = mux.terminal(*attach)
    first.expect(PROMPT)
    ask(first, "set $((kept = 42))", "set 42")
    server = mux.json("status")["pid"]
    mux.run("-S", near, "upgrade")
    assert mux.json("status")["pid"] != server
    ask(first, "upgraded $kept", "upgraded 42")

    tunnel.kill()
    assert first.wait() == 1
    assert "lost the server" in first.text
    assert first.settings() == first.initial_settings
    # With the link down, no server may start at the near end.
    refused = mux.terminal(*attach)
    assert refused.wait() == 1
    assert "no server" in refused.text

    forward(mux, ssh)
    second = mux.terminal(*attach)
    second.expect_line("upgraded 42")
    second.type(DETACH)
    assert second.wait() == 0
    assert mux.run("-S", near, "run", "work", "-c", "echo $kept").stdout == "42\n"


def test_programs_started_from_another_machine_get_the_servers_home_and_environment(mux, ssh):
    mux.run("new", "first", "-d", env={"PLACE": "server"})
    _, near = forward(mux, ssh)
    laptop = {"HOME": "/Users/ada", "SHELL": "/opt/homebrew/bin/fish", "PLACE": "laptop"}
    muxctl = [sys.executable, "-c", MUXCTL_ON_LAPTOP, "-S", near]
    terminal = mux.terminal("env", "-C", "/usr", *muxctl, "attach", "work", env=laptop)
    terminal.expect(PROMPT)
    ask(terminal, "$PLACE $HOME $(pwd)", f"server {mux.home} {mux.home}")
    terminal.type("\x02c")
    terminal.expect("1:")
    wait_until_equal(lambda: terminal.lines[0].strip(), PROMPT)
    ask(terminal, "window $PLACE $HOME", f"window server {mux.home}")

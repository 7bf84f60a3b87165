"""Where muxctl could guess at what was meant, and would do harm by it."""

import os
import resource
import socket

import pytest
from harness import MUXCTL, PROMPT, Mux


def test_a_pane_id_counts_only_for_the_server_that_issued_it(mux):
    with Mux() as other:
        for name in ("first", "second"):
            other.new(name, "cat")
        mux.new("main")
        line = f"MUXD_SOCKET={other.socket} muxctl split"
        assert mux.run("run", "main", "-c", line, check=False).returncode == 1
        assert len(other.json("panes")) == 2
    (mux.directory / "alias").symlink_to(mux.socket.parent)
    mux.new("later", "cat")
    mux.run("run", "main", "-c", f"muxctl -S {mux.directory}/alias/socket split -d")
    assert len(mux.json("panes", "main")) == 2


def test_no_server_starts_on_a_dead_socket_that_muxd_did_not_make(mux):
    with socket.socket(socket.AF_UNIX) as forwarded:
        forwarded.bind(str(mux.socket))
    terminal = mux.attach()
    assert terminal.wait() == 1 and "forwarded" in terminal.text.replace("\n", "")
    assert os.listdir(mux.socket.parent) == ["socket"]
    assert "forwarded" in mux.run("status", check=False).stderr


def test_watching_creates_no_session(mux):
    mux.new("main", "cat")
    terminal = mux.attach("-r", "mian")
    assert terminal.wait() == 1 and "did you mean 'main'?" in terminal.text
    assert len(mux.json("list")) == 1


def test_an_error_calls_a_layout_a_layout(mux):
    assert "bad layout 'foo'" in mux.run("layout", "main", "foo", check=False).stderr


def test_panes_shows_each_windows_name_and_command(mux):
    mux.new("main", "cat")
    mux.run("window", "--name", "logs", "--", "sleep", "600")
    heading, _, row = (line.split() for line in mux.run("panes").stdout.splitlines())
    columns = dict(zip(heading, row, strict=True))
    assert (columns["WINDOW"], columns["COMMAND"]) == ("logs", "sleep")


def test_muxctl_works_with_over_a_thousand_inherited_descriptors(mux):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("this needs 2,048 descriptors")
    crowding = mux.python("""
        import os, resource, sys
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
        for fd in range(3, 1100):
            os.dup2(0, fd)
        os.execv(sys.argv[1], sys.argv[1:])
    """)
    terminal = mux.terminal(*crowding, MUXCTL, "attach")
    terminal.expect(PROMPT)
    terminal.enter("echo $((6 * 7))")
    terminal.expect_line("42")
    terminal.type("\x02d")
    assert terminal.wait() == 0

"""The PTY behind a link, as visitors come and go, and the link across restarts."""

import fcntl
import os
import select
import stat
import struct
import termios
from pathlib import Path

import pytest
from harness import processes, wait_for
from harness.visitors import PROMPT, Muxd, SerialVisitor, SocatVisitor, Visitor, at_prompt

_COOKED = termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN


def is_exclusive(fd):
    return any(fcntl.ioctl(fd, 0x80045440, bytes(4)))  # TIOCGEXCL


def is_raw(fd):
    iflag, oflag, _, lflag, *_ = termios.tcgetattr(fd)
    return not (iflag & (termios.ICRNL | termios.IXON) or oflag & termios.OPOST or lflag & _COOKED)


def await_departure(mux):
    """The kernel reports a close before it is complete, so the server checks again for 0.1 s."""
    processes.await_rest([mux.json("status")["pid"]], 0.15)


def test_the_server_is_idle_after_its_visitors_have_left(mux):
    muxd = Muxd(mux)
    mux.new("a", "cat")
    pane = mux.run("publish", "a").stdout.strip()
    status = mux.json("status")
    with SerialVisitor(muxd.path) as console, SerialVisitor(pane) as visitor:
        at_prompt(console)
        visitor.send("hello\r")
        visitor.until(b"hello\r\nhello\r\n")

    processes.await_rest([status["pid"], status["keeper_pid"]])
    with SocatVisitor(mux, muxd.path) as console:
        assert len(at_prompt(console).ask("list")) == 2


def test_each_visitor_finds_a_private_raw_device_with_nothing_left_over(mux):
    muxd = Muxd(mux)
    assert os.readlink(muxd.path).startswith("/dev/pts/")
    assert stat.S_IMODE(muxd.path.stat().st_mode) == 0o600
    assert stat.S_IMODE(muxd.path.parent.stat().st_mode) == 0o700
    with Visitor(muxd.path) as first:
        assert is_raw(first.fd)
        assert first.until(PROMPT) == PROMPT
        os.write(first.fd, b"help\rhalf a line")
        wait_for(lambda: b"unpublish" in muxd.stdout, "a reply, which stays unread")
        attributes = termios.tcgetattr(first.fd)
        attributes[0] |= termios.ICRNL
        attributes[1] |= termios.OPOST
        attributes[3] |= _COOKED
        termios.tcsetattr(first.fd, termios.TCSANOW, attributes)
        fcntl.ioctl(first.fd, termios.TIOCEXCL)
    await_departure(mux)
    with Visitor(muxd.path) as second:
        assert second.until(PROMPT) == PROMPT
        assert is_raw(second.fd) and not is_exclusive(second.fd)
        assert second.ask("list --json") == ["[]"]

        # One who only looks in, as `stty -F` does, disturbs nobody.
        second.send("list ")
        second.until(b"list ")
        with Visitor(muxd.path):
            pass
        mux.run("status")
        assert second.ask("--json") == ["[]"]

        # With echo on, muxd would read its own replies as commands.
        attributes = termios.tcgetattr(second.fd)
        attributes[3] |= termios.ECHO
        termios.tcsetattr(second.fd, termios.TCSANOW, attributes)
        assert second.ask("list --json") == second.ask("list --json") == ["[]"]
        assert not select.select([second.fd], [], [], 0)[0]


def test_no_program_inherits_a_descriptor(mux):
    muxd = Muxd(mux)
    mux.new("a", "cat")
    mux.run("publish", "a")
    with Visitor(muxd.path) as visitor:
        at_prompt(visitor).ask("new b -- sh -c 'echo ready; read line'")
        mux.expect("b", "ready")
        assert sorted(os.listdir(f"/proc/{mux.json('panes', 'b')[0]['pid']}/fd")) == ["0", "1", "2"]
        held = {}
        for fd in Path(f"/proc/{mux.json('status')['pid']}/fd").iterdir():
            if int(fd.name) > 2 and fd.exists():
                target = os.path.realpath(fd)
                if any(kind in target for kind in ("/dev/pt", "inotify", ".lock")):
                    flags = (fd.parents[1] / "fdinfo" / fd.name).read_text().split()[3]
                    held[fd.name, target] = int(flags, 8) & os.O_CLOEXEC
    assert os.readlink(muxd.path) in {target for _, target in held}
    assert all(held.values()), held


def test_one_path_serves_again_after_a_stop_and_after_a_crash(mux):
    path = mux.directory / "own" / "tty"
    Muxd(mux, path).stop()
    assert os.listdir(path.parent) == []

    crashed = Muxd(mux, path)
    with SerialVisitor(path) as visitor:
        at_prompt(visitor)
    processes.kill_all(processes.family(crashed.process.pid))
    assert path.is_symlink()

    last = Muxd(mux, path)
    device = os.readlink(path)
    assert f"console: {path} -> {device} (" in last.log

    rival = Muxd(mux, path, "-S", mux.socket.with_name("rival"))
    assert f"console: not {path}: " in rival.log and rival.path.is_symlink()
    rival.stop()
    assert os.readlink(path) == device
    with SerialVisitor(path) as visitor:
        assert str(mux.socket) in "".join(at_prompt(visitor).ask("status"))

    path.unlink()
    path.symlink_to("someone else's")
    last.stop()
    assert os.readlink(path) == "someone else's"


def test_with_no_usable_path_muxd_runs_on(mux):
    for name in ("muxd", "last-resort"):
        (mux.directory / name).write_text("not a directory")
    muxd = Muxd(mux)
    assert mux.json("status")["console"] is None
    assert "console: none" in muxd.log and muxd.log.count("console: not ") == 3
    mux.new("a", "cat")
    assert mux.run("publish", "a", check=False).returncode == 1


def test_a_visitors_stop_of_the_flow_leaves_with_it(mux):
    muxd = Muxd(mux)
    with Visitor(muxd.path) as first:
        first.until(PROMPT)
        termios.tcflow(first.fd, termios.TCOOFF)
    await_departure(mux)
    with Visitor(muxd.path) as second:
        assert at_prompt(second).ask("list --json") == ["[]"]


@pytest.mark.skipif(
    "n_null" not in Path("/proc/tty/ldiscs").read_text(), reason="needs a second line discipline"
)
def test_a_visitors_line_discipline_leaves_with_it(mux):
    mux.new("a", "cat")
    path = mux.run("publish", "a", mux.directory / "pane").stdout.strip()
    with Visitor(path) as first:
        first.send("one\r")
        first.until(b"one\r\none\r\n")
        fcntl.ioctl(first.fd, termios.TIOCSETD, struct.pack("i", 27))  # N_NULL
        mux.run("send", "a", "unseen", "--enter")
        mux.expect("a", "unseen")
    await_departure(mux)
    with Visitor(path) as second:
        second.send("two\r")
        assert second.until(b"two\r\ntwo\r\n") == b"two\r\ntwo\r\n"

"""Published panes with exclusive visitors, hang-ups, and descriptors past `select`'s reach."""

import fcntl
import os
import resource
import socket
import termios
from contextlib import ExitStack

import pytest
from harness import MUXD, Puppet, wait_for
from harness.visitors import Visitor
from harness.waiting import TIMEOUT

from muxctl import Client

_TIOCVHANGUP = 0x5437


def test_an_exclusive_visitor_outlasts_an_upgrade(mux):
    """GNU screen is one. Exclusive use does not bind an administrator."""
    ordinary = ["setpriv", "--bounding-set=-sys_admin"] * (os.geteuid() == 0)
    assert mux.spawn([*ordinary, MUXD, "--daemon"]).wait(TIMEOUT) == 0
    program = Puppet(mux).start()
    mux.run("publish", "main", path := mux.directory / "tty")
    with Visitor(path) as visitor:
        for _ in ("a claim on arriving", "a later one"):
            fcntl.ioctl(visitor.fd, termios.TIOCEXCL)
            mux.run("upgrade")
            assert mux.json("panes")[0]["published"] == str(path)
        program.print("still here")
        visitor.until(b"still here")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can hang a terminal up")
def test_a_device_outlasts_a_visitor_that_hangs_it_up(mux):
    program = Puppet(mux).start()
    mux.run("publish", "main", path := mux.directory / "tty")
    with Visitor(path) as visitor:
        fcntl.ioctl(visitor.fd, _TIOCVHANGUP)
    assert mux.json("panes")[0]["published"] == str(path)
    with Visitor(path) as visitor:
        visitor.send("x")
        program.expect(b"x")
        program.print("still here")
        visitor.until(b"still here")


def test_last_words_reach_a_visitor_of_a_server_with_many_descriptors(mux):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limits[1] < 2048:
        pytest.skip("this needs 2,048 descriptors")
    mux.new("main", "sh", "-c", "read go; echo last words")
    with ExitStack() as undo:
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, limits[1]))
        undo.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        with Visitor(os.devnull):  # keeps a low number for the real one
            for _ in range(1030):
                undo.enter_context(socket.socket(socket.AF_UNIX)).connect(str(mux.socket))
        mux.run("publish", "main", path := mux.directory / "tty")
        with Visitor(path) as visitor, Client(mux.socket) as client:
            visitor.send("\r")
            wait_for(lambda: not path.is_symlink(), "the pane's end")
            client.status()
            visitor.until(b"last words")

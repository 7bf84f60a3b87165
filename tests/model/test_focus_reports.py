"""A program that asks is told when its first viewer comes and its last one goes."""

import os
import signal

import pytest
from harness import Puppet

pytestmark = pytest.mark.any_server

IN, OUT = b"\x1b[I", b"\x1b[O"
WAYS_OUT = {
    "detach key": lambda mux, terminal: terminal.type("\x02d"),
    "detach": lambda mux, terminal: mux.run("detach", "main"),
    "killed client": lambda mux, terminal: os.kill(terminal.pid, signal.SIGKILL),
    "closed window": lambda mux, terminal: terminal.hang_up(),
    "new window": lambda mux, terminal: terminal.type("\x02c"),
    "split": lambda mux, terminal: mux.run("split", "main"),
    "other session": lambda mux, terminal: terminal.type("\x02:new other\r"),
}


@pytest.fixture
def puppet(mux):
    puppet = Puppet(mux).start()
    puppet.print("\x1b[?1004hready")
    mux.expect("main", "ready")
    return puppet


@pytest.mark.parametrize("way", WAYS_OUT)
def test_each_way_out_is_reported(mux, puppet, way):
    terminal = mux.attach("main")
    puppet.expect(IN)
    WAYS_OUT[way](mux, terminal)
    puppet.expect(IN + OUT)
    mux.attach(mux.json("panes")[0]["id"])
    puppet.expect(IN + OUT + IN)


@pytest.mark.own_server
def test_nothing_is_reported_while_a_viewer_stays(mux, puppet):
    first, second = mux.attach("main"), mux.attach("main")
    first.type("\x02d")
    first.wait()
    mux.run("upgrade")
    second.type("x")
    puppet.expect(IN + b"x")

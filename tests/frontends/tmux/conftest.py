"""Fixtures for tmux's dialect."""

import pytest
from harness import Mux
from harness.dialect import Dialect


@pytest.fixture
def tmux(mux):
    """No server runs until a command starts one."""
    return Dialect(mux)


@pytest.fixture(scope="session")
def lasting_dialect():
    with Mux() as mux:
        mux.configure("exit_empty = false")
        (dialect := Dialect(mux))("start-server")
        yield dialect


@pytest.fixture
def main(lasting_dialect):
    """A shared server with tmux's defaults, and only the session main, which runs cat."""
    tmux = lasting_dialect
    tmux.mux.skip_log()
    tmux("new", "-d", "-s", "main", "-n", "first", "cat")
    yield tmux
    tmux.mux.close_terminals()
    tmux("muxctl", "reload", ";", "kill-session", "-a", ";", "kill-session")
    assert "Traceback" not in tmux.mux.log

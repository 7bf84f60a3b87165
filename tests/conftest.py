"""Fixtures for every test. pytest puts this directory on the path, so `harness` imports."""

import os
import signal
import tempfile

import pytest

pytest.register_assert_rewrite("harness")

from harness import Mux  # noqa: E402
from harness.far import far_host  # noqa: E402
from harness.missing import do_without  # noqa: E402
from harness.reuse import borrowed  # noqa: E402

from muxctl import Client  # noqa: E402

pytest_plugins = ["harness.missing"]


def pytest_configure(config):
    # A server that a test starts with no `Mux` must not reach the real saves either.
    state = tempfile.TemporaryDirectory(prefix="muxd-state-")
    os.environ["XDG_STATE_HOME"] = state.name
    config.add_cleanup(state.cleanup)
    # `nohup` and `&` ignore these signals, and every program under test would inherit that.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture
def mux(request):
    """A private socket, home and environment. No server runs until a command starts one.

    A test that is marked `any_server` gets one that is running already, with nothing in it.
    """
    marks = {mark.name for mark in request.node.iter_markers()}
    if "any_server" in marks and "own_server" not in marks:
        yield request.getfixturevalue("used_mux")
        return
    with Mux() as private:
        yield private
        print(private.log, end="")  # a fixture is not told of a failure, but pytest shows this then
        assert private.crashes_expected or "Traceback" not in private.log


@pytest.fixture
def client(mux, monkeypatch):
    """The Python API. What it starts gets the same environment as from `mux.run`."""
    for name, value in mux.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(mux.home)
    with Client(mux.socket) as client:
        yield client


@pytest.fixture
def far(mux, missing_programs):
    """The host `far`, whose server is `mux`'s."""
    if absent := {"ssh", "sshd"}.intersection(missing_programs):
        do_without(absent)
    with far_host(mux) as host:
        yield host
        print((host.keys / "log").read_text())


@pytest.fixture(scope="session")
def lasting_mux():
    with Mux() as lasting:
        lasting.new("first")
        lasting.run("kill", "first")
        yield lasting


@pytest.fixture
def used_mux(lasting_mux):
    with borrowed(lasting_mux) as used:
        yield used


@pytest.fixture(scope="module")
def shared_mux():
    """One server for a whole file, kept alive by the session "idle"."""
    with Mux() as shared:
        shared.new("idle", "cat")
        yield shared
        assert "Traceback" not in shared.log


@pytest.fixture
def configure(mux, client):
    def configure(text):
        mux.configure(text)
        client.reload()

    return configure

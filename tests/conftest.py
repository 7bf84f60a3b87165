"""Fixtures for every test. pytest puts this directory on the path, so `harness` imports."""

import signal

import pytest

pytest.register_assert_rewrite("harness")

from harness import Mux  # noqa: E402

pytest_plugins = ["harness.missing"]


def pytest_configure():
    """`nohup` and `&` ignore these signals, and every program under test would inherit that."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture
def mux():
    """A private socket, home and environment. No server runs until a command starts one."""
    with Mux() as private:
        yield private
        print(private.log, end="")  # a fixture is not told of a failure, but pytest shows this then
        assert private.crashes_expected or "Traceback" not in private.log


@pytest.fixture(scope="module")
def shared_mux():
    """One server for a whole file, kept alive by the session "idle"."""
    with Mux() as shared:
        shared.new("idle", "cat")
        yield shared
        assert "Traceback" not in shared.log

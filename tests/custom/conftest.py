"""These tests need no server of their own, and drive it mostly through the Python API."""

import pytest

from muxctl import Client


@pytest.fixture
def mux(used_mux):
    return used_mux


@pytest.fixture
def client(mux, monkeypatch):
    """The Python API. What it starts gets the same environment as from `mux.run`."""
    for name, value in mux.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(mux.home)
    with Client(mux.socket) as client:
        yield client


@pytest.fixture
def configure(mux, client):
    def configure(text):
        mux.configure(text)
        client.reload()

    return configure

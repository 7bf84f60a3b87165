"""One server for all these tests, with its sessions ended and its settings put back after each."""

import shutil

import pytest
from harness import Mux

from muxctl import Client


@pytest.fixture(scope="session")
def one_server():
    with Mux() as mux:
        mux.new("main")
        mux.run("kill", "main")
        yield mux


@pytest.fixture
def mux(one_server):
    logged = len(one_server.log)
    yield one_server
    with Client(one_server.socket) as client:
        one_server.configure("")
        client.reload()
        for session in client.sessions():
            session.kill()
        for buffer in client.buffers():
            client.delete_buffer(buffer["name"])
    one_server.close_terminals()
    for path in one_server.home.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    print(log := one_server.log[logged:], end="")
    assert "Traceback" not in log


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

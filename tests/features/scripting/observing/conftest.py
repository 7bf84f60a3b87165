"""A server for each file, and in it a pane that prints what the test says."""

import pytest
from harness import Puppet

from muxctl import Client


@pytest.fixture(scope="module")
def mux(shared_mux):
    return shared_mux


@pytest.fixture
def client(mux):
    with Client(mux.socket) as client:
        yield client


@pytest.fixture
def puppet(mux):
    return Puppet(mux)


@pytest.fixture
def pane(client, puppet):
    with client.new("main", puppet.argv, size=(40, 6)) as session:
        puppet.print("")
        yield session.pane

"""A server for each file, and in it a shell of each kind."""

import itertools

import pytest
from shells import SHELLS

from muxctl import Client

_numbers = itertools.count()


@pytest.fixture(scope="module")
def mux(shared_mux):
    return shared_mux


@pytest.fixture
def start(mux):
    with Client(mux.socket) as client:

        def started(*argv):
            variables = [f"{name}={value}" for name, value in mux.env.items()]
            return client.new(f"s{next(_numbers)}", ["env", "-i", *variables, *argv], cwd=mux.home)

        yield started
        for session in client.sessions():
            if session.name != "idle":
                session.kill()


@pytest.fixture(params=SHELLS)
def kind(request):
    return request.param


@pytest.fixture
def shell(start, kind):
    return start(*SHELLS[kind])


@pytest.fixture
def bash(start):
    return start(*SHELLS["bash"])

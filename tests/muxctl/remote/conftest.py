"""In these tests `mux` is the host `far`, and `near` is the user's own machine."""

import pytest
from harness import Mux, wait_for
from harness.far import sshs_of


@pytest.fixture
def near(far):
    """It has no server until a test starts one. No ssh may outlive a muxctl there."""
    with Mux() as own:
        far.reach_from(own)
        yield own
        own.close_terminals()
        wait_for(lambda: not sshs_of(own), "every ssh to end")


@pytest.fixture(scope="module")
def own_server():
    with Mux() as lasting:
        lasting.new("first", "cat")
        lasting.run("kill", "first")
        yield lasting


@pytest.fixture
def home(near, own_server):
    """The server of the user's own machine, on which `far` is one of the config's hosts."""
    near.env["MUXD_SOCKET"] = str(own_server.socket)
    near.configure('\ufeffHosts = ["far"]\r\n')
    yield own_server
    near.close_terminals()
    for row in own_server.json("list"):
        own_server.run("kill", row["name"])

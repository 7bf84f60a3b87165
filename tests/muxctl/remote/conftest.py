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

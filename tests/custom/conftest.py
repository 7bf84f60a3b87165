"""These tests need no server of their own, and drive it mostly through the Python API."""

import pytest


@pytest.fixture
def mux(used_mux):
    return used_mux


@pytest.fixture
def configure(mux, client):
    def configure(text):
        mux.configure(text)
        client.reload()

    return configure

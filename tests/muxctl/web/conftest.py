"""One `muxctl web` and one browser for each file, since starting them is most of a test's cost."""

import pytest
from harness import Mux
from harness.browser import Web, chromium
from harness.missing import do_without
from harness.reuse import borrowed

from muxctl import Client


@pytest.fixture(scope="module")
def lasting_web():
    with Mux() as lasting:
        lasting.new("first")
        web = Web(lasting)
        lasting.run("kill", "first")
        yield web
        assert "Traceback" not in web.stop()


@pytest.fixture
def web(lasting_web):
    """Its server is `web.mux`, and has no sessions."""
    with lasting_web.mux.for_a_while(), borrowed(lasting_web.mux):
        yield lasting_web


@pytest.fixture
def api(web):
    with Client(web.mux.socket) as client:
        client.on_notice = lambda _: None
        yield client


@pytest.fixture(scope="module")
def browser(missing_programs):
    if "chromium" in missing_programs:
        do_without(["chromium"])
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser profile. Any error in the page fails the test."""
    contexts, errors = [], []

    def visit(address, kind, **options):
        contexts.append(browser.new_context(**kind, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors

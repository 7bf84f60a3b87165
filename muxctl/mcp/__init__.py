"""`muxctl mcp`: a front end by which an agent uses the Python API. See docs/scripting.md#agents.

server.py registers the tools of reading.py and acting.py with the SDK, and calls.py runs each in a
thread. results.py has what they share, and bounds.py shortens their results.
"""

from collections.abc import Callable

from muxctl import extras
from muxctl.client import Client


def serve(new_client: Callable[[], Client], session: str | None, read_only: bool) -> None:
    """Returns when standard input ends."""
    extras.require("mcp")
    from muxctl.mcp.server import build

    build(new_client, session, read_only).run("stdio")

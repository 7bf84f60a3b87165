"""`muxctl mcp`: a front end by which an agent uses the Python API. See docs/scripting.md#agents.

server.py registers the tools of reading.py and acting.py with the SDK, and calls.py runs each in a
thread. results.py has what they share, and bounds.py shortens their results.
"""

from collections.abc import Callable
from importlib.util import find_spec

from muxctl.client import Client
from muxproto.wire.errors import Refused

_HOW_TO_GET_IT = (
    "mcp needs version 2 of the MCP SDK, which the extra muxd[mcp] brings: in muxd's clone, run "
    "pipx install --force '.[mcp]', or the same with 'uv tool install' or 'pip install'"
)


def serve(new_client: Callable[[], Client], session: str | None, read_only: bool) -> None:
    """Returns when standard input ends."""
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise Refused(_HOW_TO_GET_IT)
    from muxctl.mcp.server import build

    build(new_client, session, read_only).run("stdio")

"""What the tools' arguments and results have in common."""

import re
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from muxctl.client import Client
from muxctl.handles import Target
from muxctl.mcp.bounds import MAX_RESULT, Excerpt
from muxproto.wire.errors import NotFound

Result = dict[str, Any]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Offset = Annotated[int, Field(ge=0)]
Filter = Annotated[str | None, Field(description="A pattern: only the lines that match")]

# Under the minute after which many clients give up on a call.
TIMEOUT = 30.0


def notes(*texts: str) -> Result:
    return {"note": "; ".join(filter(None, texts))} if any(texts) else {}


def excerpt_of(filter: str | None) -> Excerpt:
    try:
        return Excerpt(None if filter is None else re.compile(filter))
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise ToolError(f"bad filter: {error}") from None


def outcome(
    client: Client, run: Result, bytes_seen: Excerpt, filter: str | None, after: int
) -> Result:
    """For a run that has ended or goes on. `bytes_seen` has what it printed from `after` on."""
    id, end, awaited = run["id"], run["end"], run.get("awaits")
    output = bytes_seen.text(id, end)
    # A pager that has left the alternate screen has left nothing, though it has printed something.
    output = (not after and _as_the_screen_showed(client, run, filter)) or output
    result = {"output": output, "status": run["status"], "id": id}
    if awaited and (screen := Target(client, run["pane"]).screen())["alternate"]:
        rows = "\n".join(row["text"].rstrip() for row in screen["rows"])
        result["screen"] = rows.rstrip()[-MAX_RESULT:]
    doing = f"it waits for {awaited}: answer with send or keys" if awaited else "it runs on"
    goes_on = f"{doing}. Call wait with id={id} and after={end} for the rest, or keys with C-c"
    return result | notes(bytes_seen.loss(after, end), goes_on if run["status"] is None else "")


def _as_the_screen_showed(client: Client, run: Result, filter: str | None) -> str | None:
    """None unless the history has all of it, and a result has room for that."""
    shown = excerpt_of(filter)
    try:
        is_whole = (
            run.get("command_id")
            and client.call("output", shown.add, id=run["command_id"])["whole"]
        )
    except NotFound:
        return None
    return shown.text(0, 0) if is_whole and shown.fits else None

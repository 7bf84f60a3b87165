"""The tools that only read. An agent reads each docstring, so every word there costs."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from muxctl.client import Client
from muxctl.handles import Target
from muxctl.mcp.bounds import MAX_RESULT, how_many_fit
from muxctl.mcp.calls import Calls
from muxctl.mcp.results import TIMEOUT, Filter, Offset, Result, Seconds, excerpt_of, notes, outcome
from muxproto.wire.errors import NoServer, UsageError

Row = Annotated[int | None, Field(description="0 is the screen's top; history is negative")]
State = Literal["blocked", "error", "done", "working", "idle"]
Limit = Annotated[int, Field(ge=1)]

_MOST_HISTORY = 2000
_LIMIT = 30
_LISTED = ("id", "session", "window", "window_name", "index", "command", "cwd", "exit_status")
_LOGGED = ("id", "pane", "session", "command", "cwd", "started", "seconds", "status")
_FOUND = ("pane", "session", "line", "text", "command_id")


class ReadingTools:
    """Each method is one tool."""

    def __init__(self, calls: Calls) -> None:
        self._make = calls.make

    async def list_panes(self, context: Context[Any, Any], start: Offset = 0) -> Result:
        """List the panes, with each one's command, directory and state. Use this to find one."""
        rows = [
            {key: row[key] for key in row if key in _LISTED or "program_" in key}
            | ({"name": row["name"]} if row["name"] else {})
            for row in (await self._make(context, lambda client: _rows(client, "panes")))[start:]
        ]
        shown = _fitting(rows)
        cut = f"{len(rows) - shown} more panes were cut: call list with start={start + shown}"
        return {"panes": rows[:shown]} | notes(cut if shown < len(rows) else "")

    async def log(
        self,
        context: Context[Any, Any],
        target: str | None = None,
        failed: bool = False,
        since: Annotated[float | None, Field(description="Seconds ago", ge=0)] = None,
        limit: Limit = _LIMIT,
    ) -> Result:
        """List the latest commands that anyone has run, in a target or in every pane, oldest first.
        Use this to learn what the user ran, and how it went."""
        args = {"target": target, "failed": failed, "since": since, "limit": limit + 1}
        found = await self._make(context, lambda client: _rows(client, "log", **args))
        rows = [{key: row[key] for key in _LOGGED} for row in reversed(found)]
        shown = _fitting(rows[:limit])
        return {"commands": rows[:shown][::-1]} | notes(_more(shown, len(rows), limit))

    async def search(
        self,
        context: Context[Any, Any],
        pattern: str,
        target: str | None = None,
        limit: Limit = _LIMIT,
    ) -> Result:
        """Find lines in the history of a target or of every pane, newest first. Use this to find
        where an error was printed. A line is a row for capture."""
        args = {"pattern": pattern, "target": target, "limit": limit + 1}
        found = await self._make(context, lambda client: _rows(client, "search", **args))
        rows = [{key: row[key] for key in _FOUND} for row in found]
        shown = _fitting(rows[:limit])
        return {"matches": rows[:shown]} | notes(_more(shown, len(rows), limit))

    async def capture(
        self,
        context: Context[Any, Any],
        target: str,
        start: Row = None,
        end: int | None = None,
        after: Annotated[int | None, Field(description="A mark: only what came since")] = None,
        join: Annotated[bool, Field(description="Join wrapped rows")] = False,
        styles: Annotated[bool, Field(description="With ANSI colours")] = False,
    ) -> Result:
        """Return a pane's screen, or its rows from `start` to `end`. Use this to see it now."""
        if after is not None:
            how = {"start": start, "end": end, "format": "ansi" if styles else None}
            return await self._make(context, lambda client: _since(client, target, after, how))
        first = max(start or 0, min(end or 0, 0) - _MOST_HISTORY)

        def work(client: Client) -> tuple[Result, list[str]]:
            pane = Target(client, target)
            screen = json.loads(pane.capture("json", start=first, end=end))
            painted = pane.capture("ansi", start=first, end=end) if styles else None
            return screen, painted.split("\n") if painted else []

        screen, painted = await self._make(context, work)
        texts = painted or [row["text"] for row in screen["rows"]]
        rows = [
            text if join and row["wrapped"] else text.rstrip(" ") + "\n"
            for text, row in zip(texts, screen["rows"], strict=False)
        ]
        bottom = screen["size"]["rows"] - 1
        shown = how_many_fit(map(len, reversed(rows)))
        above = (bottom if end is None else min(end, bottom)) - shown
        has_more = shown < len(rows) or (above == first - 1 and first > (start or 0))
        cut = f"earlier rows were cut: call capture with start={start or 0} and end={above}"
        text = "".join(rows[len(rows) - shown :]).rstrip()
        return {"text": text, "cursor": screen["cursor"]} | notes(cut if has_more else "")

    async def wait(
        self,
        context: Context[Any, Any],
        target: str | None = None,
        text: str | None = None,
        state: list[State] | None = None,
        idle: Annotated[float | None, Field(ge=0)] = None,
        exit: bool = False,
        id: str | None = None,
        after: Annotated[int | None, Field(description="A mark; with id, an offset", ge=0)] = None,
        timeout: Seconds = TIMEOUT,
    ) -> Result:
        """Wait for one of: the pattern `text`, a `state`, `idle` seconds of quiet, the program's
        `exit`, or the rest of the run with this `id`. Use this in place of sleeping. With no
        target, `text` and `state` are awaited in every session."""
        seen = excerpt_of(None)

        def work(client: Client) -> Result:
            given = [each for each in (text, state, idle, exit or None, id) if each is not None]
            if len(given) != 1:
                raise UsageError("give exactly one of text, state, idle, exit and id")
            if id is not None:
                how = {"after": after, "timeout": timeout, "until_asked": True}
                run = client.call("wait", seen.add, run=id, **how)
                return outcome(client, run, seen, None, after or 0)
            if target is None and (exit or idle is not None or after is not None):
                raise UsageError("idle, exit and after need a target")
            what = {"text": text, "state": state, "idle": idle, "exit": exit, "after": after}
            where = {"target": target, "any": target is None}
            return dict(client.call("wait", timeout=timeout, **where, **what))

        found = await self._make(context, work, seen.last_line)
        if id is None and len(json.dumps(found, ensure_ascii=False)) > MAX_RESULT:
            note = "the rest of the match, and its groups, were cut: see them with capture"
            return {"text": found["text"][:MAX_RESULT], "note": note}
        return found

    async def output(
        self, context: Context[Any, Any], id: int | str, start: Offset = 0, filter: Filter = None
    ) -> Result:
        """Return a page of a command's output, by an id from run, log or search. Use this for what
        the user ran, or for what was cut."""
        seen = excerpt_of(filter)

        def work(client: Client) -> tuple[Result, int, str]:
            if not str(id).isdecimal():
                run = client.call("wait", seen.add, run=id, after=start, timeout=0)
                return run, run["end"], seen.loss(start, run["end"])
            whole = bytearray()
            command = client.call("output", whole.extend, id=int(id))
            seen.add(bytes(whole[start:]))
            return command, len(whole), "" if command["whole"] else "its start is no longer kept"

        command, size, loss = await self._make(context, work)
        page, end = seen.first_page(size)
        more = f"there is more: call output with start={end}" if end < size else ""
        return {"output": page, "status": command["status"]} | notes(loss, more)


def _rows(client: Client, command: str, /, **args: Any) -> list[Result]:
    try:
        return list(client.call(command, **args))
    except NoServer:
        return []


def _fitting(rows: Sequence[Result]) -> int:
    return how_many_fit(len(json.dumps(row, ensure_ascii=False)) for row in rows)


def _more(shown: int, found: int, limit: int) -> str:
    cure = "raise limit" if shown == limit else "ask for fewer"
    return f"there are older ones: {cure}" if shown < found else ""


def _since(client: Client, target: str, mark: int, how: Result) -> Result:
    data, told = bytearray(), list[str]()
    client.on_notice = told.append
    result = client.call("capture", data.extend, target=target, after=mark, **how)
    text = data.decode()
    cut = f"{len(text) - MAX_RESULT} earlier characters were cut" if len(text) > MAX_RESULT else ""
    return {"text": text[-MAX_RESULT:], "mark": result["next_mark"]} | notes(*told, cut)

"""The tools. Each one's docstring and the notes on its arguments are what the agent reads."""

import json
from functools import partial
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from muxctl.client import Client
from muxctl.handles import Session, Target
from muxctl.mcp.bounds import MAX_RESULT, Excerpt, how_many_fit
from muxctl.mcp.calls import Calls
from muxctl.values import KeptRun
from muxproto.wire.errors import AlreadyExists, NoServer, UsageError

Result = dict[str, Any]
Where = Annotated[str, Field(description="A pane id such as %3, or SESSION[:WINDOW[.PANE]]")]
Program = Annotated[str | None, Field(description="A shell line to run in place of a shell")]
Directory = Annotated[str | None, Field(description="The directory to start in")]
Seconds = Annotated[float, Field(description="The most seconds to wait", ge=0, le=86_400)]
Offset = Annotated[int, Field(description="How many to skip, as an earlier result said", ge=0)]
Row = Annotated[
    int | None, Field(description="0 is the screen's top row, and -1 the newest line of history")
]
State = Literal["blocked", "error", "done", "working", "idle"]

# Under the minute after which many clients give up on a call.
_TIMEOUT = 30.0
_SIZE = (120, 40)
# Not "main", which is where the user lands.
_OWN_SESSION = "agent"
_MOST_HISTORY = 2000
_LISTED = ("id", "session", "window", "window_name", "index", "command", "cwd", "exit_status")


class Tools:
    """Each method is one tool."""

    def __init__(self, calls: Calls, session: str | None) -> None:
        self._make = calls.make
        self._session = session or _OWN_SESSION

    async def list_panes(self, context: Context[Any, Any], start: Offset = 0) -> Result:
        """List the panes, with each one's session, foreground command, directory and state. Use
        this first, to find a target, or to see which pane is blocked, done or has failed."""
        rows = [
            {key: value for key, value in row.items() if key in _LISTED or "program_" in key}
            for row in (await self._make(context, _panes))[start:]
        ]
        shown = how_many_fit(len(json.dumps(row, indent=2)) for row in rows)
        cut = f"{len(rows) - shown} more panes were cut: call list with start={start + shown}"
        return {"panes": rows[:shown]} | _notes(cut if shown < len(rows) else "")

    async def create(
        self,
        context: Context[Any, Any],
        name: Annotated[str | None, Field(description="The session's name")] = None,
        command: Program = None,
        cwd: Directory = None,
    ) -> Result:
        """Create a session, or a new window if that session exists, and return its pane's id. Use
        this for a terminal of your own. It runs a shell, which `run` needs, unless given a command.
        The user's view does not move."""

        def work(client: Client) -> Result:
            wanted, argv = name or self._session, _argv(command)
            try:
                session = client.new(wanted, argv, size=_SIZE, cwd=cwd)
                pane = session.pane
            except AlreadyExists:
                session = Session(client, wanted)
                pane = session.new_window(argv, cwd=cwd)
            return {"session": session.name, "pane": pane.id}

        return await self._make(context, work)

    async def split(
        self,
        context: Context[Any, Any],
        target: Where,
        command: Program = None,
        right: Annotated[bool, Field(description="Beside the target, and not below it")] = False,
        cwd: Directory = None,
    ) -> Result:
        """Split a pane, and return the new pane's id. Use this for something that the user should
        see next to that pane, such as a dev server or a log."""

        def work(client: Client) -> Result:
            pane = Target(client, target).split(_argv(command), right=right, cwd=cwd)
            return {"pane": pane.id}

        return await self._make(context, work)

    async def kill(self, context: Context[Any, Any], target: Where) -> Result:
        """End a pane, a window or a whole session, with its programs. Use this to clear up what you
        created. To stop only the command that is running, use `keys` with C-c."""
        await self._make(context, lambda client: Target(client, target).kill())
        return {"killed": target}

    async def run(
        self,
        context: Context[Any, Any],
        target: Where,
        command: Annotated[str, Field(description="A shell line, or several")],
        timeout: Seconds = _TIMEOUT,
    ) -> Result:
        """Run a command in a pane's shell, and return its output and exit status. Use this for
        every shell command; the directory and variables carry over. The pane must be at a shell's
        prompt: for a REPL or an editor, use `send`. At the time-out the command runs on, the status
        is null, and `wait` takes it up by its id. Cancelling this call interrupts the command."""
        excerpt = Excerpt()

        def work(client: Client) -> KeptRun:
            return Target(client, target).start(command, timeout=timeout, on_output=excerpt.add)

        return _outcome(await self._make(context, work, excerpt.last_line), excerpt, 0)

    async def send(
        self,
        context: Context[Any, Any],
        target: Where,
        text: Annotated[str, Field(description="Typed exactly as it is")],
        enter: Annotated[bool, Field(description="Press Enter after it")] = False,
        paste: Annotated[bool, Field(description="As one paste, for several lines")] = False,
    ) -> Result:
        """Type text into a pane. Use this for a REPL, an editor, or a program's question. It
        returns a mark: give that to `wait` as `after`, to match only what is printed in answer."""

        def work(client: Client) -> int:
            return Target(client, target).send(text, enter=enter, paste=paste)

        return {"mark": await self._make(context, work)}

    async def keys(
        self,
        context: Context[Any, Any],
        target: Where,
        keys: Annotated[list[str], Field(description="Such as C-c, C-d, Escape, Up, Tab or Enter")],
    ) -> Result:
        """Press named keys in a pane. Use this to interrupt a command or to move about in a
        full-screen program. It returns a mark, as `send` does."""
        return {
            "mark": await self._make(context, lambda client: Target(client, target).keys(*keys))
        }

    async def capture(
        self, context: Context[Any, Any], target: Where, start: Row = None, end: Row = None
    ) -> Result:
        """Return a pane's screen as text, or its rows from `start` to `end`. Use this to see what a
        pane shows now, or with a negative `start` what it printed earlier."""
        first = max(start or 0, min(end or 0, 0) - _MOST_HISTORY)

        def work(client: Client) -> str:
            return Target(client, target).capture("json", start=first, end=end)

        screen = json.loads(await self._make(context, work))
        rows = [row["text"].rstrip() for row in screen["rows"]]
        bottom = screen["size"]["rows"] - 1
        shown = how_many_fit(len(row) + 1 for row in reversed(rows))
        above = (bottom if end is None else min(end, bottom)) - shown
        has_more = shown < len(rows) or (above == first - 1 and first > (start or 0))
        cut = f"earlier rows were cut: call capture with start={start or 0} and end={above}"
        text = "\n".join(rows[len(rows) - shown :]).rstrip()
        return {"text": text, "cursor": screen["cursor"]} | _notes(cut if has_more else "")

    async def wait(
        self,
        context: Context[Any, Any],
        target: Annotated[str | None, Field(description="As elsewhere; not needed with id")] = None,
        text: Annotated[str | None, Field(description="A Python regular expression")] = None,
        state: Annotated[list[State] | None, Field(description="Any of these states")] = None,
        idle: Annotated[float | None, Field(description="Seconds without output", ge=0)] = None,
        exit: Annotated[bool, Field(description="The end of the pane's own program")] = False,
        id: Annotated[str | None, Field(description="A run that timed out, to its end")] = None,
        after: Annotated[
            int | None, Field(description="With text, a mark; with id, the bytes to skip", ge=0)
        ] = None,
        timeout: Seconds = _TIMEOUT,
    ) -> Result:
        """Wait for exactly one of: `text` on the screen or in new output, a `state`, `idle` seconds
        of quiet, the program's `exit`, or the end of the run with this `id`, whose output and
        status it returns. Use this in place of sleeping. What you typed is echoed too, so choose a
        pattern that only the answer matches, such as ^42$."""
        if id is not None and (text, state, idle, exit) == (None, None, None, False):
            excerpt = Excerpt()
            wait_run = partial(
                Client.wait_run, id=id, after=after or 0, timeout=timeout, on_output=excerpt.add
            )
            run = await self._make(context, wait_run, excerpt.last_line)
            return _outcome(run, excerpt, after or 0)

        def work(client: Client) -> Result:
            conditions = [each for each in (text, state, idle, exit or None) if each is not None]
            if target is None or id is not None or len(conditions) != 1:
                raise UsageError("give a target with one of text, state, idle and exit, or an id")
            what = {"text": text, "state": state, "idle": idle, "exit": exit, "after": after}
            return dict(client.call("wait", target=target, timeout=timeout, **what))

        found = await self._make(context, work)
        if len(json.dumps(found, ensure_ascii=False)) > MAX_RESULT:
            note = "the rest of the match, and its groups, were cut: see them with capture"
            return {"text": found["text"][:MAX_RESULT], "note": note}
        return found

    async def output(
        self,
        context: Context[Any, Any],
        id: Annotated[str, Field(description="The id that run returned")],
        start: Offset = 0,
    ) -> Result:
        """Return one page of a run's output, from byte `start` on. Use this to read what was cut
        from the result of `run` or `wait`. It does not wait."""
        excerpt = Excerpt()
        read = partial(Client.wait_run, id=id, after=start, timeout=0, on_output=excerpt.add)
        run = await self._make(context, read)
        page, end = excerpt.first_page(run.end)
        more = f"there is more: call output with start={end}" if end < run.end else ""
        return {"output": page, "status": run.status} | _notes(excerpt.loss(start, run.end), more)


def _panes(client: Client) -> list[Result]:
    try:
        return list(client.call("panes"))
    except NoServer:
        return []


def _outcome(run: KeptRun, excerpt: Excerpt, after: int) -> Result:
    goes_on = (
        f"still running: call wait with id={run.id} and after={run.end} for the rest, or keys "
        "with C-c to stop it. If it has asked a question, answer with send"
    )
    result = {"output": excerpt.text(run.id, run.end), "status": run.status, "id": run.id}
    return result | _notes(excerpt.loss(after, run.end), goes_on if run.status is None else "")


def _notes(*notes: str) -> Result:
    return {"note": "; ".join(filter(None, notes))} if any(notes) else {}


def _argv(command: str | None) -> list[str] | None:
    return None if command is None else ["sh", "-c", command]

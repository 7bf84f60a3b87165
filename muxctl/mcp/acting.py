"""The tools that change something. An agent reads each docstring, so every word there costs."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from muxctl.client import Client
from muxctl.handles import Target
from muxctl.mcp.bounds import MAX_RESULT
from muxctl.mcp.calls import Calls
from muxctl.mcp.results import TIMEOUT, Filter, Result, Seconds, excerpt_of, notes, outcome
from muxctl.values import as_bytes, program_args
from muxproto.commands.arguments import NAME, SIZE, Arg
from muxproto.wire.errors import AlreadyExists

Program = Annotated[str | None, Field(description="A shell line to run in place of a shell")]
Answer = Annotated[
    str | None, Field(description="A pattern that ends the answer, such as a prompt")
]

_SIZE = "120x40"
# Not "main", which is where the user lands.
_OWN_SESSION = "agent"


class ActingTools:
    """Each method is one tool."""

    def __init__(self, calls: Calls, session: str | None) -> None:
        self._make = calls.make
        self._session = session or _OWN_SESSION

    async def create(
        self,
        context: Context[Any, Any],
        name: Annotated[str | None, Field(description="The session's name")] = None,
        window: Annotated[str | None, Field(description="The window's name")] = None,
        command: Program = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        size: Annotated[str | None, Field(description=f"Default: {_SIZE}")] = None,
    ) -> Result:
        """Create a session, or a window if that session exists, and return its pane's id. Use this
        for a terminal of your own. The user's view does not move."""

        def work(client: Client) -> Result:
            session = name or self._session
            cells = Arg("size", "", SIZE, "").read(size or _SIZE)
            if window is not None:
                Arg("window", "", NAME, "").read(window)
            how = program_args(None, cwd, env) | {"line": _line(command), "detached": True}
            try:
                made = client.call("new", name=session, size=cells, window_name=window, **how)
            except AlreadyExists:
                wanted = cells if size else None
                made = client.call("window", target=session, name=window, size=wanted, **how)
            return {"session": session, "pane": made["pane"]}

        return await self._make(context, work)

    async def split(
        self,
        context: Context[Any, Any],
        target: str,
        command: Program = None,
        right: Annotated[bool, Field(description="Beside the target, not below")] = False,
        cwd: str | None = None,
    ) -> Result:
        """Split a pane, and return the new one's id. Use this for what the user should see."""

        def work(client: Client) -> Result:
            how = program_args(None, cwd, None) | {"line": _line(command), "right": right}
            return {"pane": client.call("split", target=target, detached=True, **how)["pane"]}

        return await self._make(context, work)

    async def kill(self, context: Context[Any, Any], target: str) -> Result:
        """End a pane, a window or a session. Use this to clear up what you created."""
        await self._make(context, lambda client: Target(client, target).kill())
        return {"killed": target}

    async def run(
        self,
        context: Context[Any, Any],
        target: str,
        command: str,
        filter: Filter = None,
        timeout: Seconds = TIMEOUT,
    ) -> Result:
        """Run one or more lines in a pane's shell, and return their output and status. Use this for
        every shell command; the directory and variables carry over. If it times out or waits for
        input, it runs on and the status is null. Cancelling interrupts it."""
        seen = excerpt_of(filter)

        def work(client: Client) -> Result:
            how = {"keep": True, "until_asked": True, "timeout": timeout}
            run = client.call("run", seen.add, target=target, line=_line(command), **how)
            return outcome(client, run, seen, filter, 0)

        return await self._make(context, work, seen.last_line)

    async def send(
        self,
        context: Context[Any, Any],
        target: str,
        text: str,
        enter: bool = False,
        paste: Annotated[bool, Field(description="For several lines")] = False,
        wait: Answer = None,
        timeout: Seconds = TIMEOUT,
    ) -> Result:
        """Type text. Use this for a REPL, a debugger or a question. With `wait` it returns the
        answer, without the echo. Its mark is an `after` for capture and wait."""

        def work(client: Client) -> Result:
            if wait is None:
                return {"mark": Target(client, target).send(text, enter=enter, paste=paste)}
            how = {"text": as_bytes(text), "enter": enter, "paste": paste, "timeout": timeout}
            return _answer(client.call("send", target=target, wait=wait, **how))

        return await self._make(context, work)

    async def keys(
        self,
        context: Context[Any, Any],
        target: str,
        keys: Annotated[list[str], Field(description="Such as C-c, Escape, Up or Enter")],
        wait: Answer = None,
        timeout: Seconds = TIMEOUT,
    ) -> Result:
        """Press named keys. Use this to interrupt, or in a full-screen program. Returns as send."""

        def work(client: Client) -> Result:
            if wait is None:
                return {"mark": Target(client, target).keys(*keys)}
            return _answer(
                client.call("keys", target=target, keys=keys, wait=wait, timeout=timeout)
            )

        return await self._make(context, work)

    async def rerun(self, context: Context[Any, Any], id: int) -> Result:
        """Type a command from log again in its pane. Use this to restart one. It does not wait."""
        return await self._make(context, lambda client: dict(client.call("rerun", id=id)))


def _answer(sent: Result) -> Result:
    text = sent["text"]
    cut = f"{len(text) - MAX_RESULT} earlier characters were cut: see them with capture"
    result = {"text": text[-MAX_RESULT:], "mark": sent["next_mark"]}
    return result | notes(cut if len(text) > MAX_RESULT else "")


def _line(command: str | None) -> bytes | None:
    return None if command is None else as_bytes(command)

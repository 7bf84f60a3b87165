"""Runs the blocking Python API for the SDK's tasks, so that no call holds up another."""

import math
import re
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

import anyio
from anyio import to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from muxctl.client import Client
from muxctl.mcp.bounds import MAX_RESULT
from muxproto.wire.errors import MuxError

T = TypeVar("T")
_PROGRESS_SECONDS = 1
_ADVICE = {
    ": see 'wait --help'": "",
    "'send --mark'": "'send'",
    "'panes --json'": "'list'",
    "'panes'": "'list'",
    "with 'new'": "with 'create'",
    "'capture --history'": "'capture'",
    "--history, ": "",
    "only with --text or --run": "only with `text` or `id`",
}
# What is in quotes, or else a flag.
_FLAG = re.compile(r"(?<!\w)('[^']*')|(?<![\w-])--([a-z][a-z-]*)")


class Calls:
    """Gives each call a thread and a `Client` of its own. Clients are used again, since one for
    another host has cost a login."""

    def __init__(self, new_client: Callable[[], Client]) -> None:
        self._new_client = new_client
        self._idle: list[Client] = []

    async def make(
        self,
        context: Context[Any, Any],
        work: Callable[[Client], T],
        doing: Callable[[], str] = lambda: "",
    ) -> T:
        """Reports progress while `work` lasts. If this is cancelled, so is its request to muxd."""
        client = self._idle.pop() if self._idle else self._new_client()
        client.requester.carry_on()
        has_ended = False
        client.on_notice = lambda _: None  # a tool's result says what was skipped

        def attempt() -> T | MuxError:
            """A failure is returned, since the task group would wrap one that is raised."""
            nonlocal has_ended
            try:
                return work(client)
            except MuxError as error:
                return error
            finally:
                has_ended = True
                self._idle.append(client)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_report_progress, context, doing)
            try:
                # The usual limit on threads is shared with the reading of standard input.
                outcome = await to_thread.run_sync(
                    attempt, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(math.inf)
                )
            finally:
                if not has_ended:  # otherwise another call may have the client by now
                    client.cancel()
                tasks.cancel_scope.cancel()
        if isinstance(outcome, MuxError):
            raise ToolError(_explained(outcome))
        return outcome


async def _report_progress(context: Context[Any, Any], doing: Callable[[], str]) -> None:
    for seconds in count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await anyio.sleep(_PROGRESS_SECONDS)
        await context.report_progress(seconds, message=doing() or f"waited {seconds} s")


def _explained(error: MuxError) -> str:
    problem = _in_the_tools_words(str(error))
    if not (screen := error.detail.rstrip()):
        return problem
    heading = "The screen" if len(screen) <= MAX_RESULT else "Its screen's end (see capture)"
    return f"{problem}\n{heading}:\n{screen[-MAX_RESULT:]}"


def _in_the_tools_words(problem: str) -> str:
    """The server's advice names muxctl's commands and flags. A caller's own text stays as it is."""
    for advice, reworded in _ADVICE.items():
        problem = problem.replace(advice, reworded)
    return _FLAG.sub(lambda found: found[1] or f"`{found[2].replace('-', '_')}`", problem)

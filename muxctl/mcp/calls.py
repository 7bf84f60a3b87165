"""Runs the blocking Python API for the SDK's tasks, so that no call holds up another."""

import math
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


class Calls:
    """Gives each call a thread and a `Client` of its own."""

    def __init__(self, new_client: Callable[[], Client]) -> None:
        self._new_client = new_client

    async def make(
        self,
        context: Context[Any, Any],
        work: Callable[[Client], T],
        doing: Callable[[], str] = lambda: "",
    ) -> T:
        """Reports progress while `work` lasts. If this is cancelled, so is its request to muxd."""
        client = self._new_client()
        client.on_notice = lambda _: None  # a tool's result says what was skipped

        def attempt() -> T | MuxError:
            """A failure is returned, since the task group would wrap one that is raised."""
            try:
                with client:
                    return work(client)
            except MuxError as error:
                return error

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_report_progress, context, doing)
            try:
                # The usual limit on threads is shared with the reading of standard input.
                outcome = await to_thread.run_sync(
                    attempt, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(math.inf)
                )
            finally:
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
    if not (screen := error.detail.rstrip()):
        return str(error)
    heading = "The screen" if len(screen) <= MAX_RESULT else "Its screen's end (see capture)"
    return f"{error}\n{heading}:\n{screen[-MAX_RESULT:]}"

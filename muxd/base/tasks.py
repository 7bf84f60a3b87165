"""Starts the tasks that belong to the server, and not to whichever connection asked for them."""

from collections.abc import Awaitable, Callable

import trio

from muxd.base.log import surviving


class Tasks:
    """The root nursery, as the services see it."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery

    def start(self, what: str, task: Callable[[], Awaitable[None]]) -> None:
        """Run a task whose failure is logged, and ends nothing else."""

        async def guarded() -> None:
            with surviving(what):
                await task()

        self._nursery.start_soon(guarded, name=what)

    def start_vital(self, what: str, task: Callable[[], Awaitable[None]]) -> None:
        """Run a task whose failure ends the server, so that the keeper starts a sound one."""
        self._nursery.start_soon(task, name=what)

    def cancel_all(self) -> None:
        self._nursery.cancel_scope.cancel()

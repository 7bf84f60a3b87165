"""Gives those who were following an earlier server's panes a moment to come back."""

import trio

from muxd.base.tasks import Tasks
from muxd.model.registry import Registry

_HEAD_START_SECONDS = 0.25
_LINGER_SECONDS = 5.0


class HeadStart:
    """Keeps panes unread until it is `over`, so that a flood does not run away from its readers."""

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry, self._tasks = registry, tasks
        self.over = trio.Event()
        self._expected = 0

    def expect(self, connections: int) -> None:
        """So many were open when the last server handed over."""
        self._expected = connections

    def begin(self) -> None:
        self._expected = max(self._expected, len(self._registry.clients()))
        if not self._expected:
            self.over.set()
        self._registry.closed.lingering = self._registry.panes.copy()
        if self._expected or self._registry.panes:
            self._tasks.start("the head start", self._lose_patience)

    def one_is_back(self) -> None:
        self._expected -= 1
        if self._expected <= 0:
            self.over.set()

    async def _lose_patience(self) -> None:
        with trio.move_on_after(_HEAD_START_SECONDS):
            await self.over.wait()
        self.over.set()
        await trio.sleep(_LINGER_SECONDS)
        self._registry.closed.lingering.clear()

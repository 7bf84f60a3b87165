"""After a restart, PTY reads wait up to 250 ms so that clients can reconnect."""

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.registry import Registry
from muxd.operations.programs import Programs

_HEAD_START_SECONDS = 0.25
# A request that resumes can still read a pane that has closed, for this long after the restart.
_LINGER_SECONDS = 5.0


class HeadStart(Service):
    """Otherwise a flood could overwrite output that a returning reader has yet to get."""

    def __init__(self, registry: Registry, programs: Programs, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        self._over = programs.may_read
        self._expected = 0

    def expect(self, connections: int) -> None:
        """This many connections were open when the last server handed over."""
        self._expected = connections

    def start(self) -> None:
        self._expected = max(self._expected, len(self._registry.clients()))
        if not self._expected:
            self._over.set()
        self._registry.closed.lingering = self._registry.panes.copy()
        if self._expected or self._registry.panes:
            self._tasks.start("the head start", self._time_out)

    def one_is_back(self) -> None:
        self._expected -= 1
        if self._expected <= 0:
            self._over.set()

    async def _time_out(self) -> None:
        with trio.move_on_after(_HEAD_START_SECONDS):
            await self._over.wait()
        self._over.set()
        await trio.sleep(_LINGER_SECONDS)
        self._registry.closed.lingering.clear()

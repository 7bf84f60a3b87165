"""Reads the output of the programs outside panes that an earlier server started.

With nobody to read it, such a program would be killed by SIGPIPE as soon as it printed.
"""

from functools import partial
from types import NoneType

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.model.grants import without_guests
from muxd.model.objects import most_active
from muxd.model.registry import Registry
from muxd.recovery.store import StateStore

# Only this much of the end of a program's output are shown.
_MOST_SHOWN = 64 << 10


class Leftovers(Service):
    """Shows what each such program prints to the client that was used last."""

    def __init__(
        self, registry: Registry, attachments: Attachments, tasks: Tasks, store: StateStore
    ) -> None:
        self._registry = registry
        self._attachments = attachments
        self._tasks = tasks
        self._entries = store.entries("job", NoneType)

    def start(self) -> None:
        self._entries.restore(self._start_reading)

    def _start_reading(self, pid: str, _: None, fds: list[int]) -> None:
        self._tasks.start("an old program", partial(self._read, pid, fds[0]))

    async def _read(self, pid: str, fd: int) -> None:
        printed = b""
        async with trio.lowlevel.FdStream(fd) as pipe:
            async for data in pipe:
                printed = (printed + data)[-_MOST_SHOWN:]
        self._entries.drop(pid)
        lines = printed.decode(errors="replace").splitlines()
        if lines and (client := most_active(without_guests(self._registry.clients()))):
            self._attachments.of(client).viewer.show_output("shell", lines)

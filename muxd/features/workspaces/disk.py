"""Does the saves' work on the disk in a thread, and warns once if that fails."""

import threading
from collections.abc import Callable
from typing import TypeVar

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.features.workspaces.plans.folder import Folder
from muxd.model.events import ClientAttached
from muxd.model.registry import Registry
from muxd.pane.worker_thread import in_thread
from muxproto.text import printable

T = TypeVar("T")
# After a write has failed. A full disk gives no sign when it has room again.
RETRY_SECONDS = 2.0


class Disk:
    """One piece of work at a time. A task that is cancelled does not wait for a disk that hangs."""

    def __init__(self, registry: Registry, info: ServerInfo) -> None:
        self._registry = registry
        self._busy = threading.Lock()
        self.folder = Folder(info.socket, info.instance)
        # For each kind of write whose last try failed, what the user is told.
        self.failures: dict[str, str] = {}
        self._is_unseen = False
        self.on_done: Callable[[], None] = lambda: None
        registry.events.subscribe(ClientAttached, lambda _: self._tell())

    async def do(self, work: Callable[[], T]) -> T:
        def alone() -> T:
            with self._busy:
                return work()

        result = await in_thread(alone, may_abandon=True)
        self.on_done()
        return result

    async def write(self, what: str, work: Callable[[], None]) -> bool:
        """Returns whether it succeeded."""
        try:
            await self.do(work)
        except OSError as error:
            warning = printable(f"cannot save {what} ({error.strerror}) in {self.folder.path}")
            is_first = not self.failures
            self.failures[what] = warning
            if is_first:
                log(warning)
                self._is_unseen = True
                self._tell()
            return False
        self.failures.pop(what, None)
        return True

    def _tell(self) -> None:
        if self._is_unseen and self.failures:
            for session in {client.session for client in self._registry.clients()}:
                self._is_unseen = False
                self._registry.tell(session, next(iter(self.failures.values())))

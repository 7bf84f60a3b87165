"""Ends the paste of a `send` whose caller never sends its last part."""

from functools import partial
from types import NoneType

import trio

from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.events import PaneReleased, PaneRespawned
from muxd.model.registry import Registry
from muxd.operations.call import Call
from muxd.pane.pane import Pane
from muxd.recovery.store import StateStore
from muxproto.ui.keys import PASTE_END

# After an upgrade, a caller has this long to come back to its paste.
_RETURN_SECONDS = 5.0


class OpenPastes(Service):
    """The panes in which a script's paste is open. The keeper has an entry for each."""

    def __init__(
        self, registry: Registry, info: ServerInfo, store: StateStore, tasks: Tasks
    ) -> None:
        self._registry = registry
        self._info = info
        self._tasks = tasks
        self._entries = store.entries("paste", NoneType)
        # By pane id, a token for the request that sent the paste's latest part.
        self._owners: dict[str, object] = {}
        registry.events.subscribe(PaneReleased, lambda event: self.closed(event.pane))
        registry.events.subscribe(PaneRespawned, lambda e: self.closed(registry.panes[e.pane]))

    def is_open(self, pane: Pane) -> bool:
        return pane.id in self._owners

    def opened(self, pane: Pane, call: Call) -> None:
        """A part is about to be typed. The paste ends if this caller goes."""
        if not self.is_open(pane):
            self._entries.save(pane.number, None)
        self._owners[pane.id] = owner = object()
        call.on_leaving[f"paste {pane.id}"] = partial(self._end, pane.id, owner)

    def closed(self, pane: Pane) -> None:
        if self._owners.pop(pane.id, None):
            self._entries.drop(pane.number)

    def start(self) -> None:
        self._entries.restore(lambda number, *_: self._take_up(f"%{number}"))

    def _take_up(self, id: str) -> None:
        """After a crash, the caller has been told that its text is lost."""
        self._owners[id] = owner = object()
        if self._info.came_by_upgrade:
            self._tasks.start("an open paste", partial(self._end_later, id, owner))
        else:
            self._end(id, owner)

    async def _end_later(self, id: str, owner: object) -> None:
        await trio.sleep(_RETURN_SECONDS)
        self._end(id, owner)

    def _end(self, id: str, owner: object) -> None:
        if self._owners.get(id) is owner and (pane := self._registry.panes.get(id)):
            pane.input.put(PASTE_END)
            self.closed(pane)

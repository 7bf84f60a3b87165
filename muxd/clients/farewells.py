"""Remembers why each client was ended, for one that comes back without having heard."""

from muxd.clients.attachment import end_message, terminal_on
from muxd.clients.transport import Transport
from muxd.model.events import Farewell
from muxd.model.registry import Registry
from muxd.operations.viewing import MAX_DISCONNECTED
from muxd.recovery.store import StateStore
from muxd.view import direct
from muxproto.wire.messages import Resumption

# Room for every disconnected client, and for others that never confirm their farewell.
_MOST_KEPT = 4 * MAX_DISCONNECTED


class Farewells:
    """The latest farewells that may not have been heard, by client. The keeper holds a copy.

    Sending one proves nothing, since the link may be dead. A client confirms it with a `detach`.
    """

    def __init__(self, registry: Registry, store: StateStore) -> None:
        self._closed = registry.closed
        self._entry = store.entry("farewells", dict[str, Farewell])
        self._unheard = self._entry.load({})

    def keep(self, client_id: str, farewell: Farewell) -> None:
        self._unheard[client_id] = farewell
        if len(self._unheard) > _MOST_KEPT:
            del self._unheard[next(iter(self._unheard))]
        self._entry.save(self._unheard)

    def drop(self, client_id: str) -> None:
        if self._unheard.pop(client_id, None):
            self._entry.save(self._unheard)

    def send(self, transport: Transport, was: Resumption, rows: int) -> bool:
        """Returns whether there was one for this client."""
        if (farewell := self._unheard.get(was.client)) is None:
            return False
        if closed := self._closed.by_id.get(farewell.pane):
            terminal = terminal_on(transport)
            terminal.resume(was.mark)
            terminal.write(direct.last_words(terminal, closed.reopened(), rows or closed.rows))
        transport.send(end_message(farewell))
        return True

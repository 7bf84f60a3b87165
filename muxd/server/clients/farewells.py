"""Tells a client that was ended while it had no connection why, if it comes back."""

from muxd.server.clients.attachment import end_message
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.inherited import InheritedState
from muxd.server.transport import Transport
from muxd.session.closed import ClosedPanes
from muxd.session.events import Farewell
from muxd.session.viewing import MAX_DISCONNECTED
from muxd.view import direct
from muxd.view.client_terminal import ClientTerminal
from muxproto.messages import Resumption

_KEY = "farewells"


class Farewells:
    """The latest farewells that could not be sent, by client. The keeper holds a copy."""

    def __init__(self, keeper: KeeperLink, closed: ClosedPanes) -> None:
        self._keeper, self._closed = keeper, closed
        self._unsent: dict[str, Farewell] = {}

    def inherit(self, inherited: InheritedState) -> None:
        with inherited.tolerating("the record of clients that have ended"):
            if inherited.data(_KEY):
                self._unsent = inherited.record(_KEY, dict[str, Farewell])

    def keep(self, client_id: str, farewell: Farewell) -> None:
        self._unsent[client_id] = farewell
        if len(self._unsent) > MAX_DISCONNECTED:
            del self._unsent[next(iter(self._unsent))]
        self._keeper.put(_KEY, self._unsent)

    def send(self, transport: Transport, was: Resumption, rows: int) -> bool:
        """Returns whether there was one for this client."""
        if (farewell := self._unsent.pop(was.client, None)) is None:
            return False
        self._keeper.put(_KEY, self._unsent)
        if closed := self._closed.by_id.get(farewell.pane):
            terminal = ClientTerminal(transport.send)
            terminal.resume(was.mark)
            terminal.write(direct.last_words(terminal, closed.reopened(), rows or closed.rows))
        transport.send(end_message(farewell))
        return True

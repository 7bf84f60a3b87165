"""Tells the keeper of every change to sessions, at once, so that a crash loses none."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from muxd.server.state.format import STATE_VERSION
from muxd.server.state.sessions import session_data
from muxd.session.closed import ClosedPane
from muxd.session.model import Session

if TYPE_CHECKING:
    from muxd.server.server import Server


class Saver:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._sent: dict[str, Any] = {}

    def session_changed(self, session: Session) -> None:
        key = f"session/{session.number}"
        self.server_changed()
        if session.windows:
            self._put(key, session_data(session))
        else:
            self._sent.pop(key, None)
            self._server.keeper.drop(key)

    def server_changed(self) -> None:
        server, registry = self._server, self._server.registry
        record = {
            "version": STATE_VERSION,
            "started": server.started,
            "next_pane": server.programs.next_number,
            "next_window": registry.next_window,
            "statuses": registry.statuses.copy(),
        }
        self._put("server", record)

    def pane_closed(self, closed: ClosedPane) -> None:
        self._server.keeper.put(f"closed/{closed.number}", closed._asdict())

    def closed_pane_dropped(self, closed: ClosedPane) -> None:
        self._server.keeper.drop(f"closed/{closed.number}")

    def config_changed(self) -> None:
        self._put("config", asdict(self._server.registry.config))

    def _put(self, key: str, data: Any) -> None:
        if self._sent.get(key) != data:
            self._sent[key] = data
            self._server.keeper.put(key, data)

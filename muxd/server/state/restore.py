"""Takes up an earlier server's work, in two parts.

`rebuild` touches no PTY, so the old server can still carry on if it fails. `resume` follows once
this server is the only one.
"""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from muxd import config
from muxd.config import Colors, Config
from muxd.log import log
from muxd.pane.pane import Pane
from muxd.server.state import handover
from muxd.server.state.absent import Absent
from muxd.server.state.heritage import Heritage
from muxd.server.state.panes import explain, recover_panes
from muxd.server.state.sessions import session_from
from muxd.session.closed import ClosedPane
from muxproto import __version__
from muxproto.errors import MuxError

if TYPE_CHECKING:
    from muxd.server.server import Server


def first_config(heritage: Heritage) -> Config:
    """A mistake in the file stops only a server that has no programs to look after."""
    try:
        return config.load(heritage.options["config"])
    except MuxError as error:
        if not heritage.entries:
            raise
        log(f"keeping the old settings: {error}")
    with heritage.tolerating("the saved config"):
        saved = heritage.data("config")
        known: dict[str, Any] = {f.name: saved[f.name] for f in fields(Config) if f.name in saved}
        known |= {"shell": tuple(saved["shell"]), "colors": Colors(**saved["colors"])}
        return Config(**known)
    return Config()


class Restoration:
    def __init__(self, server: "Server", heritage: Heritage) -> None:
        self._server, self._heritage = server, heritage
        self._handover: dict[str, Any] = {}
        self._notices: dict[Pane, str] = {}
        self._panes: dict[int, Pane] = {}

    def rebuild(self) -> None:
        server, heritage, registry = self._server, self._heritage, self._server.registry
        with heritage.tolerating("the server's record"):
            if record := heritage.data("server"):
                server.started, registry.statuses = (
                    float(record["started"]),
                    dict(record["statuses"]),
                )
                server.programs.next_number = int(record["next_pane"])
                registry.next_window = int(record["next_window"])
        with heritage.tolerating("the handover"):
            handed_over = heritage.entries.get("handover", {}).get("fds")
            self._handover = (handed_over and heritage.file("handover")) or {}
        if heritage.upgrading:
            heritage.check_complete(self._handover)
        for number in heritage.numbers("closed"):
            with heritage.tolerating(f"the last screen of %{number}"):
                registry.closed.adopt(ClosedPane(**heritage.data(f"closed/{number}")))
        self._panes, self._notices = recover_panes(server, heritage)
        for number in heritage.numbers("session"):
            session = None
            with heritage.tolerating(f"session {number}"):
                session = session_from(heritage.data(f"session/{number}"), registry, self._panes)
            if session:
                registry.adopt(session)
            else:
                server.keeper.drop(f"session/{number}")

    def resume(self) -> None:
        server, registry = self._server, self._server.registry
        # First, so that a crash from here on cannot make its input arrive twice.
        server.keeper.drop("handover")
        self._heritage.upgrading = False
        for number, pane in self._panes.items():
            server.programs.adopt(pane)
            if pane not in registry.windows:
                log(f"{pane.id} was in no session, and is now in recovered-{number}")
                registry.create(f"recovered-{number}", pane)
            elif registry.windows[pane].session.exit_status is not None:
                pane.finish()
        for client in registry.clients():
            assert isinstance(client.presence, Absent)
            server.returning.absent[client.id] = client.presence
        with self._heritage.tolerating("the handover"):
            handover.take_up(server, self._handover, self._panes)
        server.recordings.inherit(self._heritage, self._panes, self._handover.get("recordings", {}))
        server.consoles.inherit(self._heritage, self._panes, self._handover.get("consoles", {}))
        for pane, notice in self._notices.items():
            log(f"{pane.id}: {notice}")
            explain(pane, notice)
            registry.tell(registry.windows[pane].session, f"{pane.id}: {notice}")
        server.begin_saving()
        server.returning.expect(self._handover.get("connections", 0), self._panes.values())
        for warning in registry.config.warnings:
            log(warning)
        log(f"version {__version__} is listening on {server.options['socket']}")
        if self._panes:
            log(f"took over {len(self._panes)} panes in {len(registry.sessions)} sessions")

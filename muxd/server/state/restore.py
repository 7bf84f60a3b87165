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
from muxd.server.state.inherited import InheritedState
from muxd.server.state.panes import explain, recover_panes
from muxd.server.state.sessions import session_from
from muxd.session.closed import ClosedPane
from muxproto import __version__
from muxproto.errors import MuxError

if TYPE_CHECKING:
    from muxd.server.server import Server


def first_config(inherited: InheritedState) -> Config:
    """A mistake in the file stops only a server that has no programs to look after."""
    try:
        return config.load(inherited.options["config"])
    except MuxError as error:
        if not inherited.entries:
            raise
        log(f"keeping the old settings: {error}")
    with inherited.tolerating("the saved config"):
        saved = inherited.data("config")
        known: dict[str, Any] = {f.name: saved[f.name] for f in fields(Config) if f.name in saved}
        known |= {"shell": tuple(saved["shell"]), "colors": Colors(**saved["colors"])}
        return Config(**known)
    return Config()


class Restoration:
    def __init__(self, server: "Server", inherited: InheritedState) -> None:
        self._server, self._inherited = server, inherited
        self._handover: dict[str, Any] = {}
        self._notices: dict[Pane, str] = {}
        self._panes: dict[int, Pane] = {}

    def rebuild(self) -> None:
        server, inherited, registry = self._server, self._inherited, self._server.registry
        with inherited.tolerating("the server's record"):
            if record := inherited.data("server"):
                server.started, registry.statuses = (
                    float(record["started"]),
                    dict(record["statuses"]),
                )
                server.programs.next_number = int(record["next_pane"])
                registry.next_window = int(record["next_window"])
        with inherited.tolerating("the handover"):
            handed_over = inherited.entries.get("handover", {}).get("fds")
            self._handover = (handed_over and inherited.file("handover")) or {}
        if inherited.upgrading:
            inherited.check_complete(self._handover)
        for number in inherited.numbers("closed"):
            with inherited.tolerating(f"the last screen of %{number}"):
                registry.closed.adopt(ClosedPane(**inherited.data(f"closed/{number}")))
        self._panes, self._notices = recover_panes(server, inherited)
        for number in inherited.numbers("session"):
            session = None
            with inherited.tolerating(f"session {number}"):
                session = session_from(inherited.data(f"session/{number}"), registry, self._panes)
            if session:
                registry.adopt(session)
            else:
                server.keeper.drop(f"session/{number}")

    def resume(self) -> None:
        server, registry = self._server, self._server.registry
        # First, so that a crash from here on cannot make its input arrive twice.
        server.keeper.drop("handover")
        self._inherited.upgrading = False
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
        with self._inherited.tolerating("the handover"):
            handover.take_up(server, self._handover, self._panes)
        server.recordings.inherit(
            self._inherited, self._panes, self._handover.get("recordings", {})
        )
        server.consoles.inherit(self._inherited, self._panes, self._handover.get("consoles", {}))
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

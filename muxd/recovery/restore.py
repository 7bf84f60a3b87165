"""Takes up an earlier server's work, in two parts.

Building `Restoration` touches no PTY, so the old server can still carry on if that fails. `resume`
follows once this server is the only one.
"""

from collections.abc import Callable

from muxd.base.kept import decode_kept
from muxd.base.log import log
from muxd.base.records import decode
from muxd.base.server_info import ServerInfo
from muxd.model.buffers import Buffer
from muxd.model.closed import ClosedPane
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt
from muxd.operations import closing, configuring, creating
from muxd.operations.programs import Programs
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxd.recovery.panes import PaneRecovery, explain
from muxd.recovery.sessions import Record, session_from
from muxd.recovery.takeover import TAKEOVER

# The entry that holds the number of the first pane that an `up` or a `restore` has yet to place.
BUILDING = "building"


class Restoration:
    """Fills a new server's model from the keeper's entries."""

    def __init__(
        self,
        inherited: InheritedState,
        registry: Registry,
        keeper: KeeperLink,
        info: ServerInfo,
        recovery: PaneRecovery,
        programs: Programs,
    ) -> None:
        self._inherited = inherited
        self._registry = registry
        self._keeper = keeper
        self._recovery = recovery
        self._programs = programs
        with inherited.tolerating("the server's record"):
            if record := inherited.data("server"):
                info.started = decode(float, record["started"])
                vars(registry).update(decode_kept(Registry, record))
                registry.statuses = decode(dict[str, int], inherited.data("statuses") or {})
        if inherited.upgrading:
            inherited.check_complete()
        for number in inherited.numbers("closed"):
            with inherited.tolerating(f"the last screen of %{number}"):
                closed = inherited.record(f"closed/{number}", ClosedPane)
                if dropped := registry.closed.adopt(closed):
                    self._keeper.drop(f"closed/{dropped.number}")
        for number in inherited.numbers("buffer"):
            with inherited.tolerating("a buffer"):
                registry.buffers.adopt(decode(Buffer, inherited.file(f"buffer/{number}")))
        self._panes = recovery.recover()
        registry.next_pane = max(registry.next_pane, max(self._panes, default=-1) + 1)
        for number in inherited.numbers("session"):
            self._rebuild_session(f"session/{number}")
        registry.events.announce(ModelRebuilt())

    def resume(self, start_services: Callable[[], None]) -> None:
        """Run the panes and start the services, as one change of the model."""
        registry, inherited = self._registry, self._inherited
        # First, so that a crash from here on cannot make its input arrive twice.
        self._keeper.drop("handover")
        self._keeper.drop(TAKEOVER)
        for key in inherited.conversion.added:
            self._keeper.put(key, inherited.data(key), inherited.entries[key]["fds"])
        for key in inherited.conversion.dropped:
            self._keeper.drop(key)
        inherited.upgrading = False
        with registry.changing():
            for pane in self._panes.values():
                self._programs.adopt(pane)
                if pane.id in registry.panes and registry.session_of(pane).exit_status is not None:
                    pane.finish()
            self._gather_strays()
            start_services()
            for pane, notice in self._recovery.notices.items():
                log(f"{pane.id}: {notice}")
                explain(pane, notice)
                registry.tell(registry.session_of(pane), f"{pane.id}: {notice}")
            # The file may have changed, and this also has everything saved again.
            configuring.configure(registry, registry.from_file, registry.changes)
        self._undo_building()
        for warning in registry.config.warnings:
            log(warning)
        if self._panes:
            log(f"took over {len(self._panes)} panes in {len(registry.sessions)} sessions")
        self._panes.clear()  # or each would stay in memory after it has closed
        self._recovery.notices.clear()

    def _gather_strays(self) -> None:
        """Panes that no session lists get one between them, with a window for each."""
        registry = self._registry
        session = None
        for pane in [each for each in self._panes.values() if each.id not in registry.panes]:
            if session:
                creating.add_window(registry, session, pane, pane.size)
            else:
                session = creating.create(registry, f"recovered-{pane.number}", pane)
            log(f"{pane.id} was in no session, and is now in {session.name}")

    def _undo_building(self) -> None:
        """A build that fails ends the programs that it has started, and so does one that crashed.

        Running it again then starts each of them once.
        """
        if isinstance(first := self._inherited.entries.get(BUILDING, {}).get("data"), int):
            for number, pane in self._panes.items():
                if number >= first and pane in self._registry.windows:
                    log(f"{pane.id} is closed: the server crashed while it built its session")
                    closing.close(self._registry, pane)
            self._keeper.drop(BUILDING)

    def _rebuild_session(self, key: str) -> None:
        session = None
        with self._inherited.tolerating(key.replace("/", " ")):
            record = self._inherited.record(key, Record)
            session = session_from(record, self._registry, self._panes)
        if session:
            self._registry.adopt(session)
        else:
            self._keeper.drop(key)

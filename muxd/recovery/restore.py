"""Takes up an earlier server's work, in two parts.

`rebuild` touches no PTY, so the old server can still carry on if it fails. `resume` follows once
this server is the only one.
"""

from collections.abc import Callable
from typing import Any

from muxd.base.log import log
from muxd.base.records import decode
from muxd.base.server_info import ServerInfo
from muxd.model.buffers import Buffer
from muxd.model.closed import ClosedPane
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import configuring
from muxd.pane.pane import Pane
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.handover import Handover
from muxd.recovery.inherited import InheritedState
from muxd.recovery.panes import PaneRecovery, explain
from muxd.recovery.saver import ServerRecord
from muxd.recovery.sessions import SessionRecord, session_from

# The entry that holds the number of the first pane that an `up` or a `restore` has yet to place.
BUILDING = "building"


class Restoration:
    """Fills a new server's model from the keeper's entries. It is dropped once that is done."""

    def __init__(
        self,
        inherited: InheritedState,
        registry: Registry,
        keeper: KeeperLink,
        info: ServerInfo,
        recovery: PaneRecovery,
        handover: Handover,
    ) -> None:
        self._inherited, self._registry, self._keeper = inherited, registry, keeper
        self._info, self._recovery, self._handover = info, recovery, handover
        self._in_flight: dict[str, Any] = {}
        self._panes: dict[int, Pane] = {}

    def rebuild(self) -> None:
        inherited, registry = self._inherited, self._registry
        with inherited.tolerating("the server's record"):
            if inherited.data("server"):
                record = inherited.record("server", ServerRecord)
                self._info.started, registry.statuses = record["started"], record["statuses"]
                registry.next_pane = record["next_pane"]
                registry.next_window = record["next_window"]
                registry.marked = record.get("marked", "")
                registry.next_session = record.get("next_session", 0)
                registry.channels.by_name = record.get("channels", {})
        handed_over: dict[str, Any] = {}
        with inherited.tolerating("the handover"):
            handed_over = inherited.handover()
            self._in_flight = self._handover.decoded(handed_over)
        if inherited.upgrading:
            inherited.check_complete(handed_over)
        for number in inherited.numbers("closed"):
            with inherited.tolerating(f"the last screen of %{number}"):
                closed = inherited.record(f"closed/{number}", ClosedPane)
                if dropped := registry.closed.adopt(closed):
                    self._keeper.drop(f"closed/{dropped.number}")
        for number in inherited.numbers("buffer"):
            with inherited.tolerating("a buffer"):
                registry.buffers.adopt(decode(Buffer, inherited.file(f"buffer/{number}")))
        self._panes = self._recovery.recover()
        registry.next_pane = max(registry.next_pane, max(self._panes, default=-1) + 1)
        for number in inherited.numbers("session"):
            self._rebuild_session(f"session/{number}")

    def resume(
        self, run_pane: Callable[[Pane], object], await_client: Callable[[Client], object]
    ) -> None:
        """Give each pane and client to whoever looks after it, and take up what was in flight."""
        registry = self._registry
        # First, so that a crash from here on cannot make its input arrive twice.
        for key in ("handover", *self._inherited.obsolete):
            self._keeper.drop(key)
        self._inherited.upgrading = False
        for client in registry.all_clients():
            await_client(client)
        with registry.changing():
            for pane in self._panes.values():
                run_pane(pane)
                if pane.id in registry.panes and registry.session_of(pane).exit_status is not None:
                    pane.finish()
            self._gather_strays()
            self._handover.take_up(self._in_flight)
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

    def _gather_strays(self) -> None:
        """Panes that no session lists get one between them, with a window for each."""
        registry, session = self._registry, None
        for pane in [each for each in self._panes.values() if each.id not in registry.panes]:
            if session:
                registry.add_window(session, pane, pane.size, registry.free_index(session))
            else:
                session = registry.create(f"recovered-{pane.number}", pane)
            log(f"{pane.id} was in no session, and is now in {session.name}")

    def _undo_building(self) -> None:
        """A build that fails ends the programs that it has started, and so does one that crashed.

        Running it again then starts each of them once.
        """
        if isinstance(first := self._inherited.entries.get(BUILDING, {}).get("data"), int):
            for number, pane in self._panes.items():
                if number >= first and pane in self._registry.windows:
                    log(f"{pane.id} is closed: the server crashed while it built its session")
                    self._registry.close(pane)
            self._keeper.drop(BUILDING)

    def _rebuild_session(self, key: str) -> None:
        session = None
        with self._inherited.tolerating(key.replace("/", " ")):
            record = self._inherited.record(key, SessionRecord)
            session = session_from(record, self._registry, self._panes)
        if session:
            self._registry.adopt(session)
        else:
            self._keeper.drop(key)

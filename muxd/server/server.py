"""The running server: it obeys the keeper's notes until it is told to stop."""

import os
from collections.abc import Callable
from contextlib import suppress

from muxd.base.channel import Note
from muxd.base.log import log
from muxd.base.log_writer import LogWriter
from muxd.base.server_info import ServerInfo
from muxd.base.tasks import Tasks
from muxd.clients.connections import Connections
from muxd.model.events import Farewell
from muxd.model.registry import Registry
from muxd.model.server_events import HandedOver, KeeperTerminalChanged, StopWanted, TypedAtKeeper
from muxd.operations.programs import Programs
from muxd.process.keeper_link import KeeperLink
from muxd.process.keeper_starter import KeeperStarter
from muxd.server.features import Features


class Server:
    """Passes each of the keeper's notes to the service that it is for."""

    def __init__(
        self,
        registry: Registry,
        keeper: KeeperLink,
        starter: KeeperStarter,
        tasks: Tasks,
        info: ServerInfo,
        programs: Programs,
        connections: Connections,
        features: Features,
        errors: LogWriter,
    ) -> None:
        self._registry = registry
        self._keeper = keeper
        self._starter = starter
        self._tasks = tasks
        self._info = info
        self._programs = programs
        self._connections = connections
        self._features = features
        # Why there is no keeper, as users were last told.
        self._problem = ""
        registry.events.subscribe(HandedOver, lambda _: errors.flush(0.1))

    async def serve(self, stop_services: Callable[[], None]) -> None:
        self._registry.events.subscribe(StopWanted, lambda _: self._stop(stop_services))
        while True:
            await self._keeper.run(self._from_keeper)
            log("the keeper has died")
            self._registry.events.announce(KeeperTerminalChanged([]))
            if not await self._starter.replace(self._go_without_keeper):
                self._registry.events.announce(StopWanted())
                return
            self._problem = ""

    def _go_without_keeper(self, problem: str) -> None:
        if problem == self._problem:
            return
        self._problem = problem
        log(problem)
        for pane in self._registry.panes.values():
            pane.is_orphan = True
        for session in self._registry.sessions.values():
            self._registry.tell(session, problem)

    def _stop(self, stop_services: Callable[[], None]) -> None:
        stop_services()
        if self._keeper.pid is None:
            with suppress(OSError):
                os.unlink(self._info.socket)
        with self._registry.changing():
            for client in self._registry.clients():
                self._registry.dismiss(client, Farewell("shutdown", "the server was shut down", 1))
        self._tasks.cancel_all()

    def _from_keeper(self, note: Note) -> None:
        announce = self._registry.events.announce
        match note["op"]:
            case "exited":
                self._programs.exited(note["key"], note["status"], note.get("signal", 0))
            case "listener" if note["fds"]:
                self._connections.listen(note["fds"][0])
            case "terminal":
                if note["fds"]:
                    self._features.load("consoles")
                announce(KeeperTerminalChanged(note["fds"]))
            case "typed":
                announce(TypedAtKeeper(note["data"]))
            case "stop":
                announce(StopWanted())

"""The root nursery. Panes run under it, never under a connection."""

import gc
import os
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from muxd.config import Config
from muxd.keeper.channel import Note
from muxd.log import log, surviving
from muxd.pane.pane import Pane
from muxd.scripting.runner import Runner
from muxd.server.clients.attachment import Attachment
from muxd.server.clients.connection import Connection
from muxd.server.clients.listening import accept_forever
from muxd.server.consoles import Consoles
from muxd.server.keeper_link import KEEPER_GONE, KeeperLink
from muxd.server.log_writer import LogWriter
from muxd.server.programs import Programs
from muxd.server.prompts import Prompts
from muxd.server.recordings import Recordings
from muxd.server.ssh_agent import SshAgentLink
from muxd.server.stalls import Stalls
from muxd.server.state.inherited import InheritedState
from muxd.server.state.returning import Returning
from muxd.server.state.saver import Saver
from muxd.server.state.screens import Screens
from muxd.session.registry import Registry

_SWEEP_SECONDS = 0.5


class Server:
    def __init__(
        self,
        keeper: KeeperLink,
        nursery: trio.Nursery,
        inherited: InheritedState,
        config: Config,
        errors: LogWriter,
    ) -> None:
        self.keeper, self.nursery, self._errors = keeper, nursery, errors
        self.options, self.came_by_upgrade = inherited.options, inherited.upgrading
        self.started = time.time()
        path = self.options["socket"]
        self.registry = registry = Registry(config, self._release)
        self.saver, self.screens = Saver(self), Screens(keeper)
        registry.closed.on_kept = self.saver.pane_closed
        registry.closed.on_dropped = self.saver.closed_pane_dropped
        self.returning = Returning(registry, nursery)
        self.programs = Programs(
            keeper,
            nursery,
            path,
            self.options["instance"],
            self.screens,
            self.returning.all_back,
            registry.pane_ended,
        )
        self.stalls = Stalls()
        self.agent = SshAgentLink(path)
        self.runner = Runner(path, self.start)
        self.recordings = Recordings(self)
        self.prompts, self.consoles = Prompts(self), Consoles(self)
        self.connections: set[Connection] = set()
        # Held while a pane is being made, so that two callers cannot make the same session.
        self.creating = trio.Lock()
        self._listening = trio.CancelScope()
        self._sweeping = False

    def attachments(self) -> list[Attachment]:
        presences = (client.presence for client in self.registry.clients())
        return [presence for presence in presences if isinstance(presence, Attachment)]

    def start(self, what: str, task: Callable[[], Awaitable[None]]) -> None:
        """Run a task whose failure is logged, and ends nothing else."""

        async def guarded() -> None:
            with surviving(what):
                await task()

        self.nursery.start_soon(guarded, name=what)

    def begin_saving(self) -> None:
        registry = self.registry
        registry.observers += (
            self.saver.session_changed,
            lambda _: self.agent.follow(registry.clients()),
        )
        self.saver.server_changed()
        self.saver.config_changed()
        for session in list(registry.sessions.values()):
            registry.settle(session)
        self.nursery.start_soon(self.screens.run)

    async def serve(self) -> None:
        self.stalls.begin()
        await self.keeper.run(self._from_keeper)
        log(KEEPER_GONE)
        self.prompts.terminal_changed([])
        for pane in self.registry.panes.values():
            pane.orphan()
        for client in self.registry.clients():
            client.presence.tell(KEEPER_GONE)
        await trio.sleep_forever()

    def stop(self) -> None:
        if not self.keeper.alive:
            with suppress(OSError):
                os.unlink(self.options["socket"])
        for client in self.registry.clients():
            client.presence.end("shutdown", "the server was shut down")
        self.consoles.close()
        self.agent.remove()
        self.nursery.cancel_scope.cancel()

    def flush_logs(self) -> None:
        for writer in (self.prompts.stdout, self._errors):
            writer.flush(0.1)

    def _release(self, pane: Pane) -> None:
        self.programs.release(pane)
        self.recordings.forget(pane)
        if not self._sweeping:
            self._sweeping = True
            self.nursery.start_soon(self._sweep)

    async def _sweep(self) -> None:
        """Departed clients hold a pane in cycles, and the collector cannot see how large it is."""
        await trio.sleep(_SWEEP_SECONDS)
        self._sweeping = False
        gc.collect()

    def _from_keeper(self, note: Note) -> None:
        match note["op"]:
            case "exited":
                self.programs.exited(note["key"], note["status"])
            case "listener" if note["fds"]:
                self._listening.cancel()
                self._listening = trio.CancelScope()
                self.nursery.start_soon(self._listen, note["fds"][0], self._listening)
            case "terminal":
                self.flush_logs()  # or a line that is still queued would land after the prompt
                self.prompts.terminal_changed(note["fds"])
            case "typed":
                self.prompts.typed(note["data"])
            case "stop":
                self.stop()

    async def _listen(self, fd: int, scope: trio.CancelScope) -> None:
        with scope:
            await accept_forever(fd, self._accepted)

    def _accepted(self, connected: socket.socket) -> None:
        connection = Connection(self, connected)
        self.connections.add(connection)
        self.nursery.start_soon(self._talk, connection)

    async def _talk(self, connection: Connection) -> None:
        try:
            await connection.run()
        finally:
            self.connections.remove(connection)

"""The running server: it obeys the keeper's notes until it is told to stop."""

import os
import signal
from contextlib import suppress

import trio

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.base.tasks import Tasks
from muxd.clients.connections import Connections
from muxd.features.consoles.consoles import Consoles
from muxd.features.consoles.prompts import Prompts
from muxd.features.workspaces.saves import Saves
from muxd.keeper.channel import Note
from muxd.model.events import Farewell
from muxd.model.registry import Registry
from muxd.operations.programs import Programs
from muxd.process.keeper_link import KEEPER_GONE, KeeperLink
from muxd.process.ssh_agent import SshAgentLink
from muxd.process.tmux_link import TmuxLink

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


class Server:
    """Passes each of the keeper's notes to the service that it is for, and ends them all."""

    def __init__(
        self,
        registry: Registry,
        keeper: KeeperLink,
        tasks: Tasks,
        info: ServerInfo,
        programs: Programs,
        connections: Connections,
        prompts: Prompts,
        consoles: Consoles,
        agent: SshAgentLink,
        tmux_link: TmuxLink,
        saves: Saves,
    ) -> None:
        self._registry, self._keeper, self._tasks, self._info = registry, keeper, tasks, info
        self._programs, self._connections, self._prompts = programs, connections, prompts
        self._consoles, self._agent, self._tmux_link = consoles, agent, tmux_link
        self._saves = saves

    async def serve(self) -> None:
        await self._keeper.run(self._from_keeper)
        log(KEEPER_GONE)
        self._prompts.terminal_changed([])
        for pane in self._registry.panes.values():
            pane.orphan()
        for session in self._registry.sessions.values():
            self._registry.tell(session, KEEPER_GONE)
        await trio.sleep_forever()

    async def save_on_signals(self) -> None:
        """An init system may signal the keeper and the server together, or the server first.

        Unless the keeper stops this server meanwhile, the signal is then a crash like any other.
        """
        fatal = [each for each in _STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]
        for each in fatal:  # for when this task has ended, and the last save is being written
            signal.signal(each, lambda *_: None)
        with trio.open_signal_receiver(*fatal) as signals:
            number = await anext(signals)
            self._saves.look_at_programs()
            await self._saves.write_last()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def shut_down(self, connections: list[int]) -> None:
        """The keeper holds these open, so that their end means that everything has ended."""
        if not self._keeper.alive:
            self.stop()
        self._keeper.send("shutdown", connections)

    def stop(self) -> None:
        self._saves.stop()
        if not self._keeper.alive:
            with suppress(OSError):
                os.unlink(self._info.socket)
        with self._registry.changing():
            for client in self._registry.clients():
                self._registry.dismiss(client, Farewell("shutdown", "the server was shut down", 1))
        self._consoles.close()
        self._agent.remove()
        self._tmux_link.remove()
        self._tasks.cancel_all()

    def _from_keeper(self, note: Note) -> None:
        match note["op"]:
            case "exited":
                self._programs.exited(note["key"], note["status"])
            case "listener" if note["fds"]:
                self._connections.listen(note["fds"][0])
            case "terminal":
                self._prompts.flush_logs()  # or a line that is queued would land after the prompt
                self._prompts.terminal_changed(note["fds"])
            case "typed":
                self._prompts.typed(note["data"])
            case "stop":
                self.stop()

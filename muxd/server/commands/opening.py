"""Commands that start a program in a new pane of a session."""

from typing import Any

from muxd.pane.pane import Pane
from muxd.server.call import Call
from muxd.server.commands.windows import placed
from muxd.server.dispatch import handles
from muxd.server.launching import launch_for
from muxd.server.programs import Programs
from muxd.server.ssh_agent import SshAgentLink
from muxd.session import arranging
from muxd.session.model import Size
from muxd.session.rules import size_for
from muxproto.errors import NotFound


class OpeningCommands:
    """The handlers of `split` and `window`."""

    def __init__(self, programs: Programs, agent: SshAgentLink) -> None:
        self._programs, self._agent = programs, agent

    @handles("split")
    async def split(
        self,
        call: Call,
        target: str | None,
        right: bool,
        down: bool,
        detached: bool,
        **program: Any,
    ) -> dict[str, str]:
        registry = call.registry
        async with self._programs.creating:
            pane = call.running_pane(target)
            size = arranging.room_beside(registry, pane, right)
            new = await self._start(call, pane, size, program)
            with registry.changing():
                arranging.put_beside(registry, new, pane, right)
                return placed(call, new, detached)

    @handles("window")
    async def window(
        self, call: Call, target: str | None, name: str | None, detached: bool, **program: Any
    ) -> dict[str, str]:
        registry = call.registry
        async with self._programs.creating:
            pane = call.running_pane(target)
            beside = registry.windows[pane]
            size = size_for(beside, beside.session.active_client(), registry.config, simple=False)
            new = await self._start(call, pane, size, program)
            with registry.changing():
                arranging.open_window(registry, new, registry.windows[pane], size, name)
                return placed(call, new, detached)

    async def _start(self, call: Call, beside: Pane, size: Size, program: dict[str, Any]) -> Pane:
        """A new pane, in the directory of the one that it is to join."""
        program["cwd"] = program["cwd"] or beside.directory.current()
        session = call.registry.windows[beside].session
        launch = launch_for(call, self._agent, **program)
        new = await self._programs.start(launch, session.name, size)
        if beside.has_ended:
            self._programs.release(new)
            raise NotFound(f"{beside.id} ended meanwhile: choose another pane")
        return new

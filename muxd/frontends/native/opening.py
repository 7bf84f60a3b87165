"""Commands that start a program in a pane of a session."""

from typing import Any

from muxd.frontends.native.windows import placed, placement_in
from muxd.model.objects import Size
from muxd.model.rules import size_for
from muxd.operations import arranging
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.process.launching import Launcher
from muxproto.wire.errors import NotFound, Refused


class OpeningCommands:
    """The handlers of `split`, `window` and `respawn`."""

    def __init__(self, programs: Programs, launcher: Launcher) -> None:
        self._programs, self._launcher = programs, launcher

    @handles("split")
    async def split(
        self, call: Call, target: str | None, detached: bool, **program: Any
    ) -> dict[str, str]:
        registry, placement = call.registry, placement_in(program)
        async with self._programs.creating:
            session, _, pane, _ = call.placed(target)
            size = arranging.room_beside(registry, pane, placement)
            new = await self._start(call, pane, size, program)
            with registry.changing():
                arranging.put_beside(registry, new, pane, placement)
                return placed(call, new, detached, session)

    @handles("window")
    async def window(
        self,
        call: Call,
        target: str | None,
        name: str | None,
        index: int | None,
        detached: bool,
        **program: Any,
    ) -> dict[str, str]:
        registry = call.registry
        async with self._programs.creating:
            _, beside, pane, _ = call.placed(target)
            size = size_for(beside, beside.session.active_client(), registry.config, simple=False)
            new = await self._start(call, pane, size, program)
            with registry.changing():
                beside = registry.window_seen_from(beside.session, pane)
                arranging.open_window(registry, new, beside, size, name, index)
                return placed(call, new, detached, beside.session)

    @handles("respawn")
    async def respawn(
        self,
        call: Call,
        target: str | None,
        cwd: bytes | None,
        env: list[bytes] | None,
        argv: list[bytes] | None,
    ) -> dict[str, str]:
        async with self._programs.creating:
            session, _, pane, _ = call.target(call.exact_pane(target).id)
            was = pane.origin
            if not (was.cwd or argv):
                raise Refused(f"{pane.id} has no record of its command: give -- CMD")
            variables = {each.partition(b"=")[0]: each for each in (*was.env, *(env or ()))}
            cwd = cwd or was.cwd or pane.directory.current()
            launch = self._launcher.launch(
                call, session, argv or [*was.argv], cwd, [*variables.values()]
            )
            await self._programs.restart(pane, launch)
            return {"session": session.name, "pane": pane.id}

    async def _start(self, call: Call, beside: Pane, size: Size, program: dict[str, Any]) -> Pane:
        """A new pane, in the directory of the one that it is to join."""
        program["cwd"] = program["cwd"] or beside.directory.current()
        session = call.registry.windows[beside].session
        launch = self._launcher.launch(call, session, **program)
        new = await self._programs.start(launch, session.name, size)
        window = call.registry.windows.get(beside)
        if window is None or window.session.exit_status is not None:
            self._programs.release(new)
            raise NotFound(f"{beside.id} ended meanwhile: choose another pane")
        return new

"""Commands that reconfigure, end or replace the server itself."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

from muxd import config
from muxd.log import log
from muxd.server.call import Call
from muxd.server.dispatch import handles
from muxd.server.endings import Endings
from muxd.server.facts import Facts
from muxd.server.folders import Folders
from muxd.server.upgrade import Upgrader
from muxd.server.workspaces.saves import Saves
from muxd.session import configuring
from muxd.settings import Config
from muxproto import __version__
from muxproto.errors import MuxError


class LifecycleCommands:
    """The handlers of `shutdown`, `reload` and `upgrade`."""

    def __init__(
        self,
        facts: Facts,
        upgrader: Upgrader,
        endings: Endings,
        saves: Saves,
        folders: Folders,
        run_tmux_files: Callable[[], Awaitable[list[str]]],
    ) -> None:
        self._facts, self._upgrader, self._endings = facts, upgrader, endings
        self._saves, self._folders, self._run_tmux_files = saves, folders, run_tmux_files

    @handles("shutdown")
    async def shutdown(self, call: Call, forget: bool) -> None:
        self._saves.shut_down(forget)
        try:
            for failure in await self._saves.settle():
                await call.emit(b"", notice=failure)
        finally:
            self._endings.stop(call.connections)

    @handles("reload")
    async def reload(self, call: Call) -> None:
        await self._folders.follow_for_reload(call)
        from_file = config.load(self._facts.config_path)
        configuring.configure(call.registry, self._facts.with_options(from_file), Config())
        warnings = [*self._folders.config_warning(call), *call.registry.config.warnings]
        for warning in [*warnings, *await self._run_tmux_files()]:
            log(warning)
            await call.emit(b"", notice=warning)

    @handles("upgrade")
    async def replace_server(self, call: Call, python: bytes | None, force: bool) -> dict[str, Any]:
        """The old server starts on this, and the new one answers when the caller asks again."""
        if call.resume is None:
            call.set_resume_point(os.getpid())
            # Through a forwarded socket, the caller's Python is on another machine.
            callers = b"" if call.is_remote else call.caller.python
            await self._upgrader.upgrade(call, call.path(python) if python else callers, force)
        if not self._facts.came_by_upgrade:
            raise MuxError(
                "the server crashed during the upgrade; the programs were kept: try again"
            )
        return {"version": __version__, "pid": os.getpid()}

"""Commands that reconfigure, end or replace the server itself."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

from muxd import config
from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.clients.exit_policy import ExitPolicy
from muxd.features.workspaces.saves import Saves
from muxd.frontends.folders import Folders
from muxd.operations import configuring
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.recovery.upgrade import Upgrader
from muxd.settings import Config
from muxproto import __version__
from muxproto.wire.errors import MuxError


class LifecycleCommands:
    """The handlers of `shutdown`, `reload` and `upgrade`."""

    def __init__(
        self,
        info: ServerInfo,
        upgrader: Upgrader,
        exit_policy: ExitPolicy,
        saves: Saves,
        folders: Folders,
        run_tmux_files: Callable[[], Awaitable[list[str]]],
    ) -> None:
        self._info, self._upgrader, self._exit_policy = info, upgrader, exit_policy
        self._saves, self._folders, self._run_tmux_files = saves, folders, run_tmux_files

    @handles("shutdown")
    async def shutdown(self, call: Call, forget: bool) -> None:
        self._saves.shut_down(forget)
        try:
            for failure in await self._saves.settle():
                await call.emit(b"", notice=failure)
        finally:
            self._exit_policy.stop(call.connections)

    @handles("reload")
    async def reload(self, call: Call) -> None:
        await self._folders.follow_for_reload(call)
        from_file = config.load(self._info.config_path)
        configuring.configure(call.registry, self._info.with_options(from_file), Config())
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
        if not self._info.came_by_upgrade:
            raise MuxError(
                "the server crashed during the upgrade; the programs were kept: try again"
            )
        return {"version": __version__, "pid": os.getpid()}

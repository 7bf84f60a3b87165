"""Commands that reconfigure, end or replace the server itself."""

import os
from typing import Any

from muxd import config
from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.clients.exit_policy import ExitPolicy
from muxd.features.workspaces.saves import Saves
from muxd.frontends.folders import Folders
from muxd.frontends.start_up import StartUp
from muxd.operations import configuring, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.recovery.upgrade import Upgrader
from muxd.settings import Config
from muxproto import __version__
from muxproto.wire.errors import MuxError


@handles("shutdown")
async def shutdown(call: Call, forget: bool, *, exit_policy: ExitPolicy, saves: Saves) -> None:
    saves.shut_down(forget)
    try:
        for failure in await saves.settle():
            await call.emit(b"", notice=failure)
    finally:
        exit_policy.stop(call.connections)
        for client in [each for each in call.registry.clients() if each.is_control]:
            viewing.detach(call.registry, client)  # so that it is sent its last line


@handles("reload")
async def reload(call: Call, *, info: ServerInfo, folders: Folders, start_up: StartUp) -> None:
    await folders.follow_for_reload(call)
    configuring.configure(call.registry, config.load_for_server(info), Config())
    warnings = [*folders.config_warning(call), *call.registry.config.warnings]
    for warning in [*warnings, *await start_up.load()]:
        log(warning)
        await call.emit(b"", notice=warning)


@handles("upgrade")
async def replace_server(
    call: Call, python: bytes | None, force: bool, *, info: ServerInfo, upgrader: Upgrader
) -> dict[str, Any]:
    """The old server starts on this, and the new one answers when the caller asks again."""
    if call.resume is None:
        call.set_resume_point(os.getpid())
        # Through a forwarded socket, the caller's Python is on another machine.
        callers = b"" if call.is_remote else call.caller.python
        await upgrader.upgrade(call, call.path(python) if python else callers, force)
    if not info.came_by_upgrade:
        raise MuxError("the server crashed during the upgrade; the programs were kept: try again")
    return {"version": __version__, "pid": os.getpid()}

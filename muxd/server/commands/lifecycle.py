"""Commands that reconfigure, end or replace the server itself."""

import os
from typing import Any

from muxd import config
from muxd.log import log
from muxd.server.call import Call, handles
from muxd.server.state.upgrade import upgrade
from muxproto import __version__
from muxproto.errors import MuxError


@handles("shutdown")
async def shutdown(call: Call) -> None:
    if not call.server.keeper.alive:
        call.server.stop()
    # The keeper holds the caller's connection open, so its end means that everything has ended.
    call.server.keeper.send(
        "shutdown", [call.connection.wire.socket.fileno()] if call.connection else []
    )


@handles("reload")
async def reload(call: Call) -> None:
    registry = call.registry
    registry.config = config.load(call.server.options["config"])
    call.server.saver.config_changed()
    for pane in registry.panes.values():
        pane.screen.keep_history(registry.config.history)
    for attachment in call.server.attachments():
        attachment.configure()
    for session in list(registry.sessions.values()):
        registry.settle(session)
    for warning in registry.config.warnings:
        log(warning)
        await call.emit(b"", notice=warning)


@handles("upgrade")
async def replace_server(call: Call, python: bytes | None) -> dict[str, Any]:
    """The old server starts on this, and the new one answers when the caller asks again."""
    if call.resume is None:
        call.mark(os.getpid())
        # Through a forwarded socket, the caller's Python is on another machine.
        callers = b"" if call.is_remote else call.caller.python
        await upgrade(call.server, call.path(python) if python else callers)
    if not call.server.came_by_upgrade:
        raise MuxError("the server crashed during the upgrade; the programs were kept: try again")
    return {"version": __version__, "pid": os.getpid()}

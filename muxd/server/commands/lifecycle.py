"""Commands that reconfigure, end or replace the server itself."""

import os
from collections.abc import Callable
from typing import Any

from muxd import config
from muxd.log import log
from muxd.server.call import Call
from muxd.server.dispatch import handles
from muxd.server.facts import Facts
from muxd.server.keeper_link import KeeperLink
from muxd.server.upgrade import Upgrader
from muxd.session import configuring
from muxd.settings import Config
from muxproto import __version__
from muxproto.errors import MuxError


class LifecycleCommands:
    """The handlers of `shutdown`, `reload` and `upgrade`."""

    def __init__(
        self, keeper: KeeperLink, facts: Facts, upgrader: Upgrader, stop: Callable[[], None]
    ) -> None:
        self._keeper, self._facts, self._upgrader, self._stop = keeper, facts, upgrader, stop

    @handles("shutdown")
    async def shutdown(self, call: Call) -> None:
        if not self._keeper.alive:
            self._stop()
        # The keeper holds the caller's connection open, so its end means that everything has ended.
        self._keeper.send("shutdown", [call.transport.socket.fileno()] if call.transport else [])

    @handles("reload")
    async def reload(self, call: Call) -> None:
        configuring.configure(call.registry, config.load(self._facts.config_path), Config())
        for warning in call.registry.config.warnings:
            log(warning)
            await call.emit(b"", notice=warning)

    @handles("upgrade")
    async def replace_server(self, call: Call, python: bytes | None) -> dict[str, Any]:
        """The old server starts on this, and the new one answers when the caller asks again."""
        if call.resume is None:
            call.set_resume_point(os.getpid())
            # Through a forwarded socket, the caller's Python is on another machine.
            callers = b"" if call.is_remote else call.caller.python
            await self._upgrader.upgrade(call.path(python) if python else callers)
        if not self._facts.came_by_upgrade:
            raise MuxError(
                "the server crashed during the upgrade; the programs were kept: try again"
            )
        return {"version": __version__, "pid": os.getpid()}

"""Commands that describe the server."""

import os
import time
from typing import Any

from muxd.base.server_info import ServerInfo
from muxd.base.stalls import Stalls
from muxd.clients.attachments import Attachments
from muxd.clients.connections import Connections
from muxd.features.consoles.consoles import Consoles
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.screens import Screens
from muxproto import __version__
from muxproto.commands.manual import help_text
from muxproto.wire.messages import PROTOCOL

Row = dict[str, Any]


class InspectingCommands:
    """The handlers of `status` and `help`. They only read."""

    def __init__(
        self,
        keeper: KeeperLink,
        info: ServerInfo,
        attachments: Attachments,
        connections: Connections,
        consoles: Consoles,
        screens: Screens,
        stalls: Stalls,
    ) -> None:
        self._keeper, self._info, self._attachments = keeper, info, attachments
        self._connections, self._consoles = connections, consoles
        self._screens, self._stalls = screens, stalls

    @handles("status")
    async def status(self, call: Call) -> Row:
        every_pane = call.registry.panes.values()
        displays = self._attachments.displays().values()
        unread = (pane.input.unread_seconds() for pane in every_pane)
        return {
            "version": __version__,
            "protocol": PROTOCOL,
            "pid": os.getpid(),
            "keeper_pid": self._keeper.pid if self._keeper.alive else None,
            "socket": os.fsencode(self._info.socket).decode(errors="replace"),
            "console": self._consoles.path_of(None),
            "uptime_seconds": round(time.time() - self._info.started),
            "sessions": len(call.registry.sessions),
            "panes": len(every_pane),
            "clients": len(displays),
            "connections": len(self._connections.open),
            "bytes_in": sum(pane.input.pump.written for pane in every_pane),
            "bytes_out": sum(pane.reader.total for pane in every_pane),
            "input_high_water": max((pane.input.pump.high_water for pane in every_pane), default=0),
            "output_high_water": max((d.terminal.pacer.high_water for d in displays), default=0),
            "lag": max((display.lag for display in displays), default=0),
            "longest_stall_ms": round(self._stalls.longest * 1000, 2),
            "longest_stall_in": self._stalls.task,
            "checkpoint_seconds": round(self._screens.seconds_spent, 4),
            "skips": sum(display.skips for display in displays),
            "input_unread_seconds": round(max(unread, default=0.0), 3),
        }

    @handles("help")
    async def explain(self, call: Call, command: str | None) -> None:
        await call.emit(help_text(command).encode())

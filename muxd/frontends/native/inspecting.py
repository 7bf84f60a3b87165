"""Commands that describe the server."""

import os
import time
from typing import Any

from muxd.base.server_info import ServerInfo
from muxd.base.stalls import Stalls
from muxd.clients.attachments import Attachments
from muxd.clients.connections import Connections
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.screens import Screens
from muxproto import PROTOCOL, __version__
from muxproto.commands.manual import help_text


@handles("status")
async def status(
    call: Call,
    *,
    keeper: KeeperLink,
    info: ServerInfo,
    attachments: Attachments,
    connections: Connections,
    screens: Screens,
    stalls: Stalls,
) -> dict[str, Any]:
    every_pane = call.registry.panes.values()
    displays = attachments.displays().values()
    unread = (pane.input.unread_seconds() for pane in every_pane)
    return {
        "version": __version__,
        "protocol": PROTOCOL,
        "pid": os.getpid(),
        "keeper_pid": keeper.pid,
        "socket": os.fsencode(info.socket).decode(errors="replace"),
        "console": info.console,
        "uptime_seconds": round(time.time() - info.started),
        "sessions": len(call.registry.sessions),
        "panes": len(every_pane),
        "clients": len(displays),
        "connections": len(connections.open),
        "bytes_in": sum(pane.input.pump.written for pane in every_pane),
        "bytes_out": sum(pane.reader.total for pane in every_pane),
        "input_high_water": max((pane.input.pump.high_water for pane in every_pane), default=0),
        "output_high_water": max((d.terminal.pacer.high_water for d in displays), default=0),
        "lag": max((display.lag for display in displays), default=0),
        "longest_stall_ms": round(stalls.longest * 1000, 2),
        "longest_stall_in": stalls.task,
        "checkpoint_seconds": round(screens.seconds_spent, 4),
        "skips": sum(display.skips for display in displays),
        "input_unread_seconds": round(max(unread, default=0.0), 3),
    }


@handles("help")
async def explain(call: Call, command: str | None) -> None:
    await call.emit(help_text(command).encode())

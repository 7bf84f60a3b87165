"""Commands that describe the server."""

import os
import time
from typing import Any

from muxd.pane.pane import Pane
from muxd.server.call import Call, handles
from muxd.server.clients.attachment import Attachment
from muxd.session.model import Session, Window
from muxproto import __version__
from muxproto.manual import help_text
from muxproto.messages import PROTOCOL

Row = dict[str, Any]


@handles("list")
async def list_sessions(call: Call) -> list[Row]:
    return [_session(session) for _, session in sorted(call.registry.sessions.items())]


@handles("clients")
async def clients(call: Call) -> list[Row]:
    return [_client(attachment) for attachment in call.server.attachments()]


@handles("panes")
async def panes(call: Call, target: str | None) -> list[Row]:
    sessions, only = [session for _, session in sorted(call.registry.sessions.items())], None
    if target is not None:
        found = call.target(target)
        sessions = [found.session]
        only = {"pane": [found.pane], "window": found.window.panes}.get(found.named)
    return [
        _pane(pane, window, index)
        | {
            "published": call.server.consoles.path_of(pane),
            "recording": call.server.recordings.path_of(pane),
        }
        for session in sessions
        for window in session.windows
        for index, pane in enumerate(window.panes)
        if only is None or pane in only
    ]


@handles("status")
async def status(call: Call) -> Row:
    server, every_pane = call.server, call.registry.panes.values()
    displays = [attachment.display for attachment in call.server.attachments()]
    return {
        "version": __version__,
        "protocol": PROTOCOL,
        "pid": os.getpid(),
        "keeper_pid": server.keeper.pid if server.keeper.alive else None,
        "socket": os.fsencode(server.options["socket"]).decode(errors="replace"),
        "console": server.consoles.path_of(None),
        "uptime_seconds": round(time.time() - server.started),
        "sessions": len(call.registry.sessions),
        "panes": len(every_pane),
        "clients": len(displays),
        "connections": len(server.connections),
        "bytes_in": sum(pane.input.pump.written for pane in every_pane),
        "bytes_out": sum(pane.reader.total for pane in every_pane),
        "input_high_water": max((pane.input.pump.high_water for pane in every_pane), default=0),
        "output_high_water": max((d.terminal.pacer.high_water for d in displays), default=0),
        "lag": max((display.lag for display in displays), default=0),
        "longest_stall_ms": round(server.stalls.longest * 1000, 2),
        "longest_stall_in": server.stalls.task,
        "checkpoint_seconds": round(server.screens.seconds_spent, 4),
        "skips": sum(display.skips for display in displays),
        "input_unread_seconds": max(map(_unread_seconds, every_pane), default=0.0),
    }


@handles("help")
async def explain(call: Call, command: str | None) -> None:
    await call.emit(help_text(command).encode())


def _session(session: Session) -> Row:
    window = session.current
    return {
        "name": session.name,
        "cols": window.size[0],
        "rows": window.size[1],
        "pinned": window.pinned is not None,
        "windows": len(session.windows),
        "clients": len(session.clients),
        "state": "running" if session.exit_status is None else "exited",
        "exit_status": session.exit_status,
        "created": session.created,
    }


def _client(attachment: Attachment) -> Row:
    client, display = attachment.client, attachment.display
    return {
        "id": client.id,
        "terminal": client.terminal,
        "session": client.session.name,
        "window": client.window.index,
        "pane": client.pane.id,
        "cols": client.size[0],
        "rows": client.size[1],
        "active": client.session.active_client() is client,
        "read_only": client.read_only,
        "view": display.view,
        "lag": display.lag,
        "skips": display.skips,
        "bytes_in": attachment.intake.received,
        "bytes_out": display.terminal.pacer.total,
        "output_high_water": display.terminal.pacer.high_water,
    }


def _pane(pane: Pane, window: Window, index: int) -> Row:
    return {
        "id": pane.id,
        "session": window.session.name,
        "window": window.index,
        "window_id": window.id,
        "window_name": window.label,
        "window_current": window is window.session.current,
        "index": index,
        "x": window.rects[pane].x,
        "y": window.rects[pane].y,
        "focused": pane is window.focus,
        "zoomed": pane is window.zoomed,
        "cols": pane.size[0],
        "rows": pane.size[1],
        "pid": pane.program.pid,
        "cwd": pane.directory.current().decode(errors="backslashreplace"),
        "command": pane.program.name() if pane.program.status is None else None,
        "title": pane.screen.title,
        "exit_status": pane.program.status,
        "bytes_in": pane.input.pump.written,
        "bytes_out": pane.reader.total,
        "ring_used": pane.ring.end - pane.ring.start,
        "input_queued": pane.input.pump.queued,
        "input_high_water": pane.input.pump.high_water,
        "input_unread_seconds": _unread_seconds(pane),
    }


def _unread_seconds(pane: Pane) -> float:
    return round(pane.input.unread_seconds(), 3)

"""Commands that describe the server."""

import os
import time
from typing import Any

from muxd.pane.pane import Pane
from muxd.server.call import Call
from muxd.server.clients.attachments import Attachments
from muxd.server.clients.connections import Connections
from muxd.server.consoles import Consoles
from muxd.server.dispatch import handles
from muxd.server.facts import Facts
from muxd.server.keeper_link import KeeperLink
from muxd.server.recordings import Recordings
from muxd.server.stalls import Stalls
from muxd.server.state.screens import Screens
from muxd.session.model import Client, Session, Window
from muxd.view.display import Display
from muxproto import __version__
from muxproto.manual import help_text
from muxproto.messages import PROTOCOL

Row = dict[str, Any]


class InspectingCommands:
    """The handlers of `list`, `clients`, `panes`, `status` and `help`. They only read."""

    def __init__(
        self,
        keeper: KeeperLink,
        facts: Facts,
        attachments: Attachments,
        connections: Connections,
        consoles: Consoles,
        recordings: Recordings,
        screens: Screens,
        stalls: Stalls,
    ) -> None:
        self._keeper, self._facts, self._attachments = keeper, facts, attachments
        self._connections, self._consoles, self._recordings = connections, consoles, recordings
        self._screens, self._stalls = screens, stalls

    @handles("list")
    async def list_sessions(self, call: Call) -> list[Row]:
        return [_session(session) for _, session in sorted(call.registry.sessions.items())]

    @handles("clients")
    async def clients(self, call: Call) -> list[Row]:
        return [
            _client(client, display, self._attachments.of(client).intake.receipts.received)
            for client, display in self._attachments.displays().items()
        ]

    @handles("panes")
    async def panes(self, call: Call, target: str | None) -> list[Row]:
        sessions, only = [session for _, session in sorted(call.registry.sessions.items())], None
        if target is not None:
            found = call.target(target)
            sessions = [found.session]
            only = {"pane": [found.pane], "window": found.window.panes}.get(found.named)
        return [
            _pane(pane, window, index)
            | {
                "published": self._consoles.path_of(pane),
                "recording": self._recordings.path_of(pane),
            }
            for session in sessions
            for window in session.windows
            for index, pane in enumerate(window.panes)
            if only is None or pane in only
        ]

    @handles("status")
    async def status(self, call: Call) -> Row:
        every_pane = call.registry.panes.values()
        displays = self._attachments.displays().values()
        return {
            "version": __version__,
            "protocol": PROTOCOL,
            "pid": os.getpid(),
            "keeper_pid": self._keeper.pid if self._keeper.alive else None,
            "socket": os.fsencode(self._facts.socket).decode(errors="replace"),
            "console": self._consoles.path_of(None),
            "uptime_seconds": round(time.time() - self._facts.started),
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
            "input_unread_seconds": max(map(_unread_seconds, every_pane), default=0.0),
        }

    @handles("help")
    async def explain(self, call: Call, command: str | None) -> None:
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


def _client(client: Client, display: Display, bytes_in: int) -> Row:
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
        "bytes_in": bytes_in,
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

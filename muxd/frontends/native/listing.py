"""Commands that list sessions, windows, panes, clients and buffers, or print a format."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from muxd.clients.attachments import Attachments
from muxd.features.workspaces.saves import Saves
from muxd.formats.inert import plain
from muxd.formats.parser import parse
from muxd.model.alerts import most_urgent
from muxd.model.buffers import Buffer
from muxd.model.objects import Client, Session, WindowLink
from muxd.operations.binding_runner import place_of
from muxd.operations.call import Call, refuse_other_hosts
from muxd.operations.dispatch import handles
from muxd.pane.pane import Pane
from muxd.pane.program import known
from muxd.pane.question import question_id
from muxd.process.jobs import Jobs
from muxd.view.display import Display
from muxd.view.expansion import FormatExpansion
from muxd.view.format_context import FormatContext
from muxproto.commands.rights import INSPECT

Row = dict[str, Any]


class Listed(NamedTuple):
    """One row of a list, and what its `--format` is about."""

    row: Row
    place: FormatContext | None
    variables: Mapping[str, str] = {}


@handles("format")
async def format(call: Call, text: str, target: str | None, *, jobs: Jobs) -> Row:
    def expand(expansion: FormatExpansion) -> str:
        place = place_of(expansion.world, call, target)
        return expansion.expand(text, place, call.variables, with_time=True)

    return {"text": plain(await jobs.expanded(call.grant, expand))}


@handles("list")
async def list_sessions(
    call: Call,
    format: str | None,
    saved: bool,
    all: bool,
    timeout: float | None,
    hints: bool,
    *,
    jobs: Jobs,
    saves: Saves,
) -> list[Row]:
    refuse_other_hosts(all or timeout is not None, "list")
    if saved:
        rows, problems = await saves.listed()
        for problem in problems:
            await call.emit(b"", notice=problem)
        return rows
    if hints and INSPECT in call.grant.rights:
        await saves.until_loaded()
        for hint in saves.news.hint():
            await call.emit(b"", notice=hint)

    def listed() -> list[Listed]:
        return [Listed(_session(each), _place(jobs, each.current)) for each in call.sessions()]

    return await _rows(jobs, call, listed, format)


@handles("windows")
async def windows(call: Call, target: str | None, format: str | None, *, jobs: Jobs) -> list[Row]:
    def listed() -> list[Listed]:
        return [Listed(_window(each), _place(jobs, each)) for each in _windows(call, target)]

    return await _rows(jobs, call, listed, format)


@handles("panes")
async def panes(
    call: Call, target: str | None, format: str | None, all: bool, *, jobs: Jobs
) -> list[Row]:
    refuse_other_hosts(all, "panes")

    def listed() -> list[Listed]:
        found = None if target is None else call.target(target)
        only = found.pane if found and found.named == "pane" else None
        return [
            Listed(_pane(pane, window, index), _place(jobs, window, pane))
            for window in _windows(call, target)
            for index, pane in enumerate(
                window.panes, call.registry.option("pane_base_index", window)
            )
            if only in (None, pane)
        ]

    return await _rows(jobs, call, listed, format)


@handles("clients")
async def clients(
    call: Call, format: str | None, *, jobs: Jobs, attachments: Attachments
) -> list[Row]:
    def listed() -> list[Listed]:
        displays = attachments.displays()
        return [
            Listed(
                _client(client) | _traffic(attachments, client, displays.get(client)),
                FormatContext(jobs.world, client.window, client.pane, client),
            )
            for client in call.registry.clients()
            if client in displays or client.is_control
        ]

    return await _rows(jobs, call, listed, format)


def _traffic(attachments: Attachments, client: Client, display: Display | None) -> Row:
    """A client in tmux's control mode has no display, and nothing is counted for it."""
    return {
        "view": display.view if display else "control",
        "lag": display.lag if display else 0,
        "skips": display.skips if display else 0,
        "bytes_in": attachments.of(client).intake.receipts.received if display else 0,
        "bytes_out": display.terminal.pacer.total if display else 0,
        "output_high_water": display.terminal.pacer.high_water if display else 0,
    }


@handles("buffers")
async def buffers(call: Call, format: str | None, *, jobs: Jobs) -> list[Row]:
    def listed() -> list[Listed]:
        place = place_of(jobs.world, call)
        return [Listed(_buffer(each), place, each.variables) for each in call.registry.buffers]

    return await _rows(jobs, call, listed, format)


async def _rows(
    jobs: Jobs, call: Call, listed: Callable[[], list[Listed]], format: str | None
) -> list[Row]:
    """The list is made again after jobs have run, since the model may have changed."""
    if format is None:
        return [each.row for each in listed()]
    parse(format)

    def formatted(expansion: FormatExpansion) -> list[Row]:
        rows = []
        for line, (row, place, variables) in enumerate(listed()):
            own = {"line": str(line), **_status_variables(row), **variables}
            text = expansion.anew().expand(format, place, own)
            rows.append(row | {"formatted": plain(text)})
        return rows

    return await jobs.expanded(call.grant, formatted)


def _place(jobs: Jobs, window: WindowLink, pane: Pane | None = None) -> FormatContext:
    return FormatContext(jobs.world, window, pane or window.focus, None)


def _status_variables(row: Row) -> dict[str, str]:
    """In a list of sessions or windows, a format gets the row's status: its most urgent pane's."""
    return {name: row[name] for name in ("program_state", "program_message") if name in row}


def _windows(call: Call, target: str | None) -> list[WindowLink]:
    if target is None:
        return [each for session in call.sessions() for each in session.windows]
    found = call.target(target)
    return [found.window] if found.named in ("window", "pane") else found.session.windows


def _buffer(buffer: Buffer) -> Row:
    name, _, created, _, data = buffer
    return {"name": name, "size": len(data), "created": created, "sample": buffer.sample}


def _window(window: WindowLink) -> Row:
    return {
        "id": window.id,
        "session": window.session.name,
        "index": window.index,
        "name": window.label,
        "cols": window.size[0],
        "rows": window.size[1],
        "pinned": window.pinned is not None,
        "panes": len(window.members),
        "current": window is window.session.current,
        "zoomed": window.zoomed is not None,
        "activity": window.activity,
        "bell": window.bell,
        "silence": window.silence,
        **most_urgent(window.panes).status.as_fields(),
    }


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
        "exit_status": known(session.exit_status),
        "created": session.created,
        **most_urgent(session.panes()).status.as_fields(),
    }


def _client(client: Client) -> Row:
    return {
        "id": client.id,
        "terminal": client.terminal,
        "session": client.session.name,
        "window": client.window.index,
        "pane": client.pane.id,
        "popup": client.popup.pane.id if client.popup else None,
        "cols": client.size[0],
        "rows": client.size[1],
        "active": client.session.active_client() is client,
        "read_only": not client.may_type,
    }


def _pane(pane: Pane, window: WindowLink, index: int) -> Row:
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
        "floating": pane in window.floats,
        "hidden": not window.shows(pane),
        "name": pane.options.get("pane_name"),
        "cols": pane.size[0],
        "rows": pane.size[1],
        "pid": pane.program.pid,
        "cwd": pane.directory.current().decode(errors="backslashreplace"),
        "command": pane.command if pane.program.status is None else None,
        "title": pane.screen.title,
        "exit_status": known(pane.program.status),
        "bytes_in": pane.input.pump.written,
        "bytes_out": pane.reader.total,
        "ring_used": pane.ring.end - pane.ring.start,
        "input_queued": pane.input.pump.queued,
        "input_high_water": pane.input.pump.high_water,
        "input_unread_seconds": round(pane.input.unread_seconds(), 3),
        **pane.status.as_fields(),
        "question": question_id(pane),
        "published": pane.uses.get("published"),
        "recording": pane.uses.get("recording"),
    }

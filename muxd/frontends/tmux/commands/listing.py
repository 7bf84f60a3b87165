"""Commands that list things, or print a format."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from muxd.clients.viewer import MessageLog
from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.formats.styles import without_styles
from muxd.frontends.tmux.context import Extra
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.syntax import every_syntax, find_syntax
from muxd.model.objects import Client, Session
from muxd.model.targets import Target, in_session, in_window
from muxd.view.expansion import FormatExpansion
from muxd.view.format_context import FormatContext
from muxd.view.variables import VARIABLES
from muxproto.commands.option import SESSION, WINDOW
from muxproto.commands.rights import INSPECT

_SESSION = (
    "#{session_name}: #{session_windows} windows (created #{t:session_created})"
    "#{?session_grouped, (group #{session_group}),}#{?session_attached, (attached),}"
)
_WINDOW = (
    "#{window_index}: #{window_name}#{window_raw_flags} (#{window_panes} panes) "
    "[#{window_width}x#{window_height}] "
)
_LAYOUT = "[layout #{window_layout}] #{window_id}#{?window_active, (active),}"
_PANE = (
    "#{pane_index}: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}, "
    "#{history_bytes} bytes] #{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}"
)
_CLIENT = (
    "#{client_name}: #{session_name} [#{client_width}x#{client_height} #{client_termname}] "
    "(#{client_flags})"
)
_BUFFER = '#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"'
_COMMAND = (
    "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}"
)
_MESSAGE = "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)"


class ListedRow(NamedTuple):
    """What one line of a list is about."""

    found: Target | None
    extra: Extra = {}
    client: Client | None = None


def _kinds(kind: str) -> dict[str, str]:
    """The variables that say what a format is about."""
    return {f"{each}_format": str(int(each == kind)) for each in ("session", "window", "pane")}


async def _list(
    use: Invocation, otherwise: str, rows: Callable[[], Iterable[ListedRow]], kind: str = ""
) -> None:
    """The rows are asked for again after jobs have run, since the model may have changed."""
    template = otherwise if (given := use.code("F")) is None else given
    kinds = _kinds(kind)

    def lines(reading: FormatExpansion) -> list[str]:
        made = []
        for line, (found, extra, client) in enumerate(rows()):
            place = (
                FormatContext(reading.world, found.window, found.pane, client) if found else None
            )
            variables = {**use.extra, **kinds, "line": str(line), **extra}
            own = reading.anew(in_tmux=True)
            if (wanted := use.code("f")) is None or is_true(own.expand(wanted, place, variables)):
                made.append(own.expand(template, place, variables))
        return made

    for each in await use.jobs.expanded(use.call.grant, lines):
        if each or use.name != "list-commands":
            use.print(each)


@command("list-sessions")
async def list_sessions(use: Invocation) -> None:
    await _list(
        use, _SESSION, lambda: (ListedRow(in_session(s)) for s in use.registry.running()), "session"
    )


def _sessions(use: Invocation, found: Target) -> list[Session]:
    return use.registry.running() if use.has("a") else [found.session]


@command("list-windows")
async def list_windows(use: Invocation) -> None:
    found = use.target(SESSION)

    def rows() -> Iterable[ListedRow]:
        return (ListedRow(in_window(each)) for s in _sessions(use, found) for each in s.windows)

    await _list(
        use, f"#{{session_name}}:{_WINDOW}" if use.has("a") else _WINDOW + _LAYOUT, rows, "window"
    )


@command("list-panes")
async def list_panes(use: Invocation) -> None:
    found = use.target(WINDOW)
    start = "#{session_name}:" if use.has("a") else ""
    start += "#{window_index}." if use.has("as") else ""

    def rows() -> Iterable[ListedRow]:
        windows = (
            each
            for s in _sessions(use, found)
            for each in s.windows
            if start or each is found.window
        )
        return (ListedRow(Target(window, pane)) for window in windows for pane in window.panes)

    await _list(use, start + _PANE, rows, "pane")


@command("list-clients", right=INSPECT)
async def list_clients(use: Invocation) -> None:
    session = use.target(SESSION).session

    def rows() -> Iterable[ListedRow]:
        clients = session.clients if use.has("t") else use.registry.clients()
        return (ListedRow(Target(each.window, each.pane), {}, each) for each in clients)

    await _list(use, _CLIENT, rows)


@command("list-buffers")
async def list_buffers(use: Invocation) -> None:
    await _list(
        use, _BUFFER, lambda: (ListedRow(None, each.variables) for each in use.registry.buffers)
    )


@command("list-commands")
async def list_commands(use: Invocation) -> None:
    listed = list(map(find_syntax, use.texts())) or every_syntax().values()
    names = ("command_list_name", "command_list_alias", "command_list_usage")
    await _list(
        use,
        _COMMAND,
        lambda: (ListedRow(None, dict(zip(names, each[:3], strict=True))) for each in listed),
    )


@command("display-message", without="I", ignoring="CNv")
async def display_message(use: Invocation, *, messages: MessageLog) -> None:
    use.refuse_if(use.has("F") and use.words, "only one of -F or argument must be given")
    milliseconds, found = use.number("d", range(1 << 32), "delay"), use.optional_target()
    # As in tmux, a target that is partly wrong still gives as much of it as was found.
    kind = "pane" if found else "window" if "." in (use.text("t") or "") else "session"
    found, client = found or use.reached, use.optional_client("c")
    about = client if client and found and client.session is found.session else None
    template = next(each for each in (use.word(0), use.code("F"), _MESSAGE) if each is not None)
    buffer = use.registry.buffers.newest_unnamed()
    extra = {**_kinds(kind if found else ""), **use.extra, **(buffer.variables if buffer else {})}

    def expand(reading: FormatExpansion, text: str = template) -> str:
        return reading.anew(in_tmux=True).expand(
            text, use.place(found, about), extra, with_time=True
        )

    if use.has("a"):
        for name in sorted({*VARIABLES, *extra}):
            use.print(f"{name}={expand(use.reading(), f'#{{{name}}}')}")
        return
    text = template if use.has("l") else await use.jobs.expanded(use.call.grant, expand)
    if use.has("p"):
        use.print(text)
    elif client and client in use.registry.all_clients():
        _tell(use, messages, client, text, milliseconds)


def _tell(
    use: Invocation,
    messages: MessageLog,
    client: Client,
    text: str,
    milliseconds: int | None = None,
) -> None:
    shown = without_styles(text)
    messages.lines.append(f"{time.strftime('%H:%M')}: {client.name} message: {shown}")
    if control := use.viewer(client).control:
        control.notify(f"%message {plain(text)}")
    else:
        use.viewer(client).tell(shown, milliseconds)


@command("show-messages", without="JT")
async def show_messages(use: Invocation, *, messages: MessageLog) -> None:
    for line in reversed(messages.lines):
        use.print(line)

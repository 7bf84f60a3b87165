"""Commands that list things, or print a format."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from muxd.clients.histories import MessageLog
from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.context import Extra
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.syntax import every_syntax, find_syntax
from muxd.model.objects import Client, Session
from muxd.model.targets import Target, in_session, in_window
from muxd.process.subprocesses import Subprocesses
from muxd.view.expansion import FormatExpansion
from muxd.view.format_context import FormatContext
from muxd.view.scene import StatusMessage
from muxd.view.variables import VARIABLES
from muxproto.commands.option import SESSION, WINDOW
from muxproto.commands.rights import INSPECT
from muxproto.text import printable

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
    "#{pane_index}: [#{pane_width}x#{pane_height}"
    "#{?pane_floating_flag, #{pane_x}#,#{pane_y}#,#{pane_z}}] "
    "[history #{history_size}/#{history_limit}, "
    "#{history_bytes} bytes] #{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}"
)
_CLIENT = (
    "#{client_name}: #{session_name} [#{client_width}x#{client_height} #{client_termname}] "
    "(#{client_flags})"
)
_TERMINAL = "#{client_termname} for #{client_name}, features=#{client_termfeatures}"
_BUFFER = '#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"'
_COMMAND = (
    "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}"
)
_MESSAGE = "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)"


class ListedRow(NamedTuple):
    """What one line of a list is about."""

    target: Target | None
    extra: Extra = {}
    client: Client | None = None


def _kinds(kind: str) -> dict[str, str]:
    """The variables that say what a format is about."""
    return {f"{each}_format": str(int(each == kind)) for each in ("session", "window", "pane")}


async def _list(
    cmd: Invocation, otherwise: str, rows: Callable[[], Iterable[ListedRow]], kind: str = ""
) -> None:
    """The rows are asked for again after jobs have run, since the model may have changed."""
    template = otherwise if (given := cmd.code("F")) is None else given
    wanted = cmd.code("f")
    common = {**cmd.extra, **_kinds(kind)}

    def lines(expansion: FormatExpansion) -> list[str]:
        made = []
        for line, (target, extra, client) in enumerate(rows()):
            place = (
                FormatContext(expansion.world, target.window, target.pane, client)
                if target
                else None
            )
            variables = {**common, "line": str(line), **extra}
            own = expansion.anew(in_tmux=True)
            if wanted is None or is_true(own.expand(wanted, place, variables)):
                made.append(own.expand(template, place, variables))
        return made

    for each in await cmd.jobs.expanded(cmd.call.grant, lines):
        if each or cmd.name != "list-commands":
            cmd.print(each)


@command("list-sessions")
async def list_sessions(cmd: Invocation) -> None:
    await _list(
        cmd, _SESSION, lambda: (ListedRow(in_session(s)) for s in cmd.registry.running()), "session"
    )


def _sessions(cmd: Invocation, target: Target) -> list[Session]:
    return cmd.registry.running() if cmd.has("a") else [target.session]


@command("list-windows")
async def list_windows(cmd: Invocation) -> None:
    target = cmd.target(SESSION)

    def rows() -> Iterable[ListedRow]:
        return (ListedRow(in_window(each)) for s in _sessions(cmd, target) for each in s.windows)

    template = f"#{{session_name}}:{_WINDOW}" if cmd.has("a") else _WINDOW + _LAYOUT
    await _list(cmd, template, rows, "window")


@command("list-panes")
async def list_panes(cmd: Invocation) -> None:
    target = cmd.target(WINDOW)
    start = "#{session_name}:" if cmd.has("a") else ""
    start += "#{window_index}." if cmd.has("as") else ""

    def rows() -> Iterable[ListedRow]:
        every = (each for session in _sessions(cmd, target) for each in session.windows)
        windows = (each for each in every if start or each is target.window)
        return (ListedRow(Target(window, pane)) for window in windows for pane in window.panes)

    await _list(cmd, start + _PANE, rows, "pane")


@command("list-clients", right=INSPECT)
async def list_clients(cmd: Invocation) -> None:
    session = cmd.target(SESSION).session

    def rows() -> Iterable[ListedRow]:
        clients = session.clients if cmd.has("t") else cmd.registry.clients()
        return (ListedRow(Target(each.window, each.pane), {}, each) for each in clients)

    await _list(cmd, _CLIENT, rows)


@command("list-buffers")
async def list_buffers(cmd: Invocation) -> None:
    await _list(
        cmd, _BUFFER, lambda: (ListedRow(None, each.variables) for each in cmd.registry.buffers)
    )


@command("list-commands")
async def list_commands(cmd: Invocation) -> None:
    listed = list(map(find_syntax, cmd.texts())) or every_syntax().values()
    names = ("command_list_name", "command_list_alias", "command_list_usage")
    rows = [ListedRow(None, dict(zip(names, each[:3], strict=True))) for each in listed]
    await _list(cmd, _COMMAND, lambda: rows)


@command("display-message")
async def display_message(cmd: Invocation) -> None:
    """Panes go on drawing under any message, so -C asks for nothing more."""
    if cmd.has("I"):
        await files.show_input(cmd, cmd.target().pane)
        return
    cmd.refuse_if(cmd.has("F") and cmd.words, "only one of -F or argument must be given")
    milliseconds = cmd.number("d", range(1 << 32), "delay")
    target = cmd.optional_target()
    # As in tmux, a target that is partly wrong still gives as much of it as was found.
    kind = "pane" if target else cmd.reached_kind
    target = target or cmd.reached
    client = cmd.optional_client("c")
    about = client if client and target and client.session is target.session else None
    template = next(each for each in (cmd.word(0), cmd.code("F"), _MESSAGE) if each is not None)
    buffer = cmd.registry.buffers.newest_unnamed()
    extra = {**_kinds(kind if target else ""), **cmd.extra, **(buffer.variables if buffer else {})}

    def expand(expansion: FormatExpansion, text: str = template) -> str:
        return expansion.anew(in_tmux=True).expand(
            text, cmd.place(target, about), extra, with_time=True
        )

    if cmd.has("a"):
        for name in sorted({*VARIABLES, *extra}):
            cmd.print(f"{name}={expand(cmd.expansion(), f'#{{{name}}}')}")
        return
    text = template if cmd.has("l") else await cmd.jobs.expanded(cmd.call.grant, expand)
    if cmd.has("v") and not cmd.has("l"):
        cmd.print(f"# expanding format: {template}\n# result is: {text}")
    if cmd.has("p"):
        cmd.print(text)
    elif client and client in cmd.registry.all_clients():
        if control := cmd.viewer(client).control:
            control.notify(f"%message {plain(text)}")
        else:
            cmd.viewer(client).show_message(StatusMessage(text, False, cmd.has("N")), milliseconds)


@command("show-messages")
async def show_messages(
    cmd: Invocation, *, messages: MessageLog, subprocesses: Subprocesses
) -> None:
    messages.add(f"command: {cmd.command.printed()}")
    lines = [] if cmd.has("JT") else list(reversed(messages.lines))
    if cmd.has("T"):
        clients = [cmd.client("t")] if cmd.has("t") else cmd.registry.clients()
        for at, client in enumerate(each for each in clients if not each.is_control):
            place = cmd.place(Target(client.window, client.pane), client)
            lines.append(f"Terminal {at}: {cmd.expansion().expand(_TERMINAL, place)}")
    if cmd.has("J"):
        running = enumerate(subprocesses.running.items())
        lines += (f"Job {at}: {printable(line)} [pid={pid}]" for at, (pid, line) in running)
    for line in lines:
        cmd.print(line)

"""Commands that list the log, read and repeat its commands, and search every history."""

import os
import time
from collections.abc import Iterable
from typing import Any

import trio

from muxd.base.pattern import Pattern
from muxd.base.system import MAX_CANON
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.features.history import searching
from muxd.features.history.command_list import CommandList
from muxd.features.history.line_list import LineList
from muxd.features.history.logged import Logged, bring_up_to_date, commands_in, find, panes_in
from muxd.features.history.places import go_to_line
from muxd.formats.shell import shell_line
from muxd.input.actions import typed
from muxd.operations.call import Call, refuse_other_hosts
from muxd.operations.dispatch import handles
from muxd.pane import waiting
from muxd.pane.command_log import MAX_LINE
from muxd.process.launching import Launcher, in_shell
from muxd.process.shells import fresh_prompt, type_line
from muxd.process.subprocesses import Subprocesses
from muxproto.wire.errors import NotFound, Refused, UsageError

Row = dict[str, Any]

# An answer must fit in one message: so many rows, and so many bytes of their texts.
MAX_ROWS = 10_000
_MAX_BYTES = 2 << 20
_ROWS_A_STEP = 500


@handles("log")
async def log(
    call: Call, target: str | None, failed: bool, since: float | None, limit: int | None, all: bool
) -> list[Row]:
    refuse_other_hosts(all, "log")
    panes = panes_in(call, target)
    bring_up_to_date(panes)
    earliest = 0 if since is None else time.time() - since
    wanted = [
        each
        for each in commands_in(panes)
        if each.command.started + each.command.duration >= earliest
        and (each.command.status or not failed)
    ]
    return (await _fitting(call, map(Logged.row, wanted[::-1][:limit]), "commands"))[::-1]


@handles("search")
async def search(
    call: Call,
    pattern: str,
    target: str | None,
    ignore_case: bool,
    fixed: bool,
    limit: int | None,
    all: bool,
) -> list[Row]:
    refuse_other_hosts(all, "search")
    if not pattern:
        raise UsageError("the pattern is empty: to print every line, use 'capture --history'")
    wanted, panes = Pattern(pattern, ignore_case, fixed), panes_in(call, target)
    bring_up_to_date(panes)
    matches = await searching.search(panes, wanted, min(limit or MAX_ROWS + 1, MAX_ROWS + 1))
    return await _fitting(call, (match.as_row() for match in matches), "lines")


async def _fitting(call: Call, newest_first: Iterable[Row], noun: str) -> list[Row]:
    rows: list[Row] = []
    size = 0
    for row in newest_first:
        size += sum(len(each.encode()) for each in row.values() if isinstance(each, str))
        if len(rows) == MAX_ROWS or size > _MAX_BYTES:
            await call.emit(b"", notice=f"these are only the newest {len(rows)} {noun}")
            break
        rows.append(row)
        if not len(rows) % _ROWS_A_STEP:
            await trio.lowlevel.checkpoint()
    return rows


@handles("output")
async def output(
    call: Call,
    id: int,
    show: bool,
    copy: bool,
    pipe: bytes | None,
    *,
    attachments: Attachments,
    launcher: Launcher,
    subprocesses: Subprocesses,
) -> Row:
    command, pane, _ = logged = find(call, id)
    bring_up_to_date([pane])
    text, loss = found = await logged.output()
    if found.is_gone:
        raise NotFound(f"the output of command {id} is gone: {loss}")
    result = logged.row() | {"whole": not loss}
    if show:
        assert command.start
        viewer = attachments.of(call.attached_client()).viewer
        await go_to_line(call.registry, viewer, pane, command.start.line)
        return result
    if loss:
        await call.emit(b"", notice=f"this is only the end of command {id}'s output: {loss}")
    data = text.encode()
    if copy:
        if not (text := text.rstrip("\n")):
            raise NotFound(f"command {id} has printed nothing")
        viewer = attachments.of(call.attached_client()).viewer
        viewer.copy(text.encode())
        viewer.confirm_copy(text)
    elif pipe is not None:
        argv = in_shell(os.fsencode(shell_line(os.fsdecode(pipe))))
        launch = launcher.outside(call, pane, argv, pane.directory.current())
        call.under_way()
        result["exit_status"] = await subprocesses.run(launch, call.emit, data)
    else:
        await call.emit_in_parts(data)
    return result


@handles("rerun")
async def rerun(call: Call, id: int) -> Row:
    command, pane, _ = find(call, id)
    if command.is_hidden:
        raise Refused(f"command {id} began with a space, so its text was not kept")
    if not command.is_typed:
        raise Refused(
            f"muxd cannot be sure what was typed for command {id}: its shell did not say, "
            f"or the line was over {MAX_LINE} characters. Type it yourself"
        )
    shell = await fresh_prompt(call.running_pane(pane.id))
    line = command.line
    if command.has_control_characters or ("\t" in line and not shell.pastes_tabs):
        raise Refused(f"command {id} has a control character, which cannot be typed: use 'run'")
    if not command.can_be_typed_again:
        line = f"eval {shell.quote(line.encode()).decode()}"
    if not shell.edits_lines and len(line.encode()) >= MAX_CANON:
        raise Refused(f"command {id} is too long to type in this shell: use 'run'")
    mark = waiting.mark(pane)
    type_line(pane, line)
    return {"pane": pane.id, "mark": mark}


@handles("choose-command")
async def choose_command(
    call: Call, everywhere: bool, *, attachments: Attachments, tasks: Tasks
) -> None:
    viewer = attachments.of(call.attached_client()).viewer
    user = Call(call.registry, client=viewer.client)
    viewer.show(CommandList(user, viewer, tasks, everywhere), typed("choose-command"))


@handles("choose-line")
async def choose_line(call: Call, *, attachments: Attachments, tasks: Tasks) -> None:
    viewer = attachments.of(call.attached_client()).viewer
    user = Call(call.registry, client=viewer.client)
    viewer.show(LineList(user, viewer, tasks), typed("choose-line"))

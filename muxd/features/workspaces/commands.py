"""Commands that build sessions from a save or a file, and that write such a file."""

import os
from typing import Any

from muxd.features.workspaces.builder import Builder
from muxd.features.workspaces.plans import reader, writer
from muxd.features.workspaces.plans.dormant import OLD
from muxd.features.workspaces.plans.plan import SessionPlan
from muxd.features.workspaces.plans.variables import noting_source
from muxd.features.workspaces.saves import Saves
from muxd.features.workspaces.survey import Survey
from muxd.model.objects import Session
from muxd.model.rules import DEFAULT_SIZE, area
from muxd.operations import viewing
from muxd.operations.admission import Admission
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.pane.worker_thread import in_thread, until_all_free
from muxproto.files.reading import read_workspace, within, workspace_at, write_workspace
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import NotFound


@handles("restore")
async def restore(
    call: Call,
    name: str | None,
    switch: bool,
    *,
    builder: Builder,
    saves: Saves,
    programs: Programs,
    admission: Admission,
) -> dict[str, list[str]]:
    await admission.admit(call, takes_folders=True)
    notices = saves.take_problems()
    restored = []
    try:
        async with programs.creating:
            every = {plan.was_named or plan.name for plan in saves.restorable().values()}
            for each in sorted(every) if name is None else [name]:
                plans = saves.restorable()  # they change as shared windows come back
                if remark := _why_left_alone(call, each, plans):
                    notices.append(remark)
                # One that was set aside comes back only when it is named.
                elif plan := plans.get(each) if name is None else _named(each, plans):
                    notices += (await builder.restore(call, plan, each)).troubles
                    restored.append(each)
        if switch and restored:
            _switch(call, call.registry.sessions[restored[0]])
        if not (restored or notices):
            notices.append("there is nothing to restore")
    finally:
        for notice in notices:
            await call.emit(b"", notice=notice)
    return {"sessions": restored}


@handles("up")
async def up(
    call: Call,
    file: bytes | None,
    detached: bool,
    content: bytes | None,
    *,
    builder: Builder,
    saves: Saves,
    programs: Programs,
    admission: Admission,
) -> dict[str, Any]:
    await admission.admit(call, takes_folders=False)
    terminal = call.terminal_size
    is_sized = all(terminal) and not detached
    size = area(terminal, call.registry.config, {}, simple=False) if is_sized else DEFAULT_SIZE
    given = call.path(file or b".")

    def read() -> list[SessionPlan]:
        path = workspace_at(given) if content is None else given
        with within(os.fsdecode(path if content is None else file or path)):
            text = read_workspace(path) if content is None else content
            plans = reader.read_text(text, path, size)
        # A file on another machine cannot be read again after a reboot.
        return [noting_source(plan, path) for plan in plans] if content is None else plans

    plans = await in_thread(read, may_abandon=True)
    async with programs.creating:
        built = [await builder.bring_up(call, plan) for plan in plans]
    has_switched = not detached and _switch(call, built[0].session)
    result = {
        "sessions": [each.session.name for each in built],
        "panes": [pane.id for each in built for pane in each.panes.values()],
        "switched": has_switched,
    }
    for trouble in [trouble for each in built for trouble in each.troubles]:
        await call.emit(b"", notice=trouble)
    if detached:
        await saves.news.tell_caller(call)
    return result


@handles("save")
async def save(
    call: Call, target: str, file: bytes, force: bool, returned: bool, *, survey: Survey
) -> dict[str, bytes] | None:
    await until_all_free(lambda: (pane.screen for pane in call.placed(target).session.panes()))
    plan = survey.exact_plan(call.placed(target).session)
    path = call.path(file)

    def write() -> dict[str, bytes] | None:
        content = writer.workspace_file(plan, os.path.dirname(path))
        with within(f"'up' could not read session {quoted(plan.name)} back"):
            reader.read_text(content, path, DEFAULT_SIZE)
        if returned:
            return {"content": content}
        write_workspace(path, content, force)
        return None

    return await in_thread(write, may_abandon=True)


def _why_left_alone(call: Call, name: str, plans: dict[str, SessionPlan]) -> str:
    """The notice for a name that a running session has. Empty if none has it."""
    if all(session.name != name for session in call.registry.running()):
        return ""
    cure = f"; the saved one is {quoted(name + OLD)}" if name + OLD in plans else ""
    return f"session {quoted(name)} exists, and is left alone{cure}"


def _named(name: str, plans: dict[str, SessionPlan]) -> SessionPlan:
    if plan := plans.get(name) or plans.get(name + OLD):
        return plan
    advice = f"{did_you_mean(name, plans)}'list --saved' shows them all"
    raise NotFound(f"no saved session {quoted(name)}: {advice}")


def _switch(call: Call, session: Session) -> bool:
    """A user who is in muxd already moves to the session, and does not attach within a pane."""
    registry = call.registry
    pane = registry.panes.get(call.calling_pane)
    client = call.client or (call.client_of(registry.session_of(pane)) if pane else None)
    if client and session.windows and client.session is not session:
        viewing.move_to(registry, client, session.current.focus, session)
    return client is not None

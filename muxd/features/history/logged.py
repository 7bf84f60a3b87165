"""Looks up the commands in the logs of a caller's panes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from muxd.operations.call import Call
from muxd.pane.command_log import MAX_COMMANDS, LoggedCommand
from muxd.pane.commands.output import CommandOutput, output_of
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxproto.wire.errors import NotFound

# Each pane, and the name of a session that lists it.
Panes = dict[Pane, str]


class Logged(NamedTuple):
    """A command, and where it ran."""

    command: LoggedCommand
    pane: Pane
    session: str

    def row(self) -> dict[str, Any]:
        command = self.command
        return {
            "id": command.id,
            "pane": self.pane.id,
            "session": self.session,
            "command": command.line or None,
            "cwd": command.cwd,
            "started": round(command.started, 3),
            "seconds": command.seconds and round(command.seconds, 3),
            "status": command.status,
            "typed": command.is_typed,
        }

    async def output(self) -> CommandOutput:
        await self.pane.until_current()
        return await run_in_slices(output_of(self.command, self.pane.screen))


def panes_in(call: Call, target: str | None) -> Panes:
    """With no target, all that the caller may see."""
    if target is None:
        return {pane: each.name for each in reversed(call.sessions()) for pane in each.panes()}
    window, pane, _, named = call.target(target)
    panes = {"session": window.session.panes(), "window": window.panes}.get(named, [pane])
    return dict.fromkeys(panes, window.session.name)


def commands_in(panes: Panes) -> list[Logged]:
    """Oldest first."""
    found = (Logged(each, pane, name) for pane, name in panes.items() for each in pane.log.commands)
    return sorted(found, key=lambda each: (each.command.started, each.command.id))


def find(call: Call, id: int) -> Logged:
    for pane, session in panes_in(call, None).items():
        if command := pane.log.find(id):
            return Logged(command, pane, session)
    raise NotFound(
        f"no command {id}: 'log' lists them. A pane keeps its last {MAX_COMMANDS}, until it closes"
    )


def bring_up_to_date(panes: Iterable[Pane]) -> None:
    """A shell that sends no marks is otherwise looked at only a moment after its last output."""
    for pane in panes:
        if pane.commands.may_have_news:
            pane.look_for_commands()

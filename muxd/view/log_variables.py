"""The variables about the latest command in a pane's log. Each is empty if there is none."""

from collections.abc import Callable

from muxd.pane.command_log import LoggedCommand
from muxd.view.format_context import FormatContext


def _of_last(get: Callable[[LoggedCommand], object]) -> Callable[[FormatContext], object]:
    def of(place: FormatContext) -> object:
        commands = place.pane.log.commands
        value = get(commands[-1]) if commands else None
        return "" if value is None else value

    return of


OF_THE_LOG = {
    "last_command": _of_last(lambda command: command.line),
    "last_command_id": _of_last(lambda command: command.id),
    "last_command_running": _of_last(lambda command: command.is_running),
    "last_command_seconds": _of_last(lambda command: command.seconds and round(command.seconds, 3)),
    "last_command_started": _of_last(lambda command: int(command.started)),
    "last_command_status": _of_last(lambda command: command.status),
}

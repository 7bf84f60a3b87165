"""A pane's log of commands, as it is saved beside its history.

It is JSON: a list of `LoggedCommand`s, whose lines count from the first in that history.
"""

import json
from dataclasses import replace

from muxd.base.log import log
from muxd.base.records import BadState, decode
from muxd.pane.command_log import LoggedCommand, command_ids
from muxd.pane.pane import Pane
from muxd.screen.numbering import Position


def as_they_stand(pane: Pane) -> list[LoggedCommand]:
    """Copies, in which any that runs has ended just now, as it will have after a reboot."""
    now = pane.commands.position() if pane.log.running else None
    return [
        replace(each, seconds=each.duration, end=now or each.start, token="")
        if each.is_running
        else each
        for each in pane.log.commands
    ]


def saved_log(commands: list[LoggedCommand], first_line: int) -> bytes:
    def moved(position: Position | None) -> Position | None:
        return position and Position(position.line - first_line, position.column)

    records = [
        vars(each)
        | {"start": moved(each.start), "end": moved(each.end)}
        | {"prompts": [line - first_line for line in each.prompts]}
        for each in commands
    ]
    return json.dumps(records).encode()


def restore_log(pane: Pane, saved: bytes) -> None:
    """For a new pane that is about to be given that history. The commands get new ids."""
    try:
        commands = decode(list[LoggedCommand], json.loads(saved or b"[]"))
    except (ValueError, BadState) as error:
        log(f"the saved log of {pane.id} is refused: {error}")
        return
    for command in commands:
        pane.log.add(replace(command, id=command_ids.take()))

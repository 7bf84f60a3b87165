"""A pane's log of commands, as it is saved beside its history.

It is JSON: a list of `LoggedCommand`s, whose lines count from the first in that history.
"""

import json
import re
from dataclasses import replace

from muxd.base.log import log
from muxd.base.records import BadState, decode
from muxd.pane.command_log import MAX_LINE, LoggedCommand, command_ids
from muxd.pane.pane import Pane
from muxd.screen.numbering import Position

# JSON can hold numbers and text that no date, message or file can.
_MOST_SECONDS = 1e11
_LARGEST_NUMBER = 1 << 62
_SURROGATE = re.compile("[\ud800-\udfff]")
# No saved history has the start of a line this long, and without that its columns are not used.
_LAST_COLUMN = 1 << 26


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
    except (ValueError, OverflowError, RecursionError, BadState) as error:
        log(f"the saved log of {pane.id} is refused: {error}")
        return
    for command in commands:
        if not _is_possible(command):
            log(f"a command in the saved log of {pane.id} is refused: no server has written it")
            continue
        end = command.end and Position(command.end.line, min(command.end.column, _LAST_COLUMN))
        pane.log.add(replace(command, id=command_ids.take(), end=end))


def _is_possible(command: LoggedCommand) -> bool:
    """One bad value would fail every later `log`, of any pane. All that are saved have ended."""
    times = command.started, command.seconds
    places = *(command.start or ()), *(command.end or ()), *command.prompts
    numbers = *places, command.status or 0, command.check.length, command.check.crc
    texts = command.source, command.line, command.cwd, command.check.ending, command.token
    return (
        all(each is not None and 0 <= each < _MOST_SECONDS for each in times)
        and all(abs(each) < _LARGEST_NUMBER for each in numbers)
        and not any(map(_SURROGATE.search, texts))
        and len(command.line) <= MAX_LINE
    )

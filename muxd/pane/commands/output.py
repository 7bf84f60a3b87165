"""Reads a logged command's output from its pane's history."""

import zlib
from typing import NamedTuple

from muxd.pane.command_log import Check, LoggedCommand
from muxd.screen import excerpts
from muxd.screen.grid import Grid
from muxd.screen.numbering import Position
from muxd.screen.screen import Screen
from muxd.screen.steps import Steps, at_once

_ENDING = 32

DROPPED = "the history has dropped it"
START_DROPPED = "the history has dropped its start"
OVERWRITTEN = "a program has written over it on the screen"
NOT_KEPT = "it was on the alternate screen, which has no history"


class CommandOutput(NamedTuple):
    """As much as is left of a command's output. `loss` says why that is not all of it."""

    text: str
    loss: str = ""

    @property
    def is_gone(self) -> bool:
        return self.loss not in ("", START_DROPPED)


def check_of(screen: Screen, start: Position, end: Position) -> Check:
    """For output that has just ended."""
    top = Position(screen.line_numbers().line_at(screen.history))
    text = at_once(excerpts.between(screen, max(start, top), end)).text
    text = text[-screen.cols * screen.rows :]
    return Check(len(text), _crc(text), text[-_ENDING:])


def output_of(command: LoggedCommand, grid: Grid) -> Steps[CommandOutput]:
    """`grid` is its pane's screen, or a copy of that. A running command's output is that so far."""
    start, end, check = command.start, command.end, command.check
    if start is None or not (end or command.is_running):
        return CommandOutput("", NOT_KEPT)
    text, is_whole = yield from excerpts.read(grid, start, end)
    if end and end.column and not is_whole and "\n" not in text:
        # Columns count from the start of a line, and this one has lost that.
        line = (yield from excerpts.read(grid, start, Position(end.line + 1))).text
        text = "".join(line.rpartition(check.ending)[:2]) if check.ending else ""
    if not (is_whole or text or command.is_running):
        return CommandOutput("", DROPPED)
    is_checked = check.length and (is_whole or len(text) >= check.length)
    if is_checked and _crc(text[-check.length :]) != check.crc:
        return CommandOutput("", OVERWRITTEN)
    return CommandOutput(text, "" if is_whole else START_DROPPED)


def _crc(text: str) -> int:
    return zlib.crc32(text.encode())

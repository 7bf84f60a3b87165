"""Finds a shell's prompts, and its commands' output, by the pane's log."""

from collections.abc import Iterable

from muxd.input.copying.text import Spot, Text
from muxd.pane.commands.output import output_of
from muxd.screen.steps import Steps
from muxproto.wire.errors import NotFound


def to_prompt(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    """The start of the next prompt, or with a step of -1 of the one before this row."""
    yield None
    return _to_nearest(text, text.log.prompts(), spot, step)


def to_output(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    """The start of the next command's output, or with a step of -1 of the one before this row."""
    yield None
    starts = (each.start.line for each in text.log.commands if each.start)
    return _to_nearest(text, starts, spot, step)


def _to_nearest(text: Text, lines: Iterable[int], spot: Spot, step: int) -> Spot:
    if not text.has_line_numbers:
        return spot
    numbers = text.grid.line_numbers()
    here = numbers.line_at(spot.y)
    for line in sorted((each for each in lines if (each - here) * step >= 0), reverse=step < 0):
        y = numbers.row_of(line)
        if y in text.rows and numbers.line_at(y) == line and (y - spot.y) * step > 0:
            return Spot(y, 0)
        if line != here:
            break
    return spot


def last_output(text: Text, spot: Spot) -> Steps[str]:
    """What the command at this spot printed, or if that is nothing, the last one that did print."""
    if not (text.log.commands and text.has_line_numbers):
        raise NotFound("no command is known here: see docs/history.md")
    here = text.grid.line_numbers().line_at(spot.y)
    for command in [each for each in reversed(text.log.commands) if each.first_line <= here]:
        output = yield from output_of(command, text.grid)
        if output.is_gone:
            raise NotFound(f"the output is gone: {output.loss}")
        if output.text.strip():
            return output.text.rstrip("\n")
        yield None
    raise NotFound("no command has printed anything here")


def unread_notice(text: Text, in_view: range) -> str:
    """The label on the first unread row says enough while that shows."""
    if text.first_unread is None or text.first_unread > in_view.start:
        return ""
    return f"{text.rows.stop - text.first_unread} rows are unread: u goes to the first"

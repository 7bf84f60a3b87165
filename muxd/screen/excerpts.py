"""Reads the text between two positions of a primary screen, with its wrapped rows joined."""

from typing import NamedTuple

from muxd.screen.export import without_padding
from muxd.screen.grid import Grid
from muxd.screen.history_text import CELLS_A_STEP
from muxd.screen.numbering import Position
from muxd.screen.screen import Screen
from muxd.screen.steps import Steps, at_once


class Excerpt(NamedTuple):
    """If the history has dropped the start of it, it is not `whole`."""

    text: str
    is_whole: bool = True


def cursor_position(screen: Grid) -> Position:
    numbers, row = screen.line_numbers(), screen.history + screen.cursor[1]
    line = numbers.line_at(row)
    is_continued = row and any(screen.row_wraps(row - 1, row))
    above = screen.text_of_rows(numbers.row_of(line), row, tabs=True) if is_continued else ""
    is_at_edge = not (screen.cursor[0] or screen.is_wrap_pending)
    return Position(line, len(above + ("" if is_at_edge else screen.row_before_cursor(tabs=True))))


def end_of_text(screen: Grid) -> Position:
    """The cursor, or the end of any text that lies in a later line."""
    cursor = cursor_position(screen)
    last = screen.history + screen.text().rstrip().count("\n")
    line = screen.line_numbers().line_at(last)
    return Position(line + 1) if line > cursor.line else cursor


def between(grid: Grid, start: Position, end: Position) -> Steps[Excerpt]:
    """Blanks at the ends of lines are left out, and so is an empty rest of the first line."""
    numbers = grid.line_numbers()
    stop = numbers.row_of(end.line + bool(end.column))
    first = numbers.row_of(start.line)
    is_whole = first > 0 or (numbers.line_at(0) == start.line and not grid.starts_mid_line)
    if end <= start or stop <= first:
        return Excerpt("", is_whole or end <= start)
    parts = []
    step = max(CELLS_A_STEP // grid.cols, 1)
    for row in range(first, stop, step):
        parts.append(grid.text_of_rows(row, min(row + step, stop), tabs=True))
        yield None
    text = "".join(parts)
    above, newline, last = text.removesuffix("\n" * bool(end.column)).rpartition("\n")
    text = above + newline + last[: end.column].ljust(end.column * bool(is_whole or newline))
    if is_whole and start.column:
        head, newline, rest = text.partition("\n")
        head = head[start.column :]
        text = rest if newline and not head.strip(" ") else head + newline + rest
    above, newline, last = text.rpartition("\n")
    return Excerpt((without_padding(above) if " \n" in text else above) + newline + last, is_whole)


def read(screen: Grid, start: Position, end: Position | None = None) -> Steps[Excerpt]:
    """Like `between`, also on a live screen. With no `end`, it is all that there is."""
    if not isinstance(screen, Screen):
        return (yield from between(screen, start, end or end_of_text(screen)))
    if not screen.alternate and screen.is_history_whole:
        near = screen.history - CELLS_A_STEP // screen.cols
        if near <= 0 or screen.line_numbers().line_at(near) < start.line:
            return at_once(between(screen, start, end or end_of_text(screen)))
    return (yield from read((yield from screen.copy()).primary(), start, end))

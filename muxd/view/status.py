"""Fits the parts of the status line, and a message, to the width of a terminal."""

from typing import NamedTuple

from muxd.formats.styles import Drawn, Range
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import Style


class Entry(NamedTuple):
    """One window in the status line."""

    text: Drawn
    separator: Line
    number: int
    is_current: bool


def status_line(
    left: Drawn, entries: list[Entry], right: Drawn, cols: int, justify: str, base: Style
) -> Drawn:
    """Where the windows do not all fit, the current one shows, and < or > says that there is more.

    Of two ranges that overlap, the later counts.
    """
    start, end = len(left.line.cells), max(cols - len(right.line.cells), 0)
    widths = [len(entry.text.line.cells) + len(entry.separator.cells) for entry in entries]
    upto = next(count for count, entry in enumerate(entries, 1) if entry.is_current)
    hidden = 0
    while hidden + 1 < upto and sum(widths[hidden:upto]) >= end - start:
        hidden += 1
    whole = sum(widths) - len(entries[-1].separator.cells)
    wanted = {"right": end - whole, "centre": (start + end - whole) // 2, "left": start}
    line = left.line.padded(min(wanted.get(justify, (cols - whole) // 2), end - whole), base)
    parts = [line, line_of("<" if hidden else "", base)]
    x, ranges = sum(len(part.cells) for part in parts), _ranges(left, 0, "left")
    for entry, width in zip(entries[hidden:], widths[hidden:], strict=True):
        if x <= end:
            ranges += _ranges(entry.text, x, "window", str(entry.number))
            parts += (entry.text.line, BLANK if entry is entries[-1] else entry.separator)
            x += width
    line = joined(parts)
    if len(line.cells) > end > 0:
        line = line.cut(0, end - 1).then(line_of(">", base))
    line = line.cut(0, end).padded(end, base).then(right.line).cut(0, cols)
    return Drawn(line, (*ranges, *_ranges(right, end, "right")))


def message_lines(text: str, cols: int, most: int, style: Style) -> list[Line]:
    line = line_of(text[: cols * most], style)
    starts = range(0, len(line.cells), cols)[:most]
    return [line.cut(start, start + cols).padded(cols, style) for start in starts]


def _ranges(part: Drawn, x: int, kind: str, argument: str = "") -> list[Range]:
    """The whole of a part that starts at column `x`, and then the ranges within it."""
    width = len(part.line.cells)
    every = (Range(0, width, kind, argument), *part.ranges)
    return [
        Range(start + x, min(end, width) + x, kind, argument)
        for start, end, kind, argument in every
    ]

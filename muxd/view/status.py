"""Fits the status line, a message or a prompt to the width of a terminal."""

import re
from typing import NamedTuple

from muxd.formats.styles import Drawn, Range, drawn
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import Style

_STYLE = re.compile(r"(##|#\[[^\]]*\])")


class WindowEntry(NamedTuple):
    """One window in the status line."""

    text: Drawn
    separator: Line
    number: int
    is_current: bool


def status_line(
    left: Drawn, entries: list[WindowEntry], right: Drawn, cols: int, justify: str, base: Style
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
    x = sum(len(part.cells) for part in parts)
    ranges = _ranges(left, 0, "left")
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


def whole_row(text: str, cols: int, base: Style) -> Drawn:
    """An expanded format as a row, with each part where its `align` says. The ends lie on top."""
    texts: dict[str, str] = {}
    earlier_styles = ""
    align = "left"
    is_marker = False
    for at, piece in enumerate(_STYLE.split(text)):
        if at % 2 and piece != "##":
            words = dict(word.partition("=")[::2] for word in piece[2:-1].replace(",", " ").split())
            align = "left" if "noalign" in words else words.get("align", align)
            # What would stand for the hidden part of a long list is not drawn.
            if "list" in words:
                is_marker = words["list"].endswith("marker")
            elif "nolist" in words:
                is_marker = False
            earlier_styles += piece
            texts[align] = texts[align] + piece if align in texts else earlier_styles
        elif not is_marker:
            texts[align] = texts.get(align, "") + piece
    parts = {align: drawn(each, base) for align, each in texts.items()}
    left, right = (
        len(parts[side].line.cells) if side in parts else 0 for side in ("left", "right")
    )
    line = BLANK.padded(cols, base)
    ranges: list[Range] = []
    for align in (each for each in ("centre", "absolute-centre", "left", "right") if each in parts):
        spare = cols - len(parts[align].line.cells)
        wanted = {"left": 0, "right": spare, "centre": (spare + left - right) // 2}
        x = max(wanted.get(align, spare // 2), 0)
        line = line.overlaid(x, parts[align].line).cut(0, cols)
        ranges += _ranges(parts[align], x, "")[1:]
    return Drawn(line, tuple(ranges))


def message_lines(text: str, cols: int, most: int, style: Style) -> list[Line]:
    line = line_of(text[: cols * most], style)
    starts = range(0, len(line.cells), cols)[:most]
    return [line.cut(start, start + cols).padded(cols, style) for start in starts]


def input_row(before: str, after: str, cols: int, style: Style) -> tuple[Line, int]:
    """A full row, slid so that the cursor between its two parts shows, and the cursor's column."""
    x = len(line_of(before).cells)
    start = max(x - cols + 1, 0)
    return line_of(before + after, style).cut(start, start + cols).padded(cols, style), x - start


def _ranges(part: Drawn, x: int, kind: str, argument: str = "") -> list[Range]:
    """The whole of a part that starts at column `x`, and then the ranges within it."""
    width = len(part.line.cells)
    every = (Range(0, width, kind, argument), *part.ranges)
    return [
        Range(start + x, min(end, width) + x, kind, argument)
        for start, end, kind, argument in every
    ]

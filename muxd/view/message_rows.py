"""The rows of a message or a prompt, which take the status line's place."""

from muxd.screen.line import Line, line_of
from muxd.screen.style import Style


def wrapped_rows(line: Line, cols: int, most: int, style: Style) -> list[Line]:
    starts = range(0, len(line.cells), cols)[:most]
    return [line.cut(start, start + cols).padded(cols, style) for start in starts]


def input_row(label: Line, before: str, after: str, cols: int, style: Style) -> tuple[Line, int]:
    """A full row, and the column between its two texts, which slide so that this shows."""
    label = label.cut(0, cols - 1)
    room = cols - len(label.cells)
    x = len(line_of(before).cells)
    start = max(x - room + 1, 0)
    text = line_of(before + after, style).cut(start, start + room)
    return label.then(text).padded(cols, style), len(label.cells) + x - start

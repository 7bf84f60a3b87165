"""A pane's text as whole lines, for a reader who wraps them to another width.

Lines go by the numbers of muxd/screen/numbering.py, which neither scrolling nor a resize changes.
So a reader keeps the lines that have left the screen, and asks only for those from its `top` on.
"""

from itertools import pairwise
from typing import Any

from muxd.screen.line import Line
from muxd.screen.runs import Run, flowing_runs
from muxd.screen.screen import Screen

# One answer has about so many cells of history, which take a few milliseconds to read.
_MOST_CELLS = 16_000
# It goes back to the start of a line that it would cut, unless that makes it so many times longer.
_MOST_GROWTH = 8


def read(screen: Screen, start: int | None, before: int | None) -> dict[str, Any]:
    """Numbers of lines mean the same only in answers that have the same `epoch`."""
    end = screen.history + screen.rows
    if screen.alternate:
        lines = [] if before is not None else _without_blank_end(_joined(screen.visible_lines()))
        whole = {"epoch": "alternate", "first": 0, "top": 0, "has_older": False}
        return whole | {"cursor": _cursor(screen, 0), "lines": lines}
    numbers, most_rows = screen.line_numbers(), _MOST_CELLS // screen.cols
    top = numbers.line_at(screen.history)
    stop = end if before is None else min(numbers.row_of(before), end)
    row = max(min(stop, screen.history) - most_rows, 0)
    if start is not None:
        row = max(row, numbers.row_of(min(start, top)))
    first = numbers.line_at(row)
    row = max(numbers.row_of(first), row - most_rows * _MOST_GROWTH)
    lines = _joined(screen.lines(row, stop))
    return {
        "epoch": str(screen.erasures),
        "first": first,
        "top": top,
        "has_older": row > 0,
        "cursor": _cursor(screen, top),
        "lines": lines if before is not None else _without_blank_end(lines, top - first),
    }


def _cursor(screen: Screen, top: int) -> tuple[int, int] | None:
    """Its line, and how many of that line's characters on the screen are before it."""
    if screen.cursor_hidden:
        return None
    ended = screen.row_wraps(screen.history, screen.history + screen.cursor[1]).count(0)
    return top + ended, len(screen.line_before_cursor()) - 1


def _joined(rows: list[Line]) -> list[list[Run]]:
    ends = [at for at, row in enumerate(rows, 1) if not row.wrapped or at == len(rows)]
    return [flowing_runs(rows[start:end]) for start, end in pairwise([0, *ends])]


def _without_blank_end(lines: list[list[Run]], least: int = 0) -> list[list[Run]]:
    while len(lines) > least and not lines[-1]:
        lines.pop()
    return lines

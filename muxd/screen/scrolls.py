"""Works out which rows a sequence will move, so that images can move with them.

The engine's own references to rows cannot tell: they stay put through most kinds of scroll.
"""

import re
from typing import NamedTuple

from muxd.screen.engine import Terminal

MAY_SCROLL = re.compile(rb"[\n\v\f]|\x1b(?:[DEM]|\[(\d*)[\d;:]*([LMST]))")


class Scroll(NamedTuple):
    """The cells in these `rows` and `cols` move down by `count`, or up if that is negative."""

    rows: range
    cols: range
    count: int  # type: ignore[assignment]  # hides tuple.count
    is_insertion: bool = False


def scroll_by(sequence: re.Match[bytes], terminal: Terminal) -> Scroll | None:
    """For a match of `MAY_SCROLL` that is about to be fed."""
    top, bottom, left, right = terminal.margins
    x, y = terminal.cursor
    rows, cols = range(top, bottom + 1), range(left, right + 1)
    count, final = min(int(sequence[1] or 1) or 1, len(rows)), sequence[2]
    if final in (b"S", b"T"):
        return Scroll(rows, cols, -count if final == b"S" else count)
    if x not in cols or y not in rows:
        return None
    if final:
        return Scroll(range(y, rows.stop), cols, -count if final == b"M" else count, True)
    if sequence[0] == b"\x1bM":
        return Scroll(rows, cols, 1) if y == top else None
    return Scroll(rows, cols, -1) if y == bottom else None

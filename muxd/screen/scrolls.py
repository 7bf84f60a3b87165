"""Works out which rows some output moves, so that images can move with them.

A pin follows the scrolls that line feeds and wraps cause, so those are measured afterwards. It
stays put through the sequences that scroll, so those are worked out beforehand.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from muxd.screen.engine import Terminal
from muxd.screen.pin import Pin

# A sequence that scrolls, or one that changes which rows do.
SCROLL_SEQUENCE = re.compile(
    rb"\x1b(?:(?P<back>M)|\[(?P<count>\d*)[\d;:]*(?:(?P<final>[LMST])|[rs])|\[\?\d*(?:47|49|69)[hl])"
)
# A character with the styles after it, which leave the cursor where it is.
_CHARACTER = rb"[ -~\xc2-\xff][\x80-\xbf]*+(?:\x1b\[[\d;:]*+m|(?!))*+"
_OTHER_SEQUENCE = rb"\x1b(?:\[[ -?]*+.|\][^\a\x1b]*+(?:\x1b\\)?|[ -/]*+.)"


class Scroll(NamedTuple):
    """The cells in these `rows` and `cols` move down by `distance`, or up if that is negative."""

    rows: range
    cols: range
    distance: int
    is_insertion: bool = False


class Stretch(NamedTuple):
    """Output up to `end`, which scrolls in one way at most.

    Call `scroll` once it has been fed. There is none if every line will keep its number.
    """

    end: int
    scroll: Callable[[], Scroll] | None = None


def next_stretch(data: bytes, start: int, terminal: Terminal) -> Stretch:
    top, bottom, left, right = terminal.margins
    rows, cols = range(top, bottom + 1), range(left, right + 1)
    found = SCROLL_SEQUENCE.search(data, start)
    if found and found.start() == start:
        scroll = _scroll_by(found, rows, cols, terminal.cursor)
        return Stretch(found.end(), scroll and (lambda: scroll))
    end = found.start() if found else len(data)
    if len(rows) == terminal.rows and terminal.history:
        return Stretch(end)
    # A pin cannot leave the region, so the stretch must not scroll it that far.
    end = _end_of_scrolls(data, start, end, max(len(rows) - 2, 1), len(cols))
    pin = Pin(terminal, terminal.history + bottom)

    def measured() -> Scroll:
        row = pin.row()
        is_at_limit = row is None or (row == 0 and not terminal.history and len(rows) > 2)
        distance = -len(rows) if is_at_limit else (row or 0) - terminal.history - bottom
        return Scroll(rows, cols, distance)

    return Stretch(end, measured)


def _end_of_scrolls(data: bytes, start: int, end: int, most: int, cols: int) -> int:
    """How far the output can go, and scroll by `most` rows at most. A repeat stands alone."""
    for step in _steps(cols).finditer(data, start, end):
        if step.lastgroup == "repeat":
            return step.end() if step.start() == start else step.start()
        if step.lastgroup and not (most := most - 1):
            return step.end()
    return end


@lru_cache(maxsize=32)
def _steps(cols: int) -> re.Pattern[bytes]:
    """Each `row` is a line feed, or text that wraps once at most even if all of it is wide."""
    row = rb"[\n\v\f]|\x1b[DE]|(?:%s){1,%d}" % (_CHARACTER, max(cols // 2, 1))
    return re.compile(rb"(?P<row>%s)|(?P<repeat>\x1b\[\d*b)|%s" % (row, _OTHER_SEQUENCE))


def _scroll_by(
    sequence: re.Match[bytes], rows: range, cols: range, cursor: tuple[int, int]
) -> Scroll | None:
    (x, y), final = cursor, sequence["final"]
    count = min(int(sequence["count"] or 1) or 1, len(rows))
    if final in (b"S", b"T"):
        return Scroll(rows, cols, -count if final == b"S" else count)
    if x not in cols or y not in rows:
        return None
    if final:
        return Scroll(range(y, rows.stop), cols, -count if final == b"M" else count, True)
    return Scroll(rows, cols, 1) if sequence["back"] and y == rows.start else None

"""Ends a soft wrap when the row that continued it is erased.

The engine leaves the row above flagged as wrapped, so whatever is printed next is joined to it.
No call or sequence clears that flag without erasing a cell, and none reaches a row in the history.
So the flag is cleared in the engine's own memory.
"""

import re

from muxd.screen.cells import WIDE, WRAPS, row_flag
from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow, row_flags

_CONTINUES = row_flag("WRAP_CONTINUATION")
_GAP = 0b11 << WIDE

# An erase that comes straight after text leaves that text on the row. It is by far the commonest
# kind, and stopping at each would slow a redraw severalfold. So an erase to the right counts only
# after a control character or a move of the cursor, with nothing but styles and modes between.
_AT_LINE_START = rb"(?<![ -\xff]\x1b)|(?:\[[\d;]*+[A-HZ`dfru]|[8DEM\\])\x1b"
_STYLE_OR_MODE = rb"(?:\[[\d;:?]*+[mhl]|[()].|[7=>])\x1b"
_MAY_EMPTY_A_ROW = re.compile(
    rb"\x1b(?:\[(?:\??[12][JK]|\d*+[LMT])|(?:%s)(?:%s|(?!))*+\[\??\d*+[JKPX])"
    % (_AT_LINE_START, _STYLE_OR_MODE)
)
# That pattern is tried at every escape. These look for one letter, which is far quicker, and rule
# most output out: a final letter that ends no sequence, or a K that plainly follows text.
_HINTS = {final: re.compile(rb"%c(?<=[\[\d?].)" % final) for final in b"JXPLMT"}
_K_HINT = re.compile(rb"K(?<![^\x1b\[();\d][ -\xff]\x1b\[K)(?<!\d\d\x1b\[K)(?<=[\[\d?]K)")
# This is slower, but reads the output backwards, and so can look past styles for the text.
_BACKWARDS_HINT = re.compile(
    rb"K(?!0?\[\x1b(?:m[\d;:]*+\[\x1b|(?!))*+(?!.[\d;:?]*+[\[()]?\x1b)[ -\xff])\d*+\??\[\x1b"
)
# A progress bar, or grep in colour, begins every line with an erase. While those lines have no more
# bytes than the screen has columns, none of them can wrap, so no erase has a wrap to end.
_SHORT_LINES = (
    rb"(?:(?=[^\r]{0,%d}+\r)(?:[ -\xff]++|\x1b\[[\d;:]*+[mK]|(?!))*+"
    rb"\r\n?(?:\x1b\[[\d;:]*+m|(?!))*+\x1b\[K|(?!))++"
)
# On the last row, each of these lines begins below a row that was the last, and so cannot wrap.
_FRESH_LINES = re.compile(
    rb"(?:[ -\xff]++|\t(?!\x1b)|\r++\n"
    rb"|\x1b(?:\[[\d;:]*+m|\[0?K|\]8;[^\a\x1b]*+(?:\a|\x1b\\))|(?!))*+"
)


def feed_ending_wraps(terminal: Terminal, data: bytes) -> None:
    """Feeds sieved output, stopping to mend the row above each row that it erases."""
    fed = searched = 0
    if 0x1B in data and _may_erase_a_row(data):
        short_lines = re.compile(_SHORT_LINES % terminal.cols)
        while erasure := _MAY_EMPTY_A_ROW.search(data, searched):
            terminal.feed(data[fed : erasure.end()])
            fed = searched = erasure.end()
            _mend_after(terminal, erasure[0])
            # Only this erase, from the first column, is sure to end the row's own wrap as well.
            lines = erasure[0].endswith(b"\x1b[K") and short_lines.match(data, fed)
            if lines and terminal.number("CURSOR_X") == 0:
                searched = lines.end()
            elif _is_at_the_bottom(terminal):
                fresh = _FRESH_LINES.match(data, fed)
                assert fresh
                searched = fresh.end()
    terminal.feed(data[fed:] if fed else data)


def starts_mid_line(terminal: Terminal) -> bool:
    """Whether the oldest row is the rest of a line that began before it."""
    return bool(row_flags(terminal, -terminal.history) & _CONTINUES)


def _is_at_the_bottom(terminal: Terminal) -> bool:
    return terminal.number("CURSOR_Y") == terminal.rows - 1 and not terminal.has_margins


def _may_erase_a_row(data: bytes) -> bool:
    if ord("K") in data and _K_HINT.search(data) and _BACKWARDS_HINT.search(data[::-1]):
        return True
    return any(final in data and hint.search(data) for final, hint in _HINTS.items())


def _mend_after(terminal: Terminal, erasure: bytes) -> None:
    y = terminal.number("CURSOR_Y")
    # Inserting or deleting lines puts another row here, which need not be blank.
    shifted = erasure.endswith((b"L", b"M"))
    if is_continued(terminal, y) and (shifted or not terminal.text(y, y + 1).strip()):
        _end_wrap(terminal, y)
    erased_top = y and erasure.endswith((b"1J", b"2J", b"T"))
    if erased_top and is_continued(terminal, 0) and not terminal.text(0, 1).strip():
        _end_wrap(terminal, 0)


def is_continued(terminal: Terminal, y: int) -> bool:
    """Whether the row above the screen's row `y` wraps into it."""
    return bool(y or terminal.history) and bool(row_flags(terminal, y - 1) & WRAPS)


def _end_wrap(terminal: Terminal, y: int) -> None:
    for number, flag in ((y, _CONTINUES), (y - 1, WRAPS)):
        row = RawRow(terminal, number)
        row.flags.value &= ~flag
    # Only a row that wraps may end in the gap that a wide character leaves.
    if row.cells[-1] & _GAP == _GAP:
        row.cells[-1] &= ~_GAP
    terminal.release_rows()  # the engine does not know that they changed

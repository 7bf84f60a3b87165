"""Finds the emoji in a program's output whose width terminals dispute.

A flag, a joined emoji or one with a selector takes two cells here. A terminal that counts code
points gives it from one to eight. A frame or a repaint allows for that as it paints (`line.py`),
but the direct view passes the program's bytes on, and must be told where the cursor belongs.

Finding that out is too slow for a flood. So there, a line that the emoji can only shift is sent as
it is, and the terminal is repainted when the flood is over.
"""

import re
from collections.abc import Iterator

from muxd.screen.cells import WIDE
from muxd.screen.emoji import FLAG_HALF, JOINER, KEYCAP_AND_TAG, PARTS, runs
from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow
from muxd.screen.wraps import is_continued

_ENDING = runs(PARTS, (*PARTS, *KEYCAP_AND_TAG)) + b"|" + FLAG_HALF * 2
# Whole lines that no terminal wraps, since no character takes more columns than bytes.
_SHORT_LINES = rb"\r\n(?:(?=[^\r]{0,%d}+\r)(?:[ -\xff]++|\x1b\[[\d;:]*+[mK]|(?!))*+\r\n|(?!))++"
# A family of four, or two people who kiss, is drawn this much wider by such a terminal.
_MOST_EXTRA_COLUMNS = 9
_TAIL = 2  # in a cell's WIDE field: the second column of a wide character


def ends_of_disputed(data: bytes, follows_joiner: bool, skip_within: int) -> Iterator[int | None]:
    """The offset after each such emoji, in sieved output.

    If `skip_within` is a width, whole lines that fit it are passed over, and a None says so.
    """
    begun = JOINER if follows_joiner else b""
    pattern = _ENDING + b"|" + _SHORT_LINES % (skip_within - 1) if skip_within else _ENDING
    for found in re.finditer(pattern, begun + data):
        first = found.string[found.start()]
        if first == ord("\r"):
            yield None
        elif first != 0x1B:
            yield found.end() - len(begun)


def correction(terminal: Terminal) -> bytes | None:
    """The sequence that moves any terminal's cursor to our column, after the emoji just fed.

    None near an edge, where a terminal that counts otherwise also wraps otherwise.
    """
    x, y = terminal.cursor
    has_wrapped = x <= 2 and is_continued(terminal, y)
    if has_wrapped or x + _MOST_EXTRA_COLUMNS >= terminal.cols or terminal.mode(69):
        return None
    # A selector after a letter widens nothing here. Moving back would split it where it does.
    is_wide = x and RawRow(terminal, y).cells[x - 1] >> WIDE & 0b11 == _TAIL
    return b"\x1b[%dG" % (x + 1) if is_wide else b""

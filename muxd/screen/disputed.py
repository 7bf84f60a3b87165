"""Finds the emoji in a program's output whose width terminals dispute.

A flag, a joined emoji or one with a selector takes two cells here. A terminal that counts code
points gives it from one to eight. A frame or a repaint allows for that as it paints (`line.py`),
but the direct view passes the program's bytes on, and must be told where the cursor belongs.
"""

import re
from collections.abc import Iterator

from muxd.screen.cells import WIDE
from muxd.screen.emoji import FLAG_HALF, JOINER, KEYCAP_OR_TAG, PART
from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow
from muxd.screen.wraps import is_continued

# A title or a link's address is passed over whole.
_ENDING = re.compile(
    rb"\x1b\][^\a\x1b]*+|(?P<emoji>%s%s|(?:%s)(?:%s|%s)*+)"
    % (FLAG_HALF, FLAG_HALF, PART, PART, KEYCAP_OR_TAG)
)
# A family of four, or two people who kiss, is drawn this much wider by such a terminal.
_MOST_EXTRA_COLUMNS = 9
_TAIL = 2  # in a cell's WIDE field: the second column of a wide character


def ends_of_disputed(data: bytes, follows_joiner: bool) -> Iterator[int]:
    """The offset after each such emoji, in sieved output."""
    begun = JOINER if follows_joiner else b""
    matches = _ENDING.finditer(begun + data)
    return (found.end() - len(begun) for found in matches if found["emoji"])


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

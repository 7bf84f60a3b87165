"""Finds the emoji in a program's output whose width terminals dispute.

A flag, a joined emoji or one with a selector takes two cells here. A terminal that counts code
points gives it from one to eight. A frame or a repaint allows for that as it paints (`line.py`),
but the direct view passes the program's bytes on, and must be told where the cursor belongs.
"""

import re
from collections.abc import Iterator

from muxd.screen.cells import WIDE
from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow
from muxd.screen.wraps import is_continued

_JOINER = "\u200d".encode()
_SELECTOR = rb"\xef\xb8\x8f"
_FLAG_HALF = rb"\xf0\x9f\x87[\xa6-\xbf]"
_SKIN_TONE = rb"\xf0\x9f\x8f[\xbb-\xbf]"
_KEYCAP_OR_TAG = rb"\xe2\x83\xa3|\xf3\xa0[\x80\x81]."
_JOINED = rb"%s(?:\xf0\x9f..|\xe2..)" % _JOINER
_PART = b"|".join((_SELECTOR, _SKIN_TONE, _JOINED))
# A title or a link's address is passed over whole.
_ENDING = re.compile(
    rb"\x1b\][^\a\x1b]*+|(?P<emoji>%s%s|(?:%s)(?:%s|%s)*+)"
    % (_FLAG_HALF, _FLAG_HALF, _PART, _PART, _KEYCAP_OR_TAG)
)
# These each start with fixed bytes, and so rule most output out far more quickly.
_HINTS = {
    0xEF: re.compile(_SELECTOR),
    0xE2: re.compile(_JOINER),
    0xF0: re.compile(rb"\xf0\x9f(?:\x87|\x8f[\xbb-\xbf])"),
}
# A family of four, or two people who kiss, is drawn this much wider by such a terminal.
_MOST_EXTRA_COLUMNS = 9
_TAIL = 2


def may_end_an_emoji(data: bytes) -> bool:
    return any(lead in data for lead in _HINTS)


def ends_of_disputed(data: bytes, before: bytes) -> Iterator[int]:
    """The offset after each such emoji, in sieved output that follows the output `before`."""
    begun = _JOINER if before.endswith(_JOINER) else b""
    if begun or any(lead in data and hint.search(data) for lead, hint in _HINTS.items()):
        endings = _ENDING.finditer(begun + data)
        yield from (found.end() - len(begun) for found in endings if found["emoji"])


def correction(terminal: Terminal) -> bytes | None:
    """What puts any terminal's cursor right, after the emoji that was fed last.

    None near an edge, where a terminal that counts otherwise also wraps otherwise.
    """
    x, y = terminal.cursor
    has_wrapped = x <= 2 and is_continued(terminal, y)
    if has_wrapped or x + _MOST_EXTRA_COLUMNS >= terminal.cols or terminal.mode(69):
        return None
    # A selector after a letter widens nothing here. Moving back would split it where it does.
    is_wide = x and RawRow(terminal, y).cells[x - 1] >> WIDE & 0b11 == _TAIL
    return b"\x1b[%dG" % (x + 1) if is_wide else b""

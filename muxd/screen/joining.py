"""Has the engine join emoji into clusters of two cells, and nothing else.

The engine joins code points only in mode 2027. There it also joins the syllables of Indic scripts,
and makes them narrower than `wcwidth` does, so that a shell edits the wrong cells. It drops
invisible characters, too. So the mode is on for just the later parts of each emoji.

When a third or later part widens a cluster in the last column, the engine wraps, and then fetches
the rest of the cluster from the row above. Below a scroll region, or beside one, a wrap stays on
the same row, so it fetches nothing and crashes. Such a cluster is printed again here.
"""

import re
from collections.abc import Iterator

from muxd.screen.emoji import FLAG_HALF, KEYCAP_OR_TAG, PART, PICTURE
from muxd.screen.engine import Terminal
from muxd.screen.library import cluster_width
from muxd.screen.line import TAIL

_ON = b"\x1b[?2027h"
_OFF = b"\x1b[?2027l"
# A title or a link's address is passed over whole.
_LATER_PARTS = re.compile(
    rb"\x1b\][^\a\x1b]*+|(?P<parts>(?:\A%s|%s|%s|%s)++)" % (PICTURE, PART, FLAG_HALF, KEYCAP_OR_TAG)
)
_SETS_MARGINS = re.compile(rb"\x1b\[[\d;:]*+(?<!\[)[rs]")


def with_emoji_joined(terminal: Terminal, data: bytes) -> Iterator[bytes]:
    """Sieved output in parts, each to be fed before the next is asked for."""
    if not (terminal.has_margins or (0x1B in data and _SETS_MARGINS.search(data))):
        yield _LATER_PARTS.sub(lambda it: _ON + it[0] + _OFF if it["parts"] else it[0], data)
    else:
        at = 0
        for found in (each for each in _LATER_PARTS.finditer(data) if each["parts"]):
            yield data[at : found.start()] + _ON
            for character in found[0].decode(errors="replace"):
                yield _safely(terminal, character)
            yield _OFF
            at = found.end()
        yield data[at:]


def feed_painted(terminal: Terminal, data: bytes) -> None:
    """Feeds output that muxd has painted itself to a terminal that belongs to no pane."""
    for part in with_emoji_joined(terminal, data):
        terminal.feed(part)


def _safely(terminal: Terminal, character: str) -> bytes:
    if terminal.number("CURSOR_PENDING_WRAP") and terminal.mode(7):
        x, y = terminal.cursor
        line = terminal.screen()[y].cut(x, x + 1)
        cluster = line.text() + character
        if line.combining and TAIL not in line.cells and cluster_width(cluster) == 2:
            # A blank in its place, after which the cluster wraps as a whole.
            return b"\x1b[X " + cluster.encode()
    return character.encode()

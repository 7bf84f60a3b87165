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
from itertools import chain

from muxd.screen.emoji import FLAG_HALF, KEYCAP_AND_TAG, PARTS, PICTURE, runs
from muxd.screen.engine import Terminal
from muxd.screen.library import cluster_width
from muxd.screen.line import TAIL

_ON = b"\x1b[?2027h"
_OFF = b"\x1b[?2027l"
_LATER = (*PARTS, FLAG_HALF, *KEYCAP_AND_TAG)
_LATER_PARTS = re.compile(runs(_LATER, _LATER))
# The output before may have ended with a joiner.
_AT_THE_START = re.compile(rb"%s(?:%s|(?!))*+" % (PICTURE, b"|".join(_LATER)))
_SETS_MARGINS = re.compile(rb"\x1b\[[\d;:]*+(?<!\[)[rs]")


def with_emoji_joined(terminal: Terminal, data: bytes) -> Iterator[bytes]:
    """Sieved output in parts, each to be fed before the next is asked for."""
    first = _AT_THE_START.match(data)
    at = first.end() if first else 0
    if not (terminal.has_margins or (0x1B in data and _SETS_MARGINS.search(data))):
        yield (_joined(first) if first else b"") + _LATER_PARTS.sub(_joined, data[at:])
        return
    found = (each for each in _LATER_PARTS.finditer(data, at) if each[0][0] != 0x1B)
    at = 0
    for parts in chain([first] if first else [], found):
        yield data[at : parts.start()] + _ON
        for character in parts[0].decode(errors="replace"):
            yield _safely(terminal, character)
        yield _OFF
        at = parts.end()
    yield data[at:]


def _joined(found: re.Match[bytes]) -> bytes:
    return text if (text := found[0])[0] == 0x1B else _ON + text + _OFF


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

"""Covers two faults in the way that the engine joins code points into clusters (mode 2027).

When a third or later code point widens a cluster in the last column, the engine wraps, and then
fetches the rest of the cluster from the row above. Below a scroll region, or beside one, a wrap
stays on the same row, so it fetches nothing and crashes. Such a cluster is printed again here.

The engine also drops the invisible characters that belong to no cluster, such as a zero-width space
or a mark of direction. With the mode off it keeps them, so it is off for just those.
"""

import re
from collections.abc import Iterator

from muxd.screen.engine import Terminal
from muxd.screen.library import cluster_width
from muxd.screen.line import TAIL

_INVISIBLE = re.compile(rb"\xe2(?:\x80[\x8b\x8e\x8f\xaa-\xae]|\x81[\xa0-\xa4\xa6-\xaf])")
_SETS_MARGINS = re.compile(rb"\x1b\[[\d;:]*+(?<!\[)[rs]")
_SEQUENCE_OR_RUN = re.compile(r"\x1b\][^\a\x1b]*+|(?P<run>[^\0-\xff]++)")


def safely_joined(terminal: Terminal, data: bytes) -> Iterator[bytes]:
    """Sieved output in parts, each to be fed before the next is asked for."""
    if 0xE2 in data and _INVISIBLE.search(data):
        data = _outside_strings(data)
    if not (terminal.has_margins or (0x1B in data and _SETS_MARGINS.search(data))):
        yield data
        return
    text, at = data.decode(errors="replace"), 0
    for found in _SEQUENCE_OR_RUN.finditer(text):
        if found["run"]:
            yield text[at : found.start()].encode()
            yield from _run(terminal, found["run"])
            at = found.end()
    yield text[at:].encode()


def _outside_strings(data: bytes) -> bytes:
    """Wraps each invisible character, but not within a title or a link's address."""

    def wrapped(found: re.Match[bytes]) -> bytes:
        return found[0] if found[0][0] == 0x1B else b"\x1b[?2027l%s\x1b[?2027h" % found[0]

    return re.sub(rb"\x1b\][^\a\x1b]*+|" + _INVISIBLE.pattern, wrapped, data)


def _run(terminal: Terminal, run: str) -> Iterator[bytes]:
    """Characters that may join. As many are fed at once as cannot reach a right margin."""
    right = terminal.margins[3]
    while run:
        x, y = terminal.cursor
        room = (right if x <= right else terminal.cols - 1) - x
        if terminal.number("CURSOR_PENDING_WRAP") and terminal.mode(7):
            line = terminal.screen()[y].cut(x, x + 1)
            cluster = line.text() + run[0]
            if line.combining and TAIL not in line.cells and cluster_width(cluster) == 2:
                yield b"\x1b[X "  # a blank in its place, after which the cluster wraps as a whole
                run = cluster + run[1:]
            room = 0
        count = max(room // 2, 1)
        yield run[:count].encode()
        run = run[count:]

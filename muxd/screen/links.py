"""Keeps the engine's pages from filling up with hyperlinks.

The engine stores rows in pages. It aborts when a scroll moves a linked row into a page that has no
room for more links, which `ls --hyperlink` and one deleted line can bring about. So links are
rationed: past the ration the screen keeps the text without its link. The ring keeps both.

Reflow to a much smaller width can still crowd a page. That abort is left to the keeper.
"""

import re
from collections import deque
from collections.abc import Iterator

from muxd.screen.engine import Terminal
from muxd.screen.snapshot import PAGE_CELLS

# Of a page's cells, 26,000 can be linked, to 1,600 different links.
MAX_LINKED_CELLS, MAX_LINKS = 20_000, 1_200

_START = b"\x1b]8;"
_BRACKET = ord("]")  # one byte is found, or ruled out, ten times faster than four
_CLOSE = b"\x1b]8;;\x1b\\"
_LINK = re.compile(rb"\x1b\]8;[^;\a\x1b]*;([^\a\x1b]*)(?:\a|\x1b\\)")
_REPEAT = re.compile(rb"\x1b\[(\d+)b")


class LinkRation:
    """Counts the links in the rows that could still share a page with the screen."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._open = False
        # Totals since the start: now, and for the rows that are out of reach.
        self._links = self._cells = self._far_links = self._far_cells = 0
        self._totals: deque[tuple[int, int, int]] = deque()

    def admitted(self, data: bytes) -> Iterator[bytes]:
        """What the engine may have of sieved output. Feed each part before taking the next."""
        if not self._open and (_BRACKET not in data or _START not in data):
            yield data
            return
        at = 0
        for link in _LINK.finditer(data):
            yield self._text(data[at : link.start()])
            self._open = bool(link[1]) and self._spend(links=1)
            yield link[0] if self._open else _CLOSE
            at = link.end()
        yield self._text(data[at:])

    def scrolled_to(self, top: int) -> None:
        """All that was admitted lies above the bottom of a screen whose top line is `top`."""
        totals, terminal = self._totals, self._terminal
        if totals and totals[-1][0] == top:
            totals.pop()
        if (self._links, self._cells) != (self._far_links, self._far_cells):
            totals.append((top, self._links, self._cells))
        while totals and top - totals[0][0] > PAGE_CELLS // terminal.cols + terminal.rows:
            _, self._far_links, self._far_cells = totals.popleft()

    def _text(self, text: bytes) -> bytes:
        if self._open:
            # No character takes more cells than bytes.
            repeated = 2 * sum(map(int, _REPEAT.findall(text)))
            self._open = self._spend(cells=len(text) + repeated)
            if not self._open:
                return _CLOSE + text
        return text

    def _spend(self, links: int = 0, cells: int = 0) -> bool:
        terminal = self._terminal
        if terminal.cols * terminal.rows < PAGE_CELLS // 2 and terminal.alternate:
            return True  # one page and no history: a full-screen program may redraw for ever
        if self._links + links - self._far_links > MAX_LINKS:
            return False
        if self._cells + cells - self._far_cells > MAX_LINKED_CELLS:
            return False
        self._links += links
        self._cells += cells
        return True

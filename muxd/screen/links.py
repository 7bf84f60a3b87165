"""Keeps the engine's pages from filling up with hyperlinks.

The engine stores rows in pages. It aborts when a scroll moves a linked row into a page that has no
room for more links, which `ls --hyperlink` and one deleted line can bring about. So links are
rationed: past the ration the screen keeps the text without its link. The ring keeps both.

It also crashes when the cursor takes an open link and a style into a page that is full of styles.
So a link is closed while the cursor may change pages, and then opened again.

Reflow to a much smaller width can still crowd a page. That abort is left to the keeper.
"""

import re
from collections import deque
from collections.abc import Iterator

from muxd.screen.engine import Terminal
from muxd.screen.snapshot import PAGE_CELLS
from muxd.screen.style import PLAIN

MAX_LINKED_CELLS = 20_000  # a page has room for 26,000
MAX_LINKS = 1_200  # a page has room for 1,600 different ones

_START = b"\x1b]8;"
_BRACKET = ord("]")  # one byte is found, or ruled out, ten times faster than four
_CLOSE = b"\x1b]8;;\x1b\\"
_LINK = re.compile(rb"\x1b\]8;[^;\a\x1b]*;([^\a\x1b]*)(?:\a|\x1b\\)")
# Whatever may move the cursor to another row. A switch of screens closes the link by itself.
_MOVES = re.compile(
    rb"(?:[\b\n\v\f]|\x1b(?:[8DEM]|#8|\[[\d;:]*+[ABD-FHJLMSTd-frsu]|\[\?(?:6|69|1048)[hl])|(?!))++"
)
# Links that each end in the line that they begin in, amid output that never moves up.
_STYLE = rb"\x1b\[[\d;:]*+[mK]"
_END = rb"(?:\a|\x1b\\)"
_WHOLE_LINK = rb"\x1b\]8;[^;\a\x1b]*+;[^\a\x1b]++%s((?:[ -\xff]++|%s|(?!))*+)\x1b\]8;;%s" % (
    _END,
    _STYLE,
    _END,
)
_WHOLE_LINKS = re.compile(_WHOLE_LINK)
_FLOW = re.compile(
    rb"(?:[^\x1b\b]++|%s|%s|(?!))*+" % (_STYLE, _WHOLE_LINK.replace(b"((?:", b"(?:(?:"))
)
_JUMPS = re.compile(rb"\x1b\[[\d;:]*+[CGI`a]")
_REPEAT = re.compile(rb"\x1b\[(\d+)b")


class LinkRation:
    """Counts the links in the rows that could still share a page with the screen."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        # The sequence that opened the engine's present link, if it has one.
        self._open = b""
        # Totals since the start: now, and for the rows that are out of reach.
        self._links = self._cells = self._far_links = self._far_cells = 0
        self._totals: deque[tuple[int, int, int]] = deque()

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def admitted(self, data: bytes) -> Iterator[bytes]:
        """Sieved output without the excess links. Feed each part before taking the next."""
        if not self._open and (_BRACKET not in data or _START not in data):
            yield data
            return
        at = 0
        may_flow = True
        while link := _LINK.search(data, at):
            yield from self._text(data[at : link.start()])
            at = link.end()
            if may_flow and link[1] and not self._open:
                if flow := self._flow(data, link.start()):
                    yield flow
                    at = link.start() + len(flow)
                    continue
                may_flow = False
            yield self._opening(link[0] if link[1] else b"")
            if link[1] and not self._open and self._links - self._far_links >= MAX_LINKS:
                yield _LINK.sub(b"", data[at:])  # the ration lasts until these have been fed
                return
        yield from self._text(data[at:])

    def _flow(self, data: bytes, start: int) -> bytes:
        """As much as can be admitted at once. On the last row, the cursor meets only new pages."""
        if self._terminal.number("CURSOR_Y") < self._terminal.rows - 1:
            return b""
        flow = _FLOW.match(data, start)
        assert flow
        texts = _WHOLE_LINKS.findall(flow[0])
        return flow[0] if self._spend(len(texts), sum(map(len, texts))) else b""

    def scrolled_to(self, top: int) -> None:
        """Call after feeding, with the screen's top line. Links far above it stop counting."""
        totals, terminal = self._totals, self._terminal
        if totals and totals[-1][0] == top:
            totals.pop()
        if (self._links, self._cells) != (self._far_links, self._far_cells):
            totals.append((top, self._links, self._cells))
        while totals and top - totals[0][0] > PAGE_CELLS // terminal.cols + terminal.rows:
            _, self._far_links, self._far_cells = totals.popleft()

    def _opening(self, link: bytes) -> bytes:
        self._open = link if link and self._spend(links=1) else b""
        return self._open or _CLOSE

    def _text(self, text: bytes) -> Iterator[bytes]:
        at = 0
        while self._open and (moves := _MOVES.search(text, at)):
            yield self._printed(text[at : moves.start()])
            yield _CLOSE + moves[0] + self._opening(self._open)
            at = moves.end()
        yield self._printed(text[at:])

    def _printed(self, text: bytes) -> bytes:
        if not (self._open and text):
            return text
        # No character takes more cells than bytes.
        cells = len(text) + 2 * sum(map(int, _REPEAT.findall(text)))
        if not self._spend(cells=cells):
            return self._opening(b"") + text
        if self._may_wrap_into_a_used_page(text, cells):
            return _CLOSE + text + self._opening(self._open)
        return text

    def _may_wrap_into_a_used_page(self, text: bytes, cells: int) -> bool:
        """Text in the plain style does no harm there, and does not count."""
        terminal = self._terminal
        x, y = terminal.cursor
        if y == terminal.rows - 1:
            return False
        is_simple = not (terminal.mode(69) or b"\t" in text or _JUMPS.search(text))
        rows = (x + cells + 1) // max(terminal.cols - 1, 1) if is_simple else terminal.rows
        if terminal.place(y).node == terminal.place(min(y + rows, terminal.rows - 1)).node:
            return False
        return 0x1B in text or terminal.pen != PLAIN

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

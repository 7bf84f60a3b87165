"""Reflows a very long history a little at a time, while the screen stays in use.

The engine's own reflow expands every page at once: for a million lines, that is seconds and more
than a gigabyte. So all but the newest pages are first set aside. They are reflowed in groups, and
put back above the screen from the newest to the oldest, where they are compressed again.
"""

import threading
from collections import deque
from itertools import count

from muxd.screen import pages
from muxd.screen.engine import Terminal
from muxd.screen.library import EngineError
from muxd.screen.snapshot import cols_in, rows_in
from muxd.screen.steps import Steps, long_call

_GROUP_CELLS = 2_000_000  # are reflowed together, in a thread
_NEWEST_CELLS = 300_000  # stay in the terminal, so their reflow holds up the server
# A line that runs on for this many pages more is cut, and gets blanks to the end of that row.
_LONGEST_LINE_PAGES = 16


class _Batch:
    """Pages of one width, newest first. Given a terminal, they are its history after `skip`."""

    def __init__(self, terminal: Terminal | None = None, skip: int = 0) -> None:
        self.pages: deque[bytes] = deque()
        self._terminal = terminal
        self._skip = skip
        self._lock = threading.Lock()

    def next_group(self, cols: int) -> list[bytes]:
        """The newest pages, up to the start of a line. Any thread may ask."""
        with self._lock:
            if terminal := self._terminal:
                self.pages.extend(pages.taken_apart(terminal).history[self._skip :])
                self._terminal = None
        is_enough = _GroupCounter(_GROUP_CELLS, cols)
        group = []
        for page in self.pages.copy():
            group.append(page)
            if is_enough(page):
                break
        return group


class _GroupCounter:
    """Called with each page in turn. True once they hold enough cells, and start a line."""

    def __init__(self, cells: int, cols: int) -> None:
        self._cells_left = cells
        self._cols = cols
        self._extra = count()

    def __call__(self, page: bytes) -> bool:
        self._cells_left -= rows_in(page) * max(cols_in(page), self._cols)
        if self._cells_left > 0:
            return False
        return next(self._extra) >= _LONGEST_LINE_PAGES or pages.starts_a_line(page)


class OldHistory:
    """The pages that were set aside from one terminal's history. True while there are any."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._batches: deque[_Batch] = deque()
        # Pages that are reflowed, and come before those of the batches.
        self._ready: deque[bytes] = deque()
        self._builder: pages.PageBuilder | None = None

    def __bool__(self) -> bool:
        return bool(self._batches or self._ready)

    def set_aside(self) -> None:
        """Call before a change of width, and `make_extensible` after it. Pins do not survive."""
        terminal = self._terminal
        try:
            newest = pages.taken_apart(terminal, _GroupCounter(_NEWEST_CELLS, terminal.cols))
            other = pages.PageBuilder(newest).terminal
        except EngineError:
            return  # then it is reflowed whole
        if self._ready:
            self._batches.appendleft(_Batch())
            self._batches[0].pages = self._ready
            self._ready = deque()
        self._builder = None
        terminal.exchange_contents(other)
        self._batches.appendleft(_Batch(other, len(newest.history)))

    def make_extensible(self) -> None:
        """Rebuilds the terminal so that pages can be added to it. Pins do not survive."""
        try:
            self._builder = pages.PageBuilder(pages.taken_apart(self._terminal))
        except EngineError:
            self.drop()
        else:
            self._terminal.exchange_contents(self._builder.terminal)
            del self._builder.terminal

    def drop(self) -> None:
        self._batches.clear()
        self._ready = deque()
        self._builder = None

    def take_back(self, rows: int) -> Steps[None]:
        """Puts pages back until the history has so many rows, or is whole.

        Several jobs may do this at once, and the width may change again meanwhile.
        It ends with no thread at work, since a resize may be waiting for one to finish.
        """
        while True:
            self._terminal.reclaim()
            if not self:
                break
            if self._builder and self._builder.history_rows >= rows:
                return
            if not self._ready:
                yield from self._reflow_a_group()
                continue
            page = self._ready.popleft()
            if self._builder and self._builder.add_above(page):
                self._terminal.compress_some()
            else:
                self.drop()  # the history has reached its limit
            yield None
        self._builder = None

    def _reflow_a_group(self) -> Steps[None]:
        batch, builder, cols = self._batches[0], self._builder, self._terminal.cols

        def work() -> tuple[list[bytes], list[bytes]]:
            group = batch.next_group(cols)
            return group, pages.reflowed(group, cols) if group else []

        group, reflowed = yield from long_call(work)
        if builder is not self._builder or not self._batches or batch is not self._batches[0]:
            return
        if not batch.pages:
            self._batches.popleft()
        elif group and group[0] is batch.pages[0]:
            self._ready.extend(reflowed)
            for _ in group:
                batch.pages.popleft()

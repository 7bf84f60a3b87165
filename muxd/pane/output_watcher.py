"""Reads a pane's output and screen once, for all the waits that search them.

The waits search in turns, one between any two of the pane's slices. So many waits slow the program
no more than one does.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import trio

from muxd.pane.pane import Pane
from muxd.pane.plain import readable
from muxd.pane.spool import Spool
from muxd.pane.worker_thread import until_free
from muxd.screen.export import without_padding

_MOST_RETURNS = 64


class Passage:
    """Whole sequences of output that end at a ring offset, and a link to those that follow."""

    def __init__(self, data: bytes, end: int) -> None:
        self._data = data
        self.start = end - len(data)
        self.end = end
        self.following: Passage | None = None

    @cached_property
    def text(self) -> str:
        data = self._data
        self._data = b""
        return readable(data)


class ScreenText:
    """A screen's text, after one character that stands for what precedes it."""

    def __init__(self, pane: Pane) -> None:
        self.offset = pane.ring.end
        self.size = pane.screen.size
        self._whole = pane.screen.character_above() + screen_text(pane)

    @cached_property
    def forms(self) -> list[str]:
        """With and without the spaces at the ends of rows, since nobody can see which are there."""
        return list(dict.fromkeys([without_padding(self._whole), self._whole]))


class SharedOutputWatcher:
    """A pane's output as linked passages. Each is freed once every wait has gone past it."""

    def __init__(self, pane: Pane) -> None:
        ring = pane.ring
        # Start before any trailing CRs. A spool withholds those, so two spools would lose them.
        recent = ring.before(ring.end, _MOST_RETURNS)
        self._pane = pane
        self.spool = Spool(pane, ring.end - len(recent) + len(recent.rstrip(b"\r")))
        self._last = Passage(b"", self.spool.offset)
        self._screen: ScreenText | None = None
        self._turns = trio.StrictFIFOLock()
        self.waiters = 0

    def from_offset(self, start: int) -> Passage:
        """An empty passage, which all the output from this offset in the ring follows."""
        while self.after(self._last):
            pass  # so that the ring's part and the shared part meet at one offset
        first = last = Passage(b"", start)
        with closing(Spool(self._pane, start)) as earlier:
            while data := earlier.take():
                last.following = last = Passage(data, earlier.offset)
        last.following = self._last.following = self._last = Passage(b"", self.spool.offset)
        return first

    def after(self, passage: Passage) -> Passage | None:
        """None if nothing more has come."""
        if passage is self._last and (data := self.spool.take()):
            passage.following = self._last = Passage(data, self.spool.offset)
        return passage.following

    @property
    def screen(self) -> ScreenText:
        pane, known = self._pane, self._screen
        if known is None or (known.offset, known.size) != (pane.ring.end, pane.screen.size):
            self._screen = known = ScreenText(pane)
        return known

    async def turn(self) -> None:
        """Only one caller returns in each round of the server's loop."""
        async with self._turns:
            await until_free(self._pane.screen)


_watchers: dict[Pane, SharedOutputWatcher] = {}


@contextmanager
def watching(pane: Pane) -> Iterator[SharedOutputWatcher]:
    # A watcher that has missed output takes no more. Its waits will fail, and new ones replace it.
    if (watcher := _watchers.get(pane)) is None or watcher.spool.missed:
        watcher = _watchers[pane] = SharedOutputWatcher(pane)
    watcher.waiters += 1
    try:
        yield watcher
    finally:
        watcher.waiters -= 1
        if not watcher.waiters:
            watcher.spool.close()
            if _watchers.get(pane) is watcher:
                del _watchers[pane]


def screen_text(pane: Pane) -> str:
    return pane.screen.text(join=True) + "\n"

"""Keeps what refers to a screen's rows right through a change of size."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from muxd.screen.engine import Terminal
from muxd.screen.pin import Bookmark, Pin


class BookmarksInReflow:
    """Make it just before the engine's reflow, and call `finish` once rows are counted again."""

    def __init__(self, bookmarks: Iterable[Bookmark], terminal: Terminal, scrolled: int) -> None:
        self._terminal = terminal
        first = scrolled - terminal.history
        self._pins = [
            (bookmark, Pin(terminal, bookmark.line - first))
            for bookmark in bookmarks
            if not terminal.alternate and first <= bookmark.line < scrolled + terminal.rows
        ]

    def finish(self, scrolled: int) -> None:
        for bookmark, pin in self._pins:
            if (row := pin.row()) is not None:
                bookmark.line = scrolled - self._terminal.history + row
        self._pins.clear()  # here, and not in whichever thread would collect them


@contextmanager
def showing_primary(
    terminal: Terminal, feed: Callable[[bytes], None], cursor_on_primary: tuple[int, int] | None
) -> Iterator[None]:
    """The primary screen reflows even while the alternate one hides it. `feed` is the screen's.

    Mode 47 switches screens without clearing either, but it takes the cursor along.
    """

    def switch(mode: bytes, cursor: tuple[int, int]) -> None:
        feed(b"%s\x1b[%d;%dH" % (mode, cursor[1] + 1, cursor[0] + 1))

    if not terminal.alternate:
        yield
        return
    cursor = terminal.cursor
    switch(b"\x1b[?47l", cursor_on_primary or cursor)
    yield
    switch(b"\x1b[?47h", cursor)

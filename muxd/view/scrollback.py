"""How much of each pane's history one client's terminal has been sent, so that none goes twice."""

from weakref import WeakKeyDictionary

from muxd.pane.pane import Pane
from muxd.screen.pin import Bookmark

# Every output message carries the summary, so it is kept short.
_MOST_SUMMARIZED = 16


class Scrollback:
    """A bookmark for each pane, at the first line that one terminal has not been sent.

    `newest` is the number of the pane whose lines came last.
    """

    def __init__(self) -> None:
        self.newest: int | None = None
        self._seen: WeakKeyDictionary[Pane, Bookmark] = WeakKeyDictionary()

    def first_unsent(self, pane: Pane) -> Bookmark | None:
        return self._seen.get(pane)

    def note(self, pane: Pane, first_unsent: Bookmark) -> None:
        self._seen.pop(pane, None)  # so that it comes last in the summary
        self._seen[pane] = first_unsent

    def summary(self) -> tuple[tuple[int, int, int], ...]:
        """For the next server: the number, line and erasures of the panes that were shown last."""
        entries = [(pane.number, seen.line, seen.erasures) for pane, seen in self._seen.items()]
        return tuple(entries[-_MOST_SUMMARIZED:])

    def inherit(self, pane: Pane, line: int, erasures: int) -> None:
        """Take on one entry of another server's summary."""
        bookmark = pane.screen.bookmark(min(line, pane.screen.scrolled))
        bookmark.erasures = erasures
        self.note(pane, bookmark)

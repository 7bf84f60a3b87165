"""Copy mode's last search: it moves the cursor to the matches, and says which to highlight."""

from collections.abc import Iterator

from muxd.input.copying.search import Search
from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot, Text
from muxd.input.copying.viewport import Viewport
from muxd.screen.steps import Steps
from muxproto.wire.errors import LimitExceeded


class Finder:
    """`step` is the direction of the `search`, whose matches show while it `is_shown`.

    With emacs's keys, tmux's searches leave the cursor after a match that they went forwards to.
    """

    def __init__(self, text: Text, view: Viewport, is_emacs: bool) -> None:
        self._text = text
        self._view = view
        self._is_emacs = is_emacs
        self.wraps = True
        self.search: Search | None = None
        self.step = -1
        self.is_shown = self.has_timed_out = self.is_count_partial = False
        self.count = 0
        self._counted: Search | None = None
        self._is_after_match = False
        # Where the cursor and the view were when a search began that follows what is typed.
        self._origin: tuple[Spot, int] | None = None

    def start(self, needle: str, reading: str, step: int, times: int = 1) -> Steps[bool]:
        """With no needle, the last one is used again. Returns whether anything was found."""
        known = self.search and (self.search.needle, self.search.reading)
        if needle and known != (needle, reading):
            self.search = Search(self._text, needle, reading)
            self.is_shown = False
        self.step = step
        return (yield from self.find(step, times))

    def start_from_row(self, text: str) -> Steps[None]:
        """Look for this text downwards, from the very start of the cursor's row."""
        self.search = search = Search(self._text, text, "text")
        if match := (yield from search.next(Spot(self._view.cursor.y, -1), 1, wraps=False)):
            self._view.place(match.start)
            self.is_shown = True
            self._is_after_match = False
            self._counted = search
            self.count, self.is_count_partial = yield from search.count()

    def follow_typing(self, needle: str, step: int) -> Steps[None]:
        """Each new needle is looked for from where the first one was."""
        view = self._view
        if self._origin is None:
            self._origin = view.cursor, view.scrolled
        elif self.search and self.search.needle != needle:
            cursor, view.scrolled = self._origin
            view.place(cursor)
        self.is_shown = bool(needle) and (yield from self.start(needle, "text", step))

    def find(self, step: int, times: int) -> Steps[bool]:
        if (search := self.search) is None:
            return False
        view = self._view
        rests_after = self._is_emacs and step > 0 and search.reading != "either"
        self.has_timed_out = False
        try:
            for _ in range(times):
                y, x = view.cursor
                if rests_after:
                    x -= 1
                elif step > 0 and (at := self.at_cursor()) and at.start <= view.cursor < at.end:
                    y, x = at.end.y, at.end.x - 1
                if (match := (yield from search.next(Spot(y, x), step, self.wraps))) is None:
                    return False
                view.leap(match.start)
                view.place(match.end if rests_after else match.start)
                self.is_shown = True
                self._is_after_match = rests_after
            if self._counted is not search:
                self._counted = search
                self.count, self.is_count_partial = yield from search.count()
        except LimitExceeded:
            self.has_timed_out = True
            self.hide()
            raise
        return True

    def hide(self) -> None:
        self.is_shown = False
        self._origin = None

    def matches(self) -> Iterator[Region]:
        """Those in view."""
        return self.search.touching(self._view.rows) if self.search and self.is_shown else iter(())

    def at_cursor(self) -> Region | None:
        """The match that the cursor is on, or else just after."""
        cursor = self._view.cursor
        near = [each for each in self.matches() if each.start <= cursor <= each.end]
        return near[0 if self._is_after_match else -1] if near else None

    def is_current(self, match: Region) -> bool:
        cursor = self._view.cursor
        if self._is_after_match:
            return match.start < cursor <= match.end
        return match.start <= cursor < match.end

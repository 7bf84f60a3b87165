"""Waits for a pane to show some text or to fall quiet. Nothing here polls."""

import math
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import trio

from muxd.base.pattern import Pattern
from muxd.pane.output_watcher import ScreenText, SharedOutputWatcher, screen_text, watching
from muxd.pane.pane import Pane
from muxd.pane.plain import readable
from muxd.pane.spool import MAX_SPOOL
from muxd.screen.excerpts import cursor_position
from muxproto.wire.errors import LimitExceeded, Refused

if TYPE_CHECKING:
    from regex import Match

# A match may reach back this many characters into output that was searched already.
MAX_OVERLAP = 4096
# The marks of one pane whose place on the screen is remembered.
MAX_MARKS = 256
_PROGRESS = 64 << 10  # bytes of output between calls of `progress`
# Less than a pane's slice, so that the reading of a flood keeps most of the time.
_TURN_SECONDS = 0.0003
# A line on which nothing more was printed for this long ends where it stands.
PAUSE_SECONDS = 0.1

# Each pane's screen at its latest mark.
_marked: WeakKeyDictionary[Pane, ScreenText] = WeakKeyDictionary()


def mark(pane: Pane) -> int:
    """This moment, for a later wait to start from."""
    _marked[pane] = ScreenText(pane)
    screen, marks = pane.screen, pane.log.marks
    if not screen.alternate:
        marks.setdefault(pane.ring.end, cursor_position(screen))
        if len(marks) > MAX_MARKS:
            del marks[next(iter(marks))]
    return pane.ring.end


async def for_text(
    pane: Pane, pattern: Pattern, start: int, after_mark: bool, progress: Callable[[int], None]
) -> "Match[str]":
    """Searches the output from ring offset `start`, and the screen as it changes.

    After a mark, the screen counts only if it is known not to have matched at the mark. `progress`
    is told now and then of an offset from which another server could take the search up.
    """
    with trio.CancelScope(shield=True):  # however short the time-out, the screen gets one look
        await pane.until_current()
    if start < pane.ring.start:
        raise _missed(pane.ring.start - start)
    told = None
    timed_out = False
    with watching(pane) as watcher:
        search = _Search(pane, watcher, pattern, start, after_mark)
        if not after_mark and (found := search.on_screen()):
            return found
        while True:
            if found := search.in_output():
                return found
            if search.resume_at > (told or start) + _PROGRESS:
                progress(told := search.resume_at)
            if search.is_behind():
                await watcher.turn()
                continue
            if watcher.spool.missed:
                raise _missed(watcher.spool.missed)
            if found := search.in_unfinished_line() or search.on_screen():
                return found
            if pane.has_ended:
                problem = f"{pane.id} ended without printing {pattern.shown}"
                raise Refused(problem).with_detail(screen_text(pane))
            if told is None:
                progress(told := start)
            # A deferred match gets one pause, however short the time-out.
            patience = search.patience()
            with trio.move_on_after(patience, shield=patience < math.inf and not timed_out):
                await pane.more_output()
                await watcher.turn()
            timed_out = trio.current_effective_deadline() <= trio.current_time()


class _Search:
    """One wait's search, which sees a line's edge only where there is one.

    Output comes in pieces, so the end of what has come may be the middle of a line. A match that
    depends on that end is deferred until the program pauses there, as it does at a prompt.
    """

    def __init__(
        self,
        pane: Pane,
        watcher: SharedOutputWatcher,
        pattern: Pattern,
        start: int,
        after_mark: bool,
    ) -> None:
        self._pane = pane
        self._watcher = watcher
        self._pattern = pattern
        self._searched = watcher.from_offset(start)
        self.resume_at = start
        # The first character is there so that ^ knows whether a line starts after it.
        self._text = readable(pane.ring.before(start, MAX_OVERLAP))[-1:] or "\n"
        if not after_mark and start == pane.ring.end:
            self._text = pane.screen.line_before_cursor()
        marked = _marked.get(pane)
        at_start = marked if marked and marked.offset == start else None
        self._screen_counts = cache(
            lambda: not after_mark or (at_start is not None and not _on_screen(pattern, at_start))
        )
        self._deferred_on_screen = self._deferred_in_output = False

    def is_behind(self) -> bool:
        """Whether there is text that it has yet to search."""
        passage = self._watcher.after(self._searched)
        while passage and passage.start == passage.end:
            passage = self._watcher.after(passage)
        return passage is not None

    def in_output(self) -> "Match[str] | None":
        """Searches on for one turn, or until it is no longer behind."""
        watcher, deadline = self._watcher, time.monotonic() + _TURN_SECONDS
        if (kept_for_us := watcher.spool.offset - self._searched.end) > MAX_SPOOL:
            raise _missed(kept_for_us)
        while passage := watcher.after(self._searched):
            self._searched = passage
            if passage.text:
                self._text = self._text[-MAX_OVERLAP - 1 :] + passage.text
                self.resume_at = passage.start
                if found := self._search_output(may_end_here=passage.end == self._pane.ring.end):
                    return found
                if time.monotonic() > deadline:
                    break
        return None

    def in_unfinished_line(self) -> "Match[str] | None":
        return self._search_output(may_end_here=True) if self._deferred_in_output else None

    def on_screen(self) -> "Match[str] | None":
        if not self._screen_counts():
            return None
        found = _on_screen(self._pattern, self._watcher.screen)
        if found and not found.string[found.end() :].strip() and self._may_go_on():
            self._deferred_on_screen = True
            return None
        return found

    def patience(self) -> float:
        """How long to wait for more output before looking again."""
        is_deferred = self._deferred_on_screen or self._deferred_in_output
        self._deferred_on_screen = False
        return PAUSE_SECONDS if is_deferred else math.inf

    def _search_output(self, may_end_here: bool) -> "Match[str] | None":
        found = self._pattern.search(self._text, 1)
        at_end = found and found.end() == len(self._text) and self._pattern.looks_ahead
        self._deferred_in_output = bool(at_end) and not (may_end_here and has_paused(self._pane))
        return None if self._deferred_in_output else found

    def _may_go_on(self) -> bool:
        """Whether more may yet be printed on the screen's last line, and undo a match there."""
        mid_line = self._pane.screen.cursor[0] > 0
        return self._pattern.looks_ahead and mid_line and not has_paused(self._pane)


def has_paused(pane: Pane) -> bool:
    """Whether the program has printed all that it will for now."""
    if pane.has_ended or pane.has_unread_output():  # it may be the server that paused
        return pane.has_ended
    return time.monotonic() - pane.output.printed_at >= PAUSE_SECONDS or pane.program.is_reading()


async def for_quiet(pane: Pane, seconds: float) -> None:
    while not pane.has_ended:
        with trio.move_on_after(seconds) as quiet:
            await pane.more_output()
        if quiet.cancelled_caught:
            return


def _on_screen(pattern: Pattern, screen: ScreenText) -> "Match[str] | None":
    return next(filter(None, (pattern.search(text, 1) for text in screen.forms)), None)


def _missed(count: int) -> LimitExceeded:
    return LimitExceeded(f"{count} bytes of output went by unsearched: wait sooner, or print less")

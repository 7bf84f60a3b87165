"""Waits for a pane to show some text or to fall quiet. Nothing here polls."""

import math
import re
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from weakref import WeakKeyDictionary

import trio

from muxd.pane.pane import Pane
from muxd.pane.spool import Spool
from muxd.pattern import Pattern
from muxd.screen.export import without_padding
from muxd.scripting.plain import readable
from muxproto.errors import LimitExceeded, Refused

# A match may reach back this many characters into output that was searched already.
MAX_OVERLAP = 4096
_PROGRESS = 64 << 10
# A line on which nothing more was printed for this long ends where it stands.
_PAUSE_SECONDS = 0.1

# Each pane's latest mark, and its screen then.
_marked: WeakKeyDictionary[Pane, tuple[int, str]] = WeakKeyDictionary()


def screen_text(pane: Pane) -> str:
    return pane.screen.text(join=True) + "\n"


def mark(pane: Pane) -> int:
    """This moment, for a later wait to start from."""
    _marked[pane] = (pane.ring.end, _searchable_screen(pane))
    return pane.ring.end


async def for_text(
    pane: Pane, pattern: Pattern, start: int, after_mark: bool, progress: Callable[[int], None]
) -> re.Match[str]:
    """Searches the output from ring offset `start`, and the screen as it changes.

    After a mark, the screen counts only if it is known not to have matched at the mark. `progress`
    is told now and then of an offset from which another server could take the search up.
    """
    if start < pane.ring.start:
        raise _missed(pane.ring.start - start)
    search = _Search(pane, pattern, start, after_mark)
    told, timed_out = None, False
    with closing(Spool(pane, start)) as spool:
        if not after_mark and (found := search.on_screen()):
            return found
        while True:
            while data := spool.peek():
                spool.consume(len(data))
                if found := search.in_output(data, is_latest=not spool.size):
                    return found
                if spool.offset > (told or start) + _PROGRESS:
                    progress(told := spool.offset - len(data))
                if spool.size:
                    await trio.lowlevel.checkpoint()
            if spool.missed:
                raise _missed(spool.missed)
            if found := search.in_unfinished_line() or search.on_screen():
                return found
            if pane.has_ended:
                problem = f"{pane.id} ended without printing {pattern.shown}"
                raise Refused(problem).with_detail(screen_text(pane))
            if told is None:
                progress(told := start)
            # A held match gets one pause to prove itself, however short the time-out.
            patience = search.patience()
            with trio.move_on_after(patience, shield=patience < math.inf and not timed_out):
                await pane.more_output()
            timed_out = trio.current_effective_deadline() <= trio.current_time()


class _Search:
    """One wait's search, which sees a line's edge only where there is one.

    Output comes in pieces, so the end of what has come may be the middle of a line. A match that
    depends on that end is held until the program pauses there, as it does at a prompt.
    """

    def __init__(self, pane: Pane, pattern: Pattern, start: int, after_mark: bool) -> None:
        self._pane, self._pattern = pane, pattern
        # The first character is there so that ^ knows whether a line starts after it.
        self._text = _before(pane, start)
        if not after_mark and start == pane.ring.end:
            self._text = pane.screen.line_before_cursor()
        marked_at, marked = _marked.get(pane, (-1, ""))
        self._screen_counts = cache(
            lambda: not after_mark or (marked_at == start and not _on_screen(pattern, marked))
        )
        self._holding = self._held_in_output = False

    def in_output(self, data: bytes, is_latest: bool) -> re.Match[str] | None:
        self._text = self._text[-MAX_OVERLAP - 1 :] + readable(data)
        return self._search_output(may_end_here=is_latest)

    def in_unfinished_line(self) -> re.Match[str] | None:
        return self._search_output(may_end_here=True) if self._held_in_output else None

    def on_screen(self) -> re.Match[str] | None:
        if not self._screen_counts():
            return None
        found = _on_screen(self._pattern, _searchable_screen(self._pane))
        if found and not found.string[found.end() :].strip() and self._may_go_on():
            self._holding = True
            return None
        return found

    def patience(self) -> float:
        """How long to wait for more output before looking again."""
        holding, self._holding = self._holding or self._held_in_output, False
        return _PAUSE_SECONDS if holding else math.inf

    def _search_output(self, may_end_here: bool) -> re.Match[str] | None:
        found = self._pattern.search(self._text, 1)
        at_end = found and found.end() == len(self._text) and self._pattern.looks_ahead
        self._held_in_output = bool(at_end) and not (may_end_here and self._has_paused())
        return None if self._held_in_output else found

    def _may_go_on(self) -> bool:
        """Whether more may yet be printed on the screen's last line, and undo a match there."""
        mid_line = self._pane.screen.cursor[0] > 0
        return self._pattern.looks_ahead and mid_line and not self._has_paused()

    def _has_paused(self) -> bool:
        pane = self._pane
        quiet = time.monotonic() - pane.printed_at >= _PAUSE_SECONDS
        # It may be the server that paused, as for a slow search.
        return pane.has_ended or (quiet and not pane.program.has_unread_output())


async def for_quiet(pane: Pane, seconds: float) -> None:
    while not pane.has_ended:
        with trio.move_on_after(seconds) as quiet:
            await pane.more_output()
        if quiet.cancelled_caught:
            return


def _on_screen(pattern: Pattern, whole: str) -> re.Match[str] | None:
    """With and without the spaces at the ends of rows, since nobody can see which are there."""
    trimmed = without_padding(whole)
    return pattern.search(trimmed, 1) or (pattern.search(whole, 1) if whole != trimmed else None)


def _searchable_screen(pane: Pane) -> str:
    return pane.screen.character_above() + screen_text(pane)


def _before(pane: Pane, offset: int) -> str:
    """The last character that was printed before this place in the ring."""
    ring = pane.ring
    return readable(ring.read(max(offset - MAX_OVERLAP, ring.start), offset))[-1:] or "\n"


def _missed(count: int) -> LimitExceeded:
    return LimitExceeded(f"{count} bytes of output went by unsearched: wait sooner, or print less")

"""A pane's screen: the engine, its answers to queries, and a count of the lines it has scrolled."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakSet

from muxd.base.image_file import Pixels
from muxd.screen import disputed
from muxd.screen.answers import Appearance, answer_to, size_report
from muxd.screen.blank_rows import blank_rows_after, leave_blank_rows
from muxd.screen.clearing import RedrawFilter, erases_screen, keeping_lines
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL, FrozenScreen, whole_copy
from muxd.screen.grid import Grid
from muxd.screen.history_limit import HistoryLimit
from muxd.screen.history_text import HistoryText
from muxd.screen.joining import with_emoji_joined
from muxd.screen.links import LinkRation
from muxd.screen.modes import LiveModes
from muxd.screen.numbering import AnchorInReflow
from muxd.screen.old_history import OldHistory
from muxd.screen.painted import Row
from muxd.screen.pin import Bookmark
from muxd.screen.prompt_redraw import PromptRedraw
from muxd.screen.reflow import BookmarksInReflow, showing_primary
from muxd.screen.reflow_memory import QUICK_CELLS, ReflowMemory
from muxd.screen.rewrites import rewritten
from muxd.screen.scroll_counter import ScrollCounter
from muxd.screen.settings import Settings
from muxd.screen.snapshot import Snapshot
from muxd.screen.steps import Steps, long_call
from muxd.screen.style import Style
from muxd.screen.tabs import TabMarker
from muxd.screen.wraps import feed_ending_wraps

if TYPE_CHECKING:
    from muxd.screen.placements import Placements

# A history of more cells than this is reflowed a little at a time.
_LONG_CELLS = 8_000_000
# Up to this many rows of history are copied without a thread.
_SHORT_HISTORY = 1000
_ERASE_HISTORY = b"\x1b[3J"


class Screen(Grid):
    """A pane's live screen, and the only way to the engine behind it. The pane owns it.

    `happened` gathers BELL, TITLE_CHANGED, PWD_CHANGED and IMAGES_CHANGED until the pane clears it.
    """

    def __init__(
        self,
        terminal: Terminal,
        history: int,
        widest: int = 0,
        settings: Settings | None = None,
    ) -> None:
        super().__init__(terminal)
        self.lending = terminal.lending
        self.settings = settings or Settings()
        self.modes = LiveModes(terminal, self.settings)
        self.redraws = RedrawFilter()
        self.prompt = PromptRedraw()
        self.happened: set[str] = set()
        for event in ("BELL", "TITLE_CHANGED", "PWD_CHANGED"):
            terminal.on(event, partial(self.happened.add, event))
        self.top_at_resize = 0
        # Whether a new width leaves the rows below the cursor blank, as tmux does.
        self.keeps_blank_rows = False
        # The cursor and the rows of history when the program last went to the alternate screen.
        self.cursor_on_primary: tuple[int, int] | None = None
        self.history_on_primary: int | None = None
        # How often the history has been erased, and the first line after the last erasure.
        self.erasures = self.erased_up_to = 0
        self.alternate = terminal.alternate
        self.reply: Callable[[bytes], None] = lambda _: None
        self._memory = ReflowMemory()
        self.history_text = HistoryText()
        self._links = LinkRation(terminal)
        self._tabs = TabMarker(terminal, self.settings)
        self._old_history = OldHistory(terminal)
        self._limit = HistoryLimit(terminal, history, widest)
        self._bookmarks: WeakSet[Bookmark] = WeakSet()
        self._counter = ScrollCounter(terminal)
        # Made for the first image.
        self.placements: Placements | None = None
        self._count_lines()
        self._appearance = Appearance()
        terminal.set_default_colors(*self._appearance[:2])

    @classmethod
    def blank(cls, cols: int, rows: int, history: int) -> "Screen":
        return cls(Terminal.blank(cols, rows), history)

    @property
    def size(self) -> tuple[int, int]:
        return self.cols, self.rows

    @property
    def widest(self) -> int:
        """The greatest width that it has had."""
        return self._limit.widest

    @property
    def history_limit(self) -> int:
        return self._limit.lines

    @property
    def is_history_whole(self) -> bool:
        return not self._old_history

    @property
    def is_lent(self) -> bool:
        """Whether a thread has the engine, so that any use of the screen would block."""
        return self.lending.loan is not None

    @property
    def pen(self) -> Style:
        """The style of text that is printed now, without its link."""
        return self._terminal.pen

    @property
    def has_open_link(self) -> bool:
        return self._links.is_open

    @property
    def reported_directory(self) -> bytes:
        """The last OSC 7 or OSC 9;9, as the program wrote it."""
        return self._terminal.string("PWD")

    @property
    def margins(self) -> tuple[int, int]:
        """The first and last rows of the region that scrolls."""
        return self._terminal.margins[:2]

    @property
    def tab_stops(self) -> list[int]:
        return Snapshot(self._terminal, 0).tab_stops

    def painted_rows(self) -> list[Row]:
        """The visible rows, for a terminal with true colour. They cannot be cut or restyled."""
        return self._terminal.painted_screen()

    def answer_through(self, reply: Callable[[bytes], None]) -> None:
        """Say where the answers to the program's queries go, before any output is fed."""
        self.reply = reply
        self._terminal.answer_through(reply)

    def with_prompt_corrected(self, output: bytes) -> Iterator[bytes]:
        """The output in parts, each to be fed before the next is asked for."""
        return self.prompt.corrected(output, self._terminal)

    def rewritten(self, sequence: bytes) -> bytes:
        """What to show in place of a reset or a mouse mode."""
        return rewritten(sequence, self._terminal, self.settings)

    def keeping_lines(self, clear: bytes, output_before: bytes, keeps: bool) -> bytes:
        """What to show in place of a sequence that may clear the screen."""
        rows_to_keep = partial(self.redraws.rows_to_keep, self._terminal, self.scrolled)
        count = rows_to_keep if keeps else lambda: 0
        return keeping_lines(clear, self._terminal, self.settings, count, output_before)

    def feed(self, data: bytes, may_join: bool = True) -> None:
        """`data` may enter the alternate screen only at its start, or lines go uncounted.

        A caller that knows it to hold no part of a joined emoji can save the search for those.
        """
        # Erasing the history moves the pin that counts lines, so count on each side of that.
        *before, last = data.split(_ERASE_HISTORY) if ord("J") in data else [data]
        for part in before:
            self._feed(part, may_join)
            if self.anchor and not self.alternate:
                self.anchor = self.line_numbers().anchor_at(self.history)
            self._feed(_ERASE_HISTORY, False)
            if not self.alternate:
                self.erasures += 1
                self.erased_up_to = self.scrolled
                self._old_history.drop()
                self.history_text.passages.clear()
        self._feed(last, may_join)

    def _feed(self, data: bytes, may_join: bool) -> None:
        for part in self.placements.following(data) if self.placements else (data,):
            self._feed_part(part, may_join)

    def _feed_part(self, data: bytes, may_join: bool) -> None:
        terminal = self._terminal
        # Each filter looks at the screen between the parts that it yields, so they are nested.
        for admitted in self._links.admitted(data):
            for joined in with_emoji_joined(terminal, admitted) if may_join else (admitted,):
                for part in self._tabs.marked(joined):
                    feed_ending_wraps(terminal, part)
        self.alternate = terminal.alternate
        self._count_lines()
        self._links.scrolled_to(self.scrolled)

    def use_placements(self) -> "Placements":
        from muxd.screen.placements import Placements

        changed = partial(self.happened.add, "IMAGES_CHANGED")
        self.placements = self.placements or Placements(self._terminal, self.scrolled, changed)
        return self.placements

    def has_images_from(self, line: int) -> bool:
        """Whether any may be on the screen, or in the history from this line on."""
        return self.placements is not None and self.placements.has_any_from(line)

    def is_cleared_by(self, sequence: bytes, output_before: bytes) -> bool:
        return erases_screen(sequence, self._terminal, self.settings, output_before)

    def cursor_correction(self) -> bytes | None:
        """See `disputed.correction`."""
        return disputed.correction(self._terminal)

    def answer(self, query: bytes) -> None:
        answer = answer_to(query, self._terminal, self.settings, self._appearance)
        if answer is None:
            self._terminal.feed(query)
        elif answer:
            self.reply(answer)

    @property
    def cell(self) -> Pixels:
        """The size of a cell, as the program is told it."""
        return self._terminal.cell

    def set_cell(self, cell: Pixels) -> None:
        if cell != self.cell:
            self._terminal.cell = cell
            if self._terminal.mode(2048):
                self.reply(size_report(self._terminal))

    def look_like(self, appearance: Appearance) -> None:
        before = self._appearance
        self._appearance = appearance
        if appearance[:2] != before[:2] or appearance.scheme_report != before.scheme_report:
            self._terminal.set_default_colors(*appearance[:2])
            if self.modes.reports_theme:
                self.reply(appearance.scheme_report)

    def resize(self, cols: int, rows: int) -> None:
        for part in self.resizing(cols, rows):
            part()

    def is_slow_to_resize(self, cols: int) -> bool:
        """Whether to use a thread. Never in mode 2048, whose report the main thread must send."""
        is_slow = self._cells_to_reflow(cols) > QUICK_CELLS and not self._sets_history_aside(cols)
        return is_slow and not self._terminal.mode(2048)

    def make_room(self, cols: int, spare_memory: Callable[[int], int]) -> int | None:
        """Trims the history if a reflow would not fit. Returns the lines that it then keeps."""
        rows, is_partial = self._history_rows(), not self.is_history_whole
        fitting = self._memory.rows_that_fit(rows, is_partial, self.cols, cols, spare_memory)
        if fitting is not None:
            self._terminal.limit_history(ALL << 10, fitting)
            self.keep_history(fitting)
        return fitting

    def resizing(self, cols: int, rows: int) -> tuple[Callable[[], None], Callable[[], None]]:
        """Like `Terminal.resizing`, and keeps the bookmarks and the count of lines right."""
        terminal, placements = self._terminal, self.placements
        if placements:
            placements.stop_reading_flags()
        on_primary = partial(showing_primary, terminal, self.feed, self.cursor_on_primary)
        keeps_width = cols == terminal.cols
        self._advance_anchor()
        if sets_aside := self._sets_history_aside(cols):
            earlier = self._memory.rows_set_aside if self._old_history else 0
            self._memory.rows_set_aside = max(earlier, self._history_rows())
            self._rebuild_terminal(self._old_history.set_aside)
        self._limit.allow_for_reflow(cols)
        bookmarks = BookmarksInReflow(self._bookmarks, terminal, self.scrolled)
        images = anchor = None
        if self.anchor:
            with on_primary():
                anchor = AnchorInReflow(terminal, self.line_numbers())
        if placements:
            from muxd.screen.image_reflow import ImageReflow

            images = ImageReflow(placements, terminal, on_primary)
        blank = blank_rows_after(terminal, cols, rows) if self.keeps_blank_rows else None
        reflow, finish = terminal.resizing(cols, rows)

        def recount() -> None:
            finish()
            leave_blank_rows(terminal, blank)
            self._count_lines()
            self.top_at_resize = self.scrolled
            bookmarks.finish(self.scrolled)
            if anchor:
                with on_primary():
                    self.anchor = anchor.numbers(self.scrolled).anchor_above_screen()
            self.history_text.keep_between(0, self.scrolled - 1 if keeps_width else 0)
            if images:
                images.finish()
            if sets_aside and self._old_history:
                self._rebuild_terminal(self._old_history.make_extensible)

        return reflow, recount

    def whole_history(self, rows: int = ALL) -> Steps[None]:
        """After a resize, the old part of a very long history is missing until this has run.

        It stops once there are so many `rows`, and ends with no thread at work on the engine.
        """
        return self._old_history.take_back(rows)

    def keep_history(self, lines: int) -> None:
        if lines != self._limit.lines:
            self._limit.change(lines)
            self._count_lines()

    def bookmark(self, line: int) -> Bookmark:
        bookmark = Bookmark(line, self.erasures)
        self._bookmarks.add(bookmark)
        return bookmark

    def frozen(self, history: int) -> FrozenScreen:
        return FrozenScreen(self._terminal, self.settings, history)

    def copy(self, history: int = ALL) -> Steps[Grid]:
        """A copy that stays as it is, with at least so many rows of history if there are."""
        if history >= min(_SHORT_HISTORY, self.history):
            yield from self.whole_history()
        self._advance_anchor()
        images = self.placements.images(with_history=True) if self.placements else None
        state = self.scrolled, images, self.anchor
        if history < _SHORT_HISTORY:
            return Grid((yield from self.frozen(history).terminal()), *state)
        return Grid((yield from whole_copy(self._terminal, self.settings)), *state)

    def snapshot(self) -> Steps[bytes | None]:
        """All of it in the engine's own format, or None for the few screens that it fails on."""
        return long_call(self._terminal.snapshot, self.lending)

    def compress_history(self, interrupted: Callable[[], bool]) -> Steps[None]:
        """Make the history small. That needs a little memory, and without it nothing is done."""
        self.lending.reclaim()
        self._advance_anchor()
        is_more = True
        while is_more and not interrupted():
            is_more = yield from long_call(self._terminal.compress_some, self.lending)

    def release_rows(self) -> None:
        """Free the memory that reading rows takes, for a screen that nobody is viewing."""
        self._terminal.release_rows()

    def _advance_anchor(self) -> None:
        """Count the new lines now, since their rows are about to become slow to read."""
        if self.anchor and not self.alternate:
            self.line_numbers()

    def _cells_to_reflow(self, cols: int) -> int:
        old_cols = self._terminal.cols
        return 0 if cols == old_cols else self._history_rows() * max(cols, old_cols)

    def _sets_history_aside(self, cols: int) -> bool:
        is_partial = bool(self._old_history) and cols != self._terminal.cols
        return is_partial or self._cells_to_reflow(cols) > _LONG_CELLS

    def _rebuild_terminal(self, rebuild: Callable[[], None]) -> None:
        self._counter.start_again()
        rebuild()
        self._count_lines()

    @property
    def primary_history(self) -> int:
        """Like `history`, also while the alternate screen hides that."""
        if self.alternate and self.history_on_primary is not None:
            return self.history_on_primary
        return self._history_rows()

    def _history_rows(self) -> int:
        """An estimate, while the alternate screen hides the primary one."""
        if self.alternate:
            return min(self.scrolled, self._limit.rows)
        return self._terminal.history

    def _count_lines(self) -> None:
        if not self.alternate:
            self._count_history()
        if self.placements:
            self.placements.scrolled_to(self.scrolled, self.alternate)

    def _count_history(self) -> None:
        history = self._terminal.history
        self.scrolled += self._counter.added(history)
        if history and not self._limit.lines:
            self.anchor = self.anchor and self.line_numbers().anchor_at(history)
            self._limit.drop_all()
            self._counter.added(history := 0)
        self.history_on_primary = history
        if not self._old_history:
            self._limit.follow(history, self.scrolled)

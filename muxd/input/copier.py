"""Opens and closes copy mode on panes."""

import time
from collections.abc import Callable
from functools import partial

from muxd.input.copying.mode import CopyMode
from muxd.input.copying.prompts import unread_notice
from muxd.input.copying.state import CopyState
from muxd.input.tables import Model
from muxd.model.events import CoverChanged
from muxd.pane.pane import Pane
from muxd.screen.grid import Grid, grid_of
from muxd.screen.steps import Steps
from muxd.view.scene import Covers
from muxproto.wire.errors import MuxError

# The most lines of commands' output that one pane's view mode holds. The oldest go.
_MOST_LINES = 10_000


class Copier:
    """The copy modes among some `covers`. As in tmux, the `editor` picks the default keys."""

    def __init__(self, registry: Model, covers: Callable[[], Covers]) -> None:
        self._registry = registry
        self._covers = covers
        self.editor = b""

    def on(self, pane: Pane) -> CopyMode | None:
        cover = self._covers().get(pane)
        return cover if isinstance(cover, CopyMode) else None

    def keys(self, pane: Pane) -> str:
        chosen: str = self._registry.option("copy_keys", pane)
        by_editor = "vi" if b"vi" in self.editor.rpartition(b"/")[2] else "emacs"
        return by_editor if chosen == "auto" else chosen

    def use(
        self, pane: Pane, act: Callable[[CopyMode], Steps[None] | None], source: Pane | None = None
    ) -> Steps[str | None]:
        """Act on the pane's copy mode, opening it first if need be. Returns what was copied.

        A new one shows the `source`, if there is one, in the pane's place.
        """
        covers, mode = self._covers(), self.on(pane)
        is_new = mode is None
        if mode is None:
            grid = yield from (source or pane).screen.copy()
            mode = self._new(pane, grid, self.keys(pane), source=source)
            covers.open(pane, mode)
        try:
            yield from self.fit(pane)
            yield from act(mode) or ()
            if is_new and not mode.bar.notice:
                mode.bar.notice = unread_notice(mode.browser.text, mode.browser.view.rows)
            if mode.wants_new_copy:
                mode.refresh((yield from pane.screen.copy()))
                mode.pane_fact = partial(_pane_fact, pane, pane.ring.end)
        except MuxError:
            mode.done |= is_new
            raise
        finally:
            if search := mode.browser.finder.search:
                covers.searches[pane] = search.needle, search.reading
            if mode.done and covers.get(pane) is mode:
                covers.close(pane)
            self._registry.events.announce(CoverChanged(pane))
        copied = mode.copied
        mode.copied = None
        return copied

    def open_afresh(
        self, pane: Pane, act: Callable[[CopyMode], Steps[None]], on_primary: bool
    ) -> Steps[str | None]:
        """Like `use`, on the pane as it is now, or on the screen that a program hides."""
        grid = yield from pane.screen.copy()
        grid = grid.primary() if on_primary else grid
        self._covers().open(pane, self._new(pane, grid, self.keys(pane)))
        return (yield from self.use(pane, act))

    def fit(self, pane: Pane) -> Steps[None]:
        """Wrap the pane's copy mode afresh, if the pane has changed its size."""
        if (mode := self.on(pane)) and mode.size != pane.size:
            yield from mode.reflow(pane.size)
            self._registry.events.announce(CoverChanged(pane))

    def show_lines(self, pane: Pane, lines: list[str]) -> None:
        """In the pane's place, after any that it shows already."""
        shown = self.on(pane)
        lines = (((shown and shown.lines) or []) + lines)[-_MOST_LINES:]
        self._covers().open(
            pane, self._new(pane, grid_of(lines, *pane.size), self.keys(pane), lines)
        )

    def reopen(self, pane: Pane, state: CopyState) -> Steps[None]:
        """Copy mode as an earlier server had it, on the screen as it is now."""
        grid = (
            (yield from pane.screen.copy())
            if state.lines is None
            else grid_of(state.lines, *pane.size)
        )
        mode = self._new(pane, grid, state.keys, state.lines)
        mode.restore(state)
        self._covers().open(pane, mode)

    def _new(
        self,
        pane: Pane,
        grid: Grid,
        keys: str,
        lines: list[str] | None = None,
        source: Pane | None = None,
    ) -> CopyMode:
        option = partial(self._registry.option, holder=pane)
        mode = CopyMode(grid, keys, option, lines, (source or pane).log)
        if lines is None:
            mode.pane_fact = partial(_pane_fact, pane, pane.ring.end)
        else:
            mode.pane_fact = partial(_fact_of_lines, int(time.time()))
        if search := self._covers().searches.get(pane):
            mode.recall_search(*search)
        return mode


def _fact_of_lines(printed_at: int, name: str, top_line: int) -> object:
    """Only a line that has scrolled off the screen has a time."""
    return printed_at if name == "top_line_time" and top_line < 0 else None


def _pane_fact(pane: Pane, seen_up_to: int, name: str, top_line: int) -> object:
    if name == "top_line_time":
        return pane.line_times.of(top_line)
    return pane.ring.end > seen_up_to if name == "pane_unseen_changes" else None

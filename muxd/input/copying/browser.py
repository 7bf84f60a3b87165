"""What copy mode's actions do to the cursor, the selection and the mark."""

from functools import partial

from muxd.input.copying.finder import Finder
from muxd.input.copying.motions import (
    LEAPS,
    MOTIONS,
    Jump,
    Motion,
    line_start,
    past_line,
    word_edge,
)
from muxd.input.copying.prompts import to_output, to_prompt
from muxd.input.copying.search_bar import step_of
from muxd.input.copying.selection import Region, Selection
from muxd.input.copying.text import Spot, Text
from muxd.input.copying.viewport import Viewport
from muxd.screen.steps import Steps

_UNITS = {"c": "characters", "w": "words", "l": "lines"}


class Browser:
    """A text, and the user's place in it. With `is_block`, a selection is a rectangle."""

    def __init__(self, text: Text, cursor: Spot, is_emacs: bool) -> None:
        self.text = text
        self.is_emacs = is_emacs
        self.view = Viewport(text, cursor)
        self.finder = Finder(text, self.view, is_emacs)
        self.selection: Selection | None = None
        self.is_block = False
        self.mark: Spot | None = None
        self.jump: Jump | None = None
        self._first_cursor = cursor
        # In a selection of lines, the cursor keeps to their starts while it is above the anchor.
        self._is_above = False

    @property
    def _is_free(self) -> bool:
        """A block's corner can go anywhere."""
        return self.is_block and self.selection is not None

    def move(self, action: str, count: int) -> Steps[None]:
        """Does nothing for an action that is not a movement."""
        view, step, is_free = self.view, step_of(action), self._is_free
        last = view.rows[-1] - view.top
        match action:
            case "line-end" | "past-line" if is_free:
                view.place(Spot((yield from past_line(self.text, view.cursor)).y, self.text.cols))
            case _ if action in MOTIONS or action in LEAPS:
                yield from self.repeat((MOTIONS | LEAPS)[action], count, action in LEAPS)
            case "left" | "right":
                yield from self.repeat(partial(self._beside, step=step), count)
            case "jump-again" | "jump-reverse" if self.jump:
                yield from self.repeat(self.jump._replace(step=self.jump.step * step).motion, count)
            case "previous-prompt" | "next-prompt" | "previous-output" | "next-output":
                before = view.cursor
                motion = to_prompt if action.endswith("prompt") else to_output
                yield from self.repeat(partial(motion, step=step), count)
                if view.cursor != before:
                    view.show_first(view.cursor)
            case "up" | "down" | "scroll-up" | "scroll-down":
                self._move_rows(step * count, action.startswith("scroll"))
            case "page-up" | "page-down" | "half-page-up" | "half-page-down":
                page = view.height // 2 if action.startswith("half") else view.height - 2
                view.page(step * count * max(page, 1), is_free)
            case "top":
                view.place(Spot(0, 0))
            case "bottom":
                view.place(Spot(self.text.rows[-1], self.text.length(self.text.rows[-1])))
            case "top-line" | "middle-line" | "bottom-line":
                view.place(Spot(view.top + {"t": 0, "m": last // 2, "b": last}[action[0]], 0))
            case "middle-row":
                view.place(Spot(view.top + (last + 1) // 2, view.cursor.x))
            case "middle-column":
                view.place(Spot(view.cursor.y, view.width // 2))
            case "scroll-top" | "centre" | "scroll-bottom":
                view.bring_cursor_to({"scroll-top": 0, "centre": last // 2}.get(action, last))
            case "first-unread" if (row := self.text.first_unread) is not None:
                view.show_first(Spot(max(row - 1, 0), 0))  # the position covers the top row's label
                view.place(Spot(row, 0))
            case "set-mark":
                self.mark = view.cursor
            case "jump-to-mark":
                spot = self.mark or self._first_cursor
                self.mark = view.cursor
                view.show_first(spot)

    def repeat(self, motion: Motion, count: int, leaps: bool = False) -> Steps[None]:
        view = self.view
        for _ in range(count):
            before = view.cursor
            (view.leap if leaps else view.place)((yield from motion(self.text, before)))
            if view.cursor == before:
                break
            yield None

    def go_to_line(self, back: int) -> None:
        """So many rows back from the bottom."""
        view = self.view
        y, x = view.cursor
        view.place(Spot(y + view.shift(view.scrolled - back), x))

    def select(self, action: str, count: int = 1, text: str = "") -> Steps[None]:
        """Does nothing for an action that is not about the selection."""
        view, old = self.view, self.selection
        match action:
            case "select-characters" | "select-between":
                self.selection = Selection(view.cursor, "characters", action != "select-between")
            case "select-lines":
                view.place((yield from line_start(self.text, view.cursor)))
                self._select_units("lines")
                view.to_row((yield from past_line(self.text, view.cursor)).y + count - 1)
                view.place((yield from past_line(self.text, view.cursor)))
            case "select-words":
                word = yield from self._word_from_cursor()
                view.place(word.start)
                self._select_units("words")
                view.place(word.end if self.is_emacs else Spot(word.end.y, max(word.end.x - 1, 0)))
            case "select-block" | "block-toggle" | "block-on" | "block-off":
                self.is_block = {"block-on": True, "block-off": False}.get(
                    action, not self.is_block
                )
                if action == "select-block" and old is None:
                    self.is_block = True
                    self.selection = Selection(view.cursor, "characters", holds_its_end=True)
                self._leave_blanks()
            case "selection-mode" if old:
                self.selection = old._replace(unit=_UNITS.get(text[:1].lower(), "characters"))
            case "stop-selection" if old:
                self.selection = yield from self._by_characters(old)
            case "other-end" if old and count % 2:
                anchor, unit, holds_its_end, end = yield from self._by_characters(old)
                assert end
                ends = (anchor, end) if old.stopped else (end, anchor)
                self.selection = Selection(ends[0], unit, holds_its_end)
                view.place(ends[1])
            case "clear-selection":
                self.selection = None
                self._leave_blanks()

    def selected_text(self) -> Steps[str]:
        """With no selection, that of the match at the cursor."""
        if self.selection:
            return (yield from self.selection.read(self.text, self.view.cursor, self.is_block))
        match = self.finder.at_cursor()
        return (yield from match.read(self.text)) if match else ""

    def lines_text(self, count: int, is_whole: bool) -> Steps[str]:
        """From the cursor, or the start of its line, to the end of so many lines."""
        text, cursor = self.text, self.view.cursor
        start = (yield from line_start(text, cursor)) if is_whole else cursor
        end = yield from past_line(text, Spot(min(start.y + count - 1, text.rows[-1]), 0))
        return (yield from Selection(start, "characters", not self.is_emacs).read(text, end, False))

    def _move_rows(self, rows: int, scrolls: bool) -> None:
        view, selection = self.view, self.selection
        if scrolls:
            view.scroll(rows, self._is_free)
        else:
            view.to_row(view.cursor.y + rows, self._is_free)
        if selection and selection.unit != "characters" and not self.is_block:
            y = view.cursor.y
            self._is_above = self._is_above if y == selection.anchor.y else y < selection.anchor.y
            view.place(Spot(y, 0 if self._is_above else self.text.length(y)))

    def _beside(self, text: Text, spot: Spot, step: int) -> Steps[Spot]:
        yield None
        y, x = spot
        if step < 0:
            return Spot(y, x - 1) if x else Spot(y - 1, text.length(y - 1)) if y else spot
        if x < (text.cols if self._is_free else text.length(y)):
            return text.end_of(spot)
        return Spot(y + 1, 0) if y + 1 in text.rows else spot

    def _select_units(self, unit: str) -> None:
        self.is_block = self._is_above = False
        self.selection = Selection(self.view.cursor, unit, not self.is_emacs)

    def _word_from_cursor(self) -> Steps[Region]:
        """On a blank, that is the word before."""
        text, spot = self.text, self.view.cursor
        if text.character(spot).isspace():
            spot = yield from MOTIONS["previous-word"](text, spot)
        first, last = (yield from word_edge(text, spot, -1)), (yield from word_edge(text, spot, 1))
        return Region(first, text.end_of(last))

    def _by_characters(self, old: Selection) -> Steps[Selection]:
        """The same stretch of text, stopped at its end."""
        end = old.stopped or self.view.cursor
        if old.unit == "characters":
            return old._replace(stopped=end)
        first, last, _ = yield from old.region(self.text, end)
        last = Spot(last.y, max(last.x - old.holds_its_end, 0))
        anchor, end = (first, last) if old.anchor <= end else (last, first)
        return Selection(anchor, "characters", old.holds_its_end, end)

    def _leave_blanks(self) -> None:
        y, x = self.view.cursor
        self.view.place(Spot(y, min(x, self.text.length(y))))

"""Copy mode's state, and what keys and the mouse do to it."""

from collections.abc import Iterator

from muxd.input.copying import drawing
from muxd.input.copying.actions import KEYMAPS, OWN_KEYS
from muxd.input.copying.hints import Hint, hints_in
from muxd.input.copying.motions import JUMPS, MOTIONS, Jump, Motion, past_line
from muxd.input.copying.prompts import last_output, to_prompt
from muxd.input.copying.search import Search
from muxd.input.copying.search_bar import PROMPTS, SearchBar, step_of
from muxd.input.copying.selection import Region, Selection, Shape
from muxd.input.copying.state import CopyState
from muxd.input.copying.text import Spot, Text
from muxd.input.copying.viewport import Viewport, clamp
from muxd.screen.grid import Grid
from muxd.screen.line import BLANK, line_of
from muxd.screen.steps import Steps, at_once
from muxd.screen.style import Style
from muxd.view.frame import Picture
from muxproto.wire.errors import NotFound

_MAX_COUNT = 99_999
_SHAPES: dict[str, Shape] = {
    "select-characters": "characters",
    "select-between": "between",
    "select-lines": "lines",
    "select-block": "block",
    "select-words": "words",
}
_SELECT_ACTIONS: dict[str, str] = {shape: action for action, shape in _SHAPES.items()}
_CLICK_SHAPES: dict[int, Shape] = {2: "words", 3: "lines"}


class CopyMode:
    """One client's browsing of a copy of a screen. `copied` is the text that it has copied."""

    def __init__(self, grid: Grid, keys: str) -> None:
        self.done = False
        self.copied: str | None = None
        # Whether scrolling down to the bottom ends it, as when the wheel opened it.
        self.ends_at_bottom = False
        self._keymap = KEYMAPS[keys]
        self._emacs = keys == "emacs"
        self._text = Text(grid)
        self._first_line = grid.scrolled - grid.history
        x, y = grid.cursor
        self._view = Viewport(self._text, Spot(grid.history + y, x))
        self._selection: Selection | None = None
        self._pressed_at: Spot | None = None
        self._saved_spot: Spot | None = None
        self._count = 0
        self._awaiting_target: Jump | None = None
        self._jump: Jump | None = None
        self._bar = SearchBar(self._text, self._view)
        self._shows_position = True
        # While labels show: those that are left, without the letters that have been typed.
        self._hints: list[Hint] = []
        self._is_only_for_hints = True

    @property
    def at_bottom(self) -> bool:
        return not self._view.scrolled

    @property
    def selecting(self) -> bool:
        return self._selection is not None

    @property
    def wants_text(self) -> bool:
        """Whether the next key is part of an answer, and so means nothing in any table."""
        return bool(self._bar.prompt or self._awaiting_target or self._hints)

    def has_key(self, key: str) -> bool:
        return key in OWN_KEYS["emacs" if self._emacs else "vi"]

    def facts(self) -> dict[str, object]:
        """For formats, by the names of their variables."""
        view = self._view
        word = at_once(Selection(view.cursor, "words").region(self._text, view.cursor, view.rows))
        return {
            "copy_cursor_line": self._text.string(view.cursor.y).rstrip(),
            "copy_cursor_word": at_once(word.read(self._text)).strip(),
            "copy_cursor_x": view.cursor.x,
            "copy_cursor_y": view.cursor.y - view.top,
            "pane_search_string": self._bar.search.needle if self._bar.search else "",
            "rectangle_toggle": self._in_block,
            "scroll_position": view.scrolled,
            "selection_present": self.selecting,
        }

    def state(self) -> CopyState:
        def absolute(spot: Spot) -> Spot:
            return Spot(spot.y + self._first_line, spot.x)

        view, selection, awaited = self._view, self._selection, self._awaiting_target
        return CopyState(
            keys="emacs" if self._emacs else "vi",
            top=absolute(Spot(view.top, view.left)),
            cursor=absolute(view.cursor),
            selection=selection and (absolute(selection.anchor), selection.shape),
            mark=self._saved_spot and absolute(self._saved_spot),
            search=(self._bar.search.needle, self._bar.step) if self._bar.search else None,
            prompt=self._bar.prompt,
            typed=self._bar.editor.state(),
            jump=next((name for name, jump in JUMPS.items() if jump == awaited), None),
            repeats=self._count,
            shows_hints=bool(self._hints),
            ends_at_bottom=self.ends_at_bottom,
        )

    def restore(self, state: CopyState) -> None:
        text, view = self._text, self._view

        def in_text(spot: Spot) -> Spot:
            y = clamp(spot.y - self._first_line, 0, text.rows[-1])
            return Spot(y, clamp(spot.x, 0, text.cols - 1))

        view.shift(in_text(state.top).y - view.top)
        view.place(in_text(state.cursor))
        if state.selection:
            anchor, shape = state.selection
            self._selection = Selection(in_text(anchor), _SHAPES[_SELECT_ACTIONS[shape]])
        if state.search:
            self._bar.search = Search(text, state.search[0])
            self._bar.step = state.search[1]
        self._saved_spot = state.mark and in_text(state.mark)
        self._bar.prompt = state.prompt
        self._count = state.repeats
        self._bar.editor.restore(*state.typed)
        self._awaiting_target = JUMPS.get(state.jump or "")
        self._hints = hints_in(text, view.rows) if state.shows_hints else []
        self._is_only_for_hints = False
        self.ends_at_bottom = state.ends_at_bottom

    def picture(self, size: tuple[int, int], selected: Style = drawing.SELECTED) -> Picture:
        if min(size) < 1:
            return Picture([])
        view = self._view
        view.resize(*size)
        lines = drawing.highlighted(self._text, view.rows, self._highlights(selected))
        for label, _, (start, *_) in self._hints:
            if (y := start.y - view.top) in range(len(lines)):
                lines[y] = lines[y].overlaid(start.x, line_of(label, drawing.LABEL))
        lines = [line.cut(view.left, view.left + view.width) for line in lines]
        lines += [BLANK] * (view.height - len(lines))
        cursor = min(view.cursor.x - view.left, view.width - 1), view.cursor.y - view.top
        if self._shows_position and not self._hints:
            position = f"[{view.scrolled}/{view.history}]"
            lines[0] = drawing.with_position(lines[0], position, view.width)
        if self._bar.prompt or self._bar.notice:
            lines[-1], x = self._bar.row()
            cursor = (x, view.height - 1) if self._bar.prompt else cursor
        return Picture(lines, cursor)

    def press(self, key: str) -> Steps[None]:
        self._bar.notice = ""
        self._pressed_at = None
        count = self._count
        self._count = 0
        jump = self._awaiting_target
        self._awaiting_target = None
        digit = key.removeprefix("M-")
        if self._hints:
            self._pick(key)
        elif (prompt := self._bar.prompt) and key in ("Enter", "C-j"):
            self._bar.prompt = None
            yield from self._answer(prompt, self._bar.editor.accept())
        elif prompt:
            yield from self._bar.press(key, self._keymap)
        elif jump:
            if len(target := " " if key == "Space" else key) == 1:
                self._jump = jump._replace(target=target)
                yield from self._move(self._jump.motion, count or 1)
        elif len(digit) == 1 and digit in "0123456789" and (count or digit != "0"):
            self._count = min(count * 10 + int(digit), _MAX_COUNT)
        else:
            self._count = count
            yield from self.do(self._keymap.get(key, ""))

    def do(self, action: str, text: str = "") -> Steps[None]:
        """Carry out an action by its name. `text` answers what it would ask. Raises MuxError."""
        self._bar.notice = ""
        self._pressed_at = None
        self._hints = []
        self._is_only_for_hints &= action == "hints"
        count = self._count
        self._count = 0
        if action in JUMPS and text:
            self._jump = JUMPS[action]._replace(target=text[0])
            yield from self._move(self._jump.motion, count or 1)
        elif action in JUMPS:
            self._awaiting_target = JUMPS[action]
            self._count = count
        elif text and action in PROMPTS:
            self._bar.searched_in_prompt = False
            yield from self._answer(action, text)
        elif action != "escape" or not count:
            yield from self._act(action, count or 1)

    def repeat_next(self, count: int) -> None:
        self._count = min(count, _MAX_COUNT)

    def insert(self, text: str) -> None:
        """A match never spans lines, so only a paste's first line is taken."""
        if self._bar.prompt:
            self._bar.editor.insert("".join(text.splitlines()[:1]))

    def scroll(self, rows: int) -> None:
        view = self._view
        self._bar.notice = ""
        self._hints = []
        self._is_only_for_hints = False
        view.shift(rows)
        if view.cursor.y not in view.rows:
            self._to_row(clamp(view.cursor.y, view.top, view.rows[-1]))

    def point(self, x: int, y: int, clicks: int) -> None:
        self._bar.prompt = None
        self._bar.notice = ""
        self._pressed_at = spot = self._view.spot_at(x, y)
        self._view.place(spot)
        shape = _CLICK_SHAPES.get(clicks)
        self._selection = Selection(self._view.cursor, shape) if shape else None

    def drag(self, x: int, y: int) -> None:
        view = self._view
        if self._pressed_at is None:
            return
        view.shift(y - clamp(y, 0, view.height - 1))
        view.place(spot := view.spot_at(x, y))
        if not self._selection and spot != self._pressed_at:
            self._selection = Selection(self._pressed_at, "characters")

    def release(self) -> Steps[None]:
        pressed_at = self._pressed_at
        self._pressed_at = None
        if pressed_at and self._selection:
            yield from self._copy()

    def _act(self, action: str, count: int) -> Steps[None]:
        view, step = self._view, step_of(action)
        match action:
            case _ if action in MOTIONS:
                yield from self._move(MOTIONS[action], count)
            case _ if action in _SHAPES:
                self._select(_SHAPES[action])
            case _ if action in PROMPTS:
                self._bar.ask(action)
            case "left" | "right":
                yield from self._move(lambda _, spot: self._beside(spot, step), count)
            case "jump-again" | "jump-reverse" if self._jump:
                jump = self._jump._replace(step=self._jump.step * step)
                yield from self._move(jump.motion, count)
            case "search-again" | "search-reverse":
                yield from self._bar.find(self._bar.step * step, count)
            case "search-word-down" | "search-word-up":
                word = yield from Selection(view.cursor, "words").region(self._text, view.cursor)
                if needle := (yield from word.read(self._text)):
                    view.place(word.start)
                    yield from self._bar.start_search(needle, step, count)
            case "other-end" if self._selection:
                anchor, shape = self._selection
                self._selection = Selection(view.cursor, shape)
                view.place(anchor)
            case "copy" | "copy-pipe" | "copy-stay":
                yield from self._copy()
                self.done = action != "copy-stay"
            case "previous-prompt" | "next-prompt":
                step = -1 if action == "previous-prompt" else 1
                yield from self._move(lambda text, spot: to_prompt(text, spot, step), count)
            case "copy-output":
                self._finish((yield from last_output(self._text, view.cursor)))
            case "hints":
                self._hints = hints_in(self._text, view.rows)
                if not self._hints:
                    raise NotFound("there is no URL, path or hash on this screen")
            case "copy-rest-of-line":
                end = yield from past_line(self._text, view.cursor)
                self._finish((yield from Region(view.cursor, end).read(self._text)))
            case "escape" | "clear-selection" if self._selection:
                self._selection = None
            case "escape" | "cancel":
                self._finish("")
            case _:
                self._navigate(action, step * count)

    def _navigate(self, action: str, times: int) -> None:
        view = self._view
        match action:
            case "up" | "down":
                self._to_row(view.cursor.y + times)
            case "scroll-up" | "scroll-down":
                self.scroll(times)
            case "page-up" | "page-down" | "half-page-up" | "half-page-down":
                page = view.height // 2 if action.startswith("half") else view.height - 2
                rows, top = times * max(page, 1), view.top
                view.shift(rows)
                self._to_row(view.cursor.y + (view.top - top or rows))
            case "top":
                view.place(Spot(0, 0))
            case "bottom":
                last = self._text.rows[-1]
                view.place(Spot(last, self._last_column(last)))
            case "top-line":
                view.place(Spot(view.top, 0))
            case "middle-line":
                view.place(Spot(view.rows[(len(view.rows) - 1) // 2], 0))
            case "bottom-line":
                view.place(Spot(view.rows[-1], 0))
            case "centre":
                view.centre()
            case "set-mark":
                self._saved_spot = view.cursor
            case "jump-to-mark" if self._saved_spot:
                spot = self._saved_spot
                self._saved_spot = view.cursor
                view.place(spot)
            case "toggle-position":
                self._shows_position = not self._shows_position

    def _move(self, motion: Motion, count: int) -> Steps[None]:
        for _ in range(count):
            before = self._view.cursor
            self._view.place((yield from motion(self._text, before)))
            if self._view.cursor == before:
                break
            yield None

    def _beside(self, spot: Spot, step: int) -> Steps[Spot]:
        if self._in_block:
            x = self._text.end_of(spot).x if step > 0 else spot.x - 1
            return Spot(spot.y, x) if 0 <= x < self._text.cols else spot
        for following, _ in self._text.walk(spot, step):
            if following.x <= self._last_column(following.y):
                return following
            yield None
        return spot

    @property
    def _in_block(self) -> bool:
        return self._selection is not None and self._selection.shape == "block"

    def _last_column(self, y: int) -> int:
        """Emacs's cursor can rest after the end of a line, and a block's corner anywhere."""
        if self._in_block:
            return self._text.cols - 1
        return max(self._text.length(y) - (not self._emacs or self._text.wraps(y)), 0)

    def _to_row(self, y: int) -> None:
        y, column = clamp(y, 0, self._text.rows[-1]), self._view.column
        self._view.place(Spot(y, min(column, self._last_column(y))), column)

    def _select(self, shape: Shape) -> None:
        anchor, old = self._view.cursor, self._selection
        if old and shape == "block":
            anchor, shape = old.anchor, "characters" if self._in_block else "block"
        elif old == (anchor, "block") and shape != "lines":
            return  # tmux's habit is to choose a block first, and then begin the selection
        self._selection = Selection(anchor, shape)

    def _copy(self) -> Steps[None]:
        copied = ""
        if self._selection:
            copied = yield from self._selection.read(self._text, self._view.cursor)
        elif self._bar.match and self._bar.match.start == self._view.cursor:
            copied = yield from self._bar.match.read(self._text)
        self._finish(copied)

    def _pick(self, key: str) -> None:
        left = [each._replace(label=each.label[1:]) for each in self._hints if each.label[0] == key]
        if left and not left[0].label:
            self._finish(left[0].text)
        elif left or key in ("Escape", "C-c", "C-g", "q"):
            self._hints = left
            self.done = self._is_only_for_hints and not left

    def _finish(self, copied: str) -> None:
        self.done = True
        self.copied = copied or None

    def _answer(self, prompt: str, typed: str) -> Steps[None]:
        if prompt != "go-to-line":
            yield from self._bar.submit(typed, step_of(prompt))
        elif typed.strip().isdecimal():
            self.scroll(self._view.scrolled - int(typed))
        elif typed:
            self._bar.notice = f"not a number: {typed}"

    def _highlights(self, selected: Style) -> Iterator[tuple[Region, Style]]:
        view = self._view
        yield from ((hint.region, drawing.MATCH) for hint in self._hints)
        yield from self._bar.highlights()
        if self._selection:
            region = at_once(self._selection.region(self._text, view.cursor, view.rows))
            yield region, selected

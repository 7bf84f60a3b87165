"""Copy mode: it turns keys, the mouse and the names of actions into what a `Browser` does."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from muxd.input.copying.actions import COPIES, KEYMAPS, OWN_KEYS, hides_matches
from muxd.input.copying.browser import Browser
from muxd.input.copying.drawing import picture_of
from muxd.input.copying.facts import fact_of
from muxd.input.copying.hints import Hint, hints_in
from muxd.input.copying.key_line import MOVING, SCROLLED, SEARCHING, SELECTING, key_line
from muxd.input.copying.motions import JUMPS, Jump
from muxd.input.copying.prompts import last_output
from muxd.input.copying.search import Search
from muxd.input.copying.search_bar import PROMPTS, SearchBar, step_of
from muxd.input.copying.selection import Selection
from muxd.input.copying.state import CopyState
from muxd.input.copying.text import Spot, Text
from muxd.input.copying.viewport import clamp
from muxd.model.layout import Size
from muxd.pane.command_log import CommandLog
from muxd.screen.grid import Grid
from muxd.screen.steps import Steps
from muxd.settings import Config
from muxd.view.frame import Picture
from muxd.view.scene import Look
from muxproto.wire.errors import NotFound

_MAX_COUNT = 99_999
_CLICKS = {2: "select-words", 3: "select-lines"}


class CopyMode:
    """The browsing of a copy of a screen, or of some `lines`. `copied` is what has been copied.

    `option` reads the options of its pane, and `pane_fact` the variables that only that can answer.
    """

    def __init__(
        self,
        grid: Grid,
        keys: str,
        option: Callable[[str], Any],
        lines: list[str] | None = None,
        log: CommandLog | None = None,
    ) -> None:
        self.name = "copy-mode" if lines is None else "view-mode"
        self.lines = lines
        self.done = False
        self.copied: str | None = None
        # Whether scrolling down to the bottom ends it, as when the wheel opened it.
        self.ends_at_bottom = False
        # Whether the wheel has opened it, and nothing else has been done in it since.
        self.is_only_scrolled = False
        self.shows_position = True
        self.wants_new_copy = False
        self.pane_fact: Callable[[str, int], object] = lambda *_: None
        self._keys = keys
        self._option = option
        self._log = log
        self._pressed_at: Spot | None = None
        self._count = 0
        self._awaiting_target: Jump | None = None
        # While labels show: those that are left, without the letters that have been typed.
        self._hints: list[Hint] = []
        self._is_only_for_hints = True
        x, y = grid.cursor
        self._read(grid, Spot(grid.history + y, x) if lines is None else Spot(0, 0))

    @property
    def at_bottom(self) -> bool:
        return not self.browser.view.scrolled

    @property
    def size(self) -> Size:
        grid = self.browser.text.grid
        return grid.cols, grid.rows

    @property
    def wants_text(self) -> bool:
        """Whether the next key is part of an answer, and so means nothing in any table."""
        return bool(self.bar.prompt or self._awaiting_target or self._hints)

    @property
    def is_pressed(self) -> bool:
        """Whether the mouse's button has gone down in it, and nothing else has happened since."""
        return self._pressed_at is not None

    def has_key(self, key: str) -> bool:
        return key in OWN_KEYS[self._keys]

    def fact(self, name: str) -> object:
        found = self.pane_fact(name, self._first_line + self.browser.view.top)
        return fact_of(self.browser, name) if found is None else found

    def previewed(self) -> Iterable[str]:
        return ()

    def key_line(self, config: Config, cols: int) -> str:
        return "" if self.wants_text else key_line(config, self._keys, self._stage, cols, "COPY: ")

    def gives_way_to(self, key: str) -> bool:
        """As in a terminal, typing after a turn of the wheel goes to the program."""
        return self._stage == SCROLLED and (len(key) == 1 or key == "Space") and key not in "q/?"

    @property
    def _stage(self) -> str:
        if self.browser.selection:
            return SELECTING
        if self.is_only_scrolled and not (self.wants_text or self.is_pressed):
            return SCROLLED
        return SEARCHING if self.fact("search_present") else MOVING

    def closed(self) -> None:
        self.done = True

    def picture(self, size: Size, look: Look) -> Picture:
        if min(size) < 1:
            return Picture([])
        bar, shows_position = self.bar, self.shows_position and not self._hints
        self.browser.view.resize(*size)
        keys = partial(key_line, look.config, self._keys, self._stage)
        lines, cursor, _, images = picture_of(
            self.browser, look, bar.needle, self._hints, shows_position, keys
        )
        if bar.prompt or bar.notice:
            lines[-1], x = bar.row(size[0], look.style("copy_mode_position_style"))
            cursor = (x, size[1] - 1) if bar.prompt else cursor
            images = tuple(each.only_in(0, size[1] - 1) for each in images)
        return Picture(lines, cursor, images=images)

    # A new copy of the text

    def refresh(self, grid: Grid) -> None:
        """The view stays as far from the bottom as it was."""
        view = self.browser.view
        self.wants_new_copy = False
        back, (y, x) = min(view.scrolled, grid.history), view.cursor
        self._read_again(grid, Spot(grid.history - back + min(y - view.top, grid.rows - 1), x))
        self.browser.view.scrolled = back

    def reflow(self, size: Size) -> Steps[None]:
        y, x = self.browser.view.cursor
        grid, y = yield from self.browser.text.grid.reflowed(*size, y)
        self._read_again(grid, Spot(min(y + x // size[0], grid.history + size[1] - 1), x % size[0]))

    def _read(self, grid: Grid, cursor: Spot) -> None:
        self._first_line = grid.scrolled - grid.history
        text = Text(grid, self._option("word_separators"), self._log)
        self.browser = Browser(text, cursor, self._keys == "emacs")
        self.bar = SearchBar(self.browser.finder)

    def _read_again(self, grid: Grid, cursor: Spot) -> None:
        old = self.browser.finder
        self._read(grid, cursor)
        self._hints = []
        if old.search:
            self.recall_search(old.search.needle, old.search.reading, old.step, old.is_shown)
            self.browser.finder.count = old.count

    def recall_search(
        self, needle: str, reading: str, step: int = -1, is_shown: bool = False
    ) -> None:
        finder = self.browser.finder
        finder.search = Search(self.browser.text, needle, reading)
        finder.step = step
        finder.is_shown = is_shown

    def state(self) -> CopyState:
        def absolute(spot: Spot) -> Spot:
            return Spot(spot.y + self._first_line, spot.x)

        browser, awaited = self.browser, self._awaiting_target
        view, selection, search = browser.view, browser.selection, browser.finder.search
        return CopyState(
            keys=self._keys,
            top=absolute(Spot(view.top, view.left)),
            cursor=absolute(view.cursor),
            selection=selection and (absolute(selection.anchor), selection.unit),
            mark=browser.mark and absolute(browser.mark),
            search=(search.needle, browser.finder.step) if search else None,
            prompt=self.bar.prompt,
            typed=self.bar.editor.state(),
            jump=next((name for name, jump in JUMPS.items() if jump == awaited), None),
            repeats=self._count,
            shows_hints=bool(self._hints),
            ends_at_bottom=self.ends_at_bottom,
            is_block=browser.is_block,
            holds_its_end=bool(selection and selection.holds_its_end),
            stopped=absolute(selection.stopped) if selection and selection.stopped else None,
            reading=search.reading if search else "",
            shows_matches=browser.finder.is_shown,
            shows_position=self.shows_position,
            lines=self.lines,
            match_count=browser.finder.count,
            is_count_partial=browser.finder.is_count_partial,
        )

    def restore(self, state: CopyState) -> None:
        browser = self.browser
        text, view = browser.text, browser.view

        def in_text(spot: Spot) -> Spot:
            return Spot(
                clamp(spot.y - self._first_line, 0, text.rows[-1]), clamp(spot.x, 0, text.cols)
            )

        view.shift(in_text(state.top).y - view.top)
        view.place(in_text(state.cursor))
        if state.selection:
            (anchor, unit), stopped = state.selection, state.stopped and in_text(state.stopped)
            browser.selection = Selection(in_text(anchor), unit, state.holds_its_end, stopped)
        if state.search:
            self.recall_search(state.search[0], state.reading, state.search[1], state.shows_matches)
        browser.finder.count = state.match_count
        browser.finder.is_count_partial = state.is_count_partial
        browser.mark = state.mark and in_text(state.mark)
        browser.is_block = state.is_block
        self.bar.prompt = state.prompt
        self._count = state.repeats
        self.bar.editor.restore(*state.typed)
        self._awaiting_target = JUMPS.get(state.jump or "")
        self._hints = hints_in(text, view.rows) if state.shows_hints else []
        self._is_only_for_hints = False
        self.ends_at_bottom = state.ends_at_bottom
        self.shows_position = state.shows_position

    # Keys and actions

    def press(self, key: str) -> Steps[None]:
        self.bar.notice = ""
        self._pressed_at = None
        count = self._count
        self._count = 0
        jump = self._awaiting_target
        self._awaiting_target = None
        digit = key.removeprefix("M-")
        if self._hints:
            self._pick(key)
        elif (prompt := self.bar.prompt) and key in ("Enter", "C-j"):
            self.bar.prompt = None
            yield from self._answer(prompt, self.bar.editor.accept())
        elif prompt:
            yield from self.bar.press(key)
        elif jump:
            if len(target := " " if key == "Space" else key) == 1:
                yield from self._jump(jump, target, count)
        elif len(digit) == 1 and digit in "0123456789" and (count or digit != "0"):
            self._count = min(count * 10 + int(digit), _MAX_COUNT)
        else:
            self._count = count
            yield from self.do(KEYMAPS[self._keys].get(key, ""))

    def do(self, action: str, text: str = "") -> Steps[None]:
        """Carry out an action by its name. `text` answers what it would ask. Raises MuxError."""
        browser = self.browser
        browser.text.separators = self._option("word_separators")
        browser.finder.wraps = self._option("wrap_search")
        self.bar.notice = ""
        if action not in ("scroll-up", "scroll-down"):  # the wheel may be turned during a drag
            self._pressed_at = None
            self.is_only_scrolled = False
        self._hints = []
        self._is_only_for_hints &= action == "hints"
        count = self._count
        self._count = 0
        if action in JUMPS and text:
            yield from self._jump(JUMPS[action], text[0], count)
        elif action in JUMPS:
            self._awaiting_target = JUMPS[action]
            self._count = count
        elif text and action in PROMPTS:
            yield from self._answer(action, text)
        elif action.startswith("search") and action not in PROMPTS:
            yield from self._search(action, text, count or 1)
        elif action != "escape" or not count:
            yield from self._act(action, text, count or 1)
        if hides_matches(action, self._keys):
            browser.finder.hide()

    def repeat_next(self, count: int) -> None:
        self._count = min(count, _MAX_COUNT)

    def insert(self, text: str) -> None:
        """A match never spans lines, so only a paste's first line is taken."""
        if self.bar.prompt:
            self.bar.editor.insert("".join(text.splitlines()[:1]))

    def _act(self, action: str, text: str, count: int) -> Steps[None]:
        browser = self.browser
        match action:
            case _ if action in PROMPTS:
                self.bar.ask(action)
            case _ if action in COPIES:
                self._finish((yield from self._text_to_copy(action, count)))
                self.done = action != "copy-stay"
            case "hints":
                self._hints = hints_in(browser.text, browser.view.rows)
                if not self._hints:
                    raise NotFound("there is no URL, path or hash on this screen")
            case "escape" if browser.selection:
                browser.is_block = False
                yield from browser.select("clear-selection")
            case "escape" | "cancel":
                self._finish("")
            case "refresh":
                self.wants_new_copy = self.lines is None
            case "toggle-position":
                self.shows_position = not self.shows_position
            case _:
                yield from browser.select(action, count, text)
                if action == "select-lines" and browser.selection and not self._option("tmux"):
                    # With emacs's keys, tmux leaves the last line's end out.
                    browser.selection = browser.selection._replace(holds_its_end=True)
                yield from browser.move(action, count)
                scrolls_down = action.endswith(("scroll-down", "page-down"))
                self.done = scrolls_down and self.ends_at_bottom and self.at_bottom

    def _text_to_copy(self, action: str, count: int) -> Steps[str]:
        browser = self.browser
        if action == "copy-output":
            return last_output(browser.text, browser.view.cursor)
        if action.endswith("line"):
            return browser.lines_text(count, is_whole=action == "copy-line")
        return browser.selected_text()

    def _search(self, action: str, needle: str, count: int) -> Steps[None]:
        finder, view, step = self.browser.finder, self.browser.view, step_of(action)
        match action.split("-")[1]:
            case "again" | "reverse":
                self.bar.tell_unless((yield from finder.find(finder.step * step, count)))
            case "word":
                word = yield from Selection(view.cursor, "words", True).region(
                    self.browser.text, view.cursor
                )
                if needle := (yield from word.read(self.browser.text)):
                    view.place(word.start)
                    yield from self.bar.search(needle, step, count)
            case "typed":
                yield from finder.follow_typing(needle, step)
            case reading if needle:
                yield from finder.start(needle, reading, step, count)

    def _jump(self, jump: Jump, target: str, count: int) -> Steps[None]:
        self.browser.jump = jump._replace(target=target)
        return self.browser.repeat(self.browser.jump.motion, count or 1)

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
            yield from self.bar.submit(typed, step_of(prompt))
        elif typed.strip().isdecimal():
            self.browser.go_to_line(int(typed[:12]))
        elif typed:
            self.bar.notice = f"not a number: {typed}"

    # The mouse

    def point(self, x: int, y: int, clicks: int) -> Steps[None]:
        """A press, which may begin a drag. A double click selects a word, and a triple a line."""
        self.bar.prompt = None
        self.browser.view.place(spot := self.browser.view.spot_at(x, y))
        yield from self.do(_CLICKS.get(clicks, "clear-selection"))
        self._pressed_at = spot

    def grab_selection(self, x: int, y: int) -> Steps[None]:
        """A drag from inside a selection of words or lines goes on with it, as in tmux."""
        browser, spot = self.browser, self.browser.view.spot_at(x, y)
        if (selection := browser.selection) and selection.unit != "characters":
            start, end, _ = yield from selection.region(browser.text, browser.view.cursor)
            self._pressed_at = spot if start <= spot <= end else None

    def drag(self, x: int, y: int, holds_its_end: bool = True) -> None:
        """From the top or the bottom row on, the view scrolls, unless this moves along it."""
        browser, view = self.browser, self.browser.view
        if self._pressed_at is None:
            return
        spot = view.spot_at(x, y)
        is_sideways = view.top + y == view.cursor.y and spot.x != view.cursor.x
        if y not in range(1, view.height - 1) and not is_sideways:
            view.shift(1 if y > 0 else -1)
        view.place(view.spot_at(x, y))
        if not browser.selection:
            browser.selection = Selection(self._pressed_at, "characters", holds_its_end)

    def release(self) -> Steps[None]:
        if self._pressed_at and self.browser.selection:
            yield from self.do("copy")

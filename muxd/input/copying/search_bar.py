"""Copy mode's bottom row, which asks for a search or a line number, and the search itself."""

from collections.abc import Iterator

from muxd.input.copying import drawing
from muxd.input.copying.search import Search
from muxd.input.copying.selection import Region
from muxd.input.copying.text import Text
from muxd.input.copying.viewport import Viewport
from muxd.screen.line import Line
from muxd.screen.steps import Steps
from muxd.screen.style import Style
from muxd.view.status import input_row
from muxproto.ui.line_editor import LineEditor

PROMPTS = {"search-down": "(search down) ", "search-up": "(search up) ", "go-to-line": "(line) "}


def step_of(action: str) -> int:
    """-1 for an action that goes backwards, and otherwise 1."""
    return -1 if action.endswith(("up", "left", "reverse")) else 1


class SearchBar:
    """`prompt` is the action that is asking for text. With none, the row may show a `notice`.

    `search` is the last search, `step` its direction, and `match` what it found.
    """

    def __init__(self, text: Text, view: Viewport) -> None:
        self._text = text
        self._view = view
        self.prompt: str | None = None
        self.editor = LineEditor()
        self.notice = ""
        self.search: Search | None = None
        self.step = 1
        self.match: Region | None = None
        # Whether C-s or C-r in the prompt has gone to a match already.
        self.searched_in_prompt = False

    def ask(self, prompt: str) -> None:
        self.prompt = prompt
        self.searched_in_prompt = False
        self.editor.reset()

    def press(self, key: str, keymap: dict[str, str]) -> Steps[None]:
        """Take a key that does not submit the prompt."""
        if key in ("Escape", "C-c", "C-g"):
            self.prompt = None
        elif key in ("C-s", "C-r") and self.prompt != "go-to-line":
            self.prompt = keymap[key]
            if self.search and not self.editor.text:
                self.editor.reset(self.search.needle)
            yield from self.start_search(self.editor.text, step_of(self.prompt))
        else:
            self.editor.press(key)

    def submit(self, needle: str, step: int) -> Steps[None]:
        if not (self.searched_in_prompt and self.search and self.search.needle == needle):
            yield from self.start_search(needle, step)
        elif self.match is None:
            self.notice = f"not found: {needle}"

    def start_search(self, needle: str, step: int, count: int = 1) -> Steps[None]:
        """With no needle, the last one is used again."""
        if needle:
            self.search = Search(self._text, needle)
        self.step = step
        self.searched_in_prompt = self.prompt is not None
        yield from self.find(step, count)

    def find(self, step: int, count: int) -> Steps[None]:
        if self.search is None:
            return
        for _ in range(count):
            self.match = yield from self.search.next(self._view.cursor, step)
            if self.match is None:
                self.notice = f"not found: {self.search.needle}"
                return
            in_view = all(y in self._view.rows for y in self.match.rows)
            self._view.place(self.match.start)
            if not in_view:
                self._view.centre()
            yield None

    def highlights(self) -> Iterator[tuple[Region, Style]]:
        """The matches in view, of what is being typed or else of the last search."""
        search = self.search
        if self.prompt not in (None, "go-to-line") and self.editor.text:
            search = Search(self._text, self.editor.text)
            if not any(search.touching(self._view.rows)):
                search.try_as_expression()
        for match in search.touching(self._view.rows) if search else ():
            yield match, drawing.CURRENT_MATCH if match == self.match else drawing.MATCH

    def row(self) -> tuple[Line, int]:
        """The prompt or else the notice, and the cursor's column."""
        before, after = "", self.notice
        if self.prompt:
            typed, at = self.editor.text, self.editor.cursor
            before, after = PROMPTS[self.prompt] + typed[:at], typed[at:]
        return input_row(before, after, self._view.width, drawing.NOTICE)

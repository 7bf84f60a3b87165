"""Copy mode's bottom row, which asks for a search or a line number."""

from muxd.input.copying.finder import Finder
from muxd.screen.line import Line, line_of
from muxd.screen.steps import Steps
from muxd.screen.style import Style
from muxd.view.message_rows import input_row
from muxproto.ui.line_editor import CANCEL, LineEditor

PROMPTS = {"search-down": "(search down) ", "search-up": "(search up) ", "go-to-line": "(line) "}


def step_of(action: str) -> int:
    """-1 for an action that goes backwards, and otherwise 1."""
    return -1 if action.endswith(("up", "left", "reverse")) or action.startswith("previous") else 1


class SearchBar:
    """`prompt` is the action that is asking for text. With none, the row may show a `notice`."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self.prompt: str | None = None
        self.editor = LineEditor()
        self.notice = ""
        # What C-s or C-r in the prompt has gone to a match of already.
        self._found: str | None = None

    @property
    def needle(self) -> str:
        """What is being typed, if that is a search."""
        return self.editor.text if self.prompt not in (None, "go-to-line") else ""

    def ask(self, prompt: str) -> None:
        self.prompt = prompt
        self._found = None
        self.editor.reset()

    def press(self, key: str) -> Steps[None]:
        """Take a key that does not submit the prompt."""
        if key in CANCEL:
            self.prompt = self._found = None
        elif key in ("C-s", "C-r") and self.prompt != "go-to-line":
            self.prompt = "search-down" if key == "C-s" else "search-up"
            if self._finder.search and not self.editor.text:
                self.editor.reset(self._finder.search.needle)
            is_found = yield from self.search(self.editor.text, step_of(self.prompt))
            self._found = self.editor.text if is_found else None
        else:
            self.editor.press(key)

    def submit(self, needle: str, step: int) -> Steps[None]:
        if needle != self._found:
            yield from self.search(needle, step)
        self._found = None

    def search(self, needle: str, step: int, times: int = 1) -> Steps[bool]:
        is_found = yield from self._finder.start(needle, "either", step, times)
        self.tell_unless(is_found)
        return is_found

    def tell_unless(self, is_found: bool) -> None:
        """tmux's searches say nothing when they fail."""
        if not is_found and (search := self._finder.search) and search.reading == "either":
            self.notice = f"not found: {search.needle}"

    def row(self, cols: int, style: Style) -> tuple[Line, int]:
        """The prompt or else the notice, and the cursor's column."""
        if not self.prompt:
            return input_row(Line(), "", self.notice, cols, style)
        typed, at = self.editor.text, self.editor.cursor
        return input_row(line_of(PROMPTS[self.prompt], style), typed[:at], typed[at:], cols, style)

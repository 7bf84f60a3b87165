"""Asks the user for a line, a key or a number, where the status line is."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from muxd.formats.drawing import drawn
from muxd.formats.inert import STAND_INS, inert, plain
from muxd.input.actions import Action
from muxd.input.dialogs import Dialog
from muxd.input.menu import Item, Menu, MenuManner
from muxd.input.mouse import Mouse
from muxd.model.layout import Size
from muxd.screen.line import line_of
from muxd.screen.style import INVERSE
from muxd.view.frame import Picture
from muxd.view.message_rows import input_row, wrapped_rows
from muxd.view.scene import Look, Sheet
from muxproto.ui.keys import legacy_bytes
from muxproto.ui.line_editor import CANCEL, LineEditor

# What a prompt is for. Each has a history of its own.
PURPOSES = ("command", "search", "target", "window-target")
# One for each digit.
_MOST_IN_A_MENU = 10
# In vi's command mode: the keys that stand for one of the editor's, and those that end the mode.
_VI_KEYS = {
    **dict.fromkeys("A$", "End"), **dict.fromkeys("I0^", "Home"), **dict.fromkeys("CD", "C-k"),
    **dict.fromkeys("Sd", "C-u"), **dict.fromkeys("al", "Right"), **dict.fromkeys("sx", "Delete"),
    "h": "Left", "BSpace": "Left", "j": "Down", "k": "Up", "X": "BSpace", "b": "M-b", "p": "C-y",
    "q": "C-c",
}  # fmt: skip
_VI_INSERTS = (*"AICSsai", "Escape")
_IN_EITHER_MODE = ("Enter", "C-j", "C-c", "C-h", "Delete", "Up", "Down", "Left", "Right")


class PromptContext(Protocol):
    """What a prompt needs to know of its client and its server."""

    def option(self, name: str) -> Any: ...

    def history(self, purpose: str) -> list[str]: ...

    def remember(self, purpose: str, line: str) -> None: ...

    def newest_buffer(self) -> str: ...


class Question(NamedTuple):
    """A label, which may have styles, and the text that the answer starts as."""

    label: str
    initial: str = ""


class Completion(NamedTuple):
    """What could take the place of a word.

    With `labels`, they are offered in a menu that is `indent` columns from the word's start. A
    word that is complete is followed by the `ending`.
    """

    words: Sequence[str]
    labels: Sequence[str] = ()
    indent: int = 0
    ending: str = " "


class Prompt(Dialog):
    """Asks questions in turn, and gives the answers to `answered`.

    It `takes` a "line", a "key", a "character" or "digits". `complete` is given the text before a
    word, and the word. `changed` is given the line as it is typed, after a sign: = usually, and -
    or + for C-r or C-s.
    """

    def __init__(
        self,
        context: PromptContext,
        questions: Sequence[Question],
        answered: Callable[[list[str]], list[Action]],
        takes: str = "line",
        purpose: str = "command",
    ) -> None:
        super().__init__()
        self._context = context
        self.ends_at_prefix = takes == "digits"
        self._questions = questions
        self._answered = answered
        self._takes = takes
        self._purpose = purpose
        self.complete: Callable[[str, str], Completion] | None = None
        self._changed: Callable[[str], list[Action]] | None = None
        self._answers: list[str] = []
        self._editor = LineEditor(plain(questions[0].initial), context.history(purpose).copy())
        self._editor.separators = context.option("word_separators")
        self._is_in_command_mode = self._quotes_next = False
        # Whether the whole answer is selected, so that the next text takes its place.
        self.is_selected = False
        self._offered = Completion(())
        self._menu: Menu | None = None

    def follow_typing(self, changed: Callable[[str], list[Action]]) -> None:
        """The first answer then starts empty, and C-r or C-s brings back its initial text."""
        self._changed = changed
        self._editor.reset()

    def press(self, key: str) -> None:
        editor = self._editor
        self._end_selection(is_replaced=len(key) == 1 or key == "Space")
        before = editor.text
        if self._menu:
            self._menu.press(key)
            self._menu = None if self._menu.done else self._menu
        elif self._takes == "key":
            self._answer(key)
        elif self._takes == "character":
            if character := _character(key):
                self._answer(character)
        elif self._takes == "digits" and not key.isdigit():
            self.leaves_key = True
            self._answer(editor.text)
        elif self._quotes_next:
            self._quotes_next = False
            editor.insert(_character(key))
        elif self._changed and key in ("C-r", "C-s"):
            editor.reset(before or plain(self._questions[0].initial))
            sign = "=" if not before else "-" if key == "C-r" else "+"
            self.actions += self._changed(sign + editor.text)
            return
        else:
            self._offered = Completion(())
            self._edit(self._as_emacs(key) if self._context.option("status_keys") == "vi" else key)
        if self._changed and editor.text != before and not self.done:
            self.actions += self._changed(f"={editor.text}")

    def insert(self, text: str) -> None:
        if self._takes != "line":
            self.done = True
            return
        self._end_selection(is_replaced=True)
        self._editor.insert(text)
        if self._changed:
            self.actions += self._changed(f"={self._editor.text}")

    def point(self, event: Mouse) -> None:
        if self._takes == "line" and not self._menu:
            super().point(event)

    def progress(self) -> tuple[list[str], tuple[str, int]]:
        return self._answers.copy(), self._editor.state()

    def take_up(self, progress: tuple[list[str], tuple[str, int]]) -> None:
        self._answers, typed = progress
        self._editor.restore(*typed)

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        cols, rows = size
        style = look.style(f"message{'_command' * self._is_in_command_mode}_style")
        label = drawn(
            self._questions[min(len(self._answers), len(self._questions) - 1)].label, style
        )
        text, at = self._editor.text, self._editor.cursor
        line, x = input_row(label, text[:at], "^" * self._quotes_next + text[at:], cols, style)
        if self.is_selected and x > len(label.cells):
            selected = style._replace(flags=style.flags ^ INVERSE)
            line = line.overlaid(
                len(label.cells), line_of(line.text(len(label.cells), x), selected)
            )
        if self._menu:
            start = len(label.cells) + self._word()[0] + self._offered.indent
            return [Sheet(Picture([line])), self._menu.beside_prompt(start, size, look)]
        offers = line_of("  ".join(self._offered.words)[: cols * rows], style)
        above = wrapped_rows(offers, cols, rows - 1, style)
        return [Sheet(Picture([*above, line], (x, len(above))))]

    def _end_selection(self, is_replaced: bool) -> None:
        if self.is_selected and is_replaced:
            self._editor.reset()
        self.is_selected = False

    def _as_emacs(self, key: str) -> str:
        """Acts on what only vi has, and returns the editor's key for anything else."""
        editor = self._editor
        if not self._is_in_command_mode:
            self._is_in_command_mode = key == "Escape"
            return "" if key in ("Escape", "C-b", "C-d", "C-f", "M-b", "M-f") else key
        self._is_in_command_mode = key not in _VI_INSERTS
        separators = editor.separators if key.islower() else ""
        if key in ("w", "W", "e", "E"):
            spans = editor.words(separators)
            places = (start if key in "wW" else stop - 1 for start, stop in spans)
            editor.cursor = next((x for x in places if x > editor.cursor), len(editor.text))
        elif key == "B":
            editor.cursor = editor.word_start(separators)
        return key if key in _IN_EITHER_MODE else _VI_KEYS.get(key, "")

    def _edit(self, key: str) -> None:
        editor = self._editor
        if key in ("Enter", "C-j"):
            # A program's text would be code to whoever brought it back at another prompt.
            initial = self._questions[len(self._answers)].initial
            if editor.text.strip() and not (
                STAND_INS.search(initial) and plain(initial) in editor.text
            ):
                self._context.remember(self._purpose, editor.text)
            self._answer(editor.text)
        elif key in CANCEL:
            self.done = True
        elif key == "Tab":
            self._complete()
        elif key == "C-v":
            self._quotes_next = True
        elif key == "C-y" and not editor.killed:
            editor.insert(self._context.newest_buffer())
        else:
            editor.press(key)

    def _answer(self, text: str) -> None:
        """An answer that began as a program's text, such as a window's name, cannot become code."""
        initial = self._questions[len(self._answers)].initial
        self._answers.append(inert(text) if initial != plain(initial) else text)
        if len(self._answers) < len(self._questions):
            self._editor.reset(plain(self._questions[len(self._answers)].initial))
        else:
            self.done = True
            self.actions += self._answered(self._answers)

    def _word(self) -> tuple[int, int]:
        """Where the word at the cursor starts and stops. After a blank, it is an empty one."""
        at = self._editor.cursor
        spans = self._editor.words("")
        return next(((start, stop) for start, stop in spans if start < at <= stop), (at, at))

    def _complete(self) -> None:
        editor, (start, stop) = self._editor, self._word()
        word = editor.text[start:stop]
        if not self.complete or not (found := self.complete(editor.text[:start], word)).words:
            return
        shared = (
            found.words[0] + found.ending if len(found.words) == 1 else _shared_start(found.words)
        )
        if shared != word and (len(shared) > len(word) or len(found.words) == 1):
            editor.replace(start, stop, shared)
            if found.labels:
                return
        if len(found.words) > 1:
            self._offered = found._replace(words=()) if found.labels else found
            self._menu = self._menu_of(found, start, stop) if found.labels else None

    def _menu_of(self, found: Completion, start: int, stop: int) -> Menu:
        def choose(word: str) -> list[Action]:
            self._editor.replace(start, stop, word)
            return []

        pairs = enumerate(list(zip(found.labels, found.words, strict=True))[-_MOST_IN_A_MENU:])
        items = [
            Item(inert(label), str(key), partial(choose, word)) for key, (label, word) in pairs
        ]
        return Menu("", items, manner=MenuManner(takes_mouse=False, completes=True))


def _shared_start(words: Sequence[str]) -> str:
    first, last = min(words), max(words)
    return next((first[:at] for at in range(len(first)) if first[at] != last[at]), first)


def _character(key: str) -> str:
    """What the key types, which may be a control character, or for an arrow nothing."""
    typed = key if len(key) == 1 else legacy_bytes(key).decode(errors="replace")
    return "" if typed == "\x1b" and key != "Escape" else typed

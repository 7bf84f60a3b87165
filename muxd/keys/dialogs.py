"""Prompts, questions and lists that take a client's keys until they are answered."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from muxd.config import Colors
from muxd.keys.line_editor import LineEditor
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import BOLD, FAINT, PLAIN, Style
from muxd.session.model import Size
from muxd.view.frame import Picture
from muxd.view.status import message_lines, message_style
from muxproto.completion import candidates

_CANCEL = ("Escape", "C-c", "C-g")


class Dialog:
    """The base of everything that takes a client's keys until it is answered.

    When `done`, `line` is the command to run, if any.
    """

    def __init__(self, colors: Colors, editor: LineEditor) -> None:
        self.done, self.line = False, ""
        self._colors, self._editor = colors, editor

    def press(self, key: str) -> None:
        if key in _CANCEL:
            self.done = True
        else:
            self._editor.press(key)

    def insert(self, text: str) -> None:
        self._editor.insert(text)

    def picture(self, size: Size) -> Picture:
        raise NotImplementedError

    def _with_input(self, above: list[Line], label: str, cols: int) -> Picture:
        style, editor = message_style(self._colors), self._editor
        x = len(line_of(label + editor.text[: editor.cursor]).cells)
        start = max(x - cols + 1, 0)
        line = line_of(label + editor.text, style).cut(start, start + cols).padded(cols, style)
        return Picture([*above, line], (x - start, len(above)))


class CommandPrompt(Dialog):
    """The `:` prompt, where Tab completes commands and targets."""

    def __init__(
        self, colors: Colors, editor: LineEditor, targets: Callable[[], list[str]]
    ) -> None:
        super().__init__(colors, editor)
        self._targets = targets
        self._offered: list[str] = []

    def press(self, key: str) -> None:
        self._offered = []
        if key == "Enter":
            self.done, self.line = True, self._editor.accept()
        elif key == "Tab":
            self._complete()
        else:
            super().press(key)

    def picture(self, size: Size) -> Picture:
        offers = message_lines("  ".join(self._offered), size[0], size[1] - 1, self._colors)
        return self._with_input(offers, ":", size[0])

    def _complete(self) -> None:
        editor = self._editor
        before, _, word = editor.text[: editor.cursor].rpartition(" ")
        found = candidates(before.split(), word, self._targets)
        if len(found) == 1:
            editor.replace(editor.cursor - len(word), editor.cursor, f"{shlex.quote(found[0])} ")
        elif found:
            pairs = enumerate(zip(found[0], found[-1], strict=False))
            shared = next((at for at, (a, b) in pairs if a != b), len(found[0]))
            editor.insert(found[0][len(word) : shared])
            self._offered = found


class Question(Dialog):
    """Asks for a line of text, such as a new name.

    The answer becomes the last word of a command.
    """

    def __init__(self, colors: Colors, editor: LineEditor, words: list[str]) -> None:
        super().__init__(colors, editor)
        self._words = words

    def press(self, key: str) -> None:
        if key == "Enter":
            self.done, self.line = True, shlex.join([*self._words, self._editor.text])
        else:
            super().press(key)

    def picture(self, size: Size) -> Picture:
        return self._with_input([], f"({_described(self._words)}) ", size[0])


class Confirmation(Dialog):
    """Asks y or n before a command runs."""

    def __init__(self, colors: Colors, words: list[str]) -> None:
        super().__init__(colors, LineEditor())
        self._words = words

    def press(self, key: str) -> None:
        self.done, self.line = True, shlex.join(self._words) if key in ("y", "Y") else ""

    def insert(self, text: str) -> None:
        self.done = True

    def picture(self, size: Size) -> Picture:
        return self._with_input([], f"{_described(self._words)}? (y/n) ", size[0])


class Choice(NamedTuple):
    """One entry of a chooser: what it shows, and the command line that choosing it runs."""

    text: str
    line: str = ""


class Chooser(Dialog):
    """A list that keeps the entries holding every word typed. With no `selected`, q leaves."""

    def __init__(
        self, colors: Colors, title: str, choices: list[Choice], selected: int | None = None
    ) -> None:
        super().__init__(colors, LineEditor())
        self._title, self._choices, self._shown = title, choices, choices
        self._reading = selected is None
        self._selected, self._top, self._page = selected or 0, 0, 1

    def press(self, key: str) -> None:
        moves = {"Up": -1, "C-p": -1, "S-Tab": -1, "Down": 1, "C-n": 1, "Tab": 1}
        moves |= {"PageUp": -self._page, "PageDown": self._page}
        if key in moves:
            self._selected = max(min(self._selected + moves[key], len(self._shown) - 1), 0)
        elif key == "Enter":
            self.done, self.line = True, self._shown[self._selected].line if self._shown else ""
        elif key == "q" and self._reading and not self._editor.text:
            self.done = True
        else:
            super().press(key)
            self._filter()

    def insert(self, text: str) -> None:
        super().insert(text)
        self._filter()

    def picture(self, size: Size) -> Picture:
        cols, rows = size
        self._page = page = max(rows - 1, 1)
        self._top = min(max(self._top, self._selected - page + 1), self._selected)
        chosen = Style(self._colors.accent_fg, self._colors.accent, BOLD)
        lines = [
            line_of(f" {choice.text[: 4 * cols]}", chosen if index == self._selected else PLAIN)
            for index, choice in enumerate(self._shown[self._top : self._top + page], self._top)
        ] or [line_of(" nothing matches", Style(flags=FAINT))]
        if self._shown:
            row = self._selected - self._top
            lines[row] = lines[row].padded(cols, chosen)
        above = (lines + [BLANK] * page)[: rows - 1]
        label = f"{self._title} {len(self._shown)}/{len(self._choices)} (Esc leaves) filter: "
        return self._with_input(above, label, cols)

    def _filter(self) -> None:
        words = self._editor.text.lower().split()
        shown = [c for c in self._choices if all(word in c.text.lower() for word in words)]
        if shown != self._shown:
            self._shown, self._selected = shown, 0


def _described(words: list[str]) -> str:
    return " ".join(word for word in words if word != "--")

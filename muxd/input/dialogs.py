"""Prompts and questions, which take a client's keys until they are answered."""

import shlex
from collections.abc import Callable
from typing import Any

from muxd.formats.inert import plain
from muxd.input.actions import Run, typed
from muxd.input.mouse import WHEEL_DOWN, WHEEL_UP, Mouse
from muxd.model.objects import Size
from muxd.screen.line import Line
from muxd.settings import EITHER, Binding
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxd.view.status import input_row, message_lines
from muxproto.commands.completion import candidates
from muxproto.ui.line_editor import CANCEL, LineEditor


class Dialog:
    """The base of everything that takes a client's keys until it is `done`.

    After any key, `run` may hold commands, which whoever pressed it takes and runs. The `opener`
    is a command with which a new server can open it again.
    """

    def __init__(self, editor: LineEditor | None = None) -> None:
        self.done = False
        self.run: Run | None = None
        self.opener: Run | None = None
        self._editor = editor or LineEditor()

    def press(self, key: str) -> None:
        if key in CANCEL:
            self.done = True
        else:
            self._editor.press(key)

    def insert(self, text: str) -> None:
        self._editor.insert(text)

    def point(self, event: Mouse) -> None:
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            self.press("Up" if event.button == WHEEL_UP else "Down")

    def progress(self) -> Any:
        """What the user has done in it, as plain data for `take_up`."""
        return self._editor.state()

    def take_up(self, progress: Any) -> None:
        self._editor.restore(*progress)

    def previewed(self) -> str:
        return ""

    def sheet(self, size: Size, look: Look) -> Sheet:
        raise NotImplementedError

    def _finish(self, line: str) -> None:
        self.done = True
        self.run = typed(line) if line.strip() else None

    def _with_input(self, above: list[Line], label: str, cols: int, look: Look) -> Sheet:
        text, at = self._editor.text, self._editor.cursor
        line, x = input_row(label + text[:at], text[at:], cols, look.message)
        return Sheet(Picture([*above, line], (x, len(above))))


class CommandPrompt(Dialog):
    """The `:` prompt, where Tab completes commands and targets."""

    def __init__(self, editor: LineEditor, targets: Callable[[], list[str]]) -> None:
        super().__init__(editor)
        self._targets = targets
        self._offered: list[str] = []

    def press(self, key: str) -> None:
        self._offered = []
        if key == "Enter":
            line = self._editor.accept()
            self.done = True
            self.run = Run(Binding((line,), EITHER)) if line.strip() else None
        elif key == "Tab":
            self._complete()
        else:
            super().press(key)

    def sheet(self, size: Size, look: Look) -> Sheet:
        offers = message_lines("  ".join(self._offered), size[0], size[1] - 1, look.message)
        return self._with_input(offers, ":", size[0], look)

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
    """Asks for a line of text, such as a new name, which becomes the last word of a command."""

    def __init__(self, editor: LineEditor, words: list[str], label: str | None) -> None:
        super().__init__(editor)
        self._words = words
        self._label = label or f"({_described(words)})"

    def press(self, key: str) -> None:
        if key == "Enter":
            self._finish(shlex.join([*self._words, self._editor.text]))
        else:
            super().press(key)

    def sheet(self, size: Size, look: Look) -> Sheet:
        return self._with_input([], f"{self._label} ", size[0], look)


class Confirmation(Dialog):
    """Asks y or n before a command runs."""

    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self._words = words
        self._label = _described(words)

    def press(self, key: str) -> None:
        self._finish(shlex.join(self._words) if key in ("y", "Y") else "")

    def insert(self, text: str) -> None:
        self.done = True

    def sheet(self, size: Size, look: Look) -> Sheet:
        return self._with_input([], f"{self._label}? (y/n) ", size[0], look)


class LostDialog(Dialog):
    """Replaces a dialog that could not be opened again, so that no program gets its keys."""

    def press(self, key: str) -> None:
        self.done = key in ("Enter", *CANCEL)

    def insert(self, text: str) -> None:
        pass

    def sheet(self, size: Size, look: Look) -> Sheet:
        label = "what was open here closed when the server was replaced: press Escape"
        return self._with_input([], label, size[0], look)


def _described(words: list[str]) -> str:
    return plain(" ".join(word for word in words if word != "--"))

"""One line being typed, with readline's commonest keys and a history."""

import re

MAX_LINE = 4096
CANCEL = ("Escape", "C-c", "C-g")
_MAX_HISTORY = 100


class LineEditor:
    """Edits one line with readline's usual keys, for prompts and searches.

    `too_long` says that some of the line was refused. `history` may be shared. A word is a run of
    `separators`, or of anything else but blanks. `killed` is the word that C-w took last.
    """

    def __init__(self, text: str = "", history: list[str] | None = None) -> None:
        self._history = [] if history is None else history
        self.separators = self.killed = ""
        self.reset(text)

    def reset(self, text: str = "") -> None:
        self.text = text
        self.cursor = len(text)
        self.too_long = False
        self._recalled = 0

    def state(self) -> tuple[str, int]:
        return self.text, self.cursor

    def restore(self, text: str, cursor: int) -> None:
        self.text = text
        self.cursor = cursor

    def insert(self, text: str) -> None:
        room = MAX_LINE - len(self.text)
        self.too_long |= len(text) > room
        self.replace(self.cursor, self.cursor, text[:room])

    def press(self, key: str) -> None:
        """A key that is not an editing key or a character does nothing."""
        at, end = self.cursor, len(self.text)
        match key:
            case "BSpace" | "C-h":
                self.replace(max(at - 1, 0), at)
            case "Delete" | "C-d":
                self.replace(at, at + 1)
            case "C-u":
                self.reset()
            case "C-k":
                self.replace(at, end)
            case "C-w":
                start = self.word_start(self.separators)
                self.killed = self.text[start:at]
                self.replace(start, at)
            case "C-y":
                self.insert(self.killed)
            case "C-t" if (after := min(at + 1, end)) >= 2:
                self.replace(after - 2, after, self.text[after - 2 : after][::-1])
            case "M-b" | "C-Left":
                self.cursor = self.word_start(self.separators)
            case "M-f" | "C-Right":
                self.cursor = next(
                    (stop for _, stop in self.words(self.separators) if stop > at), end
                )
            case "Left" | "C-b" | "Right" | "C-f":
                self.cursor = min(max(at + (1 if key in ("Right", "C-f") else -1), 0), end)
            case "Home" | "C-a" | "End" | "C-e":
                self.cursor = end if key in ("End", "C-e") else 0
            case "Up" | "C-p":
                self._recall(self._recalled + 1)
            case "Down" | "C-n":
                self._recall(max(self._recalled - 1, 0))
            case "Space":
                self.insert(" ")
            case _ if len(key) == 1:
                self.insert(key)

    def words(self, separators: str) -> list[tuple[int, int]]:
        """Where each word starts and stops."""
        marks = re.escape(separators.replace(" ", "")) or r"\0"
        return [each.span() for each in re.finditer(f"[{marks}]+|[^ {marks}]+", self.text)]

    def word_start(self, separators: str) -> int:
        """That of the word before the cursor."""
        return max((start for start, _ in self.words(separators) if start < self.cursor), default=0)

    def accept(self) -> str:
        """The finished line, which joins the history."""
        line = self.text
        if line.strip() and self._history[-1:] != [line]:
            self._history[:] = [*self._history, line][-_MAX_HISTORY:]
        self.reset()
        return line

    def replace(self, start: int, end: int, text: str = "") -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self.cursor = start + len(text)

    def _recall(self, back: int) -> None:
        if 0 <= back <= len(self._history):
            self.reset(self._history[-back] if back else "")
            self._recalled = back

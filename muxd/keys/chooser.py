"""A tree to pick from, or a text to read, which is filtered by whatever is typed."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from muxd.keys.actions import Run
from muxd.keys.dialogs import Confirmation, Dialog, Question
from muxd.keys.line_editor import LineEditor
from muxd.keys.mouse import Mouse
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import FAINT, PLAIN, Style
from muxd.session.layout import Rect
from muxd.session.model import Size
from muxd.view.scene import Look, Sheet

MAX_LINES = 2000
_LEAST_ROWS_FOR_PREVIEW = 12


class Choice(NamedTuple):
    """One entry of a chooser. `id` tells it from the others while they come and go.

    `pick`, `kill` and `rename` are the words of the commands that do so, the last without the new
    `name`. `preview` is the id of a pane to show while it is selected.
    """

    id: str
    text: str
    pick: Sequence[str] = ()
    kill: Sequence[str] = ()
    rename: Sequence[str] = ()
    name: str = ""
    preview: str = ""
    children: "Sequence[Choice]" = ()
    # Shown after the text, but not searched by the filter.
    remark: str = ""
    # What picking it does, in place of `pick`.
    run: Run | None = None


class Row(NamedTuple):
    """A choice that shows, and the id of its parent. A `match` is what the filter found."""

    choice: Choice
    depth: int
    parent: str
    match: bool


class Chooser(Dialog):
    """Shows the `choices` of the moment, open to a depth. With no `selected` id, q leaves."""

    def __init__(
        self,
        title: str,
        choices: Callable[[], Sequence[Choice]],
        selected: str | None = None,
        depth: int = 0,
    ) -> None:
        super().__init__()
        self._title, self._choices, self._depth = title, choices, depth
        self._reading = selected is None
        self._selected, self._index, self._top, self._page = selected or "", 0, 0, 1
        # The branches that the user has opened or closed, against what `depth` says.
        self._open: dict[str, bool] = {}
        self._asking: Dialog | None = None
        # The rows are kept for as long as the choices, the filter and the branches stay the same.
        self._listed: Sequence[Choice] = ()
        self._listed_for: object = None
        self._shown: list[Row] = []
        self._count = ""

    def press(self, key: str) -> None:
        moves = {"Up": -1, "C-p": -1, "S-Tab": -1, "Down": 1, "C-n": 1, "Tab": 1}
        moves |= {"PageUp": -self._page, "PageDown": self._page}
        rows, before = self._rows(), self._editor.text
        if self._asking:
            self._asking.press(key)
            if self._asking.done:
                self.run, self._asking = self._asking.run, None
        elif key in moves:
            self._select(rows, self._index + moves[key])
        elif key == "Enter":
            self._finish(shlex.join(rows[self._index].choice.pick) if rows else "")
            self.run = (rows[self._index].choice.run if rows else None) or self.run
        elif key == "q" and self._reading and not before:
            self.done = True
        elif not (rows and self._act_on(rows[self._index], key)):
            super().press(key)
            if self._editor.text != before:
                self._select_first_match()

    def insert(self, text: str) -> None:
        if self._asking:
            self._asking.insert(text)
        else:
            super().insert(text)
            self._select_first_match()

    def point(self, event: Mouse) -> None:
        """A click selects an entry, and another picks it."""
        rows, index = self._rows(), self._top + event.y
        if not (event.is_press and event.y < self._page and index < len(rows)) or self._asking:
            super().point(event)
        elif index == self._index:
            self.press("Enter")
        else:
            self._select(rows, index)

    def previewed(self) -> str:
        rows = self._rows()
        return rows[self._index].choice.preview if rows else ""

    def sheet(self, size: Size, look: Look) -> Sheet:
        (cols, height), rows = size, self._rows()
        previews = rows and rows[self._index].choice.preview and height >= _LEAST_ROWS_FOR_PREVIEW
        self._page = page = min(max(len(rows), 4), height // 2) if previews else max(height - 1, 1)
        self._top = min(
            max(self._top, self._index - page + 1), self._index, max(len(rows) - page, 0)
        )
        lines = [
            self._line(row, cols, look.selected if index == self._index else PLAIN)
            for index, row in enumerate(rows[self._top : self._top + page], self._top)
        ] or [line_of(" nothing matches", Style(flags=FAINT))]
        lines = (lines + [BLANK] * height)[: height - 1]
        if previews:
            lines[page] = line_of("─" * cols, look.frame)
        if self._asking:
            question = self._asking.sheet(size, look).picture
            x = question.cursor[0] if question.cursor else 0
            picture = question._replace(lines=lines + question.lines, cursor=(x, len(lines)))
        else:
            picture = self._with_input(lines, self._label(rows), cols, look).picture
        preview = Rect(0, page + 1, cols, height - page - 2) if previews else None
        return Sheet(picture, preview=preview)

    def _label(self, rows: list[Row]) -> str:
        choice = rows[self._index].choice if rows else Choice("", "")
        keys = [("C-x kills, ", choice.kill), ("C-r renames, ", choice.rename)]
        hints = "".join(hint for hint, words in keys if words)
        return f"{self._title} {self._count} ({hints}Esc leaves) filter: "

    def _line(self, row: Row, cols: int, style: Style) -> Line:
        fold = (
            ("-" if self._is_open(row.choice, row.depth) else "+") if row.choice.children else " "
        )
        line = line_of(
            f"{'  ' * row.depth}{fold}{row.choice.text[: 4 * cols]}{row.choice.remark}", style
        )
        return line if style == PLAIN else line.padded(cols, style)

    def _act_on(self, row: Row, key: str) -> bool:
        """Returns whether the key means something for this entry."""
        choice = row.choice
        if key == "C-x" and choice.kill:
            self._asking = Confirmation(list(choice.kill), f"kill {choice.name}")
        elif key == "C-r" and choice.rename:
            self._asking = Question(LineEditor(choice.name), list(choice.rename), "new name:")
        elif (
            key in ("Left", "Right")
            and choice.children
            and self._is_open(*row[:2]) == (key == "Left")
        ):
            self._open[choice.id] = key == "Right"
        elif key == "Left" and row.parent:
            self._select_id(row.parent)
        else:
            return False
        return True

    def _is_open(self, choice: Choice, depth: int) -> bool:
        return self._open.get(choice.id, depth < self._depth)

    def _rows(self) -> list[Row]:
        """Also finds the selection in them. If that has gone, its neighbour takes its place."""
        choices, words = self._choices(), self._editor.text.lower().split()
        if choices is not self._listed or (words, self._open) != self._listed_for:
            self._listed, self._listed_for = choices, (words, self._open.copy())
            self._shown = rows = list(self._walk(choices, words, 0, ""))
            unfiltered = list(self._walk(choices, [], 0, "")) if words else rows
            self._count = f"{_tips(rows)}/{max(_tips(rows), _tips(unfiltered))}"
            self._select_id(self._selected)
        return self._shown

    def _select_id(self, id: str) -> None:
        ids = [row.choice.id for row in self._shown]
        self._select(self._shown, ids.index(id) if id in ids else self._index)

    def _walk(
        self, choices: Sequence[Choice], words: list[str], depth: int, parent: str
    ) -> Iterator[Row]:
        """An entry matches if it has all the `words` that those above it lack."""
        for choice in choices:
            lacking = [word for word in words if word not in choice.text.lower()]
            looks_inside = lacking or self._is_open(choice, depth)
            inside = list(
                self._walk(choice.children if looks_inside else (), lacking, depth + 1, choice.id)
            )
            if inside or not lacking:
                yield Row(choice, depth, parent, match=not lacking)
                yield from inside

    def _select(self, rows: list[Row], index: int) -> None:
        self._index = max(min(index, len(rows) - 1), 0)
        self._selected = rows[self._index].choice.id if rows else ""

    def _select_first_match(self) -> None:
        rows = self._rows()
        self._select(rows, next((index for index, row in enumerate(rows) if row.match), 0))


def _tips(rows: list[Row]) -> int:
    """How many of them have nothing open beneath them."""
    return len({row.choice.id for row in rows} - {row.parent for row in rows})


def reader(title: str, lines: list[str]) -> Chooser:
    if len(lines) > MAX_LINES:
        lines = [*lines[:MAX_LINES], f"[{len(lines) - MAX_LINES} more lines: run this with muxctl]"]
    choices = [Choice(str(number), line.expandtabs()) for number, line in enumerate(lines)]
    return Chooser(title, lambda: choices)

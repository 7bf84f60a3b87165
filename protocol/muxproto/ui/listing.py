"""A tree to pick from, which is filtered by whatever is typed. No I/O happens here.

The server draws one for its own sessions, and muxctl one for those of several hosts.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from muxproto.ui.line_editor import CANCEL, LineEditor

_LEAST_ROWS_FOR_PREVIEW = 12
_TMUX_KEYS = {"j": "Down", "k": "Up", "h": "Left", "-": "Left", "l": "Right", "+": "Right"}
_TMUX_KEYS |= {"q": "Escape", "x": "C-x", "d": "C-x", "C-f": "PageDown", "C-b": "PageUp"}


class Choice(NamedTuple):
    """One entry of a list. `id` tells it from the others while they come and go.

    `pick`, `kill` and `rename` are the words of the commands that do so, the last without the new
    `name`. `preview` is the id of a pane to show while it is selected. `reply` is the command that
    answers its question, without the text, which is hidden as it is typed if it `is_secret`.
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
    # Whatever else the maker of the list needs to know when this is picked.
    extra: Any = None
    reply: Sequence[str] = ()
    is_secret: bool = False


class Row(NamedTuple):
    """A choice that shows, and the id of its parent. A `match` is what the filter found."""

    choice: Choice
    depth: int
    parent: str
    match: bool


class ChosenCommand(NamedTuple):
    """The words of a command that the user wants run, and the choice that they come from."""

    choice: Choice
    words: Sequence[str]


class Page(NamedTuple):
    """What a list shows above its last line. The preview's rows follow its `height`, and a rule."""

    lines: list[str]
    selected: int
    height: int
    has_preview: bool
    rows: list[Row]


class Listing:
    """Shows the `choices` of the moment, open to a depth. With no `selected` id, q leaves.

    With `tmux_keys`, letters are commands and digits pick a row, until `/` starts a filter. If
    it `is_ranked`, the choices are those that suit the filter already, and the best come first.
    """

    def __init__(
        self,
        title: str,
        choices: Callable[[], Sequence[Choice]],
        selected: str | None = None,
        depth: int = 0,
        tmux_keys: bool = False,
        is_ranked: bool = False,
    ) -> None:
        self._title = title
        self._choices = choices
        self._depth = depth
        self._is_ranked = is_ranked
        self._reading = selected is None
        self.done = False
        self._tmux_keys = tmux_keys
        self._letters_filter = not tmux_keys
        self._selected = selected or ""
        self._index = 0
        self._top = 0
        self._page = 1
        # The branches that the user has opened or closed, against what `depth` says.
        self._open: dict[str, bool] = {}
        # The line being typed is the filter, except while there is a question about some choice.
        self.editor = self._filter = LineEditor()
        self._killing: Choice | None = None
        # The choice that is being given a new name or, if it has a `reply`, an answer.
        self._editing: Choice | None = None
        # The rows are kept for as long as the choices, the filter and the branches stay the same.
        self._listed: Sequence[Choice] = ()
        self._listed_for: object = None
        self._shown: list[Row] = []
        self._count = ""

    @property
    def selection(self) -> Choice:
        """An empty one if nothing matches."""
        rows = self._rows()
        return rows[self._index].choice if rows else Choice("", "")

    @property
    def question(self) -> str:
        """What the `editor`'s text answers, if it is not the filter."""
        if self._killing:
            return f"kill {self._killing.name}? (y/n) "
        if (asked := self._editing) and asked.reply:
            is_open = self._still_asks(asked)
            return f"reply to {asked.name}: " if is_open else "it has moved on; Esc leaves: "
        return "new name: " if asked else ""

    @property
    def shown_editor(self) -> LineEditor:
        """The `editor`, with stars for a password."""
        if not (self._editing and self._editing.is_secret):
            return self.editor
        masked = LineEditor()
        masked.restore("*" * len(self.editor.text), self.editor.cursor)
        return masked

    @property
    def label(self) -> str:
        """What stands before the `editor`'s text on the last line."""
        choice = self.selection
        if self.question:
            return self.question
        if not self._letters_filter:
            return f"{self._title} {self._count} (x kills, C-r renames, / filters, q leaves)"
        keys = [("C-x kills, ", choice.kill), ("C-r renames, ", choice.rename)]
        keys.append(("C-r replies, ", choice.reply))
        hints = "".join(hint for hint, words in keys if words)
        return f"{self._title} {self._count} ({hints}Esc leaves) filter: "

    def press(self, key: str) -> ChosenCommand | None:
        """Returns a command to run, if any. If `done` is then set, it is the user's pick."""
        if self.editor is not self._filter:
            return self._answer(key)
        rows = self._rows()
        if self._letters_filter:
            return self._act(key)
        if key in ("/", "f", "C-s"):
            self._letters_filter = True
        elif key in ("g", "G"):
            self._select(0 if key == "g" else len(rows))
        elif key.isascii() and key.isdigit() and int(key) < len(rows):
            self._select(int(key))
            return self._act("Enter")
        elif len(key := _TMUX_KEYS.get(key, key)) > 1 and key != "Space":
            return self._act(key)
        return None

    def insert(self, text: str) -> None:
        if self._killing:
            self._answer("Escape")
        elif self._editing:
            self.editor.insert(text)
        else:
            self._filter.insert(text)
            self._select_first_match()

    def click(self, y: int) -> ChosenCommand | None:
        """A click selects an entry, and another picks it."""
        rows, index = self._rows(), self._top + y
        if y < self._page and index < len(rows) and self.editor is self._filter:
            if index == self._index:
                return self._act("Enter")
            self._select(index)
        return None

    def page(self, cols: int, height: int) -> Page:
        """For a screen of this size. The lines may hold any character, and may be too wide."""
        rows = self._rows()
        previews = bool(self.selection.preview) and height >= _LEAST_ROWS_FOR_PREVIEW
        self._page = page = min(max(len(rows), 4), height // 2) if previews else max(height - 1, 1)
        self._top = top = min(
            max(self._top, self._index - page + 1), self._index, max(len(rows) - page, 0)
        )
        shown = rows[top : top + page]
        lines = [self._line(row, at, cols) for at, row in enumerate(shown, top)]
        return Page(lines, self._index - top, page, previews, shown)

    def select(self, id: str) -> None:
        """The selection stays where it is, if no row that shows has this id."""
        self._rows()
        self._select_id(id)

    def scroll(self, rows: int) -> None:
        """The selection goes along, so as to stay on the page."""
        self._top = max(min(self._top + rows, len(self._rows()) - self._page), 0)
        self._select(min(max(self._index, self._top), self._top + self._page - 1))

    def is_open(self, row: Row) -> bool:
        return self._is_open(row.choice, row.depth)

    def fold(self, row: Row) -> None:
        """Close a branch that is open, or open it."""
        self._open[row.choice.id] = not self.is_open(row)

    def state(self) -> dict[str, Any]:
        """What the user has done here, as plain data."""
        asked = self._killing or self._editing
        return {
            "selected": self._selected,
            "top": self._top,
            "open": self._open.copy(),
            "filter": self._filter.state(),
            "letters_filter": self._letters_filter,
            "question": asked and (asked.id, asked is self._killing, self.editor.state()),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._selected = state["selected"]
        self._top = state["top"]
        self._open = state["open"]
        self._filter.restore(*state["filter"])
        self._letters_filter = state["letters_filter"]
        self._listed_for = None
        if state["question"]:
            id, is_killing, typed = state["question"]
            # If that entry has gone, the answer must not be taken for keys of the list's own.
            asked = self.selection if self.selection.id == id else Choice("", "")
            self._killing, self._editing = (asked, None) if is_killing else (None, asked)
            self.editor = LineEditor()
            self.editor.restore(*typed)

    def _line(self, row: Row, index: int, cols: int) -> str:
        choice = row.choice
        key = ""
        fold = " "
        if self._tmux_keys:
            key = "   " if self._letters_filter or index > 9 else f"({index})"
        if choice.children:
            fold = "-" if self._is_open(choice, row.depth) else "+"
        return f"{key}{'  ' * row.depth}{fold}{choice.text[: 4 * cols]}{choice.remark}"

    def _act(self, key: str) -> ChosenCommand | None:
        moves = {"Up": -1, "C-p": -1, "S-Tab": -1, "Down": 1, "C-n": 1, "Tab": 1}
        moves |= {"PageUp": -self._page, "PageDown": self._page}
        rows, before = self._shown, self._filter.text
        if key in moves:
            self._select(self._index + moves[key])
        elif key == "Enter":
            self.done = True
            return ChosenCommand(self.selection, self.selection.pick)
        elif key in CANCEL or (key == "q" and self._reading and not before):
            self.done = True
        elif not (rows and self._act_on(rows[self._index], key)):
            self._filter.press(key)
            if self._filter.text != before:
                self._select_first_match()
        return None

    def _act_on(self, row: Row, key: str) -> bool:
        """Returns whether the key means something for this entry."""
        choice = row.choice
        if key == "C-x" and choice.kill:
            self._killing = choice
            self.editor = LineEditor()
        elif key == "C-r" and (choice.rename or choice.reply):
            self._editing = choice
            self.editor = LineEditor("" if choice.reply else choice.name)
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

    def _answer(self, key: str) -> ChosenCommand | None:
        killing, editing, text = self._killing, self._editing, self.editor.text
        is_too_late = bool(editing and editing.reply and not self._still_asks(editing))
        if editing and key not in CANCEL and (key != "Enter" or is_too_late):
            self.editor.press(key)
            return None
        self._killing = self._editing = None
        self.editor = self._filter
        if killing and key in ("y", "Y"):
            return ChosenCommand(killing, killing.kill)
        if editing and (words := editing.reply or editing.rename) and key == "Enter":
            return ChosenCommand(editing, [*words, text])
        return None

    def _still_asks(self, asked: Choice) -> bool:
        """The server checks this again, since what is listed may be old."""
        now = next((each for each in self._choices() if each.id == asked.id), None)
        return now is not None and now.reply == asked.reply

    def _is_open(self, choice: Choice, depth: int) -> bool:
        return self._open.get(choice.id, depth < self._depth)

    def _rows(self) -> list[Row]:
        """Also finds the selection in them. If that has gone, its neighbour takes its place."""
        choices = self._choices()
        words = [] if self._is_ranked else self._filter.text.lower().split()
        if choices is not self._listed or (words, self._open) != self._listed_for:
            self._listed = choices
            self._listed_for = words, self._open.copy()
            self._shown = rows = list(self._walk(choices, words, 0, ""))
            unfiltered = list(self._walk(choices, [], 0, "")) if words else rows
            self._count = f"{_leaves(rows)}/{max(_leaves(rows), _leaves(unfiltered))}"
            self._select_id(self._selected)
        return self._shown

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

    def _select(self, index: int) -> None:
        rows = self._shown
        self._index = max(min(index, len(rows) - 1), 0)
        self._selected = rows[self._index].choice.id if rows else ""

    def _select_id(self, id: str) -> None:
        ids = [row.choice.id for row in self._shown]
        self._select(ids.index(id) if id in ids else self._index)

    def _select_first_match(self) -> None:
        self._select(next((index for index, row in enumerate(self._rows()) if row.match), 0))


def _leaves(rows: list[Row]) -> int:
    """How many rows have no child showing."""
    return len({row.choice.id for row in rows} - {row.parent for row in rows})

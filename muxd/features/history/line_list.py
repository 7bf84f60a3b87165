"""The list of the lines that match what is being typed, in every pane, newest first."""

from functools import partial
from typing import Any

import trio

from muxd.base.pattern import Pattern
from muxd.base.tasks import Tasks
from muxd.clients.viewer import Viewer
from muxd.features.history.logged import panes_in
from muxd.features.history.places import go_to_line
from muxd.features.history.searching import Match, search
from muxd.input.actions import Await
from muxd.input.chooser import Chooser
from muxd.input.copying.search import may_be_expression
from muxd.operations.call import Call
from muxd.screen.line import Line, line_of
from muxd.screen.style import FAINT, Style
from muxd.view.scene import Look
from muxproto.text import printable, shortened, width
from muxproto.ui.listing import Choice, ChosenCommand, Listing
from muxproto.wire.errors import MuxError

_MOST = 200
# The columns that say where a line is, and the most of its text that shows before the match.
_PLACE = 18
_BEFORE_MATCH = 24


class LineList(Chooser):
    """As in copy mode, small letters match capitals too, and what is typed is taken for a regular
    expression only if it is nowhere as it stands. `call` stands for the client's user."""

    def __init__(self, call: Call, viewer: Viewer, tasks: Tasks) -> None:
        self._call = call
        self._viewer = viewer
        self._tasks = tasks
        self._wanted = ""
        self._searching = trio.CancelScope()
        self._searched = trio.Event()
        self._searched.set()
        self._matches: list[Match] = []
        self._made: list[Choice] = []
        self._problem = ""
        super().__init__(Listing("", lambda: self._made, "", is_ranked=True))

    def press(self, key: str) -> None:
        if key == "Enter" and not self._searched.is_set():
            self.actions.append(Await(self._pick_when_found))
        elif key != "Enter" or self._made:
            super().press(key)
            self._search_soon()

    def insert(self, text: str) -> None:
        super().insert(text)
        self._search_soon()

    def take_up(self, progress: dict[str, Any]) -> None:
        super().take_up(progress)
        self._search_soon()

    def previewed(self) -> list[str]:
        return []

    def closed(self) -> None:
        super().closed()
        self._searching.cancel()

    # Searching

    def _search_soon(self) -> None:
        if (needle := self._listing.editor.text) != self._wanted:
            self._wanted = needle
            self._searching.cancel()
            self._searching, self._searched = scope, over = trio.CancelScope(), trio.Event()
            self._tasks.start("a search", partial(self._search, needle, scope, over))

    async def _search(self, needle: str, scope: trio.CancelScope, over: trio.Event) -> None:
        with scope:
            self._problem = ""
            matches: list[Match] = []
            try:
                for is_text in (True, False) if may_be_expression(needle) else (True,):
                    if needle and not matches:
                        pattern = Pattern(needle, needle == needle.lower(), is_text)
                        matches = await search(panes_in(self._call, None), pattern, _MOST)
            except MuxError as error:
                self._problem = str(error)
            self._matches = matches
            self._made = [_choice(at, match) for at, match in enumerate(matches)]
            self._listing.select("0")
        over.set()
        self._viewer.refresh()

    # Picking

    def _run(self, chosen: ChosenCommand) -> None:
        self.actions.append(Await(partial(self._go_to, self._matches[int(chosen.choice.id)])))

    async def _pick_when_found(self) -> None:
        """Enter has come before the answer to what was typed."""
        await self._searched.wait()
        if self._matches and self._viewer.scene.overlay is self:
            self._viewer.scene.show(None)
            await self._go_to(self._matches[0])

    async def _go_to(self, match: Match) -> None:
        needle = match.text[slice(*match.span)]
        try:
            await go_to_line(self._call.registry, self._viewer, match.pane, match.line, needle)
        except MuxError as error:
            self._viewer.tell(str(error))

    # Drawing

    def _unselected(self, choice: Choice, text: str, look: Look) -> Line:
        before, found, _ = _parts(self._matches[int(choice.id)])
        line = line_of(text).overlaid(0, line_of(text, Style(flags=FAINT)).cut(0, _PLACE))
        lit = line_of(found, look.style("copy_mode_match_style"))
        return line.overlaid(1 + _PLACE + width(before), lit).cut(0, len(line.cells))

    def _why_empty(self) -> str:
        if not self._wanted:
            return "type what to find in the history of every pane"
        return printable(self._problem) or ("nothing matches" if self._searched.is_set() else "…")

    def _label(self, cols: int) -> str:
        count = f"{len(self._made)}{'+' * (len(self._made) == _MOST)}"
        found = f"{count} found, Enter goes there; " if self._made and cols >= 60 else ""
        return f"{found}search: "

    def _preview(self, cols: int, rows: int, look: Look) -> list[Line]:
        match = self._matches[int(self._listing.selection.id)]
        first = max(match.index - rows // 2, 0)
        texts = match.passage.data.decode().split("\n", first + rows)[first : first + rows]
        lines = [line_of(shortened(text[: 2 * cols], cols)) for text in texts]
        before, found, after = _parts(match)
        lit = line_of(found, look.style("copy_mode_current_match_style"))
        lines[match.index - first] = line_of(before).then(lit).then(line_of(after[: 2 * cols]))
        return lines


def _parts(match: Match) -> tuple[str, str, str]:
    """Its line's text before the match, in it and after it, so that the match is in view."""
    start, end = match.span
    before = match.text[:start]
    before = before if start <= 2 * _BEFORE_MATCH else f"…{before[-_BEFORE_MATCH:]}"
    return before, match.text[start:end], match.text[end:]


def _choice(at: int, match: Match) -> Choice:
    place = f"{shortened(match.session, _PLACE - len(match.pane.id) - 3)} {match.pane.id}"
    text = place + " " * (_PLACE - width(place)) + "".join(_parts(match))
    return Choice(str(at), text, preview=match.pane.id)

"""A list to pick from, or a text to read, as a dialog."""

import shlex
from typing import Any

from muxd.input.actions import typed
from muxd.input.dialogs import Dialog, editor_row
from muxd.input.mouse import Mouse
from muxd.model.layout import Rect
from muxd.model.objects import Size
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import FAINT, Style
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.text import shortened
from muxproto.ui.listing import Choice, ChosenCommand, Listing

MAX_LINES = 2000
# On a narrow terminal the label gives way, so that this many typed characters show.
_ROOM_TO_TYPE = 8


class Chooser(Dialog):
    """Draws a `Listing`, and gives it keys. A choice's `extra` is a Run, in place of its `pick`."""

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self._listing = listing

    def press(self, key: str) -> None:
        self._act_on(self._listing.press(key))

    def insert(self, text: str) -> None:
        self._listing.insert(text)

    def point(self, event: Mouse) -> None:
        if event.is_press:
            self._act_on(self._listing.click(event.y))
        else:
            super().point(event)

    def progress(self) -> dict[str, Any]:
        return self._listing.state()

    def take_up(self, progress: dict[str, Any]) -> None:
        self._listing.restore(progress)

    def previewed(self) -> list[str]:
        return [self._listing.selection.preview]

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        cols, height = size
        selected = look.style("menu_selected_style")
        page = self._listing.page(cols, height)
        lines = [
            line_of(text, selected).padded(cols, selected)
            if at == page.selected
            else self._unselected(page.rows[at].choice, text, look)
            for at, text in enumerate(shortened(each.rstrip(), cols) for each in page.lines)
        ] or [line_of(f" {self._why_empty()}", Style(flags=FAINT))]
        lines = (lines + [BLANK] * height)[: height - 1]
        if page.has_preview:
            lines[page.height] = line_of("─" * cols, look.style("popup_border_style"))
            room = height - page.height - 2
            lines[page.height + 1 :] = (self._preview(cols, room, look) + [BLANK] * room)[:room]
        label = self._label(cols)
        if len(label) + _ROOM_TO_TYPE > cols:
            label = self._listing.question or "Esc leaves; filter: "
        row = editor_row(label, self._listing.shown_editor, cols, look)
        lines = [line.cut(0, cols) for line in lines] + row.lines
        cursor = row.cursor and (row.cursor[0], height - 1)
        return [Sheet(Picture(lines, cursor), Rect(0, 0, cols, height))]

    # What a list with another kind of entry may do otherwise

    def _unselected(self, choice: Choice, text: str, look: Look) -> Line:
        return line_of(text)

    def _why_empty(self) -> str:
        return "nothing matches"

    def _preview(self, cols: int, rows: int, look: Look) -> list[Line]:
        screen, cursor, *_ = look.screen_of(self._listing.selection.preview)
        return screen[max(cursor[1] - rows + 1, 0) if cursor else 0 :]

    def _label(self, cols: int) -> str:
        return self._listing.label

    def _act_on(self, chosen: ChosenCommand | None) -> None:
        self.done = self._listing.done
        if chosen:
            self._run(chosen)

    def _run(self, chosen: ChosenCommand) -> None:
        if self.done and chosen.choice.extra:
            self.actions.append(chosen.choice.extra)
        elif chosen.words:
            self.actions.append(typed(shlex.join(chosen.words)))


class TextViewer(Chooser):
    """A text to read, such as a command's output."""

    def __init__(self, title: str, lines: list[str]) -> None:
        if (more := len(lines) - MAX_LINES) > 1:
            lines = [*lines[:MAX_LINES], f"[{more} more lines: run this with muxctl]"]
        self.title = title
        self.lines = lines
        choices = [Choice(str(number), line.expandtabs()) for number, line in enumerate(lines)]
        super().__init__(Listing(title, lambda: choices))

"""The palette: a box in which the user types what they want, and Enter does it."""

from functools import cached_property

from muxd.features.help import entries
from muxd.features.help.ranking import Entry, Matches, ranked
from muxd.input.chooser import Chooser
from muxd.input.mouse import LEFT, Mouse
from muxd.model.layout import Rect, Size
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import BOLD, PLAIN, Style
from muxd.view.boxes import framed, rule
from muxd.view.frame import Picture
from muxd.view.message_rows import input_row
from muxd.view.scene import Look, Sheet
from muxproto.text import shortened, width
from muxproto.ui.listing import Choice, ChosenCommand, Listing

_MOST_COLUMNS = 72
_MOST_ROWS = 20
# The frame's top, the line that is typed, and a rule.
_ROWS_ABOVE = 3
_TITLE = "#[fg=terminal] What do you want to do? "
_PARTIAL = "#[fg=terminal] No exact match. The nearest: "
_FOOTER = "#[align=right fg=terminal] Enter does it · Esc leaves "
_EXAMPLES = "such as: new tab, close, rename"


class Palette(Chooser):
    """With nothing typed, it lists what has a description. No key but Enter or Escape ends it."""

    def __init__(self, registry: Registry, client: Client) -> None:
        self._registry = registry
        self._client = client
        self._usual = entries.of_keys(registry.config, client)
        self._found = "", Matches([each.choice for each in self._usual])
        self._rect = Rect(0, 0, 0, 0)
        self._shown: list[Choice] = []
        super().__init__(Listing("", self._choices, "", is_ranked=True))

    @cached_property
    def _every_entry(self) -> list[Entry]:
        return self._usual + entries.of_places(self._registry, self._client) + entries.of_commands()

    def _choices(self) -> list[Choice]:
        if (typed := self._listing.editor.text.strip()) != self._found[0]:
            usual = Matches([each.choice for each in self._usual])
            self._found = typed, ranked(self._every_entry, typed) if typed else usual
        return self._found[1].choices

    def press(self, key: str) -> None:
        if key != "Enter" or self._choices():
            super().press(key)

    def point(self, event: Mouse) -> None:
        at = event.y - self._rect.y - _ROWS_ABOVE
        if not event.is_press:
            super().point(event)
        elif not self._rect.holds(event.x, event.y):
            self.done = True
        elif event.button == LEFT and 0 <= at < len(self._shown):
            self.done = True
            self._run(ChosenCommand(self._shown[at], ()))

    def previewed(self) -> list[str]:
        return []

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        cols = max(min(size[0], _MOST_COLUMNS) - 2, 1)
        rows = max(min(size[1], _MOST_ROWS) - _ROWS_ABOVE - 1, 1)
        x, y = (size[0] - cols - 2) // 2, (size[1] - rows - _ROWS_ABOVE - 1) // 3
        self._rect = rect = Rect(max(x, 0), max(y, 0), cols + 2, rows + _ROWS_ABOVE + 1)
        accent, selected = Style(look.color("accent")), look.style("menu_selected_style")
        border, kind = look.style("popup_border_style"), look.option("menu_border_lines")
        page, editor = self._listing.page(cols, rows + 1), self._listing.editor
        self._shown = [row.choice for row in page.rows]
        lines = [
            _line(choice, cols, "›", selected, selected)
            if at == page.selected
            else _line(choice, cols, " ", PLAIN, accent)
            for at, choice in enumerate(self._shown)
        ] or [line_of("  Nothing matches: try other words")]
        before, after = editor.text[: editor.cursor], editor.text[editor.cursor :]
        typed, cursor = input_row(
            line_of(" > ", accent._replace(flags=BOLD)), before, after, cols, PLAIN
        )
        if not editor.text:
            typed = typed.overlaid(cursor + 1, line_of(_EXAMPLES, look.style("pane_border_style")))
        inside = Picture([typed, BLANK, *(lines + [BLANK] * rows)[:rows]], (cursor, 0))
        title = _PARTIAL if self._found[1].are_partial and self._shown else _TITLE
        box = framed(inside, cols, title, border, kind, _FOOTER)
        box.lines[_ROWS_ABOVE - 1] = rule(cols + 2, kind, border)
        return [Sheet(box, rect)]


def _line(choice: Choice, cols: int, pointer: str, style: Style, of_keys: Style) -> Line:
    keys = shortened(choice.remark, cols // 2)
    room = cols - width(keys) - 1
    text = line_of(f"{pointer} {shortened(choice.text, room - 3)}", style).padded(room, style)
    return text.then(line_of(keys, of_keys)).padded(cols, style)

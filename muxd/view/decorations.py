"""Works out from the options all that muxd draws around one client's panes."""

from typing import NamedTuple

from muxd.formats.styles import Drawn, color_of, drawn, restyled
from muxd.model.layout import Rect
from muxd.screen.line import line_of
from muxd.screen.style import DEFAULT, PLAIN, Style
from muxd.view.attention import summary, window_mark
from muxd.view.format_cache import Expand
from muxd.view.format_context import FormatContext
from muxd.view.scene import Look
from muxd.view.status import WindowEntry, status_line, whole_row


class Decorations(NamedTuple):
    """The status line and the styles. `titles` and `tints` (default colours) go by pane number."""

    look: Look
    border: Style
    active_border: Style
    status: list[Drawn]
    titles: dict[int, Drawn]
    selection: Style
    tints: dict[int, Style]
    # The style of the attention marks, or None if they are turned off.
    attention: Style | None


def decorations_for(
    place: FormatContext, cols: int, status_rows: int, expand: Expand
) -> Decorations:
    names = ("message_style", "menu_selected_style", "popup_border_style")
    look = Look(*(_style(expand, name, place) for name in names))
    border = _style(expand, "pane_border_style", place)
    active = _style(expand, "pane_active_border_style", place)
    titles = {
        pane.number: drawn(
            expand("pane_border_format", place.at(place.window, pane)),
            active if pane is place.pane else border,
        )
        for pane in (place.window.panes if place.window.area.size != place.window.size else ())
    }
    marks = _style(expand, "attention_style", place) if place.option("attention_marks") else None
    status = _status(expand, place, cols, status_rows, marks) if status_rows else []
    selection = _style(expand, "mode_style", place)
    tints = _tints(expand, place)
    return Decorations(look, border, active, status, titles, selection, tints, marks)


def _tints(expand: Expand, place: FormatContext) -> dict[int, Style]:
    tints: dict[int, Style] = {}
    for pane in place.window.members.values():
        own = place.at(place.window, pane)
        tint = _style(expand, "window_style", own)
        if pane is place.pane:
            tint = _style(expand, "window_active_style", own, tint)
        if (tint.fg, tint.bg) != (DEFAULT, DEFAULT):
            tints[pane.number] = tint
    return tints


def title_place(title: Drawn, pane: Rect, side: str) -> Rect:
    """Where on the border above or below a pane its title goes, clear of the corners."""
    cols = min(len(title.line.cells), max(pane.cols - 2, 0))
    spare = pane.cols - cols
    indent = {"right": spare - 1, "centre": spare // 2}.get(title.align, 1)
    return Rect(pane.x + indent, pane.y - 1 if side == "top" else pane.y + pane.rows, cols, 1)


def _status(
    expand: Expand, place: FormatContext, cols: int, rows: int, marks: Style | None
) -> list[Drawn]:
    base = _style(expand, "status_style", place)
    if place.option("tmux"):  # in tmux, these two colours win over the style
        fg, bg = color_of(place.option("status_fg")), color_of(place.option("status_bg"))
        base = base._replace(
            fg=base.fg if fg == DEFAULT else fg, bg=base.bg if bg == DEFAULT else bg
        )
    formats = (*place.option("status_format"), *[""] * rows)[:rows]
    return [
        whole_row(expand(("status_format", at), place), cols, base)
        if format or at
        else _list_of_windows(expand, place, cols, base, marks)
        for at, format in enumerate(formats)
    ]


def _list_of_windows(
    expand: Expand, place: FormatContext, cols: int, base: Style, marks: Style | None
) -> Drawn:
    left, right = (_side(expand, place, side, base) for side in ("left", "right"))
    if marks and (elsewhere := summary(place.world.registry, place.session)):
        fits = len(elsewhere) <= cols // 3  # or else the most urgent sign has to do
        right = _followed_by(right, f" {elsewhere if fits else elsewhere[0]} ", marks)
    last = place.last_window
    entries = []
    for window in place.session.windows:
        own = place.at(window)
        is_current = window is place.window
        kinds = {
            "": True,
            "_current": is_current,
            "_last": window is last,
            "_activity": window.activity or window.silence,
            "_bell": window.bell,
        }
        style = base
        for kind in filter(kinds.get, kinds):
            style = _style(expand, f"window_status{kind}_style", own, style)
        name = "window_status_current_format" if is_current else "window_status_format"
        separator = drawn(expand("window_status_separator", own), base).line
        text = drawn(expand(name, own), style)
        if marks and (sign := window_mark(window)):
            text = _followed_by(text, sign, marks)
        entries.append(WindowEntry(text, separator, window.index, is_current))
    return status_line(left, entries, right, cols, place.option("status_justify"), base)


def _followed_by(part: Drawn, mark: str, style: Style) -> Drawn:
    """Marks are added to whatever the formats gave, so that they show with any theme."""
    return part._replace(line=part.line.then(line_of(mark, style)))


def _side(expand: Expand, place: FormatContext, side: str, base: Style) -> Drawn:
    style = _style(expand, f"status_{side}_style", place, base)
    text = drawn(expand(f"status_{side}", place), style)
    most = place.option(f"status_{side}_length")
    return text._replace(line=text.line.cut(0, most)) if most else text


def _style(expand: Expand, option: str, place: FormatContext, base: Style = PLAIN) -> Style:
    return restyled(base, expand(option, place))

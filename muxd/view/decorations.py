"""Works out from the options all that muxd draws around one client's panes."""

from typing import NamedTuple

from muxd.formats.drawing import Drawn
from muxd.formats.styles import color_of, restyled, with_given_colors
from muxd.screen.style import DEFAULT, PLAIN, Style, with_colors_of
from muxd.view.format_cache import Expand
from muxd.view.format_context import FormatContext
from muxd.view.status import status_line
from muxd.view.tints import Tint


class Decorations(NamedTuple):
    """The status line and the styles. Each dict goes by the number of a pane."""

    status: list[Drawn]
    borders: dict[int, Style]
    # The style of the borders that are beside no pane.
    outer_border: Style
    titles: dict[int, str]
    tints: dict[int, Tint]
    # The style of the attention marks, or None if they are turned off.
    attention: Style | None


def decorations_for(
    place: FormatContext, cols: int, status_rows: int, expand: Expand
) -> Decorations:
    def style(option: str, at: FormatContext) -> Style:
        return restyled(PLAIN, expand(option, at))

    window = place.window
    borders, titles, tints = {}, {}, {}
    for number, pane in window.members.items():
        own = place.at(window, pane)
        tint = style("window_style", own)
        if pane is place.pane:
            tint = with_colors_of(style("window_active_style", own), tint)
        items = (item.partition("=") for item in own.option("pane_colours"))
        palette = tuple((int(index), color_of(color)) for index, _, color in items)
        if palette or (tint.fg, tint.bg) != (DEFAULT, DEFAULT):
            tints[number] = Tint(tint.fg, tint.bg, palette)
        borders[number] = style(f"pane{'_active' * (pane is place.pane)}_border_style", own)
        if window.title_row != "off" or (pane in window.floats and _has_title(own)):
            titles[number] = expand("pane_border_format", own)
    if popup := place.client and place.client.popup:
        tint = with_given_colors(style("popup_style", place), popup.floating.style)
        if (tint.fg, tint.bg) != (DEFAULT, DEFAULT):
            tints[popup.pane.number] = Tint(tint.fg, tint.bg)
    marks = style("attention_style", place) if place.option("attention_marks") else None
    status = status_line(expand, place, cols, status_rows) if status_rows else []
    return Decorations(status, borders, style("pane_border_style", place), titles, tints, marks)


def _has_title(floating: FormatContext) -> bool:
    """tmux gives a frame no title unless it is asked to."""
    return not floating.option("tmux") or "pane_border_format" in floating.pane.options

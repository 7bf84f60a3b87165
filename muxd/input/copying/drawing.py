"""Copy mode's picture: the text in view, with its highlights and its position."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from muxd.formats.drawing import drawn_over, drawn_width
from muxd.input.copying.browser import Browser
from muxd.input.copying.hints import Hint
from muxd.input.copying.search import Search
from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.steps import at_once
from muxd.screen.style import PLAIN, UNTINTED, Style, with_colors_of
from muxd.view.frame import Picture, moved, with_images
from muxd.view.scene import Look

if TYPE_CHECKING:
    from muxd.screen.placed_image import PlacedImage

_UNREAD = " ↓ unread "
# Gives a cell its style, from the one that it had.
Restyle = Callable[[Style], Style]


def picture_of(
    browser: Browser,
    look: Look,
    needle: str,
    hints: list[Hint],
    shows_position: bool,
    key_line: Callable[[int], str],
) -> Picture:
    """`needle` is a search that is being typed, whose matches show in place of the last one's.

    `key_line` says what the keys do, in so many columns.
    """
    text, view = browser.text, browser.view
    lines = [text.line(y) for y in view.rows]
    shown = Picture(lines)
    if text.grid.images:
        shown = with_images(shown, text.grid.images, view.top - text.history)
    lines = _restyled(browser, shown.lines, _highlights(browser, look, needle, hints))
    for label, _, (start, *_) in hints:
        if (y := start.y - view.top) in range(len(lines)):
            lines[y] = lines[y].overlaid(start.x, line_of(label, look.style("mode_style")))
    if text.first_unread is not None and text.first_unread in view.rows:
        y, column = text.first_unread - view.top, view.left + view.width - len(_UNREAD)
        lines[y] = lines[y].overlaid(max(column, 0), line_of(_UNREAD, look.style("mode_style")))
    selection = _selection(browser, look)
    lines = _restyled(browser, lines, selection)
    if shows_position and view.height > 1:
        position = look.expand(look.option("copy_mode_position_format"))
        style = look.style("copy_mode_position_style")
        style = style._replace(flags=style.flags | UNTINTED)
        lines[0] = drawn_over(lines[0], position, style, view.width, view.left).line
        if look.option("hints") and not look.status_rows:  # or else the keys are shown there
            # It keeps clear of the cursor's row, so that any row can be read.
            row = -1 if view.cursor.y == view.top else 0
            room = view.width - (0 if row else drawn_width(position) + 1)
            keys = key_line(room)
            if row == 0 or len(lines) > 1:
                lines[row] = lines[row].overlaid(view.left + room - len(keys), line_of(keys, style))
    x, y = view.cursor.x - view.left, view.cursor.y - view.top
    if view.cursor.x >= text.cols:  # there is no cell for the cursor, so the last one says so
        end = line_of("$", selection[0][1](PLAIN) if selection else PLAIN)
        lines[y] = lines[y].overlaid(text.cols - 1, end)
    images = moved((_clear_of(each, lines, shown.lines) for each in shown.images), -view.left, 0)
    lines = [line.cut(view.left, view.left + view.width) for line in lines]
    cursor = (min(x, view.width - 1), y)
    return Picture(lines + [BLANK] * (view.height - len(lines)), cursor, images=images)


def _clear_of(image: "PlacedImage", lines: list[Line], plain: list[Line]) -> "PlacedImage":
    """The position and the labels of hints are written over an image, and must be readable."""
    cells = list(image.cells)
    for y in range(max(image.y, 0), min(image.end, len(lines))):
        before = plain[y].cells
        for x, character in enumerate(lines[y].cells):
            if x >= image.x and character != (before[x : x + 1] or " "):
                cells[y - image.y] &= ~(1 << x - image.x)
    return image._replace(cells=tuple(cells))


def _highlights(
    browser: Browser, look: Look, needle: str, hints: list[Hint]
) -> Iterable[tuple[Region, Restyle]]:
    text, finder, rows = browser.text, browser.finder, browser.view.rows
    matches = finder.matches()
    if needle:
        search = Search(text, needle)
        if not any(search.touching(rows)):
            search.try_as_expression()
        matches = search.touching(rows)
    if mark := browser.mark:
        row = Region(Spot(mark.y, 0), Spot(mark.y, text.cols))
        yield row, partial(_replaced, look.style("copy_mode_mark_style"))
    if regions := [*(hint.region for hint in hints), *matches]:
        styles = (
            look.style("copy_mode_match_style"),
            look.style("copy_mode_current_match_style"),
        )
        for region in regions:
            yield region, partial(_replaced, styles[not hints and finder.is_current(region)])
    if mark:
        yield Region(mark, text.end_of(mark)), lambda own: own._replace(fg=own.bg, bg=own.fg)


def _selection(browser: Browser, look: Look) -> list[tuple[Region, Restyle]]:
    """As in tmux, the text keeps its attributes unless the style says `noattr`."""
    if not (selection := browser.selection):
        return []
    view = browser.view
    region = at_once(selection.region(browser.text, view.cursor, browser.is_block, view.rows))
    if not (region.end.x or selection.anchor == region.end != region.start):
        region = region._replace(end=Spot(region.end.y, 1))  # or nothing would show where it ends
    style = look.style("copy_mode_selection_style")
    is_plain = "noattr" in look.expand(look.option("copy_mode_selection_style"))

    def selected(own: Style) -> Style:
        merged = with_colors_of(style, own)
        if is_plain:
            return merged
        return merged._replace(
            flags=style.flags | own.flags, underline=style.underline or own.underline
        )

    return [(region, selected)]


def _replaced(style: Style, own: Style) -> Style:
    return style._replace(link=own.link)


def _restyled(
    browser: Browser, lines: list[Line], changes: Iterable[tuple[Region, Restyle]]
) -> list[Line]:
    """Cell by cell, because a search for one letter can match dozens of times in a row."""
    text, rows = browser.text, browser.view.rows
    lines = lines.copy()
    cells: dict[int, list[Style]] = {}
    for region, restyle in changes:
        for y in range(max(region.start.y, rows.start), min(region.end.y + 1, rows.stop)):
            if (at := y - rows.start) not in cells:
                lines[at] = lines[at].padded(text.cols)
                cells[at] = [
                    own for start, end, own in lines[at].spans() for _ in range(start, end)
                ]
            span = slice(*region.columns(text, y))
            made = {own: restyle(own) for own in set(cells[at][span])}
            cells[at][span] = map(made.__getitem__, cells[at][span])
    for at, styles in cells.items():
        ends = (x for x in range(1, len(styles) + 1) if styles[x : x + 1] != styles[x - 1 : x])
        lines[at] = lines[at]._replace(runs=tuple((end, styles[end - 1]) for end in ends))
    return lines

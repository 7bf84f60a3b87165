"""What formats can know of copy mode, and of the text under the mouse."""

from muxd.input.copying.browser import Browser
from muxd.input.copying.motions import word_edge
from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import at_once


def fact_of(browser: Browser, name: str) -> object:
    """By the name of its variable. One that has no value just now is empty."""
    text, view, finder, selection = browser.text, browser.view, browser.finder, browser.selection
    if name.startswith("copy_cursor_") and (what := name.removeprefix("copy_cursor_")) not in "xy":
        return text_at(text, view.cursor, view.rows)[what]
    if name == "search_match":
        return at_once(match.read(text)) if (match := finder.at_cursor()) else ""
    known: dict[str, object] = {
        "copy_cursor_x": view.cursor.x,
        "copy_cursor_y": view.cursor.y - view.top,
        "copy_position_limit": view.history,
        "rectangle_toggle": browser.is_block,
        "scroll_position": view.scrolled,
        "search_count": finder.count,
        "search_count_partial": finder.is_count_partial,
        "search_present": finder.is_shown,
        "search_timed_out": finder.has_timed_out,
        "selection_active": bool(selection and not selection.stopped),
        "selection_present": False,
    }
    if selection:
        start, end = selection.anchor, selection.stopped or view.cursor
        known |= {"selection_start_x": start.x, "selection_start_y": start.y}
        known |= {"selection_end_x": end.x, "selection_end_y": end.y}
        known["selection_present"] = start != end
    return known.get(name, "")


def text_at(text: Text, spot: Spot, rows: range) -> dict[str, str]:
    """The word, the row and the link at a spot. From a separator, the word is the one after."""
    start = spot if text.kind(text.character(spot)) == 1 else text.end_of(spot)
    word = ""
    if text.kind(text.character(start)) == 1:
        first, last = (at_once(word_edge(text, start, step, rows=rows)) for step in (-1, 1))
        word = at_once(Region(first, text.end_of(last)).read(text))
    links = (
        style.link for left, right, style in text.line(spot.y).spans() if left <= spot.x < right
    )
    line = text.string(spot.y, 0, text.length(spot.y), tabs=True)
    return {"word": word, "line": line, "hyperlink": next(links, "")}

"""The layers of the composed view. `LAYERS` lists them from the bottom up.

A layer is a function that lays its part on the stack, and notes in the map whatever the mouse can
act on. It need not know what lies beneath it or above.
"""

from collections.abc import Callable
from typing import NamedTuple

from muxd.formats.drawing import drawn, drawn_over
from muxd.formats.inert import inert
from muxd.model.layout import Divider, Rect, extent
from muxd.model.objects import Client
from muxd.model.rules import scrollbar_widths
from muxd.pane.pane import Pane
from muxd.screen.line import BLANK, line_of
from muxd.screen.style import Style
from muxd.view.attention import border_marks, state_label
from muxd.view.borders import Bordered, BorderPlan, borders_for
from muxd.view.boxes import box_sides
from muxd.view.decorations import Decorations
from muxd.view.frame import PaintedPicture, Picture
from muxd.view.look import FrameLook
from muxd.view.message_rows import wrapped_rows
from muxd.view.scene import Map, Scene, Scrollbar
from muxd.view.stack import Stack
from muxproto.commands.table.floating import SCRATCH
from muxproto.text import width

_LEAST_COLUMNS_FOR_TITLE = 4
# Beside a mode's keys, fewer columns would show only scraps of the status line.
_LEAST_COLUMNS_OF_STATUS = 12


class FrameSubject(NamedTuple):
    """What one frame is a picture of.

    `slots`, `rects` and `dividers` are the layout's, in the window's coordinates, and `origin` is
    where the window's top left corner falls on the terminal. `places` has every pane that shows,
    and `frames` the outer edges of those that float, from the lowest up. Those two are in the
    terminal's coordinates.
    """

    client: Client
    scene: Scene
    look: FrameLook
    decorations: Decorations
    slots: dict[Pane, Rect]
    rects: dict[Pane, Rect]
    dividers: tuple[Divider, ...]
    origin: tuple[int, int]
    sidebar: Rect
    places: dict[Pane, Rect]
    frames: dict[Pane, Rect]
    pictures: dict[Pane, Picture | PaintedPicture]


def _panes(stack: Stack, subject: FrameSubject, places: Map) -> None:
    for pane, slot in subject.slots.items():
        _pane(stack, subject, places, pane, slot.shifted(*subject.origin))


def _pane(stack: Stack, subject: FrameSubject, places: Map, pane: Pane, slot: Rect) -> None:
    """Its scrollbar takes the columns of the slot that it leaves."""
    places.panes[pane] = rect = subject.places[pane]
    stack.lay(rect, subject.pictures[pane])
    stack.note_wraps(rect, subject.pictures[pane])
    if not (spare := slot.cols - rect.cols):
        return
    look = subject.look.at(pane)
    style = look.style("pane_scrollbars_style")
    width = min(scrollbar_widths(look.option("pane_scrollbars_style"))[0], spare)
    bar = rect._replace(x=slot.x if rect.x > slot.x else slot.x + slot.cols - width, cols=width)
    slider = _slider(pane, subject.scene, rect)
    bright = style._replace(fg=style.bg, bg=style.fg)
    rows = range(rect.y, rect.y + rect.rows)
    stack.lay(bar, Picture([BLANK.padded(width, bright if y in slider else style) for y in rows]))
    places.scrollbars[pane] = Scrollbar(bar, slider)


def _slider(pane: Pane, scene: Scene, rect: Rect) -> range:
    cover = scene.covers.get(pane)
    history, back = 0 if cover else pane.screen.history, None
    if cover and isinstance(limit := cover.fact("copy_position_limit"), int):
        history, back = limit, cover.fact("scroll_position")
    whole = history + rect.rows
    height = rect.rows * rect.rows // whole
    top = (
        (rect.rows + 1) * (history - back) // whole if isinstance(back, int) else rect.rows - height
    )
    top = rect.y + min(top, rect.rows - 1)
    return range(top, top + max(height, 1))


def _borders(stack: Stack, subject: FrameSubject, places: Map) -> None:
    (x, y), decorations, window = subject.origin, subject.decorations, subject.client.window
    registry, option = subject.look.place.world.registry, subject.look.option
    order = [pane for pane in window.panes if pane in subject.slots]
    has_focus = subject.client.pane in order
    first = order.index(subject.client.pane) if has_focus else 0
    numbers = {pane: at for at, pane in enumerate(window.panes, option("pane_base_index"))}

    def bordered_as(pane: Pane) -> Bordered:
        """As in tmux, a pane that a zoom hides still has its place, where its mark may show."""
        is_shown = pane in subject.slots
        slot = (subject.slots if is_shown else window.slots)[pane]
        has_scrollbar = slot.cols > (subject.rects if is_shown else window.rects)[pane].cols
        style = decorations.borders[pane.number]
        return Bordered(window.below_title(slot), numbers[pane], style, has_scrollbar)

    panes = {pane: bordered_as(pane) for pane in order[first:] + order[:first]}
    marked = registry.panes.get(registry.marked) if registry.marked_window() is window else None
    status = len(decorations.status) if option("status_position") == "bottom" else 0
    indicators = option("pane_border_indicators")
    if indicators == "auto":
        indicators = "colour" if window.title_row == "off" else "off"
    fill = option("fill_character")[:1]
    plan = BorderPlan(
        extent(subject.slots.values()),
        (stack.cols - x, stack.rows - status - y),
        tuple(panes.values()),
        bordered_as(marked) if marked and marked not in window.floats else None,
        tuple(divider.rect for divider in subject.dividers),
        window.title_row,
        option("pane_border_lines"),
        indicators if has_focus else "off",
        fill if fill.isprintable() and width(fill) == 1 else "",
        decorations.outer_border,
    )
    borders = borders_for(plan)
    for row, patches in borders.patches.items():
        for patch in patches:
            stack.put(row + y, patch._replace(x=patch.x + x) if x else patch)
    places.dividers = [(divider.rect.shifted(x, y), divider) for divider in subject.dividers]
    for pane, bordered in panes.items() if window.title_row != "off" else ():
        left, top, cols, rows = subject.rects[pane]
        if cols >= _LEAST_COLUMNS_FOR_TITLE and window.size[1] > 1:
            row = top - 1 if window.title_row == "top" else top + rows
            place = Rect(left + 2, row, bordered.rect.cols - 2, 1)
            under = borders.along(*place[:3], bordered)
            title = drawn_over(under, decorations.titles[pane.number], bordered.style, place.cols)
            places.titles[pane] = place = place.shifted(x, y)
            stack.lay(place, Picture([title.line]))


def _attention_marks(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if (style := subject.decorations.attention) is None:
        return
    for pane, rect in subject.rects.items():
        for x, y, text in border_marks(pane, rect, subject.client.window):
            place = Rect(x, y, len(text), 1).shifted(*subject.origin)
            stack.lay(place, Picture([line_of(text, style)]))


def _floating_panes(stack: Stack, subject: FrameSubject, places: Map) -> None:
    window, decorations = subject.client.window, subject.decorations
    for pane, outer in subject.frames.items():
        if pane not in window:
            continue
        style, look = decorations.borders[pane.number], subject.look.at(pane)
        title = decorations.titles.get(pane.number, "")
        footer = _way_out(pane, look) if pane is subject.client.pane else ""
        _frame(stack, outer, title, footer, style, look.option("popup_border_lines"))
        if decorations.attention and (label := state_label(pane, outer.cols)):
            place = Rect(outer.x + outer.cols - len(label) - 1, outer.y, len(label), 1)
            stack.lay(place, Picture([line_of(label, decorations.attention)]))
        places.frames[pane] = outer
        slot = window.slots[pane].shifted(*subject.origin)
        if slot.cols > subject.places[pane].cols:  # a scrollbar may leave a gap
            stack.lay(slot, Picture([BLANK] * slot.rows))
        _pane(stack, subject, places, pane, slot)


def _way_out(pane: Pane, look: FrameLook) -> str:
    """What a floating pane's frame says of how to see past it."""
    is_scratch = pane.options.get("pane_name") == SCRATCH
    line, result = ("float", "hides") if is_scratch else ("float-pane", "tiles")
    keys = look.place.keys_for(line)
    return f"#[align=right fg=terminal] {inert(keys)} {result} this " if keys else ""


def _sidebar(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if (rect := subject.sidebar).cols and (sidebar := subject.scene.sidebar):
        places.sidebar = rect
        for picture, _ in sidebar.sheets((stack.cols, stack.rows), subject.look):
            stack.lay(rect, picture)


def _status_line(stack: Stack, subject: FrameSubject, places: Map) -> None:
    rows = subject.decorations.status
    subject.scene.status_rows = lines = [row.line for row in rows]
    if rows:
        first = 0 if subject.look.option("status_position") == "top" else stack.rows - len(rows)
        stack.lay(Rect(0, first, stack.cols, len(rows)), Picture(lines))
        places.status = {y: row.ranges for y, row in enumerate(rows, first)}
        cover, look = subject.scene.covers.get(subject.client.keyboard_pane), subject.look
        if cover and look.option("hints") and (keys := cover.key_line(look.config, stack.cols)):
            if stack.cols - len(keys) < _LEAST_COLUMNS_OF_STATUS:
                keys = keys.ljust(stack.cols)
            place = Rect(stack.cols - len(keys), first, len(keys), 1)
            stack.lay(place, Picture([line_of(keys, look.style("copy_mode_position_style"))]))


def _popup(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if subject.client.popup is None:
        return
    pane, floating, _ = subject.client.popup
    # Only the popup gets the mouse, as it does the keys.
    vars(places).update(vars(Map()))
    places.frames[pane] = outer = subject.frames[pane]
    if floating.border:
        style = Style(*subject.look.style("popup_border_style", floating.border_style)[:2])
        lines = floating.lines or subject.look.option("popup_border_lines")
        _frame(stack, outer, floating.title, "", style, lines)
    _pane(stack, subject, places, pane, subject.places[pane])


def _frame(stack: Stack, outer: Rect, title: str, footer: str, style: Style, lines: str) -> None:
    """Its sides are laid apart from what they hold, so that an echo can be put in there alone."""
    for rect, picture in box_sides(outer, title, footer, style, lines):
        stack.lay(rect, picture)


def _dialog(stack: Stack, subject: FrameSubject, places: Map) -> None:
    """The hints come second, since the prefix can be pressed while a dialog is open."""
    if subject.scene.overlay:
        stack.hide_cursor()
    for panel in filter(None, (subject.scene.overlay, subject.scene.shown_hints)):
        for picture, rect in panel.sheets((stack.cols, stack.rows), subject.look):
            stack.lay(rect or _message_place(stack, subject, len(picture.lines)), picture)


def _message(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if message := subject.scene.message:
        cols, style = stack.cols, subject.look.style("message_style")
        if message.wraps:
            lines = wrapped_rows(
                drawn(message.markup[: cols * stack.rows], style), cols, stack.rows, style
            )
        else:
            stack.hide_cursor()
            lines = [drawn_over(BLANK.padded(cols, style), message.markup, style, cols).line]
        inset = message.wraps and subject.scene.overlay is not None
        stack.lay(_message_place(stack, subject, len(lines), inset), Picture(lines))


def _message_place(stack: Stack, subject: FrameSubject, rows: int, inset: int = 0) -> Rect:
    """Rows that start at the status line's `message_line`, or `inset` from it, and go inwards."""
    option, status = subject.look.option, max(len(subject.decorations.status), 1)
    line = min(int(option("message_line")), status - 1)
    if option("status_position") == "top":
        return Rect(0, line + inset, stack.cols, rows)
    return Rect(0, stack.rows - status + line + 1 - rows - inset, stack.cols, rows)


LAYERS: tuple[Callable[[Stack, FrameSubject, Map], None], ...] = (
    _panes,
    _borders,
    _attention_marks,
    _floating_panes,
    _sidebar,
    _status_line,
    _popup,
    _dialog,
    _message,
)

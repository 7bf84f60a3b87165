"""The layers of the composed view. `LAYERS` lists them from the bottom up.

A layer is a function that lays its part on the stack, and notes in the map whatever the mouse can
act on. It need not know what lies beneath it or above.
"""

from collections.abc import Callable
from typing import NamedTuple

from muxd.formats.drawing import drawn, drawn_over
from muxd.model.layout import Divider, Rect, extent
from muxd.model.objects import Client
from muxd.model.rules import scrollbar_widths
from muxd.pane.pane import Pane
from muxd.screen.line import BLANK, line_of
from muxd.screen.style import Style
from muxd.view.attention import border_marks
from muxd.view.borders import Bordered, BorderPlan, borders_for
from muxd.view.boxes import framed
from muxd.view.decorations import Decorations
from muxd.view.frame import PaintedPicture, Picture
from muxd.view.look import FrameLook
from muxd.view.message_rows import wrapped_rows
from muxd.view.scene import Map, Scene, Scrollbar
from muxd.view.stack import Stack
from muxd.view.tints import Tint, tinted
from muxproto.text import width

_LEAST_COLUMNS_FOR_TITLE = 4


class FrameSubject(NamedTuple):
    """What one frame is a picture of.

    `rects` and `dividers` are in the window's coordinates, and `origin` is where the window's top
    left corner falls on the terminal. Only the focused pane's picture has a cursor. `picture_of`
    gives that of a popup's pane, fitted to a rectangle.
    """

    client: Client
    scene: Scene
    look: FrameLook
    decorations: Decorations
    slots: dict[Pane, Rect]
    rects: dict[Pane, Rect]
    dividers: tuple[Divider, ...]
    pictures: dict[Pane, Picture | PaintedPicture]
    origin: tuple[int, int]
    picture_of: Callable[[Pane, Rect], Picture]


def _panes(stack: Stack, subject: FrameSubject, places: Map) -> None:
    for pane, rect in subject.rects.items():
        places.panes[pane] = place = rect.shifted(*subject.origin)
        stack.lay(place, subject.pictures[pane])
        stack.note_wraps(place, subject.pictures[pane])


def _scrollbars(stack: Stack, subject: FrameSubject, places: Map) -> None:
    for pane, rect in places.panes.items():
        if not (spare := subject.slots[pane].cols - rect.cols):
            continue
        look = subject.look.at(pane)
        style = look.style("pane_scrollbars_style")
        width = min(scrollbar_widths(look.option("pane_scrollbars_style"))[0], spare)
        is_left = subject.rects[pane].x > subject.slots[pane].x
        bar = Rect(
            rect.x - spare if is_left else rect.x + rect.cols + spare - width,
            rect.y,
            width,
            rect.rows,
        )
        slider = _slider(pane, subject.scene, rect)
        bright = style._replace(fg=style.bg, bg=style.fg)
        lines = [
            BLANK.padded(width, bright if y in slider else style)
            for y in range(rect.y, rect.y + rect.rows)
        ]
        stack.lay(bar, Picture(lines))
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
    first = order.index(subject.client.pane)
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
    fill = option("fill_character")[:1]
    plan = BorderPlan(
        extent(subject.slots.values()),
        (stack.cols - x, stack.rows - status - y),
        tuple(panes.values()),
        bordered_as(marked) if marked else None,
        tuple(divider.rect for divider in subject.dividers),
        window.title_row,
        option("pane_border_lines"),
        option("pane_border_indicators"),
        fill if fill.isprintable() and width(fill) == 1 else "",
        decorations.outer_border,
    )
    borders = borders_for(plan)
    for row, patches in borders.patches.items():
        for patch in patches:
            stack.put(row + y, patch._replace(x=patch.x + x) if x else patch)
    places.dividers = [(divider.rect.shifted(x, y), divider) for divider in subject.dividers]
    for pane, bordered in panes.items() if decorations.titles else ():
        left, top, cols, rows = subject.rects[pane]
        if cols >= _LEAST_COLUMNS_FOR_TITLE and window.size[1] > 1:
            row = top - 1 if window.title_row == "top" else top + rows
            place = Rect(left + 2, row, bordered.rect.cols - 2, 1)
            under = borders.along(*place[:3], bordered)
            title = drawn_over(under, decorations.titles[pane.number], bordered.style, place.cols)
            stack.lay(place.shifted(x, y), Picture([title.line]))


def _attention_marks(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if (style := subject.decorations.attention) is None:
        return
    for pane, rect in subject.rects.items():
        for x, y, text in border_marks(pane, rect, subject.client.window):
            place = Rect(x, y, len(text), 1).shifted(*subject.origin)
            stack.lay(place, Picture([line_of(text, style)]))


def _status_line(stack: Stack, subject: FrameSubject, places: Map) -> None:
    rows = subject.decorations.status
    subject.scene.status_rows = lines = [row.line for row in rows]
    if rows:
        first = 0 if subject.look.option("status_position") == "top" else stack.rows - len(rows)
        stack.lay(Rect(0, first, stack.cols, len(rows)), Picture(lines))
        places.status = {y: row.ranges for y, row in enumerate(rows, first)}


def _popup(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if subject.client.popup is None:
        return
    pane, shape = subject.client.popup
    size = (stack.cols, stack.rows)
    inner = shape.inner(size)
    look, outer = subject.look, shape.outer(size)
    picture = subject.picture_of(pane, inner)
    tint = Tint(*look.style("popup_style", shape.style)[:2])
    picture = picture._replace(lines=[tinted(line, tint, inner.cols) for line in picture.lines])
    if shape.border:
        style = Style(*look.style("popup_border_style", shape.border_style)[:2])
        lines = shape.lines or look.option("popup_border_lines")
        picture = framed(picture, inner.cols, shape.title, style, lines)
    rows = [line.cut(0, outer.cols) for line in picture.lines]
    stack.lay(outer, picture._replace(lines=rows))
    # Only the popup gets the mouse, as it does the keys.
    places.panes = {pane: inner}
    places.dividers = []
    places.scrollbars = {}
    places.status = {}


def _dialog(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if overlay := subject.scene.overlay:
        stack.hide_cursor()
        for picture, rect in overlay.sheets((stack.cols, stack.rows), subject.look):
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
    _scrollbars,
    _borders,
    _attention_marks,
    _status_line,
    _popup,
    _dialog,
    _message,
)

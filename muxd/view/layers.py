"""The layers of the composed view. `LAYERS` lists them from the bottom up.

A layer is a function that lays its part on the stack, and notes in the map whatever the mouse can
act on. It need not know what lies beneath it or above.
"""

from collections.abc import Callable
from typing import NamedTuple

from muxd.formats.styles import color_of
from muxd.model.layout import Divider, Rect
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.screen.line import line_of
from muxd.screen.style import BOLD, Style
from muxd.view.attention import border_marks
from muxd.view.borders import TITLE_ROW, border_patches, framed
from muxd.view.decorations import Decorations, title_place
from muxd.view.format_context import FormatContext
from muxd.view.frame import PaintedPicture, Picture
from muxd.view.scene import Map, Scene
from muxd.view.stack import Stack
from muxd.view.status import message_lines


class FrameSubject(NamedTuple):
    """What one frame is a picture of.

    `rects` and `dividers` are in the window's coordinates, and `origin` is where the window's top
    left corner falls on the terminal. Only the focused pane's picture has a cursor. `picture_of`
    gives that of a pane from outside the window, fitted to a rectangle.
    """

    client: Client
    scene: Scene
    place: FormatContext
    decorations: Decorations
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


def _borders(stack: Stack, subject: FrameSubject, places: Map) -> None:
    (x, y), decorations, window = subject.origin, subject.decorations, subject.client.window
    marked_id = subject.place.world.registry.marked
    lines = subject.dividers
    marked = next((rect for pane, rect in subject.rects.items() if pane.id == marked_id), None)
    if decorations.titles:
        row = 0 if window.title_row == "top" else window.area.rows
        lines += (Divider(TITLE_ROW, 0, False, Rect(0, row, window.size[0], 1)),)
    focus = subject.rects[subject.client.pane]
    glyphs = subject.place.option("pane_border_lines")
    rows = border_patches(
        lines, focus, marked, decorations.border, decorations.active_border, glyphs
    )
    for row, patches in rows.items():
        for patch in patches:
            stack.put(row + y, patch._replace(x=patch.x + x) if x else patch)
    places.dividers = [(divider.rect.shifted(x, y), divider) for divider in subject.dividers]


def _pane_titles(stack: Stack, subject: FrameSubject, places: Map) -> None:
    for pane, rect in places.panes.items():
        if title := subject.decorations.titles.get(pane.number):
            place = title_place(title, rect, subject.client.window.title_row)
            stack.lay(place, Picture([title.line.cut(0, place.cols)] if place.cols else []))


def _attention_marks(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if (style := subject.decorations.attention) is None:
        return
    for pane, rect in subject.rects.items():
        for x, y, text in border_marks(pane, rect, subject.client.window):
            place = Rect(x, y, len(text), 1).shifted(*subject.origin)
            stack.lay(place, Picture([line_of(text, style)]))


def _pane_numbers(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if not subject.scene.numbers:
        return
    client, option = subject.client, subject.place.option
    for pane, rect in places.panes.items():
        back = option("accent" if pane is client.pane else "message_bg")
        text = f"  {subject.place.world.registry.pane_index(client.window, pane)}  "[: rect.cols]
        x, y = rect.x + (rect.cols - len(text)) // 2, rect.y + rect.rows // 2
        label = line_of(text, Style(color_of(option("accent_fg")), color_of(back), BOLD))
        stack.lay(Rect(x, y, len(text), 1), Picture([label]))


def _status_line(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if rows := subject.decorations.status:
        first = _along_the_edge(stack, subject, Picture([row.line for row in rows]))
        places.status = {y: row.ranges for y, row in enumerate(rows, first)}


def _popup(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if subject.client.popup is None:
        return
    pane, shape = subject.client.popup
    size = (stack.cols, stack.rows)
    inner = shape.inner(size)
    picture = subject.picture_of(pane, inner)
    if shape.border:
        picture = framed(picture, inner.cols, shape.title, subject.decorations.look.frame)
    outer = shape.outer(size)
    stack.lay(outer, picture._replace(lines=[line.cut(0, outer.cols) for line in picture.lines]))
    # Only the popup gets the mouse, as it does the keys.
    places.panes = {pane: inner}
    places.dividers = []
    places.status = {}


def _dialog(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if (overlay := subject.scene.overlay) is None:
        return
    sheet = overlay.sheet((stack.cols, stack.rows), subject.decorations.look)
    picture, rect, preview, subject.scene.overlay_due = sheet
    if rect:
        stack.lay(rect, picture)
    else:
        _along_the_edge(stack, subject, picture)
    if preview and (pane := subject.place.world.registry.panes.get(overlay.previewed())):
        stack.lay(preview, Picture(subject.picture_of(pane, preview).lines))


def _message(stack: Stack, subject: FrameSubject, places: Map) -> None:
    if text := subject.scene.message:
        lines = message_lines(text, stack.cols, stack.rows, subject.decorations.look.message)
        _along_the_edge(stack, subject, Picture(lines), inset=1 if subject.scene.overlay else 0)


def _along_the_edge(stack: Stack, subject: FrameSubject, picture: Picture, inset: int = 0) -> int:
    """Lays whole rows `inset` rows in from the status line's edge. Returns the first row's y."""
    lines = [line.cut(0, stack.cols) for line in picture.lines]
    is_on_top = subject.place.option("status_position") == "top"
    y = inset if is_on_top else stack.rows - len(lines) - inset
    stack.lay(Rect(0, y, stack.cols, len(lines)), picture._replace(lines=lines))
    return y


LAYERS: tuple[Callable[[Stack, FrameSubject, Map], None], ...] = (
    _panes,
    _borders,
    _pane_titles,
    _attention_marks,
    _pane_numbers,
    _status_line,
    _popup,
    _dialog,
    _message,
)

"""The layers of the composed view. `LAYERS` lists them from the bottom up.

A layer is a function that lays its part on the stack, and notes in the map whatever the mouse can
act on. It need not know what lies beneath it or above.
"""

from collections.abc import Callable
from typing import NamedTuple

from muxd.config import Config
from muxd.pane.pane import Pane
from muxd.screen.line import line_of
from muxd.screen.style import BOLD, Style
from muxd.session.layout import Divider, Rect
from muxd.session.model import Client
from muxd.view.borders import border_patches
from muxd.view.frame import Picture
from muxd.view.scene import Map, Scene
from muxd.view.stack import Stack
from muxd.view.status import message_lines, status_line


class Subject(NamedTuple):
    """What one frame is a picture of.

    `rects` and `dividers` are in the window's coordinates, and `origin` is where the window's top
    left corner falls on the terminal. Only the focused pane's picture has a cursor.
    """

    client: Client
    scene: Scene
    config: Config
    has_status: bool
    rects: dict[Pane, Rect]
    dividers: tuple[Divider, ...]
    pictures: dict[Pane, Picture]
    origin: tuple[int, int]


def _panes(stack: Stack, subject: Subject, places: Map) -> None:
    for pane, rect in subject.rects.items():
        places.panes[pane] = place = rect.shifted(*subject.origin)
        stack.lay(place, subject.pictures[pane])
        stack.note_wraps(place, subject.pictures[pane])


def _borders(stack: Stack, subject: Subject, places: Map) -> None:
    (x, y), focus = subject.origin, subject.rects[subject.client.pane]
    for row, patches in border_patches(subject.dividers, focus, subject.config.colors).items():
        for patch in patches:
            stack.put(row + y, patch._replace(x=patch.x + x) if x else patch)
    places.dividers = [(divider.rect.shifted(x, y), divider) for divider in subject.dividers]


def _pane_numbers(stack: Stack, subject: Subject, places: Map) -> None:
    if not subject.scene.numbers:
        return
    client, colors = subject.client, subject.config.colors
    for pane, rect in places.panes.items():
        back = colors.accent if pane is client.pane else colors.message_bg
        text = f"  {client.window.panes.index(pane)}  "[: rect.cols]
        x, y = rect.x + (rect.cols - len(text)) // 2, rect.y + rect.rows // 2
        label = line_of(text, Style(colors.accent_fg, back, BOLD))
        stack.lay(Rect(x, y, len(text), 1), Picture([label]))


def _status_line(stack: Stack, subject: Subject, places: Map) -> None:
    if subject.has_status:
        line, tabs = status_line(subject.client, subject.scene, stack.cols, subject.config.colors)
        _along_the_bottom(stack, Picture([line]))
        places.tabs = [(Rect(x, stack.rows - 1, width, 1), window) for x, width, window in tabs]


def _message(stack: Stack, subject: Subject, places: Map) -> None:
    if subject.scene.message and not subject.scene.overlay:
        lines = message_lines(subject.scene.message, stack.cols, stack.rows, subject.config.colors)
        _along_the_bottom(stack, Picture(lines))


def _dialog(stack: Stack, subject: Subject, places: Map) -> None:
    if subject.scene.overlay:
        _along_the_bottom(stack, subject.scene.overlay.picture((stack.cols, stack.rows)))


def _along_the_bottom(stack: Stack, picture: Picture) -> None:
    lines = [line.cut(0, stack.cols) for line in picture.lines]
    rect = Rect(0, stack.rows - len(lines), stack.cols, len(lines))
    stack.lay(rect, picture._replace(lines=lines))


LAYERS: tuple[Callable[[Stack, Subject, Map], None], ...] = (
    _panes,
    _borders,
    _pane_numbers,
    _status_line,
    _message,
    _dialog,
)

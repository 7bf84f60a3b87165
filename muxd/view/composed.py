"""The composed view: builds the frame that one client should see."""

import math

from muxd.pane.pane import Pane
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.modes import Modes
from muxd.screen.style import BOLD, Style
from muxd.session.layout import Rect
from muxd.session.model import Client, Size
from muxd.session.registry import Registry
from muxd.view.borders import border_patches
from muxd.view.frame import Frame, Patch, Picture
from muxd.view.pictures import Pictures
from muxd.view.scene import Map, Scene
from muxd.view.status import message_lines, status_line
from muxproto.modes import MOUSE_FORMATS, MOUSE_TRACKING


class Composer:
    """A terminal smaller than the window gets a viewport that follows the cursor."""

    def __init__(self, registry: Registry, client: Client, scene: Scene) -> None:
        self._registry, self._client, self._scene = registry, client, scene
        self.pictures = Pictures()
        self._viewport = (0, 0)

    def mirror(self, pane: Pane) -> Frame:
        """The pane alone, with its own modes, for a direct view that is skipping."""
        self.pictures.held_until = math.inf
        (cols, rows), picture = pane.size, self.pictures.of(pane)
        patches = [[Patch(0, cols, line)] for line in _fitted(picture.lines, cols, rows)]
        modes, title = pane.screen.modes.to_mirror(), pane.screen.title
        return Frame(cols, patches, picture.cursor, modes, title, picture.cursor_hidden)

    def compose(self, size: Size) -> Frame:
        client, scene, config = self._client, self._scene, self._registry.config
        cols, rows = size
        status = self._registry.has_status(client.session.is_simple) and rows > 1
        self.pictures.held_until = math.inf
        scene.map = Map()
        frame = self._window(cols, rows - status, scene.map)
        if status:
            line, tabs = status_line(client, scene, cols, config.colors)
            frame.rows.append([Patch(0, cols, line)])
            scene.map.tabs = [(Rect(x, rows - 1, width, 1), window) for x, width, window in tabs]
        if scene.overlay:
            _lay_over(frame, scene.overlay.picture(size))
        elif scene.message:
            _lay_over(frame, Picture(message_lines(scene.message, cols, rows, config.colors)))
        frame.modes, frame.title = self._modes(), client.pane.screen.title
        return frame

    def _window(self, cols: int, rows: int, places: Map) -> Frame:
        window, focus = self._client.window, self._client.pane
        zoomed = window.zoomed is focus
        rects = {focus: Rect(0, 0, *window.size)} if zoomed else window.rects
        dividers = () if zoomed else tuple(window.dividers)
        pictures = {pane: self._picture(pane, rect) for pane, rect in rects.items()}
        own, cursor = rects[focus], pictures[focus].cursor
        x, y = cursor or focus.screen.cursor
        x, y = own.x + min(x, own.cols - 1), own.y + min(y, own.rows - 1)
        width = max(rect.x + rect.cols for rect in rects.values())
        height = max(rect.y + rect.rows for rect in rects.values())
        left = follow(self._viewport[0], x, cols, width)
        top = follow(self._viewport[1], y, rows, height)
        self._viewport = (left, top)

        borders = border_patches(dividers, own, self._registry.config.colors)
        grid = [list(borders.get(row, ())) for row in range(height)]
        for pane, rect in rects.items():
            for row, line in enumerate(pictures[pane].lines, rect.y):
                grid[row].append(Patch(rect.x, rect.cols, line))
            places.panes[pane] = rect._replace(x=rect.x - left, y=rect.y - top)
        places.dividers = [
            (divider.rect._replace(x=divider.rect.x - left, y=divider.rect.y - top), divider)
            for divider in dividers
        ]
        shown = [_cropped(row, left, cols) for row in grid[top : top + rows]]
        shown += [[Patch(0, cols, BLANK)] for _ in range(rows - len(shown))]
        hidden = not cursor or pictures[focus].cursor_hidden
        wraps = frozenset(
            row
            for pane, rect in rects.items()
            if rect.cols == width == cols
            for row, line in enumerate(pictures[pane].lines[:-1], rect.y - top)
            if line.wrapped and len(line.cells) == cols and 0 <= row < rows - 1
        )
        return Frame(cols, shown, (x - left, y - top), cursor_hidden=hidden, wraps=wraps)

    def _picture(self, pane: Pane, rect: Rect) -> Picture:
        cover = self._scene.covers.get(pane)
        picture = cover.picture((rect.cols, rect.rows)) if cover else self.pictures.of(pane)
        lines, cursor, hidden = picture
        # A pane that someone else has zoomed is larger than its place.
        top = follow(0, cursor[1] if cursor and not hidden else 0, rect.rows, len(lines))
        lines = _fitted(lines[top:], rect.cols, rect.rows)
        if self._scene.numbers:
            colors, index = self._registry.config.colors, self._client.window.panes.index(pane)
            back = colors.accent if pane is self._client.pane else colors.message_bg
            label = line_of(f"  {index}  ", Style(colors.accent_fg, back, BOLD))
            middle, column = rect.rows // 2, max(rect.cols - len(label.cells), 0) // 2
            lines[middle] = lines[middle].overlaid(column, label).cut(0, rect.cols)
        return Picture(lines, cursor and (cursor[0], cursor[1] - top), hidden)

    def _modes(self) -> Modes:
        """The focused pane's, except that mouse reports come in the one format that we read."""
        modes = self._client.pane.screen.modes.to_mirror()
        private = modes.private.difference(MOUSE_FORMATS)
        if self._registry.config.mouse and 1003 not in private:
            private = private.difference(MOUSE_TRACKING) | {1002}
        if private.intersection(MOUSE_TRACKING):
            private |= {1006}
        if self._scene.overlay or self._client.pane in self._scene.covers:
            return Modes(private | {2004})
        return modes._replace(private=private)


def follow(start: int, cursor: int, shown: int, total: int) -> int:
    """Where a viewport starts so that it holds the cursor, moving as little as it can."""
    if cursor < start:
        start = 0 if cursor < shown else cursor
    return max(0, min(max(start, cursor - shown + 1), total - shown))


def _fitted(lines: list[Line], cols: int, rows: int) -> list[Line]:
    return [line.cut(0, cols) for line in lines[:rows]] + [BLANK] * (rows - len(lines))


def _cropped(row: list[Patch], left: int, cols: int) -> list[Patch]:
    """The part of a row of the window that the terminal shows, padded to its width."""
    row.sort(key=lambda patch: patch.x)
    end = row[-1].x + row[-1].width
    if end <= cols:
        return row if end == cols else [*row, Patch(end, cols - end, BLANK)]
    cropped = []
    for x, width, line in row:
        start, stop = max(x, left), min(x + width, left + cols)
        if start < stop:
            cropped.append(Patch(start - left, stop - start, line.cut(start - x, stop - x)))
    return cropped


def _lay_over(frame: Frame, picture: Picture) -> None:
    top = len(frame.rows) - len(picture.lines)
    frame.rows[top:] = [[Patch(0, frame.cols, line.cut(0, frame.cols))] for line in picture.lines]
    frame.wraps = frozenset(row for row in frame.wraps if row + 1 < top)
    if picture.cursor:
        frame.cursor, frame.cursor_hidden = (picture.cursor[0], picture.cursor[1] + top), False
    elif frame.cursor and frame.cursor[1] >= top:
        frame.cursor_hidden = True

"""The composed view: builds the frame that one client should see."""

import math
from functools import partial
from itertools import takewhile

from muxd.model.layout import Rect, extent, overlap
from muxd.model.objects import Client, Size
from muxd.model.rules import sidebar_columns, status_rows
from muxd.pane.pane import Pane
from muxd.screen.line import BLANK, Line
from muxd.screen.modes import Modes
from muxd.screen.style import DEFAULT, PLAIN, TRUE_COLOR, rgb_of
from muxd.view.amending import with_picture
from muxd.view.decorations import Decorations, decorations_for
from muxd.view.expansion import Formats
from muxd.view.format_cache import FormatCache
from muxd.view.format_context import FormatContext
from muxd.view.frame import Frame, PaintedPicture, Picture, moved, with_images
from muxd.view.layers import LAYERS, FrameSubject
from muxd.view.look import FrameLook
from muxd.view.pictures import Pictures
from muxd.view.scene import Map, Scene
from muxd.view.stack import Stack
from muxd.view.tints import tinted
from muxproto.commands.table.looks import CURSOR_SHAPES
from muxproto.ui.modes import MOUSE_FORMATS, MOUSE_TRACKING

# The two ways to ask a terminal for keys such as S-Enter. kitty's flags are those for telling keys
# apart, and for naming them in a Latin layout as well.
_DISTINCT_KEYS = 1 | 4
_ALL_OTHER_KEYS = b"\x1b[>4;2m"


class Composer:
    """Builds one client's frames from the layers of layers.py.

    A terminal that is smaller than the window gets a viewport, which follows the cursor.
    """

    def __init__(self, formats: Formats, client: Client, scene: Scene, colors: int) -> None:
        self._formats = formats
        self._world = formats.world
        self._client = client
        self._scene = scene
        self.decorations: FormatCache[Decorations] = FormatCache(formats)
        self.pictures = Pictures()
        self._has_true_color = colors == TRUE_COLOR
        # Whether a frame may hold a row as painted text, whose cells are unknown.
        self.takes_shortcuts = True
        # The last frame's decorations and the places of those panes that are whole and uncovered.
        self._uncovered: tuple[Decorations, dict[Pane, Rect]] | None = None
        # The images in each pane's last picture, since an amended frame cannot change those.
        self._images: dict[Pane, object] = {}

    def forget(self) -> None:
        """Let go of the panes that the last frame was made from."""
        self.decorations.forget()
        self._images = {}
        self._uncovered = None

    def mirror(self, pane: Pane, back: int = 0) -> Frame:
        """The pane alone, with its own modes, in place of a direct view. It may start `back` rows
        up in the history, and then has no cursor.
        """
        self.pictures.due = math.inf
        self._uncovered = None
        screen, stack, whole = pane.screen, Stack(*pane.size), Rect(0, 0, *pane.size)
        if back and screen.placements:
            picture = Picture(screen.lines(start := screen.history - back, start + whole.rows))
            picture = with_images(picture, screen.placements.images(with_history=True), -back)
        else:
            picture = self.pictures.of(pane)
        stack.lay(whole, picture := picture._replace(lines=_fitted(picture.lines, *pane.size)))
        stack.note_wraps(whole, picture)
        return stack.flattened()._replace(modes=screen.modes.to_mirror(), title=screen.title)

    def compose(self, size: Size) -> Frame:
        self.pictures.due = self._scene.due = math.inf
        subject, stack = self._subject(*size), Stack(*size)
        self._scene.map = places = Map()
        self._scene.spare = None
        for layer in LAYERS:
            layer(stack, subject, places)
        frame = stack.flattened()
        return frame._replace(
            modes=self._modes(subject.look),
            title=self._client.pane.screen.title,
            spare=_still_blank(frame, *spare) if (spare := self._scene.spare) else None,
        )

    def amend(self, frame: Frame, pane: Pane) -> Frame | None:
        """The last frame with this pane as it is now. None if that takes a whole new frame."""
        if self._uncovered is None or pane not in self._uncovered[1]:
            return None
        decorations, places = self._uncovered
        rect = places[pane]
        picture = self._uncovered_picture(decorations, pane, rect)
        return with_picture(frame, rect, picture) if picture.images == self._images[pane] else None

    def shows_as_printed(self, pane: Pane) -> bool:
        """Whether plain text that this pane prints would appear as it is, at the frame's cursor."""
        screen = pane.screen
        if self._uncovered is None or pane not in self._uncovered[1]:
            return False
        if pane is not self._client.keyboard_pane or screen.is_lent or not self.takes_shortcuts:
            return False
        is_shown = self._is_unchanged(self._uncovered[0], pane) and not screen.modes.mid_update
        return is_shown and screen.pen == PLAIN and not screen.modes.inserts

    def _subject(self, cols: int, rows: int) -> FrameSubject:
        client, scene, config = self._client, self._scene, self._world.registry.config
        session, window, focus = client.session, client.window, client.pane
        status = min(status_rows(config, session.options, session.is_simple), rows - 1)
        place = FormatContext(self._world, window, focus, client)
        make = partial(decorations_for, place, cols, status)
        decorations = self.decorations.get((cols, status), make)
        if zoomed := window.zoomed_for(focus):
            slots, rects = {zoomed: Rect(0, 0, *window.size)}, {zoomed: window.zoomed_rect}
        else:
            slots = {pane: slot for pane, slot in window.slots.items() if pane not in window.floats}
            rects = {pane: window.rects[pane] for pane in slots}
        top = status * (place.option("status_position") == "top")
        sidebar = Rect(0, top, sidebar_columns(client, config), rows - status)
        room = sidebar._replace(x=sidebar.cols, cols=cols - sidebar.cols)
        whole = extent(slots.values())
        fits = whole[0] <= room.cols and whole[1] <= room.rows
        before = scene.viewport
        scene.viewport = (0, 0) if fits else self._viewport(decorations, whole, room.size)
        if scene.viewport != before:
            decorations = self.decorations.get((cols, status), make)
        origin = (room.x - scene.viewport[0], room.y - scene.viewport[1])
        floats = [] if zoomed in window.floats else list(filter(window.shows, window.floats))
        places = {pane: rect.shifted(*origin) for pane, rect in rects.items()}
        places |= {pane: window.rects[pane].shifted(*origin) for pane in floats}
        frames = {pane: window.floats[pane].outer(window.size).shifted(*origin) for pane in floats}
        if popup := client.popup:
            places[popup.pane] = popup.floating.inner((cols, rows))
            frames[popup.pane] = popup.floating.outer((cols, rows))
        is_clear = fits and not (scene.overlay or scene.message or scene.shown_hints)
        uncovered = _uncovered(places, frames) if is_clear else {}
        pictures = {
            pane: (self._uncovered_picture if pane in uncovered else self._picture)(
                decorations, pane, rect
            )
            for pane, rect in places.items()
        }
        self._uncovered = (decorations, uncovered)
        self._images = {pane: each.images for pane, each in pictures.items()}
        dividers = () if zoomed else tuple(window.dividers)
        return FrameSubject(
            client,
            scene,
            self._look(),
            decorations,
            slots,
            rects,
            dividers,
            origin,
            sidebar,
            places,
            frames,
            pictures,
        )

    def _look(self) -> FrameLook:
        client = self._client
        place = FormatContext(self._world, client.window, client.pane, client)
        return FrameLook(self._formats, place, self._scene, self.pictures)

    def _viewport(self, decorations: Decorations, whole: Size, shown: Size) -> tuple[int, int]:
        """It follows the cursor, unless the user has panned."""
        client, before = self._client, self._scene.viewport
        focus = client.window.rect_of(client.pane)
        picture = self._picture(decorations, client.pane, focus)
        x, y = picture.cursor or (0, 0)
        cursor = (focus.x + x, focus.y + y)
        if self._scene.panned == client.window.id:
            left, top = (
                min(start, most - room)
                for start, most, room in zip(before, whole, shown, strict=True)
            )
        elif self._world.registry.option("tmux"):
            cursor = (0, 0) if picture.cursor_hidden else cursor
            left, top = map(_centred_start, cursor, shown, whole)
        else:
            left, top = map(_viewport_start, before, cursor, shown, whole)
        return max(left, 0), max(top, 0)

    def _is_unchanged(self, decorations: Decorations, pane: Pane) -> bool:
        """Whether the pane's place shows its screen, and in its own colours."""
        return pane not in self._scene.covers and not decorations.tints.get(pane.number)

    def _uncovered_picture(
        self, decorations: Decorations, pane: Pane, rect: Rect
    ) -> Picture | PaintedPicture:
        fits = self.takes_shortcuts and self._has_true_color and pane.size == rect.size
        is_as_printed = fits and self._is_unchanged(decorations, pane)
        if is_as_printed and (picture := self.pictures.painted(pane)):
            has_keyboard = pane is self._client.keyboard_pane
            return picture if has_keyboard else picture._replace(cursor=None)
        return self._picture(decorations, pane, rect)

    def _picture(self, decorations: Decorations, pane: Pane, rect: Rect) -> Picture:
        """The pane's screen, or the copy mode that covers it, fitted to its rectangle."""
        cover = self._scene.covers.get(pane)
        picture = (
            cover.picture(rect.size, self._look().at(pane)) if cover else self.pictures.of(pane)
        )
        lines, cursor, hidden, images = picture
        # A pane that someone else has zoomed is larger than its place.
        top = _viewport_start(0, cursor[1] if cursor and not hidden else 0, rect.rows, len(lines))
        lines = _fitted(lines[top:], rect.cols, rect.rows)
        images = moved(images, 0, -top)
        if tint := decorations.tints.get(pane.number):
            lines = [tinted(line, tint, rect.cols) for line in lines]
        if pane not in (self._client.pane, self._client.keyboard_pane):
            return Picture(lines, images=images)
        x, y = cursor or pane.screen.cursor
        within = (min(x, rect.cols - 1), min(y - top, rect.rows - 1))
        return Picture(lines, within, hidden or not cursor, images)

    def _modes(self, look: FrameLook) -> Modes:
        """The focused pane's, except that mouse reports come in the one format that we read."""
        client = self._client
        modes = client.keyboard_pane.screen.modes.to_mirror()
        private = modes.private.difference(MOUSE_FORMATS)
        if self._world.registry.option("mouse", client.session) and 1003 not in private:
            private = private.difference(MOUSE_TRACKING) | {1002}
        if (overlay := self._scene.overlay) and overlay.follows_mouse:
            private = private.difference(MOUSE_TRACKING) | {1003}
        if private.intersection(MOUSE_TRACKING):
            private |= {1006}
        if look.option("focus_events") and look.option("tmux"):  # for the hooks of clients
            private |= {1004}
        if overlay or client.keyboard_pane in self._scene.covers:
            modes, private = Modes(), private | {2004}
        if self._world.registry.config.needs_extended_keys:
            kitty_keyboard = modes.kitty_keyboard or _DISTINCT_KEYS
            modes = modes._replace(
                kitty_keyboard=kitty_keyboard, other_keys=_ALL_OTHER_KEYS, keypad=True
            )
        # The other panes may want a paste in brackets, though this one does not.
        if self._world.registry.option("synchronize_panes", client.keyboard_pane):
            private |= {2004}
        return _with_cursor(
            modes._replace(private=private), look, "prompt_cursor" if overlay else "cursor"
        )


def _uncovered(places: dict[Pane, Rect], frames: dict[Pane, Rect]) -> dict[Pane, Rect]:
    """The places, which are in order from the lowest up, that no floating pane lies over."""
    above: list[Rect] = []
    found = {}
    for pane, rect in reversed(places.items()):
        # Where there is no room for a frame, the pane reaches out of it.
        is_whole = pane not in frames or frames[pane].holds(rect.x, rect.y)
        if is_whole and not any(overlap(rect, each) for each in above):
            found[pane] = rect
        if pane in frames:
            above += (frames[pane], rect)
    return found


def _still_blank(frame: Frame, rows: range, blank: Line) -> Rect | None:
    """The first of the sidebar's spare rows, as far as no dialog or message covers them."""
    count = len(list(takewhile(lambda y: frame.rows[y][0].line == blank, rows)))
    return Rect(0, rows.start, len(blank.cells) - 1, count) if count else None


def _with_cursor(modes: Modes, look: FrameLook, options: str) -> Modes:
    """With the cursor's shape and colour from two options, unless a program has chosen its own."""
    shape = CURSOR_SHAPES.index(look.option(f"{options}_style"))
    if shape and modes.shape in (b"", b"\x1b[0 q", b"\x1b[ q"):
        modes = modes._replace(shape=b"\x1b[%d q" % shape)
    if (color := look.color(f"{options}_colour")) != DEFAULT and not modes.cursor_color:
        modes = modes._replace(cursor_color=b"\x1b]12;#%06x\a" % rgb_of(color))
    return modes


def _centred_start(cursor: int, shown: int, total: int) -> int:
    """Where tmux starts a viewport: at an end if that holds the cursor, and else around it."""
    return 0 if cursor < shown else total - shown if cursor > total - shown else cursor - shown // 2


def _viewport_start(start: int, cursor: int, shown: int, total: int) -> int:
    """Where a viewport starts so that it holds the cursor, moving as little as it can."""
    if cursor < start:
        start = 0 if cursor < shown else cursor
    return max(0, min(max(start, cursor - shown + 1), total - shown))


def _fitted(lines: list[Line], cols: int, rows: int) -> list[Line]:
    return [line.cut(0, cols) for line in lines[:rows]] + [BLANK] * (rows - len(lines))

"""Each pane's screen as it may be shown: never in the middle of a synchronized update."""

import math
import time
from typing import NamedTuple

from muxd.pane.pane import Pane
from muxd.screen.grid import as_lines
from muxd.view.frame import PaintedPicture, Picture, with_images

# A program that never ends its update is shown anyway after this.
_LONGEST_UPDATE_SECONDS = 1.0


class _Whole(NamedTuple):
    """A picture from between updates, when it was taken, and the size of the screen then."""

    picture: PaintedPicture
    taken: float
    size: tuple[int, int]


class Pictures:
    """Keeps the last whole picture of each pane in one client's view.

    `due` is when a pane that is in the middle of an update must be shown regardless.
    """

    def __init__(self) -> None:
        self.due = math.inf
        self._whole: dict[Pane, _Whole] = {}

    def update_begins(self, pane: Pane, max_age: float) -> None:
        """Take a picture now: a program that draws without pause is only whole between updates."""
        whole = self._whole.get(pane)
        is_old = whole is None or time.monotonic() - whole.taken > max_age
        if is_old and not pane.screen.modes.mid_update:
            self.painted(pane)

    def of(self, pane: Pane) -> Picture:
        screen, updating = pane.screen, pane.screen.modes.mid_update
        if updating and (whole := self._last_whole(pane)):
            return Picture(as_lines(whole.picture.lines, whole.size[0]), *whole.picture[1:])
        picture = Picture(screen.visible_lines(), screen.cursor, screen.cursor_hidden)
        if screen.placements:
            picture = with_images(picture, screen.placements.images(with_history=False))
        if not updating:
            self._note(pane, PaintedPicture([*picture.lines], *picture[1:]))
        return picture

    def painted(self, pane: Pane) -> PaintedPicture | None:
        """None if the pane is in an update, and its last whole picture has another size."""
        screen, updating = pane.screen, pane.screen.modes.mid_update
        if updating and (whole := self._last_whole(pane)):
            return whole.picture if whole.size == screen.size else None
        if screen.has_images_from(screen.scrolled):  # the rows beside an image may have to be cut
            exact = self.of(pane)
            return PaintedPicture([*exact.lines], *exact[1:])
        picture = PaintedPicture(screen.painted_rows(), screen.cursor, screen.cursor_hidden)
        if not updating:
            self._note(pane, picture)
        return picture

    def keep(self, panes: list[Pane]) -> None:
        self._whole = {pane: whole for pane, whole in self._whole.items() if pane in panes}

    def _note(self, pane: Pane, picture: PaintedPicture) -> None:
        self._whole[pane] = _Whole(picture, time.monotonic(), pane.screen.size)

    def _last_whole(self, pane: Pane) -> _Whole | None:
        whole = self._whole.get(pane)
        if whole is None or time.monotonic() >= whole.taken + _LONGEST_UPDATE_SECONDS:
            return None
        self.due = min(self.due, whole.taken + _LONGEST_UPDATE_SECONDS)
        return whole

"""Each pane's screen as it may be shown: never in the middle of a synchronized update."""

import math
import time

from muxd.pane.pane import Pane
from muxd.view.frame import Picture

# A program that never ends its update is shown anyway after this.
_HOLD_SECONDS = 1.0


class Pictures:
    """Keeps the last whole picture of each pane in one client's view.

    `held_until` is when a picture that was held back is due regardless.
    """

    def __init__(self) -> None:
        self.held_until = math.inf
        self._whole: dict[Pane, tuple[float, Picture]] = {}

    def update_begins(self, pane: Pane, max_age: float) -> None:
        """A program that draws without pause is whole only at this moment."""
        taken = self._whole.get(pane, (0.0, None))[0]
        if time.monotonic() - taken > max_age and not pane.screen.modes.mid_update:
            self.of(pane)

    def of(self, pane: Pane) -> Picture:
        screen, now = pane.screen, time.monotonic()
        updating = screen.modes.mid_update
        if updating and pane in self._whole:
            taken, picture = self._whole[pane]
            if now < taken + _HOLD_SECONDS:
                self.held_until = min(self.held_until, taken + _HOLD_SECONDS)
                return picture
        picture = Picture(screen.visible_lines(), screen.cursor, screen.cursor_hidden)
        if not updating:
            self._whole[pane] = (now, picture)
        return picture

    def keep(self, panes: list[Pane]) -> None:
        self._whole = {pane: held for pane, held in self._whole.items() if pane in panes}

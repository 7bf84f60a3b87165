"""Shows the time in a pane's place, until any key."""

import time

from muxd.input.dialogs import PaneMode
from muxd.input.mouse import Mouse
from muxd.model.layout import Size
from muxd.screen.line import BLANK, line_of
from muxd.screen.style import Style
from muxd.view import large_text
from muxd.view.frame import Picture
from muxd.view.scene import Look


class Clock(PaneMode):
    """In large digits, if the pane has room for them."""

    name = "clock-mode"

    def press(self, key: str) -> None:
        self.done = True

    def point(self, event: Mouse) -> None:
        self.done = True

    def picture(self, size: Size, look: Look) -> Picture:
        cols, rows = size
        style, color, now = (
            look.option("clock_mode_style"),
            look.color("clock_mode_colour"),
            time.time(),
        )
        period = 1 if "seconds" in style else 60
        look.changes_at(time.monotonic() + period - now % period)
        local = time.localtime(now)
        hour = f"{local.tm_hour:02}" if "24" in style else f"{(local.tm_hour - 1) % 12 + 1:2}"
        text = hour + time.strftime(":%M:%S" if period == 1 else ":%M", local)
        text += "" if "24" in style else " AM" if local.tm_hour < 12 else " PM"
        lines = [BLANK] * rows
        if cols >= len(text) * large_text.WIDTH and rows > large_text.HEIGHT:
            left, top = cols // 2 - len(text) * large_text.WIDTH // 2, rows // 2 - 3
            for x, y in large_text.filled_cells(text):
                lines[top + y] = lines[top + y].overlaid(left + x, BLANK.padded(1, Style(bg=color)))
        elif cols >= len(text):
            lines[rows // 2] = BLANK.overlaid(
                cols // 2 - len(text) // 2, line_of(text, Style(color))
            )
        return Picture(lines, (0, 0), cursor_hidden=True)

"""The dialog of tmux's `clock-mode`."""

import time

from muxd.input.dialogs import Dialog
from muxd.model.layout import floating
from muxd.model.objects import Size
from muxd.screen.line import line_of
from muxd.view.borders import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet


class Clock(Dialog):
    """Shows the time in a box, as of each frame, until any key."""

    def __init__(self, layout: str) -> None:
        super().__init__()
        self._layout = layout

    def press(self, key: str) -> None:
        self.done = True

    def sheet(self, size: Size, look: Look) -> Sheet:
        text = line_of(f" {time.strftime(self._layout)} ")
        rect = floating((len(text.cells) + 2, 3), size, None)
        lines = framed(Picture([text]), len(text.cells), "", look.frame).lines[: rect.rows]
        return Sheet(Picture([each.cut(0, rect.cols) for each in lines]), rect)

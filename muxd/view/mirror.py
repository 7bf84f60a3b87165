"""Frames of one pane in place of its direct view, for as long as it shows images.

They stay on the terminal's primary screen, and the pane's history is scrolled through it. So the
terminal's own scrollback goes on growing, and it gets the images too.
"""

import math
import time

from muxd.pane.pane import Pane
from muxd.view.client_terminal import ClientTerminal
from muxd.view.direct import Stream
from muxd.view.frame_scheduler import FrameScheduler

# With more history than this to go through, a repaint sends its text alone.
_MOST_ROWS_BEHIND = 1000
# For how long the screen may be held back, while images that are about to leave it arrive.
_PATIENCE_SECONDS = 3.0
_POLL_SECONDS = 0.005


class Mirror:
    """Goes on from a stream. `seen` is the line at the top of the terminal's screen."""

    def __init__(self, terminal: ClientTerminal, stream: Stream) -> None:
        self._terminal = terminal
        self.pane = stream.pane
        self.size = stream.size
        self.seen = stream.seen
        self._behind_since = math.inf
        terminal.touch(stream.pane.screen.settings.sequences)
        terminal.write(b"".join(stream.unsent_effects()))

    @property
    def behind(self) -> int:
        """The rows of history that the terminal's scrollback has yet to get."""
        screen = self.pane.screen
        return 0 if screen.alternate else min(screen.scrolled - self.seen.line, screen.history)

    def is_of(self, pane: Pane) -> bool:
        """Whether this mirrors that pane, and can and should go on."""
        screen = pane.screen
        is_same = (pane, pane.size, screen.erasures) == (self.pane, self.size, self.seen.erasures)
        is_near = 0 <= self.behind <= _MOST_ROWS_BEHIND
        is_in_step = is_same and is_near and screen.alternate == self._terminal.alternate
        return is_in_step and screen.has_images_from(self.seen.line)

    def step(self, frames: FrameScheduler) -> float:
        """Returns how long it is until the next step is due."""
        if behind := self.behind:
            if delay := frames.delay():
                return delay
            self._behind_since = since = min(self._behind_since, now := time.monotonic())
            waits = frames.hurried_at < since and now < since + _PATIENCE_SECONDS
            count = frames.scroll_through(self.pane, behind, waits)
            self.seen.line = self.pane.screen.scrolled - behind + count
            if count < behind:
                return 0 if count else _POLL_SECONDS
        self._behind_since = math.inf
        return frames.send(self.size, self.pane)

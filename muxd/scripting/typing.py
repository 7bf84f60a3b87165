"""Types a script's text into a pane, all of it."""

import re
import termios
from collections.abc import Callable
from functools import partial

from muxd.pane.pane import Pane
from muxproto.errors import Refused

# Two of these, from one request and the next, fit the kernel's line of 4,096 bytes.
_LONG_LINE = re.compile(rb"(?<![^\r\n])[^\r\n]{2001}")
_PIECE = 2000


class Typing:
    """One request's text on its way into a pane. `done` is how much of it has been written.

    Whenever it has to wait, `progress` is kept told of that, so that after an upgrade the caller
    can go on from there.
    """

    def __init__(self, pane: Pane, done: int, progress: Callable[[int], None]) -> None:
        self._pane, self.done, self._progress = pane, done, progress

    async def type(self, data: bytes) -> None:
        """Types the rest of `data`. If this is cancelled, what was not written is withdrawn.

        A terminal in line mode cuts long lines, so those are handed over in parts, by Ctrl-D.
        """
        pane = self._pane
        discarded = pane.input.pump.discarded
        size = _PIECE if _LONG_LINE.search(data) else len(data) or 1
        for at in range(self.done, len(data), size):
            piece, following = data[at : at + size], data[at + size : at + size + 1]
            end = at + len(piece)
            mid_line = following and piece[-1] not in b"\r\n" and following not in b"\r\n"
            settings = pane.program.terminal_settings() if mid_line else None
            if settings and settings[3] & termios.ICANON:
                piece += settings[6][termios.VEOF].strip(b"\0")  # a NUL means that there is none
            await pane.input.offer(piece, partial(self._moved, at, end))
            self.done = end
        if pane.input.pump.discarded > discarded:
            raise Refused(f"the program in {pane.id} exited before it had read everything")

    def _moved(self, start: int, end: int, count: int) -> None:
        self.done = min(start + count, end)
        self._progress(self.done)

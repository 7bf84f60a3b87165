"""Types a script's text into a pane, all of it."""

import re
import termios
from collections.abc import Callable

from muxd.base.system import MAX_CANON
from muxd.pane.pane import Pane
from muxproto.wire.errors import Refused

# Two of these, from one request and the next, fit the kernel's line with some room to spare.
_PIECE = MAX_CANON // 2 - 48
_LONG_LINE = re.compile(rb"(?<![^\r\n])[^\r\n]{%d}" % (_PIECE + 1))


class Typing:
    """One request's text on its way into a pane, as offers under one `token`.

    `queued` is how much of the text has been offered. Before each wait, `about_to_wait` is told
    that, so that after an upgrade the caller can go on from there.
    """

    def __init__(
        self, pane: Pane, token: str, queued: int, about_to_wait: Callable[[int], None]
    ) -> None:
        self._pane = pane
        self._token = token
        self._queued = queued
        self._about_to_wait = about_to_wait

    async def type(self, data: bytes) -> None:
        """Types the rest of `data`, and returns once it has all been written.

        A terminal in line mode cuts long lines, so those are handed over in parts, by Ctrl-D.
        """
        pane = self._pane
        discarded = pane.input.pump.discarded
        size = _PIECE if _LONG_LINE.search(data) else len(data) or 1
        await self._until_written()  # what an earlier server had queued
        for at in range(self._queued, len(data), size):
            piece, following = data[at : at + size], data[at + size : at + size + 1]
            self._queued = at + len(piece)
            mid_line = following and piece[-1] not in b"\r\n" and following not in b"\r\n"
            settings = pane.program.terminal_settings() if mid_line else None
            if settings and settings[3] & termios.ICANON:
                piece += settings[6][termios.VEOF].strip(b"\0")  # a NUL means that there is none
            pane.input.offer(self._token, piece)
            await self._until_written()
        if pane.input.pump.discarded > discarded:
            raise Refused(f"the program in {pane.id} exited before it had read everything")

    def withdraw(self) -> int:
        """Take back what has not been written. Returns how much of the text has been."""
        return max(self._queued - self._pane.input.withdraw(self._token), 0)

    async def _until_written(self) -> None:
        if self._pane.input.holds(self._token):
            self._about_to_wait(self._queued)
            await self._pane.input.written(self._token)

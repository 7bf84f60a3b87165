"""Types a script's text into a pane, all of it."""

import re
import termios
from collections.abc import Callable

import trio

from muxd.pane.pane import Pane
from muxproto.errors import Refused

# Two of these, from one request and the next, fit the kernel's line of 4,096 bytes.
_LONG_LINE = re.compile(rb"(?<![^\r\n])[^\r\n]{2001}")
_PIECE = 2000


async def type_into(pane: Pane, data: bytes, start: int, queued: Callable[[int], None]) -> None:
    """Types `data` from `start` on. Before any wait, `queued` is told how far that has got.

    A terminal in line mode cuts long lines, so those are handed over in parts, by Ctrl-D.
    """
    discarded = pane.input.discarded
    size = _PIECE if _LONG_LINE.search(data) else len(data) or 1
    for at in range(start, len(data), size) or [start]:
        piece, following = data[at : at + size], data[at + size : at + size + 1]
        mid_line = following and piece[-1] not in b"\r\n" and following not in b"\r\n"
        settings = pane.program.terminal_settings() if mid_line else None
        if settings and settings[3] & termios.ICANON:
            piece += settings[6][termios.VEOF].strip(b"\0")  # a NUL means that there is none
        written = trio.Event()
        pane.input.put(piece, written.set)
        if not written.is_set():
            queued(at + size)
            await written.wait()
    if pane.input.discarded > discarded:
        raise Refused(f"the program in {pane.id} exited before it had read everything")

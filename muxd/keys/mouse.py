"""Reads a terminal's mouse reports, and writes them in the form that a program asked for."""

import re
from typing import NamedTuple

from muxd.screen.engine import CELL_PIXELS, Terminal
from muxd.screen.rewrites import MOUSE_PIXELS
from muxproto.modes import MOUSE_TRACKING

LEFT, NO_BUTTON, WHEEL_UP, WHEEL_DOWN = 0, 3, 64, 65
_MODIFIERS, _MOTION = 4 | 8 | 16, 32
_X10 = 9  # the oldest mode: presses of three buttons, without modifiers
_SGR = re.compile(rb"\x1b\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])")


class Mouse(NamedTuple):
    """`code` is xterm's. The position counts from zero."""

    code: int
    x: int
    y: int
    released: bool

    @property
    def button(self) -> int:
        return self.code & ~(_MODIFIERS | _MOTION)

    @property
    def moved(self) -> bool:
        return bool(self.code & _MOTION)


def decode(raw: bytes) -> Mouse | None:
    if found := _SGR.fullmatch(raw):
        return Mouse(int(found[1]), int(found[2]) - 1, int(found[3]) - 1, found[4] == b"m")
    if raw.startswith(b"\x1b[M"):  # a terminal that lacks the SGR form
        code = raw[3] - 32
        return Mouse(code, raw[4] - 33, raw[5] - 33, code & ~_MODIFIERS == NO_BUTTON)
    return None


def tracking(terminal: Terminal) -> int:
    """The mode by which the program asked for the mouse, or 0."""
    return max(filter(terminal.mode, MOUSE_TRACKING), default=0)


def encode(mouse: Mouse, terminal: Terminal) -> bytes:
    """Nothing, if the program did not ask for this kind of event."""
    least = 1000 if mouse.released or mouse.button >= WHEEL_UP else _X10
    if mouse.moved:
        least = 1003 if mouse.button == NO_BUTTON else 1002
    if (asked := tracking(terminal)) < least:
        return b""
    code, x, y = mouse.button if asked == _X10 else mouse.code, mouse.x + 1, mouse.y + 1
    if pixels := terminal.mode(MOUSE_PIXELS):
        x, y = mouse.x * CELL_PIXELS[0] + 1, mouse.y * CELL_PIXELS[1] + 1
    if pixels or terminal.mode(1006):
        return b"\x1b[<%d;%d;%d%s" % (code, x, y, b"m" if mouse.released else b"M")
    if mouse.released:
        code = code & _MODIFIERS | NO_BUTTON
    if terminal.mode(1015):
        return b"\x1b[%d;%d;%dM" % (code + 32, x, y)
    report = "".join(chr(32 + number) for number in (code, x, y))
    if terminal.mode(1005):
        return b"\x1b[M" + report.encode()
    return b"\x1b[M" + report.encode("latin-1") if max(report) <= "\xff" else b""

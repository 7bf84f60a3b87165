"""Reads a terminal's mouse reports, and writes them in the form that a program asked for."""

import re
from typing import NamedTuple

from muxd.screen.modes import MouseRequest

BUTTONS = {"left": 0, "middle": 1, "right": 2}
LEFT = 0
NO_BUTTON = 3
WHEEL_UP = 64
WHEEL_DOWN = 65
ALT = 8
_MODIFIERS = 4 | ALT | 16  # with Shift and Ctrl
MOTION = 32
WHEEL_ROWS = 3
_X10 = 9  # the oldest mode: presses of three buttons, without modifiers
_UTF8_FORMAT = 1005
_SGR_FORMAT = 1006
_URXVT_FORMAT = 1015
_SGR = re.compile(rb"\x1b\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])")


class Mouse(NamedTuple):
    """A report of a press, a release or a move. `code` is xterm's, and `x` and `y` start at 0.

    `clicks` counts the presses that have come in a row on this spot.
    """

    code: int
    x: int
    y: int
    released: bool
    clicks: int = 1

    @property
    def button(self) -> int:
        return self.code & ~(_MODIFIERS | MOTION)

    @property
    def moved(self) -> bool:
        return bool(self.code & MOTION)

    @property
    def is_press(self) -> bool:
        return not (self.moved or self.released) and self.button < WHEEL_UP


def decode(raw: bytes) -> Mouse | None:
    if found := _SGR.fullmatch(raw):
        return Mouse(int(found[1]), int(found[2]) - 1, int(found[3]) - 1, found[4] == b"m")
    if raw.startswith(b"\x1b[M"):  # a terminal that lacks the SGR form
        code = raw[3] - 32
        return Mouse(code, raw[4] - 33, raw[5] - 33, code & ~_MODIFIERS == NO_BUTTON)
    return None


def encode(mouse: Mouse, asked: MouseRequest) -> bytes:
    """The report as the program asked for it, or nothing if it did not ask for this kind."""
    least = 1000 if mouse.released or mouse.button >= WHEEL_UP else _X10
    if mouse.moved:
        least = 1003 if mouse.button == NO_BUTTON else 1002
    if asked.tracking < least:
        return b""
    code = mouse.button if asked.tracking == _X10 else mouse.code
    width, height = asked.cell or (1, 1)
    x, y = mouse.x * width + 1, mouse.y * height + 1
    if asked.format == _SGR_FORMAT:
        return b"\x1b[<%d;%d;%d%s" % (code, x, y, b"m" if mouse.released else b"M")
    if mouse.released:
        code = code & _MODIFIERS | NO_BUTTON
    if asked.format == _URXVT_FORMAT:
        return b"\x1b[%d;%d;%dM" % (code + 32, x, y)
    report = "".join(chr(32 + number) for number in (code, x, y))
    if asked.format == _UTF8_FORMAT:
        return b"\x1b[M" + report.encode()
    return b"\x1b[M" + report.encode("latin-1") if max(report) <= "\xff" else b""

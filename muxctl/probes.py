"""What muxctl asks its terminal about itself, and how it reads the answers."""

from __future__ import annotations

import os

from muxproto.ui import keys
from muxproto.wire.messages import Report

_PROBES = b"\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[?u\x1b[>q\x1b[?996n\x1b[16t"
# Every terminal answers this, so when it is asked last its answer means that all have come.
_DEVICE_ATTRIBUTES = b"\x1b[c"
# A terminal that lacks kitty's graphics may print the query, or take it for a title. So the cursor
# and the title are saved around it, and the row is erased.
_KITTY_GRAPHICS = b"\x1b[22;0t\x1b7\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b8\x1b[K\x1b[23;0t"
# Some terminals without sixel take these for a scroll, so only one that has it is asked.
_SIXEL_LIMITS = b"\x1b[?1;1;0S\x1b[?2;4;0S"
_HAS_SIXEL = 4
_USUAL_SIXEL_COLORS = 256


def probes(known: Report, is_first: bool) -> bytes:
    """The first ones go out at the start of an empty row."""
    # GNU screen would show the query in its status line.
    asks_kitty = is_first and not os.environ.get("TERM", "").startswith("screen")
    for_images = _KITTY_GRAPHICS * asks_kitty + _SIXEL_LIMITS * bool(known.sixel_colors)
    return _PROBES + for_images + _DEVICE_ATTRIBUTES


def note_answer(report: Report, reply: bytes) -> None:
    if color := keys.color_in(reply):
        setattr(report, *color)
    elif reply.startswith(b"\x1bP"):
        report.version = reply[4:].rstrip(b"\a\x1b\\").decode()
    elif reply.startswith(b"\x1b_"):
        report.kitty_graphics = b";OK" in reply
    elif reply.startswith(b"\x1b["):
        numbers = [int(part) for part in reply[2:-1].lstrip(b"?").split(b";") if part.isdigit()]
        _note_numbers(report, reply[-1:], [min(number, 1 << 30) for number in numbers])


def _note_numbers(report: Report, final: bytes, numbers: list[int]) -> None:
    match final, numbers:
        case b"u", _:
            report.kitty_keyboard = True
        case b"t", [6, height, width] if width and height:
            report.cell_width = width
            report.cell_height = height
        case b"c", [_, *features] if _HAS_SIXEL in features:
            report.sixel_colors = report.sixel_colors or _USUAL_SIXEL_COLORS
        case b"S", [1, 0, colors] if colors > 1:
            report.sixel_colors = colors
        case b"S", [2, 0, width, height]:
            report.sixel_width = width
            report.sixel_height = height

"""Sequences whose effect depends on the screen's state, spelled so that every terminal agrees."""

from muxd.screen.engine import Terminal
from muxd.screen.settings import RESET, Settings, undo
from muxproto.ui.modes import BASELINE, MOUSE_TRACKING, SYNC_END

FULL_RESET = b"\x1bc"
SOFT_RESET = b"\x1b[!p"
# A terminal's pixels are not those of our size reports, so it is asked for cells instead.
MOUSE_CELLS = 1006
MOUSE_PIXELS = 1016
REWRITTEN_MODES = (*MOUSE_TRACKING, MOUSE_CELLS, MOUSE_PIXELS)
# Modes that the server serves itself, so they are on the screen but never in the ring: column
# mode's permission, and reports of the theme and the size.
SERVED_MODES = (40, 2031, 2048)
# No replay of the ring can bring these back.
OUTSIDE_THE_RING = (*SERVED_MODES, MOUSE_PIXELS)

_SOFT_DEFAULTS = b"\x1b[0m\x1b(B\x1b)B\x0f\x1b[4l\x1b[?1l\x1b>\x1b[?7h\x1b[?25h\x1b7\x1b[r\x1b8"


def rewritten(sequence: bytes, terminal: Terminal, settings: Settings) -> bytes:
    """What to show for a reset, or for one of REWRITTEN_MODES. Feed earlier output first."""
    if sequence == FULL_RESET:
        return _full_reset(terminal, settings)
    if sequence == SOFT_RESET:
        return _soft_reset(terminal, settings)
    number, on = int(sequence[3:-1]), sequence.endswith(b"h")
    if number in MOUSE_TRACKING:
        # These exclude each other, but the engine has a flag for each. Lesser ones stay set, for
        # a terminal that lacks this one.
        for other in MOUSE_TRACKING:
            if other > number or not on:
                terminal.set_mode(other, False)
        return sequence
    if number == MOUSE_PIXELS and not on and not terminal.mode(MOUSE_PIXELS):
        return b""
    terminal.set_mode(MOUSE_PIXELS, on and number == MOUSE_PIXELS)
    return b"\x1b[?%d%s" % (MOUSE_CELLS, sequence[-1:])


def _full_reset(terminal: Terminal, settings: Settings) -> bytes:
    """All of RIS but its clear. The real one erases the history, in the engine and in terminals."""
    for mode in OUTSIDE_THE_RING:
        terminal.set_mode(mode, False)
    # Entering the alternate screen erases it, and it has its own stack of keyboard modes.
    keyboard = undo(settings.sequences.keys() & {"keyboard"}, terminal.cols)
    to_primary = b"\x1b[?1049l" if terminal.alternate else b""
    to_primary += b"\x1b[0m\x1b[?1049h%s\x1b[?1049l" % keyboard
    touched = undo(settings.sequences, terminal.cols)
    settings.note(RESET, FULL_RESET)
    return to_primary + touched + BASELINE + b"\x1b[?25h" + SYNC_END


def _soft_reset(terminal: Terminal, settings: Settings) -> bytes:
    """Terminals disagree on DECSTR, and the engine ignores it."""
    x, y = terminal.cursor
    origin = b"\x1b[?6l\x1b[%d;%dH" % (y + 1, x + 1) if terminal.mode(6) else b""
    charsets = undo(settings.sequences.keys() & {"charsets"}, terminal.cols)
    side_margins = b"\x1b[?69l" if terminal.mode(69) else b""
    return side_margins + origin + charsets + _SOFT_DEFAULTS

"""Turns a key as the user's terminal sent it into what a pane's `TERM` and modes promise."""

import re
from contextlib import suppress

from muxd.pane.pane import Pane
from muxproto.ui import keys
from muxproto.ui.keys import Event
from muxproto.wire.errors import UsageError

_BY_KITTY = re.compile(rb"\x1b\[[\d;:]+u")
# The forms that differ between terminals. Any other depends on no more than the cursor keys' and
# the keypad's modes, which the terminal has copied from the focused pane.
_VARIES = re.compile(rb"\x1b(?:\[(?:[\d;:]+[u~]|\[.)|[\[O][FHP-Sa-d])|\x7f|\x1b\x7f")


def as_sent_to(pane: Pane, event: Event, focused: Pane) -> bytes:
    """The terminal has encoded the event for the `focused` pane, which may be another."""
    if event.kind != keys.KEY or event.raw != event.whole:
        return event.raw
    if pane is focused and not _VARIES.fullmatch(event.raw):
        return event.raw
    modes = pane.screen.modes
    if pane is not focused and modes.to_mirror() != focused.screen.modes.to_mirror():
        return _encoded(pane, event, otherwise=b"")
    if modes.kitty_keyboard and not event.raw.startswith(b"\x1b[27;"):
        return event.raw
    if not _VARIES.fullmatch(event.raw):
        return event.raw
    return _encoded(pane, event, otherwise=b"" if _BY_KITTY.fullmatch(event.raw) else event.raw)


def _encoded(pane: Pane, event: Event, otherwise: bytes) -> bytes:
    with suppress(UsageError):  # a key that has no name cannot be encoded again
        return pane.encode_key(event.exact if event.exact.startswith("C-") else event.key)
    return otherwise

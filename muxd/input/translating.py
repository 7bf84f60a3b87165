"""Turns a key as the user's terminal sent it into what a pane's `TERM` and modes promise."""

import re
from contextlib import suppress

from muxd.pane.pane import Pane
from muxproto.ui import keys
from muxproto.ui.keys import Event
from muxproto.wire.errors import UsageError

_EXTENDED = re.compile(rb"\x1b\[(?:[\d;:]+u|27;[\d;]+~)")
# The other forms that differ between terminals. Any that is left depends on no more than the
# cursor keys' and the keypad's modes, which the terminal has copied from the focused pane.
_VARIES = re.compile(rb"\x1b(?:\[(?:[\d;]+~|\[.)|[\[O][FHP-Sa-d])|\x1b?\x7f")


def as_sent_to(pane: Pane, event: Event, focused: Pane, was_asked: bool) -> bytes:
    """The terminal has encoded the event for the `focused` pane, which may be another.

    Unless it `was_asked` for extended keys by muxd, it sends one only because the program or the
    user's own settings want that, so the key is left in that form.
    """
    raw = event.raw
    if event.kind != keys.KEY or raw != event.whole:
        return raw
    if pane is not focused and pane.screen.modes.to_mirror() != focused.screen.modes.to_mirror():
        return _encoded(pane, event, otherwise=b"")
    if _EXTENDED.fullmatch(raw):
        if raw.endswith(b"u") and pane.screen.modes.kitty_keyboard:
            return raw
        if was_asked:
            return _encoded(pane, event, otherwise=b"")
        is_in_other_form = pane.key_style.extended_keys_format == "csi-u" and raw.endswith(b"~")
        is_read = is_in_other_form and pane.screen.modes.other_keys_level(pane.key_style)
        return _encoded(pane, event, otherwise=raw) if is_read else raw
    if was_asked and event.exact.startswith("KP") and not pane.screen.modes.to_mirror().keypad:
        return _encoded(pane, event, otherwise=raw)
    if _VARIES.fullmatch(raw) and not pane.screen.modes.kitty_keyboard:
        return _encoded(pane, event, otherwise=raw)
    return raw


def as_named(pane: Pane, event: Event) -> bytes:
    """For a client that follows no pane's modes, and sends each key in one fixed form."""
    is_text = event.kind != keys.KEY or not event.raw.startswith(b"\x1b")
    return event.raw if is_text else _encoded(pane, event, otherwise=b"")


def _encoded(pane: Pane, event: Event, otherwise: bytes) -> bytes:
    with suppress(UsageError):  # a key that has no name cannot be encoded again
        return pane.encode_key(event.exact if event.exact.startswith("C-") else event.key)
    return otherwise

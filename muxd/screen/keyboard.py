"""The bytes that a named key sends, in whichever keyboard mode a program has asked for."""

import ctypes as c
import re
from typing import NamedTuple

from muxd.screen.engine import Terminal
from muxd.screen.library import constants, created, lib
from muxd.screen.settings import Settings
from muxproto.ui.keynames import ALT, CTRL, SHIFT, split_key

_KEYS = constants("Key")
_ENGINE_NAMES = {
    "BSpace": "BACKSPACE",
    "PageUp": "PAGE_UP",
    "PageDown": "PAGE_DOWN",
    " ": "SPACE",
    **{way: f"ARROW_{way.upper()}" for way in ("Up", "Down", "Left", "Right")},
    **{digit: f"DIGIT_{digit}" for digit in "0123456789"},
}
_ENGINE_MODIFIERS = {SHIFT: 1, CTRL: 2, ALT: 4}
# The engine uses the newer encodings even for programs that have not asked it to.
_TRADITIONAL = {"i": "Tab", "m": "Enter", "[": "Escape"}
_EXTENDED = re.compile(rb"\x1b\[(?:27;(\d+);(\d+)~|(\d+);(\d+)u)")
# It also gives F3 as kitty does, and not as in xterm's terminfo.
_MODIFIED_F3 = re.compile(rb"\x1b\[13;(\d+)~")

# The engine sends these as their plain twins even to a program that can tell them apart.
_ONLY_EXTENDED = {("BSpace", CTRL): 0x7F, (" ", SHIFT): 0x20} | {
    (digit, CTRL): ord(digit) for digit in "019"
}
# Where other kinds of terminal differ from xterm, by the start of their name.
_OF_VT220 = {"Home": b"\x1b[1~", "End": b"\x1b[4~"}
_UNLIKE_XTERM = {
    "tmux": _OF_VT220,
    "screen": _OF_VT220,
    "linux": _OF_VT220 | {f"F{number}": b"\x1b[[%c" % (64 + number) for number in range(1, 6)},
    "rxvt": {"Home": b"\x1b[7~", "End": b"\x1b[8~"}
    | {f"F{number}": b"\x1b[1%d~" % number for number in range(1, 5)},
}


class KeyStyle(NamedTuple):
    """A pane's `TERM`, and the options of these names."""

    terminal_type: str = "xterm"
    extended_keys: str = "on"
    extended_keys_format: str = "xterm"
    backspace: str = "BSpace"


_encoder = created(lib.key_encoder_new)
_event = created(lib.key_event_new)


def other_keys_level(settings: Settings, style: KeyStyle) -> int:
    """How much of xterm's modifyOtherKeys is on: 1 for keys that have no other form, 2 for all."""
    asked = settings.get("other_keys")
    level = int(asked[-2:-1]) if asked.endswith((b";1m", b";2m")) else 0
    return max(level, style.extended_keys == "always")


def encode_key(written: str, terminal: Terminal, settings: Settings, style: KeyStyle) -> bytes:
    """Raises UsageError for an unknown name."""
    base, modifiers = split_key(written)
    if base == "Space":
        base = " "
    elif len(base) == 1 and modifiers & CTRL:
        base = base.lower()
    if terminal.number("KITTY_KEYBOARD_FLAGS"):
        return _encoded(base, modifiers, terminal)
    if base == "BSpace" and not modifiers & ~ALT:
        base, more = split_key(style.backspace or base)
        modifiers |= more
    own = _UNLIKE_XTERM.get(re.split(r"\W", style.terminal_type)[0], {})
    if base in own and not modifiers:
        return own[base]
    level = other_keys_level(settings, style)
    if modifiers & CTRL and base in _TRADITIONAL and level < 2:
        base, modifiers = _TRADITIONAL[base], modifiers & ~CTRL
    encoded = _encoded(base, modifiers, terminal)
    for lost in () if level else (SHIFT, SHIFT | CTRL):  # a plain xterm cannot send them
        if _EXTENDED.fullmatch(encoded):
            encoded = _encoded(base, modifiers & ~lost, terminal)
    if level and (code := _ONLY_EXTENDED.get((base, modifiers & ~ALT))):
        encoded = b"\x1b[%d;%du" % (code, modifiers + 1)
    if found := _EXTENDED.fullmatch(encoded):
        number, held = found[2] or found[3], found[1] or found[4]
        is_xterms = style.extended_keys_format == "xterm"
        return b"\x1b[27;%s;%s~" % (held, number) if is_xterms else b"\x1b[%s;%su" % (number, held)
    return _MODIFIED_F3.sub(b"\x1b[1;\\1R", encoded)


def _encoded(base: str, modifiers: int, terminal: Terminal) -> bytes:
    text = b""
    unshifted = 0
    if len(base) == 1:
        modifiers |= SHIFT * base.isupper()
        text = (base.upper() if modifiers & SHIFT else base).encode()
        unshifted = ord(base.lower()[0])
    bits = sum(bit for ours, bit in _ENGINE_MODIFIERS.items() if modifiers & ours)
    lib.key_encoder_setopt_from_terminal(_encoder, terminal.handle)
    lib.key_event_set_action(_event, constants("KeyAction")["PRESS"])
    lib.key_event_set_key(_event, _KEYS.get(_ENGINE_NAMES.get(base, base.upper()), 0))
    lib.key_event_set_mods(_event, bits)
    lib.key_event_set_consumed_mods(_event, bits & _ENGINE_MODIFIERS[SHIFT] if text else 0)
    lib.key_event_set_utf8(_event, text, len(text))
    lib.key_event_set_unshifted_codepoint(_event, unshifted)
    encoded, size = c.create_string_buffer(128), c.c_size_t()
    lib.key_encoder_encode(_encoder, _event, encoded, len(encoded), c.byref(size))
    return encoded.raw[: size.value]

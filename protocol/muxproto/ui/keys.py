"""Cuts a terminal's input into keys, pastes, mouse reports and replies. No I/O happens here.

Events keep their bytes, so whoever does not want one passes it on unchanged. Keys are named in
all three encodings: the legacy one, xterm's modifyOtherKeys and the kitty keyboard protocol.
"""

from __future__ import annotations

import re

from muxproto.ui.keynames import ALT, CTRL, SHIFT, key_name, split_key
from muxproto.wire.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# What an event is. AFTERMATH is a key's release, or a modifier pressed alone: it is not a
# keystroke of its own. TEXT is a run of plain keys that nobody asked to have named.
KEY, TEXT, AFTERMATH, PASTE, MOUSE, FOCUS, REPLY = range(7)

PASTE_START = b"\x1b[200~"
PASTE_END = b"\x1b[201~"
# No terminal sends this. It ends the server's wait for a key after the prefix, and does no more.
NO_KEY = b"\x1b[0~"
_CHARACTER = (
    rb"(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^\x1b])"
)
_ESCAPE = re.compile(b"\x1b")
_WHOLE = re.compile(
    rb"\x1b\[M[\x20-\xff]{3}"
    rb"|\x1b\[\[[A-E]"
    rb"|\x1b\[(?![M\[])[0-?]{0,64}[ -/]?[@-~]"
    rb"|\x1bO[0-9]?[@-~]"
    rb"|\x1b\]1[01];[ -~]{0,64}(?:\a|\x1b\\|\xc2?\x9c)"
    rb"|(?:\x1b\]52;[\w;+/=]*+|\x1bP>\|[ -~]{0,64}|\x1b_G[ -~]{0,120})(?:\a|\x1b\\)"
)
_UNFINISHED = re.compile(
    rb"\x1b(?:\[M[\x20-\xff]{0,2}|\[\[|\[[0-?]{0,64}|O"
    rb"|\](?:1(?:[01](?:;[ -~]{0,64}[\x1b\xc2]?)?)?|5(?:2(?:;[\w;+/=]*+\x1b?)?)?)?"
    rb"|P(?:>(?:\|[ -~]{0,64}\x1b?)?)?|_(?:G[ -~]{0,120}\x1b?)?)?\Z"
)
_PLAIN = re.compile(rb"\x1b?" + _CHARACTER + rb"|\x1b")
_CSI_KEY = re.compile(
    rb"\x1b\[(\d*)(?::(\d*))?(?::(\d*))?(?:;(\d*)(?::(\d*))?)?(?:;(\d*)[\d:]*)?([A-Z~u])"
)
# Compiled at its first use, which is after the request to attach has gone out.
_COLOR = rb"(?i)\x1b\](1[01]);rgba?:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})"

_CONTROLS = {0: "C-Space", 9: "Tab", 13: "Enter", 27: "Escape", 127: "BSpace"}
_BY_LETTER = {
    "A": "Up", "B": "Down", "C": "Right", "D": "Left", "H": "Home", "F": "End",
    "P": "F1", "Q": "F2", "R": "F3", "S": "F4", "M": "Enter", "Z": "S-Tab",
}  # fmt: skip
_BY_NUMBER = {
    1: "Home", 2: "Insert", 3: "Delete", 4: "End", 5: "PageUp", 6: "PageDown", 7: "Home",
    8: "End", 11: "F1", 12: "F2", 13: "F3", 14: "F4", 15: "F5", 17: "F6", 18: "F7",
    19: "F8", 20: "F9", 21: "F10", 23: "F11", 24: "F12",
}  # fmt: skip
# As the Linux console and rxvt send them.
_UNLIKE_XTERM = {b"\x1b[[%c" % (64 + number): f"F{number}" for number in range(1, 6)} | {
    start + letter.lower().encode(): modifier + _BY_LETTER[letter]
    for start, modifier in ((b"\x1b[", "S-"), (b"\x1bO", "C-"))
    for letter in "ABCD"
}
# Keypad keys are named as the ordinary keys that they stand for.
_AFTER_SS3 = _BY_LETTER | dict(zip("jklmnopqrstuvwxyX", "*+,-./0123456789=", strict=True))
_KITTY_KEYPAD = dict(enumerate([
    *"0123456789./*-+", "Enter", *"=,", "Left", "Right", "Up", "Down",
    "PageUp", "PageDown", "Home", "End", "Insert", "Delete",
], 57399))  # fmt: skip
_KITTY_MODIFIER_KEYS = {57358, 57359, 57360, *range(57441, 57455)}
_KITTY_LOCKS = 64 | 128
_KITTY_REPEAT = b"2"
_KITTY_RELEASE = b"3"
_US_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))
_US_UNSHIFTED = {shifted: key for key, shifted in _US_SHIFTED.items()}


class Event:
    """One key, run of text, paste, mouse report or answer from a terminal.

    `whole` is the full sequence; `raw` leaves out what `flush` gave out early. `button` identifies
    the physical key in the kitty protocol, to pair a release with its press. `pasted` is the part
    of a paste's text that this event completes, without the brackets. `exact` names a key that the
    terminal has told apart from its usual twin: C-i from Tab, C-S-a from C-a, or KP1 from 1.
    """

    __slots__ = (
        "button",
        "ends_paste",
        "exact",
        "is_release",
        "is_repeat",
        "key",
        "kind",
        "pasted",
        "raw",
        "whole",
    )

    def __init__(self, kind: int, raw: bytes, key: str = "", button: bytes = b"") -> None:
        self.kind = kind
        self.raw = raw
        self.key = key
        self.button = button
        self.whole = raw
        self.exact = ""
        self.pasted = b""
        self.is_release = self.is_repeat = self.ends_paste = False


class KeyDecoder:
    """Feed it bytes and take events. What might be half a sequence waits for `flush`."""

    def __init__(self) -> None:
        self._data = b""
        self._at = 0
        self.pasted: bytes | None = None  # inside a paste: its last few bytes
        self._flushed = b""

    @property
    def held(self) -> bytes:
        return self._data[self._at :]

    @property
    def is_idle(self) -> bool:
        return self._at == len(self._data) and self.pasted is None and not self._flushed

    def feed(self, data: bytes) -> None:
        self._data = self.held + data
        self._at = 0

    def take(self, run_until: re.Pattern[bytes] | None = None) -> Event | None:
        """The next event. With `run_until`, plain keys before its match come as one TEXT."""
        data, at = self._data, self._at
        if at == len(data):
            return None
        if self.pasted is not None:
            return self._take_paste(self.pasted)
        if self._flushed:
            joined = self._flushed + data[at : at + 128]
            if _UNFINISHED.match(joined):
                return None
            early = len(self._flushed)
            self._flushed = b""
            # Escape, `[` and then a letter is more likely a person typing.
            if (found := _WHOLE.match(joined)) and not joined[2:3].isalpha():
                event = _sequence(found[0])
                event.raw = event.raw[early:]
                return self._advance(event)
        if data[at] == 0x1B:
            if found := _WHOLE.match(data, at):
                return self._advance(_sequence(found[0]))
            if _UNFINISHED.match(data, at):
                return None
        elif run_until is not None:
            stop = run_until.search(data, at)
            if text := data[at : stop.start() if stop else None]:
                return self._advance(Event(TEXT, text))
        found = _PLAIN.match(data, at)
        assert found
        return self._advance(_plain(found[0]))

    def skip(self, data: bytes) -> None:
        """Follow input whose events nobody wants."""
        if 0x1B in data or not self.is_idle:
            self.feed(data)
            while self.take(_ESCAPE) or self.flush():
                pass

    def flush(self) -> Event | None:
        """Give out an unfinished sequence. If its rest follows, it is still recognised."""
        held = self.held
        if not held:
            return None
        self._flushed += held
        return self._advance(_plain(held) if len(held) <= 2 else Event(KEY, held))

    def _advance(self, event: Event) -> Event:
        self._at += len(event.raw)
        if event.kind == PASTE:
            self.pasted = b""
        return event

    def _take_paste(self, before: bytes) -> Event:
        seen = before + self.held
        end = seen.find(PASTE_END)
        raw = seen[len(before) : None if end < 0 else end + len(PASTE_END)]
        self.pasted = seen[1 - len(PASTE_END) :] if end < 0 else None
        self._at += len(raw)
        event = Event(PASTE, raw)
        stop = len(seen) - _may_begin_end(seen) if end < 0 else end
        event.pasted = seen[len(before) - _may_begin_end(before) : stop]
        event.ends_paste = end >= 0
        return event


def _may_begin_end(pasted: bytes) -> int:
    """How many of its last bytes could be the start of the closing bracket."""
    lengths = range(len(PASTE_END) - 1, 0, -1)
    return next((length for length in lengths if pasted.endswith(PASTE_END[:length])), 0)


def watching(keys: Iterable[str]) -> re.Pattern[bytes]:
    """Finds where plain input could hold one of these keys, or any escape sequence."""
    return re.compile(b"|".join(map(re.escape, sorted({b"\x1b", *map(legacy_bytes, keys)}))))


def legacy_bytes(key: str) -> bytes:
    """The bytes to watch for in plain input, to notice `key`. Escape is always watched for."""
    try:
        base, modifiers = split_key(key)
    except UsageError:  # one of tmux's, such as User0 or KP1, which is some escape sequence
        return b"\x1b"
    key = "C-Space" if key == "C-@" else key
    candidates = [bytes([code]) for code in range(128)] + ([] if modifiers else [base.encode()])
    return next((raw for raw in candidates if _plain(raw).key == key), b"\x1b")


def pasted_line(event: Event) -> str:
    """The text of a paste, on one line."""
    return " ".join(event.pasted.decode(errors="replace").splitlines())


def color_in(reply: bytes) -> tuple[str, int] | None:
    """Whether a terminal's answer gives its "foreground" or its "background", and that colour."""
    if (found := re.match(_COLOR, reply)) is None:
        return None
    parts = (int(part, 16) * 255 // (16 ** len(part) - 1) for part in found.groups()[1:])
    return "foreground" if found[1] == b"10" else "background", int.from_bytes(bytes(parts))


def key_of(raw: bytes) -> str:
    """The name of the key that these bytes are, or nothing."""
    return (_sequence(raw) if _WHOLE.fullmatch(raw) else _plain(raw)).key


def _plain(raw: bytes) -> Event:
    alt = len(raw) > 1 and raw[0] == 0x1B
    character = raw[alt:].decode(errors="replace")[0]
    # A terminal may send a press as text, and its release in the kitty protocol.
    button = b"%du" % ord(_US_UNSHIFTED.get(character, character.lower()[0]))
    return Event(KEY, raw, _name_of(ord(character), ALT * alt), button)


def _name_of(code: int, modifiers: int) -> str:
    if code in _CONTROLS:
        base, implied = split_key(_CONTROLS[code])
        return key_name(base, implied | modifiers)
    if code < 32:
        return key_name(chr(code + 64), CTRL | modifiers)
    valid = code < 0xD800 or 0xF8FF < code <= 0x10FFFF
    return key_name(chr(code), modifiers) if valid else ""


def _is_report(raw: bytes) -> bool:
    is_cell_size = raw.startswith(b"\x1b[6;") and raw.endswith(b"t")
    return is_cell_size or (raw.startswith(b"\x1b[?") and raw[-1] in b"cnuS")


def _sequence(raw: bytes) -> Event:
    if raw == PASTE_START:
        return Event(PASTE, raw)
    if raw in (b"\x1b[I", b"\x1b[O"):
        return Event(FOCUS, raw)
    if raw in _UNLIKE_XTERM:
        return Event(KEY, raw, _UNLIKE_XTERM[raw])
    # No report or click has an intermediate byte, so nothing waits for what follows one.
    if raw[1:2] == b"[" and raw[2:3] != b"M" and raw[-2] < ord("0"):
        return Event(KEY, raw)
    if raw[1] in b"]P_" or _is_report(raw):
        return Event(REPLY, raw)
    if raw.startswith(b"\x1b[M") or (raw.startswith(b"\x1b[") and raw[-1] in b"Mm"):
        return Event(MOUSE, raw)
    if raw.startswith(b"\x1bO"):
        base = _AFTER_SS3.get(chr(raw[-1]))
        modifiers = max(int(raw[2:-1] or 1) - 1, 0)
        event = Event(KEY, raw, key_name(base, modifiers) if base else "")
        event.exact = f"KP{base}" if base and (len(base) == 1 or base == "Enter") else ""
        return event
    found = _CSI_KEY.fullmatch(raw)
    if not found:
        return Event(KEY, raw)
    first, shifted, on_us_layout, parameter, action, text, final = found.groups()
    code = int(first or 1)
    modifiers = max(int(parameter or 1) - 1, 0) & ~_KITTY_LOCKS
    button = b"%d%s" % (code, final)
    if action == _KITTY_RELEASE or (final == b"u" and code in _KITTY_MODIFIER_KEYS):
        event = Event(AFTERMATH, raw, button=button)
        event.is_release = action == _KITTY_RELEASE
        return event
    if modifiers > SHIFT | ALT | CTRL:
        name = ""
    elif final == b"u" and text and not modifiers & (ALT | CTRL):
        name = _name_of(int(text), 0)  # it has Caps Lock, AltGr and input methods applied
    elif final == b"u" and code in _KITTY_KEYPAD:
        name = key_name(_KITTY_KEYPAD[code], modifiers)
    elif final == b"u":
        # Only for other scripts: on Dvorak or AZERTY, Ctrl goes with the letter on the key.
        if modifiers & CTRL and on_us_layout and code > 127:
            code = int(on_us_layout)
        elif modifiers & SHIFT and (shifted or text):
            code = int(shifted or text)
        elif modifiers & SHIFT and code < 128:
            code = ord(_US_SHIFTED.get(chr(code), chr(code)))
        name = _name_of(code, modifiers)
    elif final == b"~" and code == 27 and text:
        name = _name_of(code := int(text), modifiers)
    else:
        base = _BY_NUMBER.get(code) if final == b"~" else _BY_LETTER.get(final.decode())
        name = key_name(base, modifiers) if base else ""
    event = Event(KEY, raw, name, button)
    event.is_repeat = action == _KITTY_REPEAT
    if final == b"u" and code in _KITTY_KEYPAD and not modifiers:
        event.exact = f"KP{name}"
    elif name and modifiers & CTRL and 64 <= code < 127:
        base = chr(code).lower()
        is_shifted = base.isalpha() and bool(modifiers & SHIFT)
        exact = f"C-{'M-' * bool(modifiers & ALT)}{'S-' * is_shifted}{base}"
        event.exact = exact if exact != name else ""
    return event

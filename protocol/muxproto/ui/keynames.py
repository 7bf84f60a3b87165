"""Names for keys. The canonical form is tmux's: `a`, `C-a`, `M-Left`, `C-M-S-F5`."""

from muxproto.text import nearest, quoted
from muxproto.wire.errors import UsageError

# The bits of the modifier parameter in xterm's and kitty's encodings.
SHIFT = 1
ALT = 2
CTRL = 4

NAMED_KEYS = [
    *("Enter", "Tab", "Space", "Escape", "BSpace", "Up", "Down", "Left", "Right"),
    *("Home", "End", "PageUp", "PageDown", "Insert", "Delete"),
    *(f"F{number}" for number in range(1, 13)),
]
_SPELLINGS = {name.lower(): name for name in NAMED_KEYS} | {
    "return": "Enter",
    "esc": "Escape",
    "backspace": "BSpace",
    "pgup": "PageUp",
    "ppage": "PageUp",
    "pgdn": "PageDown",
    "npage": "PageDown",
    "ic": "Insert",
    "dc": "Delete",
    "del": "Delete",
}
_MODIFIERS = {
    **dict.fromkeys(("c", "ctrl", "control"), CTRL),
    **dict.fromkeys(("m", "a", "alt", "meta"), ALT),
    **dict.fromkeys(("s", "shift"), SHIFT),
}
# Terminals send these as the same byte as a named key, so they cannot be told from it.
_SAME_BYTE = {"C-i": "Tab", "C-m": "Enter", "C-[": "Escape", "C-@": "C-Space"}


def key_name(base: str, modifiers: int = 0) -> str:
    """The canonical name. Shift is part of a character (`A`, not `S-a`)."""
    if base == " ":
        base = "Space"
    if len(base) == 1:
        if modifiers & SHIFT and len(base.upper()) == 1:
            base = base.upper()
        if modifiers & CTRL and base.isascii():
            base = base.lower()
        modifiers &= ~SHIFT
    prefixes = [text for bit, text in ((CTRL, "C-"), (ALT, "M-"), (SHIFT, "S-")) if modifiers & bit]
    name = "".join(prefixes) + base
    return _SAME_BYTE.get(name, name)


def split_key(written: str) -> tuple[str, int]:
    """The base key and modifier bits of a name as people write it: `C-a`, `ctrl+a`, `^A`."""
    base, modifiers = written, 0
    if len(base) == 2 and base[0] == "^":
        base, modifiers = base[1], CTRL
    while True:
        word = base.replace("+", "-").partition("-")[0]
        if word.lower() not in _MODIFIERS or len(base) <= len(word) + 1:
            break
        modifiers |= _MODIFIERS[word.lower()]
        base = base[len(word) + 1 :]
    if base.lower() == "btab":
        return "Tab", modifiers | SHIFT
    if len(base) == 1 and base.isprintable():
        return base, modifiers
    if base.lower() not in _SPELLINGS:
        meant = _SPELLINGS.get(nearest(base, _SPELLINGS) or "")
        guess = f"did you mean '{meant}'? A" if meant else "a"
        raise UsageError(
            f"unknown key {quoted(written)}: {guess}"
            " key is one character or a name, after any of C-, M- and S-"
        )
    return _SPELLINGS[base.lower()], modifiers


def parse_key(written: str) -> str:
    return key_name(*split_key(written))


def spelled_out(key: str) -> str:
    """As a keyboard has it, such as Ctrl-Left. `parse_key` reads this too."""
    for short, long in (("C-", "Ctrl-"), ("M-", "Alt-"), ("S-", "Shift-")):
        if key.startswith(short) and len(key) > len(short):
            return long + spelled_out(key.removeprefix(short))
    return key

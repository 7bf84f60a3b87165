"""Keys as tmux spells and orders them, and the names that muxd's tables have for the same."""

import re
from contextlib import suppress

from muxproto.ui.keynames import parse_key
from muxproto.wire.errors import UsageError

_BUTTONS = (1, 2, 3, *range(6, 12))
_MOUSE_EVENTS = (
    "MouseMove",
    *(f"Mouse{event}{n}" for event in ("Down", "Up", "Drag", "DragEnd") for n in _BUTTONS),
    *("WheelUp", "WheelDown"),
    *(f"{event}Click{n}" for event in ("Second", "Double", "Triple") for n in _BUTTONS),
)
_PLACES = (
    *("Pane", "Status", "StatusLeft", "StatusRight", "StatusDefault"),
    *("ScrollbarUp", "ScrollbarSlider", "ScrollbarDown", "Border"),
)
# In the order in which they are listed, after the characters.
_NAMED = (
    "Any",
    *(event + place for event in _MOUSE_EVENTS for place in _PLACES),
    "BSpace",
    *(f"F{number}" for number in range(1, 13)),
    *("IC", "DC", "Home", "End", "NPage", "PPage", "BTab", "Up", "Down", "Left", "Right"),
    *(f"KP{key}" for key in (*"/*-789+456123", "Enter", "0", ".")),
)
_CHARACTERS = {"Tab": 9, "Enter": 13, "Escape": 27, "Space": 32}
_RANKS = _CHARACTERS | {name: rank for rank, name in enumerate(_NAMED, 128)}
_SPELLINGS = {name.lower(): name for name in _RANKS} | {
    "insert": "IC",
    "delete": "DC",
    " ": "Space",
    "pagedown": "NPage",
    "pgdn": "NPage",
    "pageup": "PPage",
    "pgup": "PPage",
}
_IN_TMUX = {"Insert": "IC", "Delete": "DC", "PageDown": "NPage", "PageUp": "PPage"}
_WRITTEN = re.compile(r"((?:[CMS]-)*)(.+)", re.IGNORECASE | re.DOTALL)
_MODIFIER_RANKS = {"M": 1, "C": 2, "S": 4}


def numbered(written: str) -> str | None:
    """The character, if the key is given by its number, as in 0x7f."""
    code = int(written, 16) if re.fullmatch(r"0x0*[0-9a-fA-F]{1,6}", written) else -1
    return chr(code) if 0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF else None


def canonical(written: str) -> str | None:
    """None if tmux knows no such key."""
    if (character := numbered(written)) is not None:
        code = ord(character)
        named = next((name for name, each in _CHARACTERS.items() if each == code), None)
        written = named or (f"C-{chr(code + 64).lower()}" if code < 32 else chr(code))
    if len(written) > 1 and written[0] == "^":
        written = f"C-{written[1:].lower() if len(written) == 2 else written[1:]}"
    if (found := _WRITTEN.fullmatch(written)) is None:
        return None
    modifiers = "".join(f"{each}-" for each in "CMS" if each in found[1].upper())
    if user := re.fullmatch(r"User([0-9]{1,3})", found[2]):
        return f"{modifiers}User{int(user[1])}"
    base = _SPELLINGS.get(found[2].lower(), found[2] if len(found[2]) == 1 else "")
    return modifiers + base if base and base.isprintable() else None


def pressed(key: str) -> str | None:
    """muxd's name for the key that sends what this one does, if there is one."""
    with suppress(UsageError):
        return parse_key({"C-?": "BSpace"}.get(key, key.replace("KP", "", 1)))
    return None


def to_send(key: str) -> str | None:
    """Like `pressed`, but C-i stays apart from Tab, for a program that can tell them apart."""
    name = pressed(key)
    return key if name and re.fullmatch(r"C-(?:M-)?(?:S-)?[a-z\[]", key) else name


def in_tables(key: str) -> str:
    """muxd's name for a key. One that looks like another, as C-i like Tab, keeps tmux's name."""
    name = pressed(key)
    return name if name and from_tables(name) == key else key


def from_tables(name: str) -> str:
    if name.endswith("S-Tab"):
        return f"{name.removesuffix('S-Tab')}BTab"
    modifiers, dash, base = name.rpartition("-")
    return modifiers + dash + _IN_TMUX.get(base, base)


def rank(key: str) -> tuple[int, int]:
    found = _WRITTEN.fullmatch(key)
    assert found
    modifiers, base = sum(_MODIFIER_RANKS.get(each, 0) for each in found[1]), found[2]
    if base in _RANKS or (len(base) == 1 and base.isascii()):
        return modifiers, _RANKS.get(base) or ord(base)
    return modifiers, 2000 + int(base[4:]) if base.startswith("User") else 4000 + ord(base[0])

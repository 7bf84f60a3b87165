"""The ways in which tmux spells out special characters: in a word, a name, or a pane's output."""

import re

_NAMED = dict(zip("\a\b\t\n\v\f\r\\", "abtnvfr\\", strict=True))
_SPECIAL = re.compile(r"[\x00-\x1f\x7f\\\udc80-\udcff]")
_SPECIAL_IN_QUOTES = re.compile(rf'{_SPECIAL.pattern}|"|\$(?=[A-Za-z_{{])')
_IN_OCTAL = {bytes([code]): b"\\%03o" % code for code in (*range(32), ord("\\"))}
_SPECIAL_BYTE = re.compile(rb"[\x00-\x1f\\]")


def escaped(word: str) -> str:
    """Quote a word so that it parses back the same. tmux's own quoting does not always."""
    return _quoted(word, needs_double=bool('"' in word and _SPECIAL.search(word)))


def as_shown(word: str) -> str:
    """Exactly as tmux shows a value."""
    return _quoted(word, needs_double=False)


def _quoted(word: str, needs_double: bool) -> str:
    if not word:
        return "''"
    quote = '"' if needs_double or re.search(r"[ #';${}%]", word) else "'" if '"' in word else ""
    if len(word) == 1 and word != " " and (quote or word == "~"):
        return f"\\{word}"
    inside = (_SPECIAL_IN_QUOTES if quote == '"' else _SPECIAL).sub(_spelled_out, word)
    if inside.startswith("~") and quote != "'":
        inside = f"\\{inside}"
    return f"{quote}{inside}{quote}"


def visible(text: str) -> str:
    """With control characters and backslashes spelled out, as tmux keeps a name."""
    return _SPECIAL.sub(_spelled_out, text)


def in_octal(data: bytes) -> bytes:
    return _SPECIAL_BYTE.sub(lambda found: _IN_OCTAL[found[0]], data)


def _spelled_out(found: re.Match[str]) -> str:
    if (character := found[0]) in '"$':
        return f"\\{character}"
    return "\\" + _NAMED.get(character, f"{ord(character) & 0xFF:03o}")

"""Keeps text that a program supplied from ever being read as code.

When such text enters a format, each character that could mean something to a format, a style, a
command line or a shell is swapped for a stand-in from the end of Unicode's private area. No parser
acts on a stand-in. Since one character stands for one, the protection lasts through cutting,
padding, a second expansion and being stored in an option. `plain` swaps them back, at the very end.
"""

import re

_OFFSET = 0x10FF00
_HARMLESS = "/._-+@:"
# The backslash that `q:` adds. It prints as one, but a shell line needs none and leaves it out.
QUOTING_BACKSLASH = chr(_OFFSET + 0x80)
# Since a shell line leaves it out, it can also mark an empty value, which must still be a word.
EMPTY_WORD = QUOTING_BACKSLASH
STAND_INS = re.compile(f"[{chr(_OFFSET)}-{QUOTING_BACKSLASH}]+")

_ACTIVE = [code for code in range(0x80) if not (chr(code).isalnum() or chr(code) in _HARMLESS)]
_TO_STAND_INS = {code: _OFFSET + code for code in _ACTIVE}
_FROM_STAND_INS = {_OFFSET + code: code for code in _ACTIVE} | {ord(QUOTING_BACKSLASH): ord("\\")}


def inert(text: str) -> str:
    return text if text.isalnum() else text.translate(_TO_STAND_INS)


def plain(text: str) -> str:
    """The text as it should be seen. It must not be parsed again after this."""
    return text if text.isascii() else text.translate(_FROM_STAND_INS)

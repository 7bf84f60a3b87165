"""Patterns for the parts that join an emoji, in UTF-8."""

import re
from collections.abc import Iterable

JOINER = "\u200d".encode()
FLAG_HALF = rb"\xf0\x9f\x87[\xa6-\xbf]"
KEYCAP_AND_TAG = (rb"\xe2\x83\xa3", rb"\xf3\xa0[\x80\x81].")
# The blocks that hold whatever may follow a joiner.
PICTURE = rb"(?:\xf0\x9f..|\xe2[\x86\x98-\x9e\xac].)"
_SELECTOR = rb"\xef\xb8\x8f"
_SKIN_TONE = rb"\xf0\x9f\x8f[\xbb-\xbf]"
PARTS = (_SELECTOR, _SKIN_TONE, JOINER + PICTURE)
# These each start with fixed bytes, and so rule most output out far more quickly.
_HINTS = {
    0xEF: re.compile(_SELECTOR),
    0xE2: re.compile(JOINER),
    0xF0: re.compile(rb"\xf0\x9f(?:\x87|\x8f[\xbb-\xbf])"),
}


def runs(first: Iterable[bytes], later: Iterable[bytes]) -> bytes:
    """A pattern for one of `first` and any number of `later`, or for a title or a link's address.

    Those are matched so that they are passed over whole. Each branch starts with a fixed byte,
    so that `re` can skip ahead to the bytes that may start a match.
    """
    rest = rb"(?:%s|(?!))*+" % b"|".join(later)
    return b"|".join((rb"\x1b\][^\a\x1b]*+", *(each + rest for each in first)))


def may_end_an_emoji(data: bytes) -> bool:
    return any(lead in data for lead in _HINTS)


def may_hold_parts(data: bytes) -> bool:
    if data.isascii():
        return False
    return any(lead in data and hint.search(data) for lead, hint in _HINTS.items())

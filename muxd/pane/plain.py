"""Output as plain text. It has been through the sieve, so its sequences are whole and well made."""

import re

_SEQUENCE = re.compile(rb"\x1b(?:\[[ -?]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[ -/]*[0-~])")
_TO_ANOTHER_ROW = re.compile(rb"\x1b\[[\d;]*[HfdABEF]")
_FORWARDS = re.compile(rb"\x1b\[(\d{0,3})C")
_LINE_END = re.compile(rb"\r++(\n?)")
_SILENT = b"\0\a\x0e\x0f"


def plain(data: bytes) -> bytes:
    """Without escape sequences, and with LF for a line's end. A lone CR stays."""
    data = _SEQUENCE.sub(b"", data).translate(None, _SILENT).replace(b"\r\n", b"\n")
    return _LINE_END.sub(lambda found: found[1] or found[0], data) if b"\r" in data else data


def readable(data: bytes) -> str:
    """As someone watching would read it: a move of the cursor parts the text on either side."""
    data = _TO_ANOTHER_ROW.sub(b"\n", data)
    data = _FORWARDS.sub(lambda found: b" " * int(found[1] or 1), data)
    return plain(data).replace(b"\r", b"\n").decode(errors="replace")

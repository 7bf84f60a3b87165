"""Reads the text of a program's desktop notifications: OSC 9, kitty's OSC 99, and OSC 777."""

import binascii
from base64 import b64decode

from muxd.pane.pieces import osc_parts

# Of a title, and of a body. The rest is cut off, since thousands of events may be kept.
MAX_BYTES = 4096
_MOST_UNFINISHED = 8


class Notifications:
    """One pane's reader. It remembers those of kitty's notifications whose last part is to come."""

    def __init__(self) -> None:
        self._unfinished: dict[bytes, dict[bytes, bytes]] = {}

    def read(self, sequence: bytes) -> tuple[str, str] | None:
        """The title and body, if this sequence from the sieve completes a notification."""
        number, rest = osc_parts(sequence)
        if number == b"99":
            title, body = self._from_parts(rest)
        elif number == b"777":
            title, _, body = rest.removeprefix(b"notify;").partition(b";")
        else:
            title, body = b"", rest if number == b"9" else b""
        return (_text(title), _text(body)) if title or body else None

    def _from_parts(self, rest: bytes) -> tuple[bytes, bytes]:
        """Parts with the same id `i` add to the payload that `p` names, until one is done (`d`)."""
        written, _, payload = rest.partition(b";")
        options = dict(option.partition(b"=")[::2] for option in written.split(b":"))
        id, name = options.get(b"i", b""), options.get(b"p", b"title")
        parts = self._unfinished.pop(id, {})
        if name in (b"title", b"body"):
            text = _unencoded(payload) if options.get(b"e") == b"1" else payload
            parts[name] = (parts.get(name, b"") + text)[:MAX_BYTES]
        if name in (b"close", b"alive", b"?"):
            return b"", b""
        if options.get(b"d") != b"0":
            return parts.get(b"title", b""), parts.get(b"body", b"")
        self._unfinished[id] = parts
        if len(self._unfinished) > _MOST_UNFINISHED:
            del self._unfinished[next(iter(self._unfinished))]
        return b"", b""


def _unencoded(payload: bytes) -> bytes:
    try:
        return b64decode(payload + b"==")  # a sender may leave the padding out
    except binascii.Error:
        return b""


def _text(data: bytes) -> str:
    return data[:MAX_BYTES].decode(errors="replace")

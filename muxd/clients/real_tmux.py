"""Tells a real tmux that has reached muxd's socket what has happened, in words that it prints."""

import struct

_IDENTIFY_TYPES = range(100, 113)  # the MSG_IDENTIFY_* that a client opens with
_EXIT = 203  # MSG_EXIT
_VERSION = 8  # of tmux's protocol
# tmux's messages start with a type and a length, in the machine's byte order.
_HEADER = struct.Struct("=IIII")
_ADVICE = (
    b"this is the real tmux, and the socket is muxd's: a start-up file has changed PATH. "
    b"End that file with  PATH=${MUXD_TMUX:+$MUXD_TMUX:}$PATH  or run muxd-tmux\0"
)


def answer_to(first_bytes: bytes) -> bytes:
    """Nothing, unless these are how a tmux client opens."""
    kind = _HEADER.unpack_from(first_bytes)[0] if len(first_bytes) >= _HEADER.size else None
    if kind not in _IDENTIFY_TYPES:
        return b""
    body = struct.pack("=i", 1) + _ADVICE
    return _HEADER.pack(_EXIT, _HEADER.size + len(body), _VERSION, 0) + body

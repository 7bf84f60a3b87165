"""A frame is a 4-byte big-endian length, then one msgpack map. No I/O happens here.

The length is checked before anything is decoded, because msgpack's streaming unpacker does not
hold a message to its own buffer limit.
"""

from __future__ import annotations

import msgpack

from muxproto.wire.errors import LimitExceeded, ProtocolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sized
    from typing import Any

MAX_FRAME = 4 << 20
_MAX_ARRAY = 1 << 17
# One byte can stand for an empty map, so a frame's length alone is a loose bound on its memory.
# Items are counted as each array or map closes.
_MAX_ITEMS = 1 << 18
_HEADER = 4
# Making a Packer takes longer than packing a key, so they are reused. One thread uses each.
_idle_packers: list[msgpack.Packer] = []


def pack(fields: dict[str, Any]) -> bytes:
    """One whole frame."""
    try:
        packer = _idle_packers.pop()
    except IndexError:
        packer = msgpack.Packer(unicode_errors="replace")
    body: bytes = packer.pack(fields)
    _idle_packers.append(packer)
    if len(body) > MAX_FRAME:
        raise LimitExceeded(f"a message of {len(body)} bytes is over the limit of 4 MiB")
    return len(body).to_bytes(_HEADER, "big") + body


class FrameReader:
    """Takes bytes cut anywhere, and gives back whole maps."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._items = 0

    @property
    def is_empty(self) -> bool:
        return not self._buffer

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def take(self) -> dict[str, Any] | None:
        """The next map, or None until it is whole. After a ProtocolError the stream is useless."""
        buffer = self._buffer
        if not (end := self._end_of_frame()):
            return None
        # A short frame cannot hold too many items, and counting them would delay every key.
        counted = self._counted if end > _MAX_ITEMS // 2 else None
        self._items = 0
        try:
            fields = msgpack.unpackb(
                buffer[_HEADER:end],
                max_array_len=_MAX_ARRAY,
                max_map_len=_MAX_ARRAY,
                max_ext_len=0,
                ext_hook=_refuse_extension,
                list_hook=counted,
                object_hook=counted,
            )
        except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
            raise ProtocolError("a message is not valid msgpack") from error
        if not isinstance(fields, dict):
            raise ProtocolError("a message is not a map")
        del buffer[:end]
        return fields

    def take_bytes(self) -> bytes:
        """The next frame as it came, or nothing until it is whole."""
        frame = bytes(self._buffer[: self._end_of_frame()])
        del self._buffer[: len(frame)]
        return frame

    def _end_of_frame(self) -> int:
        """0 until the first frame is whole."""
        buffer = self._buffer
        if len(buffer) < _HEADER:
            return 0
        length = int.from_bytes(buffer[:_HEADER], "big")
        if length > MAX_FRAME:
            raise ProtocolError(f"a message of {length} bytes is over the limit of 4 MiB")
        return _HEADER + length if len(buffer) >= _HEADER + length else 0

    def _counted(self, container: Sized) -> Sized:
        self._items += 1 + len(container)
        if self._items > _MAX_ITEMS:
            raise ProtocolError(f"a message is over the limit of {_MAX_ITEMS} items")
        return container


def _refuse_extension(code: int, data: bytes) -> None:
    """No message has one, and msgpack is slow to build them."""
    raise ValueError(code)

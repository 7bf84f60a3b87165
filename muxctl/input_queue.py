"""What the user has typed for one attachment, kept until the server has it. No I/O happens here."""

from __future__ import annotations

from muxproto.ui import keys
from muxproto.wire.messages import INPUT_CREDIT, Input

_MAX_MESSAGE = 16 << 10
# Nobody types more than this in a round trip.
_MOST_RECENT = 512


class UnacknowledgedInput:
    """`data` is the input from offset `acknowledged` on."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.acknowledged = 0
        # The last of what has been acknowledged, whose echo may be yet to come.
        self._recent = b""
        # This decoder is fed the acknowledged input, to know whether that ends inside a paste.
        self.delivered = keys.KeyDecoder()
        # How far it has been sent over this connection, and over any.
        self._sent = self._ever_sent = 0
        # Where the last keystroke ends, and where the input that the user has dropped does.
        self._last_key = self._dropped = 0
        # The token of each `Focus` message, with the offset of the first input typed after it.
        self._tokens: list[tuple[int, object]] = [(0, None)]

    @property
    def seen(self) -> object:
        return self._tokens[-1][1]

    def see(self, token: object) -> None:
        """Input from now on is for the focus that this token names."""
        end = self.acknowledged + len(self.data)
        self._tokens = [*(each for each in self._tokens if each[0] < end), (end, token)]

    @property
    def has_keys(self) -> bool:
        """Whether any of it was typed. Reports from the terminal, such as of focus, are not."""
        return self._last_key > max(self.acknowledged, self._dropped)

    @property
    def wanted(self) -> int:
        """How many bytes are neither acknowledged nor dropped."""
        return len(self.data) - max(self._dropped - self.acknowledged, 0)

    def since(self, offset: int) -> bytes:
        """The input from this offset on, or none if that is more than was typed just now."""
        count = self.acknowledged + len(self.data) - offset
        is_known = 0 < count <= min(len(self._recent) + len(self.data), _MOST_RECENT)
        return (self._recent + self.data)[-count:] if is_known else b""

    def add(self, raw: bytes, is_key: bool) -> None:
        self.data += raw
        if is_key:
            self._last_key = self.acknowledged + len(self.data)

    def next_message(self) -> Input | None:
        start = self._sent - self.acknowledged
        stop, seen = min(start + _MAX_MESSAGE, INPUT_CREDIT), None
        for offset, token in self._tokens:
            if offset > self._sent:
                stop = min(stop, offset - self.acknowledged)
                break
            seen = token
        if not (data := bytes(self.data[start:stop])):
            return None
        message = Input(offset=self._sent, data=data, seen=seen)
        self._sent += len(data)
        self._ever_sent = max(self._ever_sent, self._sent)
        return message

    def acknowledge(self, offset: int) -> None:
        if (count := min(offset, self._ever_sent) - self.acknowledged) > 0:
            self.delivered.skip(taken := bytes(self.data[:count]))
            self._recent = (self._recent + taken)[-_MOST_RECENT:]
            del self.data[:count]
            self.acknowledged += count
            self._sent = max(self._sent, self.acknowledged)
            while len(self._tokens) > 1 and self._tokens[1][0] <= self.acknowledged:
                del self._tokens[0]

    def drop(self) -> None:
        """Discard the queued input, except what the server turns out to have received."""
        self._dropped = self.acknowledged + len(self.data)

    def start_again(self, received: object) -> None:
        """For a new connection. `received` is the server's count of input, if it has one."""
        start = self._sent = self.acknowledged
        if self._dropped <= start:
            return
        had = min(received, self._ever_sent) if isinstance(received, int) else self._ever_sent
        kept = bytes(self.data[: max(had - start, 0)])
        after_kept = keys.KeyDecoder()
        after_kept.pasted = self.delivered.pasted
        after_kept.skip(kept)
        # What the server has may stop inside a paste, or between the prefix and its key.
        ending = b"" if after_kept.pasted is None else keys.PASTE_END
        ending += keys.NO_KEY
        self.data[: self._dropped - start] = kept + ending
        end = start + len(kept + ending)
        self._last_key += end - self._dropped
        self._tokens = [
            (offset if offset <= start + len(kept) else max(offset - self._dropped, 0) + end, token)
            for offset, token in self._tokens
        ]
        self._ever_sent = start + len(kept)
        self._dropped = 0

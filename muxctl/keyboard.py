"""Sorts what the terminal sends: input for the server, our own two keys, and answers to probes."""

from __future__ import annotations

import re
import time

from muxproto import keys, prefix
from muxproto.messages import Bindings, Report

# Every terminal answers the last of these, so its answer means that all have come.
PROBES = b"\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[?u\x1b[c"
_COLOR = re.compile(rb"\x1b\](1[01]);rgba?:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})", re.I)
_THEMES = {b"\x1b[?997;1n": "dark", b"\x1b[?997;2n": "light"}
# A person's Escape is held briefly, as is Alt with one key unless answers are due. Anything longer
# is half a sequence.
_ESCAPE_SECONDS, _SEQUENCE_SECONDS = 0.005, 1.0


class Keyboard:
    """Holds an attached client's input, and picks out what is not for the server.

    `unacknowledged` is the input from offset `acknowledged` on, kept until the server has it.
    """

    def __init__(self) -> None:
        self.bindings = Bindings()
        self.unacknowledged = bytearray()
        self.acknowledged = 0
        self.report: Report | None = None
        # Set when the terminal's theme has changed, so that its colours must be asked for again.
        self.probe_due = False
        # It has had the acknowledged input, so it knows whether that ends inside a paste.
        self.delivered = keys.KeyDecoder()
        self.flush_at: float | None = None
        self.probed_at: float | None = None
        self._answers = Report()
        self._answering = False
        self._reader = prefix.PrefixReader(self.bindings.prefix)
        self._prefix_length = 0
        self._after_kitty_prefix = False

    @property
    def undelivered(self) -> int:
        """After a detach: the input that never reached a program."""
        return max(len(self.unacknowledged) - self._prefix_length, 0)

    @property
    def prefix_delivered(self) -> bool:
        """Whether the server was last known to be waiting for the key after the prefix."""
        return self._reader.pending and not self.unacknowledged

    def bind(self, bindings: Bindings) -> None:
        self.bindings = bindings
        prefixes = [key for key in (bindings.prefix, bindings.prefix2) if key]
        self._reader.use(prefixes, bound=bindings.detach + bindings.suspend)

    def report_again(self) -> None:
        """A server that has crashed may not have saved what the terminal answered."""
        if self.probed_at is None:
            self.report = self._answers

    def acknowledge(self, offset: int) -> None:
        if offset > self.acknowledged:
            self.delivered.skip(bytes(self.unacknowledged[: offset - self.acknowledged]))
            del self.unacknowledged[: offset - self.acknowledged]
            self.acknowledged = offset

    def take(self, data: bytes) -> str | None:
        """Returns "detach" or "suspend" if that key was pressed. Call again for what follows."""
        if data and self._reader.is_plain(data):
            self.unacknowledged += data
            self._prefix_length = 0
            return None
        reader, now = self._reader, time.monotonic()
        overdue = not data and self.flush_at is not None and now >= self.flush_at
        reader.decoder.feed(data)
        while found := reader.take(flush=overdue):
            role, event = found
            if event.kind == keys.REPLY:
                self._answer(event.whole)
                continue
            if role == prefix.BOUND and event.key in self.bindings.detach:
                return "detach"
            if role == prefix.BOUND and event.key in self.bindings.suspend:
                return "suspend"
            self.unacknowledged += event.raw
            self._after_kitty_prefix = reader.pending and event.button.endswith(b"u")
            self._prefix_length = reader.pending * (self._prefix_length + len(event.raw))
        if not (held := reader.decoder.held):
            self.flush_at = None
        elif data:
            patient = len(held) > (1 if self.probed_at else 2) or self._answering
            patient |= self._after_kitty_prefix  # there, Escape is never a lone byte
            self.flush_at = now + (_SEQUENCE_SECONDS if patient else _ESCAPE_SECONDS)
        return None

    def _answer(self, reply: bytes) -> None:
        if reply.endswith(b"n"):
            if reply in _THEMES:
                self._answers.theme, self.probe_due = _THEMES[reply], True
            return
        self._answering = self.probed_at is not None and not reply.endswith(b"c")
        if color := _COLOR.match(reply):
            parts = (int(part, 16) * 255 // (16 ** len(part) - 1) for part in color.groups()[1:])
            name = "foreground" if color[1] == b"10" else "background"
            setattr(self._answers, name, int.from_bytes(bytes(parts)))
        elif reply.endswith(b"u"):
            self._answers.kitty_keyboard = True
        if not self._answering:
            self.report, self.probed_at = self._answers, None

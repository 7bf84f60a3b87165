"""Tells the keys that are for muxd from those that are for the program. No I/O happens here.

muxctl and the server each run one over the same input, and so agree on what follows the prefix.
"""

from __future__ import annotations

import re

from muxproto.ui.keys import KEY, PASTE, Event, KeyDecoder, watching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

# The role of an event: it may PASS to the program, is the PREFIX, or is the BOUND key after that.
PASS, PREFIX, BOUND = range(3)
_PRESS = rb"\x1b\[<(?:[0-2]|6[45]);\d+;\d+M"


class PrefixReader:
    """Cuts input into events, and says of each whether it is a prefix or the key after one."""

    def __init__(self, prefix: str) -> None:
        self.decoder = KeyDecoder()
        self.pending = False
        self.use([prefix])

    def use(
        self, prefixes: Collection[str], bound: Collection[str] = (), watched: Collection[str] = ()
    ) -> None:
        """`bound` keys have a binding after a prefix, which matters if they are one themselves.

        `watched` keys are never left inside a run of text.
        """
        self._prefixes = prefixes
        self._bound = bound
        self._special = watching([*prefixes, *watched])

    def is_plain(self, data: bytes) -> bool:
        """Whether this is mere text, which would pass whole. If so it need not be fed at all."""
        return not (self.pending or self._special.search(data)) and self.decoder.is_idle

    def take(
        self, *, each_key: bool = False, flush: bool = False, finds_prefix: bool = True
    ) -> tuple[int, Event] | None:
        """The next event and what it is for. Unless bound, a second prefix passes."""
        event = self.decoder.take(None if each_key or self.pending else self._special)
        if event is None and flush:
            event = self.decoder.flush()
        if event is None:
            return None
        if event.kind != KEY:
            # A paste, a click or the wheel ends the wait for a key, but a mere movement does not.
            if self.pending and (event.kind == PASTE or re.fullmatch(_PRESS, event.whole)):
                self.pending = False
            return PASS, event
        is_prefix = finds_prefix and event.key in self._prefixes
        if self.pending:
            role = PASS if is_prefix and event.key not in self._bound else BOUND
        else:
            role = PREFIX if is_prefix else PASS
        self.pending = role == PREFIX
        return role, event

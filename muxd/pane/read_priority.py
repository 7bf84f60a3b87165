"""Makes flooding panes give way to someone who is typing.

A flood keeps the server and its program busy, and an echo has to find a processor five times on
its way. Left unread for a moment, the flood blocks, and leaves the processors free.
"""

import time

_SLICE_SECONDS = 0.002
_SLICE_WHILE_TYPING = 0.0003
_TYPING_SECONDS = 0.5  # how long after a key the user counts as typing
_ECHO_SECONDS = 0.001  # how long floods pause after a key
# However fast keys come, floods are held up for no more than this share of the time.
_MOST_SHARE = 0.3
# After the server has blocked for an answer that did not come, it does not for this long.
_SECONDS_WITHOUT_BLOCKING = 0.02


class ReadPriority:
    """Tells each pane's reader how long it may work, and when to pause. The server has one."""

    def __init__(self) -> None:
        self._typed_into = 0
        self._typed_at = self._pause_from = self._blocked_at = 0.0

    def typed(self, reader: object) -> None:
        self._typed_into = id(reader)
        self._typed_at = time.monotonic()
        if self._typed_at - self._pause_from > _ECHO_SECONDS / _MOST_SHARE:
            self._pause_from = self._typed_at

    def may_block(self) -> bool:
        """Whether the whole server may stand still a moment, for the answer to a key."""
        return time.monotonic() - self._blocked_at > _SECONDS_WITHOUT_BLOCKING

    def blocked_in_vain(self) -> None:
        self._blocked_at = time.monotonic()

    def slice_seconds(self, reader: object, now: float) -> float:
        """How long a reader may work before it yields."""
        elsewhere = now - self._typed_at < _TYPING_SECONDS and id(reader) != self._typed_into
        return _SLICE_WHILE_TYPING if elsewhere else _SLICE_SECONDS

    def pause_for(self, reader: object) -> float:
        left = self._pause_from + _ECHO_SECONDS - time.monotonic()
        return left if left > 0 and id(reader) != self._typed_into else 0.0


read_priority = ReadPriority()

"""Tells when the output that a display is skipping has calmed down."""

import time

from muxd.pane.pane import Pane

# A flood has ended when less than this much came in this long.
_QUIET_BYTES = 1024
_QUIET_SECONDS = 0.1


class Flood:
    """Measures one pane's rate of output, a tenth of a second at a time."""

    def __init__(self, pane: Pane) -> None:
        self._offset = pane.ring.end
        self._since = time.monotonic()

    def seconds_left(self, pane: Pane) -> float:
        """How long until the flood can next be said to have ended, or 0 if it has."""
        now = time.monotonic()
        if (elapsed := now - self._since) >= _QUIET_SECONDS:
            if pane.ring.end - self._offset < _QUIET_BYTES * elapsed / _QUIET_SECONDS:
                return 0
            self._offset = pane.ring.end
            self._since = now
        return self._since + _QUIET_SECONDS - now

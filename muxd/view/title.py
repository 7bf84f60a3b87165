"""Keeps one client's terminal titled as the option `terminal_title` says, in any view."""

import math
import time
from functools import partial

from muxd.model.objects import Client
from muxd.view.decorations import terminal_title
from muxd.view.expansion import Formats
from muxd.view.format_cache import FormatCache
from muxd.view.format_context import FormatContext

# A program may start without printing, so its name is looked at once more after any change.
_RECHECK_SECONDS = 0.4


class Title:
    """The title for one display. `due` is when `wanted` should be asked, if nothing happens."""

    def __init__(self, formats: Formats, client: Client) -> None:
        self._world = formats.world
        self._client = client
        self.kept: FormatCache[str] = FormatCache(formats)
        self.due = self._recheck = math.inf

    def stir(self) -> None:
        self._recheck = time.monotonic() + _RECHECK_SECONDS

    def wanted(self) -> str | None:
        """None if the option is not set, so that the pane's own title goes through."""
        client = self._client
        self.due = math.inf
        place = FormatContext(self._world, client.window, client.pane, client)
        if not (place.option("terminal_title") and place.option("set_titles")):
            return None
        title = self.kept.get((), partial(terminal_title, place))
        rechecks = self.kept.watches_processes and time.monotonic() < self._recheck
        self.due = min(self.kept.due, self._recheck if rechecks else math.inf)
        return title

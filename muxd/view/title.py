"""Keeps one client's terminal titled as the option `terminal_title` says, in any view."""

import math
import time

from muxd.formats.inert import plain
from muxd.model.objects import Client
from muxd.screen.repaint import set_title
from muxd.view.client_terminal import ClientTerminal
from muxd.view.direct import Stream
from muxd.view.expansion import Formats
from muxd.view.format_cache import RECHECK_SECONDS, FormatCache
from muxd.view.format_context import FormatContext
from muxproto.text import printable

_MAX_LENGTH = 512


class Title:
    """The title for one display. `due` is when to call `update` again, if nothing happens."""

    def __init__(self, formats: Formats, client: Client, terminal: ClientTerminal) -> None:
        self._world = formats.world
        self._client = client
        self._terminal = terminal
        self.cache: FormatCache[str] = FormatCache(formats)
        self.due = self._recheck = math.inf

    @property
    def is_shown(self) -> bool:
        return self._terminal.title is not None

    def may_have_changed(self) -> None:
        self._recheck = time.monotonic() + RECHECK_SECONDS

    def update(self, stream: Stream | None) -> None:
        """Send the title if it has changed. `stream` is the direct view's, if there is one."""
        if (title := self._wanted()) != self._terminal.title:
            self._terminal.title = title
            shown = self._client.pane.screen.title if title is None else title
            self._terminal.write(set_title(shown).encode(), stream.place() if stream else None)

    def _wanted(self) -> str | None:
        """None if the option is not set, so that the pane's own title goes through."""
        client = self._client
        self.due = math.inf
        place = FormatContext(self._world, client.window, client.pane, client)
        if place.option("tmux") and not place.option("set_titles"):
            return ""  # which leaves the terminal its own
        if not (place.option("terminal_title") and place.option("set_titles")):
            return None
        title = self.cache.get(
            (), lambda expand: printable(plain(expand("terminal_title", place))[:_MAX_LENGTH])
        )
        rechecks = self.cache.watches_processes and time.monotonic() < self._recheck
        self.due = min(self.cache.due, self._recheck if rechecks else math.inf)
        return title

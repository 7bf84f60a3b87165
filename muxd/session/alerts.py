"""Notes what happens in windows that nobody is viewing, for the status line to show."""

from muxd.log import log
from muxd.pane.events import BellRang, HistoryTrimmed
from muxd.pane.pane import Follower, Pane
from muxd.session.events import PaneListed
from muxd.session.registry import Registry


class Alerts(Follower):
    """Sets each window's `activity` and `bell`, and passes on what its panes have to report."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        registry.events.subscribe(PaneListed, lambda event: event.pane.follow(self))
        registry.events.subscribe(BellRang, self._rang)
        registry.events.subscribe(HistoryTrimmed, self._trimmed)

    def output_shown(self, pane: Pane) -> None:
        window = self._registry.windows[pane]
        if not window.activity and len(window.session.windows) > 1 and not window.is_in_view:
            with self._registry.changing(window.session):
                window.activity = True

    def _rang(self, event: BellRang) -> None:
        window = self._registry.window_of(event.pane)
        if window and not window.bell and not window.is_in_view:
            with self._registry.changing(window.session):
                window.bell = True

    def _trimmed(self, event: HistoryTrimmed) -> None:
        log(event.message)
        if window := self._registry.window_of(event.pane):
            self._registry.tell(window.session, event.message)

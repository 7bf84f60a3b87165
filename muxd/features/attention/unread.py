"""Notes where each pane's output stood when the user last saw it, for copy mode to show."""

from muxd.model.events import PaneListed, SessionChanged
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt
from muxd.pane.events import LogChanged
from muxd.pane.pane import Follower, Pane


class UnreadOutput(Follower):
    """A pane is seen while it shows in the window of a connected client that may type."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._seen: set[str] = set()
        registry.events.subscribe(PaneListed, lambda event: event.pane.follow(self))
        registry.events.subscribe(SessionChanged, self._views_changed)
        registry.events.subscribe(ModelRebuilt, self._model_rebuilt)

    def user_typed(self, pane: Pane) -> None:
        if pane.log.unread.first is not None:
            pane.log.unread.first = None
            self._registry.events.announce(LogChanged(pane.id))

    def _model_rebuilt(self, _: ModelRebuilt) -> None:
        self._seen = self._in_view()

    def _views_changed(self, _: SessionChanged) -> None:
        registry, before = self._registry, self._seen
        self._seen = self._in_view()
        for pane in filter(None, map(registry.panes.get, before ^ self._seen)):
            unread = pane.log.unread
            is_wanted = registry.option("mark_unread", pane) and not pane.screen.is_lent
            cursor = pane.commands.position() if is_wanted else None
            if pane.id in before:
                unread.left_at = cursor and cursor.line
            else:
                has_news = cursor and unread.left_at is not None and cursor.line > unread.left_at
                unread.first = unread.left_at if has_news else None
                unread.left_at = None
            registry.events.announce(LogChanged(pane.id))

    def _in_view(self) -> set[str]:
        windows = {client.window for client in self._registry.clients() if client.may_type}
        return {
            pane.id
            for window in windows
            for pane in ([window.zoomed] if window.zoomed else window.panes)
            if window.shows(pane)
        }

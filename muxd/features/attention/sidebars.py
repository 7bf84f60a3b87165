"""Gives a sidebar to each client that has room kept for one, and keeps what it shows current."""

from muxd.features.attention.pane_labels import PaneLabels
from muxd.model.events import PaneReleased, SessionChanged
from muxd.model.objects import Client
from muxd.model.rules import sidebar_columns
from muxd.pane.events import EvidenceChanged, LookedAt
from muxd.view.format_context import World
from muxd.view.listener import SidebarChanged


class Sidebars:
    """The model says whether a client has a sidebar. This puts it in the client's scene."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._registry = registry = world.registry
        self.labels = PaneLabels()
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(LookedAt, lambda event: self._look_again(event.pane))
        registry.events.subscribe(EvidenceChanged, lambda event: self._forget(event.pane))
        registry.events.subscribe(PaneReleased, lambda event: self._forget(event.pane.id))

    def _session_changed(self, event: SessionChanged) -> None:
        for client in event.session.all_clients:
            self._follow_model(client)

    def _follow_model(self, client: Client) -> None:
        if (scene := self._world.scenes.get(client.id)) is None:
            return
        if not sidebar_columns(client, self._registry.config):
            scene.sidebar = None
        elif scene.sidebar is None:
            from muxd.features.attention.docked import DockedOverview  # most users have none

            scene.sidebar = DockedOverview(self._registry, client, self.labels)

    def _forget(self, pane_id: str) -> None:
        self.labels.known.pop(pane_id, None)
        self.labels.revision += 1

    def _look_again(self, pane_id: str) -> None:
        before = self.labels.known.pop(pane_id, None)
        is_shown = before and any(scene.sidebar for scene in self._world.scenes.values())
        if is_shown and self.labels.of(self._registry.panes[pane_id]) != before:
            self.labels.revision += 1
            self._registry.events.announce(SidebarChanged())

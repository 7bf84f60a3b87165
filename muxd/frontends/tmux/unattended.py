"""Keeps a copy mode or dialog that a script opened in a detached session, for its next client."""

from muxd.clients.attachments import Attachments
from muxd.model.events import ClientAttached, ClientSwitched, PaneReleased, SessionClosed
from muxd.model.objects import Session
from muxd.view.format_context import World
from muxd.view.scene import Scene


class Unattended:
    """In tmux, copy mode and the choosers belong to a pane. In muxd they are a client's."""

    def __init__(self, world: World, attachments: Attachments) -> None:
        self._registry = world.registry
        self._scenes = world.scenes
        self._attachments = attachments
        events = world.registry.events
        events.subscribe(ClientAttached, self._arrived)
        events.subscribe(ClientSwitched, self._arrived)
        events.subscribe(SessionClosed, self._session_closed)
        events.subscribe(PaneReleased, self._pane_released)

    def scene(self, session: Session) -> Scene:
        return self._scenes.setdefault(session.id, Scene())

    def _arrived(self, event: ClientAttached | ClientSwitched) -> None:
        client = self._registry.client_by_id(event.client)
        if client is None or client.is_control or not client.is_connected:
            return
        if waiting := self._scenes.pop(client.session.id, None):
            viewer = self._attachments.of(client).viewer
            viewer.scene.covers |= waiting.covers
            viewer.scene.overlay = viewer.scene.overlay or waiting.overlay
            viewer.refresh()

    def _session_closed(self, event: SessionClosed) -> None:
        self._scenes.pop(event.context, None)

    def _pane_released(self, event: PaneReleased) -> None:
        for scene in self._scenes.values():
            scene.forget(event.pane)

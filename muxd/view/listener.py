"""Decides which of the server's events concern one display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from muxd.model.alerts import rings_for
from muxd.model.events import (
    ConfigChanged,
    CoverChanged,
    PaneReleased,
    SessionChanged,
    SessionRenamed,
)
from muxd.model.objects import Client, Session
from muxd.model.registry import Registry
from muxd.pane.events import BellRang, EffectSent, EvidenceChanged, TitleChanged
from muxd.view.expansion import JobFinished
from muxd.view.frame_scheduler import FrameScheduler
from muxd.view.scene import Scene
from muxd.view.title import Title


class SidebarChanged(NamedTuple):
    """An event: a program or a directory that sidebars show has changed."""


@dataclass
class DisplayListener:
    """Calls `refresh` if an event may change what is shown, and `effect` with a bell or such."""

    registry: Registry
    client: Client
    scene: Scene
    frames: FrameScheduler
    title: Title
    refresh: Callable[[], None]
    effect: Callable[[bytes], None]

    @contextmanager
    def subscribed(self) -> Iterator[None]:
        events = self.registry.events
        with (
            events.subscribed(SessionChanged, self._session_changed),
            events.subscribed(ConfigChanged, lambda _: self.refresh()),
            events.subscribed(PaneReleased, self._pane_released),
            events.subscribed(TitleChanged, self._title_changed),
            events.subscribed(EvidenceChanged, self._attention_changed),
            events.subscribed(SessionRenamed, self._attention_changed),
            events.subscribed(CoverChanged, self._cover_changed),
            events.subscribed(JobFinished, lambda _: self.refresh()),
            events.subscribed(SidebarChanged, self._attention_changed),
            events.subscribed(BellRang, self._bell_rang),
            events.subscribed(EffectSent, self._effect_sent),
        ):
            yield

    def _session_changed(self, event: SessionChanged) -> None:
        if self._may_show(event.session):
            self.refresh()

    def _cover_changed(self, event: CoverChanged) -> None:
        if event.pane in self.client.window:
            self.refresh()

    def _pane_released(self, _: PaneReleased) -> None:
        self.frames.forget()
        self.title.cache.forget()
        self.refresh()

    def _title_changed(self, event: TitleChanged) -> None:
        window = self.registry.window_of(event.pane)
        if window and self._shows_formats and any(self._may_show(w.session) for w in window.links):
            self.refresh()

    def _attention_changed(self, _: object) -> None:
        """The attention marks cover every session, and show its name."""
        if self._shows_formats:
            self.refresh()

    def _bell_rang(self, event: BellRang) -> None:
        """Every client of the session hears it. A direct view has had it with the pane's bytes."""
        client = self.client
        window = client.session.window_of(pane := self.registry.panes.get(event.pane))
        in_session = (
            rings_for(self.registry, window) if window else event.pane == client.keyboard_pane.id
        )
        if in_session and (self.frames.is_in_use or not (pane and client.window.shows(pane))):
            self.effect(b"\a")

    def _effect_sent(self, event: EffectSent) -> None:
        """An effect from a pane that nobody is viewing goes to the session's active client."""
        window = self.registry.window_of(event.pane)
        is_in_view = window and window.is_in_view and window.shows(self.registry.panes[event.pane])
        if window and window.session.active_client() is self.client and not is_in_view:
            self.effect(event.sequence)

    @property
    def _shows_formats(self) -> bool:
        return self.frames.shown is not None or self.title.is_shown

    def _may_show(self, session: Session) -> bool:
        """The chooser, the sidebar or a format's loop can show other sessions than the client's."""
        if session is self.client.session or self.scene.overlay or self.scene.covers:
            return True
        if self.scene.sidebar:
            return True
        return self.frames.decorations.shows_other_sessions or self.title.cache.shows_other_sessions

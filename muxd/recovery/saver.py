"""Tells the keeper of every change to the model, at once, so that a crash loses none."""

from dataclasses import fields
from typing import Any, NotRequired, TypedDict

from muxd.base.server_info import ServerInfo
from muxd.features.channels.channels import ChannelsChanged, WaitChannel
from muxd.model.buffers import BufferAdded, BufferRemoved
from muxd.model.events import ConfigChanged, PaneReleased, SessionChanged
from muxd.model.registry import Registry
from muxd.pane.events import EvidenceChanged
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.format import STATE_VERSION, put_file, write_file
from muxd.recovery.sessions import session_record


class ServerRecord(TypedDict):
    """The entry `server`: what belongs to no one session."""

    version: int
    started: float
    next_pane: int
    next_window: int
    statuses: dict[str, int]
    marked: NotRequired[str]
    next_session: NotRequired[int]
    channels: NotRequired[dict[str, WaitChannel]]


class Saver:
    """Subscribes to the model's events, and puts each entry whose content has changed."""

    def __init__(self, registry: Registry, keeper: KeeperLink, info: ServerInfo) -> None:
        self._registry, self._keeper, self._info = registry, keeper, info
        self._sent: dict[str, Any] = {}
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(ChannelsChanged, lambda _: self._save_server())
        registry.events.subscribe(PaneReleased, self._pane_released)
        registry.events.subscribe(EvidenceChanged, self._evidence_changed)
        registry.events.subscribe(BufferAdded, self._buffer_added)
        registry.events.subscribe(BufferRemoved, self._buffer_removed)

    def _session_changed(self, event: SessionChanged) -> None:
        key = f"session/{event.session.number}"
        self._save_server()
        if event.session.windows:
            self._put(key, session_record(event.session))
        else:
            self._sent.pop(key, None)
            self._keeper.drop(key)

    def _config_changed(self, _: ConfigChanged) -> None:
        self._save_server()
        for key, config in (
            ("settings", self._registry.from_file),
            ("changes", self._registry.changes),
        ):
            self._put(key, {each.name: getattr(config, each.name) for each in fields(config)})

    def _evidence_changed(self, event: EvidenceChanged) -> None:
        if pane := self._registry.panes.get(event.pane):
            self._keeper.put(f"status/{pane.number}", vars(pane.evidence))

    def _buffer_added(self, event: BufferAdded) -> None:
        put_file(self._keeper, f"buffer/{event.buffer.serial}", write_file(event.buffer))

    def _buffer_removed(self, event: BufferRemoved) -> None:
        self._keeper.drop(f"buffer/{event.buffer.serial}")

    def _pane_released(self, event: PaneReleased) -> None:
        self._keeper.put(f"closed/{event.remains.number}", event.remains._asdict())
        if event.dropped:
            self._keeper.drop(f"closed/{event.dropped.number}")

    def _save_server(self) -> None:
        record = ServerRecord(
            version=STATE_VERSION,
            started=self._info.started,
            next_pane=self._registry.next_pane,
            next_window=self._registry.next_window,
            statuses=self._registry.statuses.copy(),
            marked=self._registry.marked,
            next_session=self._registry.next_session,
            channels=self._registry.channels.by_name.copy(),
        )
        self._put("server", record)

    def _put(self, key: str, data: Any) -> None:
        if self._sent.get(key) != data:
            self._sent[key] = data
            self._keeper.put(key, data)

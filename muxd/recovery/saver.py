"""Tells the keeper of every change to the model, at once, so that a crash loses none."""

from dataclasses import asdict
from typing import Any

from muxd.base.kept import kept_values
from muxd.base.server_info import ServerInfo
from muxd.model.buffers import BufferAdded, BufferRemoved
from muxd.model.events import ConfigChanged, PaneReleased, SessionChanged
from muxd.model.registry import Registry
from muxd.pane.events import EvidenceChanged
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.format import STATE_VERSION, change_key, put_file, write_file
from muxd.recovery.sessions import session_record
from muxd.settings import UNSET


class Saver:
    """Subscribes to the model's events, and puts each entry whose content has changed."""

    def __init__(self, registry: Registry, keeper: KeeperLink, info: ServerInfo) -> None:
        self._registry = registry
        self._keeper = keeper
        self._info = info
        self._sent: dict[str, Any] = {}
        self._saved_changes = {each[:2] for each in registry.changes.settings()}
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(ConfigChanged, self._config_changed)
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
            self._drop(key)

    def _config_changed(self, event: ConfigChanged) -> None:
        """Each change has an entry of its own, so that its cost does not grow with their number."""
        changes, changed = self._registry.changes, event.changed
        self._save_server()
        if changed is None:
            self._put("settings", asdict(self._registry.from_file))
            changed = (*self._saved_changes, *(each[:2] for each in changes.settings()))
        for section, name in changed if event.is_of_server else ():
            key = change_key(section, name)
            value = changes.section(section).get(name, UNSET)
            if value is UNSET:
                self._saved_changes.discard((section, name))
                self._drop(key)
            else:
                self._saved_changes.add((section, name))
                self._put(key, (section, name, value))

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
        about = {"version": STATE_VERSION, "started": self._info.started}
        self._put("server", about | kept_values(self._registry))
        if self._sent.get("statuses", {}) != self._registry.statuses:
            self._put("statuses", self._registry.statuses.copy())

    def _drop(self, key: str) -> None:
        self._sent.pop(key, None)
        self._keeper.drop(key)

    def _put(self, key: str, data: Any) -> None:
        if self._sent.get(key) != data:
            self._sent[key] = data
            self._keeper.put(key, data)

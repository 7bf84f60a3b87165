"""Says once how to reach the overview or the palette, if the user's config has taken its key."""

import os
from contextlib import suppress
from pathlib import Path

from muxd.base.server_info import ServerInfo
from muxd.clients.attachments import Attachments
from muxd.model.events import ClientAttached
from muxd.model.grants import OWNER
from muxd.model.registry import Registry
from muxd.recovery.store import StateStore
from muxd.settings import with_keys_taken
from muxproto.wire.address import xdg_folder

# Long enough to read a sentence that nobody was waiting for.
_MILLISECONDS = 10_000


class TakenKeys:
    """What has been said is also noted on the disk, so that a reboot does not say it again."""

    def __init__(
        self, registry: Registry, attachments: Attachments, store: StateStore, info: ServerInfo
    ) -> None:
        self._registry = registry
        self._attachments = attachments
        self._may_write = not info.no_save
        self._entry = store.entry("told", list[str])
        self._told = self._entry.load([])
        registry.events.subscribe(ClientAttached, self._client_attached)

    def _client_attached(self, event: ClientAttached) -> None:
        client, config = self._registry.client_by_id(event.client), self._registry.config
        if client is None or client.is_control or client.grant != OWNER:
            return
        own = client.session.options
        sentences = []
        for command in with_keys_taken(config):
            has_been_said = command in self._told or os.path.exists(_marker(command))
            if has_been_said or config.keys_for(command, own):
                continue
            way = f"run 'muxctl {command}'"
            if keys := config.keys_for("prompt", own):
                way = f"press {keys} and type {command}"
            sentences.append(f"Your config has taken the {command}'s key: {way}.")
            self._note(command)
        if sentences:
            self._attachments.of(client).viewer.tell(" ".join(sentences), _MILLISECONDS)

    def _note(self, command: str) -> None:
        self._told.append(command)
        self._entry.save(self._told)
        if self._may_write and self._registry.option("save_sessions"):
            with suppress(OSError):  # the worst that follows is to say it again after a reboot
                _marker(command).parent.mkdir(0o700, parents=True, exist_ok=True)
                _marker(command).touch(0o600)


def _marker(command: str) -> Path:
    return Path(xdg_folder("XDG_STATE_HOME", ".local/state"), "muxd", f"told-of-{command}")

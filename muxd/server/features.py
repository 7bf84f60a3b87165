"""Loads each feature when it is first needed.

That is when one of its commands runs or one of its options is set, when another part asks for one
of its services, and when the last server had loaded it, since it may then have saved state.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from itertools import chain
from typing import NamedTuple

from muxd.base.server_info import ServerInfo
from muxd.model.events import ConfigChanged, PaneListed
from muxd.model.registry import Registry
from muxd.recovery.store import StateStore
from muxd.settings import Config
from muxproto.commands.arguments import Command
from muxproto.commands.options import EVERY_OPTION


class Feature(NamedTuple):
    """A package with a list of `SERVICES`. The table's module of the same name has its commands."""

    package: str
    is_needed: Callable[[Config, ServerInfo], object] = lambda *_: False

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]


def always(*_: object) -> bool:
    return True


class Features:
    """Tracks which features are loaded. `build` makes one service."""

    def __init__(
        self,
        features: Iterable[Feature],
        build: Callable[[type], object],
        registry: Registry,
        info: ServerInfo,
        store: StateStore,
    ) -> None:
        self._by_name = {each.name: each for each in features}
        self._build = build
        self._registry = registry
        self._info = info
        self._entry = store.entry("features", list[str])
        self._loaded: list[str] = []
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(PaneListed, lambda e: self._load_for(*registry.scopes(e.pane)))

    def load_at_start(self) -> None:
        self._config_changed(ConfigChanged())
        for name in self._entry.load([]):
            self.load(name)

    def load(self, name: str) -> None:
        """Does nothing for a name that is no feature's, such as a group of core commands."""
        if name in self._by_name and name not in self._loaded:
            self._loaded.append(name)
            self._entry.save(self._loaded)
            for service in import_module(self._by_name[name].package).SERVICES:
                self._build(service)

    def service_built(self, service: object) -> None:
        for feature in self._by_name.values():
            if f"{type(service).__module__}.".startswith(f"{feature.package}."):
                self.load(feature.name)

    def command_modules(self, command: Command) -> list[str]:
        """Where the handler is, if the command is a feature's."""
        self.load(command.group)
        feature = self._by_name.get(command.group)
        return [f"{feature.package}.commands"] if feature else []

    def _config_changed(self, event: ConfigChanged) -> None:
        self._load_for(name for section, name in event.changed or () if section == "options")
        if event.changed is None:
            self._load_for(self._registry.from_file.options, self._registry.changes.options)
        for feature in self._by_name.values():
            if feature.is_needed(self._registry.config, self._info):
                self.load(feature.name)

    def _load_for(self, *option_names: Iterable[str]) -> None:
        for name in chain(*option_names):
            if name in EVERY_OPTION:
                self.load(EVERY_OPTION[name].group)

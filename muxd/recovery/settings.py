"""The settings that a new server starts with.

It reads the file again. The entry `settings` is the file as it was last read, in case it has a
mistake by now, and `changes` is what commands have set since.
"""

from typing import Any

from muxd import config
from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.recovery.inherited import InheritedState
from muxd.settings import KEPT, Config
from muxproto.commands.options import known_option
from muxproto.wire.errors import MuxError


def first_config(inherited: InheritedState, info: ServerInfo) -> Config:
    """A mistake in the file stops only a server that has no programs to look after."""
    try:
        return config.load_for_server(info)
    except MuxError as error:
        if not inherited.entries:
            raise
        log(f"keeping the old settings: {error}")
    with inherited.tolerating("the saved config"):
        return _usable(inherited.record("settings", Config))
    return config.from_command_line(info)


def saved_changes(inherited: InheritedState) -> Config:
    with inherited.tolerating("the settings that were changed"):
        if inherited.data("changes"):
            return _usable(inherited.record("changes", Config))
    return Config()


def usable_options(saved: dict[str, Any]) -> dict[str, Any]:
    """Without those that only a later release has, or has of another type."""
    options = ((known_option(name), name, value) for name, value in saved.items())
    return {
        name: value
        for option, name, value in options
        if name.startswith(KEPT) or (option and type(value) is type(option.default))
    }


def _usable(saved: Config) -> Config:
    return Config(
        usable_options(saved.options), saved.keys, saved.hooks, saved.environment, saved.warnings
    )

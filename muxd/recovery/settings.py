"""The settings that a new server starts with.

It reads the file again. The entry `settings` is the file as it was last read, in case it has a
mistake by now, and each `change/…` is something that a command has set since.
"""

from dataclasses import replace
from typing import Any

from muxd import config
from muxd.base.log import log
from muxd.base.records import decode
from muxd.base.server_info import ServerInfo
from muxd.recovery.inherited import InheritedState
from muxd.settings import Config, usable_options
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
    sections: dict[str, Any] = {"options": {}, "hooks": {}, "environment": {}, "keys": {}}
    with inherited.tolerating("the settings that were changed"):
        for key in (each for each in inherited.entries if each.startswith("change/")):
            section, name, value = inherited.data(key)
            kind, _, table = section.partition(" ")
            values = sections[kind].setdefault(table, {}) if kind == "keys" else sections[kind]
            values[name] = value
        return _usable(decode(Config, sections))
    return Config()


def _usable(saved: Config) -> Config:
    return replace(saved, options=usable_options(saved.options))

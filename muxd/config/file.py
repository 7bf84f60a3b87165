"""Finds the config file and turns its tables into settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from muxd.base.server_info import ServerInfo
from muxd.config import bindings, migrations, values
from muxd.config.tables import environment, one_of, read_table
from muxd.settings import COPY_TABLE, PREFIX_TABLE, ROOT_TABLE, Binding, Config, Options
from muxproto.commands.options import (
    GROUPS,
    OPTIONS,
    advice_on,
    find_option,
    known_option,
    normal_name,
)
from muxproto.files.hosts import hosts_in
from muxproto.files.reading import read_config, usual_config, within
from muxproto.files.toml_text import parse
from muxproto.text import printable, quoted
from muxproto.wire.errors import MuxError

_COLORS = [option.name for option in GROUPS["Colours"]]
_KEY_TABLES = {"bindings": PREFIX_TABLE, "root_bindings": ROOT_TABLE, "copy_bindings": COPY_TABLE}


def load(given: str | None) -> Config:
    """The settings in the file given, which must exist, or in the usual one, which need not."""
    path = Path(usual_config() if given is None else given)
    with within(str(path)):
        converted = migrations.convert(document := parse(read_config(given)))
        return _config(read_table(document, _top_name, _top_reader), path, converted)


def load_for_server(info: ServerInfo) -> Config:
    return load(info.config_path).beneath(from_command_line(info))


def from_command_line(info: ServerInfo) -> Config:
    added: Options = {"tmux": True} if info.tmux else {}
    return Config(added | {"save_sessions": False} if info.no_save else added)


def _config(entries: dict[str, Any], path: Path, warnings: list[str]) -> Config:
    entries.pop("hosts", None)  # they are muxctl's, and only checked here
    own_tables = entries.pop("tables", {})
    written = {f"tables: {name}": (name, table) for name, table in own_tables.items()}
    written |= {name: (table, entries.pop(name, {})) for name, table in _KEY_TABLES.items()}
    keys: dict[str, dict[str, Binding]] = {}
    for name, table in written.values():
        keys |= {name: keys.get(name, {}) | table} if table else {}
    hooks = entries.pop("hooks", {})
    environment = entries.pop("environment", {})
    warnings += (
        f"{place}: {key}: {doubt}"
        for place, (_, table) in (written | {"hooks": ("", hooks)}).items()
        for key, binding in table.items()
        for doubt in bindings.doubts_about(binding)
    )
    colors = entries.pop("colors", {})
    located = tuple(printable(f"{path}: {warning}") for warning in warnings)
    return Config(entries | colors, keys, hooks, environment, located)


def _top_name(written: str) -> str:
    if (name := normal_name(written).replace("colours", "colors")) in _TABLES:
        return name
    if option := known_option(written):
        return option.name
    raise MuxError(f"unknown setting {quoted(written)}: {advice_on(name, [*OPTIONS, *_TABLES])}")


def _top_reader(name: str) -> Callable[[object], Any]:
    return _TABLES.get(name) or partial(values.read_option, find_option(name))


def _inner_name(read: Callable[[str], str], written: str) -> str:
    """TOML puts a line added at the end of the file into the last table, which surprises."""
    try:
        return read(written)
    except MuxError:
        if not (known_option(written) or normal_name(written) == "hosts"):
            raise
    raise MuxError(f"{quoted(written)} is not part of this table: move it above the first one")


def _colors(table: object) -> dict[str, str]:
    return read_table(
        table, partial(_inner_name, partial(one_of, "setting", _COLORS)), lambda _: values.color
    )


def _bindings(name: str, table: object) -> dict[str, Binding]:
    read = partial(bindings.read_binding, name)
    return read_table(table, partial(_inner_name, partial(bindings.key_name, name)), lambda _: read)


def _own_tables(tables: object) -> dict[str, dict[str, Binding]]:
    return read_table(tables, bindings.table_name, lambda name: partial(_bindings, name))


def _hooks(table: object) -> dict[str, Binding]:
    read = partial(bindings.read_binding, "")
    return read_table(table, partial(_inner_name, bindings.event_name), lambda _: read)


_TABLES: dict[str, Callable[[object], Any]] = {
    **{name: partial(_bindings, table) for name, table in _KEY_TABLES.items()},
    "tables": _own_tables,
    "hooks": _hooks,
    "environment": environment,
    "colors": _colors,
    "hosts": hosts_in,
}

"""Reads the tables of the config and of workspace files, and says where each mistake is."""

from collections.abc import Callable, Collection
from typing import Any

from muxd.config import values
from muxd.settings import Environment
from muxproto.commands.options import normal_name
from muxproto.files.reading import within
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import MuxError, UsageError


def one_of(what: str, names: Collection[str], written: str) -> str:
    """The name that was meant, however its case and its hyphens were written."""
    if (name := normal_name(written)) not in names:
        advice = did_you_mean(name, names).rstrip() or f"use one of {', '.join(names)}"
        raise UsageError(f"unknown {what} {quoted(written)}: {advice}")
    return name


def read_table(
    table: object,
    name_of: Callable[[str], str],
    reader_of: Callable[[str], Callable[[object], Any]],
) -> dict[str, Any]:
    """The table's values, read, under their canonical names."""
    if not isinstance(table, dict):
        raise MuxError("this is a table: put its name in [brackets], with its entries below")
    spellings: dict[str, str] = {}
    entries = {}
    for written, value in table.items():
        name = name_of(written)
        if spellings.setdefault(name, written) != written:
            raise MuxError(
                f"{quoted(spellings[name])} and {quoted(written)} are the same: keep one"
            )
        with within(written):
            entries[name] = reader_of(name)(value)
    return entries


def environment(table: object) -> Environment:
    def read(value: object) -> bytes | None:
        return None if value is False else values.own_value(value).encode()

    entries = read_table(table, values.variable_name, lambda _: read)
    return {name.encode(): value for name, value in entries.items()}

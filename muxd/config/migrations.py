"""Converts what an earlier release accepted in config.toml, and this one would refuse."""

from typing import Any

from muxd.config.bindings import read_binding
from muxd.settings import PREFIX_TABLE
from muxproto.commands.options import normal_name
from muxproto.wire.errors import MuxError


def convert(document: dict[str, Any]) -> list[str]:
    """Changes it in place, and returns a warning for each change.

    In a string under [bindings], # used to be text. Where it is no valid format, it still is.
    """
    warnings = []
    for name, table in document.items():
        is_bindings = normal_name(name) == "bindings" and isinstance(table, dict)
        for key, line in table.items() if is_bindings else ():
            is_doubtful = isinstance(line, str) and "#" in line
            if is_doubtful and (problem := _problem(line)) and not _problem(_as_text(line)):
                table[key] = _as_text(line)
                warnings.append(f"bindings: {key}: its # is taken as text, since {problem}")
    return warnings


def _as_text(line: str) -> str:
    return line.replace("#", "##")


def _problem(line: str) -> str:
    try:
        read_binding(PREFIX_TABLE, line)
    except MuxError as error:
        return str(error)
    return ""

"""Converts the settings that earlier releases accepted or stored, and this one would refuse."""

from typing import Any

from muxd.config.bindings import read_binding
from muxd.formats.styles import color_name
from muxd.settings import PREFIX_TABLE
from muxproto.commands.options import OPTIONS, TMUX_OPTIONS, normal_name
from muxproto.wire.errors import MuxError

_REMOVED = "exact_layout"


def convert(document: dict[str, Any]) -> list[str]:
    """Changes it in place, and returns a warning for each change.

    In a string under [bindings], # used to be text. Where it is no valid format, it still is.
    """
    warnings = []
    for name in [each for each in document if normal_name(each) == _REMOVED]:
        del document[name]
        warnings.append(f"{name}: this is no longer an option, since every layout is now exact")
    for name, table in document.items():
        is_bindings = normal_name(name) == "bindings" and isinstance(table, dict)
        for key, line in table.items() if is_bindings else ():
            is_doubtful = isinstance(line, str) and "#" in line
            if is_doubtful and (problem := _problem(line)) and not _problem(_as_text(line)):
                table[key] = _as_text(line)
                warnings.append(f"bindings: {key}: its # is taken as text, since {problem}")
    return warnings


def convert_options(options: dict[str, Any]) -> None:
    """Change a table of stored options in place.

    tmux's used to be kept as text under `tmux:NAME`, in some cases beside a value of muxd's own.
    """
    options.pop(_REMOVED, None)
    for key in [each for each in options if each.startswith("tmux:")]:
        if option := TMUX_OPTIONS.get(key.removeprefix("tmux:")):
            value = options.pop(key)
            if option.name not in options:
                options[option.name] = _as_kind(option.kind, value)
    for name, value in options.items():
        if name.startswith("visual_") and isinstance(value, bool):
            options[name] = "on" if value else "off"
        elif type(value) is int and name in OPTIONS and OPTIONS[name].kind == "color":
            options[name] = color_name(value)


def _as_kind(kind: object, value: Any) -> Any:
    """A number out of range may be one that no later save could hold."""
    return min(max(int(value), kind[0]), kind[-1]) if isinstance(kind, range) else value


def _as_text(line: str) -> str:
    return line.replace("#", "##")


def _problem(line: str) -> str:
    try:
        read_binding(PREFIX_TABLE, line)
    except MuxError as error:
        return str(error)
    return ""

"""Finds the config file and turns its tables into settings."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from muxd.config import values
from muxd.config.settings import Colors, Config
from muxproto.bindings import DEFAULT_BINDINGS
from muxproto.errors import MuxError
from muxproto.text import did_you_mean, printable, quoted

_COLOR_SETTINGS = [field.name for field in fields(Colors)]


def load(given: str | None) -> Config:
    """The settings in the file given, which must exist, or in the usual one, which need not."""
    home = os.environ.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(home):  # the XDG standard says to ignore a relative path
        home = os.path.expanduser("~/.config")
    path = Path(home, "muxd", "config.toml") if given is None else Path(given)
    with _within(str(path)):
        try:
            document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            if given is None and isinstance(error, FileNotFoundError | NotADirectoryError):
                return Config()
            raise MuxError(f"cannot read the config: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise MuxError(f"line {line} is not UTF-8: save the file as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise MuxError(
                f'not valid TOML: {error}. Write name = "value", with quotes around text'
            ) from None
        settings = _read_table(document, partial(_setting_name, _READERS), _READERS.__getitem__)
        own = settings.pop("bindings", {})
        warnings = [
            printable(f"{path}: bindings: {key}: {doubt}")
            for key, line in own.items()
            for doubt in values.doubts_about(line)
        ]
        bindings = _in_force(own, settings.get("prefix", Config.prefix))
        return Config(**settings, bindings=bindings, warnings=warnings)


@contextmanager
def _within(place: str) -> Iterator[None]:
    """Says where a mistake is. Nested, these spell out the file, the table and the key."""
    try:
        yield
    except MuxError as error:
        raise MuxError(printable(f"{place}: {error}")) from None


def _read_table(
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
        with _within(written):
            entries[name] = reader_of(name)(value)
    return entries


def _normal(written: str) -> str:
    return written.strip().lower().replace("-", "_").replace("colours", "colors")


def _refuse_stray_setting(written: str) -> None:
    """TOML puts a line added at the end of the file into the last table, which surprises."""
    if _normal(written) in _READERS:
        raise MuxError(f"{quoted(written)} is not part of this table: move it above the first one")


def _setting_name(known: Collection[str], written: str) -> str:
    name = _normal(written)
    if name in known:
        return name
    _refuse_stray_setting(written)
    if name in _COLOR_SETTINGS:
        raise MuxError(f"{quoted(written)} is a colour: move it below a line that says [colors]")
    advice = did_you_mean(name, known).rstrip() or f"use one of {', '.join(known)}"
    raise MuxError(f"unknown setting {quoted(written)}: {advice}")


def _bound_key(written: str) -> str:
    _refuse_stray_setting(written)
    return values.key(written)


def _colors(table: object) -> Colors:
    name_of = partial(_setting_name, _COLOR_SETTINGS)
    return Colors(**_read_table(table, name_of, lambda _: values.color))


def _bindings(table: object) -> dict[str, str]:
    return _read_table(table, _bound_key, lambda _: values.command_line)


def _in_force(own: dict[str, str], prefix: str) -> dict[str, str]:
    """Pressed twice, the prefix goes to the program unless the user has bound it."""
    return {key: line for key, line in (DEFAULT_BINDINGS | {prefix: ""} | own).items() if line}


_READERS: dict[str, Callable[[object], Any]] = {
    "prefix": values.key,
    "shell": values.program,
    "history": values.lines,
    "attach_history": values.lines,
    "ring": values.ring_size,
    "mouse": values.switch,
    "status": values.status,
    "copy_keys": partial(values.choice, ("auto", "vi", "emacs")),
    "colors": _colors,
    "bindings": _bindings,
}

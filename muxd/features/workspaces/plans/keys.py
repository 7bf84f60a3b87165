"""The keys of a workspace file, and the reading of each one's value."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from muxd.base.records import BadState, decode
from muxd.config import values
from muxd.config.migrations import convert_options
from muxd.config.tables import environment, read_table
from muxd.features.workspaces.plans.commands import MAX_LINE, can_be_typed
from muxd.features.workspaces.plans.plan import After, Command, KeptValues, kept_fields
from muxd.model.objects import Session, Window, WindowLink
from muxd.model.presets import PRESETS
from muxd.pane.pane import Pane
from muxd.settings import PRIVATE, Options, usable_options
from muxproto.commands.arguments import AREA, CELL, EXTENT, NAME, SIZE, Arg, Kind
from muxproto.commands.option import ANY_NUMBER, SCOPES, Value
from muxproto.commands.options import EVERY_OPTION, OPTIONS, find_option, known_option, normal_name
from muxproto.files.saves import VERSION
from muxproto.text import did_you_mean, printable, quoted
from muxproto.wire.errors import MuxError

Keys = dict[str, Callable[[Any], Any]]
SPLITS = ("columns", "rows")


def read_keys(table: object, keys: Keys) -> dict[str, Any]:
    def name_of(written: str) -> str:
        if (name := normal_name(written)) in keys:
            return name
        if name in _SESSION_KEYS | _WINDOW_KEYS | _PANE_KEYS | _FLOATING_KEYS:
            advice = "it belongs under another heading. Here, use"
        else:
            guess = did_you_mean(_OTHER_TOOLS.get(name, name), keys)
            advice = f"{guess}Use" if guess else "use"
        usual = ", ".join(each for each in keys if each not in _SERVERS_OWN)
        raise MuxError(f"unknown key {quoted(written)}: {advice} {usual}")

    if not isinstance(table, dict):
        raise values.bad(table, f"a table, with keys such as {', '.join([*keys][:2])}")
    return read_table(table, name_of, keys.__getitem__)


def _word(value: object) -> bytes:
    """TOML holds only Unicode, so other bytes are written as { hex = "…" }."""
    if type(value) is int:
        return values.own_value(value).encode()
    if not isinstance(value, dict):
        return values.text(value).encode()
    try:
        if b"\0" not in (word := bytes.fromhex(value["hex"])):
            return word
    except (KeyError, TypeError, ValueError):
        pass
    raise values.bad(value, "text in quotes")


def _program(value: object) -> tuple[bytes, ...]:
    written = value if isinstance(value, list) else values.split(values.text(value))
    words = tuple(map(_word, written))
    if not (words and words[0]):
        raise values.bad(value, 'a program and its arguments, such as ["make", "test"]')
    return (os.path.expanduser(words[0]), *words[1:])


def _command(value: object) -> Command:
    if isinstance(value, list):
        return _program(value)
    if not can_be_typed(line := values.text(value).strip()):
        rule = f"one line of at most {MAX_LINE} bytes, with ; or && between commands and no tabs"
        raise values.bad(value, rule)
    return line


def _checked(noun: str, kind: Kind, value: object) -> Any:
    return Arg(noun, "", kind, "").read(values.own_value(value))


def _corner(value: object) -> list[int]:
    written = ",".join(map(str, value)) if isinstance(value, list) else value
    corner: list[int] = _checked("corner", CELL, written)
    return corner


def _label(value: object) -> str:
    if (label := values.own_value(value)) != printable(label):
        raise values.bad(value, "text without control characters")
    return label


def _after(value: object) -> After:
    given = read_keys(value, {"pane": _label, "text": _label}) if isinstance(value, dict) else {}
    if not (given.get("pane") and given.get("text")):
        raise values.bad(value, '{ pane = "NAME", text = "what it prints" }')
    return After(**given)


def _list(value: object) -> list[Any]:
    if not (isinstance(value, list) and value):
        raise values.bad(value, "a list with something in it, or a heading in [[double brackets]]")
    return value


def _version(value: object) -> int:
    if (version := values.whole_number(range(1, 10**9), value)) > VERSION:
        raise MuxError(f"this muxd reads files up to version {VERSION}: upgrade it")
    return version


def _options(scope: str, table: object) -> Options:
    def name_of(written: str) -> str:
        if written.startswith(PRIVATE) or written in EVERY_OPTION.keys() - OPTIONS.keys():
            return written
        if SCOPES.index((option := find_option(written)).scope) < SCOPES.index(scope):
            raise MuxError(f"{option.name} is an option of the {option.scope}, not of a {scope}")
        return option.name

    if isinstance(table, dict):
        convert_options(table)
    return read_table(table, name_of, lambda name: partial(_option_value, name))


def _option_value(name: str, value: object) -> Value:
    if option := known_option(name):
        return values.read_option(option, value)
    read = tuple(map(values.text, value)) if isinstance(value, list) else value
    if not (usable := usable_options({name: read})):
        raise values.bad(value, "the value that `save` wrote")
    return usable[name]


def _saved_options(table: dict[str, Any]) -> Options:
    """As they were, though tmux's dialect accepts values that config.toml does not."""
    convert_options(table)
    return usable_options({k: tuple(v) if isinstance(v, list) else v for k, v in table.items()})


def _saved_word(value: str | dict[str, str]) -> bytes:
    return value.encode() if isinstance(value, str) else bytes.fromhex(value["hex"])


def _saved_command(value: str | list[Any]) -> Command:
    return value if isinstance(value, str) else tuple(map(_saved_word, value))


def _as_it_is(value: object) -> object:
    return value


def _same(*names: str, reader: Callable[[Any], Any]) -> Keys:
    return dict.fromkeys(names, reader)


def _kept_value(kind: Any, value: object) -> object:
    try:
        return decode(kind, value)
    except BadState:
        raise values.bad(value, "the value that muxd wrote") from None


def kept_in(level: str, given: dict[str, Any]) -> KeptValues:
    return {name: given[name] for name in _KEPT[level] if name in given}


def _kept_keys(*kinds: type) -> Keys:
    return {name: partial(_kept_value, kind) for name, kind in kept_fields(*kinds).items()}


_KEPT = {
    "session": _kept_keys(Session),
    "window": _kept_keys(WindowLink, Window),
    "pane": _kept_keys(Pane),
}
_PLACE: Keys = {"directory": _word, "environment": environment}
# Only muxd writes these, so no error suggests them. `up` accepts them, so that it can read a save.
_SERVERS_OWN = (
    "id",
    "group",
    "history",
    "exact",
    "instance",
    "saved_at",
    "socket",
    "hardware",
    "stopped",
    "was_named",
    *(name for fields in _KEPT.values() for name in fields),
)
_SESSION_KEYS: Keys = {
    "name": partial(_checked, "name", NAME),
    **_PLACE,
    "options": partial(_options, "session"),
    "windows": _list,
    **_same("id", "group", "saved_at", "stopped", "was_named", reader=_as_it_is),
    **_KEPT["session"],
}
_WINDOW_KEYS: Keys = {
    "name": _label,
    **_same("panes", "floating", *SPLITS, reader=_list),
    "layout": partial(values.choice, PRESETS),
    **_KEPT["window"],
    **_PLACE,
    "options": partial(_options, "window"),
    "index": partial(values.whole_number, ANY_NUMBER),
    "size": partial(_checked, "size", SIZE),
    **_same("pinned", "focus", reader=values.switch),
    "id": _as_it_is,
}
_PANE_KEYS: Keys = {
    "command": _command,
    **_same("name", "title", reader=_label),
    "after": _after,
    "shell": _program,
    **_PLACE,
    "options": partial(_options, "pane"),
    "size": partial(_checked, "size", EXTENT),
    **_same("focus", "zoom", "exact", reader=values.switch),
    **_same(*SPLITS, reader=_list),
    **_same("id", "history", reader=_as_it_is),
    **_KEPT["pane"],
}
_FLOATING_KEYS: Keys = {
    **{name: read for name, read in _PANE_KEYS.items() if name not in SPLITS},
    "size": partial(_checked, "size", AREA),
    "at": _corner,
    **_same("hidden", "follow", reader=values.switch),
}
_FILE_KEYS: Keys = {
    "version": _version,
    "sessions": _list,
    **_same("hardware", "instance", "socket", reader=_as_it_is),
}
# What tmuxinator, tmuxp and zellij call the same things.
_OTHER_TOOLS = {
    **dict.fromkeys(("root", "cwd", "start_directory"), "directory"),
    **dict.fromkeys(("session_name", "window_name"), "name"),
    **dict.fromkeys(("cmd", "shell_command"), "command"),
    "tabs": "windows",
    "floating_panes": "floating",
}

WRITTEN = {
    "file": _FILE_KEYS | _SESSION_KEYS,
    "session": _SESSION_KEYS,
    "window": _WINDOW_KEYS,
    "pane": _PANE_KEYS,
    "floating": _FLOATING_KEYS,
}
# Whatever a server had must come back, so a save is not held to the rules for what people write.
_UNCHECKED: Keys = {
    **_same("name", "title", "index", reader=_as_it_is),
    "directory": _saved_word,
    **_same("command", "shell", reader=_saved_command),
    "options": _saved_options,
}
SAVED = {level: keys | _UNCHECKED for level, keys in WRITTEN.items()}
SAVED["pane"]["size"] = str

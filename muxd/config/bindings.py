"""Reads and checks what a key or a hook is to do, before anyone relies on it."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from muxd.config import values
from muxd.config.format_checks import check_format
from muxd.config.tables import one_of
from muxd.formats.inert import plain
from muxd.formats.parser import is_constant
from muxd.input.copying.actions import ACTIONS, TAKE_TEXT, action_named, find_action
from muxd.input.mouse_keys import parse_mouse_key
from muxd.settings import COPY_TABLE, FORMATS, PREFIX_TABLE, Binding
from muxproto.commands.arguments import CODE, Arg
from muxproto.commands.bindings import repeats
from muxproto.commands.event_names import EVENT_NAMES
from muxproto.commands.options import find_option, normal_name
from muxproto.commands.parsing import find, parse
from muxproto.text import did_you_mean, nearest, quoted
from muxproto.ui.keynames import parse_key
from muxproto.wire.errors import LimitExceeded, UnknownCommand, UsageError

MAX_COMMANDS = 64
# Each is a whole word of a command line, and stands for a format.
PLACEHOLDER_FORMATS = {
    "{session}": "#{session_name}",
    "{window}": "#{session_name}:#{window_index}",
    "{pane}": "#{pane_id}",
    "{window_name}": "#{window_name}",
}
_FIELDS = ("run", "if", "if_shell", "else", "repeat", "note")
_BRACED = re.compile(r"(?<![$#])\{[\w-]+\}")
_TABLE_NAME = re.compile(r"[\w-]{1,64}")


def key_name(table: str, written: str) -> str:
    mouse_key = parse_mouse_key(written.strip())
    if mouse_key and table == PREFIX_TABLE:
        raise UsageError(f"the mouse has no prefix: bind {mouse_key} in the root table")
    return mouse_key or parse_key(written.strip() or written)


def table_name(written: str) -> str:
    if not _TABLE_NAME.fullmatch(written):
        raise UsageError(f"bad table {quoted(written)}: use letters, digits, - and _")
    return COPY_TABLE if written.lower() in ("copy-mode", "copy-mode-vi") else written.lower()


def event_name(written: str) -> str:
    return one_of("event", EVENT_NAMES, written)


def read_binding(table: str, value: object) -> Binding:
    """From a line, a list of lines, or a table of `_FIELDS`. A hook's `table` is empty."""
    if value is False:
        return Binding()
    if not isinstance(value, str | list | dict):
        raise values.bad(value, "a command in quotes, a list of them, or false for none")
    fields = _fields(value) if isinstance(value, dict) else {"run": value}
    commands, otherwise = (_lines(fields.get(name, []), table) for name in ("run", "else"))
    conditions = [values.text(fields.get(name, "")) for name in ("if", "if_shell")]
    for condition in conditions:
        check_format(condition, styled=False)
    if otherwise and not any(conditions):
        raise UsageError("'else' needs a condition: add 'if' or 'if_shell'")
    by_default = table == PREFIX_TABLE and isinstance(value, str) and repeats(value.strip())
    again = values.switch(fields.get("repeat", by_default))
    note = values.text(fields.get("note", ""))
    binding = Binding(commands, FORMATS, again, conditions[0], conditions[1], otherwise, note)
    if "suspend" in commands + otherwise and not (
        table == PREFIX_TABLE and binding.is_only("suspend")
    ):
        raise UsageError("suspend must be all that a key does, and only works after the prefix")
    return binding


def doubts_about(binding: Binding) -> Iterator[str]:
    """A warning for each likely mistake that does not keep the file from loading."""
    for words in map(values.split, binding.commands):
        if words[0] in ("confirm", "prompt") and "--" in words[:-1]:
            try:
                find(words[words.index("--") + 1])
            except UnknownCommand as error:
                yield str(error)
    # The words of these commands are command lines in their turn.
    lines = (line for line in binding.commands if not line.startswith(("menu ", "bind ", "hook ")))
    for word in (word for line in lines for word in values.split(line)):
        braced = _BRACED.search(word)
        if word in PLACEHOLDER_FORMATS or word == "{marked}" or braced is None:
            continue
        if braced[0] == word:
            names = PLACEHOLDER_FORMATS
            advice = did_you_mean(word, names) or f"use {', '.join(names)}"
            yield f"{quoted(word)} is no placeholder, and stays as it is: {advice.rstrip()}"
        elif nearest(braced[0], PLACEHOLDER_FORMATS):
            yield f"{quoted(word)} stays as it is: a placeholder must be a word by itself"


def menu_items(words: list[str]) -> Iterator[tuple[str, str, str]]:
    """A label, a key and a command line each. An empty label stands alone, as a separator."""
    rest = iter(words)
    for label in rest:
        key, line = (next(rest, None), next(rest, None)) if label else ("", "")
        if key is None or line is None:
            raise UsageError(f"the item {quoted(label)} needs a key and a command: '' is for none")
        _lines(line, "")
        yield label, key and parse_key(key), line


def _fields(table: dict[str, Any]) -> dict[str, Any]:
    for written in table:
        if normal_name(written) not in _FIELDS:
            advice = did_you_mean(written, _FIELDS).rstrip() or f"use {', '.join(_FIELDS)}"
            raise UsageError(f"unknown part {quoted(written)} of a binding: {advice}")
    return {normal_name(written): value for written, value in table.items()}


def _lines(value: object, table: str) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [value]
    if len(listed) > MAX_COMMANDS:
        raise LimitExceeded(f"too many commands: at most {MAX_COMMANDS}")
    lines = (values.text(line).strip() for line in listed)
    return tuple(_checked(line, table) for line in lines if line)


def _checked(line: str, table: str) -> str:
    if line.lower() == "suspend":
        return "suspend"
    words = values.split(line)
    if table == COPY_TABLE and words[:2] in (["send", "-X"], ["send-keys", "-X"]) and words[2:]:
        words = words[2:]  # as tmux has it
    if table == COPY_TABLE and (action := action_named(words[0])):
        if len(words) > 1 + (action in TAKE_TEXT):
            raise UsageError(f"{action} does not expect {quoted(words[-1])}: check the quotes")
        words = ["copy-mode", "--do", action, *(f"--with={word}" for word in words[1:])]
        line = shlex.join(words)

    def read(arg: Arg, word: str) -> object:
        """What a word will hold once it is filled in is not known yet, and stands as `...`."""
        if not is_constant(word) and arg.kind is not CODE:
            check_format(word, styled=False)
            return ...
        if word in PLACEHOLDER_FORMATS:
            return ...
        return arg.read(word if arg.kind is CODE else plain(word))

    try:
        command, args = parse(words, read)
    except UnknownCommand:
        if table == COPY_TABLE and nearest(words[0], ACTIONS):
            find_action(words[0])
        raise
    except UsageError as error:
        if ";" in words:
            raise UsageError(
                f'{error}. For several commands, write a list: ["one", "two"]'
            ) from None
        raise
    _check_further(command.name, {name: each for name, each in args.items() if each is not ...})
    return line


def _check_further(command: str, args: dict[str, Any]) -> None:
    """Check the arguments that the table of commands accepts as any text."""
    if command in ("set", "unset", "get") and "name" in args:
        find_option(args["name"])
    elif command == "copy-mode" and "action" in args:
        find_action(args["action"])
    elif command == "menu" and ... not in args["items"]:
        list(menu_items(args["items"]))

"""The one command table. The CLI, key bindings, prompts, help and the server all read it."""

from __future__ import annotations

from muxproto.commands.arguments import Arg, Command
from muxproto.commands.table import TITLES
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UnknownCommand, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from muxproto.commands.arguments import Reader

_by_name_or_alias: dict[str, Command] = {}


def table_module(name: str) -> Any:
    return __import__(f"muxproto.commands.table.{name}", fromlist=["*"])


def commands_in(module: str) -> Sequence[Command]:
    group: Sequence[Command] = table_module(module).COMMANDS
    for command in group:
        command.group = module
    return group


def find(name: str) -> Command:
    known = _by_name_or_alias
    for module in TITLES:
        if name in known:
            break
        known.update((word, each) for each in commands_in(module) for word in each.names)
    if name not in known:
        raise _unknown(name)
    return known[name]


def _unknown(name: str) -> UnknownCommand:
    from muxproto.commands.tmux_names import TMUX_NAMES

    if name in TMUX_NAMES:
        return UnknownCommand(f"unknown command '{name}': {TMUX_NAMES[name]}")
    if name.startswith("-"):
        return UnknownCommand(f"unknown option {quoted(name)} before the command: see 'help'")
    guess = did_you_mean(name, dict.fromkeys(each.name for each in _by_name_or_alias.values()))
    return UnknownCommand(f"unknown command {quoted(name)}: {guess}'help' lists them all")


def parse(words: Sequence[str], read: Reader = Arg.read) -> tuple[Command, dict[str, Any]]:
    """The command and arguments that a list of words gives. `--help` gives the help command."""
    command = find(words[0])
    options = words[: words.index("--")] if "--" in words else words
    asks_for_help = {"--help", "-h"}.difference(*(arg.flags for arg in command.args))
    if command.takes_lines and len(words) > 2:  # as in `bind v split -h`, with its quotes forgotten
        asks_for_help.discard("-h")
    if asks_for_help.intersection(options):
        return find("help"), {"command": command.name}
    return command, command.parse(words[1:], read)


def parse_line(line: str) -> tuple[Command, dict[str, Any]]:
    """Like `parse`, for a line typed at a prompt, quoted as in a shell."""
    return parse(split_line(line) or ["help"])


def split_line(line: str) -> list[str]:
    import shlex

    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{str(error).lower()}: check the quotes and backslashes") from None

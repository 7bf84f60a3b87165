"""The one command table. The CLI, key bindings, prompts, help and the server all read it."""

from __future__ import annotations

from muxproto.arguments import Arg, Command
from muxproto.errors import UnknownCommand, UsageError
from muxproto.table import client, consoles, scripting, server, sessions, settings, windows
from muxproto.text import did_you_mean, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from muxproto.arguments import Reader

GROUPS = {
    "Sessions": sessions.COMMANDS,
    "Windows and panes": windows.COMMANDS,
    "For key bindings": client.COMMANDS,
    "Options, keys and hooks": settings.COMMANDS,
    "Scripting": scripting.COMMANDS,
    "Consoles": consoles.COMMANDS,
    "The server": server.COMMANDS,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
_ALIASES = {command.alias: command for command in COMMANDS.values() if command.alias}


def find(name: str) -> Command:
    command = COMMANDS.get(name) or _ALIASES.get(name)
    if command is None:
        from muxproto.tmux_names import TMUX_NAMES

        if name in TMUX_NAMES:
            raise UnknownCommand(f"unknown command '{name}': {TMUX_NAMES[name]}")
        if name.startswith("-"):
            raise UnknownCommand(f"unknown option {quoted(name)} before the command: see 'help'")
        raise UnknownCommand(
            f"unknown command {quoted(name)}: {did_you_mean(name, COMMANDS)}'help' lists them all"
        )
    return command


def parse(words: Sequence[str], read: Reader = Arg.read) -> tuple[Command, dict[str, Any]]:
    """The command and arguments that a list of words gives. `--help` gives the help command."""
    command = find(words[0])
    options = words[: words.index("--")] if "--" in words else words
    asks_for_help = {"--help", "-h"}.difference(*(arg.flags for arg in command.args))
    if command.takes_lines and len(words) > 2:  # as in `bind v split -h`, with its quotes forgotten
        asks_for_help.discard("-h")
    if asks_for_help.intersection(options):
        return COMMANDS["help"], {"command": command.name}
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

"""The whole command table at once, for the server, help and completion."""

from muxproto.commands.parsing import TITLES, commands_in

GROUPS = {title: commands_in(module) for module, title in TITLES.items()}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}

"""The whole command table at once, for the server, help and completion."""

from muxproto.commands.parsing import commands_in
from muxproto.commands.table import TITLES

GROUPS = {title: commands_in(module) for module, title in TITLES.items()}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}

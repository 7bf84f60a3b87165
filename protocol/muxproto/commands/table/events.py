"""The command of muxd/features/events/."""

from muxproto.commands.arguments import Command
from muxproto.commands.rights import LOOK
from muxproto.commands.table.common import ALL_HOSTS

COMMANDS = [
    Command("events", "Print what happens, as JSON Lines", ALL_HOSTS, resumes=True, right=LOOK)
]

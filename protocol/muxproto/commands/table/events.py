"""The command of muxd/features/events/."""

from muxproto.commands.arguments import Command
from muxproto.commands.rights import LOOK

COMMANDS = [Command("events", "Print what happens, as JSON Lines", resumes=True, right=LOOK)]

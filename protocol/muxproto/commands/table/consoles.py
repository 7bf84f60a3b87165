"""Commands for published panes."""

from muxproto.commands.arguments import PATH, Arg, Command
from muxproto.commands.table.common import REQUIRED_TARGET

COMMANDS = [
    Command(
        "publish",
        "Show a pane as a serial-style device, and print its path",
        REQUIRED_TARGET,
        Arg("path", "PATH", PATH, "where to put the link (default: beside the console)"),
        examples=["publish main"],
        prints="path",
    ),
    Command("unpublish", "Remove a pane's device", REQUIRED_TARGET),
]

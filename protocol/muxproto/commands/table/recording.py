"""The command of muxd/features/recording/."""

from muxproto.commands.arguments import FLAG, PATH, Arg, Command
from muxproto.commands.table.common import REQUIRED_TARGET

COMMANDS = [
    Command(
        "record",
        "Record a pane to an asciicast file",
        REQUIRED_TARGET,
        Arg("file", "FILE", PATH, "the file to write"),
        Arg("stop", "--stop", FLAG, "stop recording"),
        Arg("force", "--force", FLAG, "overwrite the file if it exists"),
        examples=["record main demo.cast", "record main --stop"],
        either=("file", "stop"),
    ),
]

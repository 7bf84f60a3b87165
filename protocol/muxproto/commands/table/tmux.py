"""The way into tmux's dialect."""

from muxproto.commands.arguments import CODE, FLAG, WORD, Arg, Command
from muxproto.commands.rights import INSPECT

COMMANDS = [
    Command(
        "tmux",
        "Run a command line of tmux's, and return its status",
        Arg("words", "-- WORD…", WORD, "what would follow 'tmux' and its own flags", many=True),
        Arg("script", "", CODE, "commands in the language of tmux's config, in place of the words"),
        Arg("control", "", FLAG, "go on in control mode"),
        Arg("ascii", "", FLAG, "print _ for each character that is not printable ASCII"),
        examples=["tmux -- list-windows -a", "tmux -- set -g status-left hello"],
        spawns=True,
        right=INSPECT,
    ),
]

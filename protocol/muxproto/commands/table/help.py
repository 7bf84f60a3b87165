"""The commands of muxd/features/help/."""

from muxproto.commands.arguments import Arg, Command, one_of
from muxproto.commands.rights import LOOK
from muxproto.commands.table.common import TARGET

_THINGS = one_of("pane", "window", "session")

COMMANDS = [
    Command("palette", "Find a command, a session or a window by everyday words", right=LOOK),
    Command(
        "context-menu",
        "Offer what can be done with a pane, a window or a session",
        Arg("what", "WHAT", _THINGS, "pane (default), window or session"),
        TARGET,
        right=LOOK,
    ),
]

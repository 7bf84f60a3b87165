"""The commands and options of muxd/features/attention/."""

from muxproto.commands.arguments import TEXT, Arg, Command, Kind
from muxproto.commands.rights import INSPECT, MANAGE
from muxproto.commands.table.common import STATE

_PERCENT = Kind(int, lambda value: type(value) is int and 0 <= value <= 100, "0 to 100")


_ABOUT = Arg("target", "-t --target TARGET", TEXT, "the pane (default: the one that this runs in)")

COMMANDS = [
    Command(
        "state",
        "Say what a pane's program is doing",
        Arg("state", "STATE", STATE, STATE.rule, required=True),
        Arg("text", "TEXT", TEXT, "a line that says more"),
        Arg("progress", "--progress PERCENT", _PERCENT, "how far along it is"),
        _ABOUT,
        examples=["state blocked 'Deploy to production?'", "state working --progress 40"],
        right=MANAGE,
    ),
    Command(
        "notify",
        "Send a desktop notification to the attached terminal, now or at the next attach",
        Arg("text", "TEXT", TEXT, "the text", required=True),
        Arg("title", "--title TEXT", TEXT, "a title"),
        _ABOUT,
        examples=["notify 'The backup has finished'"],
        right=MANAGE,
    ),
    Command("overview", "List every pane by how much it needs you, to go to one", right=INSPECT),
]

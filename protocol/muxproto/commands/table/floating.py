"""Commands for floating panes."""

from muxproto.commands.arguments import AREA, CELL, FLAG, NAME, NUMBER, Arg, Command
from muxproto.commands.rights import MANAGE
from muxproto.commands.table.common import CWD, ENV, PROGRAM, TARGET
from muxproto.commands.table.windows import DIRECTIONS, STAY

# The name of the floating pane that is meant when none is given.
SCRATCH = "scratch"

_SIZE = Arg("size", "--size WxH", AREA, "with its frame, in cells or percent (default: 80%x80%)")
_AT = Arg("at", "--at X,Y", CELL, "its frame's top left corner (default: so that it is centred)")

COMMANDS = [
    Command(
        "float",
        "Show a floating pane, starting it if need be, or hide it; print its id",
        TARGET,
        Arg("name", "--name NAME", NAME, "which one (default: the session's scratch shell)"),
        Arg("new", "--new", FLAG, "start another, whatever there is"),
        *(_SIZE, _AT),
        Arg("follow", "--follow", FLAG, "it follows you to other windows, as the scratch one does"),
        Arg("show", "--show", FLAG, "never hide it"),
        Arg("hide", "--hide", FLAG, "never show it"),
        *(STAY, CWD, ENV, PROGRAM),
        examples=["float", "float --name git --size 90%x90% -- lazygit", "float %4 --hide"],
        spawns=True,
        exclusive=("new", "show", "hide"),
        right=MANAGE,
        prints="pane",
    ),
    Command(
        "float-pane",
        "Float a tiled pane, or tile a floating one",
        *(TARGET, _SIZE, _AT),
        Arg("right", "-h --right", FLAG, "tile it to the right of the last tiled pane"),
        Arg("down", "-v --down", FLAG, "or below that (default: wherever there is more room)"),
        examples=["float-pane %3 --size 60x20"],
        exclusive=("right", "down"),
        right=MANAGE,
    ),
    Command(
        "move-pane",
        "Move a floating pane",
        TARGET,
        Arg("at", "--at X,Y", CELL, "put its frame's top left corner there"),
        *(Arg(way, f"--{way} N", NUMBER, f"move it {way} by N cells") for way in DIRECTIONS),
        examples=["move-pane --left 5", "move-pane %4 --at 0,0"],
        either=("at", *DIRECTIONS),
        right=MANAGE,
    ),
]

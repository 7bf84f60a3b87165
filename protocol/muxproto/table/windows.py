"""Commands that make and arrange windows and panes."""

from muxproto.arguments import FLAG, NAME, NUMBER, SIZE, TEXT, Arg, Command, one_of
from muxproto.table.common import CWD, ENV, PROGRAM, TARGET

DIRECTIONS = ("left", "right", "up", "down")
_SIDES = (
    Arg("right", "-h --right", FLAG, "side by side"),
    Arg("down", "-v --down", FLAG, "one above the other (default)"),
)
_STAY = Arg("detached", "-d --detached", FLAG, "leave the focus where it is")
_STEPS = (
    Arg("next", "--next", FLAG, "the next one"),
    Arg("previous", "--previous", FLAG, "the previous one"),
    Arg("last", "--last", FLAG, "the one that was left last"),
)
_LAYOUTS = one_of(
    *("even", "main", "tiled"),
    *("even-horizontal", "even-vertical", "main-horizontal", "main-vertical"),
)

COMMANDS = [
    Command(
        "split",
        "Split a pane, and print the new pane's id",
        *(TARGET, *_SIDES, _STAY, CWD, ENV, PROGRAM),
        examples=["split --right", "split main --down -d -- top"],
        spawns=True,
        exclusive=("right", "down"),
    ),
    Command(
        "window",
        "Add a window, and print its pane's id",
        TARGET,
        Arg("name", "--name NAME", NAME, "its name (default: that of the program in it)"),
        *(_STAY, CWD, ENV, PROGRAM),
        examples=["window", "window main --name logs -- journalctl -f"],
        spawns=True,
    ),
    Command(
        "focus",
        "Move the active client to a pane or window",
        TARGET,
        *(Arg(way, f"--{way}", FLAG, f"the pane {way} from it") for way in DIRECTIONS),
        *_STEPS,
        Arg("window", "--window", FLAG, "with the last three: go by windows, not panes"),
        examples=["focus main:1", "focus --left", "focus --window --next"],
        changes=False,
        exclusive=(*DIRECTIONS, "next", "previous", "last"),
    ),
    Command("zoom", "Let a pane fill its window, or put it back", TARGET),
    Command(
        "swap",
        "Exchange two panes",
        TARGET,
        Arg("other", "OTHER", TEXT, "the other pane (default: the next in the window)"),
        Arg("previous", "--previous", FLAG, "take the previous one"),
        examples=["swap %1 %4"],
        exclusive=("other", "previous"),
    ),
    Command(
        "layout",
        "Arrange a window's panes",
        TARGET,
        Arg("name", "LAYOUT", _LAYOUTS, f"{_LAYOUTS.rule} (default: the next)", noun="layout"),
        examples=["layout tiled", "layout main:1 even-vertical"],
    ),
    Command(
        "resize-pane",
        "Move a pane's border",
        TARGET,
        Arg("size", "COLSxROWS", SIZE, "the size to come as near to as there is room for"),
        *(Arg(way, f"--{way} N", NUMBER, f"move it {way} by N cells") for way in DIRECTIONS),
        examples=["resize-pane --left 5", "resize-pane %2 100x10"],
        either=("size", *DIRECTIONS),
    ),
    Command("break", "Move a pane to a window of its own", TARGET, _STAY),
    Command(
        "join",
        "Move a pane beside another",
        Arg("source", "SOURCE", TEXT, "the pane to move", required=True),
        *(TARGET, *_SIDES, _STAY),
        examples=["join :1 --right", "join %4 main:0"],
        exclusive=("right", "down"),
    ),
    Command(
        "switch",
        "Move the active client to another session",
        *(TARGET, *_STEPS),
        examples=["switch work", "switch --last"],
        changes=False,
        either=("target", "next", "previous", "last"),
    ),
]

"""Commands that make and arrange windows and panes."""

from muxproto.commands.arguments import (
    COUNT,
    EXTENT,
    FLAG,
    NAME,
    NUMBER,
    SIZE,
    TEXT,
    WORD,
    Arg,
    Command,
    one_of,
)
from muxproto.commands.table.common import CWD, ENV, PROGRAM, TARGET

DIRECTIONS = ("left", "right", "up", "down")
_BESIDE = {"left": "to its left", "right": "to its right", "up": "above it", "down": "below it"}
_PLACEMENT = (
    Arg("right", "-h --right", FLAG, "side by side"),
    Arg("down", "-v --down", FLAG, "one above the other (default)"),
    Arg("size", "--size N", EXTENT, "the new pane's columns or rows, or a percentage"),
    Arg("before", "-b --before", FLAG, "to the left or above"),
    Arg("full", "-f --full", FLAG, "along a whole side of the window"),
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
        *(TARGET, *_PLACEMENT, _STAY, CWD, ENV, PROGRAM),
        examples=["split --right", "split main --down --full --size 30% -d -- top"],
        spawns=True,
        exclusive=("right", "down"),
    ),
    Command(
        "window",
        "Add a window, and print its pane's id",
        TARGET,
        Arg("name", "--name NAME", NAME, "its name (default: that of the program in it)"),
        Arg("index", "--index N", COUNT, "its number (default: the first free one)"),
        *(_STAY, CWD, ENV, PROGRAM),
        examples=["window", "window main --name logs -- journalctl -f"],
        spawns=True,
    ),
    Command(
        "focus",
        "Move the active client to a pane or window",
        TARGET,
        *(Arg(way, f"--{way}", FLAG, f"the pane {_BESIDE[way]}") for way in DIRECTIONS),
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
        *(TARGET, *_PLACEMENT, _STAY),
        examples=["join :1 --right", "join %4 main:0"],
        exclusive=("right", "down"),
    ),
    Command(
        "move",
        "Give a window another number, or move it to another session",
        TARGET,
        Arg(
            "destination",
            "DESTINATION",
            TEXT,
            "[SESSION]:NUMBER, SESSION, or :+ or :- for one place on or back",
            required=True,
        ),
        Arg("swap", "--swap", FLAG, "change places with the window there, and move no other"),
        examples=["move main:3 main:1", "move :+", "move main:2 work"],
    ),
    Command(
        "link",
        "List a window in another session too",
        TARGET,
        Arg("destination", "DESTINATION", TEXT, "SESSION, or SESSION:NUMBER", required=True),
        examples=["link main:2 work"],
    ),
    Command("unlink", "Take a linked window off one session's list", TARGET),
    Command(
        "rotate",
        "Move every pane of a window one place on",
        TARGET,
        Arg("previous", "--previous", FLAG, "one place back"),
    ),
    Command("renumber", "Number a session's windows without gaps", TARGET),
    Command(
        "respawn",
        "Start a pane's program again, under the same id; one that still runs is ended",
        *(TARGET, CWD, ENV),
        Arg("argv", "-- CMD…", WORD, "another program (default: the same)", many=True),
        examples=["respawn %3", "respawn web -- python3 -m http.server"],
        spawns=True,
    ),
    Command(
        "sync",
        "Start or stop typing into all of a window's panes at once",
        TARGET,
        Arg("state", "STATE", one_of("on", "off"), "on or off (default: the other)"),
        examples=["sync", "sync main:1 off"],
    ),
    Command("clear-history", "Erase a pane's history", TARGET),
    Command(
        "title",
        "Set a pane's title, as its program can",
        Arg("text", "TEXT", TEXT, "the title", required=True),
        TARGET,
    ),
    Command(
        "mark",
        "Mark a pane, so that the target {marked} means it, or unmark it",
        TARGET,
        Arg("clear", "--clear", FLAG, "unmark whichever pane is marked"),
        examples=["mark %3"],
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

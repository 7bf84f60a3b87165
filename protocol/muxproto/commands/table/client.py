"""Commands that act on what a client shows. From muxctl, that is the session's active client."""

from muxproto.commands.arguments import (
    AREA,
    CELL,
    CODE,
    DATA,
    FLAG,
    KEPT,
    TEXT,
    WORD,
    Arg,
    Command,
    one_of,
)
from muxproto.commands.rights import INSPECT, LOOK, MANAGE, OWN
from muxproto.commands.table.common import CWD, ENV, FORMAT, JSON, LINE, PROGRAM, TARGET

_TITLE = Arg("title", "--title TEXT", TEXT, "a title for its frame")
_AT = Arg("at", "--at X,Y", CELL, "its top left corner (default: so that it is centred)")
_LISTS = one_of("sessions", "windows", "panes", "buffers")
_SIDES = one_of("right", "down")

COMMANDS = [
    Command(
        "copy-mode",
        "Scroll, search and copy in a pane's history",
        TARGET,
        Arg("page_up", "--page-up", FLAG, "start one page up"),
        Arg("action", "--do ACTION", TEXT, "do what one of copy mode's keys would"),
        Arg("text", "--with TEXT", KEPT, "the text of a search, or the shell line of copy-pipe"),
        examples=["copy-mode --do hints", "copy-mode --do search-up --with error"],
        right=LOOK,
    ),
    Command(
        "paste",
        "Paste the last copy, or another buffer, into a pane",
        TARGET,
        Arg("buffer", "-b --buffer BUFFER", TEXT, "the buffer (default: the newest)"),
        Arg("delete", "--delete", FLAG, "delete the buffer afterwards"),
    ),
    Command(
        "buffer",
        "Print, fill or delete a buffer",
        Arg("name", "BUFFER", TEXT, "its name (default: the newest, or to fill, a new one)"),
        Arg("text", "--set TEXT", DATA, "fill it with this", right=OWN),
        Arg("load", "--load", FLAG, "fill it from muxctl's standard input", right=OWN),
        Arg("append", "--append", FLAG, "add to what it holds"),
        Arg("delete", "--delete", FLAG, "delete it", right=OWN),
        examples=["buffer", "buffer address --set 10.0.0.7"],
        exclusive=("text", "load", "delete"),
        right=INSPECT,
    ),
    Command("buffers", "List the buffers, newest first", JSON, FORMAT, right=INSPECT),
    Command(
        "choose",
        "Pick from a tree of sessions, windows and panes, or a buffer to paste",
        Arg("what", "WHAT", _LISTS, "sessions, windows (default), panes or buffers"),
        right=INSPECT,
    ),
    Command(
        "popup",
        "Run a program in a pane that floats over a client's view, and return its status",
        TARGET,
        Arg("size", "--size WxH", AREA, "with its frame, in cells or percent (default: 80%x80%)"),
        *(_TITLE, _AT),
        Arg("no_border", "--no-border", FLAG, "without a frame"),
        Arg(
            "stay", "--stay", FLAG, "keep it open after its program ends, until Enter, Escape or q"
        ),
        Arg("stay_on_failure", "--stay-on-failure", FLAG, "the same, but only if it fails"),
        Arg(
            "all_keys", "--all-keys", FLAG, "give its program the prefix too, as muxctl in it needs"
        ),
        Arg("close", "--close", FLAG, "close the popup that is open instead"),
        Arg("tile", "--tile WHERE", _SIDES, "make that one a pane instead: right or down"),
        *(CWD, ENV, LINE, PROGRAM),
        examples=["popup --size 60%x20 --title top -- top", "popup --stay -- git status"],
        spawns=True,
        resumes=True,
        exclusive=("line", "argv", "close", "tile"),
    ),
    Command(
        "shell",
        "Run a program outside any pane; print its output and return its status",
        TARGET,
        Arg("detached", "-d --detached", FLAG, "do not wait for it, and discard its output"),
        *(CWD, ENV, LINE),
        Arg("argv", "-- CMD…", WORD, "the program and its arguments", many=True),
        Arg("input", "", FLAG, "it reads the caller's standard input"),
        examples=["shell -- git fetch", "shell -d -c 'sleep 60; muxctl message tea'"],
        spawns=True,
        either=("line", "argv"),
    ),
    Command(
        "menu",
        "Offer a few commands to choose from",
        Arg(
            "items",
            "ITEM…",
            CODE,
            "a label, a key and a command line for each",
            many=True,
            required=True,
        ),
        *(_TITLE, _AT),
        examples=["menu --title Pane Zoom z zoom Split s 'split --right'"],
        right=LOOK,
    ),
    Command(
        "message",
        "Show a line of text for a moment",
        Arg("text", "TEXT", TEXT, "the text", required=True),
        Arg("target", "TARGET", TEXT, TARGET.help, right=MANAGE),
        right=LOOK,
    ),
    Command(
        "table",
        "Look the client's next key up in a table of bindings",
        Arg("name", "TABLE", TEXT, "the table", required=True),
        right=LOOK,
    ),
    Command(
        "prompt",
        "Ask for a command, or for the last word of one",
        Arg("initial", "--initial TEXT", TEXT, "what the line starts out as"),
        Arg("selected", "--selected", FLAG, "typing replaces that text, unless it is edited first"),
        Arg("label", "--label TEXT", TEXT, "what to ask (default: the command)"),
        Arg("words", "-- WORD…", KEPT, "the command that the answer completes", many=True),
        examples=["prompt -- window --name"],
        right=LOOK,
    ),
    Command(
        "confirm",
        "Ask, and then run a command",
        Arg("label", "--label TEXT", TEXT, "what to ask (default: the command)"),
        Arg("words", "-- WORD…", KEPT, "the command", many=True, required=True),
        examples=["confirm -- kill main"],
        right=MANAGE,
    ),
    Command("numbers", "Show the panes' numbers; a digit or a letter picks one", right=LOOK),
    Command("clock", "Show the time in a pane, until any key", TARGET, right=LOOK),
    Command("messages", "List the latest messages that clients were shown"),
    Command("redraw", "Paint the terminal afresh", right=LOOK),
]

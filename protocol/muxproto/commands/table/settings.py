"""Commands that change how muxd behaves, and that print formats."""

from muxproto.commands.arguments import CODE, FLAG, KEPT, TEXT, Arg, Command
from muxproto.commands.rights import INSPECT
from muxproto.commands.table.common import ENV, JSON, TARGET

_OPTION = Arg("name", "OPTION", TEXT, "its name, or one of your own such as @mine", required=True)
_KEY = Arg("key", "KEY", TEXT, "such as x, C-a, M-Left or MouseDown3Pane", required=True)
_TABLE = Arg("table", "-T --table TABLE", TEXT, "prefix (default), root, copy, or one of your own")
_ACTION = (
    Arg("commands", "COMMAND…", CODE, "command lines, each in its own quotes", many=True),
    Arg("condition", "--if FORMAT", CODE, "only if this gives something other than 0"),
    Arg("shell_condition", "--if-shell LINE", CODE, "only if this shell line succeeds"),
    Arg("otherwise", "--else COMMAND", CODE, "what to run if not", many=True),
    Arg("words", "-- WORD…", CODE, "one command, as separate words", many=True),
)

COMMANDS = [
    Command(
        "set",
        "Set an option, for the whole server or on a target",
        _OPTION,
        Arg("value", "VALUE", KEPT, "the value; for a switch, also toggle", required=True),
        TARGET,
        Arg("append", "-a --append", FLAG, "add the text to the present value"),
        examples=["set base_index 1", "set remain_on_exit on %3", "set @project muxd main"],
    ),
    Command(
        "unset",
        "Take back a set, so that the option is inherited again",
        *(_OPTION, TARGET),
        examples=["unset remain_on_exit %3"],
    ),
    Command(
        "get",
        "Print an option, or all of them",
        Arg("name", "OPTION", TEXT, "its name"),
        *(TARGET, JSON),
        examples=["get status_left", "get @project main"],
        resumes=True,
        right=INSPECT,
    ),
    Command(
        "bind",
        "Give a key something to do",
        *(_KEY, _TABLE),
        Arg("repeat", "-r --repeat", FLAG, "it may be pressed again without the prefix"),
        Arg("note", "--note TEXT", TEXT, "what the list of bindings says of it"),
        *_ACTION,
        examples=["bind v 'split --right'", "bind --table root M-n window 'split -h'"],
        either=("commands", "words"),
    ),
    Command("unbind", "Take a key's binding away", _KEY, _TABLE, examples=["unbind %"]),
    Command(
        "bindings",
        "List the key bindings in force",
        Arg("table", "-T --table TABLE", TEXT, "only this table"),
        JSON,
        right=INSPECT,
    ),
    Command(
        "hook",
        "Run commands at each event of one kind; with none, stop doing so",
        Arg("event", "EVENT", TEXT, "a name that 'events' prints", required=True),
        *_ACTION,
        examples=["hook pane_exited 'message \"#{pane_id} has ended\"'", "hook pane_exited"],
        exclusive=("commands", "words"),
    ),
    Command("hooks", "List the hooks in force", JSON, right=INSPECT),
    Command(
        "env",
        "Change or print what new panes get in their environment",
        Arg("target", "TARGET", TEXT, "the session (default: all of them)"),
        ENV,
        Arg("remove", "-r --remove VARIABLE", TEXT, "keep this from new panes", many=True),
        Arg("unset", "-u --unset VARIABLE", TEXT, "take back -e or -r", many=True),
        JSON,
        examples=["env work -e AWS_PROFILE=staging", "env work"],
    ),
    Command(
        "format",
        "Expand a format, and print it",
        Arg("text", "TEXT", CODE, "the format", required=True),
        *(TARGET, JSON),
        examples=["format '#{pane_current_path}' main", "format '#{W:#I:#W }'"],
        right=INSPECT,
    ),
]

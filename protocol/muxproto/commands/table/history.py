"""The commands of muxd/features/history/."""

from muxproto.commands.arguments import FLAG, SHELL_LINE, TEXT, Arg, Command, Kind
from muxproto.commands.rights import LOOK, OWN, TYPE
from muxproto.commands.table.common import ALL_HOSTS, DURATION, JSON

_POSITIVE = Kind(int, lambda value: type(value) is int and 0 < value < 1 << 63, "1 or more")
_ID = Arg("id", "ID", _POSITIVE, "the command's id, from log or search", required=True)
_WHERE = Arg("target", "TARGET", TEXT, "a session, a window or a pane (default: every pane)")

COMMANDS = [
    Command(
        "log",
        "List the commands that have run, oldest first",
        _WHERE,
        Arg("failed", "--failed", FLAG, "only those whose status is not 0"),
        Arg(
            "since",
            "--since AGE",
            DURATION,
            "only those that have run within this time, such as 2h",
        ),
        Arg("limit", "-n --limit N", _POSITIVE, "only the newest N"),
        ALL_HOSTS,
        JSON,
        examples=["log", "log work --failed --since 1h"],
        resumes=True,
        right=LOOK,
    ),
    Command(
        "output",
        "Print a logged command's output, as the screen showed it",
        _ID,
        Arg("show", "--show", FLAG, "go to it in copy mode instead"),
        Arg("copy", "--copy", FLAG, "copy it instead"),
        Arg("pipe", "--pipe LINE", SHELL_LINE, "give it to a shell line instead", right=OWN),
        examples=["output 42", "output 42 --pipe 'grep -c FAILED'"],
        exclusive=("show", "copy", "pipe"),
        right=LOOK,
    ),
    Command(
        "rerun",
        "Type a logged command again in its pane",
        _ID,
        examples=["rerun 42"],
        right=TYPE,
    ),
    Command(
        "search",
        "Print the lines of every pane's history that match, newest first",
        Arg("pattern", "PATTERN", TEXT, "a regular expression", required=True),
        _WHERE,
        Arg("ignore_case", "-i --ignore-case", FLAG, "capitals match small letters"),
        Arg("fixed", "-F --fixed", FLAG, "the pattern is plain text"),
        Arg("limit", "-n --limit N", _POSITIVE, "only the newest N"),
        ALL_HOSTS,
        JSON,
        examples=["search 'Connection refused'", "search -i 'error|fail' work -n 20"],
        resumes=True,
        right=LOOK,
    ),
    Command(
        "choose-command",
        "Pick a logged command, to see, copy or pipe its output or to run it again",
        Arg("everywhere", "--everywhere", FLAG, "of every pane, and not only of this one"),
        right=LOOK,
    ),
    Command("choose-line", "Search every pane's history as you type, and go to a line", right=LOOK),
]

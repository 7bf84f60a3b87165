"""Commands for sessions."""

from muxproto.commands.arguments import FLAG, NAME, SECONDS, SIZE, TEXT, Arg, Command
from muxproto.commands.rights import INSPECT, LOOK, MANAGE, WATCH
from muxproto.commands.table.common import (
    CWD,
    ENV,
    FORMAT,
    JSON,
    PROGRAM,
    PROGRAM_LINE,
    REQUIRED_TARGET,
    TARGET,
)

COMMANDS = [
    Command(
        "attach",
        "Attach this terminal to a session, restoring or creating it if needed",
        Arg("name", "NAME", TEXT, "the session (default: main), or a window or pane to start in"),
        Arg("read_only", "-r --read-only", FLAG, "watch what exists, without typing or resizing"),
        Arg(
            "detach_others",
            "-d --detach-others",
            FLAG,
            "detach the session's other clients",
            right=MANAGE,
        ),
        Arg("no_create", "--no-create", FLAG, "fail if there is no such session"),
        PROGRAM,
        examples=["attach main", "attach -r build", "attach logs -- journalctl -f"],
        needs="terminal",
        spawns=True,
        right=WATCH,
    ),
    Command(
        "new",
        "Create a session",
        Arg("name", "NAME", NAME, "its name (default: main, or else the first free number)"),
        Arg("detached", "-d --detached", FLAG, "do not attach; print the name"),
        Arg("size", "--size COLSxROWS", SIZE, "its size until a client attaches (default: 80x24)"),
        Arg("window_name", "--window-name NAME", NAME, "the name of its window"),
        Arg("group", "--group SESSION", TEXT, "list the same windows as this session, from now on"),
        CWD,
        ENV,
        PROGRAM_LINE,
        PROGRAM,
        examples=["new work", "new web -d --cwd site -- python3 -m http.server"],
        spawns=True,
        exclusive=("group", "line", "argv"),
        right=MANAGE,
        prints="session",
    ),
    Command(
        "list",
        "List sessions",
        JSON,
        FORMAT,
        Arg(
            "saved",
            "--saved",
            FLAG,
            "list those that could come back after a reboot",
            right=INSPECT,
        ),
        Arg("all", "-a --all", FLAG, "those of this machine and of the config's hosts"),
        Arg("timeout", "--timeout SECS", SECONDS, "with --all, how long a host has (default: 5)"),
        Arg("hints", "", FLAG, "also send a notice that names the saved sessions"),
        alias="ls",
        resumes=True,
        exclusive=("format", "saved"),
        right=LOOK,
    ),
    Command(
        "detach",
        "Detach a session's clients",
        Arg("name", "NAME", TEXT, "the session", right=MANAGE),
        examples=["detach main"],
        right=LOOK,
    ),
    Command(
        "rename",
        "Rename a session or a window",
        REQUIRED_TARGET,
        Arg("name", "NEW", NAME, "the new name", required=True),
        examples=["rename main work", "rename work:0 editor"],
        right=MANAGE,
    ),
    Command(
        "resize",
        "Pin a size, or without one unpin it and fit the active client",
        TARGET,
        Arg("size", "COLSxROWS", SIZE, "the size to pin"),
        examples=["resize main 120x40", "resize main"],
        right=MANAGE,
    ),
    Command(
        "kill",
        "End a session, a window or a pane, or forget a saved session",
        REQUIRED_TARGET,
        examples=["kill work", "kill work:1", "kill %3"],
        right=MANAGE,
    ),
]


def may_create(args: dict[str, object]) -> bool:
    """Whether `attach` or `new` may make its session. Nobody wants to watch a new, idle shell."""
    return not (args.get("no_create") or (args.get("read_only") and not args.get("argv")))

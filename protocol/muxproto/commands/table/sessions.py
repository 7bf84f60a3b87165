"""Commands for sessions."""

from muxproto.commands.arguments import DATA, FLAG, NAME, PATH, SECONDS, SIZE, TEXT, Arg, Command
from muxproto.commands.table.common import CWD, ENV, FORMAT, JSON, PROGRAM, REQUIRED_TARGET, TARGET

COMMANDS = [
    Command(
        "attach",
        "Attach this terminal to a session, restoring or creating it if needed",
        Arg("name", "NAME", TEXT, "the session (default: main), or a window or pane to start in"),
        Arg(
            "read_only",
            "-r --read-only",
            FLAG,
            "watch what exists, without typing or resizing",
        ),
        Arg("detach_others", "-d --detach-others", FLAG, "detach the session's other clients"),
        Arg("no_create", "--no-create", FLAG, "fail if there is no such session"),
        PROGRAM,
        examples=["attach main", "attach -r build", "attach logs -- journalctl -f"],
        needs="terminal",
        spawns=True,
    ),
    Command(
        "new",
        "Create a session",
        Arg("name", "NAME", NAME, "its name (default: main, or else the first free number)"),
        Arg("detached", "-d --detached", FLAG, "do not attach; print the name"),
        Arg("size", "--size COLSxROWS", SIZE, "its size until a client attaches (default: 80x24)"),
        Arg("group", "--group SESSION", TEXT, "list the same windows as this session, from now on"),
        CWD,
        ENV,
        PROGRAM,
        examples=["new work", "new web -d --cwd site -- python3 -m http.server"],
        spawns=True,
        exclusive=("group", "argv"),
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
        ),
        Arg("all", "-a --all", FLAG, "those of this machine and of the config's hosts"),
        Arg("timeout", "--timeout SECS", SECONDS, "with --all, how long a host has (default: 5)"),
        Arg("hints", "", FLAG, "also send a notice that names the saved sessions"),
        alias="ls",
        changes=False,
        resumes=True,
        exclusive=("format", "saved", "all"),
    ),
    Command(
        "detach",
        "Detach a session's clients",
        Arg("name", "NAME", TEXT, "the session"),
        examples=["detach main"],
        changes=False,
    ),
    Command(
        "rename",
        "Rename a session or a window",
        REQUIRED_TARGET,
        Arg("name", "NEW", NAME, "the new name", required=True),
        examples=["rename main work", "rename work:0 editor"],
    ),
    Command(
        "resize",
        "Pin a size, or without one unpin it and fit the active client",
        TARGET,
        Arg("size", "COLSxROWS", SIZE, "the size to pin"),
        examples=["resize main 120x40", "resize main"],
    ),
    Command(
        "kill",
        "End a session, a window or a pane, or forget a saved session",
        REQUIRED_TARGET,
        examples=["kill work", "kill work:1", "kill %3"],
    ),
    Command(
        "restore",
        "Bring back the sessions that a reboot or a shutdown took",
        Arg("name", "NAME", TEXT, "one session (default: all that are not running)"),
        Arg("switch", "--switch", FLAG, "from inside muxd, also move to it"),
        examples=["restore", "restore work"],
        spawns=True,
    ),
    Command(
        "up",
        "Build what is missing of a workspace file's sessions, and attach",
        Arg("file", "FILE", PATH, "the workspace file", required=True),
        Arg("detached", "-d --detached", FLAG, "do not attach; print the sessions' names"),
        Arg("content", "", DATA, "what the file holds, from another machine"),
        examples=["up muxd.toml", "up ~/shop/muxd.toml -d"],
        spawns=True,
    ),
    Command(
        "save",
        "Write a session as a workspace file",
        Arg("target", "SESSION", TEXT, "the session", required=True),
        Arg("file", "FILE", PATH, "the file to write", required=True),
        Arg("force", "-f --force", FLAG, "replace a file that is there"),
        Arg("returned", "", FLAG, "return it, for the caller to write"),
        examples=["save work work.toml"],
    ),
]


def may_create(args: dict[str, object]) -> bool:
    """Whether `attach` or `new` may make its session. Nobody wants to watch a new, idle shell."""
    return not (args.get("no_create") or (args.get("read_only") and not args.get("argv")))

"""The commands and options of muxd/features/workspaces/."""

from muxproto.commands.arguments import DATA, FLAG, PATH, TEXT, Arg, Command

COMMANDS = [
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

"""The commands and options of muxd/features/workspaces/."""

from muxproto.commands.arguments import DATA, FLAG, PATH, TEXT, Arg, Command
from muxproto.commands.option import PANE, SERVER, Option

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
        Arg(
            "file", "FILE", PATH, "the workspace file, or a folder that has muxd.toml (default: .)"
        ),
        Arg("detached", "-d --detached", FLAG, "do not attach; print the sessions' names"),
        Arg("content", "", DATA, "what the file holds, from another machine"),
        examples=["up", "up ~/shop/muxd.toml -d"],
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

# fmt: off
OPTIONS = [
    Option("save_sessions", SERVER, "switch", True,
           "Keep a save on the disk, from which sessions come back after a reboot", ""),
    Option("save_history", PANE, "switch", False,
           "Save the screen and the history too, with any secrets in them", ""),
    Option("restore_commands", SERVER, "words", (),
           "Commands that a restored pane runs without waiting for Enter, by their first words",
           ""),
    Option("pane_name", PANE, "text", "", "Its name in lists, targets and workspace files",
           ""),
]
# fmt: on

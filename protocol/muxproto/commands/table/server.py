"""Commands for the server itself."""

from muxproto.commands.arguments import FLAG, PATH, TEXT, Arg, Command, one_of
from muxproto.commands.table.common import FORMAT, JSON, TARGET

_SHELL = Arg("shell", "SHELL", one_of("bash", "zsh", "fish"), "bash, zsh or fish", required=True)

COMMANDS = [
    Command("clients", "List attached clients", JSON, FORMAT, changes=False, resumes=True),
    Command("windows", "List windows", TARGET, JSON, FORMAT, changes=False, resumes=True),
    Command("panes", "List panes", TARGET, JSON, FORMAT, changes=False, resumes=True),
    Command("status", "Show the server and its counters", JSON, changes=False, resumes=True),
    Command("reload", "Go back to what the config file says"),
    Command(
        "upgrade",
        "Replace the server with the installed code, keeping every program",
        Arg("python", "--python PATH", PATH, "the Python that has it (default: muxctl's own)"),
        Arg("force", "-f --force", FLAG, "do not wait for hooks and shell commands to finish"),
        resumes=True,
    ),
    Command(
        "shutdown",
        "End every program and stop the server",
        Arg("forget", "--forget", FLAG, "remove its sessions from the save: 'restore' finds none"),
    ),
    Command(
        "relay",
        "Be the far end of 'muxctl -H HOST', which runs this through ssh",
        changes=False,
        needs="muxctl",
    ),
    Command(
        "completion",
        "Print a shell's script for Tab completion",
        _SHELL,
        Arg("words", "-- WORD…", TEXT, "used by the script: what to complete", many=True),
        examples=["completion bash"],
        changes=False,
        needs="muxctl",
    ),
    Command(
        "integration",
        "Print a shell's script for marking its prompts, commands and failures",
        _SHELL,
        examples=["integration bash"],
        changes=False,
        needs="muxctl",
    ),
    Command(
        "help",
        "List the commands, or explain one",
        Arg("command", "COMMAND", TEXT, "the command to explain"),
        changes=False,
    ),
]

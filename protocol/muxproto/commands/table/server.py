"""Commands for the server itself."""

from muxproto.commands.arguments import FLAG, NAME, PATH, TEXT, Arg, Command, InTmux, one_of
from muxproto.commands.rights import INSPECT, LOOK
from muxproto.commands.table.common import ALL_HOSTS, FORMAT, JSON, TARGET

_SHELL = Arg("shell", "SHELL", one_of("bash", "zsh", "fish"), "bash, zsh or fish", required=True)

COMMANDS = [
    Command("clients", "List attached clients", JSON, FORMAT, resumes=True, right=INSPECT),
    Command("windows", "List windows", TARGET, JSON, FORMAT, resumes=True, right=LOOK),
    Command("panes", "List panes", TARGET, ALL_HOSTS, JSON, FORMAT, resumes=True, right=LOOK),
    Command("status", "Show the server and its counters", JSON, resumes=True, right=INSPECT),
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
        tmux=InTmux("kill-server"),
    ),
    Command(
        "mcp",
        "Let an agent drive panes: serve the Model Context Protocol on standard input and output",
        Arg("read_only", "--read-only", FLAG, "offer only the tools that read"),
        Arg("session", "--session NAME", NAME, "reach no other session than this"),
        examples=["mcp --session agent"],
        needs="muxctl",
        right=LOOK,
    ),
    Command(
        "install",
        "With -H, put this muxd in your home on that host, and upgrade its server",
        needs="muxctl",
    ),
    Command(
        "relay",
        "Be the far end of 'muxctl -H HOST', which runs this through ssh",
        needs="muxctl",
        right=LOOK,
    ),
    Command(
        "completion",
        "Print a shell's script for Tab completion",
        _SHELL,
        Arg("words", "-- WORD…", TEXT, "used by the script: what to complete", many=True),
        examples=["completion bash"],
        needs="muxctl",
        right=LOOK,
    ),
    Command(
        "integration",
        "Print a script that marks prompts and commands, for a shell that muxd does not start",
        _SHELL,
        examples=["integration bash"],
        needs="muxctl",
        right=LOOK,
    ),
    Command(
        "help",
        "List the commands, or explain one",
        Arg("command", "COMMAND", TEXT, "the command to explain"),
        right=LOOK,
    ),
]

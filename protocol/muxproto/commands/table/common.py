"""Arguments that several commands take."""

from muxproto.commands.arguments import (
    CODE,
    FLAG,
    PATH,
    SECONDS,
    SETTING,
    SHELL_LINE,
    TEXT,
    WORD,
    Arg,
    Kind,
    one_of,
)
from muxproto.commands.rights import INSPECT

# What a pane's program can be doing, the most urgent first.
STATES = ("blocked", "error", "done", "working", "idle")
NEEDS_THE_USER = STATES[:3]

STATE = one_of(*STATES)
_TARGET_HELP = "SESSION[:WINDOW[.PANE]], or a pane id such as %3"
TARGET = Arg("target", "TARGET", TEXT, _TARGET_HELP)
REQUIRED_TARGET = Arg("target", "TARGET", TEXT, _TARGET_HELP, required=True)
ALL_HOSTS = Arg("all", "-a --all", FLAG, "also on each of the config's hosts")
JSON = Arg("json", "--json", FLAG, "print JSON")
FORMAT = Arg(
    "format", "-F --format FORMAT", CODE, "print this format for each, one to a line", right=INSPECT
)
PROGRAM = Arg(
    "argv", "-- CMD…", WORD, "the program and its arguments (default: a shell)", many=True
)
LINE = Arg("line", "-c LINE", SHELL_LINE, "a shell line, or several")
PROGRAM_LINE = Arg("line", "-c LINE", SHELL_LINE, "a line for the user's shell, in place of CMD")
CWD = Arg("cwd", "--cwd DIR", PATH, "the directory to start in")
ENV = Arg("env", "-e --env K=V", SETTING, "set an environment variable", many=True)
# The message of a pane that is blocked at a prompt with no echo.
WAITS_FOR_A_PASSWORD = "waits for a password"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def seconds_in(text: str) -> float:
    """Raises ValueError."""
    text = text.strip().lower()
    return float(text[:-1]) * _UNITS[text[-1]] if text[-1:] in _UNITS else float(text)


DURATION = Kind(seconds_in, SECONDS.good, "seconds, or a number and s, m, h, d or w, such as 90m")

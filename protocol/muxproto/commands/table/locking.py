"""The command and options of muxd/features/locking/."""

from muxproto.commands.arguments import TEXT, Arg, Command
from muxproto.commands.option import ANY_NUMBER, SESSION, Option

COMMANDS = [
    Command(
        "lock",
        "Hide attached terminals until `lock_command` has ended on each",
        Arg("target", "SESSION", TEXT, "lock only this session's clients"),
        examples=["lock", "lock main"],
    ),
]
# fmt: off
OPTIONS = [
    Option("lock_command", SESSION, "shell line", "",
           "A shell line that `lock` runs on the terminal, such as `vlock`", in_tmux="lock -np"),
    Option("lock_after_time", SESSION, ANY_NUMBER, 0,
           "Lock a session's clients after so many seconds with no key; 0 is never"),
]
# fmt: on

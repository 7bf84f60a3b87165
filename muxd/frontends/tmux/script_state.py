"""The state of a running script: its caller, default target, output and exit status."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from muxd.frontends.tmux.script import ParsedCommand
from muxd.model.objects import Client, WindowLink
from muxd.model.targets import Target
from muxd.operations.call import Call


class ScriptOutput:
    """Gathers what commands print, and their errors. Whoever made it passes those on."""

    def __init__(self) -> None:
        self.printed = bytearray()
        self.errors: list[str] = []

    def print(self, line: str) -> None:
        self.printed += os.fsencode(f"{line}\n")

    def error(self, message: str, command: ParsedCommand | None = None) -> None:
        self.errors += [message] if message else []

    def syntax_error(self, message: str) -> None:
        """tmux prints a file's syntax errors on standard output."""
        self.print(message)

    def begin(self, in_hook: bool = False) -> None:
        """A command is about to run."""

    def end(self) -> None:
        """The command has finished, or has done its part and now only waits."""

    async def flush(self) -> None:
        """Pass on what has gathered, if that can be done before the script ends."""

    def lines(self) -> list[str]:
        return self.printed.decode(errors="replace").splitlines()


class Warnings(ScriptOutput):
    """For a file that nobody is waiting on, where each error must say where it is."""

    def error(self, message: str, command: ParsedCommand | None = None) -> None:
        if message:
            self.errors.append(located(message, command))

    def syntax_error(self, message: str) -> None:
        self.errors.append(message)


def located(message: str, command: ParsedCommand | None) -> str:
    place = f"{command.file}:{command.line}: " if command and command.file else ""
    return message if message.startswith(place) else place + message


@dataclass
class ScriptState:
    """One caller, key, hook or config file, for as long as its commands run.

    `current` is the default target that earlier commands have set. If the caller is to attach its
    terminal once they are done, `attach` has the arguments for that, and `flags` the client's
    flags. A control client attaches through `join`.
    """

    call: Call
    output: ScriptOutput
    current: Target | None = None
    status: int = 0
    depth: int = 0
    in_hook: bool = False
    attach: dict[str, Any] | None = None
    flags: str = ""
    join: Callable[[WindowLink, bool], Client] | None = None
    # Called before blocking, with a token for resuming after an upgrade.
    waits: Callable[[object], None] = lambda _: None
    # That token, if an earlier server was waiting in the command that is to run.
    resume: Any = None
    # More variables for formats, such as a hook's.
    variables: dict[str, str] = field(default_factory=dict)

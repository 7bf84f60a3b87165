"""Whoever a script runs for: where it stands, where its output goes, and what came of it."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from muxd.server.call import Call
from muxd.server.clients.attachments import Attachments
from muxd.server.clipboard import Clipboard
from muxd.server.dispatch import Dispatcher
from muxd.server.endings import Endings
from muxd.server.folders import Folders
from muxd.server.jobs import Jobs
from muxd.server.launching import Launcher
from muxd.server.performing import Performer
from muxd.server.pipes import Pipes
from muxd.server.programs import Programs
from muxd.server.subprocesses import Subprocesses
from muxd.server.tasks import Tasks
from muxd.server.tmux.script import Command
from muxd.server.tmux.targets import Found
from muxd.server.tmux.unattended import Unattended
from muxd.server.workspaces.builder import Builder
from muxd.server.workspaces.saves import Saves
from muxd.session.model import Client, Window
from muxd.session.registry import Registry


class Controlled(Protocol):
    """What a command may ask of a client that is in control mode."""

    def notify(self, line: str) -> None: ...

    def set_flags(self, flags: list[str]) -> None: ...

    def set_pane_state(self, pane_id: str, state: str) -> None: ...

    def subscribe(self, name: str, about: str = "", format: str | None = None) -> None: ...


class Services(NamedTuple):
    """All that tmux's commands use. `messages` are the latest that clients were shown."""

    registry: Registry
    attachments: Attachments
    builder: Builder
    clipboard: Clipboard
    dispatcher: Dispatcher
    endings: Endings
    folders: Folders
    jobs: Jobs
    launcher: Launcher
    performer: Performer
    pipes: Pipes
    programs: Programs
    saves: Saves
    subprocesses: Subprocesses
    tasks: Tasks
    unattended: Unattended
    messages: deque[str]
    # By the id of their client.
    controls: dict[str, Controlled]


class Output:
    """Gathers what commands print, and their errors. Whoever made it passes those on."""

    def __init__(self) -> None:
        self.printed = bytearray()
        self.errors: list[str] = []

    def print(self, line: str) -> None:
        self.printed += os.fsencode(f"{line}\n")

    def error(self, message: str, command: Command | None = None) -> None:
        self.errors += [message] if message else []

    def syntax_error(self, message: str) -> None:
        """tmux prints a file's on standard output."""
        self.print(message)

    def begin(self, in_hook: bool = False) -> None:
        """A command is about to run."""

    def end(self) -> None:
        """The command has finished, or has done its part and now only waits."""

    async def flush(self) -> None:
        """Pass on what has gathered, if that can be done before the script ends."""

    def lines(self) -> list[str]:
        return self.printed.decode(errors="replace").splitlines()


class Warnings(Output):
    """For a file that nobody is waiting on, where each error must say where it is."""

    def error(self, message: str, command: Command | None = None) -> None:
        if message:
            self.errors.append(located(message, command))

    def syntax_error(self, message: str) -> None:
        self.errors.append(message)


def located(message: str, command: Command | None) -> str:
    place = f"{command.file}:{command.line}: " if command and command.file else ""
    return message if message.startswith(place) else place + message


@dataclass
class Asker:
    """One caller, key, hook or config file, for as long as its commands run.

    `current` is where earlier commands have taken it. If it is to attach its terminal once they
    are done, `attach` holds the arguments for that, and `flags` the client's flags. A control
    client attaches through `join`.
    """

    call: Call
    output: Output
    current: Found | None = None
    status: int = 0
    depth: int = 0
    in_hook: bool = False
    attach: dict[str, Any] | None = None
    flags: str = ""
    join: Callable[[Window, bool], Client] | None = None
    # Is told how a new server could take up the wait that is beginning, and `resume` is that again.
    waits: Callable[[object], None] = lambda _: None
    resume: Any = None
    # More variables for formats, such as a hook's.
    variables: dict[str, str] = field(default_factory=dict)

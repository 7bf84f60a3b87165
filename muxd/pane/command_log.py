"""What has run in one pane, and where its output lies. No I/O happens here."""

import math
import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from muxd.screen.numbering import Position

MAX_COMMANDS = 1000
# The characters that are kept of a line. A longer one cannot be run again.
MAX_LINE = 8192
# The prompts that are remembered between two commands, as when Enter is held down.
MAX_PROMPTS = 16

# How a command became known: from muxd's own shell integration, from `run`, from marks that any
# program could have printed, or from the PTY.
SHELL, RUN, MARKS, PTY = "shell", "run", "marks", "pty"

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# What bash and zsh take for a reference to their history.
_EVENT = re.compile(r"![^\s=(]")


class Check(NamedTuple):
    """The last characters of some output, which were on the screen, where a program could yet
    overwrite them: how many they were, their CRC-32, and the very last few."""

    length: int = 0
    crc: int = 0
    ending: str = ""


@dataclass(eq=False)
class LoggedCommand:
    """One line that a shell has run. It has no `seconds` until it has ended.

    `line` is empty if it is unknown, or `is_hidden` by a space before it. If it `is_typed`, it is
    exactly what the shell was given. Otherwise it is only what the screen or the system showed.
    `prompts` are the lines at which its prompt started, and any before that led to no command.
    """

    id: int
    source: str
    line: str
    cwd: str
    started: float
    is_typed: bool = False
    is_hidden: bool = False
    prompts: list[int] = field(default_factory=list)
    start: Position | None = None
    end: Position | None = None
    check: Check = Check()  # noqa: RUF009  # a tuple, which nobody can change
    seconds: float | None = None
    status: int | None = None
    # How many commands its pane had logged before it.
    index: int = 0
    # That of its `run`, while that lasts.
    token: str = ""

    @property
    def is_running(self) -> bool:
        return self.seconds is None

    @property
    def first_line(self) -> float:
        """That of its prompt. It is past all lines for a command that is on none."""
        return min([self.start.line, *self.prompts[-1:]]) if self.start else math.inf

    @property
    def has_control_characters(self) -> bool:
        """Other than a tab or a newline. If it were typed, each would be a key."""
        return bool(_CONTROL.search(self.line))

    @property
    def can_be_typed_again(self) -> bool:
        """As it stands. At a prompt, `!` means what it does not to `run`."""
        is_changed = self.has_control_characters or (
            self.source == RUN and _EVENT.search(self.line)
        )
        return self.is_typed and not is_changed

    def holds(self, line: int) -> bool:
        """Whether it was typed on this line, or printed it."""
        is_before_end = self.is_running or bool(self.end and Position(line) < self.end)
        return is_before_end and self.first_line <= line

    @property
    def duration(self) -> float:
        """So far."""
        return max(time.time() - self.started, 0) if self.seconds is None else self.seconds


@dataclass
class ShellState:
    """What the tracker knows of the shell between commands.

    `token` is the secret of muxd's own integration. `prompts` are those since the last command,
    and the latest ends at `prompt_end`. `runs` has the line of each `run` by its token.
    `measured` is the offset in the ring and the cursor's line at the latest mark.
    """

    token: str = ""
    is_at_own_prompt: bool = False
    is_at_marked_prompt: bool = False
    sends_starts: bool = False
    prompts: list[int] = field(default_factory=list)
    prompt_end: Position | None = None
    typed_by_muxd: str = ""
    runs: dict[str, str] = field(default_factory=dict)
    measured: tuple[int, int] | None = None


@dataclass
class Unread:
    """The cursor's line when the pane last went out of everyone's view, while it is out of view,
    and the `first` line that was printed unseen, from the user's return until they type there."""

    left_at: int | None = None
    first: int | None = None


class CommandIds:
    """Gives each command a number that no other in the server has."""

    def __init__(self) -> None:
        self.last = 0

    def take(self) -> int:
        self.last += 1
        return self.last


command_ids = CommandIds()


class CommandLog:
    """A pane's latest `commands`, oldest first. The pane owns it, and it outlasts a respawn.

    Several may be `running`, each inside the one before, as with `ssh` and what is typed there.
    `unsaved` has the index of each that has changed, until muxd/recovery/logs.py has seen that.
    """

    def __init__(self) -> None:
        self.commands: deque[LoggedCommand] = deque(maxlen=MAX_COMMANDS)
        self.running: list[LoggedCommand] = []
        self.shell = ShellState()
        self.unread = Unread()
        # Where the cursor was at each of the marks that scripts have taken lately.
        self.marks: dict[int, Position] = {}
        self.unsaved: set[int] = set()

    def add(self, command: LoggedCommand) -> None:
        command.index = self.commands[-1].index + 1 if self.commands else 0
        self.commands.append(command)
        self.unsaved.add(command.index)
        if command.is_running:
            self.running.append(command)

    def find(self, id: int) -> LoggedCommand | None:
        if self.commands and self.commands[0].id <= id <= self.commands[-1].id:
            return next((each for each in reversed(self.commands) if each.id == id), None)
        return None

    def prompts(self) -> list[int]:
        """The line of every prompt that is known, in order."""
        earlier = (line for command in self.commands for line in command.prompts)
        return sorted({*earlier, *self.shell.prompts})

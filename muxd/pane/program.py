"""The program in a pane, and what its PTY and the system tell about it."""

import os
import re
import select
import termios
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from muxd.base import system
from muxd.base.system import UNKNOWN_STATUS

_LAST_PROGRAM = re.compile(rb"(?:^|&&|;|\n)\s*(?:exec +|\w+=\S* +)*([\w./+-]+)(?![\w=])")


def known(status: int | None) -> int | None:
    return None if status == UNKNOWN_STATUS else status


def in_words(status: int | None) -> str:
    return "an unknown status" if known(status) is None else f"status {status}"


class Origin(NamedTuple):
    """How a pane was started, so that it can be again. With no `argv`, it ran the user's shell.

    `env` holds only the variables that were given for this pane, each as NAME=VALUE.
    """

    argv: tuple[bytes, ...] = ()
    cwd: bytes = b""
    env: tuple[bytes, ...] = ()
    terminal_type: str = "xterm"
    # Whether `argv` only has the user's shell run a line, so that the shell's name says nothing.
    is_line: bool = False

    @property
    def name(self) -> str:
        """Of the program. In a line, that is the first word of its last command."""
        words = self.argv[:1]
        if self.is_line:
            words = (*_LAST_PROGRAM.findall(self.argv[-1])[-1:], *words)
        return os.path.basename(b"".join(words[:1])).decode(errors="replace")


@dataclass
class Program:
    """The process that a pane runs, and the PTY that it runs on.

    `master` is None once the pane has let go of its PTY.
    """

    pid: int
    tty: str
    master: int | None
    status: int | None = None
    # The monotonic time at which this server heard of its exit.
    reaped_at: float = 0.0
    # The signal that ended it, if one did.
    signal: int = 0

    def hang_up(self) -> None:
        """Let go of the PTY."""
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def holds_terminal(self) -> bool:
        """A PTY has a foreground job until the leader of its session ends."""
        return self.master is not None and os.tcgetpgrp(self.master) > 0

    def foreground_pid(self) -> int:
        """The leader of the job that has the terminal."""
        try:
            job = 0 if self.master is None else os.tcgetpgrp(self.master)
        except OSError:
            job = 0
        return job or self.pid

    def terminal_settings(self) -> list[Any] | None:
        """The termios attributes that the program has set."""
        return None if self.master is None else termios.tcgetattr(self.master)

    def reads_keys(self) -> bool:
        """Whether the terminal is out of line mode, as it is for a shell's line editor."""
        settings = self.terminal_settings()
        return bool(settings and not settings[3] & termios.ICANON)

    def edits_line(self) -> bool:
        """Whether a line editor reads the keys, and not a question that one key answers.

        An editor wants to tell Enter from a newline, and `read` does not.
        """
        settings = self.terminal_settings()
        line_ends = settings[0] & (termios.ICRNL | termios.INLCR) if settings else 0
        return self.reads_keys() and line_ends != termios.ICRNL

    def may_echo(self) -> bool:
        """Whether keys that are typed now will show, through the terminal or a line editor."""
        settings = self.terminal_settings()
        return bool(settings and settings[3] & termios.ECHO) or self.edits_line()

    def reads_unechoed_line(self) -> bool:
        """Whether the foreground job waits for a line that will not show, as for a password."""
        settings = self.terminal_settings()
        if not settings or settings[3] & (termios.ICANON | termios.ECHO) != termios.ICANON:
            return False
        return any(map(system.may_read_terminal, self._members()))

    def is_reading(self) -> bool:
        """Whether a process of the foreground job is known to be blocked in a read of the PTY."""
        return any(system.reads_terminal(pid, self.tty) for pid in self._members())

    def awaits_keys(self) -> bool:
        """Whether the foreground job takes single keys, and may be waiting for one."""
        return self.reads_keys() and any(map(system.may_read_terminal, self._members()))

    def is_asleep(self) -> bool:
        """Whether part of the foreground job waits, and not for something that it has started."""
        return any(map(system.is_asleep, self._members()))

    def has_unread_output(self) -> bool:
        return self.master is not None and bool(system.poll_one(self.master) & select.POLLIN)

    def foreground_member(self) -> int:
        return self._in_front()[0]

    def shell_pid(self) -> int:
        """The shell that runs the foreground job or is that job, or else the pane's own program."""
        pid = self.foreground_member()
        while pid > 1 and pid != self.pid:
            # What a job is started from may be another user's, whose directory is hidden.
            if system.controls_jobs(pid) and system.process_directory(pid):
                return pid
            pid = system.parent(pid)
        return self.pid

    def name(self, origin: Origin | None = None) -> str:
        """Of the foreground job. Given its `origin`, a shell that runs a line is passed over."""
        argv = self._in_front()[1] if self.status is None else []
        if origin and origin.is_line and argv == list(origin.argv):
            others = (system.process_argv(pid) for pid in self._members())
            argv = next((each for each in others if each not in ([], argv)), [origin.name.encode()])
        name = os.path.basename(argv[0].partition(b" ")[0]) if argv else b"?"
        return name.lstrip(b"-").decode(errors="replace")

    def job_words(self, shell: int) -> list[list[bytes]]:
        """The whole command line of each process that this shell has started in the foreground."""
        job = self.foreground_pid()
        members = sorted(set(self._members()) if job != shell else ())
        started = (pid for pid in members if pid == job or system.parent(pid) == shell)
        return [argv for pid in started if (argv := system.process_argv(pid, whole=True))]

    def _in_front(self) -> tuple[int, list[bytes]]:
        """A live process of the foreground job, whose leader may have ended, as in `ls | less`."""
        for pid in self._members():
            if argv := system.process_argv(pid):
                return pid, argv
        return self.pid, system.process_argv(self.pid)

    def _members(self) -> Iterator[int]:
        """The processes of the foreground job, its leader first."""
        job = self.foreground_pid()
        for pid in chain([job], system.descendants(self.pid)):
            try:
                if os.getpgid(pid) == job:
                    yield pid
            except OSError:
                continue  # it has just ended

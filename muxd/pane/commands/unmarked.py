"""Logs the commands of a shell that sends no marks, by what its PTY shows.

A line begins where the cursor stood at its first key. Its command starts at Enter, and has ended
once the shell is found waiting again. Nobody says how it went.
"""

import os
import time

from muxd.base import system
from muxd.pane.command_log import MARKS, PTY, RUN, LoggedCommand
from muxd.pane.commands.tracker import Tracker
from muxd.pane.input import InputQueue
from muxd.pane.output import Output
from muxd.pane.program import Program
from muxd.screen.numbering import Position
from muxproto.text import printable

# A shell starts with its token in this variable, and removes that before it runs anything.
TOKEN_VARIABLE = b"MUXD_SHELL_TOKEN"


def has_integration(pid: int) -> bool:
    """A shell that another has started, or has become by `exec`, lacks it."""
    return TOKEN_VARIABLE in system.process_environment(pid)


class UnmarkedShell:
    """Watches one program's PTY for the tracker."""

    def __init__(
        self, tracker: Tracker, program: Program, output: Output, input: InputQueue
    ) -> None:
        self._tracker = tracker
        self._program = program
        self._output = output
        self._screen = output.screen
        self._input = input
        # The text of the shell's prompt, and its directory, when the last line was begun.
        self._prompt = self._cwd = ""
        # The process that had a line editor then, if any.
        self._editor = 0
        input.on_line = self._line_begins
        input.on_command = tracker.command_keys

    def _line_begins(self) -> None:
        """The first key of a line is about to be written."""
        tracker, shell = self._tracker, self._tracker.log.shell
        if self._screen.is_lent or self._screen.alternate or shell.is_at_own_prompt:
            return
        is_waiting = self.look()
        if (is_waiting or shell.prompts) and not (shell.prompt_end and tracker.entered_at):
            shell.prompt_end = tracker.position()
            tracker.entered_at = None
            before = self._screen.line_before_cursor()[1:]
            self._prompt = (
                self._prompt if self._prompt and before.endswith(self._prompt) else before
            )
            self._cwd = tracker.directory()
            self._editor = self._program.foreground_pid() if self._program.reads_keys() else 0

    def look(self) -> bool:
        """Starts or ends a command if it must. Returns whether such a shell waits for a line."""
        tracker, program, log = self._tracker, self._program, self._tracker.log
        innermost = log.running[-1] if log.running else None
        if (
            program.master is None
            or self._screen.is_lent
            or (innermost and innermost.source == RUN)
        ):
            return False
        job = program.foreground_pid()
        is_shell = system.controls_jobs(job)
        is_waiting = is_shell and self._waits(job)
        if innermost and innermost.source == PTY:
            if is_waiting:
                self._end(innermost)
            return is_waiting
        if (innermost and innermost.source == MARKS) or not (is_shell or job != program.pid):
            return False
        shell = job if is_shell else program.shell_pid()
        if (innermost or log.shell.is_at_own_prompt) and has_integration(shell):
            return False
        if log.shell.prompts and (is_shell or innermost or log.shell.sends_starts):
            return False  # its marks will tell
        if is_waiting and innermost:
            tracker.inner_shell_waits()
        is_entered = tracker.entered_at and log.shell.prompt_end
        if is_entered or not (is_shell or innermost):
            return self._start(shell, is_waiting)
        return is_waiting

    def _start(self, shell: int, is_waiting: bool) -> bool:
        tracker = self._tracker
        line = tracker.line_at_prompt() if tracker.entered_at else ""
        start = tracker.line_after_prompt() if tracker.entered_at else None
        if is_waiting and not line:
            tracker.log.shell.prompt_end = tracker.entered_at = None
            return True
        stages = (os.fsdecode(b" ".join(words)) for words in self._program.job_words(shell))
        source = MARKS if tracker.log.shell.prompts else PTY
        command = tracker.start(
            source,
            line or printable(" | ".join(stages)),
            cwd=self._cwd if line else "",
            start=start,
        )
        if is_waiting:
            self._end(command)
        return is_waiting

    def _waits(self, shell: int) -> bool:
        """Between two jobs of one line, the shell has the terminal but is not waiting."""
        program = self._program
        if self._input.is_unread or not system.waits_for_input(shell):
            return False
        # The builtin `read` waits too, but has no line editor, and may have the echo off.
        is_in_read = not program.reads_keys() and (
            shell == self._editor or program.reads_unechoed_line()
        )
        return not (is_in_read or program.has_unread_output())

    def _end(self, command: LoggedCommand) -> None:
        """Its output ends before the prompt. If that has changed, it is taken to fill its line."""
        end = self._tracker.position()
        if end:
            is_same = self._prompt and self._screen.line_before_cursor().endswith(self._prompt)
            end = Position(end.line, max(end.column - len(self._prompt), 0) if is_same else 0)
        at = time.time() - (time.monotonic() - self._output.printed_at)
        self._tracker.end(command, None, end, at)

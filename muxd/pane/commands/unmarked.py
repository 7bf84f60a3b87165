"""Logs the commands of a shell that sends no marks, by what its PTY shows.

A line begins where the cursor stood at its first key. Its command starts at Enter, and has ended
once the shell is found waiting again. Nobody says how it went.
"""

import math
import os
import time

from muxd.base import system
from muxd.pane.command_log import MARKS, PTY, RUN, SHELL, LoggedCommand
from muxd.pane.commands.tracker import Tracker
from muxd.pane.input import InputQueue
from muxd.pane.output import Output
from muxd.pane.program import Program
from muxd.screen.numbering import Position
from muxproto.text import printable

# A shell starts with its token in this variable, and removes that before it runs anything.
TOKEN_VARIABLE = b"MUXD_SHELL_TOKEN"
# The most lines that a prompt is taken to have above the cursor.
_TALLEST = 2
# A line that has not shown by this long after its Enter is taken to have no echo.
_ECHO_SECONDS = 0.3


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

    def _line_begins(self) -> None:
        """The first key of a line is about to be written."""
        tracker, shell = self._tracker, self._tracker.log.shell
        if self._screen.is_lent or self._screen.alternate:
            return
        if shell.is_at_own_prompt:
            if not self._program.has_unread_output():
                self._find_end_of_prompt()
            return
        is_at_prompt = self.look() or shell.is_at_marked_prompt
        self._input.is_line_begun = True  # the look may have ended a command
        if not is_at_prompt or (shell.prompt_end and tracker.entered_at):
            return  # this is a program's input, or the rest of an unfinished command
        shell.prompt_end = tracker.position()
        tracker.entered_at = None
        before = self._screen.line_before_cursor()[1:]
        if not (self._prompt and before.endswith(self._prompt)):
            self._prompt = before
        self._cwd = tracker.directory()
        self._editor = self._program.foreground_pid() if self._program.edits_line() else 0

    def _find_end_of_prompt(self) -> None:
        """Another hook may have left out its mark, and a job may have printed after that."""
        tracker, shell = self._tracker, self._tracker.log.shell
        if shell.prompt_end is None:
            shell.prompt_end = tracker.position() if self._screen.cursor[0] else None
        elif not (self._input.mid_line or tracker.entered_at):
            shell.prompt_end = tracker.position()

    def look(self) -> bool:
        """Starts or ends a command if it must. Returns whether such a shell waits for a line."""
        program, running = self._program, self._tracker.log.running
        if (
            program.master is None
            or self._screen.is_lent
            or (running and running[-1].source == RUN)
        ):
            return False
        job = program.foreground_pid()
        is_shell = system.controls_jobs(job)
        is_waiting = is_shell and self._waits(job)
        if running and running[-1].source != SHELL:
            # A mark may have come from a file, and then none will end the command that it started.
            unmarked = [each for each in running if each.source == PTY]
            unmarked = unmarked or [each for each in running[:1] if each.source == MARKS]
            if is_waiting and unmarked:
                self._end(unmarked[-1])
            return is_waiting
        if not is_shell and job == program.pid:
            return False
        return self._look_at_shell(job if is_shell else program.shell_pid(), is_shell, is_waiting)

    def _look_at_shell(self, pid: int, has_terminal: bool, is_waiting: bool) -> bool:
        """No command of this shell's is known to run. It may itself be another shell's command."""
        tracker, shell = self._tracker, self._tracker.log.shell
        is_inner = bool(tracker.log.running)
        if (is_inner or shell.is_at_own_prompt) and has_integration(pid):
            return False
        if shell.is_at_marked_prompt and (has_terminal or is_inner or shell.sends_starts):
            return False  # its marks will tell
        if self._is_echo_due(has_terminal):
            return False  # the echo will bring another look
        if is_waiting and is_inner:
            tracker.inner_shell_waits()
        if (tracker.entered_at and shell.prompt_end) or not (has_terminal or is_inner):
            return self._start(pid, is_waiting)
        return is_waiting

    def _is_echo_due(self, has_terminal: bool) -> bool:
        """Whether a line has been entered that the screen does not yet show to its end."""
        entered_at, start = self._tracker.entered_at, self._tracker.log.shell.prompt_end
        cursor = self._tracker.position() if entered_at else None
        if not (entered_at and start and cursor and cursor.line == start.line):
            return False
        return (
            time.time() - entered_at < _ECHO_SECONDS
            or (has_terminal and self._input.is_unread)
            or self._program.has_unread_output()
        )

    def _start(self, shell: int, is_waiting: bool) -> bool:
        tracker = self._tracker
        line = tracker.line_at_prompt() if tracker.entered_at else ""
        start = tracker.line_after_prompt() if tracker.entered_at else None
        if is_waiting and not line:
            tracker.log.shell.prompt_end = tracker.entered_at = None
            return True
        stages = (os.fsdecode(b" ".join(words)) for words in self._program.job_words(shell))
        command = tracker.start(
            PTY,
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
        if self._input.is_unread or not (system.waits_for_input(shell) or self._shows_prompt()):
            return False
        # The builtin `read` waits too, but has no line editor, and may have the echo off.
        is_in_read = (
            not program.edits_line() if shell == self._editor else program.reads_unechoed_line()
        )
        return not (is_in_read or program.has_unread_output())

    def _shows_prompt(self) -> bool:
        """A script's key can come after the prompt, and yet before the shell has begun to wait."""
        before = self._screen.line_before_cursor()[1:]
        if self._tracker.may_have_news:  # and so this may be what a command has printed
            return bool(self._prompt) and before.endswith(self._prompt)
        return bool(before)

    def _end(self, command: LoggedCommand) -> None:
        """Its output ends before the prompt. If that has changed, it is taken to fill its line."""
        end = self._tracker.position()
        if end:
            is_same = self._prompt and self._screen.line_before_cursor().endswith(self._prompt)
            end = Position(end.line, max(end.column - len(self._prompt), 0) if is_same else 0)
            shell = self._tracker.log.shell
            # A prompt's mark counts only if it is that of this very prompt.
            shell.is_at_marked_prompt &= (
                max(shell.prompts, default=-math.inf) >= end.line - _TALLEST
            )
            if shell.is_at_marked_prompt and not is_same:
                end = Position(shell.prompts[-1])
        at = time.time() - (time.monotonic() - self._output.printed_at)
        self._tracker.end(command, None, end, at)

"""Follows where one pane's user is and what they run, for the pane's plan."""

import math
import os
import re
import signal

from muxd.base import system
from muxd.features.workspaces.pending import PendingCommand
from muxd.features.workspaces.plans import commands
from muxd.features.workspaces.plans.plan import Command, PanePlan, kept_of
from muxd.pane.command_log import MARKS, SHELL, LoggedCommand
from muxd.pane.commands.unmarked import has_integration
from muxd.pane.input import InputQueue
from muxd.pane.pane import Pane
from muxd.process.shells import at_prompt, shell_of

# What ends by itself may have been ended by a shutdown, so it stays in the save for this long.
LINGER_SECONDS = 90.0
# What ends this soon after input was ended by that.
_ATTENDED_SECONDS = 2.0
# Input that is newer than this may not have had its effect yet.
_TAKES_EFFECT_SECONDS = 0.2
# In place of the id of a job that an earlier server saw, and that has ended since.
_UNKNOWN_JOB = 0
# A line that brings a stopped job back, and so says nothing of what that is.
_RESUMES = re.compile(r"(?:fg\b|%)[^;&|]*")
_MOST_JOBS = 16
_ENDED_FROM_OUTSIDE = {128 + each for each in (signal.SIGHUP, signal.SIGTERM, signal.SIGKILL)}


class PaneWatch:
    """What was last seen of one pane. The survey owns it. Its times are monotonic."""

    def __init__(self, pane: Pane) -> None:
        self.pane = pane
        self.history = os.urandom(8).hex()
        # Where no origin was recorded, the process has to tell.
        pid = pane.program.pid
        self._argv = pane.origin.argv if pane.origin.cwd else tuple(system.process_argv(pid, True))
        self._directory = pane.origin.cwd or system.process_directory(pid) or b"/"
        self._is_shell = not self._argv or commands.is_shell(self._argv)
        # The job in front, its command, and when it was first found to have ended.
        self._job = pid
        self._command: Command = ""
        self._job_ended_at: float | None = None
        # Whether that command is only the words of the job's processes.
        self._is_guess = False
        # The line and directory of each recent job, for when a stopped one is brought back.
        self._typed: dict[int, tuple[str, bytes]] = {}
        # The shell's directory by the kernel and by its own report, when it was last worked out.
        self._whereabouts: tuple[bytes, bytes] | None = None
        # Input up to this time had another effect, such as a `cd`, and so did not end a program.
        self._explained_until = -math.inf
        # Input up to this time has not ended the pane's shell, though it may have ended a job.
        self._outlived_until = -math.inf

    @property
    def deadline(self) -> float:
        """When to look again, though nothing happens."""
        return math.inf if self._job_ended_at is None else self._job_ended_at + LINGER_SECONDS

    def take_up(self, plan: PanePlan) -> None:
        """Go on from what an earlier server saw. Its job may have ended since."""
        self.history = plan.history or self.history
        if self._is_shell:
            self._directory = plan.directory
            self._command = plan.command
            self._is_guess = plan.is_guess
            job = self.pane.program.foreground_pid()
            self._job = _UNKNOWN_JOB if plan.command and job == self._job else job

    def was_ended_by_input(self) -> bool:
        """Whether the program ended just after input, and its status does not show a signal."""
        program = self.pane.program
        is_attended = program.reaped_at and self._had_input_before(program.reaped_at)
        is_outlived = self.pane.input.given_at <= self._outlived_until
        return bool(is_attended) and not is_outlived and program.status not in _ENDED_FROM_OUTSIDE

    def glance(self, now: float) -> None:
        """A shell that is back at its prompt, or runs a job, was not ended by the last input.

        That must be seen soon, since the input may have been `reboot`.
        """
        pane = self.pane
        pid = pane.program.pid
        given_at = pane.input.given_at
        if self._is_shell and given_at > max(self._outlived_until, now - _ATTENDED_SECONDS):
            has_job = (
                now - given_at > _TAKES_EFFECT_SECONDS and pane.program.foreground_pid() != pid
            )
            if has_job or ((shell := shell_of(pid)) and at_prompt(pane, pid, shell)):
                self._outlived_until = given_at

    def look(self, now: float, may_linger: bool = True) -> None:
        """Notes the job and directory."""
        program = self.pane.program
        if not self._is_shell or program.master is None or program.status is not None:
            self._job_ended_at = None
            return
        job, shell = program.foreground_pid(), program.shell_pid()
        if job == shell and self._job not in (job, program.pid):
            self._job_ended_at = ended_at = self._job_ended_at or now
            if may_linger and now < self.deadline and not self._had_input_before(ended_at):
                return
        self._job_ended_at = None
        # A shell stays where it is while its job runs, and one that is dying cannot say.
        whereabouts = (system.process_directory(shell), self.pane.screen.reported_directory)
        logged = _logged_in(self.pane, shell)
        if logged and job != shell and _is_what_runs(logged):
            self._typed[job] = logged.line, os.fsencode(logged.cwd)
            self._typed = dict([*self._typed.items()][-_MOST_JOBS:])
        typed = self._typed.get(job) if logged else None
        is_known = job == self._job != shell and self._command and not (typed and self._is_guess)
        if is_known or not whereabouts[0]:
            return
        before = (self._job, self._directory)
        self._job = job
        self._is_guess = not typed
        # A job that is brought back may be that of any earlier line.
        is_resumed = logged and _RESUMES.fullmatch(logged.line)
        lines = self.pane.log.commands if is_resumed else self.pane.log.running
        is_hidden = any(each.is_hidden for each in lines)
        # A job that has begun since `job` was read is left to the next look, which knows its id.
        self._command = "" if is_hidden or job == shell else _command_of(program.job_words(shell))
        if typed:
            self._whereabouts = None
            self._command, self._directory = typed
        elif self._command and (elsewhere := _started_in(job, other_than=whereabouts[0])):
            self._whereabouts = None
            self._directory = elsewhere
        elif whereabouts != self._whereabouts:
            self._whereabouts = whereabouts
            self._directory = self.pane.directory.current() or self._directory
        input = self.pane.input
        has_started = job != shell and _was_a_line(input)
        is_old = now - input.given_at > _TAKES_EFFECT_SECONDS
        if has_started or (is_old and before != (job, self._directory)):
            self._explained_until = input.given_at

    def plan(self, pending: PendingCommand | None, with_history: bool) -> PanePlan:
        """`pending` is a command that has yet to start in the pane."""
        options = self.pane.options.copy()
        name = str(options.pop("pane_name", ""))
        shell = (self._argv[0].lstrip(b"-"), *self._argv[1:]) if self._argv else ()
        # A pane may remain after its program, and what the user has ended must not be kept.
        is_over = self.pane.has_ended and self.was_ended_by_input()
        command = "" if is_over else self._command if self._is_shell else self._argv
        return PanePlan(
            self._directory,
            pending.command if pending else command,
            shell if self._is_shell else (),
            name,
            options=options,
            history=self.history if with_history else "",
            title=self.pane.given_title,
            kept=kept_of(self.pane),
            is_guess=pending.is_guess if pending else self._is_guess and bool(command),
        )

    def _had_input_before(self, end: float) -> bool:
        """Just before `end`, or after it: whoever types then has seen that the job is over."""
        return self.pane.input.given_at > max(self._explained_until, end - _ATTENDED_SECONDS)


def _logged_in(pane: Pane, shell: int) -> LoggedCommand | None:
    """The command that this shell runs. One that has only started the shell does not count."""
    # Marks that are not muxd's own may be from another host, inside the `ssh` that is wanted.
    running = reversed(pane.log.running)
    command = next((each for each in running if each.is_typed or each.source != MARKS), None)
    return command if command and (command.source != SHELL or has_integration(shell)) else None


def _was_a_line(input: InputQueue) -> bool:
    """Whether the last input ended with Enter, and has all been read."""
    return not input.mid_line and input.interrupted_at < input.given_at and not input.is_unread


def _is_what_runs(command: LoggedCommand) -> bool:
    fits = len(command.line.encode()) <= commands.MAX_LINE
    return fits and command.can_be_typed_again and not _RESUMES.fullmatch(command.line)


def _command_of(pipeline: list[list[bytes]]) -> Command:
    """A loop or a group runs in a copy of the shell, whose words say nothing of it."""
    return "" if any(map(commands.is_shell, pipeline)) else commands.of_job(pipeline)


def _started_in(job: int, other_than: bytes) -> bytes:
    """The job's directory if it was started in another one, as by `(cd build && make)`.

    A program that changed directory by itself does not count. Its $PWD shows that.
    """
    if (actual := system.process_directory(job)) in (other_than, b""):
        return b""
    spelled = system.process_environment(job).get(b"PWD", b"")
    return spelled if spelled and os.path.realpath(spelled) == actual else b""

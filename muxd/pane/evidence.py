"""Weighs all that is known of a pane's program, and gives its status. No I/O happens here.

There are three sources. The most trusted is what the program claims. Then come its progress bar and
the command log, and last what the PTY shows. muxd/features/attention/tracking.py feeds them in.
"""

import math
import signal
import time
from dataclasses import dataclass, field
from operator import attrgetter

from muxd.pane.status import BLOCKED, DONE, ERROR, IDLE, OUTCOMES, WORKING, Status, one_line
from muxproto.commands.table.common import WAITS_FOR_A_PASSWORD
from muxproto.text import duration, shortened

MAX_CLAIMS = 64
# Stands for any job that is a shell, since a prompt is no piece of work.
SHELL = 0
# Ctrl-C, Ctrl-Z and leaving a pager early, which are the user's own doing and no failure.
_BY_THE_USER = (128 + signal.SIGINT, 128 + signal.SIGTSTP, 128 + signal.SIGPIPE)
# The columns that a message gives to a command line.
_LONGEST_LINE = 120
_LASTING_AS_THE_JOB = (WORKING, BLOCKED, IDLE)


@dataclass
class Evidence:
    """What is known of one pane's program. The pane owns it, and it is saved as it stands.

    Times are monotonic, and None when no such thing is under way. Where a method takes `long`,
    that is the seconds that work must have taken for its success to count as `done`.
    """

    status: Status = field(default_factory=lambda: Status(since=time.time()))
    started: float = field(default_factory=time.monotonic)
    # By id, what the program has said of itself and its parts.
    claims: dict[str, Status] = field(default_factory=dict)
    bar: Status | None = None
    # How the last command ended, as far as muxd could tell, or as an earlier job had claimed.
    outcome: Status | None = None
    # The process group that was last seen in the foreground, and whether any has been since the
    # last command ended.
    job: int = SHELL
    has_seen_job: bool = False
    # Whether a shell has said that it runs a command.
    command_runs: bool = False
    has_rung: bool = False
    # The line at which it waits, if that matches one of `prompt_patterns`.
    question: str = ""
    reads_password: bool = False
    has_exited: bool = False
    # Whether muxd holds a command back there until the user presses Enter.
    awaits_enter: bool = False

    # What programs say

    def claim(self, id: str, status: Status | None) -> None:
        """With None, the claims of the parts beneath that id go too."""
        self.outcome = None
        self.claims.pop(id, None)
        if status is None:
            kept = (each for each in self.claims if id and not each.startswith(f"{id}/"))
            self.claims = {each: self.claims[each] for each in kept}
            return
        self.claims[id] = status
        if len(self.claims) > MAX_CLAIMS:
            del self.claims[next(iter(self.claims))]

    def reset(self) -> None:
        self.claim("", None)
        self.bar = None

    # What the command log has

    def command_started(self) -> None:
        """A new command clears the outcome of the last."""
        self._keep_only((WORKING, BLOCKED))
        self.outcome = None
        self.command_runs = True

    def command_ended(
        self, line: str, exit_status: int | None, seconds: float, long: float
    ) -> None:
        """Work that rang the bell as it ended wants to be noticed, however brief it was."""
        long = 0 if self.has_rung and long < math.inf else long
        self.prompted()
        self._finished(exit_status, seconds, long, one_line(shortened(line, _LONGEST_LINE)))

    def prompted(self) -> None:
        self.command_runs = self.has_seen_job = self.has_rung = self.reads_password = False
        self.question = ""

    def drop_claims_of_work(self) -> None:
        self._keep_only(OUTCOMES)

    # What the PTY shows

    def saw_job(self, job: int) -> None:
        """Another job is in the foreground. What was claimed at a prompt passes to it."""
        if self.job != SHELL:
            self._keep_only(OUTCOMES)
        self.job = job
        if job != SHELL and not self.has_seen_job:
            self.has_seen_job = True
            # What earlier work claimed of its end must not outrank what is learnt of this job.
            said = [each for each in (*self.claims.values(), self.bar) if each]
            ends = (each for each in said if each.state in OUTCOMES)
            self.outcome = min(ends, key=attrgetter("rank"), default=self.outcome)
            self._keep_only(_LASTING_AS_THE_JOB)

    def exited(self, exit_status: int | None, now: float, long: float) -> None:
        """The pane's own program has ended."""
        self._keep_only(OUTCOMES)
        self.command_ended("", exit_status, now - self.started, long)
        self.has_exited = True

    # What the user does

    def seen(self) -> None:
        """Someone has looked. A job that said it was done, and runs on, now counts as idle."""
        had_claims = bool(self.claims)
        self._keep_only(_LASTING_AS_THE_JOB)
        self.outcome = None
        self.has_rung = False
        if had_claims and not self.claims and self.job != SHELL:
            self.claims[""] = Status(IDLE)

    def conclude(self) -> None:
        """Bring `status` up to date. Each outcome has its own time, so a repeat is a change."""
        before, status = self.status, self._weighed()
        since = before.since if status.state == before.state else time.time()
        self.status = status if status.since else status._replace(since=since)

    def _weighed(self) -> Status:
        """A claim that work is over, or has not begun, does not hide a prompt for a password."""
        claimed = min(self.claims.values(), key=attrgetter("rank"), default=None)
        is_at_work = claimed and claimed.state in (WORKING, BLOCKED)
        if self.reads_password and not is_at_work:
            return Status(BLOCKED, WAITS_FOR_A_PASSWORD)
        if self.awaits_enter:
            return Status(BLOCKED, "waits for you to run its command")
        if (self.question or self.has_rung) and not claimed:
            return Status(BLOCKED, self.question or "rang the bell")
        if claimed and is_at_work and claimed.progress is None and self.bar:
            return claimed._replace(progress=self.bar.progress)
        running = Status(WORKING) if self.command_runs else None
        return claimed or self.bar or running or self.outcome or Status(IDLE)

    def _finished(self, exit_status: int | None, seconds: float, long: float, name: str) -> None:
        if exit_status in _BY_THE_USER:
            return
        if exit_status:
            message = f"exit status {exit_status}{f', after {name}' if name else ''}"
            self.outcome = Status(ERROR, message, since=time.time())
        elif seconds >= long:
            message = f"{name} finished after {duration(seconds)}".strip()
            self.outcome = Status(DONE, message, None, time.time(), exit_status is None)

    def _keep_only(self, states: tuple[str, ...]) -> None:
        self.claims = {id: each for id, each in self.claims.items() if each.state in states}
        self.bar = self.bar if self.bar and self.bar.state in states else None

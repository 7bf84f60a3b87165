"""Keeps each pane's status up to date, from what its program reports and what its PTY shows.

A *look* asks the kernel which job has the pane's PTY, and whether that job waits for input. Input
or output schedules a few looks. An idle pane gets none.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import trio

from muxd.base import system
from muxd.base.log import surviving
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.attention.questions import Questions
from muxd.model import events
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt
from muxd.pane import reports
from muxd.pane.command_log import PTY, LoggedCommand
from muxd.pane.events import BellRang, EvidenceChanged, LookedAt, Reported, StateChanged
from muxd.pane.evidence import SHELL, Evidence
from muxd.pane.pane import Follower, Pane
from muxd.pane.program import known
from muxd.pane.status import IDLE, OUTCOMES, Status
from muxproto.commands.table.common import NEEDS_THE_USER

# The seconds from input or output to each look. A shell echoes Enter before it starts the job, and
# a program may print its question before it turns the echo off.
_LOOKS = (0.1, 0.4, 1.2)
# Work that ends so soon after a user's key, or anyone's Ctrl-C, was ended by that.
_ATTENDED_SECONDS = 1.0
# An agent's hook can follow the agent's own report by this long, since it has a program to start.
_SAME_REPORT_SECONDS = 5.0
# A script's name comes after at most its interpreter and one word of flags.
_TO_A_SCRIPT = 3


@dataclass
class _Watch:
    """The timing of one pane's looks and reports. The times are monotonic."""

    # The first input or output since the last look, and how many looks have followed it.
    active_at: float = 0.0
    looks: int = len(_LOOKS)
    typed_at: float = -math.inf
    announced: Evidence | None = None
    # Whether the "program" or a "command" last said what the state is, and when.
    claimed_by: str = ""
    claimed_at: float = -math.inf
    # The last job that was only a `muxctl state`. What that says is about the rest of its line.
    reporter: int = SHELL
    has_rung: bool = False
    questions: Questions = field(default_factory=Questions)

    @property
    def due(self) -> float:
        return self.active_at + _LOOKS[self.looks]


class Attention(Service, Follower):
    """Feeds each pane's `Evidence`, and announces what follows from it."""

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        self._watches: dict[Pane, _Watch] = {}
        # The panes that have a look scheduled.
        self._scheduled: dict[Pane, _Watch] = {}
        self._sleep = trio.CancelScope()
        # By id, each client and the pane that it has focused.
        self._focuses: set[tuple[str, str]] = set()
        subscribe = registry.events.subscribe
        subscribe(events.PaneListed, self._pane_listed)
        subscribe(events.PaneReleased, self._pane_released)
        subscribe(events.ProgramEnded, self._program_ended)
        subscribe(events.PaneRespawned, self._pane_respawned)
        subscribe(events.SessionChanged, self._follow_focus)
        subscribe(BellRang, self._rang)
        subscribe(Reported, self._reported)
        subscribe(events.AwaitsEnter, self._awaits_enter)
        subscribe(ModelRebuilt, self._model_rebuilt)

    def start(self) -> None:
        self._tasks.start_vital("the watch on programs' states", self._run)

    def _model_rebuilt(self, _: ModelRebuilt) -> None:
        """The focus that a client had under the last server does not count as a new visit."""
        self._focuses = self._present_focuses()

    def declare(self, pane: Pane, status: Status) -> None:
        """The status from `state` replaces all that the program has reported."""
        words = system.process_argv(job := pane.program.foreground_pid())
        if b"state" in words and any(word.endswith(b"/muxctl") for word in words[:_TO_A_SCRIPT]):
            self._watches[pane].reporter = job
        self._look(pane)  # or the end of an earlier job would end this too
        with self._updating(pane) as evidence:
            status = self._merged(pane, status, "command")
            evidence.reset()
            evidence.has_rung = False
            if status != Status(IDLE) or evidence.job != SHELL:
                evidence.claim("", status)
        self._schedule_looks(pane)

    def _awaits_enter(self, event: events.AwaitsEnter) -> None:
        pane, awaits = event
        if pane in self._watches:
            with self._updating(pane) as evidence:
                evidence.awaits_enter = awaits

    # Events of panes

    def output_shown(self, pane: Pane) -> None:
        self._schedule_looks(pane)

    def input_queued(self, pane: Pane) -> None:
        self._schedule_looks(pane)
        if watch := self._watches.get(pane):
            watch.has_rung = False
            if not pane.input.mid_line and self._registry.option("prompt_patterns", pane):
                watch.questions.entered(pane)
        if pane.evidence.has_rung:
            with self._updating(pane) as evidence:
                evidence.has_rung = False

    def user_typed(self, pane: Pane) -> None:
        self._watches[pane].typed_at = time.monotonic()
        self._seen(pane)

    def _pane_listed(self, event: events.PaneListed) -> None:
        self._watches[event.pane] = _Watch()
        event.pane.follow(self)
        # So that the time of its first state is saved before the first look.
        self._registry.events.announce(EvidenceChanged(event.pane.id))
        self._schedule_looks(event.pane)

    def _pane_released(self, event: events.PaneReleased) -> None:
        self._watches.pop(event.pane, None)
        self._scheduled.pop(event.pane, None)

    def _pane_respawned(self, event: events.PaneRespawned) -> None:
        pane = self._registry.panes[event.pane]
        with self._updating(pane):
            pane.evidence = Evidence(pane.status)
        self._schedule_looks(pane)

    def _program_ended(self, event: events.ProgramEnded) -> None:
        """An exit sets no state if it is that of the user's shell, or a key has just caused it."""
        pane = event.pane
        now = time.monotonic()
        if pane not in self._watches or pane.evidence.has_exited:
            return
        done_after = self._done_after(pane, now) if pane.origin.argv else math.inf
        exit_status = known(pane.program.status) if done_after < math.inf else None
        with self._updating(pane) as evidence:
            evidence.exited(exit_status, now, done_after)

    def _follow_focus(self, _: events.SessionChanged) -> None:
        before = self._focuses
        self._focuses = self._present_focuses()
        for _client, id in self._focuses - before:
            if (pane := self._registry.panes.get(id)) and self._registry.is_focused(pane):
                self._seen(pane)

    def _present_focuses(self) -> set[tuple[str, str]]:
        """A client that has lost its link keeps its focus, so reconnecting is not a new visit."""
        clients = self._registry.all_clients()
        return {(each.id, each.pane.id) for each in clients if each.may_type}

    def _seen(self, pane: Pane) -> None:
        if watch := self._watches.get(pane):
            watch.has_rung = False  # a bell that still waits for its look has been seen too
        if pane.status.state in OUTCOMES or pane.evidence.outcome or pane.evidence.has_rung:
            with self._updating(pane) as evidence:
                evidence.seen()

    def _reported(self, event: Reported) -> None:
        pane = self._registry.panes.get(event.pane)
        if pane is None or pane not in self._watches:
            return
        with self._updating(pane) as evidence:
            # Output is read after it is written, so a job's last report can come after its end.
            if not (evidence.claims or evidence.bar) or self._job(pane) != SHELL:
                self._look_at_job(pane)
            for report in event.reports:
                match report:
                    case reports.Claim(id, status):
                        evidence.claim(id, status and self._merged(pane, status, "program"))
                    case reports.Bar(status):
                        evidence.bar = status
                    case reports.Reset():
                        evidence.reset()
                    case reports.Started(command) if command.source != PTY:
                        evidence.command_started()
                    case reports.Ended(command):
                        self._command_ended(pane, command)
                    case reports.Prompted():
                        evidence.prompted()
                self._conclude(pane)

    def _merged(self, pane: Pane, status: Status, source: str) -> Status:
        """A program and its hooks may both report one thing, each in its own words."""
        watch, now = self._watches[pane], time.monotonic()
        is_repeat = source != watch.claimed_by and now - watch.claimed_at < _SAME_REPORT_SECONDS
        if is_repeat and status.state == pane.status.state in NEEDS_THE_USER:
            return status._replace(message=pane.status.message)
        watch.claimed_by = source
        watch.claimed_at = now
        return status

    def _command_ended(self, pane: Pane, command: LoggedCommand) -> None:
        """A status is no failure just after an interrupt: fish then repeats an earlier one."""
        seconds = command.duration
        ended_at = time.monotonic() - (time.time() - command.started - seconds)
        was_interrupted = pane.input.interrupted_at > ended_at - min(_ATTENDED_SECONDS, seconds)
        # A shell that waits with no line editor may be in a `read` of the same line.
        if command.source != PTY or pane.program.reads_keys():
            pane.evidence.drop_claims_of_work()
        status = None if was_interrupted else command.status
        self._take_bell(pane, is_at_work=True)
        pane.evidence.command_ended(command.line, status, seconds, self._done_after(pane, ended_at))

    def _rang(self, event: BellRang) -> None:
        """A bell just after a key is an answer to that. Any other waits for a look, since the work
        that rang it may be about to end."""
        pane = self._registry.panes.get(event.pane)
        if pane and (watch := self._watches.get(pane)):
            is_answer = time.monotonic() - watch.typed_at < _ATTENDED_SECONDS
            watch.has_rung |= not is_answer and self._registry.option("monitor_bell", pane)

    def _take_bell(self, pane: Pane, is_at_work: bool) -> None:
        watch = self._watches[pane]
        pane.evidence.has_rung |= watch.has_rung and is_at_work
        watch.has_rung = False

    # Looking at the PTY

    async def _run(self) -> None:
        while True:
            with trio.CancelScope() as self._sleep:
                await trio.sleep(self._look_where_due())

    def _schedule_looks(self, pane: Pane) -> None:
        """This is on the path of every key and every slice of output, so it does little."""
        if (watch := self._watches.get(pane)) and watch.looks:
            watch.active_at = time.monotonic()
            watch.looks = 0
            self._scheduled[pane] = watch
            self._sleep.deadline = min(self._sleep.deadline, trio.current_time() + _LOOKS[0])

    def _look_where_due(self) -> float:
        """Returns the seconds until the next look."""
        now = time.monotonic()
        for pane, watch in list(self._scheduled.items()):
            if watch.due <= now:
                watch.looks += 1
                if watch.looks == len(_LOOKS):
                    del self._scheduled[pane]
                with surviving(f"a look at {pane.id}"):
                    self._look(pane)
                self._registry.events.announce(LookedAt(pane.id))
        return max(min((each.due for each in self._scheduled.values()), default=math.inf) - now, 0)

    def _look(self, pane: Pane) -> None:
        program = pane.program
        if program.master is None:
            return
        with self._updating(pane) as evidence:
            self._look_at_job(pane)
            if self._watches[pane].has_rung:
                is_shell = system.controls_jobs(program.foreground_pid())
                self._take_bell(pane, evidence.command_runs or not is_shell)
            is_read = not pane.input.is_unread
            evidence.reads_password = is_read and program.reads_unechoed_line()
            if is_read and not pane.screen.is_lent:
                patterns = self._registry.option("prompt_patterns", pane)
                evidence.question = self._watches[pane].questions.asked(pane, patterns)
        pane.look_for_commands()

    def _look_at_job(self, pane: Pane) -> None:
        if (job := self._job(pane)) != pane.evidence.job:
            pane.evidence.saw_job(job)

    def _job(self, pane: Pane) -> int:
        """The foreground job's id, or SHELL for a shell and for the pane's own program."""
        job = pane.program.foreground_pid()
        # Asked each time, since a job that has just been forked still looks like its shell.
        is_no_work = job in (pane.program.pid, self._watches[pane].reporter)
        return SHELL if is_no_work or system.controls_jobs(job) else job

    def _done_after(self, pane: Pane, now: float) -> float:
        """How long work that ends now must have taken, for its success to be reported."""
        last_key = max(self._watches[pane].typed_at, pane.input.interrupted_at)
        is_attended = now - last_key < _ATTENDED_SECONDS
        return math.inf if is_attended else float(self._registry.option("done_after", pane))

    # Announcing

    @contextmanager
    def _updating(self, pane: Pane) -> Iterator[Evidence]:
        """Surrounds a change to the pane's evidence, and announces what follows from it."""
        with self._registry.events.deferred():
            yield pane.evidence
            self._conclude(pane)
            if (watch := self._watches[pane]).announced != pane.evidence:
                watch.announced = replace(pane.evidence, claims=pane.evidence.claims.copy())
                self._registry.events.announce(EvidenceChanged(pane.id))

    def _conclude(self, pane: Pane) -> None:
        before = pane.status
        pane.evidence.conclude()
        state, message, progress, since, _ = pane.status
        if (state, since) != (before.state, before.since):
            self._registry.revision += 1
        if (state, message, since) != (before.state, before.message, before.since):
            self._registry.events.announce(
                StateChanged(pane.id, state, message, progress, before.state)
            )

"""Keeps each pane's status up to date, from what its program reports and what its PTY shows.

Nothing here polls. Input or output leads to a few looks at that pane's PTY, and then to none.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import trio

from muxd.base import system
from muxd.base.log import surviving
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model import events
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt
from muxd.pane import reports
from muxd.pane.events import EvidenceChanged, LookedAt, Reported, StateChanged
from muxd.pane.evidence import SHELL, Evidence
from muxd.pane.pane import Follower, Pane
from muxd.pane.program import known
from muxd.pane.status import IDLE, OUTCOMES, Status, one_line

# The seconds from input or output to each look. A shell echoes Enter before it starts the job, and
# a program may print its question before it turns the echo off.
_LOOKS = (0.1, 0.4, 1.2)
# Work that ends so soon after a user's key, or anyone's Ctrl-C, was ended by that.
_ATTENDED_SECONDS = 1.0


@dataclass
class _Watch:
    """The timing of one pane's looks. The times are monotonic."""

    # The first input or output since the last look, and how many looks have followed it.
    stirred_at: float = 0.0
    looks: int = len(_LOOKS)
    typed_at: float = -math.inf
    announced: Evidence | None = None

    @property
    def due(self) -> float:
        return self.stirred_at + _LOOKS[self.looks]


class Attention(Service, Follower):
    """Feeds each pane's `Evidence`, and announces what follows from it."""

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        self._watches: dict[Pane, _Watch] = {}
        # Those that are still owed a look.
        self._stirred: dict[Pane, _Watch] = {}
        self._sleep = trio.CancelScope()
        # By id, each client and the pane that it has focused.
        self._focuses: set[tuple[str, str]] = set()
        subscribe = registry.events.subscribe
        subscribe(events.PaneListed, self._pane_listed)
        subscribe(events.PaneReleased, self._pane_released)
        subscribe(events.ProgramEnded, self._program_ended)
        subscribe(events.PaneRespawned, self._pane_respawned)
        subscribe(events.SessionChanged, self._follow_focus)
        subscribe(Reported, self._reported)
        subscribe(events.AwaitsEnter, self._awaits_enter)
        subscribe(ModelRebuilt, self._take_as_known)

    def start(self) -> None:
        self._tasks.start_vital("the watch on programs' states", self._run)

    def _take_as_known(self, _: ModelRebuilt) -> None:
        """The clients of an earlier server have not just come to their panes."""
        self._focuses = self._present_focuses()

    def declare(self, pane: Pane, status: Status) -> None:
        """A script's word replaces all that the program has claimed."""
        self._look(pane, time.monotonic())  # or the end of an earlier job would end this too
        with self._weighing(pane) as evidence:
            evidence.claim("", None)
            evidence.bar = None
            if status != Status(IDLE) or evidence.job != SHELL:
                evidence.claim("", status)
        self._stir(pane)

    def _awaits_enter(self, event: events.AwaitsEnter) -> None:
        pane, awaits = event
        if pane in self._watches:
            with self._weighing(pane) as evidence:
                evidence.awaits_enter = awaits

    # What it hears of the panes

    def output_shown(self, pane: Pane) -> None:
        self._stir(pane)

    def input_queued(self, pane: Pane) -> None:
        self._stir(pane)

    def user_typed(self, pane: Pane) -> None:
        self._watches[pane].typed_at = time.monotonic()
        self._seen(pane)

    def _pane_listed(self, event: events.PaneListed) -> None:
        self._watches[event.pane] = _Watch()
        event.pane.follow(self)
        self._stir(event.pane)

    def _pane_released(self, event: events.PaneReleased) -> None:
        self._watches.pop(event.pane, None)
        self._stirred.pop(event.pane, None)

    def _pane_respawned(self, event: events.PaneRespawned) -> None:
        pane = self._registry.panes[event.pane]
        with self._weighing(pane):
            pane.evidence = Evidence(pane.status)
        self._stir(pane)

    def _program_ended(self, event: events.ProgramEnded) -> None:
        """The end of the user's shell is no outcome, and nor is one that a key has just caused."""
        pane, now = event.pane, time.monotonic()
        if pane not in self._watches or pane.evidence.has_exited:
            return
        long = self._long(pane, now) if pane.origin.argv else math.inf
        exit_status = known(pane.program.status) if long < math.inf else None
        with self._weighing(pane) as evidence:
            evidence.exited(exit_status, now, long)

    def _follow_focus(self, _: events.SessionChanged) -> None:
        before = self._focuses
        self._focuses = self._present_focuses()
        for _client, id in self._focuses - before:
            if (pane := self._registry.panes.get(id)) and self._registry.is_focused(pane):
                self._seen(pane)

    def _present_focuses(self) -> set[tuple[str, str]]:
        """A client that has lost its link keeps its focus, so its mere return is not a look."""
        clients = self._registry.all_clients()
        return {(each.id, each.pane.id) for each in clients if each.may_type}

    def _seen(self, pane: Pane) -> None:
        if pane.status.state in OUTCOMES or pane.evidence.outcome:
            with self._weighing(pane) as evidence:
                evidence.seen()

    def _reported(self, event: Reported) -> None:
        pane, now = self._registry.panes.get(event.pane), time.monotonic()
        if pane is None or pane not in self._watches:
            return
        with self._weighing(pane) as evidence:
            # Output is read after it is written, so a job's last words can come after its end.
            if not (evidence.claims or evidence.bar) or self._job(pane) != SHELL:
                self._look_at_job(pane, now)
            for report in event.reports:
                match report:
                    case reports.Claim(id, status):
                        evidence.claim(id, status)
                    case reports.Bar(status):
                        evidence.bar = status
                    case reports.CommandStarted():
                        evidence.command_started(now)
                    case reports.CommandEnded(exit_status):
                        self._command_ended(pane, exit_status, now)
                self._conclude(pane)

    def _command_ended(self, pane: Pane, exit_status: int | None, now: float) -> None:
        """A status is no failure just after an interrupt: fish then repeats an earlier one."""
        evidence = pane.evidence
        earliest = max(now - _ATTENDED_SECONDS, evidence.command_since or 0)
        was_interrupted = pane.input.interrupted_at > earliest
        evidence.command_ended(None if was_interrupted else exit_status, now, self._long(pane, now))

    # Looking at the PTY

    async def _run(self) -> None:
        while True:
            with trio.CancelScope() as self._sleep:
                await trio.sleep(self._look_where_due())

    def _stir(self, pane: Pane) -> None:
        """This is on the path of every key and every slice of output, so it does little."""
        if (watch := self._watches.get(pane)) and watch.looks:
            watch.stirred_at = time.monotonic()
            watch.looks = 0
            self._stirred[pane] = watch
            self._sleep.deadline = min(self._sleep.deadline, trio.current_time() + _LOOKS[0])

    def _look_where_due(self) -> float:
        """Returns the seconds until the next look."""
        now = time.monotonic()
        for pane, watch in list(self._stirred.items()):
            if watch.due <= now:
                watch.looks += 1
                if watch.looks == len(_LOOKS):
                    del self._stirred[pane]
                with surviving(f"a look at {pane.id}"):
                    self._look(pane, watch.stirred_at)
                self._registry.events.announce(LookedAt(pane.id))
        return max(min((each.due for each in self._stirred.values()), default=math.inf) - now, 0)

    def _look(self, pane: Pane, stirred_at: float) -> None:
        """Whatever has changed is put down to the moment of the input or output before it."""
        program = pane.program
        if program.master is None:
            return
        with self._weighing(pane) as evidence:
            self._look_at_job(pane, stirred_at)
            if evidence.job != SHELL:  # each time, since a job has its shell's name until it starts
                evidence.name = one_line(program.name())
            evidence.reads_password = program.reads_unechoed_line() and not pane.input.is_unread
            # Between two jobs of one line, the shell has the terminal but is not waiting.
            if (
                evidence.job == SHELL
                and evidence.job_since is not None
                and system.waits_for_input(program.foreground_pid())
                and not pane.has_unread_output()
            ):
                ended_at = max(stirred_at, pane.printed_at)
                evidence.saw_shell_wait(ended_at, self._long(pane, ended_at), program.reads_keys())

    def _look_at_job(self, pane: Pane, since: float) -> None:
        if (job := self._job(pane)) != pane.evidence.job:
            pane.evidence.saw_job(job, since)

    def _job(self, pane: Pane) -> int:
        """The pane's own program counts as a shell: it has nobody to give the terminal back to."""
        job = pane.program.foreground_pid()
        # Asked each time, since a job that has just been forked still looks like its shell.
        return SHELL if job == pane.program.pid or system.controls_jobs(job) else job

    def _long(self, pane: Pane, now: float) -> float:
        """How long work that ends now must have taken, for its success to be news."""
        last_key = max(self._watches[pane].typed_at, pane.input.interrupted_at)
        is_attended = now - last_key < _ATTENDED_SECONDS
        return math.inf if is_attended else float(self._registry.option("done_after", pane))

    # Announcing

    @contextmanager
    def _weighing(self, pane: Pane) -> Iterator[Evidence]:
        """Surrounds a change to the pane's evidence."""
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

"""Keeps the save on the disk: this server's sessions, and the dormant ones from before a reboot.

The save itself says whose each session is, so a new server learns all that it needs from there,
after a reboot, a crash and an upgrade alike.
"""

import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

import trio

from muxd.log import log
from muxd.server.facts import Facts
from muxd.server.workspaces.disk import Disk
from muxd.server.workspaces.survey import Survey
from muxd.session.events import ConfigChanged, SessionChanged
from muxd.session.registry import Registry
from muxd.workspace import writer
from muxd.workspace.dormant import set_aside
from muxd.workspace.folder import GENERATIONS
from muxd.workspace.plan import SessionPlan
from muxd.workspace.reader import read_saved
from muxproto import saves

# Changes that come within this of each other share a write.
_GATHERING_SECONDS = 0.5
# A command waits no longer than this for a slow disk.
_PATIENCE_SECONDS = 3.0
# The keeper gives a server two seconds to stop.
_LAST_WRITE_SECONDS = 1.5


class Saves:
    """Writes when a plan has changed, and not otherwise. Its task is `run`."""

    def __init__(
        self,
        registry: Registry,
        facts: Facts,
        survey: Survey,
        disk: Disk,
        write_histories: Callable[[], Awaitable[None]],
    ) -> None:
        self._registry, self._facts, self._survey, self._disk = registry, facts, survey, disk
        self._write_histories = write_histories
        self.dormant: dict[str, SessionPlan] = {}
        # What the disk holds, unless that is unknown.
        self._written: list[SessionPlan] | None = None
        self._problems: list[str] = []
        self._loaded, self._round_over = trio.Event(), trio.Event()
        self._due, self._sleep = math.inf, trio.CancelScope()
        self._restoring = ""
        self._is_discarding = self._is_stopping = False
        survey.on_change = self._write_soon
        registry.events.subscribe(ConfigChanged, lambda _: self._write_soon(False))
        registry.events.subscribe(SessionChanged, lambda event: self._make_way(event.session.name))

    async def until_loaded(self) -> None:
        if not self._loaded.is_set():
            with trio.move_on_after(_PATIENCE_SECONDS):
                await self._loaded.wait()

    def take_problems(self) -> list[str]:
        """What was wrong with the newest saves, for the first to restore from the one before."""
        problems, self._problems = self._problems, []
        return problems

    def restorable(self) -> dict[str, SessionPlan]:
        """By name: the dormant sessions, and those that linger though all their programs exited."""
        running = {session.number for session in self._registry.running()}
        plans = self._survey.plans() if self._loaded.is_set() else []
        return {plan.name: plan for plan in plans if plan.id not in running} | self.dormant

    def forget(self, plan: SessionPlan) -> None:
        if plan.saved_at is None:
            self._survey.forget(plan.id)
        else:
            self.dormant.pop(plan.name, None)
            self._write_soon(False)

    @contextmanager
    def restoring(self, plan: SessionPlan) -> Iterator[None]:
        """The plan is forgotten if the block succeeds."""
        self._restoring = plan.name
        try:
            yield
            self.forget(plan)
        finally:
            self._restoring = ""

    async def settle(self) -> None:
        """Waits a little for the disk to have what is true now."""
        over = self._round_over
        self._write_soon(True)
        with trio.move_on_after(_PATIENCE_SECONDS):
            await over.wait()

    async def listed(self) -> tuple[list[saves.Table], list[str]]:
        """The rows of `list --saved`, from the disk itself, and what is wrong there."""
        await self.settle()
        running = {session.name for session in self._registry.running()}
        as_rows = partial(saves.rows, instance=self._facts.instance, running=running)
        rows, _, problems = await self._disk.do(
            partial(saves.load, self._disk.folder.path, as_rows)
        )
        return rows, [*(problems or self._problems), *self._disk.failures.values()]

    def discard_own(self) -> None:
        """The user is ending all of this server's sessions."""
        self._is_discarding = True

    def stop(self) -> None:
        """Call this while the programs can still be looked at. The last write follows."""
        if self._loaded.is_set():
            self._survey.plans(looking_at_all=True)
        self._is_stopping = True

    async def run(self) -> None:
        try:
            await self._load()
            if self._registry.option("save_sessions"):
                await self._disk.do(self._disk.folder.remove_expired_neighbours)
            while True:
                await self._round()
                ahead = max(self._survey.deadline - time.monotonic(), _GATHERING_SECONDS)
                self._due = min(self._due, trio.current_time() + ahead)
                with trio.CancelScope(deadline=self._due) as self._sleep:
                    await trio.sleep_forever()
        finally:
            if self._is_stopping:
                with trio.move_on_after(_LAST_WRITE_SECONDS, shield=True):
                    if not self._loaded.is_set():
                        await self._load()
                    await self._round()
                    if not self._is_discarding:
                        await self._write_histories()
            # After a fault of our own nothing more is written, and nobody should wait for that.
            self._loaded.set()
            self._round_over.set()

    def _make_way(self, name: str) -> None:
        is_taken = name in self.dormant and name != self._restoring
        if is_taken and self._registry.option("save_sessions"):
            set_aside(self.dormant, name, self._registry.sessions)

    def _write_soon(self, at_once: bool) -> None:
        due = trio.current_time() + (0 if at_once else _GATHERING_SECONDS)
        if due < self._due:
            self._due = self._sleep.deadline = due

    async def _load(self) -> None:
        """At the start, and again if other saves turn up, so that no write hides those."""

        def plans_in(document: saves.Table) -> Iterator[SessionPlan]:
            return map(read_saved, saves.sessions_in(document, self._facts.instance))

        plans, _, self._problems = await self._disk.do(partial(self._disk.folder.load, plans_in))
        self.dormant |= {plan.name: plan for plan in plans if plan.saved_at is not None}
        if not self._loaded.is_set():
            self._survey.take_up(plan for plan in plans if plan.saved_at is None)
        self._written = plans
        for name in self._registry.sessions:
            self._make_way(name)
        self._loaded.set()
        for problem in self._problems:
            log(problem)

    def _plans(self) -> list[SessionPlan]:
        own, is_on = self._survey.plans(), self._registry.option("save_sessions")
        return [*(own if is_on and not self._is_discarding else ()), *self.dormant.values()]

    async def _round(self) -> None:
        """A write that fails is tried again at the next change."""
        over, self._round_over, self._due = self._round_over, trio.Event(), math.inf
        is_on, plans = self._registry.option("save_sessions"), self._plans()
        if plans != self._written and await self._disk.do(self._disk.folder.has_news):
            await self._load()
            plans = self._plans()

        def put() -> None:
            facts, now = self._facts, int(time.time())
            about = {"saved_at": now, "instance": facts.instance, "socket": facts.socket}
            histories = {pane.history for plan in plans for pane in plan.panes.values()}
            body = writer.save(plans, **about) if plans else None
            self._disk.folder.put(body, histories, GENERATIONS if is_on else 1)

        if plans != self._written:
            self._written = None
            if await self._disk.write("the sessions", put):
                self._written = plans
        over.set()

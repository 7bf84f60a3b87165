"""Keeps the save on the disk: this server's sessions, and the dormant ones from before a reboot.

The save itself says whose each session is, so a new server learns all that it needs from there,
after a reboot, a crash and an upgrade alike.
"""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import trio

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.workspaces.disk import RETRY_SECONDS, Disk
from muxd.features.workspaces.histories import Histories
from muxd.features.workspaces.news import News
from muxd.features.workspaces.plans import writer
from muxd.features.workspaces.plans.dormant import follow_window, set_aside, traces
from muxd.features.workspaces.plans.folder import GENERATIONS, Folder
from muxd.features.workspaces.plans.plan import SessionPlan
from muxd.features.workspaces.plans.reader import read_saved
from muxd.features.workspaces.survey import Survey
from muxd.model.events import ConfigChanged, SessionChanged
from muxd.model.registry import Registry
from muxd.process.keeper_link import KeeperLink
from muxproto.files import machine, saves

# Changes that come within this of each other share a write.
_GATHERING_SECONDS = 0.5
# A command waits no longer than this for a slow disk.
_PATIENCE_SECONDS = 3.0
# The last save takes as long as it needs, unless the disk finishes nothing for this long.
_HUNG_SECONDS = 5.0
# The keeper ends a stopping server that it has not heard from for two seconds.
_SIGN_OF_LIFE_SECONDS = 0.5


class Saves(Service):
    """Writes when a plan has changed, and not otherwise."""

    def __init__(
        self,
        registry: Registry,
        info: ServerInfo,
        survey: Survey,
        disk: Disk,
        histories: Histories,
        keeper: KeeperLink,
        tasks: Tasks,
    ) -> None:
        self._registry = registry
        self._info = info
        self._survey = survey
        self._disk = disk
        self._histories = histories
        self._keeper = keeper
        self._tasks = tasks
        self.dormant: dict[str, SessionPlan] = {}
        self.news = News(registry, self.dormant.keys, info.is_first_server)
        # The `traces` of every save that may be on the disk.
        self._traces: set[object] = set()
        self._writing = trio.Lock()
        # A folder that the saves have moved from, and that has yet to be emptied.
        self._left: Folder | None = None
        # What the disk holds, unless that is unknown.
        self._written: list[SessionPlan] | None = None
        self._texts: dict[int, tuple[SessionPlan, bytes]] = {}
        self._problems: list[str] = []
        self._loaded = trio.Event()
        self._round_over = trio.Event()
        self._due = math.inf
        self._sleep = trio.CancelScope()
        self._restoring = ""
        self._is_shut_down = False
        self._is_discarding = False
        self._is_stopping = False
        survey.on_change = self._write_soon
        registry.events.subscribe(ConfigChanged, lambda _: self._write_soon(False))
        registry.events.subscribe(
            SessionChanged, lambda event: self._set_aside_namesake(event.session.name)
        )

    async def until_loaded(self) -> None:
        if not self._loaded.is_set():
            with trio.move_on_after(_PATIENCE_SECONDS):
                await self._loaded.wait()

    def take_problems(self) -> list[str]:
        """Why the newest saves could not be read. Only the first caller gets this."""
        problems = self._problems
        self._problems = []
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

    def follow_window(self, old_id: str, new_id: str) -> None:
        """A window has been restored, and the saved sessions that share it must find it."""
        follow_window(self.dormant, old_id, new_id)
        self._survey.follow_window(old_id, new_id)

    @contextmanager
    def restoring(self, plan: SessionPlan) -> Iterator[None]:
        """The plan is forgotten if the block succeeds."""
        self._restoring = plan.name
        try:
            yield
            self.forget(plan)
        finally:
            self._restoring = ""

    async def settle(self) -> list[str]:
        """Saves now, and waits briefly for the write. Returns the warnings of failed writes."""
        over = self._round_over
        self._write_soon(True)
        with trio.move_on_after(_PATIENCE_SECONDS):
            await over.wait()
        return list(self._disk.failures.values())

    async def listed(self) -> tuple[list[saves.Table], list[str]]:
        """The rows of `list --saved`, from the disk itself, and what is wrong there."""
        await self.settle()
        running = {session.name for session in self._registry.running()}
        as_rows = partial(saves.rows, instance=self._info.instance, running=running)
        rows, _, problems = await self._disk.do(
            partial(saves.load, self._disk.folder.path, as_rows)
        )
        return rows, [*(problems or self._problems), *self._disk.failures.values()]

    def shut_down(self, forgets: bool) -> None:
        """The user is ending all of this server's sessions."""
        self._is_shut_down = True
        self._is_discarding = forgets

    async def move(self) -> None:
        """Moves to the folder that the environment now names, which may have saves already."""
        await self.until_loaded()
        with trio.move_on_after(_PATIENCE_SECONDS):
            async with self._writing:
                old = self._disk.folder
                new = await self._disk.do(partial(Folder, self._info.socket))
                if old.path == new.path:
                    return
                with suppress(OSError):  # the next write reports it
                    await self._disk.do(partial(new.take_histories_of, old))
                self._disk.folder = new
                self._left = old
                await self._load()
        self._write_soon(True)

    async def _write_last(self) -> None:
        """Writes the sessions and histories, for a server that is about to end."""

        def extend() -> None:
            patience.deadline = trio.current_time() + _HUNG_SECONDS

        async def keep_asking_for_time() -> None:
            while True:
                self._keeper.send("still_saving")
                await trio.sleep(_SIGN_OF_LIFE_SECONDS)

        with trio.move_on_after(_HUNG_SECONDS) as patience:
            self._disk.on_done = extend
            async with trio.open_nursery() as nursery:
                nursery.start_soon(keep_asking_for_time)
                await self._round()
                if not self._is_discarding:
                    await self._histories.write_all()
                nursery.cancel_scope.cancel()

    def _look_at_programs(self) -> None:
        if self._loaded.is_set():
            self._survey.plans(looking_at_all=True)

    def stop(self) -> None:
        """Call this while the programs can still be looked at. The last write follows."""
        self._look_at_programs()
        self._is_stopping = True

    def start(self) -> None:
        self._tasks.start("the saves", self._run)
        self._tasks.start_vital("the watch for signals", self._save_on_signal)

    async def _save_on_signal(self) -> None:
        """An init system may signal the keeper and the server together, or the server first.

        Unless the keeper stops this server meanwhile, the signal is then a crash like any other.
        """
        stopping = (signal.SIGTERM, signal.SIGHUP)
        fatal = [each for each in stopping if signal.getsignal(each) != signal.SIG_IGN]
        for each in fatal:  # for when this task has ended, and the last save is being written
            signal.signal(each, lambda *_: None)
        with trio.open_signal_receiver(*fatal) as signals:
            number = await anext(signals)
            if self._is_stopping:
                return  # a second last write would take over `on_done`, and let the first time out
            self._look_at_programs()
            await self._write_last()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    async def _run(self) -> None:
        try:
            async with self._writing:
                await self._load()
            if self._registry.option("save_sessions"):
                await self._disk.do(self._disk.folder.remove_expired_neighbours)
            while True:
                await self._round()
                ahead = max(self._survey.deadline - time.monotonic(), _GATHERING_SECONDS)
                ahead = min(ahead, RETRY_SECONDS) if self._written is None else ahead
                self._due = min(self._due, trio.current_time() + ahead)
                with trio.CancelScope(deadline=self._due) as self._sleep:
                    await trio.sleep_forever()
        finally:
            if self._is_stopping:
                with trio.CancelScope(shield=True):
                    await self._write_last()
            # After a fault of our own nothing more is written, and nobody should wait for that.
            self._loaded.set()
            self._round_over.set()

    def _set_aside_namesake(self, name: str) -> None:
        is_taken = name in self.dormant and name != self._restoring
        if is_taken and self._registry.option("save_sessions"):
            self.news.set_aside(name, set_aside(self.dormant, name, self._registry.sessions))

    def _write_soon(self, at_once: bool) -> None:
        due = trio.current_time() + (0 if at_once else _GATHERING_SECONDS)
        if due < self._due:
            self._due = self._sleep.deadline = due

    async def _load(self) -> None:
        """At the start, and again if other saves turn up, so that no write hides those."""

        # A save from before 0.3.0 may hold secrets, and does not say which machine it is from.
        is_outdated = False

        def plans_in(document: saves.Table) -> Iterator[SessionPlan]:
            nonlocal is_outdated
            is_outdated = "hardware" not in document
            return map(read_saved, saves.sessions_in(document, self._info.instance))

        plans, _, self._problems = await self._disk.do(partial(self._disk.folder.load, plans_in))
        self.dormant |= {plan.name: plan for plan in plans if plan.saved_at is not None}
        if not self._loaded.is_set():
            self._survey.take_up(plan for plan in plans if plan.saved_at is None)
        self._written = None if is_outdated else plans
        if plans:
            # The older saves have not been read. No plan has this, so the next write purges them.
            self._traces.add(object())
        for name in self._registry.sessions:
            self._set_aside_namesake(name)
        self._loaded.set()
        for problem in self._problems:
            log(problem)

    def _plans(self) -> list[SessionPlan]:
        own = self._survey.plans()
        is_on = self._registry.option("save_sessions")
        if self._is_shut_down:
            own = [replace(plan, was_stopped=True) for plan in own]
        return [*(own if is_on and not self._is_discarding else ()), *self.dormant.values()]

    async def _round(self) -> None:
        async with self._writing:
            over = self._round_over
            self._round_over = trio.Event()
            self._due = math.inf
            if not self._loaded.is_set():
                await self._load()
            plans = self._plans()
            if plans != self._written and await self._disk.do(self._disk.folder.has_news):
                await self._load()
                plans = self._plans()
            if plans != self._written or self._left:
                await self._write(plans)
            over.set()

    async def _write(self, plans: list[SessionPlan]) -> None:
        folder, left = self._disk.folder, self._left
        present = traces(plans)
        generations = GENERATIONS if self._registry.option("save_sessions") else 1
        purges = not self._traces <= present

        def put() -> None:
            about = {"instance": self._info.instance, "socket": self._info.socket}
            body = writer.save(
                plans, self._texts, saved_at=int(time.time()), hardware=machine.hardware(), **about
            )
            histories = {pane.history for plan in plans for pane in plan.panes.values()}
            folder.put(body if plans else None, histories, generations, purges)
            if left:
                left.put(None, set(), 0)

        self._written = None
        self._traces |= present  # a write that fails may have left something
        if await self._disk.write("the sessions", put):
            self._written = plans
            self._traces = present
            self._left = None

"""Keeps a plan of each session up to date, for the save.

A machine that shuts down ends the programs first and the server last, and that must not empty the
save. So a pane leaves its plan at once only if it was killed, or ended just after input. Any other
*lingers*: it stays in the plan for `LINGER_SECONDS`.
"""

import math
import time
from collections.abc import Callable, Iterable, Set
from copy import copy

from muxd.base.server_info import ServerInfo
from muxd.features.workspaces.pending import PendingCommands
from muxd.features.workspaces.plans.dormant import follow_window
from muxd.features.workspaces.plans.lingering import with_lingering
from muxd.features.workspaces.plans.plan import SessionPlan, WindowPlan, kept_of
from muxd.features.workspaces.watch import LINGER_SECONDS, PaneWatch
from muxd.model import cells, events
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.pane.events import LookedAt
from muxd.pane.pane import Pane

# A user who exits the last pane of a window or a session also ends what lingers in it. But that
# exit may really be part of a shutdown, so panes that ended within this long before it are spared.
_SHUTDOWN_SECONDS = 15.0


class Survey:
    """Listens to the model, and calls `on_change` with whether the save should follow at once."""

    def __init__(self, registry: Registry, info: ServerInfo, pending: PendingCommands) -> None:
        self._registry = registry
        self._instance = info.instance
        self._pending = pending
        self.on_change: Callable[[bool], None] = lambda _: None
        self.watches: dict[str, PaneWatch] = {}
        # Sessions and panes go by their numbers. A pane lingers until a monotonic time.
        self._plans: dict[int, SessionPlan] = {}
        self._lingering: dict[int, float] = {}
        # Since the plans were last made: the panes to look at, and the sessions to plan again.
        self._dirty: set[str] = set()
        self._changed: set[int] = set()
        # The panes that the user ended, each with a time. If one took its window or session with
        # it, the panes that linger there until no later than that time go too.
        self._ended_by_user: dict[int, float] = {}
        self._killed: set[int] = set()
        subscribe = registry.events.subscribe
        subscribe(events.PaneListed, lambda event: self._watch(event.pane))
        subscribe(events.PaneRespawned, lambda event: self._watch(registry.panes[event.pane]))
        subscribe(events.PaneExited, self._pane_exited)
        subscribe(events.PaneReleased, self._pane_released)
        subscribe(events.SessionKilled, lambda event: self.forget(event.number))
        subscribe(events.SessionChanged, self._session_changed)
        subscribe(events.ConfigChanged, self._config_changed)
        subscribe(LookedAt, lambda event: self._look_soon(event.pane))

    @property
    def deadline(self) -> float:
        """When a plan will change though nothing happens."""
        jobs = (watch.deadline for watch in self.watches.values())
        return min([*self._lingering.values(), *jobs], default=math.inf)

    def take_up(self, plans: Iterable[SessionPlan]) -> None:
        """Takes the plans of this keeper's last server. Panes that have gone since then linger."""
        for plan in plans:
            self._plans[plan.id] = plan
            self._changed.add(plan.id)
            for number, pane in plan.panes.items():
                if watch := self.watches.get(f"%{number}"):
                    watch.take_up(pane)
                if not (number in self._ended_by_user or self._is_running(number)):
                    self._lingering[number] = time.monotonic() + LINGER_SECONDS

    def plans(self, looking_at_all: bool = False) -> list[SessionPlan]:
        now = time.monotonic()
        self._look(now, looking_at_all)
        if expired := {number for number, until in self._lingering.items() if until <= now}:
            self._lingering = {k: until for k, until in self._lingering.items() if k not in expired}
            self._changed |= self._plans.keys()
        running = {session.number: session for session in self._registry.running()}
        for number in self._changed:
            if plan := self._planned(number, running.get(number)):
                self._plans[number] = plan
            else:
                self._plans.pop(number, None)
        # Whoever makes a new session of that name has no use for one that has exited.
        names = {session.name for session in running.values()}
        plans = sorted(self._plans.items())
        self._plans = {k: plan for k, plan in plans if k in running or plan.name not in names}
        self._changed = set()
        self._ended_by_user = {}
        self._killed = set()
        return list(self._plans.values())

    def forget(self, number: int) -> None:
        """Drop a session that no longer runs, with all that lingers in it."""
        self._killed.add(number)
        self._changed.add(number)
        self.on_change(True)

    def follow_window(self, old_id: str, new_id: str) -> None:
        follow_window(self._plans, old_id, new_id)

    def id_of(self, window: WindowLink) -> str:
        """The window's id in a plan, which no window from before a reboot has."""
        return self._instance + window.id

    def exact_plan(self, session: Session) -> SessionPlan:
        """As it is at this moment, with nothing that lingers."""
        watches = {pane.id: copy(self.watches[pane.id]) for pane in session.panes()}
        for watch in watches.values():
            watch.pane.look_for_commands()
            watch.look(time.monotonic(), may_linger=False)
        return self._session_plan(session, watches)

    # Events

    def _watch(self, pane: Pane) -> None:
        watch = PaneWatch(pane)
        if earlier := self.watches.get(pane.id):
            watch.history = earlier.history
        self.watches[pane.id] = watch
        self._lingering.pop(pane.number, None)
        self._dirty.add(pane.id)

    def _look_soon(self, id: str) -> None:
        if watch := self.watches.get(id):
            watch.glance(time.monotonic())
            self._dirty.add(id)
            self.on_change(False)

    def _config_changed(self, event: events.ConfigChanged) -> None:
        if event.touches("save_history"):
            self._changed |= self._plans.keys()

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._changed.add(event.session.number)
        self.on_change(False)

    def _pane_exited(self, event: events.PaneExited) -> None:
        watch = self.watches[event.pane]
        if self._is_running(number := watch.pane.number):  # it remains in its window
            return
        if watch.was_ended_by_input():
            self._ended_by_user[number] = time.monotonic() + LINGER_SECONDS - _SHUTDOWN_SECONDS
            self.on_change(True)
        else:
            self._lingering[number] = time.monotonic() + LINGER_SECONDS

    def _pane_released(self, event: events.PaneReleased) -> None:
        if self.watches.pop(event.pane.id, None) and event.pane.number not in self._lingering:
            self._ended_by_user.setdefault(event.pane.number, math.inf)
            self.on_change(True)

    def _is_running(self, number: int) -> bool:
        """Whether the pane is in a session that has not exited."""
        window = self._registry.window_of(f"%{number}")
        return window is not None and window.session.exit_status is None

    # Making plans

    def _look(self, now: float, at_all: bool) -> None:
        dirty = self._dirty
        self._dirty = set()
        for id, watch in self.watches.items():
            if not (at_all or id in dirty or watch.deadline <= now):
                continue
            if watch.pane.screen.is_lent:  # a look would wait for the thread that has it
                self._look_soon(id)
                continue
            watch.look(now)
            links = self._registry.windows[watch.pane].links
            self._changed.update(link.session.number for link in links)

    def _planned(self, number: int, session: Session | None) -> SessionPlan | None:
        now = self._session_plan(session, self.watches) if session else None
        if (before := self._plans.get(number)) is None or not self._lingering:
            return now
        if number in self._killed:
            return None
        lingering = self._still_lingering(before.panes.keys(), has_gone=now is None)
        own = {window.id for window in now.windows} if now else set()
        for window in (each for each in before.windows if each.id not in own):
            followers = {key for key, floating in window.floats.items() if floating.follows}
            has_moved = any(map(self._is_running, window.panes.keys() - followers))
            staying = set() if has_moved else self._still_lingering(window.panes.keys(), True)
            lingering -= window.panes.keys() - staying
        return with_lingering(now, before, lingering)

    def _still_lingering(self, panes: Set[int], has_gone: bool) -> set[int]:
        """Which of a window's or session's panes linger. Ending that by hand ends them too."""
        limits = (self._ended_by_user[key] for key in self._ended_by_user.keys() & panes)
        limit = max(limits, default=0) if has_gone else 0
        return {key for key in self._lingering.keys() & panes if self._lingering[key] > limit}

    def _session_plan(self, session: Session, watches: dict[str, PaneWatch]) -> SessionPlan:
        current = session.current
        return SessionPlan(
            session.name,
            session.directory or b"/",
            tuple(self._window_plan(each, each is current, watches) for each in session.windows),
            options=session.options.copy(),
            group=session.group,
            id=session.number,
            kept=kept_of(session),
        )

    def _window_plan(
        self, window: WindowLink, is_current: bool, watches: dict[str, PaneWatch]
    ) -> WindowPlan:
        option = self._registry.option
        return WindowPlan(
            window.size,
            cells.measured(window.tree, window.size).node(),
            {
                pane.number: watches[pane.id].plan(
                    self._pending.of(pane), option("save_history", pane)
                )
                for pane in window.panes
            },
            window.focus.number,
            window.zoomed.number if window.zoomed else None,
            window.name,
            window.index,
            is_current,
            is_pinned=window.pinned is not None,
            kept=kept_of(window, window.contents),
            options=window.options.copy(),
            id=self.id_of(window),
            floats={pane.number: floating for pane, floating in window.floats.items()},
        )

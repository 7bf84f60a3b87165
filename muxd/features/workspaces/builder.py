"""Builds a session from a plan. All its programs start first, and it then appears in one change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import trio

from muxd.base.log import log
from muxd.features.workspaces import matching
from muxd.features.workspaces.disk import Disk
from muxd.features.workspaces.logs import restore_log
from muxd.features.workspaces.matching import Present
from muxd.features.workspaces.pending import Awaited, PendingCommands
from muxd.features.workspaces.placing import add_to_session, join_group, make_session
from muxd.features.workspaces.plans.commands import is_listed, without_commands
from muxd.features.workspaces.plans.plan import PanePlan, SessionPlan
from muxd.features.workspaces.plans.variables import with_variables
from muxd.features.workspaces.saves import Saves
from muxd.features.workspaces.starting import Started, Starter
from muxd.features.workspaces.survey import Survey
from muxd.model import layout
from muxd.model.objects import Session
from muxd.operations.call import Call
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.pane.worker_thread import in_thread
from muxd.process.keeper_link import KeeperLink
from muxd.process.launching import Launcher
from muxd.recovery.restore import BUILDING
from muxd.settings import Options
from muxproto.text import date_and_time, printable, quoted
from muxproto.wire.errors import NotFound

_PIECE = 16 << 10


class Built(NamedTuple):
    """The session, its new panes by their keys in the plan, and what could not be as planned."""

    session: Session
    panes: dict[int, Pane]
    troubles: list[str]


class Builder:
    """For `up` and `restore`. Its caller holds the programs' lock, `creating`."""

    def __init__(
        self,
        keeper: KeeperLink,
        programs: Programs,
        launcher: Launcher,
        pending: PendingCommands,
        saves: Saves,
        survey: Survey,
        disk: Disk,
    ) -> None:
        self._programs = programs
        self._launcher = launcher
        self._pending = pending
        self._keeper = keeper
        self._saves = saves
        self._survey = survey
        self._disk = disk

    async def bring_up(self, call: Call, plan: SessionPlan) -> Built:
        session = call.registry.sessions.get(plan.name)
        if session is None or session.exit_status is not None:
            return await self._build(call, plan, None, Present({}, {}), is_asked_for=True)
        present = matching.present(plan, session)
        built = await self._build(call, plan, session, present, is_asked_for=True)
        remarks = [
            f"{call.registry.target_of(pane)} is left as it is, in place of {quoted(command)}"
            for pane, command in matching.stand_ins(plan, present).items()
            if pane in call.registry.windows
        ]
        return built._replace(troubles=remarks + built.troubles)

    async def restore_for_attach(self, call: Call, name: str | None) -> Session | None:
        """Restores the session of this name, or else the newest, if a reboot ended it."""
        if not call.registry.option("save_sessions"):
            return None
        await self._saves.until_loaded()
        taken = (plan for plan in self._saves.dormant.values() if not plan.was_stopped)
        wanted = (plan for plan in taken if plan.name == name or not (name or plan.was_named))
        if (plan := max(wanted, key=attrgetter("saved_at", "id"), default=None)) is None:
            return None
        return (await self.restore(call, plan, plan.name, greets=True)).session

    async def restore(
        self, call: Call, saved: SessionPlan, name: str, greets: bool = False
    ) -> Built:
        """Restores it as `name`. With `greets`, the focused pane says that it was restored."""
        renamed = replace(saved, name=name)
        plan, troubles = await in_thread(partial(with_variables, renamed), may_abandon=True)
        registry = call.registry
        greeting = (self._greeting(saved) if greets else []) + troubles
        listed = {self._survey.id_of(window): window for window in registry.windows.values()}
        shared = {at: listed[each.id] for at, each in enumerate(plan.windows) if each.id in listed}
        sessions = (link.session for each in shared.values() for link in each.links)
        with self._saves.restoring(saved):
            if member := next((s for s in sessions if plan.group and s.group == plan.group), None):
                built = Built(join_group(registry, plan, member), {}, [])
            else:
                built = await self._build(
                    call,
                    plan,
                    None,
                    Present(shared, {}),
                    greeting=greeting,
                    has_its_variables=not troubles,
                )
        for window in (each for each in plan.windows if each.focus in built.panes):
            restored = registry.windows[built.panes[window.focus]]
            self._saves.follow_window(window.id, self._survey.id_of(restored))
            for key, pane in window.panes.items():
                # The new pane keeps the old history file, until it has written a newer one.
                watch = self._survey.watches[built.panes[key].id]
                watch.history = pane.history or watch.history
        return built._replace(troubles=troubles + built.troubles)

    def _greeting(self, plan: SessionPlan) -> list[str]:
        when = date_and_time(plan.saved_at)
        restored = f"session {printable(plan.name)} is restored, as it was at {when}"
        return [*self._saves.take_problems(), restored, *self._saves.news.take_all(but=plan.name)]

    async def _build(
        self,
        call: Call,
        plan: SessionPlan,
        session: Session | None,
        present: Present,
        is_asked_for: bool = False,
        greeting: Sequence[str] = (),
        has_its_variables: bool = True,
    ) -> Built:
        """Unless the plan's commands are asked for, only those in `restore_commands` may run."""
        registry = call.registry
        started: dict[int, Started] = {}
        options = plan.options if is_asked_for else without_commands(plan.options)
        allowed = registry.option("restore_commands") if has_its_variables else ()
        starter = Starter(
            self._programs, self._launcher, call, _settings(call, plan, session, options)
        )
        self._keeper.put(BUILDING, registry.next_pane)
        try:
            for at, window in enumerate(plan.windows):
                rects = layout.arrange(window.tree, window.size)[0]
                rects |= {key: each.inner(window.size) for key, each in window.floats.items()}
                is_linked = session is None and at in present.windows
                for key, pane in () if is_linked else window.panes.items():
                    if key not in present.panes and key not in started:
                        is_wanted = is_asked_for and not pane.is_guess
                        may_run = is_wanted or is_listed(pane.command, allowed)
                        started[key] = await starter.start(pane, rects[key].size, may_run)
                        await self._show_history(started[key].pane, pane, plan)
            _check_still_there(call, plan, session, present)
            new = {key: each.pane for key, each in started.items()}
            if session:
                add_to_session(registry, plan, session, present, new)
            else:
                session = make_session(registry, plan, present.windows, new)
        except BaseException:
            for each in started.values():
                self._programs.release(each.pane)
            self._keeper.drop(BUILDING)
            raise
        for line in greeting:
            session.current.focus.notice(f"[muxd] {line}")
        if new:
            log(f"session {session.name} got {len(new)} panes from a plan")
        troubles = self._adopt_panes(call, plan, started, present.panes | new)
        self._keeper.drop(BUILDING)
        return Built(session, new, troubles)

    def _adopt_panes(
        self, call: Call, plan: SessionPlan, started: dict[int, Started], panes: dict[int, Pane]
    ) -> list[str]:
        plans = plan.panes
        all_troubles = []
        ids = {plans[key].name: pane.id for key, pane in panes.items()}
        for key, (pane, pending, troubles) in started.items():
            for trouble in troubles:
                pane.notice(f"[muxd] {trouble}")
                all_troubles.append(f"{call.registry.target_of(pane)}: {trouble}")
            if pending and not troubles and (after := plans[key].after):
                pending = pending._replace(after=Awaited(ids[after.pane], after.text))
            self._pending.add(pane, pending)
            self._programs.adopt(pane)
        return all_troubles

    async def _show_history(self, pane: Pane, plan: PanePlan, session: SessionPlan) -> None:
        read = partial(self._disk.folder.history, plan.history)
        if plan.history and (old := await self._disk.do(read)):
            restore_log(pane, await self._disk.do(partial(self._disk.folder.log, plan.history)))
            for at in range(0, len(old), _PIECE):
                pane.screen.line_numbers()  # before the history can drop any that are uncounted
                pane.output.take(old[at : at + _PIECE])
                await trio.lowlevel.checkpoint()
            when = date_and_time(session.saved_at)
            pane.notice(f"[muxd] everything above is old: it was saved at {when}")


def _settings(call: Call, plan: SessionPlan, session: Session | None, options: Options) -> Session:
    """A stand-in with the options and variables that the session's programs start with."""
    session = session or Session(call.registry.next_session + 1, plan.name, 0, options=options)
    return replace(session, environment=session.environment | plan.environment)


def _check_still_there(
    call: Call, plan: SessionPlan, session: Session | None, present: Present
) -> None:
    """Programs take a moment to start, and other commands run meanwhile."""
    has_gone = session is not None and session not in call.registry.running()
    if has_gone or any(
        window not in window.links or session not in (None, window.session)
        for window in present.windows.values()
    ):
        raise NotFound(f"session {quoted(plan.name)} was changed meanwhile: try again")

"""Starts the program of one planned pane, and says in the pane what could not be as planned."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from muxd.features.workspaces.pending import PendingCommand
from muxd.features.workspaces.plans.commands import words_of
from muxd.features.workspaces.plans.plan import PanePlan, give_kept
from muxd.model.objects import Session, Size
from muxd.operations.call import Call
from muxd.operations.programs import Programs, check_can_start
from muxd.pane.directory import nearest
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher
from muxproto.text import quoted
from muxproto.wire.errors import SpawnFailed

_LAST_RESORT = (b"/bin/sh",)


class Started(NamedTuple):
    """A pane that is not yet read, its command if that has to wait, and what went wrong."""

    pane: Pane
    pending: PendingCommand | None
    troubles: list[str]


class Starter:
    """Starts panes for one caller. `session` has the settings, and need not be listed yet."""

    def __init__(
        self, programs: Programs, launcher: Launcher, call: Call, session: Session
    ) -> None:
        self._programs = programs
        self._launcher = launcher
        self._call = call
        self._session = session

    async def start(self, plan: PanePlan, size: Size, may_run: bool) -> Started:
        """A command never runs by itself in another directory than its own."""
        directory = nearest(plan.directory)
        troubles = []
        if directory != plan.directory:
            why = "cannot be entered" if os.path.lexists(plan.directory) else "does not exist"
            troubles.append(f"{quoted(plan.directory)} {why}, so this is {quoted(directory)}")
        words = plan.command if isinstance(plan.command, tuple) else ()
        launch = self._launch(plan, words, directory) if words else None
        # Only the shell knows its PATH, so a typed command is checked only if it gives a path.
        typed = [each for each in words_of(plan.command)[:1] if "/" in each]
        if checked := launch or (typed and self._launch(plan, [os.fsencode(typed[0])], directory)):
            try:
                check_can_start(checked)
            except SpawnFailed as error:
                troubles.append(str(error))
        is_due = may_run and not (troubles or plan.after)
        # Its own program if that is due, or else the first of these shells that starts.
        own_program = [words] if words and is_due else []
        *choices, last = dict.fromkeys([*own_program, plan.shell, (), _LAST_RESORT])
        for argv in choices:
            try:
                pane = await self._prepare(plan, argv, directory, size)
                break
            except SpawnFailed as error:
                troubles.append(str(error))
        else:
            pane = await self._prepare(plan, argv := last, directory, size)
        must_wait = plan.command and [argv] != own_program
        is_due = is_due and not troubles
        pending = PendingCommand(plan.command, launch, is_due, is_guess=plan.is_guess)
        return Started(pane, pending if must_wait else None, troubles)

    async def _prepare(
        self, plan: PanePlan, argv: Sequence[bytes], directory: bytes, size: Size
    ) -> Pane:
        launch = self._launch(plan, argv, directory)
        pane = await self._programs.prepare(launch, self._session.name, size)
        give_settings(pane, plan)
        return pane

    def _launch(self, plan: PanePlan, argv: Sequence[bytes], directory: bytes) -> Launch:
        given = plan.environment.items()
        settings = [b"%s=%s" % (name, value) for name, value in given if value is not None]
        launch = self._launcher.launch(self._call, self._session, [*argv], directory, settings)
        for name in (name for name, value in given if value is None):
            launch.env.pop(name, None)
        return launch


def give_settings(pane: Pane, plan: PanePlan) -> None:
    pane.options = plan.options | ({"pane_name": plan.name} if plan.name else {})
    give_kept(plan.kept, pane)
    if plan.title:
        pane.give_title(plan.title)

"""Runs the commands of one client's keys, and opens again what an earlier server had open."""

from collections.abc import Callable, Mapping
from functools import partial

import trio

from muxd.base.log import surviving
from muxd.clients.scene_state import DialogState, SceneState
from muxd.clients.viewer import Viewer
from muxd.input.actions import Action, Await, ModeUsed, Run
from muxd.input.chooser import TextViewer
from muxd.input.dialogs import Dialog, LostDialog, PaneMode
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices

# Keys wait no longer than this for the command before them.
_COMMAND_SECONDS = 1.0


class KeyCommands:
    """Commands run in the `nursery`. `act` carries out what a key does if it runs none."""

    def __init__(
        self, viewer: Viewer, nursery: trio.Nursery, act: Callable[[list[Action]], None]
    ) -> None:
        self._viewer = viewer
        self._nursery = nursery
        self._act = act

    async def start(self, run: Run) -> bool:
        """Returns when later keys need wait no longer, with whether the commands have gone well.

        They always wait for the condition of a key that may pass, or they would overtake it.
        """
        if may_pass(run):
            run = await self._viewer.decided(run)
        if not run.binding:
            self._pass_on(run)
            return False
        finished = trio.Event()
        has_failed = False

        async def perform() -> None:
            nonlocal has_failed
            pass_on = partial(self._pass_on, run)
            has_failed = not await self._viewer.perform(run, finished.set, pass_on)
            finished.set()

        self._nursery.start_soon(perform)
        with trio.move_on_after(_COMMAND_SECONDS):
            await finished.wait()
        return finished.is_set() and not has_failed

    async def wait_for(self, job: Await) -> None:
        with trio.move_on_after(_COMMAND_SECONDS):
            await job.is_under_way()

    async def reopen(self, state: SceneState, panes: Mapping[str, Pane]) -> None:
        """A mode that clients share may have been opened again by another of them."""
        viewer, scene = self._viewer, self._viewer.scene
        for id, copying in state.copying.items():
            if (pane := panes.get(id)) and pane not in scene.covers:
                with surviving(f"opening copy mode again on {id}"):
                    await run_in_slices(viewer.copier.reopen(pane, copying))
        for id, mode in state.modes.items():
            if (pane := panes.get(id)) and pane not in scene.covers and mode.run:
                await self.start(mode.run._replace(at=id))
                if isinstance(cover := scene.covers.get(pane), PaneMode):
                    with surviving(f"opening {cover.name} again on {id}"):
                        cover.take_up(mode.progress)
                    self._act([ModeUsed(pane)])
        if state.dialog:
            await self._reopen_dialog(state.dialog)
        scene.table = state.table
        scene.repeating, viewer.tables.repeat_until = state.repeat

    async def _reopen_dialog(self, state: DialogState) -> None:
        scene = self._viewer.scene
        if state.text:
            scene.show(TextViewer(*state.text))
        elif state.run:
            await self.start(state.run)
        if isinstance(scene.overlay, Dialog):
            with surviving("opening a dialog again"):
                scene.overlay.take_up(state.progress)
        elif state.is_modal:
            scene.show(LostDialog())

    def _pass_on(self, run: Run) -> None:
        if run.otherwise:
            self._act(run.otherwise())


def may_pass(run: Run) -> bool:
    """Whether a condition may yet leave the key to the program."""
    return run.otherwise is not None and bool(run.binding.condition or run.binding.shell_condition)

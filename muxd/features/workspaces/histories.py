"""Writes the screens, histories and logs of the panes that have `save_history` on."""

import time
from functools import partial

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.workspaces.disk import Disk
from muxd.features.workspaces.logs import as_they_stand, saved_log
from muxd.features.workspaces.survey import Survey
from muxd.model.events import ConfigChanged, PaneReleased
from muxd.model.registry import Registry
from muxd.pane.events import CommandEnded, LookedAt
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import in_thread, until_free
from muxd.screen.saving import SAVING_ERRORS, as_output

MAX_LINES = 10_000
_PAUSE_SECONDS = 1.0
# Painting a long history is slow, and may take this share of the server's time.
_SHARE = 0.05


class Histories(Service):
    """Each pane has a file of its own, which its plan names."""

    def __init__(self, registry: Registry, survey: Survey, disk: Disk, tasks: Tasks) -> None:
        self._tasks = tasks
        self._registry = registry
        self._survey = survey
        self._disk = disk
        # The ids of the panes that may have printed since their history was saved.
        self._dirty: dict[str, None] = {}
        # By pane id, where its ring ended at that save.
        self._saved_up_to: dict[str, int] = {}
        self._woken = trio.lowlevel.ParkingLot()
        registry.events.subscribe(LookedAt, lambda event: self._mark_dirty(event.pane))
        registry.events.subscribe(CommandEnded, self._command_ended)
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(PaneReleased, lambda event: self._mark_dirty(event.pane.id))

    def start(self) -> None:
        self._tasks.start("the saving of histories", self._run)

    async def _run(self) -> None:
        pause = _PAUSE_SECONDS
        while True:
            if not self._dirty:
                await self._woken.park()
            await trio.sleep(pause)
            started = time.process_time()
            await self._write_dirty()
            pause = max((time.process_time() - started) / _SHARE, _PAUSE_SECONDS)

    async def write_all(self) -> None:
        """For a server that is stopping, which may have cut a write short."""
        self._mark_dirty(*self._registry.panes)
        await self._write_dirty()

    async def _write_dirty(self) -> None:
        for id in list(self._dirty):
            self._dirty.pop(id, None)
            try:
                await self._write(id)
            except SAVING_ERRORS as error:
                log(f"cannot save the history of {id}: {error!r}")

    def _command_ended(self, event: CommandEnded) -> None:
        """That changes the log, though the pane may have printed nothing."""
        self._saved_up_to.pop(event.pane, None)

    def _config_changed(self, event: ConfigChanged) -> None:
        if event.touches("save_history", "save_sessions"):
            self._mark_dirty(*self._registry.panes)

    def _mark_dirty(self, *ids: str) -> None:
        for id in ids:
            if self._is_wanted(id):
                self._dirty[id] = None
                self._woken.unpark_all()
            else:
                self._saved_up_to.pop(id, None)

    def _is_wanted(self, id: str) -> bool:
        watch = self._survey.watches.get(id)
        option = self._registry.option
        return bool(watch and option("save_history", watch.pane) and option("save_sessions"))

    async def _write(self, id: str) -> None:
        if not self._is_wanted(id):
            return
        watch = self._survey.watches[id]
        await until_free(screen := watch.pane.screen)
        await run_in_slices(screen.whole_history())
        if (end := watch.pane.ring.end) == self._saved_up_to.get(id):
            return
        commands = as_they_stand(watch.pane)
        painted, first_line = await run_in_slices(as_output(screen, MAX_LINES))
        saved = await in_thread(partial(saved_log, commands, first_line))
        put = partial(self._disk.folder.put_history, watch.history, painted, saved)
        if self._is_wanted(id) and await self._disk.write("a pane's history", put):
            self._saved_up_to[id] = end
        else:
            self._mark_dirty(id)  # to try again

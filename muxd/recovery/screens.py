"""Keeps each pane's checkpoint close enough that the ring holds everything since.

A pane that falls quiet also has its history's text kept for searches, and its history compressed.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NotRequired, TypedDict

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.system import give_back_free_memory
from muxd.base.tasks import Tasks
from muxd.model.events import PaneFreed, ProgramStarted
from muxd.model.registry import Registry
from muxd.pane.checkpoint import Essentials, SizeChange, checkpoint, essentials, packed
from muxd.pane.events import ImagesChanged, PaneResized
from muxd.pane.pane import Follower, Pane
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.format import put_file, write_file
from muxd.screen.saving import SAVING_ERRORS
from muxd.screen.screen import Screen
from muxd.screen.steps import LongCall, Steps, at_once
from muxd.screen.whole_text import keep_text

if TYPE_CHECKING:
    from muxd.recovery.images import SavedImages

_ROUND_SECONDS = 0.2
# Checkpoints of panes that are still printing may take this share of the server's time.
_SHARE = 0.02
# Less than this is replayed quicker than it is saved.
_WORTH_SAVING = 32 << 10
_MAX_SIZES = 64


class ProgramRecord(TypedDict):
    """A pane's program. The keeper writes one in `pty/N`, and the server a copy in `pane/N`."""

    pid: int
    tty: str
    status: int | None
    signal: NotRequired[int]


class PaneRecord(Essentials):
    """The entry `pane/N`. `sizes` are the size at the last checkpoint, and every resize since.

    `is_suspect` and `is_mid_image` are those of the pane's `Output`.
    """

    sizes: list[SizeChange]
    program: ProgramRecord
    is_suspect: NotRequired[bool]
    is_mid_image: NotRequired[bool]


@dataclass
class Saved:
    """What the keeper has of one pane: a checkpoint at ring `offset`, and the last `record`."""

    sizes: list[SizeChange]
    offset: int = 0
    recorded_at: int = 0
    begun: int = 0
    record: PaneRecord | None = None


class Screens(Service, Follower):
    """Follows every pane, and saves its screen, its modes and its images with the keeper.

    While `paused`, an upgrade is deciding what the checkpoints should be.
    """

    def __init__(self, registry: Registry, keeper: KeeperLink, tasks: Tasks) -> None:
        self._registry = registry
        self._keeper = keeper
        self._tasks = tasks
        registry.events.subscribe(ProgramStarted, self._program_started)
        registry.events.subscribe(PaneFreed, self._pane_freed)
        registry.events.subscribe(PaneResized, self._pane_resized)
        registry.events.subscribe(ImagesChanged, self._images_changed)
        self.paused = False
        self.seconds_spent = 0.0
        self._next_while_busy = 0.0
        self._saved: dict[Pane, Saved] = {}
        # The panes that have changed, and where each one's ring ended a round ago.
        self._active: dict[Pane, int] = {}
        self._woken = trio.lowlevel.ParkingLot()

    def start(self) -> None:
        self._tasks.start_vital("the saving of screens", self._run)

    def watch(self, pane: Pane, saved: Saved | None = None) -> None:
        self._saved[pane] = saved or Saved([SizeChange(0, 0, *pane.size)])
        pane.follow(self)
        self.record(pane)
        self.output_shown(pane)

    def panes(self) -> list[Pane]:
        return list(self._saved)

    def _program_started(self, event: ProgramStarted) -> None:
        if event.pane in self._saved:
            self.record(event.pane)
        else:
            self.watch(event.pane)

    def _pane_freed(self, event: PaneFreed) -> None:
        self._active.pop(event.pane, None)
        del self._saved[event.pane]
        if event.pane.output.images:
            self.images.forget(event.pane.number)

    @cached_property
    def images(self) -> "SavedImages":
        from muxd.recovery.images import SavedImages

        return SavedImages(self._keeper)

    def _images_changed(self, event: ImagesChanged) -> None:
        try:
            if (pane := self._registry.panes.get(event.pane)) and pane in self._saved:
                self._save_images(pane)
            while (number := self.images.make_room()) is not None:
                loser = next(each for each in self._saved if each.number == number)
                self._save_images(loser)
                loser.inject(b"")  # so that whoever views it looks again
        except SAVING_ERRORS as error:
            log(f"cannot save the images of {event.pane}: {error!r}")

    def _save_images(self, pane: Pane) -> None:
        if pane.output.images:
            pane.screen.lending.reclaim()  # a reflow may be moving them
            self.images.save(pane, self._saved[pane].sizes[-1].serial)

    def output_shown(self, pane: Pane) -> None:
        if pane not in self._active:
            self._active[pane] = -1
            self._woken.unpark_all()
        saved, output = self._saved[pane], pane.output
        was_mid_image = bool(saved.record and saved.record.get("is_mid_image"))
        is_old = pane.ring.end - saved.recorded_at > pane.ring.size // 2
        if is_old or ((output.images or was_mid_image) and output.is_mid_image != was_mid_image):
            self.record(pane)

    def _pane_resized(self, event: PaneResized) -> None:
        if (pane := self._registry.panes.get(event.pane)) is None:
            return
        sizes = self._saved[pane].sizes
        sizes.append(SizeChange(sizes[-1].serial + 1, pane.ring.end, event.cols, event.rows))
        del sizes[1:-_MAX_SIZES]
        self.record(pane)
        self.output_shown(pane)

    def output_ended(self, pane: Pane) -> None:
        self.record(pane)

    def record(self, pane: Pane) -> None:
        saved, program = self._saved[pane], pane.program
        # While a thread has the screen nothing is printed, so the modes are as they were.
        known = saved.record if pane.screen.is_lent and saved.record else essentials(pane)
        record: PaneRecord = {
            **known,
            "sizes": saved.sizes.copy(),
            "program": ProgramRecord(
                pid=program.pid, tty=program.tty, status=program.status, signal=program.signal
            ),
            "is_suspect": pane.output.is_suspect,
            "is_mid_image": pane.output.is_mid_image,
        }
        saved.recorded_at = pane.ring.end
        if record != saved.record:
            saved.record = record
            self._keeper.put(f"pane/{pane.number}", record)

    def save(self, pane: Pane, portable: bool = False) -> Steps[None]:
        """Raises OSError if memory or descriptors have run out."""
        if saved := self._saved.get(pane):
            saved.begun = begun = saved.begun + 1
            data = yield from checkpoint(pane, lambda: saved.sizes[-1].serial, portable)
            files = []
            yield LongCall(None, lambda: files.append(write_file(packed(data))))
            if pane in self._saved and saved.begun == begun:  # else a later one has overtaken it
                self._save_images(pane)
                put_file(self._keeper, f"screen/{pane.number}", files[0])
                saved.offset = data["offset"]
                since = [size for size in saved.sizes if size.serial >= data["resizes"]]
                saved.sizes = since or saved.sizes
                self.record(pane)
            files[0].close()

    def complete(self, portable: bool) -> None:
        """Saves, without yielding, each pane whose screen its ring alone could not bring back."""
        for pane, saved in self._saved.items():
            pane.screen.lending.reclaim()
            if saved.offset < pane.ring.start or len(saved.sizes) > _MAX_SIZES:
                at_once(self.save(pane, portable))
            self.record(pane)

    async def _run(self) -> None:
        while True:
            if not self._active:
                await self._woken.park()
            await trio.sleep(_ROUND_SECONDS)
            await self._round()  # its own frame, so that no ended pane is held while we are parked

    async def _round(self) -> None:
        for pane in list(self._active):
            await self._finish_reflow(pane)
            if self.paused or pane not in self._active:
                continue
            saved = self._saved[pane]
            started = time.monotonic()
            unsaved = pane.ring.end - saved.offset
            if self._active[pane] == pane.ring.end:
                del self._active[pane]
                await self._rest(pane, unsaved > _WORTH_SAVING or len(saved.sizes) > 1)
                continue
            # At this pace a checkpoint would be outrun before the next round, and of no use.
            racing = pane.ring.end - max(self._active[pane], saved.offset) > pane.ring.size
            self._active[pane] = pane.ring.end
            if unsaved > pane.ring.size // 4 and not racing and started >= self._next_while_busy:
                self._active[pane] = self._active.pop(pane)  # to the back of the queue
                await self._try_to_save(pane)
                self._next_while_busy = started + (time.monotonic() - started) / _SHARE

    async def _finish_reflow(self, pane: Pane) -> None:
        await until_free(pane.screen)
        try:
            await run_in_slices(pane.screen.whole_history())
        except SAVING_ERRORS as error:
            log(f"cannot reflow the history of {pane.id}: {error!r}")

    async def _rest(self, pane: Pane, worth_saving: bool) -> None:
        """The pane has fallen quiet: save it, and give back the memory that it can spare."""
        await until_free(pane.screen)
        if pane in self._saved:
            self.record(pane)
        if worth_saving:
            await self._try_to_save(pane)
        with suppress(MemoryError):  # each of these needs a little memory before it frees any
            if pane in self._saved:
                await run_in_slices(pane.ring.compress())
            for job in (keep_text, Screen.compress_history):
                await run_in_slices(job(pane.screen, lambda: pane in self._active))
        if not any(follower.reads_rows for follower in pane.followers):
            pane.screen.release_rows()
        if worth_saving and not self._active:
            give_back_free_memory()
        await trio.lowlevel.checkpoint()

    async def _try_to_save(self, pane: Pane) -> None:
        await until_free(pane.screen)
        started = time.monotonic()
        try:
            await run_in_slices(self.save(pane))
        except SAVING_ERRORS as error:
            log(f"cannot checkpoint {pane.id}: {error!r}")
        self.seconds_spent += time.monotonic() - started

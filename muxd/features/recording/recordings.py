"""The recordings that are running, and those that failed and have not yet been asked about."""

import os
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypedDict

from muxd.base.log import log
from muxd.base.tasks import Tasks
from muxd.features.recording.recording import Recording
from muxd.model.events import PaneReleased
from muxd.model.registry import Registry
from muxd.pane.events import PaneResized
from muxd.pane.pane import Pane
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxproto.text import printable
from muxproto.wire.errors import AlreadyExists, MuxError, NotFound, Refused


class RecordingStarted(NamedTuple):
    """An event: the pane is now being recorded to this file."""

    pane: str
    path: str


class RecordingStopped(NamedTuple):
    """An event: the file is whole. `error` says why, if the recording had to stop early."""

    pane: str
    path: str
    error: str | None


class RecordingRecord(TypedDict):
    """The entry `recording/N`, which also holds the file. `started` is by the monotonic clock."""

    path: str
    started: float


# By pane: the offset in the file, and what was still to be written there.
InFlight = dict[str, tuple[int, bytes]]


class Recordings:
    """Starts and stops recordings, and runs each in a task of its own."""

    def __init__(self, registry: Registry, keeper: KeeperLink, tasks: Tasks) -> None:
        self._registry, self._keeper, self._tasks = registry, keeper, tasks
        registry.events.subscribe(PaneResized, self._pane_resized)
        registry.events.subscribe(PaneReleased, lambda event: self.forget(event.pane))
        self.latest: dict[Pane, Recording] = {}

    def path_of(self, pane: Pane) -> str | None:
        recording = self.latest.get(pane)
        return recording.path if recording and not recording.finished.is_set() else None

    async def start(self, pane: Pane, path: bytes, force: bool) -> None:
        shown = printable(path)
        if running := self.path_of(pane):
            raise AlreadyExists(f"{pane.id} is being recorded to {running}: --stop that first")
        flags = os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY | os.O_CREAT
        try:
            fd = os.open(path, flags | (0 if force else os.O_EXCL), 0o600)
        except FileExistsError:
            raise AlreadyExists(f"{shown} exists: choose another file, or add --force") from None
        except OSError as error:
            raise Refused(f"cannot write {shown}: {error.strerror}; choose another file") from None
        if any(
            self.path_of(other.pane) and os.path.sameopenfile(fd, other.fd)
            for other in self.latest.values()
        ):
            os.close(fd)
            raise AlreadyExists(f"another pane is being recorded to {shown}: choose another file")
        with suppress(OSError):  # a device has no length
            os.ftruncate(fd, 0)
        recording = Recording(pane, fd, shown, time.monotonic())
        recording.begin()
        self._registry.events.announce(RecordingStarted(pane.id, shown))
        self.adopt(recording)
        await recording.tried.wait()
        if recording.failure:
            await self.stop(pane)

    def state(self) -> InFlight:
        running = (each for each in self.latest.values() if not each.finished.is_set())
        return {each.pane.id: (each.offset, bytes(each.unwritten)) for each in running}

    def inherit(self, inherited: InheritedState, in_flight: InFlight) -> None:
        for number in inherited.numbers("recording"):
            key = f"recording/{number}"
            with inherited.tolerating(f"the recording of %{number}"):
                pane = self._registry.panes[f"%{number}"]
                saved = inherited.record(key, RecordingRecord)
                (fd,) = inherited.take_fds(key)
                recording = Recording(pane, fd, saved["path"], saved["started"])
                recording.go_on(in_flight.get(pane.id))
                self.adopt(recording)
                continue
            self._keeper.drop(key)

    def adopt(self, recording: Recording) -> None:
        record = RecordingRecord(path=recording.path, started=recording.started)
        self._keeper.put(f"recording/{recording.pane.number}", record, [recording.fd])
        self.latest[recording.pane] = recording
        self._tasks.start("a recording", partial(self._run, recording))

    async def stop(self, pane: Pane) -> None:
        """Returns once the file is whole."""
        if (recording := self.latest.get(pane)) is None:
            raise NotFound(f"{pane.id} is not being recorded: 'panes --json' shows those that are")
        recording.stop()
        await recording.finished.wait()
        self.forget(pane)
        if recording.failure:
            raise MuxError(_why(recording))

    async def settled(self, pane: Pane) -> None:
        """After the pane's end: returns once its recording, if any, is whole."""
        if recording := self.latest.get(pane):
            await recording.finished.wait()

    def forget(self, pane: Pane) -> None:
        if pane in self.latest and self.latest[pane].finished.is_set():
            del self.latest[pane]

    def _pane_resized(self, event: PaneResized) -> None:
        pane = self._registry.panes.get(event.pane)
        if pane and (recording := self.latest.get(pane)):
            recording.resized(event.cols, event.rows)

    async def _run(self, recording: Recording) -> None:
        await recording.run()
        registry, pane = self._registry, recording.pane
        self._keeper.drop(f"recording/{pane.number}")
        error = recording.failure or None
        registry.events.announce(RecordingStopped(pane.id, recording.path, error))
        if error:
            log(_why(recording))
        if pane.id not in registry.panes:
            self.forget(pane)
        elif error:
            registry.tell(registry.session_of(pane), _why(recording))


def _why(recording: Recording) -> str:
    return f"the recording to {recording.path} stopped early: {recording.failure}"

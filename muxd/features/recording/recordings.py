"""The running recordings, and the failed ones whose error no `record --stop` has yet reported."""

import os
import time
from contextlib import suppress
from functools import partial
from typing import TypedDict

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.recording.recording import Recording
from muxd.model.events import PaneReleased
from muxd.model.public_events import PublicEvents
from muxd.model.registry import Registry
from muxd.pane.events import PaneResized
from muxd.pane.pane import Pane
from muxd.recovery.store import StateStore
from muxproto.text import printable
from muxproto.wire.errors import AlreadyExists, MuxError, NotFound, Refused


class RecordingRecord(TypedDict):
    """The entry `recording/N`, which also holds the file. `started` is by the monotonic clock."""

    path: str
    started: float


# By pane: the offset in the file, and what was still to be written there.
InFlight = dict[str, tuple[int, bytes]]


class Recordings(Service):
    """Starts and stops recordings, and runs each in a task of its own."""

    def __init__(
        self, registry: Registry, public: PublicEvents, store: StateStore, tasks: Tasks
    ) -> None:
        self._registry = registry
        self._public = public
        self._tasks = tasks
        self._entries = store.entries("recording", RecordingRecord)
        self._handed_over = store.in_flight("recordings", InFlight, self._in_flight, {})
        registry.events.subscribe(PaneResized, self._pane_resized)
        registry.events.subscribe(PaneReleased, lambda event: self._forget(event.pane))
        self._latest: dict[Pane, Recording] = {}

    def _running(self) -> list[Recording]:
        return [each for each in self._latest.values() if not each.finished.is_set()]

    async def begin(self, pane: Pane, path: bytes, force: bool) -> None:
        shown = printable(path)
        if (earlier := self._latest.get(pane)) and not earlier.finished.is_set():
            running = earlier.path
            raise AlreadyExists(f"{pane.id} is being recorded to {running}: --stop that first")
        flags = os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY | os.O_CREAT
        try:
            fd = os.open(path, flags | (0 if force else os.O_EXCL), 0o600)
        except FileExistsError:
            raise AlreadyExists(f"{shown} exists: choose another file, or add --force") from None
        except OSError as error:
            raise Refused(f"cannot write {shown}: {error.strerror}; choose another file") from None
        if any(os.path.sameopenfile(fd, other.fd) for other in self._running()):
            os.close(fd)
            raise AlreadyExists(f"another pane is being recorded to {shown}: choose another file")
        with suppress(OSError):  # a device has no length
            os.ftruncate(fd, 0)
        recording = Recording(pane, fd, shown, time.monotonic())
        recording.begin()
        self._public.publish("recording_started", pane=pane.id, path=shown)
        self._adopt(recording)
        await recording.tried.wait()
        if recording.failure:
            await self.end(pane)

    def _in_flight(self) -> InFlight:
        return {each.pane.id: (each.offset, bytes(each.unwritten)) for each in self._running()}

    def start(self) -> None:
        in_flight = self._handed_over()

        def take_up(number: str, saved: RecordingRecord, fds: list[int]) -> None:
            pane = self._registry.panes[f"%{number}"]
            recording = Recording(pane, fds[0], saved["path"], saved["started"])
            recording.go_on(in_flight.get(pane.id))
            self._adopt(recording)

        self._entries.restore(take_up)

    def _adopt(self, recording: Recording) -> None:
        record = RecordingRecord(path=recording.path, started=recording.started)
        self._entries.save(recording.pane.number, record, [recording.fd])
        recording.pane.uses["recording"] = recording.path
        recording.pane.output_is_stored = recording.finished
        self._latest[recording.pane] = recording
        self._tasks.start("a recording", partial(self._run, recording))

    async def end(self, pane: Pane) -> None:
        """Returns once the file is whole."""
        if (recording := self._latest.get(pane)) is None:
            raise NotFound(f"{pane.id} is not being recorded: 'panes --json' shows those that are")
        recording.stop()
        await recording.finished.wait()
        self._forget(pane)
        if recording.failure:
            raise MuxError(_why(recording))

    def _forget(self, pane: Pane) -> None:
        if pane in self._latest and self._latest[pane].finished.is_set():
            del self._latest[pane]

    def _pane_resized(self, event: PaneResized) -> None:
        pane = self._registry.panes.get(event.pane)
        if pane and (recording := self._latest.get(pane)):
            recording.resized(event.cols, event.rows)

    async def _run(self, recording: Recording) -> None:
        await recording.run()
        registry = self._registry
        pane = recording.pane
        self._entries.drop(pane.number)
        del pane.uses["recording"]
        error = recording.failure or None
        self._public.publish("recording_stopped", pane=pane.id, path=recording.path, error=error)
        if error:
            log(_why(recording))
        if pane.id not in registry.panes:
            self._forget(pane)
        elif error:
            registry.tell(registry.session_of(pane), _why(recording))


def _why(recording: Recording) -> str:
    return f"the recording to {recording.path} stopped early: {recording.failure}"

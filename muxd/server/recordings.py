"""The recordings that are running, and those that failed and have not yet been asked about."""

import os
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from muxd.log import log
from muxd.pane.pane import Pane
from muxd.pane.recording import Recording
from muxd.server.state.inherited import InheritedState
from muxproto.errors import AlreadyExists, MuxError, NotFound, Refused
from muxproto.text import printable

if TYPE_CHECKING:
    from muxd.server.server import Server


class Recordings:
    def __init__(self, server: "Server") -> None:
        self._server = server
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
        self._server.registry.announce("recording_started", pane, path=shown)
        self.adopt(recording)
        await recording.tried.wait()
        if recording.failure:
            await self.stop(pane)

    def state(self) -> dict[str, Any]:
        running = (each for each in self.latest.values() if not each.finished.is_set())
        return {each.pane.id: [each.offset, bytes(each.unwritten)] for each in running}

    def inherit(
        self, inherited: InheritedState, panes: dict[int, Pane], in_flight: dict[str, Any]
    ) -> None:
        for number in inherited.numbers("recording"):
            key = f"recording/{number}"
            with inherited.tolerating(f"the recording of %{number}"):
                pane, data, (fd,) = panes[number], inherited.data(key), inherited.take_fds(key)
                recording = Recording(pane, fd, data["path"], data["started"])
                recording.go_on(in_flight.get(pane.id))
                self.adopt(recording)
                continue
            self._server.keeper.drop(key)

    def adopt(self, recording: Recording) -> None:
        data = {"path": recording.path, "started": recording.started}
        self._server.keeper.put(f"recording/{recording.pane.number}", data, [recording.fd])
        self.latest[recording.pane] = recording
        self._server.start("a recording", partial(self._run, recording))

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

    async def _run(self, recording: Recording) -> None:
        await recording.run()
        registry, pane = self._server.registry, recording.pane
        self._server.keeper.drop(f"recording/{pane.number}")
        error = recording.failure or None
        registry.announce("recording_stopped", pane, path=recording.path, error=error)
        if error:
            log(_why(recording))
        if pane not in registry.windows:
            self.forget(pane)
        elif error:
            registry.tell(registry.windows[pane].session, _why(recording))


def _why(recording: Recording) -> str:
    return f"the recording to {recording.path} stopped early: {recording.failure}"

"""Pipes between panes and other programs, such as one that keeps a log."""

import os
import socket
import subprocess
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import trio

from muxd.base.log import log
from muxd.base.pump import Pump
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.events import PaneReleased
from muxd.model.registry import Registry
from muxd.pane.pane import Follower, Pane
from muxd.pane.spool import MAX_SPOOL
from muxd.process.launching import Launch
from muxd.process.subprocesses import start_process
from muxd.recovery.store import StateStore
from muxproto.wire.errors import SpawnFailed

# Once a pipe is closed, its program has this long to read what was queued for it.
_DRAIN_SECONDS = 10.0


class Ways(NamedTuple):
    """The entry `pipe/N`, which also holds the socket: which ways the bytes go."""

    from_pane: bool
    to_pane: bool


class _Pipe(Follower):
    """Our end of the socket that the other program has as its input, its output or both."""

    def __init__(self, end: socket.socket, ways: Ways) -> None:
        end.setblocking(False)
        self.end = end
        self.ways = ways
        self.pump = Pump(end.fileno())
        self.reading = trio.CancelScope()

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        if self.pump.queued > MAX_SPOOL and not self.reading.cancel_called:
            log(f"the pipe of {pane.id} is closed, since {MAX_SPOOL >> 20} MiB of it went unread")
            self.reading.cancel()
        if self.ways.from_pane and not self.reading.cancel_called:
            self.pump.put(data)


class Pipes(Service):
    """At most one pipe a pane. The keeper holds a copy of each, so they outlast this server."""

    def __init__(self, registry: Registry, store: StateStore, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        self._entries = store.entries("pipe", Ways)
        self._handed_over = store.in_flight("pipes", dict[str, bytes], self._unwritten, {})
        self._by_pane: dict[str, _Pipe] = {}
        registry.events.subscribe(PaneReleased, lambda event: self.close(event.pane))

    async def open(self, pane: Pane, launch: Launch, ways: Ways) -> None:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                stdin, stdout = (theirs.fileno() if way else subprocess.DEVNULL for way in ways)
                process = await start_process(launch, stdin, stdout, subprocess.DEVNULL)
        except SpawnFailed:
            ours.close()
            raise
        self._tasks.start("a pipe's program", partial(_reap, process))
        self.close(pane)
        if pane.id in self._registry.panes:
            self._adopt(pane, _Pipe(ours, ways))
        else:
            ours.close()

    def close(self, pane: Pane) -> None:
        if pipe := self._by_pane.pop(pane.id, None):
            pane.unfollow(pipe)
            pipe.reading.cancel()
            del pane.uses["pipe"]
            self._entries.drop(pane.number)

    def _unwritten(self) -> dict[str, bytes]:
        """By pane, what is still to be written."""
        pumps = ((id, pipe.pump) for id, pipe in self._by_pane.items())
        return {id: b"".join(parcel.rest for parcel in pump.parcels) for id, pump in pumps}

    def start(self) -> None:
        unwritten = self._handed_over()

        def take_up(number: str, ways: Ways, fds: list[int]) -> None:
            pipe = _Pipe(socket.socket(fileno=fds[0]), ways)
            self._adopt(self._registry.panes[f"%{number}"], pipe)
            pipe.pump.put(unwritten.get(f"%{number}", b""))

        self._entries.restore(take_up)

    def _adopt(self, pane: Pane, pipe: _Pipe) -> None:
        self._by_pane[pane.id] = pipe
        pane.follow(pipe)
        pane.uses["pipe"] = ""
        self._entries.save(pane.number, pipe.ways, [pipe.end.fileno()])
        self._tasks.start("a pipe", partial(self._run, pane, pipe))

    async def _run(self, pane: Pane, pipe: _Pipe) -> None:
        with pipe.end:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(pipe.pump.run)
                with pipe.reading, suppress(ConnectionError):
                    await _type_what_comes(pipe.end, pane)
                if self._by_pane.get(pane.id) is pipe:
                    self.close(pane)
                with trio.move_on_after(_DRAIN_SECONDS):
                    await pipe.pump.drain()
                nursery.cancel_scope.cancel()


async def _type_what_comes(end: socket.socket, pane: Pane) -> None:
    """Returns when the other program has closed its end."""
    while True:
        await pane.input.room()
        await trio.lowlevel.wait_readable(end)
        with suppress(BlockingIOError):
            if not (data := os.read(end.fileno(), 64 << 10)):
                return
            pane.input.put(data)


async def _reap(process: trio.Process) -> None:
    await process.wait()

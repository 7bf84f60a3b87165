"""A PTY that visitors open like a serial port."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

import trio

from muxd.base.pump import Pump
from muxd.features.consoles.slave import CLOSE, OPEN, Slave

_READ_SIZE = 128 << 10  # more than a PTY holds
# A visitor has this long to read the last output before the device closes.
_PARTING_SECONDS = 1.0
# The pauses before the count of visitors is checked, after an open or a close. The first is short,
# or a newcomer would end the visit of someone who was missed. The second catches a slow close, and
# the exclusive use that some tools claim on opening.
_SETTLE_SECONDS = (0.003, 0.1)


class Visit(Protocol):
    """Lasts from the first visitor's arrival until the last has left."""

    def typed(self, data: bytes) -> None: ...

    def ready(self) -> Awaitable[None]:
        """Returns when more input is welcome."""

    def left(self) -> None: ...

    def state(self) -> Any:
        """What an upgrade hands to `go_on` in the new server."""

    def go_on(self, state: Any) -> None: ...


class Device:
    """The master's side of a published PTY. It counts visitors, and owns the descriptor."""

    def __init__(self, master: int) -> None:
        self.master = master
        self._slave = Slave(master)
        os.set_blocking(master, False)  # macOS refuses this until a slave is open
        self.name = self._slave.name
        self.visit: Visit | None = None
        self._begin: Callable[[], Visit] = _not_open
        self._visitors = 0
        self._opened_or_closed = trio.Event()
        # With echo on, our output would come back as input.
        self._pump = Pump(master, before_writing=self._slave.stop_echo)

    @classmethod
    def create(cls) -> "Device":
        master = os.open("/dev/ptmx", os.O_RDWR | os.O_NOCTTY)
        try:
            device = cls(master)
        except OSError:
            os.close(master)
            raise
        device._slave.reset()
        return device

    def send(self, data: bytes) -> None:
        """Never waits. With no visitor, it is dropped."""
        if self.visit:
            self._pump.put(data)

    async def drain(self) -> None:
        await self._pump.drain()

    def unsent(self) -> bytes:
        return b"".join(parcel.rest for parcel in self._pump.parcels)

    def open(self, begin: Callable[[], Visit]) -> None:
        """Begin a visit for whoever is there already, as after a change of server."""
        self._begin = begin
        self._settle()

    def end_exclusive_use(self) -> None:
        """Let the next server open the slave, whatever a visitor has claimed."""
        self._slave.end_exclusive_use()

    async def serve(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._pump.run)
            nursery.start_soon(self._keep_counting)
            nursery.start_soon(self._keep_settling)
            while True:
                await trio.lowlevel.wait_readable(self.master)
                self._catch_up()
                if data := self._read():
                    visit = self._arrive()
                    visit.typed(data)
                    await visit.ready()

    async def linger(self, send_the_rest: Callable[[], Awaitable[None]]) -> None:
        """Closing the master discards what a visitor has not read, so give it a moment."""
        with trio.move_on_after(_PARTING_SECONDS):
            await send_the_rest()
            await self.drain()
            while self.visit and self._slave.has_unread_output():
                await trio.sleep(0.01)

    def close(self) -> None:
        if self.visit:
            self.visit.left()
        # A visit refers to its device, so this would be a cycle that keeps a pane in memory.
        self.visit = None
        self._begin = _not_open
        self._pump.close()
        self._slave.close()
        os.close(self.master)

    async def _keep_counting(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._slave.watch.fileno())
            self._catch_up()

    async def _keep_settling(self) -> None:
        while True:
            await self._opened_or_closed.wait()
            self._opened_or_closed = trio.Event()
            for seconds in _SETTLE_SECONDS:
                with trio.move_on_after(seconds):
                    await self._opened_or_closed.wait()
                self._settle()

    def _catch_up(self) -> None:
        if self._count_visitors().endswith(CLOSE):
            self._probe()

    def _settle(self) -> None:
        """Once all is quiet, correct the count: events merge, and a close is reported early."""
        self._catch_up()
        if (
            not self._opened_or_closed.is_set()
            and self._probe()
            and not self._opened_or_closed.is_set()
        ):
            self._visitors = max(self._visitors, 1)
            self._arrive()

    def _count_visitors(self) -> str:
        """Count visitors in and out. One who finds the count at zero gets a new visit."""
        events = self._slave.opens_and_closes()
        for event in events:
            if event == OPEN and not self._visitors:
                self._leave()
                self._arrive()
            self._visitors = max(self._visitors + (1 if event == OPEN else -1), 0)
            self._opened_or_closed.set()
        return events

    def _probe(self) -> bool:
        """Whether anyone was there. If not, and nobody has come since, the visit ends."""
        visited = self._slave.probe()
        if not (self._count_visitors().endswith(OPEN) or visited):
            if self.visit and (data := self._read()):
                self.visit.typed(data)
            self._leave()
        return visited

    def _arrive(self) -> Visit:
        self.visit = self.visit or self._begin()
        return self.visit

    def _leave(self) -> None:
        visit = self.visit
        self.visit = None
        self._visitors = 0
        if visit:
            visit.left()
            self._pump.clear()
            self._slave.reset()

    def _read(self) -> bytes:
        """All that waits, since the kernel's 4 KiB pieces would share a line between two visits."""
        data = b""
        with suppress(BlockingIOError):
            while len(data) < _READ_SIZE and (piece := os.read(self.master, _READ_SIZE)):
                data += piece
        return data


def _not_open() -> Visit:
    raise RuntimeError("the device is not open")

"""Drives one of muxctl's links under trio, for as long as its first connection lasts."""

import time
from collections import deque
from typing import TYPE_CHECKING, Any

import trio

from muxctl.connection import RESTART_SECONDS, hello_with
from muxctl.link import Link, LocalLink
from muxctl.remote.link import FarLink
from muxctl.remote.ssh_command import Purpose
from muxctl.streams import wait_until_ready
from muxproto.text import printable
from muxproto.wire.errors import Disconnected, NoServer, VersionMismatch
from muxproto.wire.messages import GUESTS, ROWS, Message

if TYPE_CHECKING:
    from muxctl.link import Place


class ServerLink:
    """One task calls `open` and then `receive`. Any may `send`. Those two raise MuxError."""

    def __init__(self, place: "Place", guest: dict[str, Any] | None = None) -> None:
        hello = hello_with(ROWS, GUESTS)
        hello.guest = guest or {}
        self._link: Link = (
            LocalLink(place, hello)
            if isinstance(place, str)
            else FarLink(place, hello, Purpose.COMMAND)
        )
        self._arrived = deque[Message]()
        self._waiting = trio.CancelScope()
        self._has_room = trio.lowlevel.ParkingLot()

    def __enter__(self) -> "ServerLink":
        return self

    def __exit__(self, *_: object) -> None:
        self._link.flush()
        self._link.close()

    async def open(self, may_start: bool = False) -> None:
        """The welcome is the first that `receive` gives."""
        link = self._link
        with trio.move_on_after(RESTART_SECONDS):
            while link.lost_at is not None and not link.problem:
                try:
                    await self._turn()
                except NoServer:
                    if not may_start:
                        raise
                    may_start = False
                    await trio.to_thread.run_sync(link.start_server)
                    link.reopen()
        if link.lost_at is not None:
            raise link.problem or Disconnected(f"{link.name} does not answer")
        # An older server would ignore the guest's token, and give it every right.
        if GUESTS not in link.welcome.features:
            raise VersionMismatch(
                f"the server is muxd {printable(link.welcome.release)}, which has no web page: "
                "'muxctl upgrade' replaces it, and keeps its programs"
            )
        link.keep_beating()

    async def receive(self) -> Message:
        while not self._arrived:
            if self._link.lost_at is not None:
                raise Disconnected(f"lost the link to {self._link.name}")
            await self._turn()
        return self._arrived.popleft()

    async def send(self, message: Message) -> None:
        """Waits while the server is slow to read."""
        self._link.send(message)
        self._link.flush()
        while self._link.writing:
            self._waiting.cancel()
            await self._has_room.park()

    async def _turn(self) -> None:
        link = self._link
        link.flush()
        if not link.writing:
            self._has_room.unpark_all()
        waits = [(trio.lowlevel.wait_readable, fd) for fd in link.reading]
        waits += [(trio.lowlevel.wait_writable, fd) for fd in link.writing]
        with trio.move_on_after(max(link.due - time.monotonic(), 0)) as self._waiting:
            if len(waits) == 1:  # as it is for every key on this machine, where a task costs time
                await waits[0][0](waits[0][1])
            else:
                await self._wait_for_any(waits)
        self._arrived += link.turn(wait_until_ready(link.reading, [], 0))

    async def _wait_for_any(self, waits: list[Any]) -> None:
        async def wake(wait: Any, fd: int) -> None:
            await wait(fd)
            self._waiting.cancel()

        async with trio.open_nursery() as nursery:
            for wait, fd in waits:
                nursery.start_soon(wake, wait, fd)
            await trio.sleep_forever()

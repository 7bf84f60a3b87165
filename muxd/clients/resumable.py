"""Connections that outlast their link, for callers on another host.

Such a caller cannot know whether its request arrived, nor which answers were lost on the way. So
the server counts the requests, keeps the answers until they are confirmed, and lets the work go on.
"""

from collections import deque
from functools import partial
from typing import NamedTuple

import trio

from muxd.base.tasks import Tasks
from muxd.clients.requests import NewRequests, Requests
from muxd.clients.transport import Transport
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import HELD_SECONDS, Message, encode

# A request's output waits while this many bytes are unconfirmed.
_WINDOW = 2 << 20


class ResumableState(NamedTuple):
    """A held connection as an upgrade hands it over. The last of its `frames` says `restarting`."""

    frames: list[bytes]
    confirmed: int
    requests_had: int


class ResumableConnection:
    """One held connection. `transport` is its link, while it has one.

    One from an earlier server has no `requests`: it only gives the answers that are left.
    """

    def __init__(self, id: str, state: ResumableState) -> None:
        self.id = id
        self._confirmed = state.confirmed
        self.requests_had = state.requests_had
        self._frames = deque(state.frames)
        self._size = sum(map(len, state.frames))
        self.transport: Transport | None = None
        self.requests: Requests | None = None
        # The wait for its caller to come back.
        self.absence = trio.CancelScope()
        self._room = trio.lowlevel.ParkingLot()

    def send(self, *messages: Message) -> None:
        frames = list(map(encode, messages))
        self._frames += frames
        self._size += sum(map(len, frames))
        if self.transport:
            self.transport.pump.put(b"".join(frames))

    async def drain(self) -> None:
        await trio.lowlevel.checkpoint()
        while self._size > _WINDOW:
            await self._room.park()

    def confirm(self, answers: int) -> None:
        if not self._confirmed <= answers <= self._confirmed + len(self._frames):
            raise ProtocolError(f"the client cannot have had {answers} answers")
        for _ in range(answers - self._confirmed):
            self._size -= len(self._frames.popleft())
        self._confirmed = answers
        self._room.unpark_all()

    def carry_on(self, transport: Transport) -> None:
        """Switch to this link, and send the unconfirmed answers again."""
        if self.transport:  # the old link is dead, though it has not closed yet
            self.transport.hang_up()
        self.absence.cancel()
        self.transport = transport
        if self.requests:
            self.requests.transport = transport
        transport.pump.put(b"".join(self._frames))

    def state(self) -> ResumableState:
        last = self.requests.last_words() if self.requests else []
        frames = [*self._frames, *map(encode, last)]
        return ResumableState(frames, self._confirmed, self.requests_had)


class ResumableConnections:
    """Every held connection, until its caller says goodbye or has stayed away too long."""

    def __init__(self, new_requests: NewRequests, tasks: Tasks) -> None:
        self._new_requests = new_requests
        self._tasks = tasks
        self._by_id: dict[str, ResumableConnection] = {}

    def find_or_make(self, id: str, transport: Transport) -> ResumableConnection:
        """A new one has the transport's id, which tells the caller that the old one is gone."""
        if (held := self._by_id.get(id)) is None:
            held = ResumableConnection(transport.id, ResumableState([], 0, 0))
            self._by_id[held.id] = held
            held.requests = self._new_requests(transport, held, self._tasks.start)
        return held

    def link_lost(self, held: ResumableConnection) -> None:
        held.transport = None
        held.absence = trio.CancelScope()
        self._tasks.start("a held connection", partial(self._await_caller, held, held.absence))

    def end(self, held: ResumableConnection) -> None:
        self._by_id.pop(held.id, None)
        held.transport = None
        if held.requests:
            held.requests.end()
        held.requests = None  # the two refer to each other

    def state(self) -> dict[str, ResumableState]:
        return {id: held.state() for id, held in self._by_id.items()}

    def inherit(self, states: dict[str, ResumableState]) -> None:
        for id, state in states.items():
            self._by_id[id] = ResumableConnection(id, state)
            self.link_lost(self._by_id[id])

    async def _await_caller(self, held: ResumableConnection, absence: trio.CancelScope) -> None:
        with absence:
            await trio.sleep(HELD_SECONDS)
        if not absence.cancel_called:
            self.end(held)

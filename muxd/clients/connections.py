"""Every open connection, from the moment that it is accepted."""

import errno
import os
import socket
from contextlib import suppress
from functools import partial

import trio

from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.base.unfinished import Unfinished
from muxd.clients.attachments import Attachments
from muxd.clients.connection import Connection
from muxd.clients.guests import GuestCheck
from muxd.clients.requests import Requests
from muxd.clients.resumable import ResumableConnections, ResumableState
from muxd.clients.transport import Transport
from muxd.model.registry import Registry
from muxd.model.server_events import HandedOver
from muxd.operations.dispatch import Dispatcher
from muxd.recovery.head_start import HeadStart
from muxd.recovery.store import StateStore
from muxproto.wire.errors import LimitExceeded
from muxproto.wire.messages import Failure, encode

_FULL = "the server is out of file descriptors: close some clients or panes, or raise ulimit -Hn"


class Connections(Service):
    """Listens on the socket that the keeper bound, and runs a task for each connection."""

    def __init__(
        self,
        registry: Registry,
        info: ServerInfo,
        dispatcher: Dispatcher,
        attachments: Attachments,
        head_start: HeadStart,
        tasks: Tasks,
        store: StateStore,
        unfinished: Unfinished,
        guests: GuestCheck,
    ) -> None:
        self._tasks = tasks
        new_requests = partial(Requests, registry, dispatcher, attachments, head_start)
        self._resumable = ResumableConnections(new_requests, tasks)
        self._new_connection = partial(
            Connection, info, attachments, new_requests, self._resumable, guests
        )
        self.open: set[Connection] = set()
        self._listening = trio.CancelScope()
        self._handed_over = store.in_flight(
            "held", dict[str, ResumableState], self._resumable.state, {}
        )
        head_start.expect(store.in_flight("connections", int, self._returning, 0)())
        unfinished.step_checks.append(lambda: any(each.is_mid_step for each in self.open))
        registry.events.subscribe(HandedOver, self._say_restarting)

    def start(self) -> None:
        self._resumable.inherit(self._handed_over())

    def listen(self, fd: int) -> None:
        """Takes over a listening descriptor, in place of any earlier one."""
        self._listening.cancel()
        self._listening = trio.CancelScope()
        self._tasks.start_vital("the listener", partial(self._accept, fd, self._listening))

    def _say_restarting(self, _: HandedOver) -> None:
        for connection in self.open:
            connection.restarting()

    def _returning(self) -> int:
        """How many connections would come back to a new server."""
        return sum(connection.will_return for connection in self.open)

    async def _accept(self, fd: int, scope: trio.CancelScope) -> None:
        spare = os.dup(0)  # given up to accept and refuse a connection, when descriptors run out
        try:
            with scope, socket.socket(fileno=fd) as listener:
                listener.setblocking(False)
                while True:
                    await trio.lowlevel.wait_readable(listener)
                    try:
                        self._accepted(listener.accept()[0])
                    except OSError as error:
                        if error.errno == errno.EMFILE:
                            # Left waiting, the connection would keep the listener readable.
                            os.close(spare)
                            _refuse(listener)
                            spare = os.dup(0)
                        elif error.errno in (errno.ENFILE, errno.ENOMEM, errno.ENOBUFS):
                            await trio.sleep(0.1)
        finally:
            os.close(spare)

    def _accepted(self, connected: socket.socket) -> None:
        connection = self._new_connection(Transport(connected))
        self.open.add(connection)
        self._tasks.start("a connection", partial(self._talk, connection))

    async def _talk(self, connection: Connection) -> None:
        try:
            await connection.run()
        finally:
            self.open.remove(connection)


def _refuse(listener: socket.socket) -> None:
    with suppress(OSError), listener.accept()[0] as refused:
        refused.send(encode(Failure(code=LimitExceeded.code, message=_FULL)), socket.MSG_DONTWAIT)

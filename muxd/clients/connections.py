"""Every open connection, from the moment that it is accepted."""

import socket
from functools import partial

import trio

from muxd.base.tasks import Tasks
from muxd.clients.connection import Connection
from muxd.clients.listening import accept_forever
from muxd.clients.requests import ConnectionServices
from muxd.clients.resumable import ResumableConnections
from muxd.clients.transport import Transport


class Connections:
    """Listens on the socket that the keeper bound, and runs a task for each connection."""

    def __init__(self, reception: ConnectionServices, tasks: Tasks) -> None:
        self._reception, self._tasks = reception, tasks
        self.held = ResumableConnections(reception, tasks)
        self.open: set[Connection] = set()
        self._listening = trio.CancelScope()

    def listen(self, fd: int) -> None:
        """Takes over a listening descriptor, in place of any earlier one."""
        self._listening.cancel()
        self._listening = trio.CancelScope()
        self._tasks.start_vital("the listener", partial(self._accept, fd, self._listening))

    def returning(self) -> int:
        """How many would come back to a new server."""
        return sum(connection.will_return for connection in self.open)

    async def _accept(self, fd: int, scope: trio.CancelScope) -> None:
        with scope:
            await accept_forever(fd, self._accepted)

    def _accepted(self, connected: socket.socket) -> None:
        connection = Connection(self._reception, self.held, Transport(connected))
        self.open.add(connection)
        self._tasks.start("a connection", partial(self._talk, connection))

    async def _talk(self, connection: Connection) -> None:
        try:
            await connection.run()
        finally:
            self.open.remove(connection)

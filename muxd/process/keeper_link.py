"""The server's end of the channel to the keeper."""

import os
import select
import socket
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import trio

from muxd.keeper.channel import SERVER_FD, VERSION, Channel, Note
from muxproto.wire.errors import Refused, error_for

KEEPER_GONE = (
    "the keeper has died: panes still work, but no program can be started, exit statuses are "
    "unknown, and there is no upgrade or crash recovery; finish your work and run 'shutdown'"
)


class KeeperLink:
    """Sends the keeper notes and entries, and matches its answers with their questions."""

    def __init__(self) -> None:
        os.set_inheritable(SERVER_FD, False)
        self._channel = Channel(socket.socket(fileno=SERVER_FD))
        self.pid = os.getppid()
        self.alive = True
        # The data of each entry that was put with descriptors. A keeper that has no room for those
        # drops the entry without a word, so only the next server can tell whether they arrived.
        self.entrusted: dict[str, Any] = {}
        self._backlog: deque[Note] = deque()
        self._unflushed = trio.Event()
        self._reading = trio.CancelScope()
        self._asking: dict[tuple[str, str | None], Callable[[Note], None]] = {}

    def send(self, op: str, fds: Sequence[int] = (), **fields: Any) -> None:
        if self.alive:
            self._channel.send(op, fds, **fields)
            if self._channel.backed_up:
                self._unflushed.set()

    def put(self, key: str, data: Any, fds: Sequence[int] = ()) -> None:
        self.send("put", fds, key=key, data=data)
        if fds:
            self.entrusted[key] = data
        else:
            self.entrusted.pop(key, None)

    def flush(self) -> None:
        """Stop the whole server until the keeper can read all that was sent."""
        while self._channel.backed_up:
            select.select([], [self._channel.socket], [])
            self._channel.flush()

    def drop(self, key: str) -> None:
        self.send("drop", key=key)
        self.entrusted.pop(key, None)

    def greet(self) -> None:
        self.send("hello", version=VERSION)

    def entries(self) -> tuple[Note, dict[str, Note]]:
        """The keeper's opening note, and the entries that it holds."""
        entries = {}
        while (note := self.block_for("entry", "begin"))["op"] == "entry":
            entries[note["key"]] = note
        return note, entries

    def block_for(self, *ops: str) -> Note:
        """Stop the whole server until one of these notes comes. Others are kept for `run`."""
        link = self._channel.socket
        while True:
            self._channel.flush()
            for note in self._channel.receive():
                if note["op"] in ops:
                    self._reading.cancel()  # what was read here will not wake `run`
                    return note
                self._backlog.append(note)
            select.select([link], [link] if self._channel.backed_up else [], [])

    async def ask(
        self, answer: str, op: str, on_answer: Callable[[], None] = lambda: None, **request: Any
    ) -> Note:
        """Send a note, and wait for the one named `answer` that has the same key.

        `on_answer` runs before any later note is handled. The waiting task may wake only after.
        """
        if not self.alive:
            raise Refused(KEEPER_GONE)
        self.send(op, **request)
        sender, receiver = trio.open_memory_channel[Note](1)

        def answered(note: Note) -> None:
            on_answer()
            sender.send_nowait(note)

        self._asking[answer, request.get("key")] = answered
        note = await receiver.receive()
        if "code" in note:
            raise error_for(note["code"], note["message"])
        return note

    async def run(self, received: Callable[[Note], None]) -> None:
        """Returns if the keeper dies."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_flushing)
            ended = False
            while not ended:
                try:
                    self._backlog.extend(self._channel.receive())
                except EOFError:
                    ended = True
                while self._backlog:
                    note = self._backlog.popleft()
                    self._asking.pop((note["op"], note.get("key")), received)(note)
                with trio.CancelScope() as self._reading:
                    await trio.lowlevel.wait_readable(self._channel.socket)
            nursery.cancel_scope.cancel()
        self.alive = False
        for answer in self._asking.values():
            answer({"code": Refused.code, "message": KEEPER_GONE})

    async def _keep_flushing(self) -> None:
        while True:
            await self._unflushed.wait()
            while self._channel.backed_up:
                await trio.lowlevel.wait_writable(self._channel.socket)
                self._channel.flush()
            self._unflushed = trio.Event()

"""The server's end of the channel to the keeper."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import trio

from muxd.base.channel import Channel, Note
from muxd.base.peer import Peer
from muxd.process.entry_copies import PROGRAM_PREFIX, EntryCopies
from muxproto.wire.errors import Refused, error_for

# What the answer to an upgrade's question is known by: its `op`, and no key.
_STAGED = ("staged", None)


class _Question(NamedTuple):
    """A note that the keeper has yet to answer."""

    op: str
    fields: Note
    answered: Callable[[Note], None]


class KeeperLink:
    """Sends the keeper notes and entries, and matches its answers with their questions.

    `pid` is None while there is no keeper. Entries and questions then wait for the next one.
    """

    def __init__(self) -> None:
        self._channel = Channel.inherited()
        self.pid: int | None = os.getppid()
        # The data of each entry that was put with descriptors. A keeper that has no room for those
        # drops the entry without a word, so only the next server can tell whether they arrived.
        self.entrusted: dict[str, Any] = {}
        # A copy of the socket that the keeper has bound.
        self.listener: int | None = None
        self.options: Note = {}
        self.copies = EntryCopies()
        # Programs that were to be ended while there was no keeper to do it.
        self._unwanted: set[str] = set()
        self.is_stopping = False
        # Whoever starts keepers is told through this that one is wanted now.
        self.wanted = trio.CancelScope()
        self._backlog: deque[Note] = deque()
        self._unflushed = trio.Event()
        self._reading = trio.CancelScope()
        self._asking: dict[tuple[str, str | None], _Question] = {}

    def send(self, op: str, fds: Sequence[int] = (), **fields: Any) -> None:
        if self.pid:
            self._channel.send(op, fds, **fields)
            if self._channel.backed_up:
                self._unflushed.set()

    def put(self, key: str, data: Any, fds: Sequence[int] = ()) -> None:
        self.send("put", fds, key=key, data=data)
        self.copies.put(key, data, fds)
        if fds:
            self.entrusted[key] = data
        else:
            self.entrusted.pop(key, None)

    def drop(self, key: str) -> None:
        self.send("drop", key=key)
        self.entrusted.pop(key, None)
        if self.pid is None and key.startswith(PROGRAM_PREFIX):
            self._unwanted.add(key)
        else:
            self.copies.drop(key)

    def flush(self) -> None:
        """Stop the whole server until the keeper can read all that was sent."""
        self._channel.drain()

    def shut_down(self, connections: list[int]) -> None:
        """The `connections` stay open until the keeper has exited."""
        self.is_stopping = True
        self.send("shutdown", connections)
        self.wanted.cancel()

    def greet(self) -> None:
        self.send("hello")

    def entries(self) -> tuple[Note, dict[str, Note]]:
        """The keeper's opening note, and the entries that it holds."""
        entries = {}
        while (note := self.block_for("entry", "begin"))["op"] == "entry":
            entries[note["key"]] = note
        self.options = note["options"]
        if note["role"] != "rehearsal":
            for entry in entries.values():
                self.copies.inherit(entry)
        return note, entries

    def block_for(self, *ops: str, deadline: float = math.inf) -> Note:
        """Stop the whole server until one of these notes comes. Others are kept for `run`.

        Raises EOFError if the keeper is dead.
        """
        if self.pid is None:
            raise EOFError
        while (note := self._channel.next_note(deadline))["op"] not in ops:
            self._backlog.append(note)
        self._reading.cancel()  # what was read here will not wake `run`
        return note

    async def ask(
        self, answer: str, op: str, on_answer: Callable[[], None] = lambda: None, **request: Any
    ) -> Note:
        """Send a note, and wait for the one named `answer` that has the same key.

        `on_answer` runs before any later note is handled. The waiting task may wake only after.
        """
        self.send(op, **request)
        sender, receiver = trio.open_memory_channel[Note](1)

        def answered(note: Note) -> None:
            on_answer()
            sender.send_nowait(note)

        self._asking[answer, request.get("key")] = _Question(op, request, answered)
        self.wanted.cancel()
        note = await receiver.receive()
        if "code" in note:
            raise error_for(note["code"], note["message"])
        return note

    async def run(self, received: Callable[[Note], None]) -> None:
        """Returns if the keeper dies."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_flushing)
            while self._receive(received):
                with trio.CancelScope() as self._reading:
                    await trio.lowlevel.wait_readable(self._channel.socket)
            nursery.cancel_scope.cancel()
        self.disconnect()

    def disconnect(self) -> None:
        self.pid = None
        self._channel.close()

    def hand_over(self, keeper: Peer, deadline: float) -> None:
        """Fills a new keeper. Nothing else runs meanwhile, so it gets the state of one moment.

        Raises EOFError or OSError.
        """
        self.pid = keeper.pid
        self._channel = keeper.channel
        for op, fds, fields in self.copies:
            self.send(op, fds, **fields)
            self._channel.drain(deadline)  # a note that waits holds copies of its descriptors
        listener = [] if self.listener is None else [self.listener]
        python = os.fsencode(sys.executable)
        self.send("begin", listener, pid=os.getpid(), python=python, options=self.options)
        self.block_for("serve", deadline=deadline)
        while self._unwanted:
            self.drop(self._unwanted.pop())
        # The dead keeper may have started a program and not said so. Its PTY closed with that
        # keeper, which hung it up within moments of its start, so it is started again.
        for question in self._asking.values():
            self.send(question.op, **question.fields)
        if self.is_stopping:
            self.send("shutdown")

    @property
    def python_of_upgrade(self) -> bytes:
        """The one that an upgrade is waiting to try, if any."""
        return question.fields["python"] if (question := self._asking.get(_STAGED)) else b""

    def give_up(self, reason: str) -> None:
        """On all that waits for a keeper. Closing their PTYs hangs the unwanted programs up."""
        while self._unwanted:
            self.copies.drop(self._unwanted.pop())
        while self._asking:
            self._asking.popitem()[1].answered({"code": Refused.code, "message": reason})

    def _receive(self, received: Callable[[Note], None]) -> bool:
        """Returns whether the keeper is still there."""
        is_open = True
        try:
            self._backlog.extend(self._channel.receive())
        except EOFError:
            is_open = False
        while self._backlog:
            note = self._backlog.popleft()
            self.copies.follow(note)
            if note["op"] == "listener" and note["fds"]:
                self.keep_listener(note["fds"][0])
            question = self._asking.pop((note["op"], note.get("key")), None)
            question.answered(note) if question else received(note)
        return is_open

    def keep_listener(self, fd: int) -> None:
        if self.listener is None:
            self.listener = os.dup(fd)
        else:
            os.dup2(fd, self.listener, inheritable=False)

    async def _keep_flushing(self) -> None:
        while True:
            await self._unflushed.wait()
            while self._channel.backed_up:
                await trio.lowlevel.wait_writable(self._channel.socket)
                self._channel.flush()
            self._unflushed = trio.Event()

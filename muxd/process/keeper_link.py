"""The server's end of the channel to the keeper. If the keeper dies, this starts another."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import trio

from muxd.base.log import log
from muxd.keeper.channel import VERSION, Channel, Note
from muxd.keeper.peer import Peer
from muxd.process.entry_copies import PROGRAM_PREFIX, EntryCopies
from muxproto.wire.errors import Refused, error_for

# A keeper starts in a twentieth of a second, unless the machine is in trouble.
_START_SECONDS = 20.0
# Between two tries. What stops a keeper from starting, such as a lack of memory, may pass.
_RETRY_SECONDS = 10.0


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
        self._options: Note = {}
        self.copies = EntryCopies()
        # Programs that were to be ended while there was no keeper to do it.
        self._unwanted: set[str] = set()
        self._child: Peer | None = None
        self._is_stopping = False
        self._backlog: deque[Note] = deque()
        self._unflushed = trio.Event()
        self._reading = trio.CancelScope()
        self._between_tries = trio.CancelScope()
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
        self._is_stopping = True
        self.send("shutdown", connections)
        self._between_tries.cancel()

    def greet(self) -> None:
        self.send("hello", version=VERSION)

    def entries(self) -> tuple[Note, dict[str, Note]]:
        """The keeper's opening note, and the entries that it holds."""
        entries = {}
        while (note := self.block_for("entry", "begin"))["op"] == "entry":
            entries[note["key"]] = note
        self._options = note["options"]
        if note["role"] != "rehearsal":
            for entry in entries.values():
                self.copies.inherit(entry)
        return note, entries

    def block_for(self, *ops: str) -> Note:
        """Stop the whole server until one of these notes comes. Others are kept for `run`.

        Raises EOFError if the keeper is dead.
        """
        while self.pid:
            self._channel.flush()
            for note in self._channel.receive():
                if note["op"] in ops:
                    self._reading.cancel()  # what was read here will not wake `run`
                    return note
                self._backlog.append(note)
            self._channel.wait()
        raise EOFError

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
        self._between_tries.cancel()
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
        self._let_go()

    async def replace(self, failed: Callable[[str], None]) -> bool:
        """Starts keepers until one runs, and tells `failed` why the others did not.

        Returns False if the server is to stop instead.
        """
        while not self._is_stopping:
            if not (reason := await self._start_keeper()):
                return True
            while self._unwanted:
                self.copies.drop(self._unwanted.pop())
            problem = (
                f"the keeper has died, and a new one does not start ({reason}). Panes still work, "
                "but no program can be started, and a crash would end them all. "
                "If muxd's installation is gone, install it again and run 'muxctl upgrade'"
            )
            failed(problem)
            while self._asking:
                self._asking.popitem()[1].answered({"code": Refused.code, "message": problem})
            with trio.move_on_after(_RETRY_SECONDS * (not self._is_stopping)) as scope:
                self._between_tries = scope
                await trio.sleep_forever()
        return False

    async def _start_keeper(self) -> str:
        """Returns why it could not, if so."""
        # An upgrade may name a Python that works, when ours no longer does.
        upgrade = self._asking.get(("staged", None))
        python = (upgrade and upgrade.fields["python"]) or os.fsencode(sys.executable)
        try:
            self._child = child = Peer(python, b"muxd.keeper.replacement")
        except OSError as error:
            return f"cannot run {os.fsdecode(python)}: {error.strerror}"
        self._channel = child.channel
        try:
            with trio.fail_after(_START_SECONDS):
                await trio.lowlevel.wait_readable(child.channel.socket)
            self.pid = child.pid
            self.block_for("hello")
            self._hand_over()
        except (EOFError, OSError, trio.TooSlowError):
            return self._let_go() or "it ended, or did not answer"
        log(f"a new keeper has taken over, with pid {child.pid}")
        return ""

    def _hand_over(self) -> None:
        """Nothing else runs meanwhile, so the keeper gets the state of one moment."""
        for op, fds, fields in self.copies:
            self.send(op, fds, **fields)
            self.flush()  # a note that waits holds copies of its descriptors
        listener = [] if self.listener is None else [self.listener]
        self.send("begin", listener, pid=os.getpid(), options=self._options)
        self.block_for("serve")
        while self._unwanted:
            self.drop(self._unwanted.pop())
        # A program that the dead keeper had just started lost its PTY before it could do anything.
        for question in self._asking.values():
            self.send(question.op, **question.fields)
        if self._is_stopping:
            self.send("shutdown")

    def _let_go(self) -> str:
        """Of a keeper that has died or failed. Returns the last error that it printed."""
        self.pid = None
        self._channel.close()
        child = self._child
        self._child = None
        if child is None:
            return ""
        os.kill(child.pid, signal.SIGKILL)
        os.waitpid(child.pid, 0)
        return child.log_errors()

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

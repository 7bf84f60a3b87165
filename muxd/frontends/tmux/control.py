"""Control mode: a program sends lines of commands, and is sent answers, notices and output."""

import os
import time
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

import trio

from muxd.base.records import BadState, decode
from muxd.clients.attachments import Attachments
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.control_notices import Notices
from muxd.frontends.tmux.control_queue import Answered, ControlQueue
from muxd.frontends.tmux.control_watches import Watches
from muxd.frontends.tmux.grammar import MAX_TEXT
from muxd.frontends.tmux.runner import ScriptRunner
from muxd.frontends.tmux.script import ParsedCommand, Script
from muxd.frontends.tmux.script_state import ScriptOutput, ScriptState
from muxd.model.events import ClientEnded, SessionChanged
from muxd.model.grants import OWNER, READ_ONLY
from muxd.model.objects import Client, WindowLink
from muxd.operations import viewing
from muxd.operations.call import BAD_RESUME, Call
from muxd.pane.pane import Pane
from muxd.process.jobs import Jobs
from muxproto.wire.errors import LimitExceeded, MuxError, UsageError

_numbers = count(1)


class ControlProgress(NamedTuple):
    """The resume point. muxd-tmux sends its input again from what has been `answered`."""

    answered: Answered
    client: str
    offsets: dict[str, int]
    flags: list[str]
    stopped: dict[str, str]
    watches: dict[str, tuple[str, str]]


class _Blocks(ScriptOutput):
    """Wraps each command's output in `%begin` and `%end`. Notices wait until the block is whole."""

    def __init__(self, queue: ControlQueue) -> None:
        super().__init__()
        self._queue = queue
        self._notices = list[str]()
        self._guard: str | None = None
        self.from_input = False
        self.answered = Answered()

    def notify(self, line: str) -> None:
        self._notices.append(line.replace("\n", " "))
        if self._guard is None:
            self.end()

    def begin(self, in_hook: bool = False) -> None:
        self.end()
        self._guard = f"{int(time.time())} {next(_numbers)} {int(self.from_input and not in_hook)}"

    def error(self, message: str, command: ParsedCommand | None = None) -> None:
        self.errors.append(message)
        if message:
            self.print(message)

    def end(self) -> None:
        text = bytes(self.printed).removesuffix(b"\n") + b"\n" if self.printed else b""
        if self._guard:
            last = f"%{'error' if self.errors else 'end'} {self._guard}\n"
            text = f"%begin {self._guard}\n".encode() + text + last.encode()
        text += os.fsencode("".join(f"{line}\n" for line in self._notices))
        self._guard = None
        self._notices = []
        self.errors = []
        self.printed = bytearray()
        if text:
            self._queue.put(text, self.answered)

    async def flush(self) -> None:
        if self._guard is None and self.printed.endswith(b"\n"):
            self.end()


class Control:
    """One control client, for as long as its request lasts. It is a client once it attaches."""

    def __init__(
        self, jobs: Jobs, attachments: Attachments, runner: ScriptRunner, call: Call
    ) -> None:
        self._jobs = jobs
        self._registry = call.registry
        self._attachments = attachments
        self._runner = runner
        self._queue = ControlQueue()
        self._blocks = _Blocks(self._queue)
        self._watches = Watches(self.notify)
        self._state = ScriptState(call, self._blocks, join=self._join)
        self._client: Client | None = None
        self._flags: set[str] = set()
        self._followed: dict[str, Pane] = {}
        self._cleanup = ExitStack()
        self._reading = trio.CancelScope()
        self._is_over = False
        self._sent_all = trio.Event()

    @property
    def waits_to_exit(self) -> bool:
        return "wait-exit" in self._flags

    async def run(self, first: Script) -> int:
        """Returns the exit status, once the last line has been sent."""
        call = self._state.call
        with self._cleanup:
            async with trio.open_nursery() as nursery:
                if call.resume is not None:
                    self._resume(call.resume)
                nursery.start_soon(self._keep_sending)
                with self._reading:
                    if call.resume is None:
                        await self._runner.run(first, self._state)
                    if client := self._client:
                        nursery.start_soon(self._watches.run, self._context(), client)
                        await self._take_lines()
                self._blocks.end()
                self._cleanup.close()
                self._is_over = True
                self._queue.put(b"%exit\n")
                await self._sent_all.wait()
                nursery.cancel_scope.cancel()
        if self._queue.is_too_far_behind:
            return 1
        return 0 if self._client else self._state.status

    # Called by commands

    def notify(self, line: str) -> None:
        self._blocks.notify(line)

    def subscribe(self, name: str, about: str = "", format: str | None = None) -> None:
        self._watches.subscribe(name, about, format)

    def set_flags(self, flags: list[str]) -> None:
        for flag in flags:
            name = flag.removeprefix("!").partition("=")[0]
            self._flags = {each for each in self._flags if each.partition("=")[0] != name}
            if flag.startswith(("pause-after", "no-output", "wait-exit")):
                self._flags.add(flag[:32])
        seconds = next(
            (each.partition("=")[2] for each in self._flags if each.startswith("pause")), None
        )
        self._queue.pause_after = (
            None if seconds is None else int(seconds) if seconds.isdecimal() else 0
        )
        self._queue.wants_output = "no-output" not in self._flags

    def set_pane_state(self, pane_id: str, state: str) -> None:
        queue = self._queue
        was = self._queue.stopped.get(pane_id)
        if pane_id not in self._registry.panes:
            return
        if state == "pause":
            queue.pause(pane_id)
        elif state == "off":
            queue.stopped[pane_id] = state
        elif (was, state) in (("off", "on"), ("pause", "continue")):
            del queue.stopped[pane_id]
            if state == "continue":
                self.notify(f"%continue {pane_id}")

    # Attaching and detaching

    def _join(self, window: WindowLink, read_only: bool) -> Client:
        call = self._state.call
        assert call.transport
        client = Client(
            call.transport.id,
            window,
            window.focus,
            grant=call.grant.narrowed(READ_ONLY if read_only else OWNER),
            is_control=True,
            pid=call.caller.pid,
        )
        with self._registry.changing():
            viewing.join(self._registry, client)
            self._attachments.add(client)
            self._serve(client)
        return client

    def _resume(self, resume: object) -> None:
        try:
            progress = decode(ControlProgress, resume)
        except BadState:
            raise UsageError(BAD_RESUME) from None
        self._queue.answered = progress.answered
        self._queue.stopped = progress.stopped
        self._watches.by_name = progress.watches
        self.set_flags(progress.flags)
        if (client := self._registry.client_by_id(progress.client)) and client.is_control:
            self._state.call.client = client
            self._serve(client, progress.offsets)

    def _serve(self, client: Client, offsets: dict[str, int] | None = None) -> None:
        events = self._registry.events
        cleanup = self._cleanup
        attachment = self._attachments.of(client)
        self._client = client
        attachment.viewer.control = self
        attachment.serve_control_client(self._state.call.caller)
        cleanup.callback(setattr, attachment.viewer, "control", None)
        cleanup.callback(self._leave, client)
        cleanup.enter_context(Notices(self._context(), client, self.notify).listening())
        cleanup.enter_context(events.subscribed(SessionChanged, lambda _: self._follow(client)))
        cleanup.enter_context(events.subscribed(ClientEnded, self._client_ended))
        self._follow(client)
        for pane in self._followed.values():
            start = max((offsets or {}).get(pane.id, pane.ring.end), pane.ring.start)
            if start < pane.ring.end:
                self._queue.offsets[pane.id] = start
                self._queue.output_arriving(pane, pane.ring.read(start, pane.ring.end))
        self._state.call.set_resume_point(self._progress())

    def _follow(self, client: Client | None) -> None:
        panes = {pane.id: pane for pane in client.session.panes()} if client else {}
        for id in self._followed.keys() - panes.keys():
            self._followed[id].unfollow(self._queue)
            self._queue.offsets.pop(id, None)
        for id in panes.keys() - self._followed.keys():
            panes[id].follow(self._queue)
            self._queue.offsets[id] = panes[id].ring.end
        self._followed = panes

    def _client_ended(self, event: ClientEnded) -> None:
        if event.client is self._client:
            self._reading.cancel()

    def _leave(self, client: Client) -> None:
        self._follow(None)
        viewing.detach(self._registry, client)

    def _context(self) -> CommandContext:
        return CommandContext(self._jobs, self._state)

    # Input and output

    async def _take_lines(self) -> None:
        """An empty line, or the end of the input, detaches."""
        unread = b""
        offset, done = self._queue.answered
        self._blocks.from_input = True
        while data := await self._state.call.read_input():
            *lines, unread = (unread + data).split(b"\n")
            for line in lines:
                if not line:
                    return
                text = os.fsdecode(line.removesuffix(b"\r"))
                await self._run_line(text, offset, len(line) + 1, done)
                offset, done = offset + len(line) + 1, 0
            if len(unread) > MAX_TEXT:
                raise LimitExceeded(f"a line is too long: at most {MAX_TEXT >> 20} MiB")

    async def _run_line(self, line: str, offset: int, length: int, done: int) -> None:
        """Skips the first `done` commands, which an earlier server has run."""
        blocks = self._blocks
        whole = Answered(offset + length)
        self._state.current = None
        try:
            commands = self._context().parse(line).commands
        except MuxError as error:
            commands = []
            blocks.answered = whole
            blocks.begin()
            blocks.error(f"parse error: {error}")
            blocks.end()
        for count_so_far, command in enumerate(commands[done:], done + 1):
            blocks.answered = Answered(offset, count_so_far)
            if not await self._runner.run_one(command, self._state):
                break
        blocks.answered = whole
        self._queue.put(b"", whole)

    async def _keep_sending(self) -> None:
        queue = self._queue
        emit = self._state.call.emit
        while not (self._is_over and not queue):
            data = await queue.take()
            if queue.is_too_far_behind:
                self._reading.cancel()
                await emit(b"%exit too far behind\n")
                break
            await emit(data, self._progress())
        self._sent_all.set()

    def _progress(self) -> ControlProgress:
        queue = self._queue
        client = self._client.id if self._client else ""
        flags = sorted(self._flags)
        watches = self._watches.by_name
        return ControlProgress(queue.answered, client, queue.offsets, flags, queue.stopped, watches)

"""A client's input: cuts it into keys, asks muxd.keys what each means, and carries that out.

Keys, pastes and clicks are taken strictly in order. While a key's command runs, later keys wait, so
that what is typed straight after `Ctrl-b c` lands in the new window.
"""

from collections import deque
from functools import partial
from typing import NamedTuple, TypedDict

import trio

from muxd.keys.actions import Action, Focus, MoveDivider, Run, Send, Work
from muxd.keys.router import Router
from muxd.pane.gently import gently
from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.read_priority import read_priority
from muxd.server.clients.receipts import Receipts
from muxd.server.clients.viewer import Viewer
from muxd.server.transport import Transport
from muxd.session import arranging, viewing
from muxd.session.registry import Registry
from muxproto import keys
from muxproto.errors import MuxError
from muxproto.messages import Bindings, Input, Resumption
from muxproto.prefix import PrefixReader

# Keys wait no longer than this for the command before them.
_COMMAND_SECONDS = 1.0
# A full pane still takes this much from a client, so that a few keys do not cost it the prefix.
_OVERFLOW = 4096
_LONGEST_KEY = 32
_SECONDS_BEFORE_TELLING = 0.5


class IntakeState(TypedDict):
    """How far a client's input has been taken, as an upgrade hands it over."""

    taken: int
    pending: bool
    pasted: bytes | None


class _AwaitRoom(NamedTuple):
    """A job that ends when this pane's queue is no longer full."""

    pane: Pane


class Intake:
    """One client's way in, across all its connections. Its attachment owns it, and runs `run`."""

    def __init__(self, registry: Registry, viewer: Viewer) -> None:
        self._registry, self._viewer, self._client = registry, viewer, viewer.client
        self._router = Router(viewer.tables, viewer.client, viewer.scene, viewer.copier)
        self.prefix_reader = PrefixReader(Bindings.prefix)
        self.receipts = Receipts()
        # What has to finish before the next event is taken.
        self._jobs: deque[Run | Work | _AwaitRoom] = deque()
        self._job_added = trio.lowlevel.ParkingLot()
        # The bytes of a key that may yet go to a pane. They are not acknowledged until that is
        # settled, so that the client sends them again if the server is replaced meanwhile.
        self._undecided = 0
        self._overflow = 0
        # While input is being routed: the last pane that got some.
        self._sent_to: Pane | None = None
        self._is_open = True

    @property
    def is_mid_step(self) -> bool:
        """Whether a key has been taken and what it does is not yet done."""
        return any(not isinstance(job, _AwaitRoom) for job in self._jobs)

    def take(self, transport: Transport, message: Input) -> None:
        data = self.receipts.fresh_part(transport, message.offset, message.data)
        is_plain = data and not self._jobs and self.prefix_reader.is_plain(data)
        if is_plain and (pane := self._router.passes_text_to):
            self._typed()
            self._send(pane, data)
            self.receipts.routed = self.receipts.received
        else:
            self.prefix_reader.decoder.feed(data)
            self._route()
        pane, self._sent_to = self._sent_to, None
        if pane and len(data) <= _LONGEST_KEY:
            pane.take_answer(self.receipts)
        self.receipts.acknowledge()

    def press(self, data: bytes) -> None:
        """Take keys that a command has typed on the client's behalf."""
        self.prefix_reader.decoder.feed(data)
        self._route_and_acknowledge()

    def close(self) -> None:
        """The client has ended, so what it typed after that goes nowhere."""
        self._is_open = False

    def state(self) -> IntakeState:
        pending, pasted = self.prefix_reader.pending, self.prefix_reader.decoder.pasted
        return IntakeState(taken=self.receipts.routed, pending=pending, pasted=pasted)

    def inherit(self, state: IntakeState) -> None:
        self.receipts.received = self.receipts.routed = state["taken"]
        self.prefix_reader.pending = state["pending"]
        self.prefix_reader.decoder.pasted = state["pasted"]

    def resume(self, was: Resumption) -> None:
        """The client is back. It knows more than we do only if a crash has come between."""
        if was.input > self.receipts.received:
            pasted = was.paste_tail if was.pasting else None
            self.inherit(IntakeState(taken=was.input, pending=was.prefix_pending, pasted=pasted))
        self.receipts.start_again(was.input)

    async def run(self) -> None:
        async with trio.open_nursery() as commands:
            while True:
                if not self._jobs:
                    await self._job_added.park()
                await self._do(self._jobs[0], commands)
                self._jobs.popleft()
                self._undecided = 0
                self._show_state()
                self._route_and_acknowledge()

    def _route_and_acknowledge(self) -> None:
        self._route()
        self._sent_to = None
        self.receipts.acknowledge()

    def _route(self) -> None:
        router, reader = self._router, self.prefix_reader
        # Text for one pane is gathered, so that it takes one write.
        pane, text = self._client.keyboard_pane, bytearray()
        while self._is_open and not self._jobs:
            watched = router.wants_each_key or reader.pending
            if (found := reader.take(each_key=watched, flush=True)) is None:
                break
            role, event = found
            if event.kind in (keys.KEY, keys.TEXT, keys.PASTE):
                self._typed()
            actions = router.take(role, event)
            for action in actions:
                if not (isinstance(action, Send) and action.pane is pane):
                    self._send(pane, bytes(text))
                    text.clear()
                if isinstance(action, Send):
                    pane = action.pane
                    text += action.data
                else:
                    self._act(action)
            if any(isinstance(action, Run) and _may_pass(action) for action in actions):
                self._undecided = len(event.raw)
            passed_on = any(isinstance(action, Send) for action in actions)
            if not passed_on:
                reader.claim(event)
            if watched or not passed_on:
                self._show_state()
        self._send(pane, bytes(text))
        unrouted = len(reader.decoder.held) + self._undecided
        self.receipts.routed = self.receipts.received - unrouted

    def _send(self, pane: Pane, data: bytes) -> None:
        if data and not (self._client.read_only or self._registry.option("input_off", pane)):
            self._overflow = self._overflow + len(data) if pane.input.is_full else 0
            self.receipts.deliver(pane, data)
            pane.user_typed()
            self._sent_to = pane
            if self._viewer.display:
                self._viewer.display.expect_answer(pane)
            if self._overflow > _OVERFLOW:
                self._add_job(_AwaitRoom(pane))

    def _act(self, action: Action) -> None:
        match action:
            case Send(pane, data):
                self._send(pane, data)
            case Focus(pane):
                viewing.focus(self._registry, self._client, pane)
            case MoveDivider(divider, cells):
                arranging.move_divider(self._registry, self._client.window, divider, cells)
            case Run() | Work():
                self._add_job(action)

    def _add_job(self, job: Run | Work | _AwaitRoom) -> None:
        self._jobs.append(job)
        self._job_added.unpark_all()

    async def _do(self, job: Run | Work | _AwaitRoom, commands: trio.Nursery) -> None:
        if isinstance(job, Work):
            try:
                if copied := await gently(job.steps):
                    self._viewer.copy(copied.encode())
            except MuxError as error:
                self._viewer.tell(str(error))
        elif isinstance(job, Run):
            await self._start(job, commands)
        else:
            await self._await_room(job.pane)

    async def _start(self, run: Run, commands: trio.Nursery) -> None:
        """Later keys wait for the condition of a key that may pass, or they would overtake it."""
        if _may_pass(run):
            run = await self._viewer.decided(run)
        if run.binding:
            finished = trio.Event()
            commands.start_soon(self._run_command, run, finished)
            with trio.move_on_after(_COMMAND_SECONDS):
                await finished.wait()
        else:
            self._pass_on(run)

    def _pass_on(self, run: Run) -> None:
        for action in run.otherwise() if run.otherwise and self._is_open else ():
            self._act(action)
        self._sent_to = None

    async def _run_command(self, run: Run, finished: trio.Event) -> None:
        await self._viewer.perform(run, finished.set, partial(self._pass_on, run))
        finished.set()

    async def _await_room(self, pane: Pane) -> None:
        with trio.move_on_after(_SECONDS_BEFORE_TELLING):
            await pane.input.room()
            return
        self._viewer.scene.insist(
            f"{pane.id} has {FULL}: what you type waits until its program reads, or you detach"
        )
        self._viewer.refresh()
        await pane.input.room()
        self._viewer.tell("")

    def _typed(self) -> None:
        viewing.activate(self._registry, self._client)
        if self._viewer.display:
            self._viewer.display.typed()
        read_priority.typed(self._client.keyboard_pane.reader)

    def _show_state(self) -> None:
        self._viewer.scene.prefix_pending = self.prefix_reader.pending
        self._viewer.refresh()


def _may_pass(run: Run) -> bool:
    return run.otherwise is not None and bool(run.binding.condition or run.binding.shell_condition)

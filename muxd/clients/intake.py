"""A client's input: cuts it into keys, asks muxd.input what each means, and carries that out.

Keys, pastes and clicks are taken strictly in order. While a key's command runs, later keys wait, so
that what is typed straight after `Ctrl-b c` lands in the new window.
"""

import math
import time
from collections import deque
from collections.abc import Callable

import trio

from muxd.clients.jobs import AwaitRoom, Job, await_room, run_sliced
from muxd.clients.key_commands import KeyCommands, may_pass
from muxd.clients.ledger import IntakeState, Ledger
from muxd.clients.rearranging import rearrange
from muxd.clients.receipts import Receipts
from muxd.clients.scene_state import SceneState, scene_state
from muxd.clients.sight import NOWHERE, Destination, FocusToken, Sight, token_from
from muxd.clients.transport import Transport
from muxd.clients.viewer import Viewer
from muxd.input.actions import (
    Action,
    Await,
    Dropped,
    FocusReported,
    ModeUsed,
    MoveDivider,
    MoveFocus,
    PlaceFloat,
    Run,
    Send,
    Show,
    SlicedJob,
)
from muxd.input.router import Router
from muxd.model.registry import Registry
from muxd.operations import viewing
from muxd.operations.calling_pane import calling_pane
from muxd.pane.pane import Pane
from muxd.pane.read_priority import read_priority
from muxproto.ui import keys
from muxproto.ui.prefix import PrefixReader
from muxproto.wire import messages
from muxproto.wire.messages import Bindings, Input, Resumption

# A pane with a full queue still takes this much, so that a few keys do not block the prefix key.
_OVERFLOW = 4096
# Longer input is not one key, so the server does not wait for its echo.
_LONGEST_KEY = 32
# A program that moves the focus this soon after a key, as an editor's plugin does, obeys that key.
_OBEYING_SECONDS = 1.0
# The notice of dropped keys outlasts the repaint of a slow link.
_DROPPED_MILLISECONDS = 5000


class Intake:
    """One client's input, across all its connections. Its attachment owns it, and runs `run`."""

    def __init__(self, registry: Registry, viewer: Viewer, ledger: Ledger) -> None:
        self._registry = registry
        self._viewer = viewer
        self._client = viewer.client
        self._router = Router(viewer.tables, viewer.client, viewer.scene, viewer.copier)
        self.prefix_reader = PrefixReader(Bindings.prefix)
        self.receipts = Receipts()
        self._ledger = ledger
        self._sight = Sight(self._viewer.destination())
        self._transport: Transport | None = None
        # Input that the decoder has not been given yet, with the token that it came with.
        self._waiting: deque[tuple[FocusToken | None, bytes]] = deque()
        # What has to finish before the next event is taken.
        self._jobs: deque[Job] = deque()
        self._job_added = trio.lowlevel.ParkingLot()
        # What an earlier server had open, until it is open here.
        self._to_reopen: SceneState | None = None
        # The bytes of a key that may yet go to a pane. They are not acknowledged until that is
        # settled, so that the client sends them again if the server is replaced meanwhile.
        self._undecided = 0
        # While input is being routed: what each pane is to get, and the last pane that got some.
        self._outgoing: dict[Pane, bytes] = {}
        self._sent_to: Pane | None = None
        self._overflow = self._dropped = 0
        self._typed_at = 0.0
        self._is_open = True
        self._is_routing = False
        # Whether the prefix is an ordinary key just now, and who is to hear when that changes.
        self.prefix_is_plain = False
        self.on_prefix_change: Callable[[], None] = lambda: None
        self.binds_any_key = False
        self._waking_at = math.inf
        viewer.on_change = self.look_again

    @property
    def is_mid_step(self) -> bool:
        """Whether a key has been taken and what it does is not yet done."""
        return any(isinstance(job, Run | SlicedJob | Await) for job in self._jobs)

    # Input

    def take(self, transport: Transport, message: Input) -> None:
        data = self.receipts.fresh_part(transport, message.offset, message.data)
        token = self._token_of(message)
        is_plain = (
            data and not (self._jobs or self.binds_any_key) and self.prefix_reader.is_plain(data)
        )
        if is_plain:
            self._sight.keys_have(token)
        if is_plain and not self._sight.meant and (pane := self._router.passes_text_to):
            self._send(pane, data)
            self._typed()  # only now, since this may commit, which counts the data as taken
            self._commit()
        else:
            self._waiting.append((token, data))
            self._route()
        pane = self._sent_to
        self._sent_to = None
        if pane and len(data) <= _LONGEST_KEY:
            pane.take_answer(self.receipts)
        self.receipts.acknowledge()

    def press(self, data: bytes) -> None:
        """Take keys that a command has typed on the client's behalf."""
        self._waiting.append((None, data))
        self._route_and_acknowledge()

    def _token_of(self, message: Input) -> FocusToken | None:
        """Decoding takes longer than all the rest of a key, and the token seldom changes."""
        known = self._sight.typed_at
        if known and message.seen == [known.period, list(known.destination)]:
            return known
        return token_from(message.seen)

    # Connections, and changes of focus

    def connect(self, transport: Transport) -> None:
        self._transport = transport
        self._ledger.set_away(False)
        self._router.pastes.resume()
        transport.send(messages.Focus(token=self._sight.token))
        if self._to_reopen and self._to_reopen not in self._jobs:
            self._add_job(self._to_reopen)

    def disconnect(self, is_for_good: bool) -> None:
        self._transport = None
        self._ledger.set_away(True)
        self._router.pastes.interrupt(is_for_good)

    def close(self) -> None:
        """The client has ended, so what it typed after that goes nowhere."""
        self._is_open = False
        self.disconnect(is_for_good=True)
        self._viewer.on_change = self.on_prefix_change = lambda: None
        self._ledger.close()

    def look_again(self) -> None:
        """The focus or the scene may have changed."""
        if not self._is_open or self._to_reopen:
            return
        obeys_a_key = (
            calling_pane.get() == self._sight.token.destination.pane
            and time.monotonic() < self._typed_at + _OBEYING_SECONDS
        )
        by_the_user = self._is_routing or self.is_mid_step or obeys_a_key
        if self._sight.move(self._viewer.destination(), by_the_user) and self._transport:
            self._transport.send(messages.Focus(token=self._sight.token))
        if not self._is_routing:
            self._commit()
        if self.prefix_is_plain != self._router.prefix_is_plain:
            self.prefix_is_plain = not self.prefix_is_plain
            self.on_prefix_change()
        if self._router.due < self._waking_at or self._viewer.resized_copy_mode():
            self._job_added.unpark_all()

    # Its state, for another server or a later return

    def state(self) -> IntakeState:
        reader, viewer = self.prefix_reader, self._viewer
        return IntakeState(
            self.receipts.routed,
            reader.pending,
            reader.decoder.pasted,
            self._router.pastes.open_in,
            bool(self._jobs) and self.is_mid_step and not self._undecided,
            self._sight.state(),
            self._to_reopen or scene_state(viewer.scene, viewer.tables, self._client.session),
        )

    def inherit(self, state: IntakeState) -> None:
        self._take_up(state.taken, state.pending, state.pasted)
        self._router.pastes.inherit(filter(None, map(self._registry.panes.get, state.pasting_into)))
        if state.sight:
            self._sight.inherit(state.sight)
        if state.is_mid_step:  # nobody knows where that key's command would have led
            self._sight.end_period(NOWHERE)
        self._to_reopen = state.scene
        self._commit()
        self.look_again()

    def resume(self, was: Resumption) -> None:
        """The client is back. Its count of input is ahead of ours only if the ledger was lost."""
        if was.input > self.receipts.received:
            self._take_up(was.input, was.prefix_pending, was.paste_tail if was.pasting else None)
        self.receipts.start_again(was.input)

    def _take_up(self, taken: int, pending: bool, pasted: bytes | None) -> None:
        self.receipts.received = self.receipts.routed = taken
        self.prefix_reader.pending = self._viewer.scene.prefix_pending = pending
        self.prefix_reader.decoder.pasted = pasted

    # Routing

    def _route_and_acknowledge(self) -> None:
        self._route()
        self._sent_to = None
        self.receipts.acknowledge()

    def _route(self) -> None:
        was_routing = self._is_routing
        self._is_routing = True
        try:
            while self._is_open and not self._jobs and self._route_one():
                pass
        finally:
            self._is_routing = was_routing
        self._commit()

    def _route_one(self) -> bool:
        """Returns whether there may be more."""
        router, reader, meant = self._router, self.prefix_reader, self._sight.meant
        watched = router.wants_each_key or reader.pending or self.binds_any_key
        found = reader.take(each_key=watched, flush=True, finds_prefix=not router.prefix_is_plain)
        if found is None:
            return self._decode_more()
        role, event = found
        if event.kind in (keys.KEY, keys.TEXT, keys.PASTE):
            self._typed()
        if meant:
            actions = router.take_late(role, event, self._pane_of(meant))
        else:
            self._dropped = 0
            actions = router.take(role, event)
        if any(isinstance(action, Run) and may_pass(action) for action in actions):
            self._undecided = len(event.raw)
        if meant and any(isinstance(action, MoveFocus) for action in actions):  # back to that pane
            self._sight.follow_focus()
        self._act(actions)
        if watched or not any(isinstance(action, Send) for action in actions):
            self._show_state()
        return True

    def _decode_more(self) -> bool:
        if not self._waiting:
            return False
        token, data = self._waiting.popleft()
        if self.prefix_reader.decoder.pasted is None:  # a paste ends where it began
            self._sight.keys_have(token)
        self.prefix_reader.decoder.feed(data)
        return True

    def _pane_of(self, meant: Destination) -> Pane | None:
        """None if that program has gone, or if the keys were for a dialog or copy mode."""
        pane = self._registry.panes.get(meant.pane)
        is_there = pane and pane.program.pid == meant.pid and not pane.has_ended
        return pane if is_there and not meant.is_covered else None

    def _act(self, actions: list[Action]) -> None:
        for action in actions:
            match action:
                case Send(pane, data):
                    self._send(pane, data)
                case Dropped(count):
                    self._dropped += count
                    what = f"{self._dropped} bytes of input were dropped"
                    self._viewer.tell(f"{what}: what they were for has gone", _DROPPED_MILLISECONDS)
                case MoveFocus():
                    self._commit()  # or the program would hear of the move before those keys
                    rearrange(self._registry, self._client, action)
                case MoveDivider() | PlaceFloat() | FocusReported():
                    rearrange(self._registry, self._client, action)
                case Show(make):
                    self._viewer.scene.show(make(self._viewer))
                case ModeUsed(pane):
                    self._act(self._viewer.use_mode(pane))
                case Run() | SlicedJob() | Await():
                    self._add_job(action)

    def _act_late(self, actions: list[Action]) -> None:
        """For a key whose binding has turned out to leave it to the program."""
        if self._is_open:
            self._undecided = 0
            self._act(actions)
            self._commit()
        self._sent_to = None

    def _send(self, pane: Pane, data: bytes) -> None:
        if data and self._client.may_type and not self._registry.option("input_off", pane):
            self._overflow = self._overflow + len(data) if pane.input.is_full else 0
            self._outgoing[pane] = self._outgoing.get(pane, b"") + data
            if self._overflow > _OVERFLOW:
                self._add_job(AwaitRoom(pane))

    def _commit(self) -> None:
        """Count what has been routed as taken, and give the panes their part of it."""
        unrouted = len(self.prefix_reader.decoder.held) + self._undecided
        unrouted += sum(len(data) for _, data in self._waiting)
        self.receipts.routed = max(self.receipts.received - unrouted, self.receipts.routed)
        outgoing = self._outgoing
        self._outgoing = {}
        if self._is_open:
            self._ledger.commit(self.state(), outgoing)
        else:  # a key has ended the client, and those before it still count
            for pane, data in outgoing.items():
                pane.input.put(data)
        for pane in outgoing:
            pane.user_typed()
            self._sent_to = pane
            if self._viewer.display:
                self._viewer.display.expect_answer(pane)

    def _typed(self) -> None:
        self._typed_at = time.monotonic()
        if self._client.may_type and not self._client.grant.is_scoped:
            self._registry.keys.note()
        viewing.activate(self._registry, self._client)
        if self._viewer.display:
            self._viewer.display.typed()
        read_priority.typed(self._client.keyboard_pane.reader)

    def _show_state(self) -> None:
        self._viewer.scene.prefix_pending = self.prefix_reader.pending
        self._viewer.refresh()

    # Jobs

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            commands = KeyCommands(self._viewer, nursery, self._act_late)
            while True:
                while not self._jobs:
                    await self._wait_for_a_job()
                await self._do(self._jobs[0], commands)
                self._undecided = 0
                self._tell_frames(is_running=False)
                self._show_state()  # while the job still counts as the cause of any change
                self._jobs.popleft()
                self._route_and_acknowledge()

    async def _wait_for_a_job(self) -> None:
        self._waking_at = self._router.due
        if pane := self._viewer.resized_copy_mode():
            self._add_job(SlicedJob(self._viewer.copier.use(pane, lambda _: None)))
            return
        with trio.move_on_after(max(self._waking_at - time.monotonic(), 0)):
            await self._job_added.park()
            return
        self._act_late(self._router.time_passed())
        self._show_state()

    def _add_job(self, job: Job) -> None:
        self._jobs.append(job)
        self._job_added.unpark_all()
        self._tell_frames(is_running=True)

    def _tell_frames(self, is_running: bool) -> None:
        if self._viewer.display:
            self._viewer.display.frames.command_runs(is_running)

    async def _do(self, job: Job, commands: KeyCommands) -> None:
        if isinstance(job, SlicedJob):
            await run_sliced(self._viewer, job)
        elif isinstance(job, Run):
            is_late = self._sight.meant is not None
            if await commands.start(job) and is_late:  # it has chosen where the next keys go
                self._sight.follow_focus()
        elif isinstance(job, Await):
            await commands.wait_for(job)
        elif isinstance(job, SceneState):
            await commands.reopen(job, self._registry.panes)
            self._to_reopen = None
        else:
            await await_room(self._viewer, job.pane)

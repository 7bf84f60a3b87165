"""Serves one client's terminal: chooses its view, and paces it so that it holds up no program.

Theory of operation

A pane never waits for a display. Its output goes into its ring (a buffer of the latest bytes) and
its emulated screen, and the display sends from one of the two while the pacer has room, that is,
while little is unacknowledged. It keeps an offset and no queue, so lagging costs no memory.

If one pane of the terminal's size is all there is to show, the display paints that pane's history
and screen (REPAINTING), and then forwards the ring's bytes unchanged (DIRECT). If the ring
overwrites unsent bytes, or they are too late, it sends frames of the screen instead (SKIPPING), and
repaints once the flood has ended. While the pane has images it sends frames
too (MIRRORING). With more to show, it sends frames of the window (COMPOSED).
Frames have no backlog: each is drawn from the present state. A suspended client is sent nothing
(STOPPED). states.py lists the transitions, and only `_happened` makes them.

`run` is the display's one task. It takes a step of the present state, and sleeps until it is woken
or the step's delay is over. Each step works out afresh what should be shown, so most callers only
note that something changed, and many changes cost one step.

Waking the task would delay every echo, so `output_arriving`, `output_shown` and `acknowledged` also
send, from their caller's task: a stream's next bytes, or the answer to a key. They never wait or
change the state. They leave all else to the task.
"""

import math
import time

import trio

from muxd.model.objects import Client
from muxd.pane.output import Cut
from muxd.pane.pane import Follower, Pane
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.worker_thread import until_all_free
from muxd.screen.modes import THEME_REPORTS
from muxd.view import direct
from muxd.view.client_terminal import ClientTerminal
from muxd.view.contents import direct_pane, panes_in_view, wants_theme
from muxd.view.effects import Effects
from muxd.view.expansion import Formats
from muxd.view.frame_scheduler import FrameScheduler
from muxd.view.listener import DisplayListener
from muxd.view.mirror import Mirror
from muxd.view.scene import Scene
from muxd.view.states import Cause, State, following
from muxd.view.title import Title

# A direct view skips when its output is this late, or this late while the user waits for an echo.
_LATE_SECONDS = 1.0
_LATE_WHILE_TYPING = 0.05
_NO_LIMIT = 1 << 40
# A step returns the seconds until the next one is due, or one of these.
_AT_ONCE = 0.0
_WHEN_WOKEN = math.inf
_FINISHED = None


class Display(Follower):
    """What one client is sent over one connection. Its attachment owns it, and runs `run`."""

    reads_rows = True

    def __init__(
        self, formats: Formats, client: Client, scene: Scene, colors: int, terminal: ClientTerminal
    ) -> None:
        self._client = client
        self._scene = scene
        self._colors = colors
        self._registry = formats.world.registry
        self._title = Title(formats, client, terminal)
        self.terminal = terminal
        self.state = State.REPAINTING
        self.skips = 0
        self.frames = FrameScheduler(formats, client, scene, terminal, colors)
        self.effects = Effects(terminal, client)
        self._followed: list[Pane] = []
        # The followed pane that got the user's last key.
        self._answering: Pane | None = None
        # These are for the states DIRECT, SKIPPING and MIRRORING, and are None in any other.
        self.stream: direct.Stream | None = None
        self._flood: direct.Flood | None = None
        self._mirror: Mirror | None = None
        # For the next repaint: a stream that a resize ended, and how much history it may send.
        self._reflowed: direct.Stream | Mirror | None = None
        self._catch_up_bytes = _NO_LIMIT
        # The pane whose program has ended, once its last output is all that is left to show.
        self._last: Pane | None = None
        self._wakeup = trio.Event()
        self._wakes_at = math.inf
        self._step = trio.CancelScope()
        self.terminal_described()

    @property
    def view(self) -> str:
        """The public name of the view that this client is due."""
        return "direct" if self._direct_pane() else "composed"

    @property
    def lag(self) -> int:
        """Bytes that the client's terminal has yet to take."""
        return self.terminal.pacer.in_flight + (self.stream.behind if self.stream else 0)

    # Calls from the attachment

    def start_at(self, pane: Pane, cut: Cut) -> None:
        """Stream from a cut with no repaint, if the view allows: the terminal shows that much."""
        seen = pane.screen.bookmark(cut.scrolled)
        self.terminal.scrollback.note(pane, seen)
        if self._direct_pane() is pane:
            if not self.terminal.screen_is_ours:
                self.terminal.write(direct.blank_screen(self.terminal, pane.size[1]))
            self._go_direct(direct.Stream(self.terminal, pane, cut, seen))
            self.terminal.scrollback.newest = pane.number

    def resume(self, saved: object, overdrawn: bool, undone: bool) -> None:
        """Go on from the client's last output message. If `undone`, it wrote the `undo` there."""
        shown = self._last or self._client.pane
        cut = direct.resume(self.terminal, saved, shown, self._registry.panes.values())
        if undone:
            self.terminal.alternate = False
        elif cut and not overdrawn:
            self.start_at(shown, cut)

    def refresh(self) -> None:
        """What the client should see may have changed."""
        self.frames.rearrange()
        self._wake()

    def _wake(self) -> None:
        self._title.may_have_changed()
        self._wakeup.set()

    def redraw(self) -> None:
        """Paint it all again. A terminal that was resized has reflowed as the pane did."""
        if (
            (view := self.stream or self._mirror)
            and not view.behind
            and view.size != view.pane.size
        ):
            self._reflowed = view
        self.frames.shown = None
        self._happened(Cause.OUT_OF_STEP)
        self.refresh()

    def terminal_described(self) -> None:
        """The client's terminal may have said what it can do."""
        known = self._client.appearance
        if known and known.kitty_keyboard and self.terminal.allow_kitty_keyboard():
            self.redraw()
        self.refresh()

    def typed(self) -> None:
        """The user is waiting to see what a key has done."""
        if self.stream is None:
            self.frames.hurry()
        elif self.stream.late > _LATE_WHILE_TYPING:
            self._skip(self.stream)

    def expect_answer(self, pane: Pane) -> None:
        """The user's key has been written to this pane."""
        if pane in self._followed:
            self._answering = pane
            pane.follow_first(self)
            if self.stream:
                self.stream.expects_echo = True
            else:
                self.frames.expect_answer(pane)

    def acknowledged(self, count: int) -> None:
        (pacer := self.terminal.pacer).acknowledged(count)
        self.effects.acknowledged()
        if painter := self.frames.images.painter:
            painter.wake()
        if self.stream and not self._last:
            self.stream.send()
            if not self.stream.needs_repaint:
                return
        if self.frames.shown and not (pacer.in_flight or pacer.last_was_image):
            self.frames.acknowledged()
        self._wakeup.set()

    def effect(self, sequence: bytes) -> None:
        """Send a bell, a clipboard write or the like, as soon as there is room."""
        self.effects.add(sequence)
        self.refresh()

    def suspend(self, suspended: bool) -> None:
        """Stop or continue. The user's shell has the terminal in between, so forget its state."""
        self._happened(Cause.STOP if suspended else Cause.CONTINUE)
        self._step.cancel()
        self._follow([])
        self.frames.images.stop()
        self.terminal.forget()
        self.refresh()

    def finish(self, pane: Pane) -> None:
        """Make `run` return once the terminal has been sent the last of this pane."""
        self._last = pane
        self.refresh()

    def part(self) -> None:
        """Leave the terminal fit for the user's shell, and send no more."""
        if self.stream:
            self.stream.part()
        self.frames.images.stop()
        self.effects.give_up()
        self._happened(Cause.STOP)

    # Calls from the panes in view

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        if (stream := self.stream) is None:
            if pane is self._answering:
                self.frames.echo(data)
        elif pane.awaits_echo and direct.may_be_echo(data) and stream.is_of(pane):
            stream.echo(data)

    def output_shown(self, pane: Pane) -> None:
        if pane.output.was_only_image:
            return  # a frame now would only put off the one that has the image
        if (stream := self.stream) and stream.is_of(pane):
            was_late = stream.late
            stream.send()  # at once: waking the task would delay every echo
            goes_on = not (stream.overrun or stream.needs_repaint or stream.meets_images)
            has_a_deadline = (stream.behind and not was_late) or stream.repaint_due < self._wakes_at
            if not goes_on or has_a_deadline or self.terminal.title:
                self.refresh()
            return
        try:
            if pane is self._answering:
                self.frames.answer(pane)
        finally:
            if not self.frames.stale:
                self.frames.stale = True
                self._wake()

    def piece_noticed(self, pane: Pane, piece: Piece) -> None:
        """Frames hold only what is on the screen, so the rest has to be passed on beside them."""
        if pane not in self._client.window and pane is not self._client.keyboard_pane:
            return  # it is only in a preview
        if piece.kind is PieceKind.QUERY and piece.data == b"\x1b[?%dh" % THEME_REPORTS:
            self.refresh()
        elif self.frames.is_in_use and piece.kind is PieceKind.EFFECT:
            self.effects.pass_on(piece, pane)
            self.refresh()
        elif self.frames.shown and self.frames.note_piece(piece, pane):
            self.refresh()

    # The task, and one step for each state

    async def run(self) -> None:
        registry, client, scene = self._registry, self._client, self._scene
        with DisplayListener(
            registry, client, scene, self.frames, self._title, self.refresh, self.effect
        ).subscribed():
            try:
                async with trio.open_nursery() as nursery:
                    self.frames.images.start_soon = nursery.start_soon
                    await self._take_steps()
                    nursery.cancel_scope.cancel()
            finally:
                self._follow([])

    async def _take_steps(self) -> None:
        while True:
            self._wakeup = trio.Event()
            with trio.CancelScope() as self._step:
                if (delay := await self._take_step()) is _FINISHED:
                    return
                due = min(self.frames.next_change(), self._title.due)
                delay = min(delay, due - time.monotonic())
                self._title.due = math.inf
                self._wakes_at = time.monotonic() + delay
                with trio.move_on_after(max(delay, 0)):
                    await self._wakeup.wait()
                self.frames.pass_time()

    async def _take_step(self) -> float | None:
        if self.state not in (State.DIRECT, State.STOPPED):
            await until_all_free(lambda: (each.screen for each in self._panes_in_view()))
        # Waking and being stopped can come together, as when the session is killed.
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.state is State.STOPPED:
            return _WHEN_WOKEN
        self._prepare()
        pane = self._direct_pane()
        if self.stream:
            return self._step_direct(self.stream, pane)
        if (self.frames.shown or self._flood) and not self.terminal.pacer.is_keeping_up:
            return _WHEN_WOKEN  # a frame would only queue behind the last
        self._happened(Cause.ONE_PANE_FITS if pane else Cause.MORE_TO_SHOW)
        if pane is None:
            return self._step_composed()
        if self._flood:
            return self._step_skipping(self._flood, pane)
        if self._mirror and self._mirror.is_of(pane) and not self._last:
            return self._mirror.step(self.frames)
        self._happened(Cause.OUT_OF_STEP)
        return await self._step_repainting(pane)

    def _prepare(self) -> None:
        """What is due in every state that sends."""
        if (reflowed := self._reflowed) and not self.stream:
            reflowed.seen.line = reflowed.pane.screen.top_at_resize
            self._reflowed = None
        self._follow(self._panes_in_view())
        self.terminal.cols = self._client.screen_size[0]
        self.effects.send()
        if self.terminal.pacer.room > 0 and not self._last:
            self._title.update(self.stream)
        if self.state is State.COMPOSED or wants_theme(self._registry, self._followed):
            self.terminal.ask_for_theme_reports()

    def _step_direct(self, stream: direct.Stream, pane: Pane | None) -> float | None:
        if pane is None or not stream.is_of(pane):
            self._happened(Cause.OUT_OF_STEP if pane else Cause.MORE_TO_SHOW)
            return _AT_ONCE
        if stream.meets_images:
            self._happened(Cause.IMAGE_SHOWN)
            self._mirror = Mirror(self.terminal, stream)
            return _FINISHED if self._last and not stream.behind else _AT_ONCE
        stream.send()
        until_repaint = stream.repaint_due - time.monotonic()
        stream.needs_repaint |= until_repaint <= 0 and not stream.behind
        if stream.needs_repaint:
            return _AT_ONCE
        if not stream.behind:
            return _FINISHED if self._last else until_repaint
        # What is left of a program that has ended is no flood.
        if stream.overrun or (stream.late > _LATE_SECONDS and not self._last):
            self._skip(stream)
        return _WHEN_WOKEN if self._last else _LATE_SECONDS - stream.late

    def _step_composed(self) -> float | None:
        if self._last:
            rows = self._client.screen_size[1]
            self.terminal.write(direct.last_words(self.terminal, self._last, rows))
            return _FINISHED
        return self.frames.send(self._client.screen_size)

    def _step_skipping(self, flood: direct.Flood, pane: Pane) -> float:
        if not self._last and (left := flood.seconds_left(pane)) > 0:
            return min(left, self.frames.send(self._client.screen_size, pane))
        self._happened(Cause.FLOOD_ENDED)
        return _AT_ONCE

    async def _step_repainting(self, pane: Pane) -> float:
        limit = self._registry.option("attach_history"), self._catch_up_bytes
        size = self._client.size
        self._catch_up_bytes = _NO_LIMIT
        self._scene.map = None
        name = self._client.session.name
        stream = await direct.repaint(self.terminal, pane, name, limit, self._wait_for_room)
        if size == self._client.size:
            self._go_direct(stream)
        return _AT_ONCE

    # Changes of state

    def _happened(self, cause: Cause) -> None:
        """The only place where the state changes. What belonged to the old one is dropped."""
        before = self.state
        self.state = following(self.state, cause)
        if self.state is not before:
            self.stream = self._flood = self._mirror = None
            self.frames.is_mirroring = self.state is State.MIRRORING
            if self.state is not State.COMPOSED:
                self.frames.shown = None

    def _go_direct(self, stream: direct.Stream) -> None:
        self._happened(Cause.IN_STEP)
        if self.state is State.DIRECT:
            self.stream = stream

    def _skip(self, stream: direct.Stream) -> None:
        self._happened(Cause.FELL_BEHIND)
        self._flood = direct.Flood(stream.pane)
        self._catch_up_bytes = self.terminal.pacer.window
        self.skips += 1
        self.refresh()

    # What there is to show

    def _panes_in_view(self) -> list[Pane]:
        return panes_in_view(self._registry, self._client, self._scene, self._last)

    def _direct_pane(self) -> Pane | None:
        return direct_pane(self._registry, self._client, self._scene, self._last, self._colors)

    def _follow(self, panes: list[Pane]) -> None:
        if panes != self._followed:
            for pane in self._followed:
                pane.unfollow(self)
            self._followed = panes
            self._answering = None
            self.frames.pictures.keep(panes)
            self.effects.end_unless_set_by(panes)
            for pane in panes:
                pane.follow(self)

    async def _wait_for_room(self) -> None:
        while self.terminal.pacer.room <= 0:
            self._wakeup = trio.Event()
            await self._wakeup.wait()

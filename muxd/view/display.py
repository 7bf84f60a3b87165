"""Serves one client: chooses its view, and paces it so that it never holds up a program.

A client that falls behind a direct view skips ahead. It gets frames, as in the composed view,
until the flood ends, and then a repaint from which the direct view goes on.
"""

import math
import time
from collections.abc import Callable
from typing import Any

import trio

from muxd.pane.output import Cut
from muxd.pane.pane import Pane, Watcher
from muxd.pane.pieces import Kind, Piece
from muxd.pane.worker_thread import all_returned
from muxd.screen.style import TRUE_COLOR
from muxd.session.model import Client, Size
from muxd.session.registry import Registry
from muxd.view import direct
from muxd.view.client_terminal import ClientTerminal
from muxd.view.effects import Effects
from muxd.view.frame_scheduler import FrameScheduler
from muxd.view.scene import Scene
from muxproto.messages import Message

_LATE_SECONDS, _LATE_WHILE_TYPING = 1.0, 0.05
# A flood has ended when less than this much came in this long.
_QUIET_BYTES, _QUIET_SECONDS = 1024, 0.1
_NO_LIMIT = 1 << 40
_THEME_REPORTS = 2031


class Display(Watcher):
    def __init__(
        self,
        registry: Registry,
        client: Client,
        scene: Scene,
        colors: int,
        send: Callable[[Message], None],
    ) -> None:
        self.terminal = ClientTerminal(send)
        self._scene, self._frames = (
            scene,
            FrameScheduler(registry, client, scene, self.terminal, colors),
        )
        self.skips = 0
        self._registry, self._client, self._colors = registry, client, colors
        self._watched: list[Pane] = []
        self._stream: direct.Stream | None = None
        self._reflowed: direct.Stream | None = None
        # While skipping: the ring's end and the time when the flood was last measured.
        self._flood: tuple[int, float] | None = None
        self._catch_up_bytes = _NO_LIMIT
        self._effects = Effects()
        self._last: Pane | None = None
        self._suspended = False
        self._wakeup = trio.Event()
        self._step = trio.CancelScope()
        self.terminal_described()

    @property
    def view(self) -> str:
        return "direct" if self._direct_pane() else "composed"

    @property
    def lag(self) -> int:
        """Bytes that the client's terminal has yet to take."""
        return self.terminal.pacer.in_flight + (self._stream.behind if self._stream else 0)

    def start_at(self, pane: Pane, place: Cut) -> None:
        """Stream from a cut with no repaint, if the view allows: the terminal shows that much."""
        seen = pane.screen.bookmark(place.scrolled)
        self.terminal.scrollback.note(pane, seen)
        if self._direct_pane() is pane:
            if not self.terminal.taken:
                self.terminal.write(direct.blank_screen(self.terminal, pane.size[1]))
            self._stream = direct.Stream(self.terminal, pane, place, seen)
            self.terminal.scrollback.newest = pane.number

    def resume(self, mark: Any, overdrawn: bool) -> None:
        """Go on from the last output that the client had of another server."""
        place, exact, summary = self.terminal.resume(mark)
        shown, scrollback = self._last or self._client.pane, self.terminal.scrollback
        panes = {pane.number: pane for pane in (*self._registry.panes.values(), shown)}
        if place:
            scrollback.newest = place.pane
            # Of two entries for a pane the later counts. An exact place is newer than the summary
            # that came with it; any other is older, and has missed the reflows since.
            entry = (place.pane, place.line, place.erasures)
            summary = [*summary, entry] if exact else [entry, *summary]
        for number, line, erasures in summary:
            if number in panes:
                scrollback.inherit(panes[number], line, erasures)
        if place and exact and not overdrawn and place[:3] == (shown.number, *shown.size):
            cut = Cut(place.offset, place.line, self.terminal.alternate, place.erasures)
            if shown.ring.start <= cut.offset <= shown.ring.end:
                self.start_at(shown, cut)

    def refresh(self) -> None:
        self._frames.stale = True
        self._wakeup.set()

    def terminal_described(self) -> None:
        """The client's terminal may have said what it can do."""
        known = self._client.appearance
        if known and known.kitty_keyboard and self.terminal.allow_kitty_keyboard():
            self.redraw()

    def redraw(self) -> None:
        """The terminal was resized, and has reflowed its own scrollback as the pane did."""
        if (stream := self._stream) and not stream.behind and stream.size != stream.pane.size:
            self._reflowed = stream
        self._stream = self._frames.shown = None
        self.refresh()

    def typed(self) -> None:
        if self._stream is None:
            self._frames.hurry()
        elif self._stream.late > _LATE_WHILE_TYPING:
            self._skip(self._stream)
        else:
            self._stream.pane.output.echo = self._echo

    def _echo(self, data: bytes) -> None:
        if (stream := self._stream) and stream.size == stream.pane.size:
            stream.echo(data)

    def acknowledged(self, count: int) -> None:
        self.terminal.pacer.acknowledged(count)
        if self._stream and not self._last:
            self._stream.send()
            return
        if self._frames.shown and not self.terminal.pacer.in_flight:
            self._frames.taken()
        self._wakeup.set()

    def suspend(self, suspended: bool) -> None:
        self._suspended = suspended
        self._step.cancel()
        self._stream = self._frames.shown = None
        self.terminal.forget()
        self.refresh()

    def finish(self, pane: Pane) -> None:
        """Make `run` return once the terminal has been sent the last of this pane."""
        self._last = pane
        self.refresh()

    def part(self) -> None:
        if self._stream:
            self._stream.part()
            self._stream = None

    def pane_output(self, pane: Pane) -> None:
        if (stream := self._stream) and stream.pane is pane and stream.size == pane.size:
            was_late = stream.late
            stream.send()  # at once: waking the task would delay every echo
            if not stream.overrun and (was_late or not stream.behind):
                return
        elif self._frames.stale:
            return
        self.refresh()

    def pane_noticed(self, pane: Pane, piece: Piece) -> None:
        if self._frames.shown and piece.kind is Kind.EFFECT:
            if piece.setting:
                self.terminal.touch([piece.setting])
                self._effects.set_by[piece.setting] = pane
            self.effect(piece.data)
        elif self._frames.shown and piece.kind is Kind.FRAME:
            self._frames.update_begins(pane)
        elif self._frames.shown and piece.kind is Kind.FLASH:
            self._frames.flash()
            self.refresh()
        elif piece.kind is Kind.QUERY and piece.data == b"\x1b[?%dh" % _THEME_REPORTS:
            self.refresh()

    def pane_bell(self, pane: Pane) -> None:
        if self._frames.shown:
            self.effect(b"\a")

    def effect(self, sequence: bytes) -> None:
        """A bell, a clipboard write or the like."""
        self._effects.add(sequence)
        self.refresh()

    async def run(self) -> None:
        try:
            while True:
                self._wakeup = trio.Event()
                with trio.CancelScope() as self._step:
                    delay = math.inf if self._suspended else await self._advance()
                    if delay is None:
                        return
                    delay = min(delay, self._frames.next_change() - time.monotonic())
                    with trio.move_on_after(max(delay, 0)):
                        await self._wakeup.wait()
                    self._frames.pass_time()
        finally:
            self._watch([])

    async def _advance(self) -> float | None:
        """Send what is due. Returns how long nothing more will be, or None at the end."""
        if self._stream is None:
            await self._screens_returned()
        # Waking and being stopped can come together, as when the session is killed.
        await trio.lowlevel.checkpoint_if_cancelled()
        if reflowed := self._reflowed:
            reflowed.seen.line, self._reflowed = reflowed.pane.screen.top_at_resize, None
        pane = self._direct_pane()
        self._watch([self._last] if self._last else self._client.window.panes)
        self.terminal.cols = self._size()[0]
        if self._effects and self.terminal.pacer.room > 0:
            self.terminal.write(self._effects.take())
        screens = (each.screen for each in self._watched)
        if any(not screen.is_lent and screen.modes.reports_theme for screen in screens):
            self.terminal.ask_for_theme_reports()
        if stream := self._stream:
            if stream.pane is pane and stream.size == pane.size:
                return self._keep_streaming(stream)
            self._stream = None
            return 0
        if self.terminal.pacer.in_flight and (self._frames.shown or self._flood):
            return math.inf
        if pane is None:
            self._flood = None
            if self._last:
                self.terminal.write(direct.last_words(self.terminal, self._last, self._size()[1]))
                return None
            return self._frames.send(self._size())
        if (wait := self._flood_lasts(pane)) > 0:
            return min(wait, self._frames.send(self._size(), pane))
        await self._repaint(pane)
        return 0

    async def _screens_returned(self) -> None:
        await all_returned(lambda: (pane.screen for pane in self._client.window.members.values()))

    def _keep_streaming(self, stream: direct.Stream) -> float | None:
        stream.send()
        if not stream.behind:
            return None if self._last else math.inf
        # What is left of a program that has ended is no flood.
        if stream.overrun or (stream.late > _LATE_SECONDS and not self._last):
            self._skip(stream)
        return math.inf if self._last else _LATE_SECONDS - stream.late

    def _skip(self, stream: direct.Stream) -> None:
        self.skips += 1
        self._stream = None
        self._flood = (stream.pane.ring.end, time.monotonic())
        self._catch_up_bytes = self.terminal.pacer.window
        self.refresh()

    def _flood_lasts(self, pane: Pane) -> float:
        """How long until it can next be said to have ended."""
        if self._flood is None or self._last:
            return 0
        offset, since = self._flood
        now = time.monotonic()
        if now - since >= _QUIET_SECONDS:
            if pane.ring.end - offset < _QUIET_BYTES * (now - since) / _QUIET_SECONDS:
                return 0
            self._flood = (pane.ring.end, now)
        return self._flood[1] + _QUIET_SECONDS - now

    async def _repaint(self, pane: Pane) -> None:
        limit = self._registry.config.attach_history, self._catch_up_bytes
        self._frames.shown, self._flood, self._catch_up_bytes = None, None, _NO_LIMIT
        size, self._scene.map = self._client.size, None
        scrollback = self.terminal.scrollback
        follows_another = scrollback.newest not in (None, pane.number)
        heading = f"session {self._client.session.name}" if follows_another else ""
        seen = scrollback.first_unsent(pane)
        stream = await direct.repaint(self.terminal, pane, seen, heading, limit, self._room)
        scrollback.note(pane, stream.seen)
        scrollback.newest = pane.number
        if size == self._client.size:
            self._stream = stream

    async def _room(self) -> None:
        while self.terminal.pacer.room <= 0:
            self._wakeup = trio.Event()
            await self._wakeup.wait()

    def _size(self) -> Size:
        return self._client.size if all(self._client.size) else self._client.window.size

    def _direct_pane(self) -> Pane | None:
        pane, simple = self._last or self._client.pane, self._client.session.is_simple
        if not self._last and (
            not simple or self._registry.has_status(simple) or self._scene.hides(pane)
        ):
            return None
        return pane if self._colors == TRUE_COLOR and pane.size == self._size() else None

    def _watch(self, panes: list[Pane]) -> None:
        if panes != self._watched:
            for pane in self._watched:
                pane.watchers.remove(self)
            self._watched = panes
            self._frames.pictures.keep(panes)
            self._effects.end_unless_set_by(panes)
            for pane in panes:
                pane.watchers.append(self)

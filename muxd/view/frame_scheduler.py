"""Sends one client frames: each only when something has changed, and no faster than is useful."""

import math
import re
import time

from muxd.model.objects import Client, Size
from muxd.pane.pane import Pane
from muxd.pane.pieces import Piece, PieceKind
from muxd.view import amending, canvas
from muxd.view.client_terminal import ClientTerminal
from muxd.view.composed import Composer
from muxd.view.expansion import Formats
from muxd.view.format_cache import RECHECK_SECONDS
from muxd.view.frame import Frame
from muxd.view.image_output import ImageOutput
from muxd.view.scene import Scene
from muxproto.ui.modes import REVERSE_VIDEO

# Most monitors show no more than 60 frames a second.
_FRAME_SECONDS = 1 / 60
# After a key, a frame may follow the last this soon (4 ms), so that the echo does not wait out a
# whole interval. It is not zero, or a stream of keys would have the server paint without pause.
_HURRIED_FRAME_SECONDS = _FRAME_SECONDS / 4
# While part of a key's answer is still unread, the next frame waits this long (2 ms), so as not to
# show half of it. The reader needs only its next turn, and any longer wait would delay the echo.
_REST_OF_ANSWER_SECONDS = _FRAME_SECONDS / 8
# Painting may take this share of the server's time, for all of a session's clients together.
_PAINT_SHARE = 0.05
# Where that would make the picture jerky, the interval is only _SMOOTH_SECONDS plus 4 times a
# frame's cost. So painting still takes less than a quarter of the time.
_SMOOTH_SECONDS = 0.05
_MOST_PAINT_SHARE = 1 / 4
# The longest pause that a slow terminal is given after a frame.
_MOST_REST_SECONDS = 0.25
# A program may write its answer to a key in parts. Up to this many are shown as they come.
_PARTS_OF_AN_ANSWER = 4
# Unlike a direct view, a frame has to know how far an echo moves the cursor.
_PLAIN_TEXT = re.compile(rb"[ -~]+")
# For this long after a key, a frame may hold its echo, and so waits for no image.
_ECHO_SECONDS = 0.5
# A key's command may show its work in steps, as a new window and then its prompt. For this long
# after it, a frame waits only as long again as the last one took.
_COMMAND_SECONDS = 0.05
_FLASH_SECONDS = 0.1


class FrameScheduler:
    """Decides when a display's next frame is due, and sends its difference from the last.

    `shown` is the frame on the terminal, or None if it shows no frame. If `stale`, another is due.

    The answer to a key does not wait for a frame. Its pane's rows are amended in the last one at
    once, and a whole frame follows for all else that the output may have changed.
    """

    def __init__(
        self, formats: Formats, client: Client, scene: Scene, terminal: ClientTerminal, colors: int
    ) -> None:
        self._client = client
        self._scene = scene
        self._terminal = terminal
        self._composer = Composer(formats, client, scene, colors)
        self.needs_cells(client.takes_rows)
        self.pictures = self._composer.pictures
        self.decorations = self._composer.decorations
        self.images = ImageOutput(formats.world.registry, client, terminal, colors)
        self.shown: Frame | None = None
        # Set when a mirror has taken over from a direct view, before its first frame.
        self.is_mirroring = False
        self.stale = self._is_rearranged = True
        # How many more parts of output count as the answer to the last key.
        self._parts_left = 0
        # Whether that key has had no output yet, and how many characters could be its echo.
        self._awaits_echo = False
        self._room_to_echo = 0
        # The characters that were sent as an echo, until `answer` has put them in `shown`.
        self._echoed = b""
        # When the whole frame is due that follows amendments.
        self._follow_up_at = math.inf
        self._sent_at = self._not_before = self.hurried_at = 0.0
        self._held_until = self._eager_until = 0.0
        self._recheck = self._flash_until = math.inf
        self._flash_due = False

    @property
    def is_in_use(self) -> bool:
        """Whether the terminal gets frames, and so must be sent bells and the like beside them."""
        return self.shown is not None or self.is_mirroring

    def rearrange(self) -> None:
        """More than a pane's screen may have changed."""
        self.stale = self._is_rearranged = True
        self._room_to_echo = 0

    def forget(self) -> None:
        self._composer.forget()

    def needs_cells(self, is_needed: bool) -> None:
        """Predicted echo and a client that takes rows cannot use a row that is painted text."""
        self._composer.takes_shortcuts = not is_needed

    def hurry(self) -> None:
        """Someone is waiting for an echo."""
        self._not_before = min(self._not_before, self._sent_at + _HURRIED_FRAME_SECONDS)
        self.hurried_at = time.monotonic()

    def command_runs(self, is_running: bool) -> None:
        """A frame from before a key's command is over would only put off the one that shows it."""
        now = time.monotonic()
        self._held_until = now + _FRAME_SECONDS if is_running else 0.0
        self._eager_until = now + _COMMAND_SECONDS
        self._not_before = min(self._not_before, self._sent_at + _HURRIED_FRAME_SECONDS)

    def expect_answer(self, pane: Pane) -> None:
        """A key has gone to this pane. This runs while its program works on the answer."""
        self._parts_left = _PARTS_OF_AN_ANSWER if self._terminal.pacer.is_keeping_up else 0
        self._awaits_echo = True
        if not self._room_to_echo:
            self._measure_room(pane)

    def echo(self, data: bytes) -> None:
        """Send characters that the screen has yet to take. If that is wrong, `answer` mends it."""
        room = self._room_to_echo if self._awaits_echo else 0
        self._room_to_echo = 0
        self._awaits_echo = False
        if len(data) <= room and self._amendable() and _PLAIN_TEXT.fullmatch(data):
            self._terminal.echo(data)
            self._echoed = data

    def answer(self, pane: Pane) -> None:
        """The pane that has the keyboard has printed. Show that now, if it answers a key."""
        frame = None
        echoed = self._echoed
        self._echoed = b""
        if old := self._amendable():
            self._parts_left -= 1
            if pane.reader.is_drained:
                frame = self._composer.amend(old, pane)
            else:
                self._not_before = max(self._not_before, time.monotonic() + _REST_OF_ANSWER_SECONDS)
        if echoed and self.shown:
            self.shown = amending.with_echo(self.shown, echoed.decode(), frame)
        if frame:
            self._terminal.write(self.images.paint(self.shown, frame))
            self.shown = frame
            self._sent_at = time.monotonic()
            self._follow_up_at = min(self._follow_up_at, self._sent_at + _FRAME_SECONDS)
            self._not_before = self._follow_up_at
            self._measure_room(pane)  # now, so that the next key need not wait for it

    def _measure_room(self, pane: Pane) -> None:
        if self.shown and self._composer.shows_as_printed(pane):
            self._room_to_echo = amending.room_at_cursor(self.shown)

    def _amendable(self) -> Frame | None:
        may_send = self._parts_left > 0 and self._terminal.pacer.room > 0
        return self.shown if may_send and not self._is_rearranged else None

    def acknowledged(self) -> None:
        """A terminal that was slow to take a frame gets as long again, to empty its buffer."""
        now = time.monotonic()
        slowness = now - self._sent_at - self._terminal.pacer.round_trip
        self._not_before = max(self._not_before, now + min(slowness, _MOST_REST_SECONDS))

    def note_piece(self, piece: Piece, pane: Pane) -> bool:
        """Note the start of an update or of a visual bell. Returns whether a frame is needed."""
        if piece.kind is PieceKind.FRAME:
            self.pictures.update_begins(pane, _FRAME_SECONDS)
        # The bell ends on a timer, since other panes share the terminal.
        self._flash_due |= piece.kind is PieceKind.FLASH
        return piece.kind is PieceKind.FLASH

    def next_change(self) -> float:
        """When something changes by time alone."""
        soonest = min(self._scene.message_until, self.pictures.due, self.decorations.due)
        return min(soonest, self._scene.due, self._recheck, self._flash_until, self.images.due)

    def pass_time(self) -> None:
        if (now := time.monotonic()) >= self.next_change():
            if now >= self._scene.message_until:
                self._scene.notify()
            if now >= self._flash_until:
                self._flash_until = math.inf
            if now >= self._recheck:
                self._recheck = math.inf
            self.pictures.due = self.decorations.due = self._scene.due = math.inf
            self.images.due = math.inf
            self.stale = True

    def delay(self) -> float:
        """How long it is until a frame is due, and may be sent."""
        if self.shown and not self.stale:
            return math.inf
        now, painter = time.monotonic(), self.images.painter
        may_wait = painter and now > self.hurried_at + _ECHO_SECONDS
        busy_until = painter.busy_until if painter and may_wait else 0
        return max(self._not_before, self._held_until, busy_until, now) - now

    def send(self, size: Size, mirrored: Pane | None = None) -> float:
        """Sends a frame of the window, or of one pane in place of a direct view.

        Returns how long it is until a frame that is due may be sent.
        """
        if delay := self.delay():
            return delay
        started = time.monotonic()
        self.stale = self._is_rearranged = False
        was_amended = self._follow_up_at < math.inf
        self._follow_up_at = math.inf
        self._room_to_echo = 0
        frame = self._composer.mirror(mirrored) if mirrored else self._composer.compose(size)
        if self._flash_due:
            self._flash_due = False
            self._flash_until = started + _FLASH_SECONDS
        if self._flash_until < math.inf:
            private = frame.modes.private | {REVERSE_VIDEO}
            frame = frame._replace(modes=frame.modes._replace(private=private))
        if (was_amended or frame != self.shown) and self.decorations.watches_processes:
            self._recheck = started + RECHECK_SECONDS
        self._show(frame, alternate=not mirrored or self._terminal.alternate)
        self._sent_at = time.monotonic()
        clients = sum(each.is_connected for each in self._client.session.all_clients)
        cost = (self._sent_at - started) * clients
        interval = min(cost / _PAINT_SHARE, _SMOOTH_SECONDS + cost / _MOST_PAINT_SHARE)
        is_eager = started < self._eager_until
        self._not_before = started + (2 * cost if is_eager else max(_FRAME_SECONDS, interval))
        return math.inf

    def scroll_through(self, pane: Pane, back: int, waits: bool) -> int:
        """Sends the terminal's scrollback the rows from `back` rows up in the pane's history.

        Returns how many, which is a screenful at most. If it `waits`, and their images have yet to
        arrive, that is none.
        """
        frame = self._composer.mirror(pane, back)
        # The last row waits for the next screenful, since it can show only half blocks.
        count = min(back, max(len(frame.rows) - 1, 1))
        leaving = (1 << count * frame.cols) - 1
        # An image is cut there, so that the part that leaves need never be touched again.
        parts = (
            each._replace(cells=each.cells & half)
            for each in frame.images
            for half in (leaving, ~leaving)
        )
        self._show(frame := frame._replace(images=tuple(p for p in parts if p.cells)), False)
        self.stale = True
        painter = self.images.painter
        missing = painter.missing() if painter else -1 if frame.images else 0
        if waits and missing & leaving:
            return 0
        self._terminal.write(b"\x1b[%dH%s" % (len(frame.rows), b"\n" * count))
        self.shown = amending.scrolled(frame, count)
        if painter:
            painter.scrolled(self.shown, count)
        return count

    def _show(self, frame: Frame, alternate: bool) -> None:
        terminal, old = self._terminal, self.shown
        start = b""
        fits = old and (old.cols, len(old.rows)) == (frame.cols, len(frame.rows))
        if self.images.is_outdated():
            self.images.stop()
            fits = False
        if not fits or alternate != terminal.alternate:
            start = terminal.reset(alternate=alternate)
            old = None
        if old and old.spare and old.spare != frame.spare:
            terminal.lend(None)
            old = amending.with_unknown_rows(old, old.spare)
        terminal.touch(canvas.settings_used(frame.modes))
        terminal.write(start + self.images.paint(old, frame))
        terminal.lend(frame.spare)
        self.shown = frame

"""Takes a pane's output through the sieve, into the ring and then onto the screen."""

import re
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from muxd.pane.corrections import Corrections
from muxd.pane.pieces import CURSOR_POSITION, IMAGE_GOES_ON, OF_IMAGES, Piece, PieceKind
from muxd.pane.ring import Ring
from muxd.pane.sieve import ENTERS_ALTERNATE, Sieve
from muxd.pane.trial import survivable
from muxd.screen.emoji import JOINER, may_hold_parts
from muxd.screen.repaint import set_title
from muxd.screen.screen import Screen
from muxd.screen.steps import Steps, at_once
from muxd.settings import DEFAULTS

if TYPE_CHECKING:
    from muxd.images.receiver import Receiver

_CUT_SPACING = 1024  # the least number of bytes between the cuts that are kept
_MAX_TITLES = 10
_LOOK_BACK = 32  # the bytes before a clear that are searched for a move of the cursor to the top
# A suspect pane's ring is tried and replayed in parts of this size.
_TRIED_AT_ONCE = 16 << 10
# Work on images stops for other tasks after this long.
_IMAGES_SECONDS = 0.002
# No image's data has a space, so this takes one word at most if the image had ended after all.
_REST_OF_IMAGE = re.compile(rb"\A[!-~]*+\a?")
# screen's terminfo has italics where it means standout.
_STANDOUT_OF_SCREEN = re.compile(rb"(\x1b\[(?:0;(?:[14];)*|2)?)3(?=(?:;[257])*m)")


class Cut(NamedTuple):
    """A place in the ring between whole sequences, and the screen's state there."""

    offset: int
    scrolled: int
    alternate: bool
    erasures: int


class Output:
    """The path of one pane's output. The pane owns it, and gives it two callbacks.

    `arriving` is given all that enters the ring, and `noticed` each piece that is not simply shown.
    Both precede the screen's update. If the pane `is_suspect`, its output has crashed the engine
    before, and is tried on a copy first.

    An image that takes time to check becomes the `job`. The output after it waits until the pane's
    reader has run that, and called `go_on`.
    """

    def __init__(
        self,
        ring: Ring,
        screen: Screen,
        arriving: Callable[[bytes], None],
        noticed: Callable[[Piece], None],
    ) -> None:
        self.ring = ring
        self.screen = screen
        self.sieve = Sieve()
        self._arriving = arriving
        self._noticed = noticed
        self.titles: deque[str] = deque(maxlen=_MAX_TITLES)
        self.is_replaying = self._is_copy = self.is_suspect = self._ends_with_joiner = False
        # Reads the pane's options, and says whether some of them allow a piece just now.
        self.option: Callable[[str], Any] = DEFAULTS.option
        self.allows: Callable[[tuple[str, ...]], bool] = lambda names: all(
            map(DEFAULTS.option, names)
        )
        self.is_for_screen = self._is_own = False
        # The monotonic time at which the pane last showed any.
        self.printed_at = 0.0
        # Where the pane's first cell is in its window.
        self.corner: Callable[[], tuple[int, int]] = lambda: (0, 0)
        self.images: Receiver | None = None
        self.was_only_image = False
        # Set if the last server crashed in the middle of an image, whose rest is yet to be read.
        self.is_after_lost_image = False
        self._slice_end = 0
        self.job: Steps[bytes] | None = None
        self.waiting: list[Piece] = []
        self.corrections = Corrections(ring, screen)
        self.restart_cuts()

    @property
    def now(self) -> Cut:
        screen = self.screen
        return Cut(self.ring.end, screen.scrolled, screen.alternate, screen.erasures)

    def take(self, data: bytes) -> None:
        """Take bytes as the program wrote them, however they are cut."""
        if self.is_after_lost_image:
            data = _REST_OF_IMAGE.sub(b"", data)
            self.is_after_lost_image = not data
        if self.is_for_screen:
            data = _STANDOUT_OF_SCREEN.sub(rb"\g<1>7", data)
        if self.screen.prompt.is_expected:  # a shell may be about to redraw it after a resize
            for part in self.screen.with_prompt_corrected(data):
                self._take(part)
        else:
            self._take(data)

    def take_own(self, sequences: bytes) -> None:
        """For muxd's own, which no option limits. They may come amid one of the program's."""
        unfinished = self.sieve.held
        self.sieve.held = b""
        self._is_own = True
        try:
            self._take(sequences)
        finally:
            self._is_own = False
            self.sieve.held = unfinished

    def _take(self, data: bytes) -> None:
        pieces = self._sifted(self.sieve, data)
        if (self.images or self.sieve.has_met_images) and not self._is_own:
            self._take_among_images(pieces)
        elif len(pieces) == 1 and pieces[0].kind is PieceKind.SHOWN and not any(pieces[0][2:]):
            self.show(pieces[0].data)
        else:
            self._take_pieces(pieces)
        self._note_cut()

    def _take_among_images(self, pieces: list[Piece]) -> None:
        """A piece may begin a job. And each image, or each scroll that moves some, takes time."""
        from muxd.screen.scrolls import SCROLL_SEQUENCE

        is_busy = self.job or self.use_images().store.placements.on_screen
        if not is_busy and not any(piece.kind in OF_IMAGES for piece in pieces):
            self._take_pieces(pieces)
            return
        parts = [part for piece in pieces for part in piece.cut_after(SCROLL_SEQUENCE)]
        deadline = time.monotonic() + _IMAGES_SECONDS
        for index, part in enumerate(parts):
            if self.job is None and time.monotonic() > deadline:
                self.job = _pause()
            if self.job:
                self.waiting += parts[index:]
                return
            self._take_pieces([part])

    def _note_cut(self) -> None:
        cuts = self._cuts
        if len(cuts) > 1 and cuts[-1].offset - cuts[-2].offset < _CUT_SPACING:
            cuts.pop()
        cuts.append(self.now)

    def use_images(self) -> "Receiver":
        if self.images is None:
            from muxd.images.receiver import Receiver

            self.images = Receiver(self.screen)
        return self.images

    @property
    def is_mid_image(self) -> bool:
        if self.images is None:
            return False
        return self.job is not None or self.images.is_mid_image(self.ring.end)

    def end_slice(self) -> None:
        """Sets `was_only_image`: whether all that came since the last call is part of an image."""
        is_unchanged = self.ring.end == self._slice_end and not self.screen.happened
        self.was_only_image = is_unchanged and self.is_mid_image
        self._slice_end = self.ring.end
        self.use_images().give_up_if_left(self.ring.end)

    def go_on(self, after_image: bytes) -> None:
        """The `job` has returned this."""
        waiting = self.waiting
        self.job = None
        self.waiting = []
        self._show_after_image(after_image)
        self._take_among_images(waiting)
        self._note_cut()

    def inherit(self, waiting: list[Piece]) -> None:
        """What waited behind a job of the last server's. The reader takes it before all else."""
        if waiting:
            self.waiting = waiting
            self.job = _pause()

    def finish_jobs(self) -> None:
        """Without the reader, and with the whole server waiting."""
        while self.job:
            self.go_on(at_once(self.job))

    def replay(self, data: bytes) -> None:
        """Put on the screen what is in the ring already."""
        self.is_replaying = True
        try:
            sieve = Sieve()
            step = _TRIED_AT_ONCE if self.is_suspect else len(data) + 1
            for at in range(0, len(data), step):
                self._take_pieces(self._sifted(sieve, data[at : at + step]))
        finally:
            self.is_replaying = False

    def _sifted(self, sieve: Sieve, data: bytes) -> list[Piece]:
        pieces = sieve.sift(data)
        if self.is_suspect:
            self.screen.lending.reclaim()  # the copy would have no thread to wait for
            return survivable(pieces, self._take_in_a_copy)
        return pieces

    def _take_in_a_copy(self, pieces: list[Piece]) -> None:
        """The ring's memory is shared with the real server, so nothing may reach it."""
        self._is_copy = True
        self.disconnect()
        self.screen.answer_through(lambda _: None)
        self._take_pieces(pieces)

    def disconnect(self) -> None:
        """Call the pane back no more."""
        self._arriving = lambda _: None
        self._noticed = lambda _: None

    def restart_cuts(self) -> None:
        self._cuts = deque([self.now], maxlen=self.ring.size // _CUT_SPACING + 2)

    def show(self, data: bytes) -> None:
        """For whole sequences that need no sieving."""
        follows_joiner = self._ends_with_joiner
        self._ends_with_joiner = data.endswith(JOINER)
        may_join = follows_joiner or may_hold_parts(data)
        self._keep(data)
        if may_join and not self.is_replaying:
            self.corrections.feed(data, follows_joiner)
        else:
            self.screen.feed(data, may_join)

    def cut_from(self, offset: int) -> int:
        """The first place between whole sequences, from `offset` on."""
        if offset == 0 or offset > self._cuts[0].offset:
            return offset and self.cut_after(offset - 1, 0).offset
        # Cuts are not kept from one server to the next, but no sequence holds a line's end.
        return offset + (self.ring.read(offset, self._cuts[0].offset) + b"\n").index(b"\n")

    def cut_after(self, offset: int, room: int) -> Cut:
        """The furthest cut within `room` bytes of `offset`, or else the first one past it."""
        cuts = self._cuts
        if self.ring.end - offset <= room:
            return self.now
        index = bisect_right(cuts, offset + room, key=attrgetter("offset"))
        return cuts[index - 1] if index and cuts[index - 1].offset > offset else cuts[index]

    def _take_pieces(self, pieces: list[Piece]) -> None:
        shown: list[bytes] = []
        for piece in pieces:
            kind, data, setting, options = piece
            if options and not self._is_allowed(options):
                continue
            if shown and (kind is not PieceKind.SHOWN or data in ENTERS_ALTERNATE):
                self.show(b"".join(shown))
                shown = []
            if kind in OF_IMAGES:
                self._take_image(kind, data)
                continue
            if data == ENTERS_ALTERNATE[0] and not self.screen.alternate:
                self.screen.cursor_on_primary = self.screen.cursor
            if setting:
                self.screen.settings.note(setting, data)
            if kind is not PieceKind.SHOWN:
                self._noticed(piece)
            if kind in (PieceKind.SHOWN, PieceKind.FRAME, PieceKind.FLASH, PieceKind.COMMAND_MARK):
                shown.append(data)
            elif kind is PieceKind.TERMINAL_CURSOR:
                shown.append(CURSOR_POSITION.sub(self._within_pane, data))
            elif kind is PieceKind.CLEAR:
                shown += filter(None, [self._clear(data)])
            elif kind is PieceKind.QUERY:
                self.screen.answer(data)
            elif kind is PieceKind.ANSWER:
                self.screen.reply(data)
            elif kind is PieceKind.REWRITTEN:
                shown += filter(None, [self.screen.rewritten(data)])
            elif kind is PieceKind.EFFECT:
                self._keep(data)
            elif kind is PieceKind.TITLE and data == b"22":
                self.titles.append(self.screen.title)
            elif kind is PieceKind.TITLE:
                shown += filter(None, [self._pop_title()])
        if shown:
            self.show(b"".join(shown))

    def _take_image(self, kind: PieceKind, text: bytes) -> None:
        if self.is_replaying or self._is_copy or self._is_own:
            return
        images = self.use_images()
        if kind is PieceKind.IMAGE_CUT:
            images.abandon()
            return
        if text.startswith(IMAGE_GOES_ON):
            text = text.removeprefix(IMAGE_GOES_ON)
        else:
            images.begin(self.ring.end)
        if job := images.take(text, kind is PieceKind.IMAGE):
            try:
                next(job)
            except StopIteration as done:
                self._show_after_image(done.value)
            else:
                self.job = job

    def _show_after_image(self, moves: bytes) -> None:
        if moves:
            self.show(moves)
        self.screen.use_placements().flag_cells()

    def _within_pane(self, move: re.Match[bytes]) -> bytes:
        """What tmux passes through is for the terminal, so programs add their pane's place."""
        left, top = self.corner()
        row, column = (int(number or 1) for number in move.groups())
        return b"\x1b[%d;%dH" % (max(row - top, 1), max(column - left, 1))

    def _is_allowed(self, options: tuple[str, ...]) -> bool:
        """A program that is on the alternate screen can always leave it."""
        is_leaving = options == ("alternate_screen",) and self.screen.alternate
        return self.is_replaying or self._is_own or is_leaving or self.allows(options)

    def _pop_title(self) -> bytes:
        current = self.screen.title
        title = self.titles.pop() if self.titles else current
        return b"" if title == current else set_title(title).encode()

    def _clear(self, sequence: bytes) -> bytes:
        if self.is_replaying:
            return sequence  # the ring has a scroll in place of each clear that kept its lines
        before = self.ring.before(self.ring.end, _LOOK_BACK)
        screen = self.screen
        shown = screen.keeping_lines(sequence, before, self.option("scroll_on_clear"))
        if not (screen.placements and screen.is_cleared_by(sequence, before)):
            return shown
        self.show(shown)  # first, since it may scroll images into the history
        screen.placements.erase_screen()
        return b""

    def _keep(self, data: bytes) -> None:
        if self.is_replaying or self._is_copy:
            return
        self.ring.append(data)
        self._arriving(data)


def _pause() -> Steps[bytes]:
    """A job with nothing to do, which has the reader let other tasks run before it goes on."""
    yield None
    return b""

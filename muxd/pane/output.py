"""Takes a pane's output through the sieve, into the ring and then onto the screen."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from muxd.pane.pieces import Kind, Piece
from muxd.pane.ring import Ring
from muxd.pane.sieve import Sieve
from muxd.screen.repaint import set_title
from muxd.screen.screen import Screen

_CUT_SPACING = 1024
_MAX_TITLES = 10
_LOOK_BACK = 32
_ENTERS_ALTERNATE = (b"\x1b[?1049h", b"\x1b[?1047h", b"\x1b[?47h")


class Cut(NamedTuple):
    """A place in the ring between whole sequences, and the screen's state there."""

    offset: int
    scrolled: int
    alternate: bool
    erasures: int


class Output:
    """The way that one pane's output takes. Its pane owns it, and is called back on the way.

    `arriving` is given all that enters the ring, and `noticed` each piece that is not simply shown.
    Both hear before the screen does.
    """

    def __init__(
        self,
        ring: Ring,
        screen: Screen,
        arriving: Callable[[bytes], None],
        noticed: Callable[[Piece], None],
    ) -> None:
        self.ring, self.screen, self.sieve = ring, screen, Sieve()
        self._arriving, self._noticed = arriving, noticed
        self.titles: deque[str] = deque(maxlen=_MAX_TITLES)
        self._replaying = False
        self.restart_cuts()

    @property
    def now(self) -> Cut:
        screen = self.screen
        return Cut(self.ring.end, screen.scrolled, screen.alternate, screen.erasures)

    def take(self, data: bytes) -> None:
        """Take bytes as the program wrote them, however they are cut."""
        if self.screen.prompt.is_expected:  # a shell may be about to redraw it after a resize
            for part in self.screen.with_prompt_corrected(data):
                self._take(part)
        else:
            self._take(data)

    def _take(self, data: bytes) -> None:
        pieces = self.sieve.sift(data)
        if len(pieces) == 1 and pieces[0].kind is Kind.SHOWN and not pieces[0].setting:
            self.show(pieces[0].data)
        else:
            self._take_pieces(pieces)
        cuts = self._cuts
        if len(cuts) > 1 and cuts[-1].offset - cuts[-2].offset < _CUT_SPACING:
            cuts.pop()
        cuts.append(self.now)

    def replay(self, data: bytes) -> None:
        """Put on the screen what is in the ring already."""
        self._replaying = True
        try:
            self._take_pieces(Sieve().sift(data))
        finally:
            self._replaying = False

    def disconnect(self) -> None:
        """Call the pane back no more."""
        self._arriving, self._noticed = lambda _: None, lambda _: None

    def restart_cuts(self) -> None:
        self._cuts = deque([self.now], maxlen=self.ring.size // _CUT_SPACING + 2)

    def show(self, data: bytes) -> None:
        """For whole sequences that need no sieving."""
        self._keep(data)
        self.screen.feed(data)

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
            kind, data, setting = piece
            if shown and (kind is not Kind.SHOWN or data in _ENTERS_ALTERNATE):
                self.show(b"".join(shown))
                shown = []
            if setting:
                self.screen.settings.note(setting, data)
            if kind is not Kind.SHOWN:
                self._noticed(piece)
            if kind in (Kind.SHOWN, Kind.FRAME, Kind.FLASH, Kind.COMMAND_MARK):
                shown.append(data)
            elif kind is Kind.CLEAR:
                shown += filter(None, [self._clear(data)])
            elif kind is Kind.QUERY:
                self.screen.answer(data)
            elif kind is Kind.ANSWER:
                self.screen.reply(data)
            elif kind is Kind.REWRITTEN:
                shown += filter(None, [self.screen.rewritten(data)])
            elif kind is Kind.EFFECT:
                self._keep(data)
            elif kind is Kind.TITLE and data == b"22":
                self.titles.append(self.screen.title)
            elif kind is Kind.TITLE:
                shown += filter(None, [self._pop_title()])
        if shown:
            self.show(b"".join(shown))

    def _pop_title(self) -> bytes:
        current = self.screen.title
        title = self.titles.pop() if self.titles else current
        return b"" if title == current else set_title(title).encode()

    def _clear(self, sequence: bytes) -> bytes:
        if self._replaying:
            return sequence  # the ring has a scroll in place of each clear that kept its lines
        before = self.ring.read(max(self.ring.end - _LOOK_BACK, self.ring.start), self.ring.end)
        return self.screen.keeping_lines(sequence, before)

    def _keep(self, data: bytes) -> None:
        if self._replaying:
            return
        self.ring.append(data)
        self._arriving(data)

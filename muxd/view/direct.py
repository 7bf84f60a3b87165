"""The direct view: a repaint, and then the bytes of the pane's output ring, unchanged."""

import math
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache

from muxd.pane.output import Cut
from muxd.pane.pane import Pane
from muxd.pane.pieces import PieceKind
from muxd.pane.sieve import Sieve
from muxd.pane.slices import run_in_slices
from muxd.screen.emoji import may_end_an_emoji
from muxd.screen.pin import Bookmark
from muxd.screen.repaint import set_title
from muxd.view.client_terminal import ClientTerminal, StreamPosition
from muxproto.text import printable
from muxproto.ui.modes import BASELINE, SYNC_BEGIN, SYNC_END

# Output of up to this many bytes may be a key's echo.
_MAX_ECHO = 16
# A flood has ended when fewer than _QUIET_BYTES came in _QUIET_SECONDS.
_QUIET_BYTES = 1024
_QUIET_SECONDS = 0.1


@lru_cache(maxsize=1)  # since every client of a pane asks in turn
def _is_plain(data: bytes) -> bool:
    return min(data) >= 0x20 and not may_end_an_emoji(data)


def may_be_echo(data: bytes) -> bool:
    return 0 < len(data) <= _MAX_ECHO and _is_plain(data)


class Stream:
    """Sends one pane's ring from a cut onwards. `seen` is the first line not in the scrollback."""

    def __init__(self, terminal: ClientTerminal, pane: Pane, cut: Cut, seen: Bookmark) -> None:
        self.pane = pane
        self.size = pane.size
        self.seen = seen
        self._terminal = terminal
        self._offset = self._began_at = cut.offset
        self.expects_echo = False
        # Whether the output that is due cannot be sent as it is, but only painted.
        self.needs_repaint = False
        # Where the last echo ended, until the screen has taken it too.
        self._echoed_up_to = -1
        # While behind: the ring's end when that began, and the time.
        self._oldest_unsent: tuple[int, float] | None = None

    @property
    def behind(self) -> int:
        return self.pane.ring.end - self._offset

    @property
    def overrun(self) -> bool:
        return self._offset < self.pane.ring.start

    @property
    def late(self) -> float:
        """How long the output that is due next has been waiting, at least."""
        return time.monotonic() - self._oldest_unsent[1] if self._oldest_unsent else 0.0

    @property
    def meets_images(self) -> bool:
        """Whether what is due has images, which the ring does not hold."""
        return self.pane.screen.has_images_from(self.seen.line)

    @property
    def repaint_due(self) -> float:
        """When to put right the emoji that a flood has sent with no correction, if any."""
        corrections = self.pane.output.corrections
        has_any = corrections.skipped_to > self._began_at
        return corrections.skipped_at + _QUIET_SECONDS if has_any else math.inf

    def is_of(self, pane: Pane) -> bool:
        """Whether this streams that pane, at the size that it has now, and can go on."""
        return pane is self.pane and pane.size == self.size and not self.needs_repaint

    def place(self) -> StreamPosition:
        """Where the terminal is, once it has taken all that was sent."""
        seen = self.seen
        return StreamPosition(self.pane.number, *self.size, self._offset, seen.line, seen.erasures)

    def send(self) -> None:
        """Send as much as the pacer has room for."""
        pane, terminal = self.pane, self._terminal
        if self._echoed_up_to == self._offset == pane.ring.end:  # it may have wrapped, and scrolled
            self._echoed_up_to = -1
            if self.seen.line != pane.screen.scrolled:
                self.seen.line = pane.screen.scrolled
                terminal.write(b"", self.place())
        if (
            self.behind
            and not (self.overrun or self.meets_images)
            and (room := terminal.pacer.room) > 0
        ):
            cut = pane.output.cut_after(self._offset, room)
            data = pane.output.corrections.for_any_terminal(self._offset, cut.offset)
            if data is None:
                self.needs_repaint = True
                return
            if terminal.images and terminal.alternate != cut.alternate:
                terminal.images.forget_stored()
            terminal.alternate = cut.alternate
            self._offset = cut.offset
            terminal.touch(pane.screen.settings.sequences)
            self.seen.line = cut.scrolled
            self.seen.erasures = cut.erasures
            terminal.write(data, self.place())
        if not self.behind:
            self._oldest_unsent = None
        elif self._oldest_unsent is None or self._offset >= self._oldest_unsent[0]:
            self._oldest_unsent = (pane.ring.end, time.monotonic())

    def echo(self, data: bytes) -> None:
        """Send a few characters that the screen has yet to take, if nothing else is due."""
        is_own, self.expects_echo = self.expects_echo, False
        start = self._offset
        if self.behind != len(data) or self._terminal.pacer.in_flight >= _MAX_ECHO:
            return
        self._offset += len(data)
        if is_own:
            self._terminal.echo(data, self.place)
        elif not self._terminal.echo_quietly(data, self.place):
            self._offset = start
        self._echoed_up_to = self._offset

    def unsent_effects(self) -> list[bytes]:
        """The bells, clipboard writes and the like in what is due, which no frame will hold."""
        ring = self.pane.ring
        pieces = [] if self.overrun else Sieve().sift(ring.read(self._offset, ring.end))
        texts = (each.data for each in pieces if not each.data.startswith(b"\x1b]"))
        bell = [b"\a"] if any(b"\a" in text for text in texts) else []
        return [each.data for each in pieces if each.kind is PieceKind.EFFECT] + bell

    def part(self) -> None:
        """Move the cursor past the screen's text, or the user's shell would overwrite it."""
        screen = self.pane.screen
        if self.behind or self._terminal.alternate:
            return
        ends = [(y, len(line.cells.rstrip())) for y, line in enumerate(screen.visible_lines())]
        screen.release_rows()  # nobody may view this pane again for a long time
        last = max((end for end in ends if end[1]), default=(0, 0))
        if last > screen.cursor[::-1]:
            self._terminal.write(BASELINE + b"\x1b[%d;%dH" % (last[0] + 1, last[1] + 1))


class Flood:
    """Tells when the output that a display is skipping has calmed down."""

    def __init__(self, pane: Pane) -> None:
        self._offset = pane.ring.end
        self._since = time.monotonic()

    def seconds_left(self, pane: Pane) -> float:
        """How long until the flood can next be said to have ended, or 0 if it has."""
        now = time.monotonic()
        if (elapsed := now - self._since) >= _QUIET_SECONDS:
            if pane.ring.end - self._offset < _QUIET_BYTES * elapsed / _QUIET_SECONDS:
                return 0
            self._offset = pane.ring.end
            self._since = now
        return self._since + _QUIET_SECONDS - now


def resume(
    terminal: ClientTerminal, saved: object, shown: Pane, others: Iterable[Pane]
) -> Cut | None:
    """Set `terminal` and its scrollback from the `TerminalRecord` that a returning client `saved`.

    Returns the place in the ring from which a direct view of `shown` could go on, if there is one.
    """
    record = terminal.resume(saved)
    place, exact, summary = record.place, record.exact, record.summary
    panes = {pane.number: pane for pane in (*others, shown)}
    if place:
        terminal.scrollback.newest = place.pane
        # Of two entries for a pane the later counts. An exact place is newer than the summary
        # that came with it; any other is older, and has missed the reflows since.
        entry = (place.pane, place.line, place.erasures)
        summary = (*summary, entry) if exact else (entry, *summary)
    for number, line, erasures in summary:
        if number in panes:
            terminal.scrollback.inherit(panes[number], line, erasures)
    if not (place and exact and place[:3] == (shown.number, *shown.size)):
        return None
    if not shown.ring.start <= place.offset <= shown.ring.end:
        return None
    return Cut(place.offset, place.line, terminal.alternate, place.erasures)


def blank_screen(terminal: ClientTerminal, rows: int) -> bytes:
    """Leaves the cursor at the top of an empty primary screen, with default modes."""
    reset = terminal.reset(alternate=False)
    if not terminal.screen_is_ours:
        terminal.screen_is_ours = True
        reset += b"\r" + b"\n" * (rows - 1)  # what the user had there moves into the scrollback
    # Row by row, because some terminals push a screen that is erased whole into the scrollback.
    return reset + b"\x1b[?6l\x1b[H" + b"\x1b[B".join([b"\x1b[2K"] * rows) + b"\x1b[H"


async def repaint(
    terminal: ClientTerminal,
    pane: Pane,
    session: str,
    limit: tuple[int, int],
    wait_for_room: Callable[[], Awaitable[None]],
) -> Stream:
    """Paint the history that the terminal lacks, to a `limit` of lines and bytes, and the screen.

    The name of the `session` separates this pane's lines from another's in the scrollback.
    """
    screen, scrollback = pane.screen, terminal.scrollback
    seen = scrollback.first_unsent(pane)
    most_lines, most_bytes = limit
    await run_in_slices(screen.whole_history(min(_unseen(pane, seen, most_lines), most_lines)))
    cut = pane.output.now
    rows = pane.size[1]
    unseen = _unseen(pane, seen, most_lines)
    stream = Stream(terminal, pane, cut, screen.bookmark(cut.scrolled))
    # A program that erases the history often prints it all again.
    erase = b"\x1b[3J" if seen and seen.erasures < cut.erasures else b""
    own_title = set_title("").encode() if terminal.screen_is_ours and not screen.title else b""
    wanted = min(unseen, most_lines)
    history, rest = await run_in_slices(screen.frozen(wanted).painted(wanted))
    if screen.placements:
        from muxd.images.placeholders import with_blanks

        *history, rest = map(with_blanks, (*history, rest))
        # The top of an image that is partly on the screen is left to a mirror, which can draw it.
        tops = (-each.y for each in screen.placements.images(with_history=False).placed)
        is_current = cut == pane.output.now and not (cut.alternate or pane.has_ended)
        if is_current and (left := min(max(tops, default=0), len(history))) > 0:
            del history[-left:]
            unseen -= left
            stream.seen.line -= left
    size = sum(map(len, history))
    while size > most_bytes:
        size -= len(history.pop(0))
    if seen and (skipped := unseen - len(history)):
        history.insert(0, _remark(f"{skipped} lines skipped"))
    if scrollback.newest not in (None, pane.number):
        history.insert(0, _remark(f"session {session}"))

    batch = bytearray(SYNC_BEGIN + b"\x1b[?25l" + blank_screen(terminal, rows) + erase + own_title)
    for row in history:
        batch += row
        if len(batch) >= terminal.pacer.room:
            terminal.write(bytes(batch))
            batch.clear()
            await wait_for_room()
    terminal.alternate = cut.alternate
    terminal.touch(screen.settings.sequences)
    terminal.write(
        bytes(batch) + rest + SYNC_END,
        StreamPosition(pane.number, *stream.size, cut.offset, cut.scrolled, cut.erasures),
    )
    scrollback.note(pane, stream.seen)
    scrollback.newest = pane.number
    return stream


def _unseen(pane: Pane, seen: Bookmark | None, if_new: int) -> int:
    screen = pane.screen
    return max(screen.scrolled - max(seen.line, screen.erased_up_to), 0) if seen else if_new


def _remark(text: str) -> bytes:
    return f"\x1b[2m[muxd: {printable(text)}]\x1b[0m\r\n".encode()


def last_words(terminal: ClientTerminal, pane: Pane, rows: int) -> bytes:
    """An ended pane's screen as plain lines, for a terminal that is not its size."""
    lines = [line.painted() for line in pane.screen.visible_lines()]
    start = (
        blank_screen(terminal, rows) if terminal.screen_is_ours else terminal.reset(alternate=False)
    )
    return start + "\r\n".join(lines).rstrip().encode() + b"\r\n"

"""A client's terminal as the server knows it: what it was sent, and how to put it back."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from muxd.base.records import BadState, decode
from muxd.model.layout import Rect
from muxd.screen.clearing import ERASE_SCREEN
from muxd.screen.repaint import set_title
from muxd.screen.settings import can_undo, undo
from muxd.view.pacer import Pacer
from muxd.view.scrollback import Scrollback
from muxproto.ui.modes import BASELINE
from muxproto.wire.messages import Message, Output, SidebarRoom

_MAX_MESSAGE = 256 << 10
# A client that has been stopped acknowledges nothing, which ends the writes to its terminal.
_MOST_UNTOLD = 64
_KITTY_KEYBOARD = re.compile(rb"\x1b\[[<=>][\d;]*u")
_NO_TITLE = set_title("").encode()
# Replaces an empty title: pops the terminal's own, which muxctl pushed first, and pushes it again.
_OWN_TITLE = b"\x1b[23;0t\x1b[22;0t"
_SETS_TITLE = re.compile(rb"\x1b\][02];[^\a\x1b]*(?:\a|\x1b\\)")
_THEME_REPORTS = b"\x1b[?2031h"
# An empty last chunk, since not every terminal lets a deletion end an image that is half sent.
END_KITTY_UPLOAD = b"\x1b_Gm=0,q=2;\x1b\\"
DELETE_KITTY_IMAGES = END_KITTY_UPLOAD + b"\x1b_Ga=d,d=A,q=2\x1b\\"


class StreamPosition(NamedTuple):
    """How far a direct view has got.

    It showed a pane of this size up to `offset` in its ring, and `line` is the first that was not
    yet in the scrollback. `erasures` is how often the history had been erased.
    """

    pane: int
    cols: int
    rows: int
    offset: int
    line: int
    erasures: int


class TerminalRecord(NamedTuple):
    """What a terminal is like after one `output` message, which carries this as its `mark`.

    The client gives the last one back when it attaches again. `place` is the direct view's last,
    and `exact` says that nothing was sent since. `summary` is the scrollback's.
    """

    alternate: bool = False
    screen_is_ours: bool = False
    touched: tuple[str, ...] = ()
    place: StreamPosition | None = None
    exact: bool = False
    summary: tuple[tuple[int, int, int], ...] = ()
    has_kitty_images: bool = False


class ImageWriter(Protocol):
    """Whoever is sending images to a terminal, as the terminal's other writers need it."""

    def make_way(self) -> None:
        """Something else is about to be written, so end any sequence that is half sent."""

    def remove_all(self, leaves_screen: bool) -> bytes:
        """The screen is about to be painted afresh."""

    def forget_stored(self) -> None:
        """The terminal may have lost its stored images, by erasing or switching its screen."""


class ClientTerminal:
    """Sends output to one client's terminal, and remembers what state that leaves it in.

    `alternate` and the touched settings describe the terminal once it has taken all we sent.
    """

    def __init__(
        self,
        send: Callable[[Message], None],
        write_ahead: Callable[[bytes], int] = lambda _: 0,
        is_local: Callable[[], bool] = lambda: False,
    ) -> None:
        self.is_local = is_local
        self.pacer = Pacer()
        self.scrollback = Scrollback()
        self.cols = 0
        # Set while the client predicts echo, to hear of all that it is sent.
        self.on_output: Callable[[], None] | None = None
        self._send = send
        self._write_ahead = write_ahead
        # Until the terminal says that it has the protocol, its sequences are left out: a terminal
        # that lacks it may read them as "restore the cursor".
        self._kitty_keyboard = False
        self.forget()

    def forget(self) -> None:
        """Assume that the terminal is as its user had it before attaching."""
        self.alternate = False
        # Whether the primary screen is ours to paint over.
        self.screen_is_ours = False
        self.touched: set[str] = set()
        self._undo = (b"", b"")
        self._place: StreamPosition | None = None
        # The echo of others' keys that the client has yet to be told of. None once it has an exact
        # mark, which would be wrong if more were written without a word.
        self._untold: bytes | None = None
        # A title of muxd's own, which keeps those of programs from the terminal.
        self.title: str | None = None
        self.images: ImageWriter | None = None
        # Whether the last output stopped inside an image.
        self.is_mid_sequence = False
        self._lent: Rect | None = None
        # Text does not cover these, so they must be deleted.
        self.has_kitty_images = False

    def touch(self, settings: Iterable[str]) -> None:
        if added := set(settings) - self.touched:
            self.touched |= added
            self._work_out_undo()

    def allow_kitty_keyboard(self) -> bool:
        """The terminal has the protocol. Returns whether it has missed any of its sequences."""
        missed = not self._kitty_keyboard and "keyboard" in self.touched
        self._kitty_keyboard = True
        self._work_out_undo()
        return missed

    def ask_for_theme_reports(self) -> None:
        """From now on the terminal tells muxctl when it turns from dark to light, or back."""
        if "theme_reports" not in self.touched:
            self.touch(["theme_reports"])
            self.write(_THEME_REPORTS)

    def _work_out_undo(self) -> None:
        sent = self.touched if self._kitty_keyboard else self.touched - {"keyboard"}
        # Each screen has its own stack of keyboard modes.
        self._undo = (undo(sorted(sent), self.cols), undo(sent & {"keyboard"}, self.cols))

    def undo(self) -> bytes:
        return (DELETE_KITTY_IMAGES if self.has_kitty_images else b"") + self._undo_modes()

    def _undo_modes(self) -> bytes:
        on_primary, on_alternate = self._undo
        if self.alternate:
            return on_alternate + b"\x1b[?1049l" + on_primary
        # The alternate screen keeps the keyboard modes that a program left there.
        return (on_alternate and b"\x1b[?1049h" + on_alternate + b"\x1b[?1049l") + on_primary

    def reset(self, *, alternate: bool) -> bytes:
        """Bytes that leave the terminal on the given screen with every mode at its default."""
        self.lend(None)
        baseline = BASELINE + (_THEME_REPORTS if "theme_reports" in self.touched else b"")
        images = self.images.remove_all(alternate != self.alternate) if self.images else b""
        if self.has_kitty_images and not self.images:  # they are from before a reconnection
            images = DELETE_KITTY_IMAGES
            self.has_kitty_images = False
        if alternate and self.alternate:
            return images + self._undo[0] + baseline
        data = images + self._undo_modes() + baseline + (b"\x1b[?1049h" if alternate else b"")
        self.alternate = alternate
        return data

    def lend(self, rect: Rect | None) -> None:
        """Let the client draw on this part of the sidebar, or on none."""
        if rect != self._lent:
            self._lent = rect
            self._send(
                SidebarRoom(top=rect.y, cols=rect.cols, rows=rect.rows) if rect else SidebarRoom()
            )

    def echo(self, text: bytes, place: Callable[[], StreamPosition | None] = lambda: None) -> None:
        """Send plain characters, straight to a shared terminal if they would overtake nothing."""
        if self.images:
            self.images.make_way()
        written = 0 if self.pacer.in_flight else self._write_ahead(text)
        self._send_output(text, place(), written)

    def echo_quietly(self, text: bytes, place: Callable[[], StreamPosition]) -> bool:
        """Writes another client's echo to a shared terminal, and seldom wakes this client for it.

        Returns whether it did. `place` is where the view is once it has.
        """
        if self.pacer.in_flight or self.images or not (written := self._write_ahead(text)):
            return False
        if self._untold is None or written < len(text) or len(self._untold) > _MOST_UNTOLD:
            self._place = place()
            self._send_output(text, None, written)
            self._untold = b""
        else:
            self._untold += text
        return True

    def write(self, data: bytes, place: StreamPosition | None = None) -> None:
        """`place` is where a direct view is once the terminal has taken this."""
        if self.images and data:
            self.images.make_way()
            if ERASE_SCREEN in data:
                self.images.forget_stored()
        if not self._kitty_keyboard and "keyboard" in self.touched:
            data = _KITTY_KEYBOARD.sub(b"", data)
        if b"]" in data:  # one byte is ruled out far faster than several
            if self.title is not None:
                data = _SETS_TITLE.sub(lambda _: set_title(self.title or "").encode(), data)
            data = data.replace(_NO_TITLE, _OWN_TITLE)
        self._send_output(data, place)

    def write_image(self, data: bytes, is_whole: bool = True) -> None:
        self.is_mid_sequence = not is_whole
        self._send_output(data, None, is_image=True)

    def _send_output(
        self, data: bytes, place: StreamPosition | None, written: int = 0, is_image: bool = False
    ) -> None:
        if self._untold:
            data, written = self._untold + data, len(self._untold) + written
        if data:
            self._untold = None
        self.pacer.sent(len(data), is_image)
        for at in range(0, len(data), _MAX_MESSAGE):
            exact = place is not None and at + _MAX_MESSAGE >= len(data)
            self._place = place if exact else self._place
            touched, summary = tuple(self.touched), self.scrollback.summary()
            record = TerminalRecord(
                self.alternate,
                self.screen_is_ours,
                touched,
                self._place,
                exact,
                summary,
                self.has_kitty_images,
            )
            output = Output(data=data[at : at + _MAX_MESSAGE], undo=self.undo(), mark=record)
            if written and not at:
                output.written = written
            if self.is_mid_sequence or at + _MAX_MESSAGE < len(data):
                output.mid_sequence = True
            self._send(output)
        if self.on_output:
            self.on_output()

    def resume(self, saved: object) -> TerminalRecord:
        """Take on the state in a record that a client gave back. A bad one counts as none."""
        try:
            record = decode(TerminalRecord, saved)
        except BadState:
            self.forget()
            return TerminalRecord()
        self.touch(filter(can_undo, record.touched))  # another release may know other settings
        self.alternate = record.alternate
        self.screen_is_ours = record.screen_is_ours
        self._place = record.place
        self.has_kitty_images = record.has_kitty_images
        return record

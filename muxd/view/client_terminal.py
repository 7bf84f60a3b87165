"""A client's terminal as the server knows it: what it was sent, and how to put it back."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from muxd.base.records import BadState, decode
from muxd.screen.repaint import set_title
from muxd.screen.settings import can_undo, undo
from muxd.view.pacer import Pacer
from muxd.view.scrollback import Scrollback
from muxproto.ui.modes import BASELINE
from muxproto.wire.messages import Message, Output

_MAX_MESSAGE = 256 << 10
_KITTY_KEYBOARD = re.compile(rb"\x1b\[[<=>][\d;]*u")
_NO_TITLE = set_title("").encode()
# Replaces an empty title: pops the terminal's own, which muxctl pushed first, and pushes it again.
_OWN_TITLE = b"\x1b[23;0t\x1b[22;0t"
_SETS_TITLE = re.compile(rb"\x1b\][02];[^\a\x1b]*(?:\a|\x1b\\)")
_THEME_REPORTS = b"\x1b[?2031h"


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


class ClientTerminal:
    """Sends output to one client's terminal, and remembers what state that leaves it in.

    `alternate` and the touched settings describe the terminal once it has taken all we sent.
    """

    def __init__(
        self, send: Callable[[Message], None], write_ahead: Callable[[bytes], int] = lambda _: 0
    ) -> None:
        self.pacer = Pacer()
        self.scrollback = Scrollback()
        self.cols = 0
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
        # A title of muxd's own, which keeps those of programs from the terminal.
        self.title: str | None = None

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
        on_primary, on_alternate = self._undo
        if self.alternate:
            return on_alternate + b"\x1b[?1049l" + on_primary
        # The alternate screen keeps the keyboard modes that a program left there.
        return (on_alternate and b"\x1b[?1049h" + on_alternate + b"\x1b[?1049l") + on_primary

    def reset(self, *, alternate: bool) -> bytes:
        """Bytes that leave the terminal on the given screen with every mode at its default."""
        baseline = BASELINE + (_THEME_REPORTS if "theme_reports" in self.touched else b"")
        if alternate and self.alternate:
            return self._undo[0] + baseline
        data = self.undo() + baseline + (b"\x1b[?1049h" if alternate else b"")
        self.alternate = alternate
        return data

    def echo(self, text: bytes, place: Callable[[], StreamPosition | None] = lambda: None) -> None:
        """Send plain characters, straight to a shared terminal if they would overtake nothing."""
        written = 0 if self.pacer.in_flight else self._write_ahead(text)
        self._send_output(text, place(), written)

    def write(self, data: bytes, place: StreamPosition | None = None) -> None:
        """`place` is where a direct view is once the terminal has taken this."""
        if not self._kitty_keyboard and "keyboard" in self.touched:
            data = _KITTY_KEYBOARD.sub(b"", data)
        if b"]" in data:  # one byte is ruled out far faster than several
            if self.title is not None:
                data = _SETS_TITLE.sub(lambda _: set_title(self.title or "").encode(), data)
            data = data.replace(_NO_TITLE, _OWN_TITLE)
        self._send_output(data, place)

    def _send_output(self, data: bytes, place: StreamPosition | None, written: int = 0) -> None:
        self.pacer.sent(len(data))
        for at in range(0, len(data), _MAX_MESSAGE):
            exact = place is not None and at + _MAX_MESSAGE >= len(data)
            self._place = place if exact else self._place
            touched, summary = tuple(self.touched), self.scrollback.summary()
            record = TerminalRecord(
                self.alternate, self.screen_is_ours, touched, self._place, exact, summary
            )
            output = Output(data=data[at : at + _MAX_MESSAGE], undo=self.undo(), mark=record)
            if written:
                output.written = written
            self._send(output)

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
        return record

"""Reads from a snapshot the state that the engine has no getter for.

The layout is version 1 of the engine's format, from its src/terminal/snapshot/.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from muxd.screen.engine import Terminal
from muxd.screen.style import PLAIN, Style, color_from

# A full page of the engine holds about this many cells.
PAGE_CELLS = 46_500

_ENVELOPE = 10  # the bytes before the first record
RECORD = struct.Struct("<HI4x")
_TERMINAL = 1
_SCREEN = 2
PAGE = 3
HISTORY = 4
_TERMINAL_HEADER = struct.Struct("<H101x")
_SCREEN_HEADER = struct.Struct("<H10x2HxB16s4xHxB8s2x?")
_PAGE_SIZE = struct.Struct("<2H")
_SAVED_CURSOR = struct.Struct("<2H16sBH")
_GR_IS_G2 = 2 << 10


class Cursor(NamedTuple):
    """A cursor's place, and all that a program saves and restores along with it."""

    x: int = 0
    y: int = 0
    pen: Style = PLAIN
    charsets: int = _GR_IS_G2
    pending_wrap: bool = False
    origin: bool = False

    @property
    def translates_text(self) -> bool:
        """Whether the next character is shifted, or is taken from another set than ASCII."""
        slot, single_shift = self.charsets >> 8 & 3, self.charsets >> 12
        return bool(single_shift) or self.charsets >> 2 * slot & 3 > 1


class ScreenState(NamedTuple):
    """What the primary and the alternate screen each have of their own."""

    cursor: Cursor = Cursor()
    saved: Cursor | None = None
    keyboard_stack: bytes = b"\0"


def cols_in(page: bytes) -> int:
    return int(_PAGE_SIZE.unpack_from(page, RECORD.size)[0])


def rows_in(page: bytes | memoryview) -> int:
    return int(_PAGE_SIZE.unpack_from(page, RECORD.size)[1])


def default_tab_stops(cols: int) -> list[int]:
    """A tab stops at the last column in any case, so that one is never listed."""
    return list(range(8, cols - 1, 8))


def records_in(snapshot: bytes) -> Iterator[tuple[int, memoryview]]:
    """The tag of each record, and the record with its header."""
    start = _ENVELOPE
    while start < len(snapshot):
        tag, length = RECORD.unpack_from(snapshot, start)
        yield tag, memoryview(snapshot)[start : (start := start + RECORD.size + length)]


class Records:
    """Cuts a snapshot into its records, as the engine writes it."""

    def __init__(self) -> None:
        self.envelope = b""
        self._buffer = bytearray()

    def cut(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        """The tag of each record that is now whole, and the record with its header."""
        buffer = self._buffer
        buffer += data
        if not self.envelope and len(buffer) >= _ENVELOPE:
            self.envelope = bytes(buffer[:_ENVELOPE])
            del buffer[:_ENVELOPE]
        while self.envelope and len(buffer) >= RECORD.size:
            tag, length = RECORD.unpack_from(buffer)
            if len(buffer) < (end := RECORD.size + length):
                break
            record = bytes(buffer[:end])
            del buffer[:end]
            yield tag, record


class Snapshot:
    """A snapshot that stops after `history` rows of history, or with None goes to the end.

    The engine fails on a few screens. Then `data` is None, and the state is what came before.
    """

    def __init__(self, terminal: Terminal, history: int | None) -> None:
        self.tab_stops = default_tab_stops(terminal.cols)
        self.screens = [ScreenState(), ScreenState()]
        self.screens[terminal.alternate] = ScreenState(Cursor(*terminal.cursor))
        self._buffer = bytearray()
        self._records = Records()
        self._wanted = history
        self._history_rows = -1
        good = terminal.encode(self._take) or self._has_enough()
        self.data = bytes(self._buffer) if good else None
        del self._buffer

    def _has_enough(self) -> bool:
        return self._wanted is not None and self._history_rows >= self._wanted

    def _take(self, data: bytes) -> bool:
        self._buffer += data
        for tag, record in self._records.cut(data):
            if tag == _TERMINAL:
                self._read_terminal(record[RECORD.size :])
            elif tag == _SCREEN:
                self._read_screen(record[RECORD.size :])
            elif tag == HISTORY:
                self._history_rows = max(self._history_rows, 0)
            elif tag == PAGE and self._history_rows >= 0:
                self._history_rows += rows_in(record)
        return not self._has_enough()

    def _read_terminal(self, payload: bytes) -> None:
        (cols,) = _TERMINAL_HEADER.unpack_from(payload)
        stops = int.from_bytes(payload[_TERMINAL_HEADER.size :][: (cols + 7) // 8], "little")
        self.tab_stops = [column for column in range(cols - 1) if stops >> column & 1]

    def _read_screen(self, payload: bytes) -> None:
        key, x, y, flags, pen, charsets, top, stack, has_saved = _SCREEN_HEADER.unpack_from(payload)
        rest = payload[_SCREEN_HEADER.size :]
        saved = None
        if has_saved:
            at_x, at_y, saved_pen, bits, sets = _SAVED_CURSOR.unpack_from(rest)
            saved = Cursor(at_x, at_y, _style(saved_pen), sets, bool(bits & 2), bool(bits & 4))
            rest = rest[_SAVED_CURSOR.size :]
        # An open link is its kind, an id (a number, or a length and text), a length and the URI.
        id_length = int.from_bytes(rest[1:5], "little") if rest[0] == 2 else 0
        link = rest[9 + id_length :].decode(errors="replace")
        cursor = Cursor(x, y, _style(pen)._replace(link=link), charsets, bool(flags & 1))
        self.screens[key] = ScreenState(cursor, saved, stack[: top + 1])


def _style(raw: bytes) -> Style:
    fg, bg, underline = (color_from(*raw[at : at + 4]) for at in (0, 4, 8))
    return Style(fg, bg, raw[12], raw[13] & 7, underline)

"""Takes a terminal's history apart into the engine's pages, and builds a terminal from pages.

A page here is one whole record of a snapshot. It holds a few hundred rows, and needs nothing from
outside itself. The engine can add pages above a terminal only if it decoded that terminal.
"""

import ctypes as c
import struct
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from muxd.screen import library
from muxd.screen.engine import Terminal
from muxd.screen.library import EngineError, constants, created, lib
from muxd.screen.snapshot import HISTORY, PAGE, RECORD, Records, cols_in, records_in
from muxd.screen.wraps import starts_mid_line

_NO_LIMIT = 1 << 40
_ROWS_ADDED = constants("SnapshotDecoderData")["PROGRESS_ROWS"]
# Opens the primary screen's history, and promises 2**32 - 1 pages. The third field is its CRC-32C.
_ENDLESS_HISTORY = struct.pack("<HIIHI", HISTORY, 6, 0xE912A599, 0, 0xFFFFFFFF)


class Parts(NamedTuple):
    """A snapshot's records up to its history, and then the primary screen's pages, newest first."""

    opening: list[bytes]
    history: list[bytes]


def taken_apart(terminal: Terminal, enough: Callable[[bytes], bool] = lambda _: False) -> Parts:
    """Stops after the first page of history for which `enough` is true. Raises EngineError."""
    records = Records()
    parts = Parts([], [])
    screen = b""
    is_done = False

    def take(data: bytes) -> bool:
        nonlocal screen, is_done
        for tag, record in records.cut(data):
            if tag == HISTORY:
                screen = record[RECORD.size :][:2]
            elif not screen:
                parts.opening.append(record)
            elif tag == PAGE and screen == bytes(2) and not is_done:
                parts.history.append(record)
                is_done = enough(record)
        return not is_done

    if not (terminal.encode(take) or is_done):
        raise EngineError("the screen has no snapshot")
    parts.opening.insert(0, records.envelope)
    return parts


def taken_from(snapshot: bytes) -> tuple[Terminal, list[memoryview]]:
    """A terminal without the snapshot's history, and the primary screen's pages, newest first."""
    history, screen = [], b""
    for tag, record in records_in(snapshot):
        if tag == HISTORY:
            screen = bytes(record[RECORD.size :][:2])
        elif tag == PAGE and screen == bytes(2):
            history.append(record)
    return next(Terminal.decoding(snapshot, whole=False)), history


def starts_a_line(page: bytes) -> bool:
    return not starts_mid_line(terminal_of([page]))


def reflowed(pages: list[bytes], cols: int) -> list[bytes]:
    """Pages of whole lines at another width. Both lists have the newest first."""
    if cols_in(pages[0]) == cols:
        return pages
    terminal = terminal_of(pages)
    terminal.resize(cols, 1)
    (_envelope, _terminal, _primary_screen, *rest), history = taken_apart(terminal)
    return [*takewhile(_is_page, rest)][::-1] + history


class PageBuilder:
    """Makes a `terminal` from a snapshot's parts, to which older pages can be added at any time.

    Adding still works after `Terminal.exchange_contents`, and after more output. The builder must
    not be used once those contents have been freed.
    """

    def __init__(self, parts: Parts) -> None:
        unread = self._unread = deque(
            memoryview(each) for each in [*parts.opening, _ENDLESS_HISTORY]
        )

        def read(_: int, buffer: int, room: int, count: "c._Pointer[c.c_size_t]") -> bool:
            data = unread.popleft() if unread else memoryview(b"")
            if len(data) > room:
                unread.appendleft(data[room:])
            count[0] = min(len(data), room)
            c.memmove(buffer, bytes(data[:room]), count[0])
            return True

        self._reader = library.EngineReader(library.ReadFunction(read))
        self._decoder = created(lib.snapshot_decoder_new, self._reader)
        handle = c.c_void_p()
        lib.snapshot_decoder_ready(self._decoder, c.byref(handle))
        self.terminal = Terminal(handle)
        self.history_rows = 0
        for page in parts.history:
            self.add_above(page)

    def __del__(self) -> None:
        lib.snapshot_decoder_free(self._decoder)

    def add_above(self, page: bytes) -> bool:
        """False if the history has no room for it, or for any more."""
        self._unread.append(memoryview(page))
        rows = c.c_size_t()
        if not lib.snapshot_decoder_next(self._decoder):
            lib.snapshot_decoder_get(self._decoder, _ROWS_ADDED, c.byref(rows))
        self.history_rows += rows.value
        return rows.value > 0


def terminal_of(pages: list[bytes]) -> Terminal:
    """A terminal that holds only these pages. Its screen is their last row."""
    envelope, *records = _blank_opening(cols_in(pages[0]))
    opening = [envelope, *(pages[0] if _is_page(record) else record for record in records)]
    builder = PageBuilder(Parts(opening, []))
    if not all(map(builder.add_above, pages[1:])):
        raise MemoryError
    return builder.terminal


@lru_cache(maxsize=8)
def _blank_opening(cols: int) -> list[bytes]:
    blank = Terminal.blank(cols, 1)
    blank.limit_history(_NO_LIMIT)
    return taken_apart(blank).opening


def _is_page(record: bytes) -> bool:
    return bool(RECORD.unpack_from(record)[0] == PAGE)

"""Reads and writes the engine's own memory, for what none of its calls can do.

This is the layout of the pinned release, and the only place that knows it. Pages form a list. A
page's node holds its two neighbours, then the address and the length of the page. A page opens
with its rows. A row and a cell are one word each, and a row says where its cells are.
"""

import ctypes as c
from functools import cache

from muxd.screen.engine import Terminal
from muxd.screen.library import EngineError, lib

_WORD = 8
_NEXT_NODE = 1
_PAGE_ADDRESS = 2
_PAGE_LENGTH = 3
_CELLS_OFFSET = (1 << 32) - 1
_Node = c.c_size_t * 4


class RawRow:
    """One row's `flags` and `cells`, which may be changed. It is good until the terminal changes.

    Rows are counted as for `Terminal.place`.
    """

    def __init__(self, terminal: Terminal, y: int) -> None:
        place, expected = terminal.place(y), c.c_uint64()
        lib.grid_ref_row(c.byref(place), c.byref(expected))  # this also expands a compressed page
        page = _Node.from_address(place.node)[_PAGE_ADDRESS]
        self.flags = c.c_uint64.from_address(page + place.y * _WORD)
        if self.flags.value != expected.value:
            raise EngineError("the engine's memory is not laid out as that of the pinned release")
        start = page + (expected.value & _CELLS_OFFSET)
        self.cells = (c.c_uint64 * terminal.cols).from_address(start)


def row_flags(terminal: Terminal, y: int) -> int:
    """The value of `RawRow.flags`, for a caller that only reads it."""
    flags = c.c_uint64()
    lib.grid_ref_row(c.byref(terminal.place(y)), c.byref(flags))
    return flags.value


def rows_with(terminal: Terminal, flags: int, start: int, stop: int) -> bytes:
    """A byte for each row from `start` up to `stop`: 1 if it has any of these flags, or else 0.

    It reads a page at a time, and so is hundreds of times quicker than asking about each row.
    """
    pages = []
    while stop > start:
        place = terminal.place(stop - 1)
        lib.grid_ref_row(c.byref(place), c.byref(c.c_uint64()))  # this expands a compressed page
        count = min(place.y + 1, stop - start)
        address = _Node.from_address(place.node)[_PAGE_ADDRESS] + (place.y + 1 - count) * _WORD
        pages.append(c.string_at(address, count * _WORD))
        stop -= count
    words = b"".join(reversed(pages))
    found = 0
    for at, mask in enumerate(flags.to_bytes(_WORD, "little")):
        found |= mask and int.from_bytes(words[at::_WORD].translate(_tester(mask)))
    return found.to_bytes(len(words) // _WORD)


@cache
def _tester(mask: int) -> bytes:
    return bytes(bool(byte & mask) for byte in range(256))


def bytes_of_pages(terminal: Terminal) -> int:
    """The size that the engine compares with its limit in bytes, for the screen that is showing."""
    total = 0
    address = terminal.place(-terminal.history).node
    while address:
        node = _Node.from_address(address)
        total += node[_PAGE_LENGTH]
        address = node[_NEXT_NODE]
    return total

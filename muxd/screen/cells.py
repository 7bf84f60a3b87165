"""Turns the engine's packed cells into Lines.

A row is read as one big integer, so that a shift and a mask work on every cell at once and no
Python code runs per cell.
"""

import ctypes as c
import re
import struct
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import groupby

from muxd.screen.library import EngineBuffer, EngineError, constants, created, lib
from muxd.screen.line import BLANK, Line, Tab
from muxd.screen.style import PLAIN, RGB, Style, color_from
from muxproto.commands.arguments import MAX_SIZE

# The lowest bit of each field in a 64-bit cell. A test checks them against the library.
CONTENT = 2
STYLE_ID = 26
WIDE = 42
LINK = 45
TAB_MARK = "\x7f"  # what tabs.py leaves in the last cell of a tab
TAB_WIDTH = 8
# The lowest bytes of a cell that holds the mark.
_MARK_IN_A_CELL = (ord(TAB_MARK) << CONTENT).to_bytes(3, "little")
_TAB = re.compile(f"\0{{0,{TAB_WIDTH - 1}}}{TAB_MARK}")
# A 1 in every cell. Multiplying by it repeats a mask along the row.
_EACH = int.from_bytes(b"\x01\0\0\0\0\0\0\0" * MAX_SIZE, "little")
_CODE_POINTS = _EACH * 0x1FFFFF
_LOOKS = _EACH * (0xFFFF << STYLE_ID | 1 << LINK)
_NOT_PLAIN = _LOOKS | _EACH * (0b11 | 0b11 << WIDE)
_EQUAL_CELLS = re.compile(rb"(.{8})\1*+", re.DOTALL)
STYLE_LAYOUT = struct.Struct("8x" + "i4x3B5x" * 3 + "8?i4x")

_ROW = constants("RenderStateRowData")
_CELL = constants("RenderStateRowCellsData")
_ROW_ITERATOR = constants("RenderStateData")["ROW_ITERATOR"]
_CELLS_RAW = _ROW["CELLS_RAW"]
_ROW_RAW = _ROW["RAW"]


def row_flag(name: str) -> int:
    """The bit for one of a row's flags. The engine does not publish them, so ask about each."""
    is_set = c.c_bool()
    for bit in range(64):
        lib.row_get(1 << bit, constants("RowData")[name], c.byref(is_set))
        if is_set:
            return 1 << bit
    raise EngineError(f"no bit of a row stands for {name}")


WRAPS = row_flag("WRAP")

LinksAt = Callable[[int, int, int], list[bytes]]


class RowReader:
    """Reads rows out of render states. It is scratch space, so one serves them all."""

    def __init__(self) -> None:
        self._rows = created(lib.render_state_row_iterator_new)
        self._cells = created(lib.render_state_row_cells_new)
        self._view = EngineBuffer()
        self._row = c.c_uint64()
        self._view_out = c.byref(self._view)
        self._row_out = c.byref(self._row)
        self._count = c.c_uint32()
        self._style = style_buffer()

    def rows(self, state: c.c_void_p, wanted: Collection[int]) -> Iterator[int]:
        """Moves to each of these rows, from the top. The methods below read the current row."""
        if wanted:
            lib.render_state_get(state, _ROW_ITERATOR, c.byref(self._rows))
            for y in range(max(wanted) + 1):
                lib.render_state_row_iterator_next(self._rows)
                if y in wanted:
                    yield y

    def changed_rows(self, state: c.c_void_p) -> Iterator[int]:
        """Like `rows`, for the rows that changed since the state was last cleaned."""
        lib.render_state_get(state, _ROW_ITERATOR, c.byref(self._rows))
        y = c.c_uint16()
        y_out = c.byref(y)
        while lib.render_state_row_iterator_next_dirty(self._rows, y_out):
            yield y.value

    def flags(self) -> int:
        lib.render_state_row_get(self._rows, _ROW_RAW, self._row_out)
        return self._row.value

    def cells(self) -> bytes:
        lib.render_state_row_get(self._rows, _CELLS_RAW, self._view_out)
        return c.string_at(self._view.ptr, self._view.len * 8)

    def line(self, y: int, links_at: LinksAt) -> Line:
        raw = self.cells()
        wrapped = bool(self.flags() & WRAPS)
        if line := _plain_line(raw, wrapped):
            return line
        row, size = _packed(raw, wrapped)

        # In a cell that has only a background, the content is that colour.
        backgrounds = row >> 1 & _EACH
        colours = backgrounds * ((1 << STYLE_ID) - 1)
        spacers = row >> WIDE + 1 & _EACH
        placeholders = spacers + (spacers & row >> WIDE)  # line.TAIL or line.GAP
        text = _characters((row & ~colours) >> CONTENT & _CODE_POINTS | placeholders, size)
        lib.render_state_row_get(self._rows, _ROW["CELLS"], c.byref(self._cells))
        looks = row & (_LOOKS | colours)
        runs = self._runs(looks.to_bytes(size, "little"), y, links_at) if looks else ()
        clusters = row & _EACH & ~backgrounds
        combining = self._combining(clusters.to_bytes(size, "little")[::8]) if clusters else ()
        return Line(text, runs, combining, wrapped)

    def _runs(self, looks: bytes, y: int, links_at: LinksAt) -> tuple[tuple[int, Style], ...]:
        runs: list[tuple[int, Style]] = []
        for found in _EQUAL_CELLS.finditer(looks):
            start, end = found.start() // 8, found.end() // 8
            look = int.from_bytes(found[1], "little")
            style = self._style_at(start) if look >> STYLE_ID & 0xFFFF else PLAIN
            if look & 0b10:
                colour = (look >> CONTENT & 0xFFFFFF).to_bytes(3, "little")
                style = style._replace(bg=RGB | int.from_bytes(colour) if look & 1 else colour[0])
            if not look >> LINK:
                runs.append((end, style))
                continue
            for link, cells in groupby(links_at(start, end, y)):
                start += len(list(cells))
                runs.append((start, style._replace(link=link.decode(errors="replace"))))
        return tuple(runs)

    def _style_at(self, x: int) -> Style:
        lib.render_state_row_cells_select(self._cells, x)
        lib.render_state_row_cells_get(self._cells, _CELL["STYLE"], self._style)
        return style_from(self._style.raw)

    def _combining(self, clusters: bytes) -> tuple[tuple[int, str], ...]:
        combining = []
        x = -1
        while (x := clusters.find(1, x + 1)) >= 0:
            lib.render_state_row_cells_select(self._cells, x)
            lib.render_state_row_cells_get(
                self._cells, _CELL["GRAPHEMES_LEN"], c.byref(self._count)
            )
            code_points = c.create_string_buffer(4 * self._count.value)
            lib.render_state_row_cells_get(self._cells, _CELL["GRAPHEMES_BUF"], code_points)
            if joined := code_points.raw[4:].decode("utf-32-le", "replace"):
                combining.append((x, joined))
        return tuple(combining)


def _packed(raw: bytes, wrapped: bool) -> tuple[int, int]:
    """The cells as one number, and how many bytes of them count."""
    halved = raw[WIDE // 8 - 8] >> WIDE % 8 & 0b11 == 1  # a wide character that a resize cut
    used = (raw[:-8] if halved else raw).rstrip(b"\0")
    return int.from_bytes(used, "little"), len(raw) if wrapped else -(-len(used) // 8) * 8


@lru_cache(maxsize=256)
def _plain_line(raw: bytes, wrapped: bool) -> Line | None:
    """Cached, since a scroll flags every row as changed."""
    row, size = _packed(raw, wrapped)
    if row & _NOT_PLAIN:
        return None
    return (
        Line(_characters(row >> CONTENT & _CODE_POINTS, size), (), (), wrapped) if size else BLANK
    )


def _characters(code_points: int, size: int) -> str:
    return _decoded(code_points, size).replace("\0", " ").replace(TAB_MARK, " ")


def _decoded(code_points: int, size: int) -> str:
    return code_points.to_bytes(size, "little").decode("utf-32-le", "replace")[::2]


def with_tabs(rows: list[tuple[Line, bytes]]) -> list[Line]:
    """Fills in the `tabs` of successive lines, each given with its packed cells."""
    lines: list[Line] = []
    above = ""
    for line, raw in rows:
        if not line.wrapped and _MARK_IN_A_CELL not in raw:  # which is nearly every row
            lines.append(line)
            continue
        row = int.from_bytes(raw, "little")
        has_text = ~row >> 1 & _EACH  # the other cells hold a background in its place
        spacers = row >> WIDE + 1 & _EACH
        text = _decoded(row >> CONTENT & has_text * 0x1FFFFF | spacers, len(raw))
        tabs = tuple(Tab(*found.span()) for found in _TAB.finditer(text))
        if tabs and tabs[0].start == 0 and lines and lines[-1].wrapped:
            empty = len(above) - len(above.rstrip("\0"))
            if begun := min(empty, TAB_WIDTH - tabs[0].end):
                start = Tab(len(above) - begun, len(above), goes_on=True)
                lines[-1] = lines[-1]._replace(tabs=(*lines[-1].tabs, start))
        lines.append(line._replace(tabs=tabs) if tabs else line)
        above = text
    return lines


def style_buffer() -> "c.Array[c.c_char]":
    """For the engine to write a style in."""
    return c.create_string_buffer(STYLE_LAYOUT.size.to_bytes(8, "little"), STYLE_LAYOUT.size)


@lru_cache(maxsize=4096)
def style_from(raw: bytes) -> Style:
    fields = STYLE_LAYOUT.unpack(raw)
    flags = sum(on << bit for bit, on in enumerate(fields[12:20])) if any(fields[12:20]) else 0
    fg, bg, underline = color_from(*fields[:4]), color_from(*fields[4:8]), color_from(*fields[8:12])
    return Style(fg, bg, flags, fields[20], underline)

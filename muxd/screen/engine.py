"""One libghostty-vt terminal, typed. Rows are numbered from the oldest row of history."""

import ctypes as c
import re
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from muxd.screen import formatter, library, painted
from muxd.screen.cells import TAB_MARK, RowReader, style_buffer, style_from, with_tabs
from muxd.screen.library import EngineError, Point, constants, created, lib
from muxd.screen.line import BLANK, DEFAULT_CELL, TAIL, Line
from muxd.screen.steps import Lending
from muxd.screen.style import Style
from muxproto.text import may_join
from muxproto.ui.modes import CLUSTERS

_DATA = constants("TerminalData")
_OPTION = constants("TerminalOption")
_POINT = constants("PointTag")
_SCROLL = constants("TerminalScrollViewportTag")
_COMPRESSION_PENDING = constants("TerminalCompressionResult")["PENDING"]
_COMPRESSION_SECONDS = 0.001
_NO_MORE_PAGES = constants("Result")["NO_VALUE"]
_OUT_OF_MEMORY = constants("Result")["OUT_OF_MEMORY"]
_ANY_SIZE = 1 << 60
_ANSI_MODE = 1 << 15
_ASK_MARGINS = b"\x1bP$qr\x1b\\\x1bP$qs\x1b\\"
_MARGINS = re.compile(rb"\$r(\d+);(\d+)")
# Primary: a VT220 with sixel and colour. Then the secondary and tertiary attributes.
ATTRIBUTES = struct.pack("H64HN3H2xI4x", 62, 4, 22, *[0] * 62, 2, 1, 10, 0, 0)

_reader = RowReader()
_pen = style_buffer()
_uri: Any = c.create_string_buffer(4096)


class Terminal:
    """The engine's grid, history and modes. Only muxd.screen uses one; others ask a Screen."""

    def __init__(self, handle: c.c_void_p) -> None:
        self._handle = handle
        self.cell = DEFAULT_CELL
        self.lending = Lending()
        self.reclaim = self.lending.reclaim
        self._render: c.c_void_p | None = None
        # The screen as it was last read, in each form that is still good.
        self._lines: list[Line] | None = None
        self._painted: list[painted.Row] | None = None
        # What has been set, by the option's name. It also keeps the callbacks alive.
        self._options: dict[str, Any] = {}
        self._replies = _Replies()
        self._hook("WRITE_PTY", None, [c.c_void_p, c.c_size_t], self._replies.take)
        self._measure()
        self.set_mode(CLUSTERS, False)  # a snapshot may have it on, and joining.py decides that

    @classmethod
    def blank(cls, cols: int, rows: int) -> "Terminal":
        return cls(created(lib.terminal_new, cols, rows))

    @classmethod
    def decoding(cls, snapshot: bytes, *, whole: bool) -> Iterator["Terminal"]:
        """Yields the decoded terminal, and yields it again after each page of its history."""
        decoder = created(lib.snapshot_decoder_new_buf, snapshot, len(snapshot))
        try:
            handle = c.c_void_p()
            lib.snapshot_decoder_ready(decoder, c.byref(handle))
            terminal = cls(handle)
            # Pages may have grown since its limit in bytes was set, and none must be dropped.
            terminal.limit_history(_ANY_SIZE)
            yield terminal
            while not (result := lib.snapshot_decoder_next(decoder)):
                yield terminal
            if whole and result == _OUT_OF_MEMORY:
                raise MemoryError
            if whole and result != _NO_MORE_PAGES:
                raise EngineError("the snapshot is damaged")
        finally:
            lib.snapshot_decoder_free(decoder)

    def __del__(self) -> None:
        self.release_rows()
        lib.terminal_free(self._handle)

    @property
    def handle(self) -> c.c_void_p:
        if self.lending.loan:
            self.reclaim()
        return self._handle

    @property
    def cols(self) -> int:
        self.reclaim()
        return self._size[0]

    @property
    def rows(self) -> int:
        self.reclaim()
        return self._size[1]

    def feed(self, data: bytes) -> None:
        lib.terminal_vt_write(self.handle, data, len(data))
        if self._render and _may_hold_a_mark(data):
            self.release_rows()  # a combining mark alone does not flag its row as changed

    def resize(self, cols: int, rows: int) -> None:
        reflow, finish = self.resizing(cols, rows)
        reflow()
        finish()

    def resizing(self, cols: int, rows: int) -> tuple[Callable[[], None], Callable[[], None]]:
        """Two calls that make a resize: the reflow, which any thread may do, and then the rest.

        Where it does not reflow, the engine halves wide characters, and then cannot snapshot. So
        the primary screen always reflows, and the alternate one is cleared of them first.
        """
        if cols < self.cols:
            self._clear_alternate_at(cols)
        wrapping = self.mode(7)
        self.feed(b"\x1b[?7h")

        def reflow() -> None:
            lib.terminal_resize(self._handle, cols, rows, *self.cell)

        def finish() -> None:
            self.feed(b"" if wrapping else b"\x1b[?7l")
            self._measure()
            self.release_rows()

        return reflow, finish

    def exchange_contents(self, other: "Terminal") -> None:
        """Swap with a decoded terminal of the same size. `self` keeps its options."""
        self._handle, other._handle = other.handle, self.handle
        self.release_rows()
        for option, value in self._options.items():
            self._set(option, value)

    def answer_through(self, reply: Callable[[bytes], None]) -> None:
        """Answer queries. The engine's own images stay off, and with them its reading of files."""
        self._replies.send = reply
        self._hook("DEVICE_ATTRIBUTES", c.c_bool, [c.c_void_p], _fill_attributes)
        self._set("KITTY_IMAGE_STORAGE_LIMIT", c.byref(c.c_uint64(0)))

    def on(self, event: str, callback: Callable[[], None]) -> None:
        """Call back on BELL, TITLE_CHANGED or PWD_CHANGED, in the middle of `feed`."""
        self._hook(event, None, [], callback)

    def set_default_colors(self, foreground: int, background: int) -> None:
        for option, rgb in (("FOREGROUND", foreground), ("BACKGROUND", background)):
            self._set(f"COLOR_{option}", c.create_string_buffer(rgb.to_bytes(3)))

    def limit_history(self, size: int, rows: int | None = None) -> None:
        """History beyond `size` bytes or `rows` rows is dropped, in whole pages."""
        self._set("SCROLLBACK_MAX_LINES", None if rows is None else c.byref(c.c_size_t(rows)))
        self._set("SCROLLBACK_MAX_BYTES", c.byref(c.c_size_t(size)))

    def compress_some(self) -> bool:
        """Compress for a millisecond, in any thread. Returns False when done or out of memory."""
        result = c.c_int(_COMPRESSION_PENDING)
        deadline = time.monotonic() + _COMPRESSION_SECONDS
        with suppress(MemoryError, EngineError):
            while result.value == _COMPRESSION_PENDING and time.monotonic() < deadline:
                lib.terminal_compress(self._handle, 0, c.byref(result))
            return result.value == _COMPRESSION_PENDING
        return False

    def number(self, name: str) -> int:
        """One of the engine's unsigned or boolean GHOSTTY_TERMINAL_DATA values."""
        value = c.c_uint64()
        lib.terminal_get(self.handle, _DATA[name], c.byref(value))
        return value.value

    def string(self, name: str) -> bytes:
        value = library.EngineBuffer()
        lib.terminal_get(self.handle, _DATA[name], c.byref(value))
        return c.string_at(value.ptr, value.len) if value.len else b""

    def mode(self, number: int, *, ansi: bool = False) -> bool:
        config = library.ModeConfig(number | _ANSI_MODE * ansi)
        lib.terminal_get(self.handle, _DATA["MODE"], c.byref(config))
        return bool(config.value)

    def set_mode(self, number: int, on: bool) -> None:
        """Without the report that setting some modes by a sequence would bring."""
        lib.terminal_set(self.handle, _OPTION["MODE"], c.byref(library.ModeConfig(number, on)))

    @property
    def alternate(self) -> bool:
        return bool(self.number("ACTIVE_SCREEN"))

    @property
    def history(self) -> int:
        """How many rows lie above the screen. The alternate screen has none."""
        return self.number("SCROLLBACK_ROWS")

    @property
    def cursor(self) -> tuple[int, int]:
        return self.number("CURSOR_X"), self.number("CURSOR_Y")

    @property
    def pen(self) -> Style:
        """The style of text that is printed now, but for its link."""
        lib.terminal_get(self.handle, _DATA["CURSOR_STYLE"], _pen)
        return style_from(_pen.raw)

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """The top, bottom, left and right. The engine tells them only in answer to a query."""
        self.reclaim()
        self._replies.kept = answers = list[bytes]()
        lib.terminal_vt_write(self._handle, _ASK_MARGINS, len(_ASK_MARGINS))
        self._replies.kept = None
        rows, cols, *_ = [*_MARGINS.findall(b"".join(answers)), (1, self.cols)]
        return int(rows[0]) - 1, int(rows[1]) - 1, int(cols[0]) - 1, int(cols[1]) - 1

    @property
    def has_margins(self) -> bool:
        return self.margins != (0, self.rows - 1, 0, self.cols - 1)

    @property
    def title(self) -> str:
        return self.string("TITLE").decode(errors="ignore")

    def place(self, y: int, x: int = 0, area: str = "ACTIVE") -> library.GridRef:
        """A cell of the screen, or with a negative `y` of the history, until the next change."""
        ref = library.GridRef(c.sizeof(library.GridRef))
        area, y = (area, y) if y >= 0 else ("SCREEN", self.history + y)
        lib.terminal_grid_ref(self.handle, Point(_POINT[area], x | y << 32), c.byref(ref))
        return ref

    def screen(self) -> list[Line]:
        """The visible rows. Only those that changed since the last call are read again."""
        state = self._updated()
        lines = self._lines or [BLANK] * self.rows
        for y in self._changed(state, self._lines):
            lines[y] = _reader.line(y, self._links_at)
            self._painted = None
        lib.render_state_clean(state)
        self._lines = lines
        return lines.copy()

    def painted_screen(self) -> list[painted.Row]:
        """Like `screen`, for rows that are only to be sent to a terminal with true colour."""
        state = self._updated()
        rows: list[painted.Row] = self._painted or [""] * self.rows
        if changed := {y: _reader.flags() for y in self._changed(state, self._painted)}:
            formatted = self._formatted(min(changed), max(changed) + 1, "VT")
            painted.update(rows, changed, formatted, _reader, state, self._links_at)
            lib.render_state_clean(state)
            self._lines = None
            self._painted = rows
        return rows.copy()

    def text(self, start: int = 0, stop: int | None = None, *, join: bool = False) -> str:
        """The characters in the screen's rows, a line each, without blank cells at the ends."""
        return self._formatted(start, self.rows if stop is None else stop, "PLAIN", join)

    def marked(self, start: int, stop: int, form: str = "PLAIN", join: bool = False) -> str:
        """These rows as formatter.py gives them, with a `TAB_MARK` wherever a tab ends."""
        return formatter.formatted(self.handle, self._area(start, stop), form, join)

    def lines(self, start: int, stop: int, *, tabs: bool = False) -> list[Line]:
        """Rows of history and screen, with their `tabs` if asked. Those past the end are blank."""
        if tabs:  # a reflow may have left the end of a tab in the next row
            rows = self._each_row(start, stop + 1)
            read = [(_reader.line(y, self._links_at), _reader.cells()) for y in rows]
            lines = with_tabs(read)[: stop - start]
        else:
            lines = [_reader.line(y, self._links_at) for y in self._each_row(start, stop)]
        return lines + [BLANK] * (stop - start - len(lines))

    def painted_lines(self, start: int, stop: int) -> list[painted.Row]:
        """The rows must exist. Those that the formatter would get wrong stay `Line`s."""
        top = self.history
        formatted = self._formatted(start - top, stop - top, "VT")
        is_continued = start > 0 and self.lines(start - 1, start)[0].wrapped
        texts = painted.rows_from(formatted, stop - start)
        each_row = self._each_row(start, stop)
        return painted.exact_rows(texts, each_row, _reader, self._links_at, is_continued)

    def release_rows(self) -> None:
        """Free the memory that reading rows takes."""
        if self._render:
            lib.render_state_free(self._render)
        self._render = self._lines = self._painted = None

    def encode(self, take: Callable[[bytes], bool]) -> bool:
        """Pass a snapshot to `take` for as long as it returns true. Returns whether it is whole."""
        writer = library.WriteFunction(lambda _, data, size: take(c.string_at(data, size)))
        return not lib.snapshot_encode(self.handle, library.Writer(writer))

    def snapshot(self) -> bytes | None:
        """None for the few screens that the engine fails on. Call it from the borrowing thread."""
        data, size = c.c_void_p(), c.c_size_t()
        failure = lib.snapshot_encode_alloc(self._handle, None, c.byref(data), c.byref(size))
        if failure == _OUT_OF_MEMORY:
            raise MemoryError
        if failure:
            return None
        try:
            snapshot = c.string_at(data, size.value)
        finally:
            lib.free(None, data, size)
        return snapshot if can_be_decoded(snapshot) else None

    def _clear_alternate_at(self, edge: int) -> None:
        if not self.alternate:
            self.feed(b"\x1b[?47h\x1b[2J\x1b[?47l")
            return
        x, y = self.cursor
        across = [n for n, line in enumerate(self.screen()) if line.cells[edge : edge + 1] == TAIL]
        if across:
            # The margins would displace the cursor, and the resize resets them anyway.
            erasures = b"".join(b"\x1b[%d;%dH\x1b[2X" % (row + 1, edge) for row in across)
            self.feed(b"\x1b[r%s\x1b[%d;%dH" % (erasures, y + 1, x + 1))

    def _measure(self) -> None:
        self._size = self.number("COLS"), self.number("ROWS")

    def _updated(self) -> c.c_void_p:
        self.reclaim()  # the end of a reflow frees the render state
        self._render = self._render or created(lib.render_state_new)
        lib.render_state_update(self._render, self.handle)
        return self._render

    def _each_row(self, start: int, stop: int) -> Iterator[int]:
        """Moves `_reader` to each row that exists, and yields its `y` in the viewport."""
        history = self.history
        self._lines = self._painted = None
        for row in range(start, min(stop, history + self.rows), self.rows):
            top = min(row, history)
            lib.terminal_scroll_viewport(self.handle, Point(_SCROLL["ROW"], top))
            yield from _reader.rows(self._updated(), range(row - top, min(stop - top, self.rows)))
        lib.terminal_scroll_viewport(self.handle, Point(_SCROLL["BOTTOM"]))

    def _changed(self, state: c.c_void_p, cached: object) -> Iterator[int]:
        """The rows to read again: all, if none is `cached`, since a change is reported once."""
        return _reader.changed_rows(state) if cached else _reader.rows(state, range(self.rows))

    def _formatted(self, start: int, stop: int, form: str, join: bool = False) -> str:
        return self.marked(start, stop, form, join).replace(TAB_MARK, " ")

    def _area(self, start: int, stop: int) -> library.EngineSelection:
        last = self.place(stop - 1, self.cols - 1)
        return library.EngineSelection(c.sizeof(library.EngineSelection), self.place(start), last)

    def _links_at(self, start: int, end: int, y: int) -> list[bytes]:
        """The address of each of these cells. Neighbours may belong to different links."""
        ref, size = self.place(y, start, "VIEWPORT"), c.c_size_t()
        asking = c.byref(ref), _uri, len(_uri), c.byref(size)
        links = []
        for ref.x in range(start, end):
            links.append(b"" if lib.grid_ref_hyperlink_uri(*asking) else _uri[: size.value])
        return links

    def _set(self, option: str, value: Any) -> None:
        self._options[option] = value
        lib.terminal_set(self.handle, _OPTION[option], value)

    def _hook(self, option: str, result: Any, params: list[Any], function: Any) -> None:
        prototype = c.CFUNCTYPE(result, c.c_void_p, c.c_void_p, *params)
        self._set(option, prototype(lambda _terminal, _userdata, *args: function(*args)))


class _Replies:
    """Where the engine's answers go: to the program, or into `kept` while muxd is asking."""

    def __init__(self) -> None:
        self.send: Callable[[bytes], None] = lambda _: None
        self.kept: list[bytes] | None = None

    def take(self, address: int, length: int) -> None:
        (self.send if self.kept is None else self.kept.append)(c.string_at(address, length))


def can_be_decoded(snapshot: bytes) -> bool:
    """The engine cannot always read its own snapshot of a screen that has several long links."""
    try:
        next(Terminal.decoding(snapshot, whole=False))
    except EngineError:
        return False
    return True


def _may_hold_a_mark(data: bytes) -> bool:
    if data.isascii():
        return False
    # Reading every row again costs less than searching much output.
    return len(data) > 1024 or any(map(may_join, set(data.decode(errors="ignore"))))


def _fill_attributes(out: int) -> bool:
    c.memmove(out, ATTRIBUTES, len(ATTRIBUTES))
    return True

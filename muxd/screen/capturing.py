"""Writes many rows of a screen's history as text, with or without their styles.

Reading a row's cells in Python takes some twenty times as long as the engine's formatter does. So
rows are formatted in bulk, and only those that the formatter would get wrong are read as cells.
One fault of its own is let pass, since nobody can see it: cells that the cursor has skipped get
the colour of the text before them.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from muxd.screen import pages
from muxd.screen.cells import TAB_MARK, WRAPS, row_flag
from muxd.screen.engine import Terminal
from muxd.screen.export import without_padding
from muxd.screen.grid import Grid
from muxd.screen.history_text import Passage
from muxd.screen.library import cluster_width
from muxd.screen.line import Line
from muxd.screen.memory import rows_with
from muxd.screen.painted import SHOWS_ON_BLANKS
from muxd.screen.repaint import on_primary
from muxd.screen.screen import Screen
from muxd.screen.snapshot import PAGE_CELLS, rows_in
from muxd.screen.steps import Steps, long_call
from muxd.screen.style import Style
from muxd.screen.whole_text import passages_of
from muxproto.text import may_join

# The formatter starts each style from a reset.
_STYLE = re.compile(r"\x1b\[0m((?:\x1b\[[1-9][^m]*+m|(?!))*+)")
_LINKS = row_flag("HYPERLINK")
_ASCII = bytes(range(128))
_MOST_CHANGES = 50_000
# Up to so many rows are read from a plain copy.
_FEW_ROWS = 900


class Form(NamedTuple):
    """How rows are written. `change` goes from one style to the next, unless styles are left out.

    `write` must give the same for a row that has been read as cells, without its line's end.
    """

    write: Callable[[Line], str] = Line.text
    change: Callable[[Style, Style], str] | None = None
    joins: bool = False
    has_tabs: bool = False
    keeps_blanks: bool = False


class Capture(NamedTuple):
    """A screen at one moment: the rows of its history, in parts, and a copy of what showed."""

    history: Iterator[bytes]
    shown: Grid


def capture(screen: Screen, first: int, stop: int, form: Form) -> Steps[Capture]:
    """The history's rows from `first` up to `stop` are negative, and are the primary screen's."""
    if -first > _FEW_ROWS and not (form.change or form.keeps_blanks or screen.alternate):
        passages = yield from passages_of(screen)
        wanted, cols = range(screen.scrolled + first, screen.scrolled + stop), screen.cols
        if not screen.alternate and all(_suits(each, form, wanted) for each in passages):
            frozen = screen.frozen(0)
            parts = (_of_passage(each, wanted, cols, form) for each in passages)
            return Capture(parts, Grid((yield from frozen.terminal())))
    yield from screen.whole_history(-first)
    if -first > _FEW_ROWS and (snapshot := (yield from screen.snapshot())):
        newest, older = yield from long_call(lambda: pages.taken_from(snapshot))
        return Capture(_of_pages(newest, older, first, stop, form), Grid(newest))
    copy = yield from screen.frozen(-first).terminal()
    return Capture(_of_pages(copy, [], first, stop, form), Grid(copy))


def _suits(passage: Passage, form: Form, rows: range) -> bool:
    """Where a line's rows part can be worked out only if each character takes one column."""
    is_whole = form.joins and rows.start <= passage.row and passage.end <= rows.stop
    can_be_parted = is_whole or 1 not in passage.wraps or _is_narrow(passage.data)
    is_wanted = passage.end > rows.start and passage.row < rows.stop
    return not is_wanted or (can_be_parted and not (form.has_tabs and passage.has_tabs))


def _is_narrow(text: bytes) -> bool:
    others = set(text.translate(None, _ASCII).decode())
    return all(cluster_width(each) == 1 and not may_join(each) for each in others)


def _of_passage(passage: Passage, wanted: range, cols: int, form: Form) -> bytes:
    wraps = passage.wraps
    start, stop = max(wanted.start - passage.row, 0), max(wanted.stop - passage.row, 0)
    if start >= len(wraps) or not stop:
        return b""
    if not start and stop >= len(wraps) and (form.joins or 1 not in wraps):
        return passage.data
    rows = passage.data.decode().split("\n")
    if 1 in wraps:
        widths = ((len(wrapping) + 1) * cols for wrapping in wraps.split(b"\0"))
        lines = zip(rows, widths, strict=False)
        rows = [
            line[at : at + cols].ljust(cols)
            for line, width in lines
            for at in range(0, width, cols)
        ]
    return _joined(rows[start : min(stop, len(wraps))], wraps[start:stop], form)


def _of_pages(
    newest: Terminal, older: list[memoryview], first: int, stop: int, form: Form
) -> Iterator[bytes]:
    """Each page is decoded by itself, so the whole history is never expanded at once."""
    changes = _Changes(form.change) if form.change else None
    with on_primary(newest):
        top = newest.history + sum(map(rows_in, older))
        row = 0
        for page in (*reversed(older), None):
            count = rows_in(page) if page else newest.history
            start, end = max(top + first - row, 0), min(top + stop - row, count)
            row += count
            if start < end:
                terminal = pages.terminal_of([bytes(page)]) if page else newest
                for at in range(start, end, step := max(PAGE_CELLS // terminal.cols, 1)):
                    yield _of_rows(terminal, at, min(at + step, end), form, changes)


def _of_rows(
    terminal: Terminal, start: int, stop: int, form: Form, changes: "_Changes | None"
) -> bytes:
    area = start - terminal.history, stop - terminal.history
    text = terminal.marked(*area, "VT" if form.change else "PLAIN")
    line_end = "\r\n" if form.change else "\n"
    rows = (text if changes is None else changes.made_in(text)).split(line_end)
    rows += [""] * (stop - start - len(rows))
    wraps = rows_with(terminal, WRAPS, *area)
    doubtful: set[int] = set()
    if form.change:
        doubtful.update(compress(range(len(rows)), rows_with(terminal, _LINKS, *area)))
        if "" in rows or SHOWS_ON_BLANKS.search(text):
            formatted = (text + line_end * len(rows)).split(line_end)[: len(rows)]
            doubtful.update(
                y for y, row in enumerate(formatted) if not row or SHOWS_ON_BLANKS.search(row)
            )
    with_tabs = {y for y, row in enumerate(rows) if TAB_MARK in row} if TAB_MARK in text else set()
    if with_tabs:
        doubtful.update(with_tabs if form.has_tabs or form.change else ())
        doubtful.update(y - 1 for y in with_tabs if y and wraps[y - 1])
        rows = [row.replace(TAB_MARK, " ") for row in rows]
    for y in doubtful:
        # The end of a tab can be in the next row only if this one wraps.
        has_tabs = form.has_tabs and (bool(wraps[y]) or y in with_tabs)
        (line,) = terminal.lines(start + y, start + y + 1, tabs=has_tabs)
        rows[y] = form.write(line)
    return _joined(rows, wraps, form)


def _joined(rows: list[str], wraps: bytes, form: Form) -> bytes:
    if form.joins and 1 in wraps:
        pairs = zip(rows, wraps, strict=True)
        text = "".join(row if goes_on else f"{row}\n" for row, goes_on in pairs)
    else:
        text = "\n".join(rows) + "\n" * bool(rows)
    return (text if form.keeps_blanks or " \n" not in text else without_padding(text)).encode()


class _Changes(dict[tuple[str, str], str]):
    """For the formatter's sequences of two styles, what is wanted in place of the second."""

    def __init__(self, change: Callable[[Style, Style], str]) -> None:
        super().__init__()
        self._change = change

    def made_in(self, text: str) -> str:
        parts = _STYLE.split(text)
        parts[1::2] = map(self.__getitem__, pairwise(["", *parts[1::2]]))
        return "".join(parts)

    def __missing__(self, pair: tuple[str, str]) -> str:
        if len(self) > _MOST_CHANGES:
            self.clear()
        old, new = map(_style_of, pair)
        wanted = self[pair] = "" if old == new else self._change(old, new)
        return wanted


@lru_cache(maxsize=4096)
def _style_of(sequences: str) -> Style:
    scratch = _scratch()
    scratch.feed(f"\x1b[0m{sequences}".encode())
    return scratch.pen


@cache
def _scratch() -> Terminal:
    return Terminal.blank(1, 1)

"""A screen's rows as the engine's own formatter paints them, many times quicker than Python can.

Such a row is a string of text and escape sequences in true colour, which starts and ends in the
plain style. It can be compared and sent, but not cut or restyled. A row that the formatter would
get wrong is read from its cells instead, as a `Line`.
"""

import ctypes as c
import re
from collections.abc import Iterator

from muxd.screen.cells import WRAPS, LinksAt, RowReader, row_flag
from muxd.screen.line import Line
from muxd.screen.style import Style, sgr

Row = Line | str

# The formatter leaves links out, and is not exact for joined characters and wrapped lines.
_BEYOND_THE_FORMATTER = sum(map(row_flag, ("HYPERLINK", "GRAPHEME", "WRAP", "WRAP_CONTINUATION")))
_BASIC_COLOR = re.compile(r"8;5;(?<=\x1b\[[34]8;5;)(?:\d|1[0-5])m")
# A background, inverse, or a line under, through or over the text.
SHOWS_ON_BLANKS = re.compile(r"\x1b\[(?:0;)?(?:4|10|7m|9m|5[38])")
_MAY_SHOW_ON_BLANKS = re.compile(r"\x1b\[[4579]")
# The formatter writes an underline's colour in a form that terminals without one misread.
_UNDERLINE_COLOR = re.compile(r"\x1b\[(?:0;)?58")


def rows_from(formatted: str, count: int) -> list[str]:
    """Splits the formatter's text into `count` rows. It leaves out blank rows at the end."""
    # Some terminals show the sixteen basic colours differently when they are given by number.
    for ending in set(_BASIC_COLOR.findall(formatted)):
        index = int(ending[4:-1])
        for start, style in (("\x1b[3", Style(fg=index)), ("\x1b[4", Style(bg=index))):
            formatted = formatted.replace(start + ending, sgr(style).replace("0;", "", 1))
    rows = formatted.replace("\x1b[0m\x1b[", "\x1b[0;").split("\r\n")
    return rows + [""] * (count - len(rows))


def update(
    rows: list[Row],
    changed: dict[int, int],
    formatted: str,
    reader: RowReader,
    state: c.c_void_p,
    links_at: LinksAt,
) -> None:
    """`changed` has the flags of each row to replace. `formatted` runs from the first of them."""
    first = min(changed)
    doubtful = set()
    painted = rows_from(formatted, len(rows) - first)
    any_shows_on_blanks = _MAY_SHOW_ON_BLANKS.search(formatted)
    for y, flags in changed.items():
        rows[y] = row = painted[y - first]
        shows_on_blanks = any_shows_on_blanks and SHOWS_ON_BLANKS.search(row)
        if shows_on_blanks or not row or flags & _BEYOND_THE_FORMATTER:
            doubtful.add(y)
    for y in reader.rows(state, doubtful):
        if changed[y] & _BEYOND_THE_FORMATTER or not _is_right(painted[y - first], reader.cells()):
            rows[y] = reader.line(y, links_at)


def exact_rows(
    painted: list[str],
    each_row: Iterator[int],
    reader: RowReader,
    links_at: LinksAt,
    continues: bool,
) -> list[Row]:
    """For history, where not even a blank may gain a colour. The first row `continues` a line."""
    rows: list[Row] = []
    for y, row in zip(each_row, painted, strict=True):
        flags = reader.flags()
        is_plain = row and "\x1b" not in row
        is_beyond = continues or flags & _BEYOND_THE_FORMATTER
        is_exact = not is_beyond and (is_plain or _is_right(row, reader.cells()))
        rows.append(row if is_exact else reader.line(y, links_at))
        continues = bool(flags & WRAPS)
    return rows


def _is_right(row: str, cells: bytes) -> bool:
    """The formatter drops a row that has no text, and fills a gap in the style before it."""
    used = memoryview(cells).cast("Q").tolist()[: (len(cells.rstrip(b"\0")) + 7) // 8]
    return all(used) and not _UNDERLINE_COLOR.search(row) if row else not used

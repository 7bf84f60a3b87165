"""The row that a user is typing on, and what a key is expected to do to it. No I/O happens here.

muxctl uses this to draw a key before its echo arrives. The server uses it to check each echo.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from muxproto.text import may_join, width
from muxproto.ui import keys
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import CursorRow

# Stands for a cell in which nothing has been printed.
EMPTY = "\0"
PLAIN_STYLE = "\x1b[0m"
# What `keys_in` calls input that is no keystroke, and so changes no row.
NOT_A_KEY = "(none)"
_UNDERLINE = "\x1b[4m"
# No terminal is wider.
_MOST_COLUMNS = 10_000


class EditedRow(NamedTuple):
    """Part of a row, with one character and one style, an SGR sequence, for each column.

    The user may edit from `start` to `end`. A shell's suggestion follows, up to `suggested`.
    """

    text: str
    styles: tuple[str, ...]
    cursor: int
    start: int
    end: int
    suggested: int

    @property
    def before_cursor(self) -> str:
        return self.text[: self.cursor].replace(EMPTY, " ")

    def after(self, key: str) -> "EditedRow | None":
        """None if there is no telling what the key will do."""
        cursor = self.cursor
        if key == NOT_A_KEY:
            return self
        if key == "Left" and cursor > self.start:
            return self._replace(cursor=cursor - 1)
        if key == "Right" and cursor < self.end:
            return self._replace(cursor=cursor + 1)
        if key == "BSpace" and cursor > self.start:
            return self._without(cursor - 1)
        return self._with(key) if is_character(key) and cursor < len(self.text) else None

    def _with(self, character: str) -> "EditedRow":
        text, styles, cursor, start, end, suggested = self
        style = styles[cursor - 1] if cursor > start else self._blank_style
        style = style.removesuffix(_UNDERLINE) + _UNDERLINE
        if cursor < end or text[end] != character:  # the suggestion no longer holds
            text = text[:end] + EMPTY * (suggested - end) + text[suggested:]
            styles = styles[:end] + (self._blank_style,) * (suggested - end) + styles[suggested:]
            suggested = end
        columns = len(text)
        text = (text[:cursor] + character + text[cursor:end] + text[end + 1 :])[:columns]
        styles = (*styles[:cursor], style, *styles[cursor:end], *styles[end + 1 :])[:columns]
        end = min(end + 1, columns)
        return EditedRow(text, styles, cursor + 1, start, end, max(suggested, end))

    def _without(self, column: int) -> "EditedRow":
        text, styles, _, start, end, suggested = self
        text = text[:column] + text[column + 1 : end] + EMPTY + text[end:]
        styles = (*styles[:column], *styles[column + 1 : end], self._blank_style, *styles[end:])
        return EditedRow(text, styles, column, start, end - 1, suggested)

    @property
    def _blank_style(self) -> str:
        return self.styles[self.suggested] if self.suggested < len(self.styles) else PLAIN_STYLE

    def as_message(self, input: int, pen: str) -> CursorRow:
        cells = groupby(zip(self.styles, self.text, strict=True), lambda cell: cell[0])
        runs = [[style, "".join(cell[1] for cell in run)] for style, run in cells]
        return CursorRow(input=input, runs=runs, columns=list(self[2:]), pen=pen)


def row_in(message: CursorRow) -> EditedRow | None:
    """None if the server says that nothing is to be predicted."""
    if not message.runs:
        return None
    text, styles = "", list[str]()
    for run in message.runs:
        match run:
            case [str(style), str(part)] if len(text) + len(part) <= _MOST_COLUMNS:
                text += part
                styles += [style] * len(part)
            case _:
                raise ProtocolError("a cursor_row has runs that are no row")
    match message.columns:
        case [int(cursor), int(start), int(end), int(suggested)] if (
            0 <= start <= cursor <= end <= suggested <= len(text)
        ):
            return EditedRow(text, tuple(styles), cursor, start, end, suggested)
    raise ProtocolError("a cursor_row has columns that are not in its row")


def is_character(key: str) -> bool:
    """Whether the key prints itself, in one column."""
    return len(key) == 1 and key.isprintable() and width(key) == 1 and not may_join(key)


def keys_in(data: bytes) -> Iterator[tuple[str, int]]:
    """Each key's name, and the offset at which it ends. A paste and a click have no name."""
    decoder, offset = keys.KeyDecoder(), 0
    decoder.feed(data)
    while event := decoder.take() or decoder.flush():
        offset += len(event.raw)
        if event.kind in (keys.AFTERMATH, keys.FOCUS):
            yield NOT_A_KEY, offset
        elif event.key == "\N{REPLACEMENT CHARACTER}":  # half a character, or none
            yield "", offset
        else:
            yield " " if event.key == "Space" else event.key, offset

"""Lets a shell find its prompt again after a reflow.

On a resize, bash, zsh and fish step up as many rows as their prompt took at the old width, and
draw it again. The reflow has changed that number, so they stop short and leave a stale prompt, or
go too far and erase output. Here those steps are worked out again for the screen as it is now.
"""

import re
import time
from collections.abc import Iterator

from muxd.screen.engine import Terminal
from muxd.screen.line import GAP, TAIL

_NO_MOVE = rb"\x1b\[[\d;:?]*+[mhl]|\x1b[()].|\x1b\][^\a\x1b]*+(?:\a|\x1b\\)|\x0f"
_STEP = rb"[\r\n]|\x1b\[\d{0,3}[ABJK]"
_NOTHING_DRAWN = re.compile(rb"(?:%s|(?!))*+" % _NO_MOVE)
# All the steps up to the first text, which must be for the first column.
_STEPS_TO_PROMPT = re.compile(
    rb"(?:\x1b\[\d{0,3}A|(?!)){0,999}+\r(?:%s|%s|(?!))*+(?P<astray>[\0-\x1f])?" % (_STEP, _NO_MOVE)
)
_STEPS = re.compile(_STEP)
_PROMPT_MARK = re.compile(rb"\x1b\][16]33;[^\a\x1b]*+(?:\a|\x1b\\)")
_VERTICAL = re.compile(rb"\x1b\[(\d*)([AB])")
# After this long, a shell has answered every resize that it is going to.
_SETTLED_SECONDS = 0.25
_MOST_WIDTHS = 16
_MOST_PENDING_BYTES = 1024


class PromptRedraw:
    """Follows one pane's resizes, and corrects the redraws that answer them.

    When resizes come faster than the shell answers, it is not known which width it last drew for.
    Then the width that erases least is assumed.
    """

    def __init__(self) -> None:
        # The widths that the shell may have last drawn for, and those it has been given since.
        self._drawn_for: list[int] = []
        self._given: list[int] = []
        self._redrawn_at = 0.0
        # Steps whose text has not come yet: fish writes its first step by itself.
        self._pending = b""

    @property
    def is_expected(self) -> bool:
        return bool(self._drawn_for)

    def resized(self, old_cols: int, cols: int) -> None:
        if cols == old_cols:
            return
        settled = not self._given and time.monotonic() - self._redrawn_at > _SETTLED_SECONDS
        if settled or not self._drawn_for:
            self._drawn_for = [old_cols]
        self._given = [*self._given, cols][-_MOST_WIDTHS:]

    def corrected(self, data: bytes, terminal: Terminal) -> Iterator[bytes]:
        """The output in parts, each to be shown before the next is asked for."""
        data = self._pending + data
        self._pending = b""
        at = 0
        for found in _STEPS_TO_PROMPT.finditer(data):
            if not (at or _NOTHING_DRAWN.fullmatch(data, 0, found.start())):
                break  # the program is going on with its output, and not answering
            if found["astray"] or (up := _rows_up(found[0])) < 0:
                continue
            yield data[at : found.start()]
            at = found.end()
            if at == len(data) and terminal.mode(2004) and len(found[0]) < _MOST_PENDING_BYTES:
                self._pending = found[0]
                return
            yield self._steps(found[0], up, terminal)
            if not self.is_expected:
                break
        if not at and not _NOTHING_DRAWN.fullmatch(data):
            self._drawn_for = []
            self._given = []
        yield data[at:]

    def _steps(self, written: bytes, up: int, terminal: Terminal) -> bytes:
        widths = self._drawn_for if self._given else self._drawn_for[:-1]
        later = (self._drawn_for[1:] + self._given)[-_MOST_WIDTHS:]
        self._drawn_for = later if len(later) > 1 else []
        self._given = []
        self._redrawn_at = time.monotonic()
        # Only a line editor, or a program that erases all below it, is sure to draw it all again.
        if terminal.alternate or not (terminal.mode(2004) or b"\x1b[J" in written):
            return written
        lines = _lines_to_cursor(terminal, up + 1, max(widths))
        readings = (_rows_up_now(lines, up, width) for width in widths)
        now = min((rows for rows in readings if rows is not None), default=up)
        if now == up:
            return written
        # A prompt's mark belongs where the prompt starts. In mid-line it would begin a new one.
        marks = b"".join(_PROMPT_MARK.findall(written))
        before = _PROMPT_MARK.sub(b"", _STEPS.sub(b"", written))
        return before + b"\r" + b"\x1b[A" * now + b"\x1b[J" + marks


def _rows_up(steps: bytes) -> int:
    moves = _VERTICAL.findall(steps)
    up = sum(int(count or 1) * (1 if way == b"A" else -1) for count, way in moves)
    return up - steps.count(b"\n")


def _lines_to_cursor(terminal: Terminal, old_rows: int, old_cols: int) -> list[list[str]]:
    """Each line as its rows' cells, back from the cursor as far as so many old rows could reach."""
    x, y = terminal.cursor
    x += terminal.number("CURSOR_PENDING_WRAP")
    end = terminal.history + y + 1
    start = max(end - old_rows * (old_cols // terminal.cols + 2) - 1, 0)
    *above, own = terminal.lines(start, end)
    lines = [[own.cells[:x].ljust(x + 1)]]
    for row in reversed(above):
        if row.wrapped:
            lines[-1].insert(0, row.cells.removesuffix(GAP))
        else:
            lines.append([row.cells.rstrip(" ")])
    return lines


def _rows_up_now(lines: list[list[str]], up: int, old_cols: int) -> int | None:
    """How many rows up is the line that started `up` rows up at the old width, if one did."""
    then = now = -1
    for rows in lines:
        then += _rows_at("".join(rows), old_cols)
        now += len(rows)
        if then >= up:
            break
    return now if then == up else None


def _rows_at(cells: str, cols: int) -> int:
    rows, at = 1, 0
    while len(cells) - at > cols:
        at += cols - (cols > 1 and cells[at + cols] == TAIL)
        rows += 1
    return rows

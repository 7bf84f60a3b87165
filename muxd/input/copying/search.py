"""Smart-case search. It goes a row at a time, since one line may fill all of history.

By default, what is typed is looked for as it stands. If it is nowhere, it is taken as a regular
expression. So there is no mode to choose, and `f(x[1])` needs no backslashes.
"""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from muxd.base.pattern import Pattern
from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import Steps
from muxproto.wire.errors import LimitExceeded, UsageError

# A regular expression's match is followed this many characters past the row that it starts in.
_REACH = 1024
# As in tmux, counting stops after this long, and the count is rounded down.
_COUNTING_SECONDS = 0.2
_ROWS_A_STEP = 200
_SPECIAL = re.compile(r"[\\.^$*+?\[(|{]")


def may_be_expression(needle: str) -> bool:
    """Whether it would mean something else as a regular expression."""
    return bool(_SPECIAL.search(needle))


class Search:
    """One search in copy mode, which finds the next match in either direction.

    `reading` is "text", "expression" or "either".
    """

    def __init__(self, text: Text, needle: str, reading: str = "either") -> None:
        self.reading = reading
        self._text = text
        self.needle = needle
        self._any_case = "(?i)" if needle == needle.lower() else ""
        self._literal = re.compile(self._any_case + re.escape(needle))
        self._expression: Pattern | None = None
        if reading == "expression":
            self.try_as_expression()

    def next(self, spot: Spot, step: int, wraps: bool = True) -> Steps[Region | None]:
        """The nearest match after a spot, or with a step of -1 before it, perhaps round the ends.

        Raises LimitExceeded for an expression that is too slow.
        """
        total = len(self._text.rows)
        may_match = range(0)
        distance = 0
        while distance < (total + 1 if wraps else total - spot.y if step > 0 else spot.y + 1):
            if (y := (spot.y + distance * step) % total) not in may_match:
                first = y - y % _ROWS_A_STEP
                block = range(first, min(first + _ROWS_A_STEP, total))
                if not self._may_start_in(block):
                    distance += block.stop - y if step > 0 else y - block.start + 1
                    yield None
                    continue
                may_match = block
            for match in self._starting_in(y)[::step]:
                if distance or (match.start.x - spot.x) * step > 0:
                    return match
            distance += 1
            yield None
        return (yield from self.next(spot, step, wraps)) if self.try_as_expression() else None

    def _may_start_in(self, rows: range) -> bool:
        """The engine's plain text rules rows out without the cost of reading their cells."""
        start, stop = self._line_start(rows.start), self._line_stop(rows.stop)
        if rows.start - start >= _ROWS_A_STEP or stop - rows.stop >= _ROWS_A_STEP:
            return True  # a line may have been cut
        text = self._text.grid.text_of_rows(start, stop)
        if self._expression:
            return any(self._expression.every_match(line.rstrip(" ")) for line in text.split("\n"))
        # Without its blanks, since that text has none at the ends of lines.
        word = max(self.needle.split(" "), key=len)
        return bool(re.search(self._any_case + re.escape(word), text))

    def _line_start(self, y: int) -> int:
        """The first row of this one's line, if that is within a step."""
        top = max(y - _ROWS_A_STEP, 0)
        return top + len(self._text.grid.row_wraps(top, y).rstrip(b"\1"))

    def _line_stop(self, stop: int) -> int:
        """The same for the end of the line that has the row before `stop`."""
        limit = min(stop + _ROWS_A_STEP, len(self._text.rows))
        ends = self._text.grid.row_wraps(stop - 1, limit).find(0)
        return stop + ends if ends >= 0 else limit

    def try_as_expression(self) -> bool:
        """Returns whether there is now another way to read what was typed."""
        if self._expression is None and self.reading != "text" and may_be_expression(self.needle):
            with suppress(UsageError, LimitExceeded):
                self._expression = Pattern(self._any_case + self.needle)
                return True
        return False

    def count(self) -> Steps[tuple[int, bool]]:
        """How many matches there are, and whether there are more that took too long to count."""
        text, count, start = self._text, 0, 0
        deadline = time.monotonic() + _COUNTING_SECONDS
        while start in text.rows:
            if time.monotonic() > deadline:
                return 10 ** (len(str(count)) - 1) if count else 0, True
            stop = self._line_stop(min(start + _ROWS_A_STEP, len(text.rows)))
            lines = text.grid.text_of_rows(start, stop)
            if self._expression:
                matches = map(self._expression.every_match, lines.split("\n"))
                count += sum(each.end() > each.start() for found in matches for each in found)
            else:
                count += len(self._literal.findall(lines))
            start = stop
            yield None
        return count, False

    def touching(self, rows: range) -> Iterator[Region]:
        """The matches in some rows, with those that may run into them from above."""
        top, reach = rows.start, self._reach
        while reach > 0 and self._text.wraps(top - 1):
            top -= 1
            reach -= len(self._string(top))
        with suppress(LimitExceeded):
            for y in range(top, rows.stop):
                yield from self._starting_in(y)

    @property
    def _reach(self) -> int:
        return _REACH if self._expression else len(self.needle) - 1

    def _starting_in(self, y: int) -> list[Region]:
        text, last = self._text, y
        own = joined = self._string(y)
        while len(joined) < len(own) + self._reach and text.wraps(last):
            last += 1
            joined += self._string(last)
        # One character of the row above keeps ^ from matching in the middle of a line.
        before = self._string(y - 1)[-1:] if self._expression and text.wraps(y - 1) else ""
        if self._expression:
            line = joined if text.wraps(last) else joined.rstrip(" ")
            found = [
                each.span() for each in self._expression.every_match(before + line, len(before))
            ]
        else:
            found = [each.span() for each in self._literal.finditer(joined)]
        spans = [(start - len(before), end - len(before)) for start, end in found]
        if not (spans := [(start, end) for start, end in spans if start < min(end, len(own))]):
            return []
        spots = [spot for row in range(y, last + 1) for spot in text.spots(row, self._width(row))]
        return [
            Region(text.start_of(spots[start]), text.end_of(spots[end - 1])) for start, end in spans
        ]

    def _string(self, y: int) -> str:
        return self._text.string(y, 0, self._width(y))

    def _width(self, y: int) -> int:
        # One blank after the text, so that "$ " finds a bare prompt.
        length = self._text.length(y)
        return min(length + bool(length), self._text.cols)

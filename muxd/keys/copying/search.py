"""Literal, smart-case search. It goes a row at a time, since one line may fill all of history."""

import re
from collections.abc import Iterator

from muxd.keys.copying.selection import Region
from muxd.keys.copying.text import Spot, Text
from muxd.screen.line import GAP, TAIL
from muxd.screen.steps import Steps


class Search:
    """One search in copy mode, which finds the next match in either direction."""

    def __init__(self, text: Text, needle: str) -> None:
        self._text, self.needle = text, needle
        self._pattern = re.compile(re.escape(needle), re.I if needle == needle.lower() else 0)

    def next(self, spot: Spot, step: int) -> Steps[Region | None]:
        """The nearest match after a spot, or with a step of -1 before it, round the ends."""
        total = len(self._text.rows)
        for distance in range(total + 1):
            for match in self.starting_in((spot.y + distance * step) % total)[::step]:
                if distance or (match.start.x - spot.x) * step > 0:
                    return match
            yield None
        return None

    def touching(self, rows: range) -> Iterator[Region]:
        """The matches in some rows, with those that may run into them from above."""
        top, reach = rows.start, len(self.needle) - 1
        while reach > 0 and self._text.wraps(top - 1):
            top -= 1
            reach -= len(self._string(top))
        for y in range(top, rows.stop):
            yield from self.starting_in(y)

    def starting_in(self, y: int) -> list[Region]:
        own = joined = self._string(y)
        last = y
        while len(joined) < len(own) + len(self.needle) - 1 and self._text.wraps(last):
            last += 1
            joined += self._string(last)
        spans = [m.span() for m in self._pattern.finditer(joined) if m.start() < len(own)]
        if not spans:
            return []
        spots = [spot for row in range(y, last + 1) for spot in self._spots(row)]
        return [
            Region(self._text.start_of(spots[start]), self._text.end_of(spots[end - 1]))
            for start, end in spans
        ]

    def _string(self, y: int) -> str:
        return self._text.string(y, 0, self._width(y))

    def _width(self, y: int) -> int:
        # One blank after the text, so that "$ " finds a bare prompt.
        length = self._text.length(y)
        return min(length + bool(length), self._text.cols)

    def _spots(self, y: int) -> Iterator[Spot]:
        """Where each code point of the row's string is."""
        line = self._text.line(y)
        combining = dict(line.combining)
        for x in range(self._width(y)):
            if line.cells[x : x + 1] not in (TAIL, GAP):
                yield from [Spot(y, x)] * (1 + len(combining.get(x, "")))

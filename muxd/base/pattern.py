"""A caller's regular expression, which gets only so much of the server's time.

It is run by the `regex` library, which reads all that `re` does, and has a time limit.
"""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from muxproto.text import printable, quoted
from muxproto.wire.errors import LimitExceeded, UsageError

if TYPE_CHECKING:
    from regex import Match

MAX_PATTERN = 4096
# The library compiles `x{1000}` as a thousand copies, with no time limit. So many take 25 ms.
_MAX_COPIES = 100_000
_WHOLE_SECONDS = 0.02  # for one search of a whole text
_WINDOWS_SECONDS = 0.1  # for the search by windows that follows if that times out
# Even `\w+x` is quadratic in the length of a line, so a long text is searched this much at a time.
_WINDOW = 1024
_COUNTED = re.compile(r"(?:([)}])\s*)?\{\s*(\d{1,10})")
_LOOKS_AHEAD = re.compile(r"(?<!\\)(?:\\\\)*(?:\$|\\[bBZ]|\(\?[!=])")


class Pattern:
    """What `wait`, a format or copy mode looks for. A search that takes too long is refused."""

    def __init__(self, source: str) -> None:
        import regex  # here, since it would add a twentieth to the server's start

        self.shown = quoted(source)
        self._by_windows = False
        # Whether a match can be undone by what is printed after it.
        self.looks_ahead = bool(_LOOKS_AHEAD.search(source))
        if len(source) > MAX_PATTERN:
            raise LimitExceeded(f"the pattern is too long: at most {MAX_PATTERN} characters")
        if _most_copies(source) > _MAX_COPIES:
            raise UsageError(f"bad pattern {self.shown}: its counts multiply to over {_MAX_COPIES}")
        try:
            self._compiled = regex.compile(source, regex.MULTILINE)
        except (regex.error, ValueError, LookupError, OverflowError, RecursionError) as error:
            raise UsageError(f"bad pattern {self.shown}: {printable(str(error))}") from None

    def search(self, text: str, start: int = 0) -> Match[str] | None:
        if not self._by_windows:
            with suppress(TimeoutError):
                return self._compiled.search(text, start, timeout=_WHOLE_SECONDS)
        self._by_windows = True
        deadline = time.process_time() + _WINDOWS_SECONDS
        with self._refused_if_slow():
            for at in range(start, len(text), _WINDOW // 2):
                if found := self._starting_in(text, at, at + _WINDOW, deadline):
                    return found
        return None

    def every_match(self, text: str, start: int = 0) -> list[Match[str]]:
        """For short text, which needs no windows."""
        with self._refused_if_slow():
            return list(self._compiled.finditer(text, start, timeout=_WHOLE_SECONDS))

    def _starting_in(self, text: str, start: int, stop: int, deadline: float) -> Match[str] | None:
        """To `$` and lookaheads the window's edge is the text's end, so each find is checked."""
        while found := self._compiled.search(text, start, stop, timeout=_left_until(deadline)):
            if real := self._compiled.match(text, found.start(), timeout=_left_until(deadline)):
                return real
            if not (start := text.find("\n", found.start(), stop) + 1):
                break
        return None

    @contextmanager
    def _refused_if_slow(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise LimitExceeded(
                f"the pattern {self.shown} backtracks too much: simplify it"
            ) from None


def _left_until(deadline: float) -> float:
    if (left := deadline - time.process_time()) <= 0:
        raise TimeoutError
    return left


def _most_copies(source: str) -> int:
    """An upper bound, which takes every counted group to lie inside all the others."""
    counts = [(after, max(int(count), 1)) for after, count in _COUNTED.findall(source)]
    single = sum(count for after_group, count in counts if not after_group)
    return max(single, 1) * math.prod(count for after_group, count in counts if after_group)

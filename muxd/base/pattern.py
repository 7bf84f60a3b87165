"""A caller's regular expression, which gets only so much of the server's time.

`re` holds the interpreter while it matches, so a thread would not help; it does heed signals.
"""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]

from muxproto.text import printable, quoted
from muxproto.wire.errors import LimitExceeded, UsageError

MAX_PATTERN = 4096
_CPU_SECONDS, _WHOLE_SECONDS = 0.1, 0.02
_WINDOW = 1024
# If `.*x` fails at the start of a line or a window, it fails further on too, and need not be tried.
_ANY_START = re.compile(r"\A((?:\(\?[a-z]+\))?)(?=\.[*+])")
_LOOKS_AHEAD = re.compile(r"(?<!\\)(?:\\\\)*(?:\$|\\[bBZ]|\(\?[!=])")


class Pattern:
    """What `wait`, a format or copy mode looks for. A search that takes too long is refused."""

    def __init__(self, source: str) -> None:
        self.shown = quoted(source)
        self._by_windows = False
        # Whether a match can be undone by what is printed after it.
        self.looks_ahead = bool(_LOOKS_AHEAD.search(source))
        if len(source) > MAX_PATTERN:
            raise LimitExceeded(f"the pattern is too long: at most {MAX_PATTERN} characters")
        try:
            with self._in_time(_CPU_SECONDS):
                self._compiled = re.compile(source, re.MULTILINE)
                self._for_windows = re.compile(_ANY_START.sub(r"\1^", source), re.MULTILINE)
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            raise UsageError(f"bad pattern {self.shown}: {printable(str(error))}") from None

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        if len(text) > _WINDOW and self._needed not in text:
            return None
        if not self._by_windows:
            with suppress(LimitExceeded), self._in_time(_WHOLE_SECONDS):
                return self._compiled.search(text, start)
        # Even `.*x` is quadratic in the length of a line, so look at a little at a time.
        self._by_windows = True
        with self._in_time(_CPU_SECONDS):
            for at in range(start, len(text), _WINDOW // 2):
                if found := self._starting_in(text, at, at + _WINDOW):
                    return found
        return None

    @cached_property
    def _needed(self) -> str:
        """The longest plain text that is in every match. Finding that is far quicker than `re`."""
        if self._compiled.flags & re.IGNORECASE:
            return ""
        parts = _parser.parse(self._compiled.pattern, re.MULTILINE)
        runs = groupby(parts, lambda part: part[0] is _parser.LITERAL)
        words = ("".join(chr(code) for _, code in run) for is_plain, run in runs if is_plain)
        return max(words, key=len, default="")

    def every_match(self, text: str, start: int = 0) -> list[re.Match[str]]:
        """For short text, which needs no windows."""
        with self._in_time(_WHOLE_SECONDS):
            return list(self._compiled.finditer(text, start))

    def _starting_in(self, text: str, start: int, stop: int) -> re.Match[str] | None:
        """To `$` and lookaheads the window's edge is the text's end, so each find is checked."""
        while (at := self._first_in(text, start, stop)) is not None:
            if real := self._compiled.match(text, at):
                return real
            if not (start := text.find("\n", at, stop) + 1):
                break
        return None

    def _first_in(self, text: str, start: int, stop: int) -> int | None:
        if self._for_windows == self._compiled:
            found = self._compiled.search(text, start, stop)
            return found.start() if found else None
        found = self._for_windows.search(text[start:stop])
        return start + found.start() if found else None

    @contextmanager
    def _in_time(self, seconds: float) -> Iterator[None]:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        _timed.append(self)
        try:
            yield
        finally:
            _timed.clear()
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _expired(*_: object) -> None:
    if _timed:
        raise LimitExceeded(f"the pattern {_timed.pop().shown} backtracks too much: simplify it")


# The pattern that is running, if one is: the signal may come just after it has finished.
_timed: list[Pattern] = []
signal.signal(signal.SIGVTALRM, _expired)

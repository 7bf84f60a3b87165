"""A caller's regular expression, which gets only so much of the server's time.

It is run by the `regex` library, which reads all that `re` does, and has a time limit.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from muxd.base.pattern_size import copies_in
from muxproto.text import printable, quoted
from muxproto.wire.errors import LimitExceeded, UsageError

if TYPE_CHECKING:
    from regex import Match

T = TypeVar("T")

MAX_PATTERN = 4096
# The library compiles `x{1000}` as a thousand copies, with no time limit. So many take 25 ms.
_MAX_COPIES = 100_000
_WHOLE_SECONDS = 0.02  # for one search of a whole text
_BRIEF_SECONDS = 0.002  # for a search of lines in the server's own thread
_PATIENT_SECONDS = 1.0  # for the one in another thread that follows if that times out
_WINDOWS_SECONDS = 0.1  # for the search by windows that follows if that times out
# Even `\w+x` is quadratic in the length of a line, so a long text is searched this much at a time.
_WINDOW = 1024
_LOOKS_AHEAD = re.compile(r"(?<!\\)(?:\\\\)*(?:\$|\\[bBZ]|\(\?[!=])")


class Pattern:
    """What `wait`, a format or copy mode looks for. A search that takes too long is refused."""

    def __init__(self, source: str, ignore_case: bool = False, is_text: bool = False) -> None:
        import regex  # here, since it would add a twentieth to the server's start

        self.shown = quoted(source)
        self._by_windows = False
        # Whether a match can be undone by what is printed after it.
        self.looks_ahead = bool(_LOOKS_AHEAD.search(source))
        if len(source) > MAX_PATTERN:
            raise LimitExceeded(f"the pattern is too long: at most {MAX_PATTERN} characters")
        if not is_text and copies_in(source) > _MAX_COPIES:
            raise UsageError(f"bad pattern {self.shown}: its counts multiply to over {_MAX_COPIES}")
        flags = regex.MULTILINE | regex.IGNORECASE * ignore_case
        try:
            self._compiled = regex.compile(re.escape(source) if is_text else source, flags)
        except (regex.error, ValueError, LookupError, OverflowError, RecursionError) as error:
            raise UsageError(f"bad pattern {self.shown}: {printable(str(error))}") from None

    def search(self, text: str, start: int = 0) -> Match[str] | None:
        if not self._by_windows:
            deadline = time.thread_time() + _WHOLE_SECONDS
            with suppress(TimeoutError):
                return _until(deadline, partial(self._compiled.search, text, start))
        self._by_windows = True
        deadline = time.thread_time() + _WINDOWS_SECONDS
        with self._refused_if_slow():
            for at in range(start, len(text), _WINDOW // 2):
                if found := self._starting_in(text, at, at + _WINDOW, deadline):
                    return found
        return None

    def matching_lines(self, text: str, most: int, patient: bool = False) -> list[tuple[int, int]]:
        """The span of the first match in each of the last lines that have one, in order.

        Unless it is `patient`, it soon raises TimeoutError. A patient search is for a thread.
        """
        spans = []
        seconds = _PATIENT_SECONDS if patient else _BRIEF_SECONDS
        search = partial(self._compiled.search, text, concurrent=patient)
        deadline, at = time.thread_time() + seconds, 0
        with self._refused_if_slow() if patient else nullcontext():
            while at < len(text) and (found := search(at, timeout=seconds)):
                if time.thread_time() > deadline:
                    raise TimeoutError
                start = found.start()
                end = text.find("\n", start) % (len(text) + 1)
                if found.end() > end:  # it runs on into another line, but this one may do alone
                    found = search(max(text.rfind("\n", 0, start) + 1, at), end, timeout=seconds)
                if found and start < len(text):
                    # After \K in a lookahead, a match ends before it starts.
                    spans.append((found.start(), max(found.span())))
                at = end + 1
        return spans[-most:]

    def every_match(self, text: str, start: int = 0) -> list[Match[str]]:
        """For short text, which needs no windows."""
        find = partial(self._compiled.finditer, text, start)
        with self._refused_if_slow():
            return _until(time.thread_time() + _WHOLE_SECONDS, lambda **how: list(find(**how)))

    def _starting_in(self, text: str, start: int, stop: int, deadline: float) -> Match[str] | None:
        """To `$` and lookaheads the window's edge is the text's end, so each find is checked."""
        while found := _until(deadline, partial(self._compiled.search, text, start, stop)):
            if real := _until(deadline, partial(self._compiled.match, text, found.start())):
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


def _until(deadline: float, search: Callable[..., T]) -> T:
    """Raises TimeoutError once this thread's CPU time has passed the deadline.

    The library's own limit counts the time of every thread, so a busy one can end a search early.
    """
    while (left := deadline - time.thread_time()) > 0:
        with suppress(TimeoutError):
            return search(timeout=left, concurrent=False)
    raise TimeoutError

"""Finds whether a pane's program waits at a question that `prompt_patterns` describes."""

from collections.abc import Sequence
from functools import lru_cache

from muxd.base.pattern import Pattern
from muxd.pane.pane import Pane
from muxd.pane.status import one_line

_pattern = lru_cache(maxsize=256)(Pattern)


class Questions:
    """For one pane. A question that stays on the screen counts only until it has had an answer."""

    def __init__(self) -> None:
        self._entered_on = -1

    def entered(self, pane: Pane) -> None:
        """A line of input has been ended, and its echo is yet to come."""
        screen = pane.screen
        if not (screen.alternate or screen.is_lent):
            self._entered_on = screen.line_numbers().line_at(screen.history + screen.cursor[1])

    def asked(self, pane: Pane, patterns: Sequence[str]) -> str:
        """The line that asks, or nothing. It is the last one up to the cursor that has any text.

        A program that has hidden the cursor, or taken the whole screen, may ask anywhere.
        """
        screen = pane.screen
        if not patterns or pane.log.shell.is_at_own_prompt:
            return ""
        if screen.alternate or screen.cursor_hidden:
            return _matching(screen.text(join=True).splitlines(), patterns)
        lines = screen.text_of_rows(screen.history, screen.history + screen.cursor[1]).split("\n")
        lines[-1] = screen.line_before_cursor()[1:]
        last = max((at for at, line in enumerate(lines) if line.strip()), default=0)
        line = screen.line_numbers().line_at(screen.history) + last
        is_answered = line <= self._entered_on and last < len(lines) - 1
        return "" if is_answered else _matching(lines[last : last + 1], patterns)


def _matching(lines: list[str], patterns: Sequence[str]) -> str:
    asking = (line for line in reversed(lines) if any(_pattern(p).search(line) for p in patterns))
    return one_line(next(asking, ""))

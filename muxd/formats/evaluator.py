"""Expands a parsed format. All that it knows of the world, it asks of a `Subject`."""

import math
import re
import time
from collections.abc import Sequence
from typing import Protocol

from muxd.formats import modifiers
from muxd.formats.inert import EMPTY_WORD, plain
from muxd.formats.modifiers import COMPARE, FILTERS, MAX_RESULT, TOO_MUCH
from muxd.formats.parser import (
    MAX_DEPTH,
    MAX_LENGTH,
    Expression,
    Format,
    Job,
    Modifier,
    Variable,
    parse,
)
from muxproto.wire.errors import LimitExceeded

# Loops and `E:` can multiply the work of a short format, so the work itself is bounded.
MAX_STEPS = 20_000
_CPU_SECONDS = 0.1
_CHARACTERS_A_STEP = 16
_TIME_FIELD = re.compile(r"%[-_0^]?[A-Za-z%]")
_CHANGES_EACH_SECOND = "STXcrs"
# tmux applies filters in this order, however they are written.
_FILTER_ORDER = "tbdqETs=pnw"


class NoSubject(Exception):
    """A loop has no session or window to go over. As in tmux, the format ends there."""


class Subject(Protocol):
    """What a format is about: some session, window, pane and client."""

    def value(self, name: str) -> str:
        """Empty if unknown. Only an option's value may hold anything that is not inert."""

    def members(self, kind: str, order: str) -> "Sequence[tuple[Subject, bool]]":
        """Its sessions, windows, panes or clients (S, W, P or L), and whether each is current."""

    def screen_rows(self) -> list[str]: ...

    def job(self, source: str, command: str) -> str:
        """The output of a job, as far as it is known. This does not wait."""


def is_true(value: str) -> bool:
    return value not in ("", "0")


class Evaluation:
    """The expanding of some formats at one moment.

    Afterwards, `expires` is the Unix time at which a clock in one of them would show another time.
    """

    def __init__(self, forgiving: bool = False) -> None:
        self._forgiving = forgiving
        self.expires = math.inf
        self._now = time.time()
        self._steps = 0
        self._depth = 0
        self._deadline = time.thread_time() + _CPU_SECONDS
        self._with_time = False

    def expand(self, text: str, subject: Subject, with_time: bool = False) -> str:
        """`with_time`: `%H` and its like are filled in too. Raises MuxError."""
        if "#" not in text and "%" not in text and len(text) <= MAX_LENGTH:
            return text
        before = self._with_time
        self._with_time = self._with_time or with_time
        try:
            self._spend(len(text) // _CHARACTERS_A_STEP if self._depth else 0)
            return self._format(parse(text, self._forgiving), subject)
        finally:
            self._with_time = before

    def _format(self, format: Format, subject: Subject) -> str:
        result = ""
        for node in format:
            if isinstance(node, str):
                timed = self._with_time and "%" in node
                result += _TIME_FIELD.sub(self._time_field, node) if timed else node
            elif isinstance(node, Variable):
                result += subject.value(node.name)
            elif isinstance(node, Job):
                result += subject.job(node.source, self._shell_words(node.command, subject))
            else:
                try:
                    result += self._expression(node, subject)
                except NoSubject:
                    break
            if len(result) > MAX_RESULT:
                raise LimitExceeded(TOO_MUCH)
        self._spend(len(format) + 1)
        return result

    def expand_for_shell(self, text: str, subject: Subject, with_time: bool = False) -> str:
        before = self._with_time
        self._with_time = with_time
        try:
            return self._shell_words(parse(text, self._forgiving), subject)
        finally:
            self._with_time = before

    def _shell_words(self, format: Format, subject: Subject) -> str:
        """A variable that is empty is still a word, or the words after it would change places."""
        parts = (self._format((node,), subject) or _when_empty(node) for node in format)
        return "".join(parts)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise LimitExceeded(f"the format takes too long: at most {MAX_STEPS} steps")

    def _check_time(self) -> None:
        """A regular expression is one step, however long it takes."""
        if time.thread_time() > self._deadline:
            raise LimitExceeded(f"the format takes too long: at most {_CPU_SECONDS} s")

    def _matches(self, pattern: str, text: str, flags: str) -> bool:
        self._check_time()
        return modifiers.matches(pattern, text, flags)

    def _time_field(self, found: re.Match[str]) -> str:
        if (letter := found[0][-1]) != "%":
            tick = 1 if letter in _CHANGES_EACH_SECOND else 60
            self.expires = min(self.expires, (self._now // tick + 1) * tick)
        return time.strftime(found[0], time.localtime(self._now))

    def _expression(self, node: Expression, subject: Subject) -> str:
        self._depth += 1
        try:
            if self._depth > 2 * MAX_DEPTH:
                raise LimitExceeded(
                    "the format is nested too deeply: does an option expand itself?"
                )
            if node.operator:
                value = self._operate(node.operator, node.operands, subject)
            else:
                value = self._format(node.operands[0], subject)
            for each in sorted(node.filters, key=lambda each: _FILTER_ORDER.index(each.name)):
                if each.name in "ET":
                    value = self.expand(value, subject, with_time=each.name == "T")
                else:
                    self._spend(len(value) // _CHARACTERS_A_STEP)
                    self._check_time()
                    value = FILTERS[each.name](value, *self._each(each.arguments, subject))
            return value
        finally:
            self._depth -= 1

    def _each(self, formats: tuple[Format, ...], subject: Subject) -> list[str]:
        return [self._format(each, subject) for each in formats]

    def _operate(self, operator: Modifier, operands: tuple[Format, ...], subject: Subject) -> str:
        name = operator.name
        if name == "?":
            for at in range(0, len(operands) - 1, 2):
                if is_true(self._format(operands[at], subject)):
                    return self._format(operands[at + 1], subject)
            return self._format(operands[-1], subject) if len(operands) % 2 else ""
        if name in ("||", "&&"):
            truths = (is_true(self._format(each, subject)) for each in operands)
            return _flag(any(truths) if name == "||" else all(truths))
        arguments = self._each(operator.arguments, subject)
        flags = arguments[0] if arguments else ""
        if name in ("S", "W", "P", "L"):
            members = subject.members(name, flags)
            self._spend(len(members))
            return "".join(self._format(operands[-current], each) for each, current in members)
        first, second = (*self._each(operands, subject), "")[:2]
        self._spend((len(first) + len(second)) // _CHARACTERS_A_STEP)
        match name:
            case "!" | "!!":
                return _flag(is_true(first) == (name == "!!"))
            case "m":
                return _flag(self._matches(first, second, flags))
            case "e":
                return modifiers.calculated(first, second, *arguments[:3])
            case "a":
                return modifiers.character(first)
            case "c":
                return modifiers.color_digits(first)
            case "R":
                return modifiers.repeated(first, modifiers.number(second))
            case "N":
                kind, variable = ("S", "session_name") if "s" in flags else ("W", "window_name")
                names = [plain(each.value(variable)) for each, _ in subject.members(kind, "")]
                self._spend(len(names))
                return _flag(plain(first) in names)
            case "C":
                pattern = first if "r" in flags else f"*{first}*"
                rows = subject.screen_rows()
                self._spend(4 * len(rows))
                found = (y for y, row in enumerate(rows, 1) if self._matches(pattern, row, flags))
                return str(next(found, 0))
        return _flag(COMPARE[name](plain(first), plain(second)))


def _when_empty(node: str | Variable | Job | Expression) -> str:
    """The user's own options, choices and loops may well be meant to give nothing."""
    if isinstance(node, Expression) and node.operator is None and len(node.operands[0]) == 1:
        return _when_empty(node.operands[0][0])
    return EMPTY_WORD if isinstance(node, Variable) and not node.name.startswith("@") else ""


def _flag(truth: bool) -> str:
    return "1" if truth else "0"

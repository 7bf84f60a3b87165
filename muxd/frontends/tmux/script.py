"""Commands once they are parsed, and how tmux prints them and fills in a prompt's answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muxd.formats.escaping import escaped
from muxd.frontends.tmux.syntax import Syntax, find_syntax
from muxproto.wire.errors import UsageError

_BLANK = re.compile(r"%([%1-9])(%?)")


@dataclass(frozen=True)
class Script:
    """Commands in groups. When a command fails, only the rest of its group is skipped."""

    groups: "tuple[tuple[ParsedCommand, ...], ...]" = ()

    @property
    def commands(self) -> "list[ParsedCommand]":
        return [command for group in self.groups for command in group]

    def printed(self, between: str = ";") -> str:
        groups = (f" {between} ".join(each.printed() for each in group) for group in self.groups)
        return f" {between * 2} ".join(groups)

    def answered(self, answers: Sequence[str]) -> "Script":
        return Script(tuple(tuple(c.answered(answers) for c in group) for group in self.groups))


Word = str | Script


class ParsedCommand(NamedTuple):
    """One command. `flags` are in the order given, with None for one that takes no value."""

    syntax: Syntax
    flags: tuple[tuple[str, str | None], ...]
    words: tuple[Word, ...]
    file: str = ""
    line: int = 0

    def printed(self) -> str:
        flags = sorted(self.flags, key=lambda flag: flag[0])
        switches = "".join(letter for letter, value in flags if value is None)
        parts = [self.syntax.name, *([f"-{switches}"] if switches else [])]
        parts += (f"-{letter} {escaped(value)}" for letter, value in flags if value is not None)
        # tmux leaves this out, and then cannot read its own line back.
        if self.words and isinstance(first := self.words[0], str) and _is_flags(first):
            parts.append("--")
        parts += (escaped(w) if isinstance(w, str) else f"{{ {w.printed()} }}" for w in self.words)
        return " ".join(parts)

    def answered(self, answers: Sequence[str]) -> "ParsedCommand":
        flags = tuple((letter, value and answered(value, answers)) for letter, value in self.flags)
        words = (
            answered(w, answers) if isinstance(w, str) else w.answered(answers) for w in self.words
        )
        return self._replace(flags=flags, words=tuple(words))


def command_from(words: Sequence[Word], file: str = "", line: int = 0) -> ParsedCommand:
    """Raises UsageError."""
    if not isinstance(words[0], str):
        raise UsageError("no command")
    syntax = find_syntax(words[0])
    rest = list(reversed(words[1:]))
    flags: list[tuple[str, str | None]] = []

    def misuse(problem: str) -> UsageError:
        return UsageError(f"command {syntax.name}: {problem}")

    while rest and isinstance(word := rest[-1], str) and _is_flags(word) and rest.pop() != "--":
        for at, letter in enumerate(word[1:], 2):
            if letter == "?":
                raise UsageError(f"usage: {syntax.name} {syntax.usage}")
            if letter not in syntax.flags:
                raise misuse(f"{'unknown' if letter.isalnum() else 'invalid'} flag -{letter}")
            if not syntax.flags[letter]:
                flags.append((letter, None))
                continue
            if not (word[at:] or rest):
                raise misuse(f"-{letter} expects an argument")
            if not isinstance(value := word[at:] or rest.pop(), str):
                raise misuse(f"-{letter} argument must be a string")
            flags.append((letter, value))
            break
    if len(rest) < syntax.least:
        raise misuse(f"too few arguments (need at least {syntax.least})")
    if syntax.most is not None and len(rest) > syntax.most:
        raise misuse(f"too many arguments (need at most {syntax.most})")
    return ParsedCommand(syntax, tuple(flags), tuple(reversed(rest)), file, line)


def answered(template: str, answers: Sequence[str]) -> str:
    """`%1` to `%9` are the answers. Each `%%` is the next one, and `%%%` that with escapes."""
    unused = list(reversed(answers))

    def answer(found: re.Match[str]) -> str:
        if found[1] == "%" and unused:
            text = unused.pop()
        elif found[1] != "%" and int(found[1]) <= len(answers):
            text = answers[int(found[1]) - 1]
        else:
            return found[0]
        return re.sub(r'["\\$;~]', r"\\\g<0>", text) if found[2] else text

    return _BLANK.sub(answer, template)


def _is_flags(word: str) -> bool:
    return word.startswith("-") and len(word) > 1

"""Reads tmux's config language, or a command line's words, into a script. No I/O happens here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from muxd.frontends.tmux.script import ParsedCommand, Script, Word, command_from
from muxd.frontends.tmux.tokens import ASSIGNMENT, END, WORD, ScriptToken, Tokens
from muxd.screen.steps import Steps, at_once
from muxproto.wire.errors import LimitExceeded, UsageError

MAX_TEXT = 1 << 20
MAX_DEPTH = 50
MAX_TOKENS = 50_000
_BRANCH_ENDS = ("%elif", "%else", "%endif")

Groups = list[list[ParsedCommand]]


class Surroundings(Protocol):
    """What the meaning of a script depends on. Assignments and `%if` act as it is read."""

    def variable(self, name: str) -> str: ...

    def assign(self, name: str, value: str, hidden: bool) -> None: ...

    def holds(self, condition: str) -> bool: ...

    def alias(self, name: str) -> str | None: ...


def parse(text: str, around: Surroundings, file: str = "") -> Script:
    return at_once(parse_in_steps(text, around, file))


def parse_in_steps(text: str, around: Surroundings, file: str = "") -> Steps[Script]:
    """Each line of a `file` is a group. Other text is one group, unless `;;` splits it."""
    if len(text) > MAX_TEXT:
        raise LimitExceeded(f"{file or 'the command'} is too long: at most {MAX_TEXT >> 20} MiB")
    parser = _Parser(text, around, file)
    try:
        return _script((yield from parser.whole()))
    except UsageError as error:
        raise UsageError(f"{file}:{parser.line}: {error}" if file else str(error)) from None


def parse_words(words: Sequence[Word], around: Surroundings) -> Script:
    """A word that ends in a semicolon ends a command, unless a backslash comes before that."""
    commands: list[list[Word]] = [[]]
    for word in words:
        if isinstance(word, str) and word.endswith("\\;"):
            commands[-1].append(f"{word[:-2]};")
        elif isinstance(word, str) and word.endswith(";"):
            commands[-1] += [word[:-1]] if word != ";" else []
            commands.append([])
        else:
            commands[-1].append(word)
    return _script([[c for each in commands if each for c in _commands(each, around, "", 0)]])


def _script(groups: Groups) -> Script:
    return Script(tuple(tuple(group) for group in groups if group))


def _commands(words: list[Word], around: Surroundings, file: str, line: int) -> list[ParsedCommand]:
    """An alias may stand for several commands, of which the last gets the arguments."""
    if isinstance(words[0], str) and (alias := around.alias(words[0])) is not None:
        lists = _Parser(alias, around, "").word_lists()
        return [
            command_from(each, file, line) for each in (*lists[:-1], lists[-1] + words[1:]) if each
        ]
    return [command_from(words, file, line)]


class _Parser:
    """Descends through one text. In a branch that is not taken, only the syntax is checked."""

    def __init__(self, text: str, around: Surroundings, file: str) -> None:
        self._tokens = Tokens(text, around.variable)
        self._around = around
        self._file = file
        self._next: ScriptToken | None = None
        self._count = 0
        self._depth = 0
        self._is_taken = True
        self._assigns = True

    @property
    def line(self) -> int:
        return self._tokens.line

    def whole(self) -> Steps[Groups]:
        groups = yield from self._statements()
        self._expect(END)
        return groups

    def word_lists(self) -> list[list[Word]]:
        lists: list[list[Word]] = [[]]
        while (token := self._tokens.take()).kind != END:
            if token.kind in (WORD, ASSIGNMENT):
                lists[-1].append(token.text)
            else:
                lists.append([])
        return lists

    def _peek(self) -> str:
        self._next = self._next or self._tokens.take()
        return self._next.kind

    def _expect(self, *kinds: str) -> ScriptToken:
        if self._peek() not in kinds or self._next is None:
            raise UsageError("syntax error")
        token = self._next
        self._next = None
        self._count = self._count + 1
        if self._count > MAX_TOKENS:
            raise UsageError(f"too many words and lines: at most {MAX_TOKENS}")
        return token

    @contextmanager
    def _nested(self, is_taken: bool = True, assigns: bool = True) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise UsageError(f"nested too deeply: at most {MAX_DEPTH} levels")
        before = self._depth, self._is_taken, self._assigns
        self._depth += 1
        self._is_taken &= is_taken
        self._assigns &= assigns
        yield
        self._depth, self._is_taken, self._assigns = before

    def _statements(self) -> Steps[Groups]:
        groups: Groups = [[]]
        while (kind := self._peek()) not in (END, "}", *_BRANCH_ENDS):
            if kind in ("\n", ";", ";;"):
                self._expect(kind)
                groups += [[]] if kind == ";;" or (kind == "\n" and self._file) else []
            elif kind == "%if":
                first, *others = yield from self._condition()
                groups[-1] += first
                groups += others
            elif kind in ("%hidden", ASSIGNMENT):
                self._assignment()
            else:
                groups[-1] += self._command()
                yield None
        return groups

    def _assignment(self) -> None:
        if hidden := self._peek() == "%hidden":
            self._expect("%hidden")
        name, _, value = self._expect(ASSIGNMENT).text.partition("=")
        if self._assigns:
            self._around.assign(name, value, hidden)

    def _condition(self) -> Steps[Groups]:
        """The first branch that holds gives the commands.

        As in tmux, a later one that holds still makes its assignments, and so does an `%else`
        after any branch that does not hold. Themes have come to depend on that.
        """
        chosen: Groups | None = None
        kind = self._expect("%if").kind
        holds = False
        while kind != "%endif":
            holds = not holds if kind == "%else" else self._around.holds(self._expect(WORD).text)
            with self._nested(is_taken=holds and chosen is None, assigns=holds):
                groups = yield from self._statements()
            chosen = groups if holds and chosen is None else chosen
            kind = self._expect(*(["%endif"] if kind == "%else" else _BRANCH_ENDS)).kind
        return chosen or [[]]

    def _command(self) -> list[ParsedCommand]:
        words: list[Word] = [self._expect(WORD).text]
        while (kind := self._peek()) in (WORD, ASSIGNMENT, "{"):
            token = self._expect(kind)
            if kind == "{":
                with self._nested():
                    words.append(_script(at_once(self._statements())))
                self._expect("}")
            else:
                words.append(token.text)
        return _commands(words, self._around, self._file, self.line) if self._is_taken else []
